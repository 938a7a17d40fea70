import { sum } from '../../base/collections.js';
import type { Piece } from '../../base/content.js';
import { lstat } from '../../base/probe.js';
import type { FileChange } from '../../model/transaction.js';
import { basePackPaths, formatBasePack, readBasePack } from '../../project/base-packs.js';
import type { LoadedProject } from '../../project/load.js';
import { type DesiredFile, spoolDesired } from '../../sources/desired-file.js';
import type { BlobLoader } from '../../sources/tree.js';

/** The recent pack is merged into the bulk pack once it reaches this share of the bulk pack's size. */
const MAX_RECENT_SHARE = 0.25;

/** The changes that leave the base packs with the versions that have these hashes, as far as they are at hand. */
export async function planBasePacks(
  hashes: ReadonlySet<string>,
  atHand: { readonly desired: Iterable<DesiredFile>; readonly bases: ReadonlyMap<string, Buffer> },
  { project, disk, state }: Pick<LoadedProject, 'project' | 'disk' | 'state'>,
  blobs: BlobLoader,
): Promise<FileChange[]> {
  const { bulk, recent } = basePackPaths(project);
  // The packs are not read through `disk`, since writing them would then make the stamp stale at once.
  const sizeOf = (pack: string): number => lstat(disk.absolute(pack))?.size ?? 0;
  const bulkSize = sizeOf(bulk);
  // The run that put a hash into the state also packed that version.
  const packed = new Set(bulkSize > 0 ? state.files.values() : []);
  const unpacked = [...atHand.desired].filter(
    ({ mergeable, hash }) => mergeable && hashes.has(hash) && !packed.has(hash),
  );
  const pieceOf = await spoolDesired(unpacked, blobs);
  const added = new Map<string, Piece>(atHand.bases);
  for (const file of unpacked) added.set(file.hash, pieceOf(file));
  if (added.size === 0) return [];

  const stillNeeded = (...packs: ReadonlyMap<string, Piece>[]): Map<string, Piece> => {
    const needed = new Map<string, Piece>();
    for (const pack of packs) for (const [hash, piece] of pack) if (hashes.has(hash)) needed.set(hash, piece);
    return needed;
  };
  const latest = stillNeeded(readBasePack(project, recent), added);
  if (sum(latest.values(), ({ length }) => length) < bulkSize * MAX_RECENT_SHARE)
    return [{ path: recent, bytes: formatBasePack(latest), isCache: true }];
  const merged = { path: bulk, bytes: formatBasePack(stillNeeded(readBasePack(project, bulk), latest)), isCache: true };
  return sizeOf(recent) > 0 ? [merged, { path: recent, bytes: null, isCache: true }] : [merged];
}
