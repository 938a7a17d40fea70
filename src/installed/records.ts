import { AGENTS, configFilesOf } from '../agents/table.js';
import { unique } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { hashContent } from '../base/hash.js';
import { COMMENT_MARKERS } from '../indexes/managed-block.js';
import { committedFiles, pastVersions, pathsMatchingIgnoreRules, trackedFiles } from '../project/checkout.js';
import type { LoadedProject } from '../project/load.js';
import { containingFolder } from '../project/lock/confine.js';
import { baseInLock, type Lock } from '../project/lock/lock.js';
import { parseLockCopy } from '../project/lock/parse.js';
import type { LocalState } from '../project/state.js';
import { chooseRecord, type RecordsOfFile, type Travel } from './choose-record.js';
import { ownersIn, skillFileOf } from './owners.js';
import { classifyFile, type Written, writtenInLock } from './ownership.js';
import { readReceipts } from './receipts.js';

/** What the lock, the receipts and the local state together say that a sync last wrote. */
export interface Records {
  readonly written: ReadonlyMap<string, Written>;
  /** The lock, and the other versions of it that some files were installed from. */
  readonly locks: readonly Lock[];
  /** The folders that have a receipt. */
  readonly receiptFolders: ReadonlySet<string>;
  /** The files that Git tracks in the agents' folders and settings. It is absent where there is no repository. */
  readonly tracked: ReadonlySet<string> | undefined;
  /** Whether the local state is the only record of what was generated here, as it is if nothing is committed. */
  readonly localStateCounts: boolean;
  /** The files of removed skills that only the local state knows, because the first release left them. */
  readonly inheritedOrphans: ReadonlySet<string>;
}

type RecordsInput = Pick<LoadedProject, 'project' | 'disk' | 'layout' | 'lock' | 'state' | 'managedFolders'>;

function hashAt(disk: Disk, path: string): string | undefined {
  const file = disk.fileWithoutLinks(path);
  return typeof file === 'string' ? undefined : file.hash;
}

function commitsSkills(lock: Lock, tracked: ReadonlySet<string>): boolean {
  return [...lock.files.keys()].some((path) => tracked.has(path));
}

/** Asks Git how each of the recorded files travels. */
async function travelOf(
  { project, disk, lock, state }: RecordsInput,
  folderByPath: ReadonlyMap<string, string>,
  receipts: ReadonlyMap<string, Lock>,
  tracked: ReadonlySet<string> | undefined,
): Promise<(path: string) => Travel> {
  if (project.global) return () => 'in-place';
  // A pull may have taken a file out of our block in `.gitignore`. The file was still installed as an ignored one.
  const hasIgnoreBlock = disk.read('.gitignore')?.includes(COMMENT_MARKERS.start) === true;
  const isKnownToBeIgnored = (path: string): boolean => hasIgnoreBlock || receipts.has(folderByPath.get(path) ?? '');
  if (!tracked) {
    const isLockReplaced = state.lockHash !== undefined && state.lockHash !== hashAt(disk, disk.realPath(project.lock));
    const otherwise = isLockReplaced ? 'unknown' : 'in-place';
    return (path) => (isKnownToBeIgnored(path) ? 'ignored' : otherwise);
  }

  const untracked = [...folderByPath.keys()].filter(
    (path) => !tracked.has(path) && !isKnownToBeIgnored(path) && hashAt(disk, path) !== undefined,
  );
  const ignored = await pathsMatchingIgnoreRules(project.root, untracked);
  const unignoredTravel = commitsSkills(lock, tracked) ? 'with-lock' : 'in-place';
  return (path) => {
    if (tracked.has(path)) return 'with-lock';
    if (isKnownToBeIgnored(path) || ignored.has(path)) return 'ignored';
    return unignoredTravel;
  };
}

/** The edits that stayed behind when the first release removed their skills, with the files that stayed with them. */
function findInheritedOrphans(input: RecordsInput): Set<string> {
  const { disk, lock, state } = input;
  if (state.lockHash !== undefined) return new Set(state.orphans);
  const ownerOf = ownersIn(input);
  const isOrphanedEdit = (path: string): boolean => {
    const base = state.files.get(path);
    if (base === undefined || lock.files.has(path) || !ownerOf(path)) return false;
    return classifyFile(disk.fileWithoutLinks(path), { base }, false).state === 'edited';
  };
  const unlocked = [...state.files.keys()].filter((path) => !lock.files.has(path));
  return new Set(unlocked.filter((path) => isOrphanedEdit(path) || isOrphanedEdit(skillFileOf(ownerOf(path)) ?? '')));
}

function localRecordOf(state: LocalState, path: string, isOrphan: boolean): RecordsOfFile['local'] {
  const base = state.files.get(path);
  if (base === undefined) return 'unlisted';
  if (state.conflicts.includes(path)) return { base, unsettled: 'conflict' };
  return isOrphan ? { base, unsettled: 'orphan' } : { base };
}

/**
 * `git checkout <commit> -- .skillsrc.lock` moves the lock and leaves the committed files behind. The last commit's
 * lock is then the record of every file that is still as that commit has it.
 */
