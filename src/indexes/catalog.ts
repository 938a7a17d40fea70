import { groupBy, lazy, sortBy, unique, uniqueBy } from '../base/collections.js';
import { nameOf } from '../base/paths.js';
import { type FileScope, isExclusion } from '../model/file-scope.js';
import { toValidName } from '../model/names.js';
import { type CategoryRouting, isBroadGlob, skillFinder, suffixesOf } from '../model/routing.js';
import type { SkillInfo } from '../model/skill.js';

/** Whether a skill is listed at start-up (`always`, as JSON spells it), or deferred and reached through the router. */
export type Tier = 'always' | 'deferred';

/** A skill on disk, however many copies it has. */
export interface FoundSkill {
  readonly name: string;
  readonly category: string;
  /** The folders that hold a copy of it. The one that the router leads to comes first. */
  readonly folders: readonly string[];
  readonly tier: Tier;
  /** Its source's key in the lock. The user's own skills have none. */
  readonly source?: string;
  /** Its folder in the source. */
  readonly sourcePath?: string;
  readonly info: SkillInfo;
  /** Whether only the user may start it, in either of the forms that say so. */
  readonly manualOnly?: boolean;
  /** The paths that `files` in the config limits it to. */
  readonly paths?: FileScope;
  /** The names of the skills that it builds on, according to its registry's rules. */
  readonly foundations: readonly string[];
}

export interface IndexedSkill extends FoundSkill {
  /** The globs that trigger it. A skill without any is listed under Keyword Match in its index. */
  readonly globs: readonly string[];
  /** Those of `globs` that it keeps only because it is its category's base skill. */
  readonly broadGlobs: readonly string[];
  /** The paths outside which it never applies, whether the config or the project's workspaces set them. */
  readonly scope?: FileScope;
}

export interface Category {
  readonly name: string;
  /** The file suffixes for which the router leads to this category. */
  readonly suffixes: readonly string[];
  /** Whether its registry chose those suffixes, and so says that they lead to all of its skills. */
  readonly hasDeclaredSuffixes: boolean;
  /** What the config or its source says about when it applies. */
  readonly about?: string;
  /** Whether the team described it in the config, or wrote one of its skills. */
  readonly isTeamsOwn: boolean;
  readonly skills: readonly IndexedSkill[];
}

export interface CategorizedSkills {
  readonly categories: readonly Category[];
  readonly skills: readonly IndexedSkill[];
}

export interface Catalog extends CategorizedSkills {
  /** The same without the manual-only skills. Whatever a model reads or is offered is made from this. */
  readonly forModel: CategorizedSkills;
}

/** A category that no registry describes holds the user's own skills, and their globs are taken as written. */
const OWN_ROUTING: CategoryRouting = { broad: [] };

/**
 * A skill without triggers uses the config's `files` as its globs. If a category has more such skills than this, none
 * of them does, because an agent would have to read them all for every file.
 */
const MAX_TRIGGERED_BY_SCOPE = 3;

/** Gives the category of one of the user's own skills. `parent` is the folder that it is nested in, if any. */
export function ownCategory(info: Pick<SkillInfo, 'category'>, parent: string): string {
  return toValidName(info.category ?? parent, 'local');
}

/** The `files` that all of a category's installed skills have in common. The user's own skills in that category take them too. */
function sharedScopeOf(members: readonly FoundSkill[]): FileScope | undefined {
  const [only, ...others] = uniqueBy(
    members.filter((skill) => skill.source !== undefined),
    (skill) => skill.paths?.join(),
  );
  return others.length === 0 ? only?.paths : undefined;
}

function hasTriggers({ info: { triggers } }: FoundSkill): boolean {
  return triggers.files.length + triggers.keywords.length > 0;
}

/** Settles the globs of a category's skills. */
function withGlobs(members: readonly FoundSkill[], routing: CategoryRouting): IndexedSkill[] {
  const untriggered = members.filter((skill) => skill.paths && !hasTriggers(skill));
  const triggeredByScope = new Set(untriggered.length <= MAX_TRIGGERED_BY_SCOPE ? untriggered : []);
  const scopeOfOwnSkills = sharedScopeOf(members);
  return members.map((skill) => {
    const { files, paths = [] } = skill.info.triggers;
    const broad = files.filter((glob) => isBroadGlob(glob, routing) && !paths.includes(glob));
    const isBase = routing.base === skill.name;
    const ownGlobs = isBase ? files : files.filter((glob) => !broad.includes(glob));
    const scope = skill.paths ?? (skill.source === undefined ? scopeOfOwnSkills : undefined) ?? routing.workspaces;
    const globs = scope && triggeredByScope.has(skill) ? scope.filter((glob) => !isExclusion(glob)) : ownGlobs;
    return { globs, broadGlobs: isBase ? broad : [], scope, ...skill };
  });
}

function categorizeSkills(
  found: readonly FoundSkill[],
  routings: ReadonlyMap<string, CategoryRouting>,
): CategorizedSkills {
  const lazyFinder = lazy(() =>
    skillFinder(
      found.map(({ name, category, sourcePath }) => ({ name, category, folder: nameOf(sourcePath || name) })),
    ),
  );
  const installedNames = new Set(found.map((skill) => skill.name));
  const foundationsOf = ({ name, info, foundations }: FoundSkill): string[] => {
    const { composite } = info.triggers;
    if (foundations.length + composite.length === 0) return [];
    const names = unique([...foundations, ...composite.flatMap((id) => lazyFinder()(id)?.name ?? [])]);
    return names.filter((other) => other !== name && installedNames.has(other)).sort();
  };
  const sorted = sortBy(found, (skill) => skill.name).map((skill) => ({ ...skill, foundations: foundationsOf(skill) }));
  const byCategory = groupBy(sorted, (skill) => skill.category);
  const categories = sortBy(byCategory, ([name]) => name).map(([name, members]): Category => {
    const routing = routings.get(name) ?? OWN_ROUTING;
    return {
      name,
      suffixes: routing.suffixes ?? suffixesOf(members.map((skill) => skill.info.triggers)),
      hasDeclaredSuffixes: Boolean(routing.suffixes?.length),
      about: routing.about,
      isTeamsOwn: routing.isAboutConfigured === true || members.some((skill) => skill.source === undefined),
      skills: withGlobs(members, routing),
    };
  });
  const skills = sortBy(
    categories.flatMap((category) => category.skills),
    (skill) => skill.name,
  );
  return { categories, skills };
}

/** Sorts skills into categories, and settles each one's globs and foundations. The indexes and `match` both work from the result. */
export function buildCatalog(found: readonly FoundSkill[], routings: ReadonlyMap<string, CategoryRouting>): Catalog {
  const all = categorizeSkills(found, routings);
  const automatic = found.filter(({ manualOnly }) => !manualOnly);
  return { ...all, forModel: automatic.length === found.length ? all : categorizeSkills(automatic, routings) };
}
