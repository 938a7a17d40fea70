import type { Disk } from '../../base/disk.js';
import { isWithin } from '../../base/paths.js';
import type { Owner } from '../../installed/owners.js';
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
  const sourceOf = ({ content, renderedFrom }: DesiredFile, owner: Owner | undefined): FileVersions['source'] => {
    const entry = Buffer.isBuffer(content) ? renderedFrom : content;
    const skill = desired.skills.get(owner?.name ?? '');
    // A link in a source has the entry of its target, so the path inside the skill's own folder is preferred.
    const places = snapshots.flatMap(({ address, tree }) =>
      [...tree].flatMap(([path, other]) => (other === entry ? { label: address.label, path } : [])),
    );
    const place = places.find(({ path }) => skill && isWithin(skill.path, path)) ?? places[0];
    return entry && place && { ...place, bytes: blobs.get(entry) };
  };
  return new Map(
    differing.map(({ path, from, base, owner, outcome }) => {
      const theirs = desired.files.get(path);
      const source = theirs && outcome !== 'written' ? sourceOf(theirs, owner) : undefined;
      return [
        path,
        { base: bases.get(base ?? ''), mine: disk.read(from ?? path), theirs: theirs && bytesOf(theirs), source },
      ];
    }),
  );
}
