import { isWithin, joinPath, leavesRoot, parentOf, pathBelow, relativePath } from '../../base/paths.js';
import { leadsOutward, resolveLink, rewriteLinks, SKILLS_PLACEHOLDER } from '../../model/links.js';

/** For each installed folder or file of a source, by its path there, the paths of its copies in the project. */
export type LinkTargets = ReadonlyMap<string, readonly string[]>;

export interface LinkContext {
  /** The file's path in its source. */
  readonly from: string;
  /** The file's path in the project. */
  readonly to: string;
  /** The source folder that moves along with the file, within which links need no change. */
  readonly movesWith: string | undefined;
  readonly targets: LinkTargets;
  /** What `<SKILLS>` stands for in the source. */
  readonly skillsFolder: string;
  /** The skills folder to prefer for a relative link. */
  readonly nearestFolder: string;
  /** The skills folder for `<SKILLS>` paths, which are written from the project's root. */
  readonly primary: string;
  /** The text before a `<SKILLS>` path, which is `~/` for a user-wide install. */
  readonly rootPrefix: string;
  /** Whether links start at the home folder. An agent is not told where a user-wide workflow or sub-agent lies. */
  readonly linksFromHome?: boolean;
}

/** Where a path of the source is installed. Of several copies, the one in a preferred folder is taken. */
export function installedPathOf(
  path: string,
  targets: LinkTargets,
  prefer: string,
  fallback = prefer,
): string | undefined {
  for (let above = path; ; above = parentOf(above)) {
    const copies = targets.get(above);
    const copy =
      copies?.find((candidate) => isWithin(prefer, candidate)) ??
      copies?.find((candidate) => isWithin(fallback, candidate)) ??
      copies?.[0];
    if (copy !== undefined) return joinPath(copy, above === path ? '' : pathBelow(above, path));
    if (above === '') return undefined;
  }
}

/** How a file links to a path of the project. */
export function linkTo(path: string, { to, rootPrefix, linksFromHome }: LinkContext): string {
  return linksFromHome ? rootPrefix + path : relativePath(parentOf(to), path);
}

/** Gives the new target of a link that leaves its file's folder, if what it leads to is installed. */
export function relink(target: string, context: LinkContext): string | undefined {
  const { from, movesWith, targets } = context;
  if (target.startsWith(SKILLS_PLACEHOLDER)) {
    const path = resolveLink('', target, context.skillsFolder);
    const found = path === context.skillsFolder ? context.primary : installedPathOf(path, targets, context.primary);
    return found && context.rootPrefix + found;
  }
  if (movesWith !== undefined && !leadsOutward(parentOf(pathBelow(movesWith, from)), target)) return undefined;
  const path = resolveLink(parentOf(from), target, '');
  const found = leavesRoot(path) ? undefined : installedPathOf(path, targets, context.nearestFolder, context.primary);
  return found && linkTo(found, context);
}

/** Whether a file with these links needs no change where it is installed. */
export function linksStayValid(links: readonly string[], context: LinkContext): boolean {
  return links.every((link) => (relink(link, context) ?? link) === link);
}

/** Points the links that leave a file's folder at where their targets were installed. Every other byte stays. */
export function relinkMarkdown(bytes: Buffer, context: LinkContext): Buffer {
  // Latin-1 maps each byte to one character, so text in any encoding passes through unchanged.
  const text = bytes.toString('latin1');
  const rewritten = rewriteLinks(text, (target) => {
    const replacement = relink(Buffer.from(target, 'latin1').toString(), context);
    return replacement && Buffer.from(replacement).toString('latin1');
  });
  return rewritten === text ? bytes : Buffer.from(rewritten, 'latin1');
}
