import { groupBy, lazy, memoized, unique } from '../../../base/collections.js';
import { ancestorsOf, isWithin, nameOf, parentOf } from '../../../base/paths.js';
import type { SourceSkill } from '../../../sources/contents.js';
import type { Snapshot } from '../../../sources/snapshot.js';
import type { Tree, TreeEntry } from '../../../sources/tree.js';

/** Answers questions about the paths of one snapshot. Its indexes are built on first use. */
export interface SourceFiles {
  readonly snapshot: Snapshot;
  file(path: string): TreeEntry | undefined;
  /** The files below a folder, by their paths in the source. */
  below(folder: string): Tree;
  exists(path: string): boolean;
  /** The skill whose folder is this path or holds it. */
  skillAround(path: string): SourceSkill | undefined;
  skillsNamed(name: string): readonly SourceSkill[];
}

export function sourceFilesOf(snapshot: Snapshot): SourceFiles {
  const { tree, contents } = snapshot;
  const unlisted = memoized((path: string): Tree => tree.values().next().value?.store.listSkipped?.(path) ?? new Map());
  const folders = lazy(() => {
    const found = new Set(['']);
    for (const path of tree.keys())
      for (let folder = parentOf(path); !found.has(folder); folder = parentOf(folder)) found.add(folder);
    return found;
  });
  const skillsByPath = lazy(() => new Map(contents.skills.map((skill) => [skill.path, skill])));
  const skillsByName = lazy(() => {
    const names = contents.skills.flatMap((skill) =>
      unique([skill.name, skill.folder, skill.declaredName ?? skill.name]).map((name) => ({ name, skill })),
    );
    return groupBy(names, ({ name }) => name);
  });
  return {
    snapshot,
    file: (path) => (folders().has(path) ? undefined : (tree.get(path) ?? unlisted(path).get(path))),
    below: memoized((folder: string) => {
      return new Map([...unlisted(folder), ...tree].filter(([path]) => path !== folder && isWithin(folder, path)));
    }),
    exists: (path) =>
      tree.has(path) || folders().has(path) || [...unlisted(path).keys()].some((file) => isWithin(path, file)),
    skillAround: (path) =>
      [path, ...ancestorsOf(path)].map((folder) => skillsByPath().get(folder)).find((skill) => skill !== undefined),
    skillsNamed: (name) =>
      skillsByName()
        .get(name)
        ?.map(({ skill }) => skill) ?? [],
  };
}

/** The plugin that an artifact belongs to. Without a manifest, that is the folder above its `skills/`. */
export function pluginOf({ plugin, path }: SourceSkill, { address }: Snapshot): { name: string; root: string } {
  if (plugin) return plugin;
  const holder = ancestorsOf(path).find((folder) => /^(skills|commands|agents)$/.test(nameOf(folder)));
  // An agent's own folder, such as `.claude`, is no plugin.
  const root = parentOf(holder ?? '').replace(/(^|\/)\.[\w-]+$/, '');
  return { name: nameOf(root) || address.name, root };
}
