import { groupBy } from '../../../base/collections.js';
import { isMarkdown } from '../../../model/links.js';
import { referencesIn } from '../../../model/references/find.js';
import type { Reference } from '../../../model/references/reference.js';
import type { RenamedParts } from '../../../model/references/renamed.js';
import type { BlobLoader } from '../../../sources/tree.js';
import type { Installing } from './installed.js';
import { pluginOf } from './source-files.js';

/** How the files of one artifact name the renamed sub-agents and workflows of its plugin. */
export interface BareNames {
  readonly parts: RenamedParts;
  /** The references to those parts, by the path of their file in the artifact. */
  readonly byFile: ReadonlyMap<string, readonly Reference[]>;
}

/** The artifacts of one plugin have the same key. */
export function pluginKeyOf({ artifact, snapshot }: Installing): string {
  return `${snapshot.address.id}\n${pluginOf(artifact, snapshot).root}`;
}

/** Searches the plugins that have a renamed sub-agent or workflow. No file of any other plugin is read. */
export async function readBareNames(
  all: readonly Installing[],
  blobs: BlobLoader,
): Promise<Map<Installing, BareNames>> {
  const renamed = all.filter(
    ({ name, artifact }) => artifact.isSingleFile && artifact.plugin && name !== artifact.name,
  );
  if (renamed.length === 0) return new Map();
  const renamedByPlugin = groupBy(renamed, pluginKeyOf);
  const searches = all.flatMap((item) => {
    const siblings = renamedByPlugin.get(pluginKeyOf(item));
    if (!siblings) return [];
    const parts = new Map(siblings.map(({ artifact }) => [artifact.name, artifact.kind]));
    const files = [...item.artifact.files].filter(([path, { kind }]) => kind === 'file' && isMarkdown(path));
    return { item, parts, files };
  });
  await blobs.load(searches.flatMap(({ files }) => files.map(([, entry]) => entry)));
  return new Map(
    searches.map(({ item, parts, files }) => {
      const byFile = files.map(([path, entry]): [string, Reference[]] => [
        path,
        referencesIn(path, blobs.get(entry), undefined, parts).filter(({ form }) => form === 'name'),
      ]);
      return [item, { parts, byFile: new Map(byFile) }];
    }),
  );
}
