import { isWithin, joinPath, parentOf, pathBelow, relativePath } from '../../base/paths.js';
import { leadsOutward, resolveLink, rewriteLinks, SKILLS_PLACEHOLDER } from '../../model/links.js';

/** Where a source's folders and files were installed: source path to the installed copies. */
export type Destinations = ReadonlyMap<string, readonly string[]>;

export interface LinkContext {
  /** The file's path in its source, and where it is installed. */
  readonly from: string;
  readonly to: string;
  /** The source folder that moves along with the file, within which links need no change. */
  readonly travelsWith: string | undefined;
  readonly destinations: Destinations;
  /** What `<SKILLS>` stands for in the source. */
  readonly skillsFolder: string;
  /** The skills folder to prefer for a relative link. */
  readonly near: string;
  /** The skills folder for `<SKILLS>` paths, which are written from the project's root. */
  readonly primary: string;
  /** What stands before such a path. */
  readonly rootPrefix: string;
}

function destinationOf(
  path: string,
  destinations: Destinations,
  prefer: string,
  fallback = prefer,
): string | undefined {
  for (let at = path; ; at = parentOf(at)) {
    const copies = destinations.get(at);
    const copy =
      copies?.find((candidate) => isWithin(prefer, candidate)) ??
      copies?.find((candidate) => isWithin(fallback, candidate)) ??
      copies?.[0];
    if (copy !== undefined) return joinPath(copy, at === path ? '' : pathBelow(at, path));
    if (at === '') return undefined;
  }
}

function relink(target: string, context: LinkContext): string | undefined {
  const { from, to, travelsWith, destinations } = context;
  if (target.startsWith(SKILLS_PLACEHOLDER)) {
    const path = resolveLink('', target, context.skillsFolder);
    const found = path === context.skillsFolder ? context.primary : destinationOf(path, destinations, context.primary);
    return found && context.rootPrefix + found;
  }
  if (travelsWith !== undefined && !leadsOutward(parentOf(pathBelow(travelsWith, from)), target)) return undefined;
  const path = resolveLink(parentOf(from), target, '');
  const found = path.startsWith('..') ? undefined : destinationOf(path, destinations, context.near, context.primary);
  return found && relativePath(parentOf(to), found);
}

/** Whether a file with these links needs no change where it is installed. */
export function linksHold(targets: readonly string[], context: LinkContext): boolean {
  return targets.every((target) => (relink(target, context) ?? target) === target);
}

/** Points the links that leave a file's folder at where their targets were installed. Every other byte stays. */
export function relinkMarkdown(bytes: Buffer, context: LinkContext): Buffer {
  const text = bytes.toString('latin1');
  const rewritten = rewriteLinks(text, (target) => {
    const replacement = relink(Buffer.from(target, 'latin1').toString(), context);
    return replacement && Buffer.from(replacement).toString('latin1');
  });
  return rewritten === text ? bytes : Buffer.from(rewritten, 'latin1');
}
