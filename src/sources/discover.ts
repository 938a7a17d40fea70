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
  /** The name of the skill's folder in the source. */
  readonly folder: string;
  readonly category: string;
  /** The name is valid, and no other skill of the source has it. */
  readonly name: string;
  /** For a workflow, `path` is a single file, which serves as its `SKILL.md`. */
  readonly workflow?: boolean;
}

/** What a source offers. */
export interface SourceContents {
  readonly skills: readonly SourceSkill[];
  /** Each category's shared `references/`. */
  readonly references: ReadonlyMap<string, Bundle>;
  readonly workflows: ReadonlyMap<string, { readonly path: string; readonly entry: TreeEntry }>;
  readonly metadata: { readonly path: string; readonly entry: TreeEntry } | undefined;
  /** The folder that the `<SKILLS>` placeholder in a link stands for. */
  readonly skillsFolder: string;
}

/** Where to look for skills, and what is known about the source. */
export interface DiscoveryOptions {
  /** The folder to look in. */
  readonly base: string;
  /** The `name` and `label` of the source's address. */
  readonly name: string;
  readonly label: string;
  /** The paths that exist only through a link. */
  readonly aliases: ReadonlySet<string>;
}

/** These folder names say nothing about the skills inside, so a category is never named after one. */
const GENERIC_FOLDER_NAMES = /^(\..*|skills?|agent-skills|plugins|packages|src|dist)$/i;

/** The folder that holds a registry's `metadata.json` and its categories, if the source is a registry. */
function findRegistryFolder(tree: Tree, base: string, skillFolders: readonly string[]): string | undefined {
  const candidates = [
    joinPath(base, 'skills'),
    ...[base, ...ancestorsOf(base)].filter((folder) => nameOf(folder) === 'skills'),
  ];
  const hasCategories = unique(skillFolders.map(parentOf)).some(
    (parent) => parentOf(parent) === base && parent !== base && !GENERIC_FOLDER_NAMES.test(nameOf(parent)),
  );
  return [...candidates, ...(hasCategories ? [base] : [])].find(
    (folder) => tree.get(joinPath(folder, METADATA_FILE))?.kind === 'file',
  );
}

/**
 * A repository often holds a copy of the same skill for each agent. This keeps one of them, and prefers a folder that
 * is neither an agent's nor a link, and then the one nearest the root.
 */
