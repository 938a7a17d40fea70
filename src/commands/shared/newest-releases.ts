import { listRefs } from '../../sources/open.js';
import { metadataEntries, readMetadata } from '../../sources/read-metadata.js';
import { releasesOf } from '../../sources/releases.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { SourceLookup } from './source-lookup.js';

/** Gives a function that finds a category's newest release tag. Offline, or in a registry without tags, it finds none. */
export async function newestReleases(
  registry: Snapshot,
  { loaded, access: { blobs, network } }: SourceLookup,
): Promise<(category: string) => string | undefined> {
  await blobs.load(metadataEntries([registry]));
  // Any fault in the registry's metadata is reported by the sync that follows.
  const { releases } = readMetadata(registry, blobs).metadata;
  const refs = network.offline ? undefined : await listRefs(registry.address, loaded.disk, network);
  return (category) => {
    const { tagPrefix = `${category}-v`, version } = releases.get(category) ?? {};
    return refs && (refs.tags.has(tagPrefix + version) ? tagPrefix + version : releasesOf(tagPrefix, refs)[0]?.tag);
  };
}
