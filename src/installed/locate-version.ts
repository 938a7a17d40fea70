import type { Lock } from '../project/lock/lock.js';
import type { Revision } from '../sources/tree.js';
import type { OwnerOf } from './owners.js';

/** Where a version of an installed file came from. */
export interface VersionOrigin {
  /** The lock that lists the version. */
  readonly lock: Lock;
  /** The commit or digest of the source that had it. */
  readonly revision: Revision | undefined;
}

/** The key of the source that a lock installs an artifact from. Shared references come with their category's skills. */
export function sourceKeyOf(lock: Lock, name: string): string | undefined {
  return (lock.skills.get(name) ?? [...lock.skills.values()].find(({ category }) => category === name))?.source;
}

/** Finds the first of these locks that lists a file with this hash at this path. */
export function locateVersion(
  path: string,
  hash: string,
  locks: readonly Lock[],
  ownerOf: OwnerOf,
): VersionOrigin | undefined {
  for (const lock of locks) {
    const base = lock.bases.get(path);
    if (base?.hash === hash) return { lock, revision: { commit: base.commit, digest: base.digest } };
    if (lock.files.get(path) === hash)
      return { lock, revision: lock.sources.get(sourceKeyOf(lock, ownerOf(path)?.name ?? '') ?? '') };
  }
  return undefined;
}
