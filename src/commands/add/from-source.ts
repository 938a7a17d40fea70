import { unique } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { isGlob } from '../../base/glob-syntax.js';
import { nameOf } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import { toValidName } from '../../model/names.js';
import { addTo, asMap } from '../../project/config/edit.js';
import { setRef } from '../../project/config/set-ref.js';
import type { SourceRequest } from '../../project/config/types.js';
import { identityOf, lockedIdentity } from '../../project/lock/lock.js';
import { PRESET_FILE } from '../../project/presets/layers.js';
import { isTakenByDefault, skillsCalled } from '../../sources/discovery/matching.js';
import { promptNameOf } from '../../sources/plugins/load.js';
import { findPlugin } from '../../sources/plugins/marketplace.js';
import { describeSnapshot, type Snapshot } from '../../sources/snapshot.js';
import { pluginsMatching, resolveRequests } from '../../sync/resolve/resolve-requests.js';
import { lockedRevisions } from '../../sync/resolve/resolve-sources.js';
import { describeOffer, requirePlugins } from '../shared/offer.js';
import { openSourceArgument, refuseCredentials, savedKeysOf } from '../shared/source-argument.js';
import { openConfiguredSources, type SourceLookup } from '../shared/source-lookup.js';
import {
  type Addition,
  type AddOptions,
  type Choice,
  requireSkills,
  widenRequest,
  withoutExclusions,
} from './addition.js';
import { findDisabledEntry, withEntryEnabled } from './disabled-entry.js';

/**
 * Adds plugins to a source of the config. An entry with `plugins` no longer takes every skill by default, so one that
 * did take them all also gets `include: ['*']`.
 */
function withPlugins(
  configText: string,
  request: SourceRequest,
  plugins: readonly string[],
  hasInclude: boolean,
): string {
  const newNames = plugins.filter((name) => !request.plugins?.some(({ text }) => text === name));
  if (newNames.length === 0) return configText;
  const text = addTo(asMap(configText, request.path, 'from'), [...request.path, 'plugins'], newNames);
  return request.plugins || hasInclude ? text : addTo(text, [...request.path, 'include'], ['*']);
}

/** What to take of a source when the command line does not say. */
async function choose(snapshot: Snapshot, lookup: SourceLookup, { pick }: AddOptions): Promise<Choice> {
  const { skills, marketplace } = snapshot.contents;
  const [onlyPlugin, ...otherPlugins] = marketplace.plugins;
  if (pick && skills.length + marketplace.plugins.length > 1) return pick(await describeOffer(snapshot, lookup));
  if (skills.some(isTakenByDefault)) return {};
  if (onlyPlugin && otherPlugins.length === 0) return { plugins: [onlyPlugin.name] };

  const where = describeSnapshot(snapshot);
  const listHint = `\`skills add ${snapshot.address.label} --list\` shows them, and`;
  if (onlyPlugin) throw new SkillsError('usage', `${where} offers only plugins`, `${listHint} \`--plugin\` takes one.`);
  if (skills.length > 0)
    throw new SkillsError(
      'skill_not_found',
      `${where} publishes none of its skills`,
      `${listHint} \`--skill\` takes one anyway.`,
    );
  const submodules = [...snapshot.tree].filter(([, { kind }]) => kind === 'submodule').map(([path]) => path);
  const hint =
    submodules.length > 0
      ? `its submodules are not read (${firstFew(submodules)}); add their repositories instead.`
      : snapshot.tree.has(PRESET_FILE)
        ? 'it holds a preset, which goes under `extends` in .skillsrc.'
        : 'check the address.';
  throw new SkillsError('skill_not_found', `there is no SKILL.md in ${where}`, hint);
}

/** Checks a choice against the source. A plugin that was renamed gets its new name. */
function checkRequestedParts(choice: Choice, snapshot: Snapshot): Choice & { addition: Omit<Addition, 'configText'> } {
  const offered = snapshot.contents.skills;
  const pluginsCalled = (name: string): string[] => requirePlugins([name], snapshot).map((plugin) => plugin.name);
  const pluginNames = choice.plugins?.flatMap(pluginsCalled);
  const plugins = choice.plugins?.flatMap((name) => (isGlob(name) ? name : pluginsCalled(name)));
  const byDefault = plugins ? [] : offered.filter(isTakenByDefault);
  const skills = choice.skills ? requireSkills(choice.skills, offered, snapshot) : byDefault;
  const isByName = choice.skills !== undefined;
  return { skills: choice.skills, plugins, addition: { snapshot, skills, isByName, plugins: pluginNames } };
}

/** The plugins that a request names, and those that they depend on. */
async function pluginsInstalledBy(request: SourceRequest, { loaded, access }: SourceLookup): Promise<Set<string>> {
  if (!request.plugins) return new Set();
  const { resolved } = await resolveRequests(loaded.config.requests, lockedRevisions(loaded.lock), loaded, access);
  return new Set(resolved.find((source) => source.request === request)?.plugins.map(({ plugin }) => plugin.name));
}

