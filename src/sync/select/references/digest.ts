import { unique } from '../../../base/collections.js';
import { sha256 } from '../../../base/hash.js';
import { withDigest } from '../../../sources/open.js';
import type { Snapshot } from '../../../sources/snapshot.js';
import type { Followed } from './follow.js';
import type { Installing } from './installed.js';

/** A folder's digest covers only its skills, so this extends it to the files that were copied in from beside them. */
export function withCopiesInDigest(snapshot: Snapshot, followed: ReadonlyMap<Installing, Followed>): Snapshot {
  const { revision, contents } = snapshot;
  const copies = [...followed].flatMap(([item, { copies }]) => (item.snapshot === snapshot ? copies : []));
  // A commit, or the digest of an archive or a site, covers every file already.
  if (copies.length === 0 || revision.commit || revision.digest !== withDigest({}, contents).digest) return snapshot;
  const lines = unique(copies.map(({ sourcePath, hash }) => `${sourcePath} ${hash}`)).sort();
  const digest = `sha256:${sha256([revision.digest, ...lines].join('\n').normalize('NFC'))}`;
  return { ...snapshot, revision: { ...revision, digest } };
}
