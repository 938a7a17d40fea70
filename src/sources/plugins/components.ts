import { isRecord, unique } from '../../base/collections.js';
import { isWithin, joinPath, parentOf } from '../../base/paths.js';
import type { Tree } from '../tree.js';
import type { ComponentKey, Manifest } from './formats.js';
import { pathInside } from './location.js';
import type { Marketplace, Plugin } from './marketplace.js';

/** A plugin's folder, and what describes its content. */
export interface PluginFolder {
  readonly root: string;
  /** The manifest and the catalogue's entry, as far as each counts. */
  readonly manifests: readonly Manifest[];
  /** The folder of the catalogue. A monorepo's plugin may list files that its build copies in from there. */
  readonly sharedRoot: string;
}

/** The paths that a plugin's manifests list under one key. */
export interface ListedPaths {
  readonly found: readonly string[];
  /** These are as they were written. */
  readonly missing: readonly string[];
  readonly escaping: readonly string[];
}

/** `marketplace` belongs to the source that holds the plugin's files, which for a remote plugin is not the catalogue's. */
export function pluginFolderOf({ entry }: Plugin, root: string, marketplace: Marketplace): PluginFolder {
  const manifest = entry?.strict === false ? undefined : marketplace.manifests.get(root);
  const manifests = [typeof manifest === 'string' ? undefined : manifest, entry].filter((item) => item !== undefined);
  return { root, manifests, sharedRoot: marketplace.root };
}

/** Every plugin whose files lie in the source itself, whether or not a catalogue lists it. */
export function localPluginFolders(marketplace: Marketplace): (PluginFolder & { readonly name: string })[] {
  return [...marketplace.plugins, ...marketplace.uncatalogued].flatMap((plugin) => {
    const { name, location } = plugin;
    return location.kind === 'folder' ? { name, ...pluginFolderOf(plugin, location.path, marketplace) } : [];
  });
}

function writtenPaths(manifest: Manifest, key: ComponentKey): string[] {
  const values = manifest[key]
    ? [manifest[key]]
    : Object.values(manifest.extensions ?? {}).map((section) => section[key]);
  return values.flatMap((value) =>
    isRecord(value) ? Object.values(value).flatMap(({ source }) => source ?? []) : (value ?? []),
  );
}

/** The workflows that a manifest lists by name. One without a `source` is written out in the manifest itself. */
export function namedCommands({ root, manifests }: PluginFolder): { name: string; path: string | undefined }[] {
  return manifests
    .flatMap(({ commands }) => (isRecord(commands) ? Object.entries(commands) : []))
    .map(([name, { source }]) => ({ name, path: source && pathInside(root, source) }));
}

/** `locate` gives the path of the source that a listed path means, if there is one. */
export function listedPaths(
  { root, manifests, sharedRoot }: PluginFolder,
  key: ComponentKey,
  locate: (path: string) => string | undefined,
): ListedPaths {
  const [found, missing, escaping]: [string[], string[], string[]] = [[], [], []];
  for (const written of unique(manifests.flatMap((manifest) => writtenPaths(manifest, key)))) {
    const path = pathInside(root, written);
    if (path === undefined) {
      escaping.push(written);
      continue;
    }
    // Only a single item is looked for beside the catalogue. A whole folder there belongs to all its plugins.
    const sharedPath = pathInside(sharedRoot, written) as string;
    const isSingleItem = parentOf(sharedPath) === joinPath(sharedRoot, key);
    const located = locate(path) ?? (isSingleItem ? locate(sharedPath) : undefined);
    if (located === undefined) missing.push(written);
    else found.push(located);
  }
  return { found, missing, escaping };
}

export interface PluginSkills extends Omit<ListedPaths, 'found'> {
  /** The skills that a manifest lists one by one. */
  readonly named: readonly string[];
  /** The skills that lie in a folder of skills. */
  readonly contained: readonly string[];
  /** Whether a manifest says which skills the plugin has. */
  readonly isListed: boolean;
}

/** The skills directly in a folder. If there are none, the folder sorts its skills into categories. */
function skillsIn(folder: string, skillFolders: readonly string[]): string[] {
  const inside = skillFolders.filter((skill) => skill !== folder && isWithin(folder, skill));
  const children = inside.filter((skill) => parentOf(skill) === folder);
  return children.length > 0 ? children : inside;
}

/** Finds a plugin's skills among the folders that have a `SKILL.md`. */
export function skillsOfPlugin(plugin: PluginFolder, skillFolders: readonly string[]): PluginSkills {
  const { found, ...unusable } = listedPaths(plugin, 'skills', (listed) => {
    const path = listed.replace(/(^|\/)SKILL\.md$/i, '');
    return skillFolders.some((folder) => isWithin(path, folder)) ? path : undefined;
  });
  const named = found.filter((path) => skillFolders.includes(path));
  const listedFolders = found.filter((path) => !named.includes(path));
  // A manifest that lists single skills, or folders within `skills/`, gets only those. Any other folder that it lists
  // is searched in addition to `skills/`.
  const usualFolder = joinPath(plugin.root, 'skills');
  const isChoice =
    named.some((path) => path !== plugin.root) || listedFolders.some((path) => isWithin(usualFolder, path));
  const folders = isChoice ? listedFolders : [usualFolder, ...listedFolders];
  const inFolders = folders.flatMap((folder) => skillsIn(folder, skillFolders));
  // A plugin may itself be a skill, and one without a `skills/` may keep its skills at its top.
  const isAtTop = (folder: string): boolean =>
    folder === plugin.root || (inFolders.length === 0 && parentOf(folder) === plugin.root);
  const contained = unique([...(found.length === 0 ? skillFolders.filter(isAtTop) : []), ...inFolders]);
  return { ...unusable, named, contained, isListed: found.length > 0 };
}

/** The file at a path, or all files below it. */
export function filesAt(path: string, tree: Tree): string[] {
  return tree.has(path) ? [path] : [...tree.keys()].filter((candidate) => isWithin(path, candidate)).sort();
}
