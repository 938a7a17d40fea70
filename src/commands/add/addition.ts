import { SkillsError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { matchesSkill } from '../../model/skill-pattern.js';
import { addTo, asMap, removeAt } from '../../project/config/edit.js';
import type { SourceRequest } from '../../project/config/types.js';
import type { SourceSkill } from '../../sources/contents.js';
import { skillsCalled } from '../../sources/discovery/matching.js';
import { describeSnapshot, type Snapshot } from '../../sources/snapshot.js';
import type { RunOptions } from '../../sync/options.js';
import type { Offer } from '../shared/offer.js';

/** What is asked of a source. With neither list, it is every published skill, including those that come later. */
export interface Choice {
  readonly skills?: readonly string[];
  readonly plugins?: readonly string[];
}

export interface AddOptions extends RunOptions, Choice {
  readonly agents?: readonly string[];
  /** `false` leaves out the siblings that the chosen skills link to or call. */
  readonly deps?: boolean;
  /** Add to the personal config, and not to the project's. */
  readonly local?: boolean;
  /** Asks what to take of a source. */
  readonly pick?: (offer: Offer) => Promise<Choice>;
}

/** The new text of the config, and the skills and plugins that it is meant to bring. */
export interface Addition {
  readonly configText: string;
  readonly snapshot: Snapshot;
  readonly skills: readonly SourceSkill[];
  /** Whether the skills were chosen one by one, and are not all those of a source or a category. */
  readonly isByName: boolean;
  readonly plugins?: readonly string[];
}

export function requireSkills(
  names: readonly string[],
  offered: readonly SourceSkill[],
  snapshot: Snapshot,
): SourceSkill[] {
  return names.flatMap((name) => {
    const found = skillsCalled(name, offered);
    if (found.length > 0) return found;
    const isPlugin = snapshot.contents.marketplace.plugins.some((plugin) => plugin.name === name);
    const offeredNames = offered.map((skill) => skill.name);
    const partsHint =
      snapshot.contents.marketplace.plugins.length > 0
        ? ' A workflow, a sub-agent or a skill in another repository comes only with its plugin.'
        : '';
    const hint = isPlugin
      ? `"${name}" is a plugin, which \`--plugin ${name}\` installs.`
      : `${didYouMean(name, offeredNames)}\`skills add ${snapshot.address.label} --list\` shows what it offers.${partsHint}`;
    throw new SkillsError('skill_not_found', `no skill "${name}" in ${describeSnapshot(snapshot)}`, hint);
  });
}

/** Removes some entries of a request's `exclude`, and the key itself with the last of them. */
export function withoutExclusions(configText: string, request: SourceRequest, indexes: readonly number[]): string {
  const path = [...request.path, 'exclude'];
  if (indexes.length > 0 && indexes.length === request.exclude.length) return removeAt(configText, path);
  return indexes.reduceRight((text, index) => removeAt(text, [...path, index]), configText);
}

export function includedWith(request: SourceRequest, names: readonly string[]): string[] {
  // Without `include` or `plugins` a request takes every skill, and it must go on doing so.
  return request.include || request.plugins ? [...names] : ['*', ...names];
}

export function includeInSource(text: string, request: SourceRequest, skills: readonly SourceSkill[]): string {
  const names = skills.map(({ name }) => name);
  return addTo(asMap(text, request.path, 'from'), [...request.path, 'include'], includedWith(request, names));
}

/** Makes a request that is in the config already take these skills too. Without names, it takes everything. */
export function widenRequest(
  configText: string,
  request: SourceRequest,
  names: readonly string[] | undefined,
  skills: readonly SourceSkill[],
  installedPlugins: ReadonlySet<string> = new Set(),
): string {
  const namesOneOfThem = ({ text }: { text: string }): boolean =>
    names !== undefined && !text.includes('*') && skills.some((skill) => matchesSkill(text, skill));
  const indexes = request.exclude.flatMap((pattern, index) => (namesOneOfThem(pattern) ? index : []));
  const text = withoutExclusions(configText, request, indexes);
  // A skill that was removed from an installed plugin comes back with it, and should go with it too.
  const comesWithPlugin = (name: string): boolean =>
    text !== configText && skillsCalled(name, skills).some(({ plugin }) => plugin && installedPlugins.has(plugin.name));
  const includePath = [...request.path, 'include'];
  if (request.include || request.plugins) {
    const isIncluded = (name: string): boolean => request.include?.some((pattern) => pattern.text === name) ?? false;
    const newNames = (names ?? ['*']).filter((name) => !isIncluded(name) && !comesWithPlugin(name));
    return newNames.length > 0 ? addTo(text, includePath, newNames) : text;
  }
  // The request takes every published skill already, so only an unpublished one has to be named.
  const unpublished = skills.filter((skill) => names && skill.unpublished && !skill.isRetained);
  return unpublished.length > 0 ? includeInSource(text, request, unpublished) : text;
}
