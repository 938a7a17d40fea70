import { memoized, sortBy } from '../../base/collections.js';
import { enforceLimit } from '../../base/limits.js';
import { isReservedName, isWithin, joinPath, nameOf, parentOf, pathBelow } from '../../base/paths.js';
import { METADATA_FILE } from '../../model/metadata.js';
import { toValidName } from '../../model/names.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { SourceContents, SourceSkill } from '../contents.js';
import { localPluginFolders } from '../plugins/components.js';
import { NO_MARKETPLACE } from '../plugins/marketplace.js';
import { type Tree, type TreeEntry, WORKFLOW_FOLDERS } from '../tree.js';
import { categoryFolderOf, categoryName, preferredName, withDistinctNames } from './names.js';
import {
  type DeclaredFacts,
  type Evidence,
  type JudgedSkill,
  judgeSkills,
  outermostSkills,
  type RetainedSkill,
} from './published.js';
import { findRegistryFolder, findSkillFiles, nearestEnclosing } from './skill-files.js';

/** Where to look for skills, and what is known about the source. */
export interface DiscoveryOptions
  extends Partial<Pick<Evidence, 'marketplace' | 'headers' | 'retained' | 'isPackage'>> {
  /** The folder to look in. */
  readonly base: string;
  /** The `name` and `label` of the source's address. */
  readonly name: string;
  readonly label: string;
  /** Set if `name` is too generic for a category, as `skills` is. It names the category of skills outside a plugin. */
  readonly ownerName?: string;
  /** The paths that exist only through a link. */
  readonly aliases: ReadonlySet<string>;
}

/** Where a source's `SKILL.md` files are, which its listing alone tells. */
export interface SkillFiles {
  /** The path of each `SKILL.md`, by its folder. */
  readonly byFolder: ReadonlyMap<string, string>;
  /** The folder that holds the categories, if the source is a registry. */
  readonly registry: string | undefined;
}

export function locateSkillFiles(tree: Tree, base: string): SkillFiles {
  const found = findSkillFiles(tree, base);
  const registry = findRegistryFolder(tree, base, [...found.keys()]);
  if (registry === undefined) return { byFolder: found, registry };
  return {
    byFolder: new Map([...found].filter(([folder]) => isWithin(registry, folder) && folder !== registry)),
    registry,
  };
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

/** Gives each file to the nearest of these folders around it. A skill's evals are for its authors, so they are left out. */
function bundleFiles(tree: Tree, folders: readonly string[], skillFiles: SkillFiles): Map<string, Tree> {
  const bundles = new Map(folders.map((folder) => [folder, new Map<string, TreeEntry>()]));
  const bundleFolderOf = memoized((folder: string) => nearestEnclosing(bundles, folder) ?? '');
  tree.forEach((entry, path) => {
    const bundleFolder = bundleFolderOf(parentOf(path));
    const pathInBundle = path === skillFiles.byFolder.get(bundleFolder) ? SKILL_FILE : pathBelow(bundleFolder, path);
    if (!/^evals\/|(^|\/)\.git(\/|$)/.test(pathInBundle)) bundles.get(bundleFolder)?.set(pathInBundle, entry);
  });
  return bundles;
}

/** Finds the skills in a repository of any layout. */
export function discoverSkills(
  tree: Tree,
  search: DiscoveryOptions,
  skillFiles: SkillFiles = locateSkillFiles(tree, search.base),
): SourceContents {
  const { base, ownerName, isPackage, marketplace = NO_MARKETPLACE } = search;
  const { headers = new Map<string, DeclaredFacts>(), retained = new Map<string, RetainedSkill>() } = search;
  const { byFolder, registry } = skillFiles;
  const isRegistry = registry !== undefined;
  const pluginRoots = isRegistry ? [] : localPluginFolders(marketplace).map(({ root }) => root);
  // A package also publishes `dist/skills` and `.agents/skills`, which a skill at its root must not hide.
  const innerRoots = isPackage ? [...pluginRoots, 'dist', '.agents'] : pluginRoots;
  const outermost = outermostSkills([...byFolder.keys()], base, innerRoots).sort();
  // The limit is checked before the copies are compared, because comparing them may read every SKILL.md.
  enforceLimit('sourceSkills', new Set(outermost.map(nameOf)).size, search.label, 'source_refused');
  const skillFolders = new Set(outermost);
  const keptWhole = new Set(
    outermost.filter((path) =>
      retained.get(path)?.nestedSkills.some((inner) => skillFolders.has(joinPath(path, inner))),
    ),
  );
  const contentIdOf = (folder: string): string | undefined => tree.get(byFolder.get(folder) ?? '')?.id;
  const isLinked = (folder: string): boolean => search.aliases.has(byFolder.get(folder) ?? '');
  const found: JudgedSkill[] = isRegistry
    ? outermost.map((path) => ({ path }))
    : sortBy(
        judgeSkills(outermost, { base, marketplace, headers, retained, keptWhole, isPackage, contentIdOf, isLinked }),
        ({ path }) => path,
      );
  enforceLimit('sourceSkills', found.length, search.label, 'source_refused');

  const categoryFolderIn = memoized((parent: string) => categoryFolderOf(parent, registry));
  const categoryOf = ({ path, plugin }: JudgedSkill): string =>
    categoryName(categoryFolderIn(parentOf(path)), ownerName ? (plugin?.name ?? ownerName) : search.name);
  const referenceFolders = new Map<string, string>();
  for (const skill of found) {
    const folder = categoryFolderIn(parentOf(skill.path));
    if (folder === undefined || skillFolders.has(`${folder}/references`) || referenceFolders.has(categoryOf(skill)))
      continue;
    // The references of a skill that has other skills below it are its own, and not their category's.
    if (!skillFolders.has(folder)) referenceFolders.set(categoryOf(skill), `${folder}/references`);
  }
  const bundles = bundleFiles(tree, [...outermost, ...referenceFolders.values()], skillFiles);
  const filesOf = (path: string): Tree =>
    (keptWhole.has(path) ? bundleFiles(tree, [path], skillFiles) : bundles).get(path) as Tree;

  const skills = found.map((skill): SourceSkill => {
    const { path } = skill;
    const declaredName = headers.get(path)?.name;
    return {
      folder: nameOf(path) || search.name,
      name: preferredName(path, isRegistry ? undefined : declaredName, search.name),
      declaredName,
      category: categoryOf(skill),
      isRetained: retained.has(path),
      keptCategory: skill.unpublished && retained.get(path)?.category,
      files: filesOf(path),
      ...skill,
    };
  });
  const references = [...referenceFolders].map(
    ([name, path]) => [name, { path, files: bundles.get(path) as Tree }] as const,
  );
  const sharedReferences = new Map(references.filter(([, { files }]) => files.size > 0));
  // A skill may not be named after another category that has shared references, since both would be installed in one
  // folder. In a registry, it may not be named after any other category.
  const reservedNames = new Set(isRegistry ? skills.map(({ category }) => category) : sharedReferences.keys());
  const metadataPath = joinPath(registry ?? '', METADATA_FILE);
  return {
    skills: withDistinctNames(skills, reservedNames),
    references: sharedReferences,
    workflows: findWorkflows(tree, base),
    metadata: isRegistry ? { path: metadataPath, entry: tree.get(metadataPath) as TreeEntry } : undefined,
    skillsFolder: registry ?? joinPath(base, 'skills'),
    marketplace,
  };
}
