import { AGENTS, configFilesOf } from '../agents/table.js';
import { unique } from '../base/collections.js';
import { isWithin } from '../base/paths.js';
import { COMMENT_MARKERS } from '../indexes/managed-block.js';
import { pathsMatchingIgnoreRules, trackedFiles } from '../project/git-queries.js';
import type { LoadedProject } from '../project/load.js';
import { isPrivate } from '../project/locate.js';
import { containingFolder } from '../project/lock/confine.js';
import type { Lock } from '../project/lock/lock.js';
import type { LocalState } from '../project/state.js';
import { chooseRecord, type RecordsOfFile, type Travel } from './choose-record.js';
import { findFilesBehindLock, lockOrCommittedLock } from './committed-records.js';
import { ownersIn, skillFileOf } from './owners.js';
import { classifyFile, UNKNOWN_BASE, type Written, writtenInLock } from './ownership.js';
import { readReceipts } from './receipts.js';

/** What the lock, the receipts and the local state together say that a sync last wrote. */
export interface Records {
  readonly written: ReadonlyMap<string, Written>;
  /** The hash that each edited or added file had when its copies last agreed. */
  readonly mirrored: ReadonlyMap<string, string>;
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
  /** The files that a killed run had copied to a new path and not yet deleted at the old one, as old path to new. */
  readonly unfinishedMoves: ReadonlyMap<string, string>;
}

type RecordsInput = Pick<LoadedProject, 'project' | 'disk' | 'layout' | 'lock' | 'state' | 'managedFolders' | 'team'>;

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
  if (isPrivate(project)) return () => 'in-place';
  // A pull may have taken a file out of our block in `.gitignore`. The file was still installed as an ignored one.
  const hasIgnoreBlock = disk.read('.gitignore')?.includes(COMMENT_MARKERS.start) === true;
  const isKnownToBeIgnored = (path: string): boolean => hasIgnoreBlock || receipts.has(folderByPath.get(path) ?? '');
  if (!tracked) {
    const isLockReplaced = state.lockHash !== undefined && state.lockHash !== disk.hashAt(disk.realPath(project.lock));
    const otherwise = isLockReplaced ? 'unknown' : 'in-place';
    return (path) => (isKnownToBeIgnored(path) ? 'ignored' : otherwise);
  }

  const untracked = [...folderByPath.keys()].filter(
    (path) => !tracked.has(path) && !isKnownToBeIgnored(path) && disk.hashAt(path) !== undefined,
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

/** Adds what the journal says about a run that was cut short, which may or may not have reached each file. */
function addPendingWrites(written: Map<string, Written>, { disk, state, managedFolders }: RecordsInput): void {
  for (const [path, { hash, base, movedTo }] of state.pending) {
    // A file that the user added to a skill has no base, and stays theirs when it moves with that skill.
    const isAddedFile = base === UNKNOWN_BASE && !written.has(path);
    if (movedTo !== undefined || isAddedFile || containingFolder(path, managedFolders) === undefined) continue;
    const before = written.get(path) ?? { base };
    const wasWritten = disk.hashAt(path) === hash;
    const otherVersions = [before.base, ...(before.otherVersions ?? []), base];
    written.set(path, { base: wasWritten ? base : before.base, otherVersions });
  }
}

function findUnfinishedMoves({ disk, state, managedFolders }: RecordsInput): Map<string, string> {
  const isManaged = (path: string): boolean => containingFolder(path, managedFolders) !== undefined;
  const moves = new Map<string, string>();
  for (const [path, { hash, movedTo }] of state.pending) {
    if (movedTo === undefined || !isManaged(path) || !isManaged(movedTo)) continue;
    if (disk.hashAt(path) === hash && disk.hashAt(movedTo) !== undefined) moves.set(path, movedTo);
  }
  return moves;
}

/**
 * The hash that each mirrored file had when its copies were last equal. It comes from the lock for a committed file,
 * and from its folder's receipt for a file that Git ignores.
 */
function lastAgreements(
  lock: Lock,
  receipts: ReadonlyMap<string, Lock>,
  tracked: ReadonlySet<string> | undefined,
  travelOfFile: (path: string) => Travel,
): Map<string, string> {
  const fromReceipts = [...receipts].flatMap(([folder, { mirrored }]) =>
    [...mirrored].filter(([path]) => isWithin(folder, path) && !tracked?.has(path)),
  );
  const isLeftToReceipt = (path: string): boolean =>
    receipts.size > 0 && lock.files.has(path) && travelOfFile(path) === 'ignored';
  return new Map([...fromReceipts, ...[...lock.mirrored].filter(([path]) => !isLeftToReceipt(path))]);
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
export async function readRecords(loaded: RecordsInput): Promise<Records> {
  const tracked = await trackedAgentFiles(loaded);
  const input = tracked && !loaded.team ? { ...loaded, lock: await lockOrCommittedLock(loaded) } : loaded;
  const { project, disk, lock, state, managedFolders } = input;
  const receipts = isPrivate(project) ? new Map<string, Lock>() : readReceipts(disk, managedFolders);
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
    const chosen = chooseRecord(records, disk.hashAt(path));
    if (chosen) written.set(path, chosen);
  }

  const behindLock = tracked && !input.team && !lock.conflictSides ? await findFilesBehindLock(input, tracked) : [];
  for (const [path, earlierLock] of behindLock) {
    written.set(path, writtenInLock(earlierLock, path) as Written);
    if (!locks.includes(earlierLock)) locks.push(earlierLock);
  }
  addPendingWrites(written, input);
  // Once the team installs or commits a file at a path, the personal layer's record of that path no longer counts.
  if (input.team)
    for (const path of written.keys()) if (input.team.lock.files.has(path) || tracked?.has(path)) written.delete(path);
  const hasOtherRecord = tracked !== undefined && (commitsSkills(lock, tracked) || state.receipts.length > 0);
  const localStateCounts = !hasOtherRecord || state.pending.size > 0;
  return {
    written,
    mirrored: lastAgreements(lock, receipts, tracked, travelOfFile),
    locks,
    receiptFolders: new Set(receipts.keys()),
    tracked,
    localStateCounts,
    inheritedOrphans: orphans,
    unfinishedMoves: findUnfinishedMoves(input),
  };
}
