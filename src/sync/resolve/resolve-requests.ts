import { type Notice, warning } from '../../base/errors.js';
import { matchesGlob } from '../../base/glob.js';
import { isGlob } from '../../base/glob-syntax.js';
import { didYouMean } from '../../base/suggest.js';
import { firstFew } from '../../base/text.js';
import { toValidName } from '../../model/names.js';
import type { Pattern, SourceRequest } from '../../project/config/types.js';
import type { LoadedPlugin, PluginDependency } from '../../sources/plugins/load.js';
import { findPlugin, isMarketplaceCalled, type Plugin } from '../../sources/plugins/marketplace.js';
import { describeSnapshot, type Snapshot, type SourceAccess } from '../../sources/snapshot.js';
import { openPlugins } from './open-plugins.js';
import { type Resolved, type ResolveInput, type RevisionOf, resolveSources } from './resolve-sources.js';
import { unusedPluginNotices } from './unused-plugins.js';

type Source = Resolved<SourceRequest>;

/** A plugin that is to be installed. */
export interface ResolvedPlugin extends LoadedPlugin {
  /** The plugin that depends on it, unless the config names it. */
  readonly neededBy: string | undefined;
}

/** A request of the config, with its snapshot and with those plugins of its marketplace that are to be installed. */
export interface ResolvedRequest extends Source {
  readonly plugins: readonly ResolvedPlugin[];
  /** The plugins that are wanted and cannot be used. What is installed of them stays. */
  readonly refusedPlugins: readonly string[];
}

/** A plugin that the config or another plugin asks for. */
interface Wanted {
  readonly plugin: Plugin;
  readonly source: Source;
  readonly neededBy?: string;
  readonly needs: { readonly on: Wanted; readonly version: string | undefined }[];
  /** The plugin as it was read, or a clause that says why it is refused. */
  result?: LoadedPlugin | string;
}

/** Says that a marketplace lacks a plugin. */
export function pluginNotFound(name: string, snapshot: Snapshot): Pick<Notice, 'message' | 'hint'> {
  const { marketplace } = snapshot.contents;
  const where = describeSnapshot(snapshot);
  const [problem] = marketplace.problems;
  if (problem)
    return {
      message: `no plugin "${name}" in ${where}, where ${problem}`,
      hint: "ask the source's maintainers to correct it.",
    };
  if (marketplace.plugins.length === 0)
    return {
      message: `there are no plugins in ${where}`,
      hint: 'leave the plugin out to take plain skills. A folder of your own becomes a plugin once it has a .claude-plugin/plugin.json with a "name".',
    };
  const listHint = `\`skills add ${snapshot.address.label} --list\` shows what it offers.`;
  if (findPlugin(marketplace, name) === null)
    return { message: `the plugin "${name}" was withdrawn from ${where}`, hint: listHint };
  const names = marketplace.plugins.map((plugin) => plugin.name);
  return { message: `no plugin "${name}" in ${where}`, hint: didYouMean(name, names) + listHint };
}

/** The plugins that a name or a glob means. */
export function pluginsMatching(text: string, { contents: { marketplace } }: Snapshot): Plugin[] {
  if (isGlob(text)) return marketplace.plugins.filter(({ name }) => matchesGlob(text.toLowerCase(), name));
  const plugin = findPlugin(marketplace, text);
  return plugin ? [plugin] : [];
}

function noticesAbout({ text, where }: Pattern, found: readonly Plugin[], snapshot: Snapshot): Notice[] {
  const [first] = found;
  if (!first) {
    const { message, hint } = pluginNotFound(text, snapshot);
    return [{ level: 'error', code: 'plugin_not_found', message: `${where}: ${message}`, hint }];
  }
  if (isGlob(text) || first.name === toValidName(text)) return [];
  return [
    warning('plugin_renamed', `${where}: the plugin "${text}" is now called "${first.name}"`, 'write the new name.'),
  ];
}

/** Finds a dependency. Another marketplace counts only if the config has it, so a catalogue cannot add a source. */
function findDependency(
  { name, marketplace }: PluginDependency,
  needing: Wanted,
  sources: readonly Source[],
): Pick<Wanted, 'plugin' | 'source'> | Notice {
  const source = marketplace
    ? [needing.source, ...sources].find(({ snapshot }) =>
        isMarketplaceCalled(marketplace, snapshot.contents.marketplace, snapshot.address),
      )
    : needing.source;
  const plugin = source && findPlugin(source.snapshot.contents.marketplace, name);
  if (source && plugin) return { plugin, source };
  const message = source
    ? `it needs the plugin "${name}", which ${source.snapshot.address.label} does not offer`
    : `it needs the plugin "${name}" of the marketplace "${marketplace}", which is not among your sources`;
  const hint = source
    ? "ask the source's maintainers to correct it."
    : `if you trust that marketplace, run \`skills add <its address> --plugin ${toValidName(name)}\`.`;
  return { level: 'error', code: 'plugin_not_found', name: needing.plugin.name, message, hint };
}