/** Takes more of a source that the config has already. */
export async function addToSource(
  request: SourceRequest,
  snapshot: Snapshot,
  choice: Choice,
  lookup: SourceLookup,
): Promise<Addition> {
  const { loaded } = lookup;
  const { skills, plugins = [], addition } = checkRequestedParts(choice, snapshot);
  const takesSkills = skills !== undefined || plugins.length === 0;
  const widened = takesSkills
    ? widenRequest(loaded.configText, request, skills, addition.skills, await pluginsInstalledBy(request, lookup))
    : loaded.configText;
  const hasInclude = request.include !== undefined || addition.skills.some((skill) => !isTakenByDefault(skill));
  return { ...addition, configText: withPlugins(widened, request, plugins, hasInclude) };
}

/** Takes back the exclusion of a plugin's part. `remove` wrote it, and no `include` can name such a part. */
function withPartsRestored(
  names: readonly string[],
  request: SourceRequest,
  snapshot: Snapshot,
  { loaded }: SourceLookup,
): Addition | undefined {
  // An exclusion is the part's name, `plugin/name` or its path. The part may have been installed as `plugin-name`.
  const namesOf = (text: string): string[] => [text, toValidName(text), promptNameOf(nameOf(text))];
  const isPart = (text: string): boolean =>
    namesOf(text).some((name) => names.includes(name)) && skillsCalled(text, snapshot.contents.skills).length === 0;
  const indexes = request.exclude.flatMap(({ text }, index) => (isPart(text) ? index : []));
  if (!request.plugins || indexes.length < names.length) return undefined;
  const configText = withoutExclusions(loaded.configText, request, indexes);
  const plugins = request.plugins.flatMap(({ text }) => pluginsMatching(text, snapshot)).map(({ name }) => name);
  return { configText, snapshot, skills: [], isByName: false, plugins };
}

/** Adds a skill or a plugin of a source that the config has, under the name that `search` and `list --available` print. */
export async function addFromKnownSources(
  target: string,
  lookup: SourceLookup,
  options: AddOptions,
): Promise<Addition | undefined> {
  if (options.skills || options.plugins) return undefined;
  const name = nameOf(target);
  const installed = lookup.loaded.lock.skills.get(name);
  const sources = await openConfiguredSources(lookup);
  for (const { request, snapshot } of sources) {
    const restored = withPartsRestored([target], request, snapshot, lookup);
    if (restored) return restored;
    const skill = snapshot.contents.skills.find((candidate) => {
      const isInstalled = installed && lockedIdentity(installed) === identityOf(snapshot.address.id, candidate.path);
      const hasName = isInstalled || candidate.name === name || candidate.declaredName === name;
      return hasName && [name, `${request.category ?? candidate.category}/${name}`].includes(target);
    });
    if (skill) return addToSource(request, snapshot, { skills: [skill.name] }, lookup);
  }
  const source = sources.find(({ snapshot }) => target === name && findPlugin(snapshot.contents.marketplace, name));
  return source && addToSource(source.request, source.snapshot, { plugins: [name] }, lookup);
}

/** Adds a source by its address, or takes more of it if the config has it. */
export async function addSource(target: string, lookup: SourceLookup, options: AddOptions): Promise<Addition> {
  const { entry, existing, origin, snapshot } = await openSourceArgument(target, lookup, refuseCredentials);
  const asked = entry.skill ? { ...options, skills: unique([entry.skill, ...(options.skills ?? [])]) } : options;
  const disabledEntry = existing ? undefined : findDisabledEntry(origin, lookup.loaded);
  if (disabledEntry) {
    const loaded = withEntryEnabled(
      disabledEntry,
      Boolean(asked.skills || asked.plugins || options.pick),
      lookup.loaded,
    );
    return addSource(target, { ...lookup, loaded }, options);
  }
  const choice = asked.skills || asked.plugins ? asked : await choose(snapshot, lookup, options);
  if (existing) {
    const restored =
      choice.skills && !choice.plugins ? withPartsRestored(choice.skills, existing, snapshot, lookup) : undefined;
    const addition = restored ?? (await addToSource(existing, snapshot, choice, lookup));
    if (origin.ref === undefined || origin.ref === existing.ref) return addition;
    return { ...addition, configText: setRef(addition.configText, existing, origin.ref) };
  }
  const { skills, plugins, addition } = checkRequestedParts(choice, snapshot);
  const keys = Object.entries({ ...savedKeysOf(entry), plugins, include: skills }).filter(
    ([, value]) => value !== undefined,
  );
  return { ...addition, configText: addTo(lookup.loaded.configText, ['sources'], [Object.fromEntries(keys)]) };
}
