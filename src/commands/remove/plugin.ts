import { SkillsError } from '../../base/errors.js';
import { isGlob } from '../../base/glob-syntax.js';
import { toValidName } from '../../model/names.js';
import { removeAt } from '../../project/config/edit.js';
import type { LoadedProject } from '../../project/load.js';
import { type LockedSkill, parseSourceKey } from '../../project/lock/lock.js';
import { findPlugin, isMarketplaceCalled } from '../../sources/plugins/marketplace.js';
import type { ResolvedRequest } from '../../sync/resolve/resolve-requests.js';
import { parsePluginArgument } from '../shared/marketplace-argument.js';

/** Takes a plugin out of the config, if `plugins` names it. It may be written `plugin@marketplace`. */
export function withoutPlugin(
  written: string,
  resolved: readonly ResolvedRequest[],
  { configText, lock }: LoadedProject,
): { configText: string; skills: string[] } | undefined {
  const { plugin = written, marketplace } = parsePluginArgument(written) ?? {};
  for (const { request, snapshot, plugins: installed } of resolved) {
    if (marketplace && !isMarketplaceCalled(marketplace, snapshot.contents.marketplace, snapshot.address)) continue;
    const currentName = (text: string): string =>
      findPlugin(snapshot.contents.marketplace, text)?.name ?? toValidName(text, '');
    const name = currentName(plugin);
    const { plugins = [], include, path } = request;
    const index = plugins.findIndex(({ text }) => !isGlob(text) && currentName(text) === name);
    if (index === -1) continue;
    const isLastOfItsSource = plugins.length === 1 && !include?.length;
    // Another marketplace may have a plugin of the same name.
    const sourceId = installed.find((found) => found.plugin.name === name)?.snapshot.address.id;
    const isItsPart = (skill: LockedSkill): boolean =>
      skill.plugin === name && (sourceId === undefined || parseSourceKey(skill.source).id === sourceId);
    return {
      configText: removeAt(configText, isLastOfItsSource ? path : [...path, 'plugins', index]),
      skills: [...lock.skills].filter(([, skill]) => isItsPart(skill)).map(([skillName]) => skillName),
    };
  }
  return undefined;
}

/** Refuses to remove a plugin that is installed although the config does not name it. */
export function refuseImpliedPlugin(name: string, resolved: readonly ResolvedRequest[]): void {
  for (const { request, plugins } of resolved) {
    const implied = plugins.find(({ plugin }) => plugin.name === name);
    if (!implied) continue;
    const { neededBy } = implied;
    throw neededBy
      ? new SkillsError(
          'usage',
          `the plugin ${neededBy} needs the plugin ${name}`,
          `remove ${neededBy}, or remove single parts of ${name} by their names.`,
        )
      : new SkillsError(
          'usage',
          `${request.where}: a glob under \`plugins\` takes the plugin ${name}`,
          'list the plugins that you want there instead.',
        );
  }
}
