import { bytesOfContent } from '../../base/content.js';
import type { Disk } from '../../base/disk.js';
import { SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { isWithin } from '../../base/paths.js';
import { isBinary } from '../../base/text.js';
import { UNKNOWN_BASE } from '../../installed/ownership.js';
import { type DesiredFile, spoolDesired } from '../../sources/desired-file.js';
import type { BlobLoader } from '../../sources/tree.js';
import { mergeFile } from './merge.js';
import type { PlannedActions } from './plan-actions.js';
import type { Action } from './plan-files.js';
import type { PlannedFile } from './planned-file.js';

type Resolution = Omit<PlannedFile, 'path' | 'owner' | 'isNew' | 'isWanted'>;

function readExisting(disk: Disk, path: string): Buffer {
  const bytes = disk.read(path);
  if (!bytes) throw new SkillsError('file_unreadable', `${path} disappeared during the sync`, 'run the command again.');
  return bytes;
}

/** Writes content of the user's, which keeps the run bit that it had at `from`. */
function writeUsersContent(disk: Disk, path: string, from: string, bytes: Buffer, base: string): Partial<Resolution> {
  const hash = hashContent(bytes);
  const original = disk.fileWithoutLinks(from);
  const executable = typeof original !== 'string' && original.executable;
  // A merge replaces what the user wrote, so the file is backed up first. A move changes no byte.
  return { change: { path, bytes, hash, executable, backup: from === path }, pending: { hash, base } };
}

/** Leaves the user's content as it is, and moves it if its skill moves. */
function keepContent(disk: Disk, { path, from }: { path: string; from?: string }, resolution: Resolution): Resolution {
  if (from === undefined) return resolution;
  const base = resolution.base ?? UNKNOWN_BASE;
  return { ...resolution, from, ...writeUsersContent(disk, path, from, readExisting(disk, from), base) };
}

function resolveMerge(
  action: Action & { kind: 'merge' },
  versions: { base: Buffer | undefined; theirs: Buffer; theirHash: string },
  disk: Disk,
): Resolution {
  const { path, from } = action;
  const { base, theirs, theirHash } = versions;
  const mine = readExisting(disk, from ?? path);
  const merged = base && mergeFile(path, base, mine, theirs);
  if (!merged) {
    // No version of a binary file is kept, since none could be merged.
    const conflictCause = base || (isBinary(theirs) && action.base !== UNKNOWN_BASE) ? 'same-lines' : 'unknown-base';
    return keepContent(disk, action, { outcome: 'conflict', base: action.base, conflictCause });
  }
  if (merged.equals(mine)) return keepContent(disk, action, { outcome: 'edited', base: theirHash });
  return {
    outcome: 'merged',
    base: theirHash,
    from,
    ...writeUsersContent(disk, path, from ?? path, merged, theirHash),
  };
}

function staysWithConflictMarkers({ path, from, outcome }: PlannedFile, disk: Disk): boolean {
  if (outcome !== 'edited' && outcome !== 'conflict') return false;
  const text = readExisting(disk, from ?? path).toString('latin1');
  return /^<{7} /m.test(text) && /^>{7} /m.test(text);
}

/** Gives each action its bytes, and turns each merge into a write or a conflict. `bases` are merge bases by hash. */
export async function resolveActions(
  { actions, desired, installed, migration }: PlannedActions,
  bases: ReadonlyMap<string, Buffer>,
  disk: Disk,
  blobs: BlobLoader,
): Promise<PlannedFile[]> {
  const desiredAt = (path: string): DesiredFile => desired.files.get(path) as DesiredFile;
  const needed = actions.filter(({ kind }) => kind === 'write' || kind === 'merge').map(({ path }) => desiredAt(path));
  const pieceOf = await spoolDesired(needed, blobs);

  const resolve = (action: Action): Resolution => {
    const { path } = action;
    switch (action.kind) {
      case 'none':
        return { outcome: 'unchanged', base: desiredAt(path).hash };
      case 'forget':
        return { outcome: 'forgotten' };
      case 'keep':
        return keepContent(disk, action, { outcome: action.because, base: action.base });
      case 'write': {
        const { hash, executable } = desiredAt(path);
        const change = { path, bytes: pieceOf(desiredAt(path)), hash, executable, backup: action.backup };
        return { outcome: 'written', base: hash, replacesEdit: action.backup, change, pending: { hash, base: hash } };
      }
      case 'delete': {
        const { movedTo, backup } = action;
        const change = { path, bytes: null, backup };
        if (movedTo === undefined) return { outcome: 'deleted', change };
        const pending = { hash: hashContent(readExisting(disk, path)), base: UNKNOWN_BASE, movedTo };
        return { outcome: 'deleted', change, pending };
      }
      case 'merge': {
        const theirs = desiredAt(path);
        const versions = {
          base: bases.get(action.base),
          theirs: bytesOfContent(pieceOf(theirs)),
          theirHash: theirs.hash,
        };
        return resolveMerge(action, versions, disk);
      }
    }
  };

  const files = actions.map((action): PlannedFile => {
    const { path } = action;
    const isNew = installed.classify(path).actual === 'missing';
    const { outcome, base, from, conflictCause, replacesEdit, change, pending } = resolve(action);
    const [owner, isWanted] = [installed.ownerOf(path), desired.files.has(path)];
    // Listing the fields, instead of spreading them, gives all these objects one compact shape.
    const file = { path, owner, isNew, isWanted, outcome, base, from, conflictCause, replacesEdit, change, pending };
    return staysWithConflictMarkers(file, disk) ? { ...file, hasConflictMarkers: true } : file;
  });

  // An edit that is merged while it moves is backed up at its old path. So is every file of another installer's.
  const mergedFrom = new Set(files.filter(({ outcome }) => outcome === 'merged').map(({ from }) => from));
  const needsBackup = (path: string): boolean =>
    mergedFrom.has(path) || migration.folders.some((folder) => isWithin(folder, path));
  return files.map((file) =>
    file.change && needsBackup(file.path) ? { ...file, change: { ...file.change, backup: true } } : file,
  );
}
