import { lazy } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { type DesiredFile, loadDesired } from '../../sources/desired-file.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { BlobLoader } from '../../sources/tree.js';
import type { Desired } from '../render/render.js';
import type { PlannedFile } from './planned-file.js';
import type { FileVersions } from './sync-plan.js';

/** Reads the versions of every planned file that differs from its source or is going to change. */
export async function readVersions(
  files: readonly PlannedFile[],
  {
    desired,
    bases,
    snapshots,
  }: {
    readonly desired: Desired;
    readonly bases: ReadonlyMap<string, Buffer>;
    readonly snapshots: readonly Snapshot[];
  },
  disk: Disk,
  blobs: BlobLoader,
): Promise<Map<string, FileVersions>> {
  const differing = files.filter(
    ({ outcome, change }) => change || !['unchanged', 'forgotten', 'retained'].includes(outcome),
  );
  const bytesOf = await loadDesired(
    differing.flatMap(({ path }) => desired.files.get(path) ?? []),
    blobs,
  );
  const places = lazy(
    () =>
      new Map(
        snapshots.flatMap(({ address, storedTree }) =>
          Array.from(storedTree, ([path, entry]) => [entry, { label: address.label, path }] as const),
        ),
      ),
  );
  const sourceOf = ({ content, renderedFrom }: DesiredFile): FileVersions['source'] => {
    const entry = Buffer.isBuffer(content) ? renderedFrom : content;
    const place = entry && places().get(entry);
    return entry && place && { ...place, bytes: blobs.get(entry), executable: entry.executable };
  };
  return new Map(
    differing.map(({ path, from, base }) => {
      const theirs = desired.files.get(path);
      const mine = disk.read(from ?? path);
      return [
        path,
        { base: bases.get(base ?? ''), mine, theirs: theirs && bytesOf(theirs), source: theirs && sourceOf(theirs) },
      ];
    }),
  );
}
