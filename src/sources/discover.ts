import { compare, groupBy, memoized, sortBy, unique } from '../base/collections.js';
import { enforceLimit } from '../base/limits.js';
import { ancestorsOf, isReservedName, isWithin, joinPath, nameOf, parentOf, pathBelow } from '../base/paths.js';
import { METADATA_FILE } from '../model/metadata.js';
import { freeName, toValidName } from '../model/names.js';
import { SKILL_FILE } from '../model/skill.js';
import { type Tree, type TreeEntry, WORKFLOW_FOLDERS } from './tree.js';

/** A folder of a source that is installed as a whole. */
export interface Bundle {
  readonly path: string;
  readonly files: Tree;
}

export interface SourceSkill extends Bundle {
  readonly folder: string;
  readonly category: string;
  /** Valid, and unambiguous in its source. */
  readonly name: string;
  /** `path` is then a single file, which stands as its `SKILL.md`. */
  readonly workflow?: boolean;
}

/** What a source offers. */
export interface SourceContents {
  readonly skills: readonly SourceSkill[];
  /** Each category's shared `references/`. */
  readonly references: ReadonlyMap<string, Bundle>;
  readonly workflows: ReadonlyMap<string, { readonly path: string; readonly entry: TreeEntry }>;
  readonly metadata: { readonly path: string; readonly entry: TreeEntry } | undefined;
  /** What `<SKILLS>` stands for. */
  readonly skillsFolder: string;
}

export interface Search {
  /** The folder to look in. */
  readonly base: string;
  /** The source's name and label. */
  readonly name: string;
  readonly label: string;
  readonly aliases: ReadonlySet<string>;
}

const NO_CATEGORY = /^(\..*|skills?|agent-skills|plugins|packages|src|dist)$/i;

function registryFolder(tree: Tree, base: string, folders: readonly string[]): string | undefined {
  const candidates = [
    joinPath(base, 'skills'),
    ...[base, ...ancestorsOf(base)].filter((folder) => nameOf(folder) === 'skills'),
  ];
  const hasCategories = unique(folders.map(parentOf)).some(
    (parent) => parentOf(parent) === base && parent !== base && !NO_CATEGORY.test(nameOf(parent)),
  );
  return [...candidates, ...(hasCategories ? [base] : [])].find(
    (folder) => tree.get(joinPath(folder, METADATA_FILE))?.kind === 'file',
  );
}

/** The same skill is often kept once for each agent. The plainest path stands for them all. */
function withoutMirrors(
  folders: readonly string[],
  manifests: ReadonlyMap<string, string>,
  tree: Tree,
  search: Search,
): string[] {
  const isCopy = (folder: string): boolean =>
    /(^|\/)\.[\w-]+\/skills\//.test(folder) || search.aliases.has(manifests.get(folder) ?? '');
  const content = (folder: string): string | undefined => tree.get(manifests.get(folder) ?? '')?.id;
  return [...groupBy(folders, nameOf).values()].flatMap((namesakes) => {
    if (namesakes.length === 1) return namesakes;
    const ranked = namesakes.toSorted(
      (a, b) => Number(isCopy(a)) - Number(isCopy(b)) || a.split('/').length - b.split('/').length || compare(a, b),
    );
    const distinct = groupBy(
      ranked.filter((folder, index) => index === 0 || !isCopy(folder)),
      content,
    );
    return [...distinct.values()].map(([first]) => first);
  });
}

/** Names each skill after its folder, and after its category too where the folder alone would be ambiguous. */
function nameSkills(skills: readonly Omit<SourceSkill, 'name'>[]): SourceSkill[] {
  const categories = new Set(skills.map((skill) => skill.category));
  const named = skills.map(({ path, files, folder, category }) => ({
    path,
    files,
    folder,
    category,
    name: toValidName(folder),
  }));
  const namesakes = groupBy(named, (skill) => skill.name);
  const isClear = ({ name, category }: SourceSkill): boolean =>
    namesakes.get(name)?.length === 1 && (name === category || !categories.has(name)) && !isReservedName(name);
  const unclear = new Set(named.filter((skill) => !isClear(skill)));
  const taken = new Set([...categories, ...named.filter((skill) => !unclear.has(skill)).map((skill) => skill.name)]);
  for (const skill of unclear) {
    skill.name = freeName(toValidName(`${skill.category}-${skill.name}`), (candidate) => taken.has(candidate));
    taken.add(skill.name);
  }
  return named;
}

