import { sortBy, uniqueBy } from '../base/collections.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { type ParsedSkill, parseSkill, SKILL_FILE } from '../model/skill.js';
import { ALL, type SourceRequest } from '../project/config/config.js';
import { identityOf } from '../project/lock/lock.js';
import type { SourceSkill } from '../sources/discover.js';
import type { TreeEntry } from '../sources/tree.js';
import { lockedRequest } from '../sync/resolve/requests.js';
import { resolveOrigins, type Snapshot } from '../sync/resolve/resolve.js';
import { choose } from '../sync/select/select.js';
import type { Session } from '../sync/session.js';

/** A skill that a source offers. */
export interface AvailableSkill {
  readonly name: string;
  readonly category: string;
  readonly source: string;
  /** Its folder in the source. */
  readonly sourcePath: string;
  /** Absent if its `SKILL.md` cannot be read. */
  readonly parsed: ParsedSkill | undefined;
  readonly selected: boolean;
  /** Why it is not selected. */
  readonly reason: string | undefined;
}

/** Reads the `SKILL.md` of each skill, and none of its other files. */
export async function readManifests(
  skills: readonly SourceSkill[],
  { blobs }: Pick<Session, 'blobs'>,
): Promise<Map<SourceSkill, ParsedSkill | undefined>> {
  const entryOf = (skill: SourceSkill): TreeEntry => skill.files.get(SKILL_FILE) as TreeEntry;
  await blobs.measure(skills.map(entryOf));
  const readable = skills.filter(
    (skill) => entryOf(skill).kind === 'file' && (entryOf(skill).size ?? 0) <= LIMITS.skillFile.max,
  );
  await blobs.load(readable.map(entryOf));
  const parsed = readable.map((skill) => [skill, resultOrError(() => parseSkill(blobs.get(entryOf(skill))))] as const);
  return new Map(parsed.map(([skill, result]) => [skill, result instanceof SkillsError ? undefined : result]));
}

/** Everything that the registry and the sources offer. It works even where the config names a category wrongly. */
export async function listAvailable(session: Session): Promise<AvailableSkill[]> {
  const { config } = session;
  const { choices, moves } = lockedRequest(session);
  const categories = choices.filter((choice) => choice.kind === 'category');
  const wantsDefault = !session.network.offline || categories.length === 0;
  const snapshotOf = await resolveOrigins(session, [...choices, ...(wantsDefault ? [config.registry] : [])], moves);
  const exists = (choice: SourceRequest): boolean =>
    choice.kind !== 'category' ||
    choice.name === ALL ||
    snapshotOf(choice).contents.skills.some((skill) => skill.category === choice.name);
  const chosen = await choose(session, { choices: choices.filter(exists), moves }, snapshotOf);

  const offer = (
    snapshot: Snapshot,
    choice?: SourceRequest,
  ): { snapshot: Snapshot; skill: SourceSkill; choice?: SourceRequest }[] =>
    snapshot.contents.skills.map((skill) => ({ snapshot, skill, choice }));
  const pinned = categories.flatMap((choice) =>
    offer(snapshotOf(choice), choice).filter(({ skill }) => skill.category === choice.name),
  );
  const pinnedCategories = new Set(pinned.map(({ skill }) => skill.category));
  const others = offer(snapshotOf(wantsDefault ? config.registry : (categories[0] as SourceRequest))).filter(
    ({ skill }) => !pinnedCategories.has(skill.category),
  );
  const sourced = choices
    .filter((choice) => choice.kind === 'source')
    .flatMap((choice) => offer(snapshotOf(choice), choice));
  const offered = uniqueBy(
    [...chosen.skills.filter(({ skill }) => !skill.workflow), ...pinned, ...others, ...sourced],
    ({ snapshot, skill }) => identityOf(snapshot.origin.address.id, skill.path),
  );

  const manifests = await readManifests(
    offered.map(({ skill }) => skill),
    session,
  );
  const selected = new Map(chosen.skills.map((pick) => [pick.identity, pick]));
  const skills = offered.map(({ snapshot, skill, choice }): AvailableSkill => {
    const identity = identityOf(snapshot.origin.address.id, skill.path);
    const pick = selected.get(identity);
    const unasked = choice ? 'not under `include`' : 'its category is not in .skillsrc';
    return {
      name: pick?.name ?? skill.name,
      category: choice?.category ?? skill.category,
      source: snapshot.origin.address.label,
      sourcePath: skill.path,
      parsed: manifests.get(skill),
      selected: pick !== undefined,
      reason: pick ? undefined : (chosen.reasons.get(identity) ?? unasked),
    };
  });
  return sortBy(skills, (skill) => `${skill.category} ${skill.name}`);
}
