import { enforceLimit } from '../base/limits.js';
import { ancestorsOf, isWithin, joinPath, parentOf, pathBelow } from '../base/paths.js';
import type { BlobLoader, Tree, TreeEntry } from './tree.js';

const MAX_TARGET_BYTES = 4096;
const MAX_HOPS = 40;
/** Links to folders of links multiply quickly, so towards the limit on files each alias counts as several. */
const ALIAS_WEIGHT = 5;

/** Resolves the links in a path as the system would. It gives `undefined` if the path leaves the source or loops. */
function resolveLinks(path: string, targets: ReadonlyMap<string, string>): string | undefined {
  const remainingParts = path.split('/');
  let resolved = '';
  for (let hops = 0, part = remainingParts.shift(); part !== undefined; part = remainingParts.shift()) {
    if (part === '' || part === '.') continue;
    if (part === '..' && resolved === '') return undefined;
    const next = part === '..' ? parentOf(resolved) : joinPath(resolved, part);
    const target = targets.get(next);
    if (target === undefined) resolved = next;
    else if (/^([\\/]|[a-z]:)/i.test(target) || ++hops > MAX_HOPS) return undefined;
    else remainingParts.unshift(...target.split('/'));
  }
  return resolved;
}

/** A link that leads nowhere, in whatever tree it is put. */
export const BROKEN_LINK: TreeEntry = {
  kind: 'link',
  id: 'link',
  executable: false,
  size: 1,
  store: {
    async read(entries, take) {
      for (const entry of entries) take(entry, Buffer.from('/'));
    },
  },
};

/**
 * Replaces each link that stays inside the source by its target. Any other link remains, so that it can be named
 * and skipped later. `aliases` are the paths that exist only through a link.
 */
export async function followLinks(
  tree: Tree,
  blobs: BlobLoader,
  label: string,
): Promise<{ tree: Tree; aliases: Set<string> }> {
  const aliases = new Set<string>();
  const links = [...tree].filter(([, entry]) => entry.kind === 'link');
  if (links.length === 0) return { tree, aliases };
  await blobs.measure(links.map(([, entry]) => entry));
  const readable = links.filter(([, entry]) => (entry.size ?? 0) <= MAX_TARGET_BYTES);
  await blobs.load(readable.map(([, entry]) => entry));
  const targets = new Map(readable.map(([path, entry]) => [path, blobs.get(entry).toString()]));
  const destinations = new Map([...targets.keys()].map((path) => [path, resolveLinks(path, targets)]));

  const filesBelow = new Map([...destinations.values()].map((destination) => [destination, [] as string[]]));
  for (const path of tree.keys()) for (const folder of ancestorsOf(path)) filesBelow.get(folder)?.push(path);

  const result = new Map<string, TreeEntry>();
  /** Adds the entry at `path` as `newPath`. `enteredFolders` are the linked folders that led here. */
  const add = (newPath: string, path: string, enteredFolders: readonly string[]): void => {
    const destination = destinations.get(path);
    if (destination !== undefined) {
      const isLoop = isWithin(destination, path) || enteredFolders.includes(destination);
      const children = isLoop ? [] : (filesBelow.get(destination) ?? []);
      for (const child of children) {
        add(joinPath(newPath, pathBelow(destination, child)), child, [...enteredFolders, destination]);
      }
      if (children.length > 0) return;
    }
    result.set(newPath, tree.get(destination ?? path) ?? (tree.get(path) as TreeEntry));
    if (newPath !== path || destination !== undefined) aliases.add(newPath);
    const weight = Math.max(result.size, aliases.size * ALIAS_WEIGHT);
    enforceLimit('sourceFiles', weight, `${label}, with its links followed,`, 'source_refused');
  };
  for (const path of tree.keys()) add(path, path, []);
  return { tree: result, aliases };
}
