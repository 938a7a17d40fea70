import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../base/collections.js';
import { locateVersion } from '../../installed/locate-version.js';
import { type OwnerOf, skillFileOf } from '../../installed/owners.js';
import type { Records } from '../../installed/records.js';
import type { Sharing } from '../../installed/sharing.js';
import type { LoadedProject } from '../../project/load.js';
import { isPrivate } from '../../project/locate.js';
import type { Lock, LockedBase } from '../../project/lock/lock.js';
import type { PlannedActions } from './plan-actions.js';
import type { PlannedFile } from './planned-file.js';

/** The next lock's files, skills and categories. Retained files are listed too, so that a later sync can prune them. */
function installedContents(
  { desired, retained, installed }: PlannedActions,
  plannedFiles: readonly PlannedFile[],
  previous: Lock,
): Pick<Lock, 'files' | 'skills' | 'categories'> {
  const files = new Map<string, string>();
  for (const { path, hash } of desired.files.values()) files.set(path, hash);
  // Listing a file of the user's would make it look like an edit of one of ours.
  for (const { path, outcome, base } of plannedFiles)
    if (outcome === 'not-ours' && base === undefined) files.delete(path);

  const skills = new Map(desired.skills);
  const categories = new Map(desired.categories);
  for (const path of retained) {
    files.set(path, previous.files.get(path) as string);
    const owner = installed.ownerOf(path);
    const skill = owner && (skills.get(owner.name) ?? previous.skills.get(owner.name));
    if (!skill) continue;
    // A plugin's workflow or sub-agent needs its entry too, since that says which plugin keeps it.
    const isCopy = previous.files.has(skillFileOf(owner) ?? '');
    if (!isCopy && !skill.plugin) continue;
    skills.set(owner.name, isCopy ? { ...skill, folders: unique([...skill.folders, owner.folder]) } : skill);
    const routing = categories.get(skill.category) ?? previous.categories.get(skill.category);
    if (routing) categories.set(skill.category, routing);
  }
  return { files, skills, categories };
}

/** The bases of all files that do not start from the version that the next lock has for them. */
function laggingBases(
  plannedFiles: readonly PlannedFile[],
  lockedFiles: Lock['files'],
  records: readonly Lock[],
  ownerOf: OwnerOf,
): Map<string, LockedBase> {
  const bases = new Map<string, LockedBase>();
  for (const { path, from, base, outcome } of plannedFiles) {
    if (base === undefined || base === lockedFiles.get(path) || outcome === 'not-ours') continue;
    const { commit, digest } = locateVersion(from ?? path, base, records, ownerOf)?.revision ?? {};
    bases.set(path, { hash: base, commit, digest });
  }
  return bases;
}

interface Outcome {
  readonly planned: PlannedActions;
  readonly files: readonly PlannedFile[];
  /** The hash of each edited or added file whose copies agree. */
  readonly agreed: Lock['mirrored'];
  /** Whether the run is `--check` or `--locked`. Such a run must pass if all copies already have the same edit. */
  readonly keepsLock: boolean;
}

/** Gives the lock to commit, and what it leaves out because only this checkout has those files. */
export function nextLock(
  { planned, files: plannedFiles, agreed, keepsLock }: Outcome,
  { project, lock: previous, layout, state }: Pick<LoadedProject, 'project' | 'lock' | 'layout' | 'state'>,
  { locks, tracked, inheritedOrphans, receiptFolders }: Records,
  { isShared }: Sharing,
): { lock: Omit<Lock, 'registered' | 'presets'>; checkoutOnly: Pick<Lock, 'bases' | 'mirrored'>; sparesLock: boolean } {
  const contents = installedContents(planned, plannedFiles, previous);
  const allBases = laggingBases(plannedFiles, contents.files, locks, planned.installed.ownerOf);
  // A base that only this checkout knows stays out of the lock until the file's locked version moves. Otherwise a plain
  // sync would rewrite a lock that is right for everyone else.
  const isKnownToAll = (path: string): boolean =>
    previous.bases.has(path) ||
    (tracked?.has(path) === true && !state.conflicts.includes(path) && !inheritedOrphans.has(path));
  // A file that is no longer ignored is about to be committed, and its receipt will not be.
  const wasIgnored = (path: string): boolean =>
    !tracked?.has(path) &&
    !planned.installed.isOverridden(path) &&
    receiptFolders.has(planned.installed.ownerOf(path)?.folder ?? '');
  const belongsInLock = (path: string): boolean =>
    project.personal === true ||
    (isShared(path) &&
      (isKnownToAll(path) || wasIgnored(path) || previous.files.get(path) !== contents.files.get(path)));
  const bases = new Map([...allBases].filter(([path]) => belongsInLock(path)));
  const agents = layout.agents.map((agent) => agent.id);
  const shared = new Map([...agreed].filter(([path]) => isPrivate(project) || isShared(path)));
  const mirrorsSharedFile = plannedFiles.some(({ path, isMirrored, change }) => isMirrored && change && isShared(path));
  const sparesLock = keepsLock && !mirrorsSharedFile && !isDeepStrictEqual(shared, previous.mirrored);
  const { sources, originals } = planned.desired;
  const lock = { agents, sources, originals, ...contents, bases, mirrored: sparesLock ? previous.mirrored : shared };
  return { lock, checkoutOnly: { bases: allBases, mirrored: agreed }, sparesLock };
}