function dropMirrors(
  folders: readonly string[],
  skillFiles: ReadonlyMap<string, string>,
  tree: Tree,
  search: DiscoveryOptions,
): string[] {
  const isMirror = (folder: string): boolean =>
    /(^|\/)\.[\w-]+\/skills\//.test(folder) || search.aliases.has(skillFiles.get(folder) ?? '');
  const contentId = (folder: string): string | undefined => tree.get(skillFiles.get(folder) ?? '')?.id;
  return [...groupBy(folders, nameOf).values()].flatMap((namesakes) => {
    if (namesakes.length === 1) return namesakes;
    const ranked = namesakes.toSorted(
      (a, b) => Number(isMirror(a)) - Number(isMirror(b)) || a.split('/').length - b.split('/').length || compare(a, b),
    );
    const distinct = groupBy(
      ranked.filter((folder, index) => index === 0 || !isMirror(folder)),
      contentId,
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
  const isUnambiguous = ({ name, category }: SourceSkill): boolean =>
    namesakes.get(name)?.length === 1 && (name === category || !categories.has(name)) && !isReservedName(name);
  const ambiguous = new Set(named.filter((skill) => !isUnambiguous(skill)));
  const taken = new Set([...categories, ...named.filter((skill) => !ambiguous.has(skill)).map((skill) => skill.name)]);
  for (const skill of ambiguous) {
    skill.name = freeName(toValidName(`${skill.category}-${skill.name}`), (candidate) => taken.has(candidate));
    taken.add(skill.name);
  }
  return named;
}

/** Maps each skill's folder to the path of its `SKILL.md`, which may be written in any letter case. */
function findSkillFiles(tree: Tree, { base }: DiscoveryOptions): Map<string, string> {
  const skillFiles = new Map<string, string>();
  for (const path of tree.keys()) {
    if (!/(^|\/)skill\.md$/i.test(path) || !isWithin(base, path)) continue;
    if (/(^|\/)node_modules\//.test(pathBelow(base, path))) continue;
    const folder = parentOf(path);
    if (path.endsWith(SKILL_FILE) || !skillFiles.has(folder)) skillFiles.set(folder, path);
  }
  // A file such as "docs/skill.md" is a page about skills. So if the source has any exact SKILL.md, a file in another
  // letter case counts only in a folder that lies beside such a skill.
  const hasExactName = (folder: string): boolean => skillFiles.get(folder)?.endsWith(SKILL_FILE) === true;
  const skillParents = new Set([...skillFiles.keys()].filter(hasExactName).map(parentOf));
  if (skillParents.size === 0) return skillFiles;
  for (const folder of skillFiles.keys()) {
    const isBesideSkills = folder !== '' && folder !== 'docs' && skillParents.has(parentOf(folder));
    if (!hasExactName(folder) && !isBesideSkills) skillFiles.delete(folder);
  }
  return skillFiles;
}

/** The category of the skills in a folder, and the folder that it is named after. */
function categoryOf(
  parent: string,
  registry: string | undefined,
  search: DiscoveryOptions,
): { name: string; folder?: string } {
  const folder = (parent ? [parent, ...ancestorsOf(parent)] : []).find((above) =>
    registry === undefined ? !GENERIC_FOLDER_NAMES.test(nameOf(above)) : parentOf(above) === registry,
  );
  const name = toValidName(nameOf(folder ?? ''), search.name);
  return { name: isReservedName(name) ? `${name}-skills` : name, folder };
}

function findWorkflows(tree: Tree, base: string): SourceContents['workflows'] {
  const workflows = new Map<string, { path: string; entry: TreeEntry }>();
  const folders = WORKFLOW_FOLDERS.flatMap((folder) => [joinPath(base, folder), folder]);
  tree.forEach((entry, path) => {
    if (!/workflows\/[^/]*\.md$/.test(path) || entry.kind !== 'file' || !folders.includes(parentOf(path))) return;
    const name = toValidName(nameOf(path).replace(/\.md$/, ''));
    const isInOlderFolder = path.includes('.agent/');
    if (name === 'readme' || isReservedName(name) || (isInOlderFolder && workflows.has(name))) return;
    workflows.set(name, { path, entry });
  });
  return new Map(sortBy(workflows, ([name]) => name));
}

/** The nearest of `folders` that is `folder` itself or lies above it. The root counts too. */
function nearestEnclosing(folders: { has(folder: string): boolean }, folder: string): string | undefined {
  return [folder, ...ancestorsOf(folder), ''].find((above) => folders.has(above));
}

/** Finds the skills in a repository of any layout. */
export function discoverSkills(tree: Tree, search: DiscoveryOptions): SourceContents {
  const skillFiles = findSkillFiles(tree, search);
  const candidates = [...skillFiles.keys()];
  const registry = findRegistryFolder(tree, search.base, candidates);
  const eligible = new Set(
    candidates.filter((folder) => registry === undefined || (isWithin(registry, folder) && folder !== registry)),
  );
  const isInSkill = memoized((folder: string) => nearestEnclosing(eligible, folder) !== undefined);
  // A SKILL.md inside another skill is one of that skill's files.
  const outermost = [...eligible].filter((folder) => folder === '' || !isInSkill(parentOf(folder)));
  // The limit is checked before the mirrors are compared, because comparing them may read every SKILL.md.
  const minimumCount = registry === undefined ? new Set(outermost.map(nameOf)).size : outermost.length;
  enforceLimit('sourceSkills', minimumCount, search.label, 'source_refused');
  const folders = (registry === undefined ? dropMirrors(outermost, skillFiles, tree, search) : outermost).sort();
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

  // Each file goes to the bundle around it. A skill's evals are for its authors, so they are not installed.
  const bundleFolderOf = memoized((folder: string) => nearestEnclosing(bundles, folder) ?? '');
  tree.forEach((entry, path) => {
    const bundleFolder = bundleFolderOf(parentOf(path));
    const pathInBundle = path === skillFiles.get(bundleFolder) ? SKILL_FILE : pathBelow(bundleFolder, path);
    if (!/^evals\/|(^|\/)\.git(\/|$)/.test(pathInBundle)) bundles.get(bundleFolder)?.set(pathInBundle, entry);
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
