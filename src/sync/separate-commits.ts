import { unique } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { isValidName } from '../model/names.js';
import type { PinnedName, SourceRequest } from '../project/config/types.js';
import type { LoadedProject } from '../project/load.js';
import { type Lock, lockedIdentity, parseSourceKey } from '../project/lock/lock.js';
import { requestOfLocked } from '../project/lock/request-of.js';
import { skillArtifacts } from '../sources/artifacts.js';
import { describeSnapshot, type SourceAccess } from '../sources/snapshot.js';
import { keyOfOrigin } from './resolve/locked-requests.js';
import { atPin } from './resolve/pins.js';
import { type ResolvedRequest, resolveRequests } from './resolve/resolve-requests.js';
import { lockedRevisions, type RevisionOf } from './resolve/resolve-sources.js';
import { type Candidate, candidateOf, findCandidates } from './select/candidates.js';
import { assignNames, lockedNames } from './select/naming.js';
import type { SeparateCommit } from './select/separate-commits.js';

// A skill comes from another commit than the rest of its source if it is pinned, or was updated on its own. So does a
// pinned category that has no entry of its own in the config. Only the select stage can tell which source has that
// name, and only the resolve stage can open the commit, so this module stands beside both.

/** In the lock, the key of such a commit ends in this prefix and the name. */
const KEY_PREFIX = 'only.';

/** A skill or a category that is locked apart from its source. If `pin` is absent, it is a skill updated on its own. */
interface SeparateName {
  readonly name: string;
  readonly pin?: PinnedName;
}

export interface SeparateCommitsInput {
  readonly resolved: readonly ResolvedRequest[];
  readonly revisionOf: RevisionOf<SourceRequest>;
  /** The skills that this run updates on their own. */
  readonly updatedSkills: readonly string[];
}

function separateNames(
  { config, lock }: LoadedProject,
  { resolved, updatedSkills }: SeparateCommitsInput,
): SeparateName[] {
  const pins = config.pins.filter(({ name }) => !resolved.some(({ request }) => request.name === name));
  const updatedBefore = [...lock.sources.keys()].flatMap((key) => {
    const suffix = parseSourceKey(key).lockedSeparately;
    return suffix?.startsWith(KEY_PREFIX) ? suffix.slice(KEY_PREFIX.length) : [];
  });
  const unpinned = unique([...updatedBefore, ...updatedSkills]).filter(
    (name) => !pins.some((pin) => pin.name === name),
  );
  return [...pins.map((pin) => ({ name: pin.name, pin })), ...unpinned.map((name) => ({ name }))];
}

export function isSeparateKey(key: string): boolean {
  return parseSourceKey(key).lockedSeparately?.startsWith(KEY_PREFIX) === true;
}

/** Tells whether a candidate of any commit is the skill with this name, or else lies in the category with this name. */
function memberTest(name: string, skill: Candidate | undefined, { skills }: Lock): (candidate: Candidate) => boolean {
  const locked = skills.get(name);
  if (!skill && !locked) return ({ category }) => category === name;
  const identities = [skill?.identity, locked && lockedIdentity(locked)];
  const [sourceName, category] = [skill?.artifact.name ?? name, skill?.category ?? locked?.category];
  return (candidate) =>
    identities.includes(candidate.identity) ||
    (!candidate.artifact.isSingleFile && candidate.artifact.name === sourceName && candidate.category === category);
}

/** Whether a skill that has no pin still needs a commit of its own. It rejoins its source when that moves. */
function staysSeparate(
  origin: SourceRequest,
  name: string,
  { request, snapshot }: ResolvedRequest,
  input: SeparateCommitsInput,
  lock: Lock,
): boolean {
  const hasMoved = !input.revisionOf(request) || lock.sources.get(snapshot.key)?.commit !== snapshot.revision.commit;
  if (hasMoved || request.isPinned) return false;
  return input.updatedSkills.includes(name) || lock.sources.has(keyOfOrigin(origin));
}

async function openSeparateCommit(
  { name, pin }: SeparateName,
  named: readonly (Candidate & { readonly name: string })[],
  input: SeparateCommitsInput,
  loaded: LoadedProject,
  access: SourceAccess,
): Promise<SeparateCommit | undefined> {
  const { config, lock } = loaded;
  const skill =
    named.find((candidate) => candidate.name === name) ??
    named.find((candidate) => candidate.request.rename.get(name) === candidate.name);
  const member = skill ?? named.find(({ category }) => category === name && !lock.skills.has(name));
  const request =
    member?.request ??
    requestOfLocked(
      name,
      input.resolved.map((source) => source.request),
      lock,
    );
  const main = input.resolved.find((source) => source.request === request);
  if (!request || !main || !isValidName(name)) return undefined;
  if (member && member.snapshot !== main.snapshot) {
    const message = `${name} comes with the plugin ${member.plugin}, whose commit ${request.name} chooses`;
    throw new SkillsError('usage', message, `pin ${request.name} as a whole.`);
  }

  const plugin = member?.plugin ?? lock.skills.get(name)?.plugin;
  const origin: SourceRequest = {
    ...(pin ? atPin(request, pin) : request),
    lockedSeparately: KEY_PREFIX + name,
    plugins: request.plugins && (plugin === undefined ? [] : [{ text: plugin, where: request.where }]),
  };
  if (!pin && !staysSeparate(origin, name, main, input, lock)) return undefined;
  const revisionOf = !pin && input.updatedSkills.includes(name) ? () => undefined : lockedRevisions(lock);
  const [source] = (await resolveRequests([origin], revisionOf, loaded, access)).resolved as [ResolvedRequest];
  if (!pin && source.snapshot.revision.commit === main.snapshot.revision.commit) return undefined;

  const isMember = memberTest(name, skill, lock);
  const atOwnCommit = { ...source, request };
  const asked = findCandidates([atOwnCommit], config.disabledCategories, lockedNames(lock)).candidates.filter(isMember);
  const offered = skillArtifacts(source.snapshot.contents)
    .map((artifact) => candidateOf(artifact, atOwnCommit))
    .filter(isMember);
  if (pin && asked.length + offered.length === 0) {
    if (!member) return undefined;
    const message = `${pin.refWhere}: there is no "${name}" in ${describeSnapshot(source.snapshot)}`;
    throw new SkillsError('skill_not_found', message, 'pin it at a ref that has it.');
  }
  const covers = (candidate: Candidate): boolean =>
    candidate.snapshot.address.id === request.address.id && isMember(candidate);
  return { name, staysLocked: !pin && member !== undefined, snapshot: source.snapshot, covers, asked, offered };
}

/** Opens the commits of the skills and categories that do not follow their source. */
export async function resolveSeparateCommits(
  input: SeparateCommitsInput,
  loaded: LoadedProject,
  access: SourceAccess,
): Promise<SeparateCommit[]> {
  const separates = separateNames(loaded, input);
  if (separates.length === 0) return [];
  const locked = lockedNames(loaded.lock);
  const { named } = assignNames(
    findCandidates(input.resolved, loaded.config.disabledCategories, locked).candidates,
    locked,
  );
  const separateCommits: SeparateCommit[] = [];
  for (const separate of separates) {
    const separateCommit = await openSeparateCommit(separate, named, input, loaded, access);
    if (separateCommit) separateCommits.push(separateCommit);
  }
  // A skill's own pin wins over its category's, so it is applied last.
  const isSkill = ({ name }: SeparateCommit): number =>
    Number(
      named.some((skill) => skill.name === name || skill.request.rename.has(name)) || loaded.lock.skills.has(name),
    );
  return separateCommits.sort((a, b) => isSkill(a) - isSkill(b));
}
