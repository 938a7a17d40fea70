import type { Disk } from '../../base/disk.js';
import { loadDesired } from '../../sources/desired-file.js';
import type { BlobLoader } from '../../sources/tree.js';
import type { Desired } from '../render/render.js';
import type { PlannedFile } from './resolve-actions.js';
import type { FileVersions } from './sync-plan.js';

/** Reads the versions of every planned file that differs from its source or is going to change. */
export async function readVersions(
  files: readonly PlannedFile[],
  { desired, bases }: { readonly desired: Desired; readonly bases: ReadonlyMap<string, Buffer> },
  disk: Disk,
  blobs: BlobLoader,
): Promise<Map<string, FileVersions>> {
  const differing = files.filter(({ outcome }) => !['unchanged', 'forgotten', 'retained'].includes(outcome));
  const bytesOf = await loadDesired(
    differing.flatMap(({ path }) => desired.files.get(path) ?? []),
    blobs,
  );
  return new Map(
    differing.map(({ path, from, base }) => {
      const theirs = desired.files.get(path);
      return [path, { base: bases.get(base ?? ''), mine: disk.read(from ?? path), theirs: theirs && bytesOf(theirs) }];
    }),
  );
}