async function findFilesLeftBehind(
  { project, disk, lock, state }: RecordsInput,
  tracked: ReadonlySet<string>,
): Promise<{ lock: Lock; paths: string[] } | undefined> {
  const isSuspect = (path: string): boolean => {
    const base = baseInLock(lock, path);
    return tracked.has(path) && state.files.get(path) !== base && (hashAt(disk, path) ?? base) !== base;
  };
  const suspects = [...lock.files.keys()].filter(isSuspect);
  if (suspects.length === 0) return undefined;
  const [lockBytes, ...versions] = await committedFiles(project.root, [project.lock, ...suspects]);
  const committedLock = parseLockCopy(lockBytes);
  const paths = suspects.filter((path, index) => {
    const [version, committedBase] = [versions[index], committedLock && baseInLock(committedLock, path)];
    const isAsCommitted = version !== undefined && hashContent(version) === hashAt(disk, path);
    return isAsCommitted && committedBase !== undefined && committedBase !== baseInLock(lock, path);
  });
  if (!committedLock || paths.length === 0) return undefined;
  // A lock that no commit holds was written by a sync, which dealt with the files too.
  const lockHash = hashAt(disk, project.lock);
  const isFromACommit = (await pastVersions(project.root, project.lock)).some((old) => hashContent(old) === lockHash);
  return isFromACommit ? { lock: committedLock, paths } : undefined;
}

/** Adds what the journal says about a run that was cut short, which may or may not have reached each file. */
function addPendingChanges(written: Map<string, Written>, { disk, state, managedFolders }: RecordsInput): void {
  const isManaged = (path: string): boolean => containingFolder(path, managedFolders) !== undefined;
  for (const [path, { hash, base, movedTo }] of state.pending) {
    if (!isManaged(path)) continue;
    const before = written.get(path) ?? { base };
    const versions = [before.base, ...(before.otherVersions ?? [])];
    if (movedTo === undefined) {
      const wasWritten = hashAt(disk, path) === hash;
      written.set(path, { base: wasWritten ? base : before.base, otherVersions: [...versions, base] });
    } else {
      // The origin of a move may be deleted once its content has arrived.
      const hasArrived = isManaged(movedTo) && hashAt(disk, movedTo) !== undefined;
      written.set(path, { base: before.base, otherVersions: hasArrived ? [...versions, hash] : versions });
    }
  }
}

/** The files that Git tracks in the agents' folders and settings, or `undefined` if there is no repository. */
async function trackedAgentFiles({ project, managedFolders }: RecordsInput): Promise<Set<string> | undefined> {
  const otherPaths = AGENTS.flatMap((agent) => [...configFilesOf(agent), ...(agent.formerFolders ?? [])]);
  // The config is listed so that Git usually prints something, since simple-git waits 50 ms after a silent command.
  return project.global
    ? undefined
    : trackedFiles(project.root, unique([project.config, ...managedFolders, ...otherPaths]));
}

/** Reads the records of every installed file, and takes for each the one that travels with it. */
export async function readRecords(input: RecordsInput): Promise<Records> {
  const { project, disk, lock, state, managedFolders } = input;
  const tracked = await trackedAgentFiles(input);
  const receipts = project.global ? new Map<string, Lock>() : readReceipts(disk, managedFolders);
  const sides = lock.conflictSides ?? [lock];
  const locks = unique([...sides, ...receipts.values()]);

  const folderByPath = new Map<string, string>();
  for (const record of [...locks.flatMap(({ files, bases }) => [files, bases]), state.files]) {
    for (const path of record.keys()) {
      const folder = folderByPath.has(path) ? undefined : containingFolder(path, managedFolders);
      if (folder !== undefined) folderByPath.set(path, folder);
    }
  }

  const travelOfFile = await travelOf(input, folderByPath, receipts, tracked);
  const orphans = findInheritedOrphans(input);
  const written = new Map<string, Written>();
  for (const [path, folder] of folderByPath) {
    const [travel, receipt] = [travelOfFile(path), receipts.get(folder)];
    const isStateStale = state.folders.length === 0 || (travel === 'ignored' && state.receipts.includes(folder));
    const records: RecordsOfFile = {
      travel,
      locked: sides.flatMap((side) => writtenInLock(side, path) ?? []),
      receipt: receipt && (writtenInLock(receipt, path) ?? 'unlisted'),
      local: isStateStale ? 'stale' : localRecordOf(state, path, orphans.has(path)),
    };
    const chosen = chooseRecord(records, hashAt(disk, path));
    if (chosen) written.set(path, chosen);
  }

  const leftBehind = tracked && !lock.conflictSides ? await findFilesLeftBehind(input, tracked) : undefined;
  if (leftBehind) {
    for (const path of leftBehind.paths) written.set(path, writtenInLock(leftBehind.lock, path) as Written);
    locks.push(leftBehind.lock);
  }
  addPendingChanges(written, input);
  const hasOtherRecord = tracked !== undefined && (commitsSkills(lock, tracked) || state.receipts.length > 0);
  const localStateCounts = !hasOtherRecord || state.pending.size > 0;
  return {
    written,
    locks,
    receiptFolders: new Set(receipts.keys()),
    tracked,
    localStateCounts,
    inheritedOrphans: orphans,
  };
}
