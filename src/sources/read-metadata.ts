import { resultOrError, SkillsError, warning } from '../base/errors.js';
import { enforceLimit } from '../base/limits.js';
import { type Metadata, NO_METADATA, parseMetadata } from '../model/metadata.js';
import { describeSnapshot, type Snapshot } from '../sync/resolve/resolve.js';
import type { Session } from '../sync/session.js';
import type { TreeEntry } from './tree.js';

/** The entries to load before `readMetadata`. */
export function metadataEntries(snapshots: readonly Snapshot[]): TreeEntry[] {
  return snapshots.flatMap(({ contents: offer }) => offer.metadata?.entry ?? []);
}

/** A broken `metadata.json` is reported, and routing is derived as if there were none. */
export function readMetadata(snapshot: Snapshot, { blobs, notices }: Session): Metadata {
  const file = snapshot.contents.metadata;
  if (!file) return NO_METADATA;
  const where = `${file.path} in ${describeSnapshot(snapshot)}`;
  const metadata = resultOrError(() => {
    enforceLimit('settings', file.entry.size ?? 0, 'it');
    return parseMetadata(blobs.get(file.entry));
  });
  if (!(metadata instanceof SkillsError)) {
    notices.push(...metadata.problems.map((problem) => warning('metadata_ignored', `${where}: ${problem}`)));
    return metadata;
  }
  const hint = "routes are derived from the skills' globs until the registry's maintainers mend it.";
  notices.push({ level: 'error', code: metadata.code, message: `${where}: ${metadata.message}`, hint });
  return NO_METADATA;
}
