import { sum, uniqueBy } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { oneLine } from '../../base/text.js';
import type { ArtifactKind } from '../../model/artifact.js';
import type { ParsedSkill } from '../../model/skill.js';
import type { SourceSkill } from '../../sources/contents.js';
import { skillsCalled } from '../../sources/discovery/matching.js';
import { UNPUBLISHED_REASONS } from '../../sources/discovery/unpublished.js';
import type { LoadedPlugin } from '../../sources/plugins/load.js';
import type { Plugin } from '../../sources/plugins/marketplace.js';
import { readSkillFiles } from '../../sources/read-skills.js';
import { describeSnapshot, type Snapshot } from '../../sources/snapshot.js';
import type { RunOptions } from '../../sync/options.js';
import { openPlugins } from '../../sync/resolve/open-plugins.js';
import { pluginNotFound, pluginsMatching } from '../../sync/resolve/resolve-requests.js';
import { findMarketplace, parsePluginArgument } from './marketplace-argument.js';
import { openSourceArgument } from './source-argument.js';
import { nearestSourceLookup, type SourceLookup } from './source-lookup.js';

/** A skill, a workflow or a sub-agent of a source. */
export interface OfferedItem {
  readonly name: string;
  readonly category: string;
  readonly description: string;
  /** The estimated tokens of its main file. */
  readonly tokens: number;
  /** Why it is not installed unless it is named. */
  readonly unpublished?: string;
}

export interface OfferedPlugin {
  readonly name: string;
  readonly description: string;
  /** The repository that holds it, if that is not the marketplace's. Its parts are then known only if it was asked for. */
  readonly repository?: string;
  /** Why it cannot be installed. */
  readonly refusal?: string;
  readonly skills: readonly OfferedItem[];
  readonly commands: readonly OfferedItem[];
  readonly subagents: readonly OfferedItem[];
  readonly notInstalled: readonly string[];
  readonly dependencies: readonly string[];
  readonly tokens: number;
}

/** What a source holds, for someone who has not installed it. */
export interface Offer {
  readonly source: string;
  /** Whether it covers the whole source, or only the plugins that were named. */
  readonly scope: 'source' | 'plugins';
  readonly plugins: readonly OfferedPlugin[];
  readonly skills: readonly OfferedItem[];
}

/** A source that the command line names, with the plugins or the skill that the argument itself picks. */
export interface NamedSource {
  /** The argument as it was typed. */
  readonly target: string;
  readonly lookup: SourceLookup;
  readonly snapshot: Snapshot;
  readonly plugins?: readonly string[];
  readonly skill?: string;
}

export function requirePlugins(names: readonly string[], snapshot: Snapshot): Plugin[] {
  return names.flatMap((name) => {
    const found = pluginsMatching(name, snapshot);
    if (found.length > 0) return found;
    const { message, hint } = pluginNotFound(name, snapshot);
    throw new SkillsError('plugin_not_found', message, hint);
  });
}

/** Fetches and reads plugins of a marketplace. In place of one that is refused, it gives the reason. */
export function readPlugins(
  plugins: readonly Plugin[],
  marketplace: Snapshot,
  { loaded, access }: SourceLookup,
): Promise<(LoadedPlugin | string)[]> {
  return openPlugins(
    plugins.map((plugin) => ({ plugin, marketplace, isUpdated: false })),
    loaded,
    access,
  );
}

function itemOf(skill: SourceSkill, parsed: ParsedSkill | undefined): OfferedItem {
  const { name, category, unpublished } = skill;
  const { description = '', tokens = 0, isInternal } = parsed?.info ?? {};
  const reason = unpublished ?? (isInternal && !skill.plugin ? 'internal' : undefined);
  return { name, category, description, tokens, unpublished: reason && UNPUBLISHED_REASONS[reason] };
}

/** Describes a source, or only the named plugins of it. Other repositories are fetched only for plugins that are named. */
export async function describeOffer(
  snapshot: Snapshot,
  lookup: SourceLookup,
  pluginNames?: readonly string[],
): Promise<Offer> {
  const plugins = pluginNames
    ? uniqueBy(requirePlugins(pluginNames, snapshot), ({ name }) => name)
    : snapshot.contents.marketplace.plugins;
  const readable = plugins.filter(({ location }) => pluginNames || location.kind !== 'remote');
  const results = await readPlugins(readable, snapshot, lookup);
  const skills = pluginNames ? [] : snapshot.contents.skills;
  const artifacts = results.flatMap((result) => (typeof result === 'string' ? [] : result.artifacts));
  const parsed = await readSkillFiles<SourceSkill>([...skills, ...artifacts], lookup.access.blobs);

  const describePlugin = (plugin: Plugin): OfferedPlugin => {
    const result = results[readable.indexOf(plugin)];
    const { artifacts: parts = [], notInstalled = [], dependencies = [] } = typeof result === 'object' ? result : {};
    const itemsOf = (kind: ArtifactKind): OfferedItem[] =>
      parts.filter((part) => part.kind === kind).map((part) => itemOf(part, parsed.get(part)));
    return {
      name: plugin.name,
      description: oneLine(plugin.description),
      repository:
        plugin.location.kind === 'remote'
          ? plugin.location.address.label.replace(/^https:\/\/(github\.com\/)?|\.git$/g, '')
          : undefined,
      refusal: typeof result === 'string' ? result : undefined,
      skills: itemsOf('skill'),
      commands: itemsOf('workflow'),
      subagents: itemsOf('subagent'),
      notInstalled,
      dependencies: dependencies.map(({ name }) => name),
      tokens: sum(parts, (part) => parsed.get(part)?.info.tokens ?? 0),
    };
  };
  return {
    source: describeSnapshot(snapshot),
    scope: pluginNames ? 'plugins' : 'source',
    plugins: plugins.map(describePlugin),
    skills: skills.map((skill) => itemOf(skill, parsed.get(skill))),
  };
}

/** Opens a source or a `plugin@marketplace` to look at it. It needs no project, and writes nothing into one. */
export async function openNamedSource(target: string, options: RunOptions): Promise<NamedSource> {
  const lookup = await nearestSourceLookup(options);
  const named = parsePluginArgument(target);
  const source = named ? await findMarketplace(named.marketplace, lookup) : target;
  const opened =
    typeof source === 'string' ? await openSourceArgument(source, lookup) : { ...source, entry: undefined };
  return { target, lookup, snapshot: opened.snapshot, skill: opened.entry?.skill, plugins: named && [named.plugin] };
}

/** What `add --list` shows. */
export async function listSource(
  target: string,
  options: RunOptions & { readonly plugins?: readonly string[] },
): Promise<Offer> {
  const { snapshot, lookup, plugins, skill } = await openNamedSource(target, options);
  const offer = await describeOffer(snapshot, lookup, plugins ?? options.plugins);
  if (skill === undefined) return offer;
  const names = skillsCalled(skill, snapshot.contents.skills).map(({ name }) => name);
  return { ...offer, plugins: [], skills: offer.skills.filter(({ name }) => names.includes(name)) };
}
