import { resolve } from 'node:path';
import { memoized } from '../base/collections.js';
import { matchesGlob } from '../base/glob.js';
import { leavesRoot, nameOf, portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import type { Route } from '../indexes/routes.js';
import { coversPath, isInScope, readingsOf } from '../model/file-scope.js';
import type { Hit, MatchableSkill, MatchIndex } from './types.js';

const SCORES = { specificGlob: 1, broadGlob: 0.8, routedCategory: 0.1, foundation: 0.01 };

function pathFromRoot(root: string, workingFolder: string, file: string): string {
  const absolute = resolve(workingFolder, file.replaceAll('\\', '/'));
  const path = portablePath(root, absolute);
  return leavesRoot(path) ? portablePath(root, realPath(absolute)) : path;
}

export function isInProject(root: string, workingFolder: string, file: string): boolean {
  return !leavesRoot(pathFromRoot(root, workingFolder, file));
}

/** The path that globs are matched against. For a file outside the project, that is only the file's name. */
export function pathInProject(root: string, workingFolder: string, file: string): string {
  const path = pathFromRoot(root, workingFolder, file);
  return leavesRoot(path) ? nameOf(path) : path;
}

/** The routes that a file sends an agent along. */
export function routesFor({ routes }: MatchIndex, path: string): Route[] {
  return routes.filter(
    ({ isGeneral, files, rareFiles }) => isGeneral || [...files, ...rareFiles].some((globs) => isInScope(globs, path)),
  );
}

export function appliesTo({ within }: MatchableSkill, path: string): boolean {
  return !within || isInScope(within, path);
}

/** No index stands between the router and a category's only skill, so the router's own glob triggers that skill. */
function globLeadingStraightTo({ isDirect, isConfined, about, files }: Route, path: string): string | undefined {
  if (!isDirect || (isConfined && about)) return undefined;
  return files.flat().find((glob) => coversPath(glob, path));
}

/** Does what an agent would: it follows the router to the categories, and applies their File Match tables. */
export function fileHits(index: MatchIndex, path: string): Hit[] {
  const routes = new Map(routesFor(index, path).map((route) => [route.category, route]));
  const isRouted = memoized((category: string) => routes.get(category)?.files.some((globs) => isInScope(globs, path)));
  return index.skills.flatMap((skill): Hit[] => {
    const route = routes.get(skill.category);
    if (!route || !appliesTo(skill, path)) return [];
    const readings = readingsOf(path, skill.within);
    const fits = (glob: string): boolean =>
      skill.within?.includes(glob) ? coversPath(glob, path) : readings.some((reading) => matchesGlob(glob, reading));
    const matching = skill.globs?.filter(fits) ?? [];
    const specificGlob = matching.find((glob) => !skill.broadGlobs?.includes(glob));
    const glob = specificGlob ?? matching[0] ?? globLeadingStraightTo(route, path);
    if (glob === undefined || skill.exclude?.some(fits)) return [];
    const globScore = specificGlob === undefined ? SCORES.broadGlob : SCORES.specificGlob;
    const bonus = isRouted(skill.category) ? SCORES.routedCategory : 0;
    return [{ skill, score: globScore + bonus, reason: { kind: 'file', path, glob } }];
  });
}

/** The skills that a skill builds on, as far as they apply to the file that it matches. */
export function foundationHits({ skills }: MatchIndex, dependent: MatchableSkill, path: string): Hit[] {
  return (dependent.foundations ?? [])
    .flatMap((name) => skills.find((skill) => skill.name === name) ?? [])
    .filter((skill) => appliesTo(skill, path))
    .map((skill) => ({ skill, score: SCORES.foundation, reason: { kind: 'foundation', dependent: dependent.name } }));
}
