import { groupBy, unique } from '../base/collections.js';
import { EVERYWHERE, type FileScope, isExclusion } from '../model/file-scope.js';
import { withoutCategory } from '../model/names.js';
import { suffixCoverage, suffixGlob } from '../model/routing.js';
import type { Category, IndexedSkill } from './catalog.js';
import { shortGlob, whenToUse } from './wording.js';

// The router prints these routes, and `match` follows them. That is why the two agree for every path.

/** This category's skills apply to any work, whichever files the registry also routes to it. */
const GENERAL_CATEGORY = 'common';

/** Many descriptions open with these words, which would fill a short row and say nothing. */
const OPENING_WORDS =
  /^use (this skill |this )?(when(ever)?|for) ((the |a )?user (asks|wants|needs|is about) (to|for|about) )?/i;

/** The ways that lead an agent to a category. */
export interface Route {
  readonly category: string;
  /** A path leads to the category if it lies in one of these scopes. */
  readonly files: readonly FileScope[];
  /** Further scopes that lead to the category. They hold its skills' globs for files of other kinds, such as `package.json`. */
  readonly rareFiles: readonly FileScope[];
  /** Whether the category applies to any work. */
  readonly isGeneral: boolean;
  /** The tasks that lead to the category, in a few words. The words are absent where the files say enough. */
  readonly about?: string;
  /** Whether all its skills are limited to some paths, so that a task leads to it only for a path in `files`. */
  readonly isConfined: boolean;
  /** Whether the category has only one skill, to which the router then links. */
  readonly isDirect: boolean;
  /** Whether the team described the category or wrote one of its skills. A full router prefers its task row. */
  readonly isTeamsOwn: boolean;
}

function isConfining(scope: FileScope | undefined): boolean {
  return scope !== undefined && !scope.includes(EVERYWHERE);
}

/** Puts a skill's globs below the folders of its scope, where the scope is nothing but folders. */
function narrowed(scope: FileScope, globs: readonly string[]): FileScope {
  const folders = scope.filter((glob) => !isExclusion(glob));
  if (globs.length === 0 || !folders.every((glob) => glob.endsWith('/**'))) return scope;
  const below = (folder: string, glob: string): string => {
    if (glob.startsWith(folder) || scope.includes(glob)) return glob;
    return glob.includes('/') ? folder + glob : `${folder}**/${glob}`;
  };
  return unique(
    scope.flatMap((part) =>
      isExclusion(part) || globs.includes(part) ? part : globs.map((glob) => below(part.slice(0, -2), glob)),
    ),
  );
}

/**
 * The globs that no suffix of the category covers. A broad one is left out if it is of a kind that the registry sends to
 * other categories.
 */
function rareGlobsOf(
  skills: readonly IndexedSkill[],
  suffixes: readonly string[],
  allSuffixes: readonly string[],
): string[] {
  const [isCoveredByOwn, isCoveredByAny] = [suffixCoverage(suffixes), suffixCoverage(allSuffixes)];
  return skills.flatMap(({ globs, broadGlobs }) =>
    globs.filter((glob) => !(broadGlobs.includes(glob) ? isCoveredByAny(glob) : isCoveredByOwn(glob))),
  );
}

/** The files that lead to those skills of a category that share a scope. */
function filesOf(
  skills: readonly IndexedSkill[],
  { suffixes, hasDeclaredSuffixes, skills: all }: Category,
  allSuffixes: readonly string[],
): Record<'files' | 'rareFiles', FileScope> {
  const [{ scope, globs }] = skills as [IndexedSkill];
  if (scope && isConfining(scope)) return { files: all.length === 1 ? narrowed(scope, globs) : scope, rareFiles: [] };
  const limits = scope?.filter((glob) => glob !== EVERYWHERE) ?? [];
  const limited = (own: readonly string[], more: FileScope): FileScope =>
    own.length > 0 ? [...unique(own.map(shortGlob)), ...more] : more.some((glob) => !isExclusion(glob)) ? more : [];
  // The router links straight to a category's only skill, with no index in between to filter by glob. So the row
  // uses the skill's own globs, unless the registry declares suffixes for the category.
  if (all.length === 1 && !hasDeclaredSuffixes) return { files: limited(globs, limits), rareFiles: [] };
  return {
    files: limited(suffixes.map(suffixGlob), limits),
    rareFiles: limited(rareGlobsOf(skills, suffixes, allSuffixes), limits.filter(isExclusion)),
  };
}

function describeBySkills({ name, skills }: Category): string {
  const [only, ...others] = skills;
  if (only && others.length === 0) return whenToUse(only.info.description).replace(OPENING_WORDS, '');
  return skills.map((skill) => withoutCategory(skill.name, name).replaceAll('-', ' ')).join(', ');
}

function routeOf(category: Category, allSuffixes: readonly string[]): Route {
  const { name, skills, hasDeclaredSuffixes } = category;
  const isDirect = skills.length === 1;
  const isGeneral = name === GENERAL_CATEGORY && !isDirect && skills.some(({ scope }) => !scope);
  const groups = [...groupBy(skills, ({ scope }) => scope?.join()).values()];
  const parts = isGeneral ? [] : groups.map((group) => filesOf(group, category, allSuffixes));
  const needsAbout = !isGeneral && !hasDeclaredSuffixes && skills.some(({ globs }) => globs.length === 0);
  return {
    category: name,
    files: parts.map(({ files }) => files).filter((globs) => globs.length > 0),
    rareFiles: parts.map(({ rareFiles }) => rareFiles).filter((globs) => globs.length > 0),
    isGeneral,
    about: category.about ?? (needsAbout ? describeBySkills(category) : undefined),
    isConfined: skills.every(({ scope }) => isConfining(scope)),
    isDirect,
    isTeamsOwn: category.isTeamsOwn,
  };
}

export function routesOf(categories: readonly Category[]): Route[] {
  const allSuffixes = unique(categories.flatMap(({ suffixes }) => suffixes));
  return categories.map((category) => routeOf(category, allSuffixes));
}
