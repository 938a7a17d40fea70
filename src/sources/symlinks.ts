import { enforceLimit } from '../base/limits.js';
import { ancestorsOf, isWithin, joinPath, parentOf, pathBelow } from '../base/paths.js';
import type { Blobs, Tree, TreeEntry } from './tree.js';

const LONGEST_TARGET = 4096;
const MOST_HOPS = 40;

/** Follows a path as the system would. `undefined`: it leaves the source, or goes round in a circle. */
function follow(path: string, targets: ReadonlyMap<string, string>): string | undefined {
  const ahead = path.split('/');
  let at = '';
  for (let hops = 0, part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    if (part === '' || part === '.') continue;
    if (part === '..' && at === '') return undefined;
    const next = part === '..' ? parentOf(at) : joinPath(at, part);
    const target = targets.get(next);
    if (target === undefined) at = next;
    else if (/^([\\/]|[a-z]:)/i.test(target) || ++hops > MOST_HOPS) return undefined;
    else ahead.unshift(...target.split('/'));
  }
  return at;
}

/**
 * Replaces each link that stays inside the source by its target. Any other stays a link, for the skill that holds it
 * to be refused. `aliases` are the paths that exist only through a link.
 */
export async function followLinks(
  tree: Tree,
  blobs: Blobs,
  label: string,
): Promise<{ tree: Tree; aliases: Set<string> }> {
  const aliases = new Set<string>();
  const links = [...tree].filter(([, entry]) => entry.kind === 'link');
  if (links.length === 0) return { tree, aliases };
  await blobs.measure(links.map(([, entry]) => entry));
  const readable = links.filter(([, entry]) => (entry.size ?? 0) <= LONGEST_TARGET);
  await blobs.load(readable.map(([, entry]) => entry));
  const targets = new Map(readable.map(([path, entry]) => [path, blobs.get(entry).toString()]));
  const ends = new Map([...targets.keys()].map((path) => [path, follow(path, targets)]));

  const inside = new Map([...ends.values()].map((end) => [end, [] as string[]]));
  for (const path of tree.keys()) for (const folder of ancestorsOf(path)) inside.get(folder)?.push(path);

  const result = new Map<string, TreeEntry>();
  const place = (as: string, path: string, through: readonly string[]): void => {
    const end = ends.get(path);
    const entry = (end === undefined ? undefined : tree.get(end)) ?? (tree.get(path) as TreeEntry);
    const children = end !== undefined && !isWithin(end, path) && !through.includes(end) ? inside.get(end) : undefined;
    if (end !== undefined && children?.length) {
      for (const child of children) place(joinPath(as, pathBelow(end, child)), child, [...through, end]);
      return;
    }
    result.set(as, entry);
    if (as !== path || end !== undefined) aliases.add(as);
    // Links to folders of links multiply, so they get a tighter bound than real files.
    enforceLimit(
      'sourceFiles',
      Math.max(result.size, aliases.size * 5),
      `${label}, with its links followed,`,
      'source_refused',
    );
  };
  for (const path of tree.keys()) place(path, path, []);
  return { tree: result, aliases };
}
