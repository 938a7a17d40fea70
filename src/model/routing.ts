import { memoized, unique } from '../base/collections.js';
import type { FileScope } from './file-scope.js';
import type { Metadata } from './metadata.js';
import { toValidName, withoutCategory } from './names.js';
import type { Triggers } from './triggers.js';

const DEFAULT_BASE_FOLDER = 'language';
const WHOLE_EXTENSION_GLOB = /^(\*\*\/)?\*(\.(\w+|\{[\w,]+\}))?$|^\*\*$/;
const GLOB_EXTENSIONS = /\*[^/]*\.\{?([\w,]+)\}?$/;

/** What indexing needs to know of a category. The lock keeps it, so that indexing works offline. */
export interface CategoryRouting {
  /** The file suffixes that lead to the category. If absent, they are derived from its skills' globs. */
  readonly suffixes?: readonly string[];
  /** The globs that count as broad. If absent, every glob for a whole extension does. */
  readonly broad?: readonly string[];
  /** The installed name of the skill that keeps its broad globs. */
  readonly base?: string;
  /** A few words on when its skills apply, from the config or from its source. */
  readonly about?: string;
  /** Whether those words come from the config. */
  readonly isAboutConfigured?: boolean;
  /** The workspaces that use its framework, in a project that has others too. */
  readonly workspaces?: FileScope;
  readonly version?: string;
  readonly updated?: string;
}

export interface NamedFolder {
  readonly name: string;
  readonly category: string;
  /** The skill's folder name in its source. */
  readonly folder: string;
}

/** Finds a category's base skill by its folder, which the registry may name with or without the category's prefix. */
function findByFolder(skills: readonly NamedFolder[], folder: string): NamedFolder | undefined {
  return (
    skills.find((skill) => skill.folder === folder) ??
    skills.find((skill) => withoutCategory(skill.folder, skill.category) === withoutCategory(folder, skill.category))
  );
}

/** Extracts what a registry's metadata says about one category. `skills` are that category's skills. */
export function routingOf(category: string, skills: readonly NamedFolder[], metadata: Metadata): CategoryRouting {
  const isThisCategory = (name: string): boolean => toValidName(name) === category;
  const entryIn = <T>(table: ReadonlyMap<string, T>): T | undefined =>
    [...table].find(([name]) => isThisCategory(name))?.[1];
  const baseFolder = metadata.baseSkills ? entryIn(metadata.baseSkills) : DEFAULT_BASE_FOLDER;
  const routes = metadata.fileRouting && [...metadata.fileRouting];
  const release = entryIn(metadata.releases);
  return {
    suffixes: routes?.filter(([, categories]) => categories.some(isThisCategory)).map(([suffix]) => suffix),
    broad: metadata.broadGlobs,
    base: baseFolder && findByFolder(skills, baseFolder)?.name,
    version: release?.version,
    updated: release?.lastUpdated,
  };
}

export function isBroadGlob(glob: string, routing: CategoryRouting): boolean {
  return routing.broad ? routing.broad.includes(glob) : WHOLE_EXTENSION_GLOB.test(glob);
}

/** Lists the extensions that the triggers' globs end in. `*.{ts,tsx}` gives both `ts` and `tsx`. */
export function suffixesOf(triggers: readonly Triggers[]): string[] {
  const globs = unique(triggers.flatMap(({ files }) => files));
  const suffixes = globs.flatMap((glob) => GLOB_EXTENSIONS.exec(glob)?.[1]?.split(',') ?? []);
  return unique(suffixes).filter(Boolean).sort();
}

/** Makes the test of whether every file that a glob matches ends in one of the suffixes. */
export function suffixCoverage(suffixes: readonly string[]): (glob: string) => boolean {
  const endings = suffixes.map((suffix) => suffixGlob(suffix).slice(1));
  return memoized((glob) => {
    const [, start = glob, alternatives = ''] = /^(.*)\{([\w,.]+)\}$/.exec(glob) ?? [];
    return alternatives.split(',').every((end) => endings.some((ending) => (start + end).endsWith(ending)));
  });
}

/** Turns a suffix such as `ts` or `_test.go` into the glob that the router shows. */
export function suffixGlob(suffix: string): string {
  return /^[_-]/.test(suffix) ? `*${suffix}` : `*.${suffix}`;
}

/** A fragment of one or two letters must be a whole word: `di` finds `android-di`, and not `database-redis`. */
function containsFragment(folder: string, fragment: string): boolean {
  return fragment.length > 2 ? folder.includes(fragment) : folder.split('-').includes(fragment);
}

/** Makes a function that finds a skill by the ids that registries use: `common/tdd`, `common/common-tdd` or an installed name. */
export function skillFinder<T extends NamedFolder>(skills: readonly T[]): (id: string) => T | undefined {
  const byId = new Map<string, T>();
  for (const skill of skills) byId.set(`${skill.category}/${withoutCategory(skill.folder, skill.category)}`, skill);
  for (const skill of skills) byId.set(`${skill.category}/${skill.folder}`, skill).set(skill.name, skill);
  return (id) => byId.get(id);
}

/** Lists the installed skills that a skill builds on, according to its registry's rules. */
export function foundationsOf(
  skill: NamedFolder,
  metadata: Metadata,
  findSkill: (id: string) => NamedFolder | undefined,
): string[] {
  if (metadata.foundations.size === 0) return [];
  const names = [...metadata.foundations]
    .filter(([, fragments]) => fragments.some((fragment) => containsFragment(skill.folder, fragment)))
    .flatMap(([id]) => findSkill(id)?.name ?? []);
  return unique(names)
    .filter((name) => name !== skill.name)
    .sort();
}
