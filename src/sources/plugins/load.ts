import { unique } from '../../base/collections.js';
import { isWithin, joinPath, nameOf, pathBelow } from '../../base/paths.js';
import { fieldOf } from '../../model/front-matter/read.js';
import { isValidName, toValidName } from '../../model/names.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Artifact } from '../artifacts.js';
import { frontMatterOf, loadSmallFiles } from '../discovery/read-contents.js';
import type { Snapshot } from '../snapshot.js';
import type { BlobLoader, TreeEntry } from '../tree.js';
import {
  filesAt,
  type ListedPaths,
  listedPaths,
  namedCommands,
  type PluginFolder,
  pluginFolderOf,
  skillsOfPlugin,
} from './components.js';
import type { Plugin } from './marketplace.js';
import { describeOtherParts, otherPartEntries } from './other-parts.js';

/** A plugin, with the snapshot and the folder that hold its files. */
export interface LocatedPlugin {
  readonly plugin: Plugin;
  readonly snapshot: Snapshot;
  readonly root: string;
}

export interface PluginDependency {
  readonly name: string;
  readonly marketplace?: string;
  /** A range of versions. */
  readonly version?: string;
}

export interface LoadedPlugin extends LocatedPlugin {
  /** Its skills, then its sub-agents, then its workflows. */
  readonly artifacts: readonly Artifact[];
  /** A phrase for each kind of part that is never installed, such as "hooks (SessionStart)". */
  readonly notInstalled: readonly string[];
  readonly dependencies: readonly PluginDependency[];
  readonly version: string | undefined;
  /** The paths that its manifest lists and that lead nowhere. */
  readonly missing: readonly string[];
  /** A clause that says why it must not be installed. */
  readonly refusal: string | undefined;
}

/** Cursor also reads the last three extensions. */
const PROMPT_SUFFIX = /(\.(agent|prompt))?\.(md|mdc|markdown|txt)$/i;

/** A workflow's or a sub-agent's file, with its name according to its path. */
interface PromptFile {
  readonly path: string;
  readonly name: string;
  readonly entry: TreeEntry;
}

/** The name of a workflow or a sub-agent, from its path below the folder that holds them. */
export function promptNameOf(path: string): string {
  return toValidName(path.replace(PROMPT_SUFFIX, ''), 'prompt');
}

/** The files that the manifests list under a key, or else those in the folder of that name. */
function promptFilesOf(
  folder: PluginFolder,
  key: 'commands' | 'agents',
  { tree, contents }: Snapshot,
): Omit<ListedPaths, 'found'> & { files: PromptFile[] } {
  const { found, ...unusable } = listedPaths(folder, key, (path) =>
    [path, path.replace(/\.md$/, '.agent.md')].find((spelling) => filesAt(spelling, tree).length > 0),
  );
  // A skill may have an `agents/` folder of its own, whose files are not the plugin's sub-agents.
  const isPartOfSkill = (path: string): boolean =>
    contents.skills.some((skill) => skill.path !== folder.root && isWithin(skill.path, path));
  const places = found.length + unusable.missing.length > 0 ? found : [joinPath(folder.root, key)];
  const files = places.flatMap((place) =>
    filesAt(place, tree)
      .filter((path) => PROMPT_SUFFIX.test(path) && !/^(readme|license|requirements)\./i.test(nameOf(path)))
      .filter((path) => path === place || !isPartOfSkill(path))
      .map((path) => {
        const givenName = namedCommands(folder).find((command) => command.path === path)?.name;
        const name = promptNameOf(givenName ?? (path === place ? nameOf(path) : pathBelow(place, path)));
        return { path, name, entry: tree.get(path) as TreeEntry };
      }),
  );
  return { ...unusable, files };
}

function dependenciesOf({ manifests }: PluginFolder): PluginDependency[] {
  return manifests
    .flatMap((manifest) => manifest.dependencies ?? [])
    .map((dependency) => {
      if (typeof dependency !== 'string') return dependency;
      const [name = '', marketplace] = dependency.split('@');
      return { name, marketplace };
    });
}