/** Each skill's folder, and the path of its `SKILL.md` in whatever letter case. */
function findManifests(tree: Tree, { base }: Search): Map<string, string> {
  const manifests = new Map<string, string>();
  for (const path of tree.keys()) {
    if (!/(^|\/)skill\.md$/i.test(path) || !isWithin(base, path) || /(^|\/)node_modules\//.test(pathBelow(base, path)))
      continue;
    const folder = parentOf(path);
    if (path.endsWith(SKILL_FILE) || !manifests.has(folder)) manifests.set(folder, path);
  }
  // "docs/skill.md" is a page about skills, unless the source has no other kind.
  const isExact = (folder: string): boolean => manifests.get(folder)?.endsWith(SKILL_FILE) === true;
  const homes = new Set([...manifests.keys()].filter(isExact).map(parentOf));
  for (const folder of homes.size > 0 ? manifests.keys() : [])
    if (!isExact(folder) && (folder === '' || folder === 'docs' || !homes.has(parentOf(folder))))
      manifests.delete(folder);
  return manifests;
}

/** The category of the skills in a folder, and the folder that it is named after. */
function categoryOf(parent: string, registry: string | undefined, search: Search): { name: string; folder?: string } {
  const folder = (parent ? [parent, ...ancestorsOf(parent)] : []).find((above) =>
    registry === undefined ? !NO_CATEGORY.test(nameOf(above)) : parentOf(above) === registry,
  );
  const name = toValidName(nameOf(folder ?? ''), search.name);
  return { name: isReservedName(name) ? `${name}-skills` : name, folder };
}

function findWorkflows(tree: Tree, base: string): SourceContents['workflows'] {
  const workflows = new Map<string, { path: string; entry: TreeEntry }>();
  const folders = WORKFLOW_FOLDERS.flatMap((folder) => [joinPath(base, folder), folder]);
  tree.forEach((entry, path) => {
    if (!/workflows\/[^/]*\.md$/.test(path) || entry.kind !== 'file' || !folders.includes(parentOf(path))) return;
    const name = toValidName(nameOf(path).slice(0, -3));
    if (name !== 'readme' && !isReservedName(name) && !(workflows.has(name) && path.includes('.agent/')))
      workflows.set(name, { path, entry });
  });
  return new Map(sortBy(workflows, ([name]) => name));
}

/** The folder itself or the nearest one above it, the root included, that is among these. */
function nearestAmong(folders: { has(folder: string): boolean }, folder: string): string | undefined {
  return [folder, ...ancestorsOf(folder), ''].find((above) => folders.has(above));
}

/** Finds the skills in a repository of any layout. */
export function discover(tree: Tree, search: Search): SourceContents {
  const manifests = findManifests(tree, search);
  const candidates = [...manifests.keys()];
  const registry = registryFolder(tree, search.base, candidates);
  const eligible = new Set(
    candidates.filter((folder) => registry === undefined || (isWithin(registry, folder) && folder !== registry)),
  );
  const isInSkill = memoized((folder: string) => nearestAmong(eligible, folder) !== undefined);
  const outermost = [...eligible].filter((folder) => folder === '' || !isInSkill(parentOf(folder)));
  enforceLimit(
    'sourceSkills',
    registry === undefined ? new Set(outermost.map(nameOf)).size : outermost.length,
    search.label,
    'source_refused',
  );
  const folders = (registry === undefined ? withoutMirrors(outermost, manifests, tree, search) : outermost).sort();
  enforceLimit('sourceSkills', folders.length, search.label, 'source_refused');

  const categoryIn = memoized((parent: string) => categoryOf(parent, registry, search));
  const bundles = new Map(folders.map((folder) => [folder, new Map<string, TreeEntry>()]));
  const references = new Map<string, Bundle>();
  for (const { name, folder } of new Set(folders.map(parentOf).map(categoryIn))) {
    const path = `${folder}/references`;
    if (folder === undefined || bundles.has(path) || references.has(name)) continue;
    bundles.set(path, new Map());
    references.set(name, { path, files: bundles.get(path) as Tree });
  }

  const homeOf = memoized((folder: string) => nearestAmong(bundles, folder) ?? '');
  tree.forEach((entry, path) => {
    const home = homeOf(parentOf(path));
    const inner = path === manifests.get(home) ? SKILL_FILE : pathBelow(home, path);
    if (!/^evals\/|(^|\/)\.git(\/|$)/.test(inner)) bundles.get(home)?.set(inner, entry);
  });

  const metadataPath = joinPath(registry ?? '', METADATA_FILE);
  return {
    skills: nameSkills(
      folders.map((path) => ({
        path,
        folder: nameOf(path) || search.name,
        category: categoryIn(parentOf(path)).name,
        files: bundles.get(path) as Tree,
      })),
    ),
    references: new Map([...references].filter(([, bundle]) => bundle.files.size > 0)),
    workflows: findWorkflows(tree, search.base),
    metadata: registry === undefined ? undefined : { path: metadataPath, entry: tree.get(metadataPath) as TreeEntry },
    skillsFolder: registry ?? joinPath(search.base, 'skills'),
  };
}
