import { hashContent } from '../base/hash.js';
import { pathBelow } from '../base/paths.js';
import { committedFiles, filesEverModified, pastVersions } from '../project/git-queries.js';
import type { LoadedProject } from '../project/load.js';
import { containingFolder } from '../project/lock/confine.js';
import { baseInLock, type Lock, type ParsedLock } from '../project/lock/lock.js';
import { parseLockCopy } from '../project/lock/parse.js';

// Git usually moves the committed files and the lock together. This module handles the cases in which it does not.
// It relies only on the project's history, so that a fresh clone comes to the same answer.

type Input = Pick<LoadedProject, 'project' | 'disk' | 'lock' | 'managedFolders'>;

/** For some files, by path, the committed version of the lock that they were installed from. */
type EarlierLocks = Map<string, Lock>;

/** The project's lock. If that has been deleted, the last commit's lock still says what the committed files are. */
export async function lockOrCommittedLock({ project, disk, lock }: Input): Promise<ParsedLock> {
  if (disk.kind(project.lock) !== 'missing') return lock;
  const [bytes] = await committedFiles(project.root, [project.lock]);
  return parseLockCopy(bytes) ?? lock;
}

/** `git checkout <commit> -- .skillsrc.lock` moves the lock alone. The last commit's lock then describes the files. */
async function afterLockCheckout(paths: readonly string[], committedLock: Lock, input: Input): Promise<EarlierLocks> {
  const { project, disk, lock } = input;
  const affected = paths.filter((path) => {
    const committedBase = baseInLock(committedLock, path);
    return committedBase !== undefined && committedBase !== baseInLock(lock, path);
  });
  if (affected.length === 0) return new Map();
  // A lock that no commit holds was written by a sync, which dealt with the files too.
  const lockHash = disk.hashAt(project.lock);
  const isFromACommit = (await pastVersions(project.root, project.lock)).some((old) => hashContent(old) === lockHash);
  return new Map(isFromACommit ? affected.map((path) => [path, committedLock]) : []);
}

/**
 * The lock has one hash for all copies of a file. So if one branch adds an agent and another updates a skill, Git merges
 * the two into a lock that claims the new version for the new agent's copy, which still holds the old one.
 */
async function afterBranchMerge(paths: readonly string[], input: Input): Promise<EarlierLocks> {
  const { project, disk, lock, managedFolders } = input;
  const currentCopyOf = (path: string): string | undefined => {
    const inFolder = pathBelow(containingFolder(path, managedFolders) ?? '', path);
    const copies = [...managedFolders].map((folder) => `${folder}/${inFolder}`);
    return copies.find((copy) => lock.files.has(copy) && disk.hashAt(copy) === lock.files.get(path));
  };
  const lagging = paths.filter((path) => currentCopyOf(path) !== undefined);
  const modified = await filesEverModified(project.root, lagging);
  const neverModified = lagging.filter((path) => !modified.has(path));
  if (neverModified.length === 0) return new Map();

  const pastLocks = (await pastVersions(project.root, project.lock)).flatMap((bytes) => parseLockCopy(bytes) ?? []);
  return new Map(
    neverModified.flatMap((path) => {
      const copy = currentCopyOf(path) ?? '';
      const wasUpdatedWithoutIt = pastLocks.some(
        ({ files }) => files.get(copy) === lock.files.get(path) && !files.has(path),
      );
      const origin = pastLocks.find(({ files }) => files.get(path) === disk.hashAt(path));
      return wasUpdatedWithoutIt && origin ? [[path, origin] as const] : [];
    }),
  );
}

/** Finds the committed files that differ from the lock only because Git has moved the lock without them. */
export async function findFilesBehindLock(input: Input, tracked: ReadonlySet<string>): Promise<EarlierLocks> {
  const { project, disk, lock } = input;
  const differing = [...lock.files.keys()].filter((path) => {
    const base = baseInLock(lock, path);
    return tracked.has(path) && (disk.hashAt(path) ?? base) !== base;
  });
  if (differing.length === 0) return new Map();
  const [lockBytes, ...versions] = await committedFiles(project.root, [project.lock, ...differing]);
  const asCommitted = differing.filter((path, index) => {
    const version = versions[index];
    return version !== undefined && hashContent(version) === disk.hashAt(path);
  });
  const isLockAsCommitted = lockBytes !== undefined && hashContent(lockBytes) === disk.hashAt(project.lock);
  const committedLock = isLockAsCommitted ? undefined : parseLockCopy(lockBytes);
  return new Map([
    ...(await afterBranchMerge(asCommitted, input)),
    ...(committedLock ? await afterLockCheckout(asCommitted, committedLock, input) : []),
  ]);
}
