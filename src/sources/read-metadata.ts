import { type Notice, resultOrError, SkillsError, warning } from '../base/errors.js';
import { enforceLimit } from '../base/limits.js';
import { type Metadata, NO_METADATA, parseMetadata } from '../model/metadata.js';
import { describeSnapshot, type Snapshot } from './snapshot.js';
import type { BlobLoader, TreeEntry } from './tree.js';

/** The entries that must be loaded before `readMetadata` is called. */
export function metadataEntries(snapshots: readonly Snapshot[]): TreeEntry[] {
  return snapshots.flatMap(({ contents }) => contents.metadata?.entry ?? []);
}

/** A broken `metadata.json` is reported, and routing is then derived as if there were none. */
export function readMetadata(snapshot: Snapshot, blobs: BlobLoader): { metadata: Metadata; notices: Notice[] } {
  const file = snapshot.contents.metadata;
  if (!file) return { metadata: NO_METADATA, notices: [] };
  const where = `${file.path} in ${describeSnapshot(snapshot)}`;
  const metadata = resultOrError(() => {
    enforceLimit('settings', file.entry.size ?? 0, 'it');
    return parseMetadata(blobs.get(file.entry));
  });
  if (metadata instanceof SkillsError) {
    const hint = "routes are derived from the skills' globs until the registry's maintainers mend it.";
    const notice: Notice = { level: 'error', code: metadata.code, message: `${where}: ${metadata.message}`, hint };
    return { metadata: NO_METADATA, notices: [notice] };
  }
  return { metadata, notices: metadata.problems.map((problem) => warning('metadata_ignored', `${where}: ${problem}`)) };
}
