import { unique } from '../base/collections.js';
import type { Metadata } from './metadata.js';
import { toValidName, withoutCategory } from './names.js';
import type { Triggers } from './triggers.js';

/** What indexing needs to know of a category. The lock keeps it, so that indexing works offline. */
export interface CategoryRouting {
  /** File suffixes that lead here. Absent: derived from the skills' globs. */
  readonly suffixes?: readonly string[];
  /** Absent: any glob for a whole extension. */
  readonly broad?: readonly string[];
  /** The installed name of the skill that keeps its broad globs. */
  readonly base?: string;
  readonly version?: string;
  readonly updated?: string;
}

export interface NamedFolder {
  readonly name: string;
  readonly category: string;
  /** The skill's folder name in its source. */
  readonly folder: string;
}

function isFolder(skill: NamedFolder, wanted: string): boolean {
  return withoutCategory(skill.folder, skill.category) === withoutCategory(wanted, skill.category);
}

export function routingOf(category: string, skills: readonly NamedFolder[], metadata: Metadata): CategoryRouting {
  const own = <T>(table: ReadonlyMap<string, T>): T | undefined =>
    [...table].find(([name]) => toValidName(name) === category)?.[1];
  const base = metadata.baseSkills ? own(metadata.baseSkills) : 'language';
  const routes = metadata.fileRouting && [...metadata.fileRouting];
  const release = own(metadata.releases);
  return {
    suffixes: routes
      ?.filter(([, names]) => names.some((name) => toValidName(name) === category))
      .map(([suffix]) => suffix),
    broad: metadata.broadGlobs,
    base:
      base && (skills.find((skill) => skill.folder === base) ?? skills.find((skill) => isFolder(skill, base)))?.name,
    version: release?.version,
    updated: release?.lastUpdated,
  };
}

export function isBroadGlob(glob: string, routing: CategoryRouting): boolean {
  return routing.broad ? routing.broad.includes(glob) : /^(\*\*\/)?\*(\.(\w+|\{[\w,]+\}))?$|^\*\*$/.test(glob);
}

/** The extensions that some globs end in, as router suffixes. */
export function suffixesOf(triggers: readonly Triggers[]): string[] {
  const suffixes = new Set<string>();
  for (const { files } of triggers)
    for (const glob of files)
      for (const suffix of /\*[^/]*\.\{?([\w,]+)\}?$/.exec(glob)?.[1]?.split(',') ?? []) suffixes.add(suffix);
  return [...suffixes].filter(Boolean).sort();
}

export function suffixGlob(suffix: string): string {
  return /^[_-]/.test(suffix) ? `*${suffix}` : `*.${suffix}`;
}

/** A fragment of one or two letters must be a whole word: `di` finds `android-di`, and not `database-redis`. */
function holdsFragment(folder: string, fragment: string): boolean {
  return fragment.length > 2 ? folder.includes(fragment) : folder.split('-').includes(fragment);
}

/** Finds skills by the ids that registries use: `common/tdd`, `common/common-tdd` or an installed name. */
export function skillFinder<T extends NamedFolder>(skills: readonly T[]): (id: string) => T | undefined {
  const byId = new Map<string, T>();
  for (const skill of skills) byId.set(`${skill.category}/${withoutCategory(skill.folder, skill.category)}`, skill);
  for (const skill of skills) byId.set(`${skill.category}/${skill.folder}`, skill).set(skill.name, skill);
  return (id) => byId.get(id);
}

/** The installed skills that a registry's rules attach to a skill. */
export function foundationsOf(
  skill: NamedFolder,
  metadata: Metadata,
  find: (id: string) => NamedFolder | undefined,
): string[] {
  if (metadata.foundations.size === 0) return [];
  const names = [...metadata.foundations]
    .filter(([, fragments]) => fragments.some((fragment) => holdsFragment(skill.folder, fragment)))
    .flatMap(([id]) => find(id)?.name ?? []);
  return unique(names)
    .filter((name) => name !== skill.name)
    .sort();
}