/** The names along a chain of dependencies that leads from a plugin back to it, if there is one. */
function circleThrough(start: Wanted): string[] | undefined {
  const visited = new Set<Wanted>();
  const search = (current: Wanted): string[] | undefined => {
    for (const { on: next } of current.needs) {
      if (next === start) return [current.plugin.name, start.plugin.name];
      if (visited.has(next)) continue;
      visited.add(next);
      const rest = search(next);
      if (rest) return [current.plugin.name, ...rest];
    }
    return undefined;
  };
  return search(start);
}

async function versionNotices({ plugin, needs }: Wanted): Promise<Notice[]> {
  const ranged = needs.filter(({ version }) => version !== undefined);
  if (ranged.length === 0) return [];
  const { default: satisfies } = await import('semver/functions/satisfies.js');
  return ranged.flatMap(({ on, version: range = '' }) => {
    const version = typeof on.result === 'object' ? on.result.version : undefined;
    if (version === undefined || satisfies(version, range, { includePrerelease: true })) return [];
    const message = `it needs ${on.plugin.name} ${range}, and the marketplace offers ${version}`;
    return { ...warning('plugin_incomplete', message), name: plugin.name };
  });
}

function noticesOfResult({ plugin: { name }, source, result }: Wanted): Notice[] {
  if (typeof result === 'string') {
    const message = `the plugin is refused: ${result}`;
    const hint = `ask the maintainers of ${source.snapshot.address.label} to correct it, or leave the plugin out.`;
    return [{ level: 'error', code: 'plugin_refused', name, message, hint }];
  }
  if (!result?.missing.length) return [];
  return [
    { ...warning('plugin_incomplete', `its manifest lists ${firstFew(result.missing)}, which its source lacks`), name },
  ];
}

/** Opens the wanted plugins and all that they depend on. The plugins of each round are fetched side by side. */
async function openWithDependencies(
  named: readonly Wanted[],
  sources: readonly Source[],
  open: (round: readonly Wanted[]) => Promise<(LoadedPlugin | string)[]>,
): Promise<{ all: Wanted[]; notices: Notice[] }> {
  const byPlugin = new Map(named.map((wanted) => [wanted.plugin, wanted]));
  const notices: Notice[] = [];
  const unopened = (): Wanted[] => [...byPlugin.values()].filter(({ result }) => result === undefined);
  for (let round = unopened(); round.length > 0; round = unopened()) {
    const results = await open(round);
    for (const [index, wanted] of round.entries()) {
      wanted.result = results[index];
      for (const dependency of typeof wanted.result === 'object' ? wanted.result.dependencies : []) {
        const found = findDependency(dependency, wanted, sources);
        if ('level' in found) {
          notices.push(found);
          continue;
        }
        const needed = byPlugin.get(found.plugin) ?? { ...found, neededBy: wanted.plugin.name, needs: [] };
        byPlugin.set(found.plugin, needed);
        wanted.needs.push({ on: needed, version: dependency.version });
      }
    }
  }
  return { all: [...byPlugin.values()], notices };
}

/** Opens the source of each request, and the plugins that the requests name. */
export async function resolveRequests(
  requests: readonly SourceRequest[],
  revisionOf: RevisionOf<SourceRequest>,
  input: ResolveInput,
  access: SourceAccess,
): Promise<{ resolved: ResolvedRequest[]; notices: Notice[] }> {
  const { resolved: sources, notices } = await resolveSources(requests, revisionOf, input, access);
  const unmatched = new Map<Source, string[]>(sources.map((source) => [source, []]));
  const named = sources.flatMap((source) =>
    (source.request.plugins ?? []).flatMap((pattern) => {
      const found = pluginsMatching(pattern.text, source.snapshot);
      notices.push(...noticesAbout(pattern, found, source.snapshot));
      if (found.length === 0) unmatched.get(source)?.push(toValidName(pattern.text));
      return found.map((plugin): Wanted => ({ plugin, source, needs: [] }));
    }),
  );

  const open = (round: readonly Wanted[]): Promise<(LoadedPlugin | string)[]> => {
    const listed = round.map(({ plugin, source }) => ({
      plugin,
      marketplace: source.snapshot,
      isUpdated: !revisionOf(source.request),
    }));
    return openPlugins(listed, input, access);
  };
  const otherSources = sources.filter(({ request }) => request.kind === 'source');
  const { all, notices: dependencyNotices } = await openWithDependencies(named, otherSources, open);
  notices.push(...dependencyNotices);
  for (const wanted of all) {
    const circle = circleThrough(wanted);
    if (circle) wanted.result = `its dependencies form a circle (${circle.join(' -> ')})`;
    notices.push(...noticesOfResult(wanted), ...(await versionNotices(wanted)));
  }

  for (const source of sources) notices.push(...(await unusedPluginNotices(source, input, access)));

  const resolved = sources.map((source): ResolvedRequest => {
    const own = all.filter((wanted) => wanted.source === source);
    const refused = own.filter(({ result }) => typeof result === 'string').map(({ plugin }) => plugin.name);
    return {
      ...source,
      plugins: own.flatMap(({ result, neededBy }) => (typeof result === 'object' ? { ...result, neededBy } : [])),
      refusedPlugins: [...refused, ...(unmatched.get(source) ?? [])],
    };
  });
  return { resolved, notices };
}