/** Lists a plugin's files. `finish` completes the plugin once `entries` have been loaded. */
function surveyPlugin(located: LocatedPlugin, blobs: BlobLoader): { entries: TreeEntry[]; finish(): LoadedPlugin } {
  const { plugin, snapshot, root } = located;
  const { tree, contents } = snapshot;
  const folder = pluginFolderOf(plugin, root, contents.marketplace);
  const skillAt = new Map(
    contents.skills.flatMap((skill) => [skill.path, ...(skill.copies ?? [])].map((path) => [path, skill])),
  );
  const skills = skillsOfPlugin(folder, [...skillAt.keys()]);
  const [agents, commands] = [promptFilesOf(folder, 'agents', snapshot), promptFilesOf(folder, 'commands', snapshot)];
  const membership = { plugin: { name: plugin.name, root }, category: plugin.name };

  const skillArtifacts = (): Artifact[] => {
    const isWanted = (path: string): boolean =>
      [undefined, 'unlisted', 'maintenance', 'inside-root'].includes(skillAt.get(path)?.unpublished);
    const members = unique(
      [...skills.named, ...skills.contained.filter(isWanted)].flatMap((path) => skillAt.get(path) ?? []),
    );
    // A skill beside the catalogue keeps its category, so that it is the same with and without its plugin.
    const isLocal = plugin.location.kind === 'folder';
    return members.map((skill) => ({
      ...skill,
      ...membership,
      ...(isLocal && { category: skill.category }),
      kind: 'skill',
      unpublished: undefined,
    }));
  };
  const promptArtifact = (kind: 'subagent' | 'workflow', { path, name, entry }: PromptFile): Artifact => ({
    ...membership,
    kind,
    name,
    folder: name,
    path,
    isSingleFile: true,
    files: new Map([[SKILL_FILE, entry]]),
  });
  // Agents know a sub-agent by its declared name, and the plugin's workflows call it by that name too.
  const subagentArtifact = (file: PromptFile): Artifact[] => {
    const data = frontMatterOf(file.entry, blobs);
    if (data && Object.keys(data).length === 0 && !/\.agent\.md$/i.test(file.path)) return [];
    const declared = fieldOf(data ?? {}, 'name');
    const declaredName = typeof declared === 'string' ? declared : undefined;
    const name = declaredName && isValidName(declaredName) ? declaredName : file.name;
    return [{ ...promptArtifact('subagent', file), name, declaredName }];
  };

  const manifest = plugin.entry?.strict === false ? undefined : contents.marketplace.manifests.get(root);
  const [escaping] = [skills, agents, commands].flatMap((part) => part.escaping);
  const refusals = [
    typeof manifest === 'string' && `its manifest ${manifest}`,
    escaping !== undefined && `its path "${escaping}" escapes the plugin's folder`,
    tree.get(root)?.kind === 'submodule' &&
      `its folder ${root} is a submodule; add that repository as a source of its own`,
  ];
  return {
    entries: [...agents.files.map(({ entry }) => entry), ...otherPartEntries(folder, tree)],
    finish: () => ({
      ...located,
      artifacts: [
        ...skillArtifacts(),
        ...agents.files.flatMap(subagentArtifact),
        ...commands.files.map((file) => promptArtifact('workflow', file)),
      ],
      notInstalled: describeOtherParts(folder, tree, blobs),
      dependencies: dependenciesOf(folder),
      version: folder.manifests.map(({ version }) => version).find(Boolean),
      missing: [skills, agents, commands].flatMap((part) => part.missing),
      refusal: refusals.find((refusal) => typeof refusal === 'string'),
    }),
  };
}

/** Finds the skills, sub-agents and workflows of each plugin. What has to be read for that is read in one batch. */
export async function loadPlugins(located: readonly LocatedPlugin[], blobs: BlobLoader): Promise<LoadedPlugin[]> {
  const surveys = located.map((plugin) => surveyPlugin(plugin, blobs));
  await loadSmallFiles(
    surveys.flatMap(({ entries }) => entries),
    blobs,
    'the plugins',
  );
  return surveys.map(({ finish }) => finish());
}
