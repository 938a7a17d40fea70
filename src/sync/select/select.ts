import { groupBy, unique, uniqueBy } from '../../base/collections.js';
import { type Notice, warning } from '../../base/errors.js';
import { joinPath } from '../../base/paths.js';
import type { Finding } from '../../model/audit.js';
import type { Metadata } from '../../model/metadata.js';
import type { SkillInfo } from '../../model/skill.js';
import type { Origin, SourceRequest } from '../../project/config/config.js';
import type { Bundle } from '../../sources/discover.js';
import { metadataEntries, readMetadata } from '../../sources/read-metadata.js';
import { resolveOrigins, type Snapshot, type SnapshotOf } from '../resolve/resolve.js';
import type { Session } from '../session.js';
import { isAtHome, type Pick, select } from './candidates.js';
import { leaveOut } from './dependency-rules.js';
import { type Inspection, inspectBundles } from './inspect.js';
import { lockedNames, type Named, nameSkills, settledName } from './naming.js';

export interface ReadPick extends Pick {
  readonly inspection: Inspection;
  readonly info: SkillInfo;
  readonly metadata: Metadata;
}

export type ChosenSkill = ReadPick & Named;

export interface SharedReferences {
  readonly category: string;
  readonly bundle: Bundle;
  readonly snapshot: Snapshot;
  readonly inspection: Inspection;
}

/** What the config asks for, fetched, read and named. */
export interface Chosen {
  readonly skills: readonly ChosenSkill[];
  readonly references: readonly SharedReferences[];
  readonly snapshots: readonly Snapshot[];
  /** Why each other pick is not installed, by identity. */
  readonly reasons: ReadonlyMap<string, string>;
  /** What the dependency rules left out, and why. */
  readonly leftOut: ReadonlyMap<ReadPick, string>;
  /** Installed skills whose new version cannot be used. They stay as they are. */
  readonly held: ReadonlySet<string>;
}

/** The config's choices as this run takes them, and which of them move to their newest commit. */
export interface Request {
  readonly choices: readonly SourceRequest[];
  readonly moves: (origin: Origin) => boolean;
}

/** The pick that speaks for each category: its metadata routes it, and its commit gives the shared references. */
export function categoryLeads<T extends Pick>(picks: readonly T[]): T[] {
  return uniqueBy([...picks.filter(isAtHome), ...picks], (pick) => pick.category);
}

function refusal(
  name: string,
  bundle: Bundle,
  snapshot: Snapshot,
  failure: NonNullable<Inspection['failure']>,
): Notice {
  const message = `not installed: ${bundle.path || '.'} in ${snapshot.origin.address.label}: ${failure.message}`;
  return {
    level: 'error',
    code: failure.code,
    name,
    message,
    hint: "ask the source's maintainers to mend it, or add it to `exclude`.",
  };
}

function blocked(name: string, bundle: Bundle, { file, line, message }: Finding): Notice {
  const hint = `if you trust it, add ${name} to \`allow_hidden\` in .skillsrc.`;
  return {
    level: 'error',
    code: 'hidden_text',
    name,
    message: `not installed: ${'workflow' in bundle ? bundle.path : joinPath(bundle.path, file)}:${line} holds ${message}`,
    hint,
  };
}

export async function choose(session: Session, { choices, moves }: Request, resolved?: SnapshotOf): Promise<Chosen> {
  const { config, notices, blobs } = session;
  const snapshotOf = resolved ?? (await resolveOrigins(session, choices, moves));
  const snapshots = unique(choices.map(snapshotOf));
  const locked = lockedNames(session.lock);
  const selection = select(choices, config.disabled, snapshotOf, locked);
  const { picks } = selection;
  notices.push(...selection.notices);
  const reasons = new Map(selection.excluded.map((pick) => [pick.identity, 'excluded in .skillsrc']));

  session.options.progress?.step('Reading skills');
  const referencesOf = ({ snapshot, skill }: Pick): Bundle | undefined =>
    skill.workflow ? undefined : snapshot.contents.references.get(skill.category);
  const bundles = unique([
    ...picks.map((pick) => pick.skill),
    ...picks.map((pick) => referencesOf(pick) ?? pick.skill),
  ]);
  const inspections = await inspectBundles(bundles, metadataEntries(snapshots), blobs, session.inspections);
  const metadata = new Map(snapshots.map((snapshot) => [snapshot, readMetadata(snapshot, session)]));

  const held = new Set<string>();
  const isUsable = (name: string, bundle: Bundle, snapshot: Snapshot): boolean => {
    const { failure, warnings, findings } = inspections.get(bundle) as Inspection;
    for (const text of warnings) notices.push({ ...warning('file_skipped', text), name });
    const hidden = config.allowHidden.includes(name) ? undefined : findings.find(({ rule }) => rule === 'hidden-text');
    if (failure) notices.push(refusal(name, bundle, snapshot, failure));
    else if (hidden) notices.push(blocked(name, bundle, hidden));
    else return true;
    held.add(name);
    return false;
  };
  const readable: ReadPick[] = [];
  for (const pick of picks) {
    const inspection = inspections.get(pick.skill) as Inspection;
    const { info, failure } = inspection;
    if (!isUsable(settledName(pick, locked) ?? pick.skill.name, pick.skill, pick.snapshot))
      reasons.set(pick.identity, failure?.message ?? 'it holds hidden text');
    else if (info) readable.push({ ...pick, inspection, info, metadata: metadata.get(pick.snapshot) as Metadata });
  }

  const leftOut = await leaveOut(readable, session);
  for (const [pick, reason] of leftOut) reasons.set(pick.identity, reason);
  const { named: skills, clashes } = nameSkills(
    readable.filter((pick) => !leftOut.has(pick)),
    locked,
  );
  for (const pick of clashes.keys()) reasons.set(pick.identity, 'an earlier source has a skill of this name');
  notices.push(...clashes.values());
  const leads = [...groupBy(skills, ({ snapshot }) => snapshot.origin.address.id).values()].flatMap(categoryLeads);
  const references = leads.flatMap((lead): SharedReferences[] => {
    const { category, snapshot } = lead;
    const bundle = referencesOf(lead);
    return bundle && isUsable(category, bundle, snapshot)
      ? [{ category, bundle, snapshot, inspection: inspections.get(bundle) as Inspection }]
      : [];
  });
  return { skills, references, snapshots, reasons, leftOut, held };
}
