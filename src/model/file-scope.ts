import { unique } from '../base/collections.js';
import { matchesGlob } from '../base/glob.js';
import { ancestorsOf, pathBelow } from '../base/paths.js';

/**
 * Globs that limit skills to some paths of a project. As in `.gitignore`, a glob for a folder covers all that is in it,
 * a glob with a leading `!` takes paths out again, and the last glob that fits decides.
 */
export type FileScope = readonly string[];

export const EVERYWHERE = '**';

export function isExclusion(glob: string): boolean {
  return glob.startsWith('!');
}

export function coversPath(glob: string, path: string): boolean {
  return [path, ...ancestorsOf(path)].some((candidate) => matchesGlob(glob, candidate));
}

export function isInScope(scope: FileScope, path: string): boolean {
  const deciding = scope.findLast((glob) => coversPath(glob.replace(/^!/, ''), path));
  return deciding !== undefined && !isExclusion(deciding);
}

/** Whether a scope may hold some file in a folder, at any depth. */
export function reachesInto(scope: FileScope, folder: string): boolean {
  const depth = folder.split('/').length;
  const leadsIntoFolder = (glob: string): boolean => {
    const start = glob.replace(/^\//, '').split('/').slice(0, depth).join('/');
    return !glob.includes('/') || coversPath(`/${start}`, folder);
  };
  const deciding = scope.findLast((glob) =>
    isExclusion(glob) ? coversPath(glob.slice(1), folder) : leadsIntoFolder(glob),
  );
  return deciding !== undefined && !isExclusion(deciding);
}

/**
 * Gives a path from the project's root, and from each folder of the scope that holds it. A skill's glob such as
 * `app/**` is written for a project of one app, so in a monorepo it starts at the workspace.
 */
export function readingsOf(path: string, scope?: FileScope): string[] {
  if (!scope) return [path];
  const outermostFirst = ancestorsOf(path).toReversed();
  const folders = scope
    .filter((glob) => !isExclusion(glob) && !glob.startsWith(EVERYWHERE))
    .flatMap((glob) => outermostFirst.find((folder) => matchesGlob(glob.replace(/\/\*\*\/.*/, '/**'), folder)) ?? []);
  return [path, ...folders.map((folder) => pathBelow(folder, path))];
}

/** Joins the scopes of a skill that is asked for more than once. A missing scope stands for every path. */
export function unionOf(scopes: readonly (FileScope | undefined)[]): FileScope | undefined {
  if (scopes.includes(undefined)) return undefined;
  const given = scopes.map((scope) => scope ?? []);
  // The last glob that fits decides, so one scope's exclusions must stand before the paths that another asks for.
  const withExclusions = given.filter((scope) => scope.some(isExclusion));
  const others = given.filter((scope) => !withExclusions.includes(scope));
  return [...unique(withExclusions.flat()), ...unique(others.flat())];
}
