import { sum } from '../base/collections.js';
import { countOf } from '../base/text.js';
import type { Offer, OfferedItem, OfferedPlugin } from '../commands/shared/offer.js';
import type { Line, Output } from './output.js';
import { describeParts } from './print-report.js';
import { type SkillRow, skillTable } from './skill-table.js';

/** A few words on what a plugin holds, or on where it is. */
export function pluginContents(plugin: OfferedPlugin): string {
  if (plugin.refusal) return `refused: ${plugin.refusal}`;
  if (plugin.tokens > 0) return `${describeParts(plugin)}; ${countOf(plugin.tokens, 'token')}`;
  if (plugin.notInstalled.length > 0) return `only ${plugin.notInstalled.join(', ')}`;
  if (plugin.dependencies.length > 0) return `needs ${plugin.dependencies.join(', ')}`;
  return plugin.repository ? `in ${plugin.repository}` : 'nothing to install';
}

function rowOf({ name, category, description, tokens, unpublished }: OfferedItem, heading = category): SkillRow {
  const size = countOf(tokens, 'token');
  return { name, category: heading, text: description, note: unpublished ? `${size}; ${unpublished}` : size };
}

function pluginDetails(plugin: OfferedPlugin, out: Output): Line[] {
  const { name, description, skills, commands, subagents, notInstalled, dependencies } = plugin;
  const rows = Object.entries({ Skills: skills, Workflows: commands, 'Sub-agents': subagents }).flatMap(
    ([heading, items]) => items.map((item) => rowOf(item, heading)),
  );
  return [
    [
      ['bold', name],
      ['dim', `  ${pluginContents(plugin)}`],
    ],
    ...(description ? [description] : []),
    ...skillTable(rows, out),
    ...(dependencies.length > 0 ? [`It needs the plugins ${dependencies.join(', ')}.`] : []),
    ...(notInstalled.length > 0 ? [`Not installed: ${notInstalled.join(', ')}.`] : []),
  ];
}

function overview({ source, plugins, skills }: Offer, out: Output): Line[] {
  const published = skills.filter(({ unpublished }) => !unpublished);
  const unpublished = skills.filter((skill) => skill.unpublished);
  const pluginRows = plugins.map((plugin) => ({
    name: plugin.name,
    category: 'Plugins',
    text: plugin.description,
    note: pluginContents(plugin),
  }));
  const tokens = countOf(
    sum(published, (skill) => skill.tokens),
    'token',
  );
  const offered = [
    ...(published.length > 0 || plugins.length === 0
      ? [`${countOf(published.length, 'skill')} of about ${tokens}`]
      : []),
    ...(plugins.length > 0 ? [countOf(plugins.length, 'plugin')] : []),
  ];
  const leftOut = unpublished.length > 0 ? ` It does not publish ${unpublished.length} more.` : '';
  return [
    ...skillTable(pluginRows, out),
    ...skillTable(
      published.map((skill) => rowOf(skill, plugins.length > 0 ? `Skills of ${skill.category}` : skill.category)),
      out,
    ),
    ...skillTable(
      unpublished.map((skill) => rowOf(skill, 'Left out unless named')),
      out,
    ),
    `${source} offers ${offered.join(', and ')}.${leftOut}`,
    [
      [
        'dim',
        `\`--skill <name>\` takes a skill.${plugins.length > 0 ? ' `--plugin <name>` takes a plugin, and with `--list` shows its parts.' : ''}`,
      ],
    ],
  ];
}

/** Prints a whole source, or the parts of the plugins that were named. */
export function printOffer(offer: Offer, out: Output): void {
  out.result(offer, () =>
    offer.scope === 'plugins' ? offer.plugins.flatMap((plugin) => pluginDetails(plugin, out)) : overview(offer, out),
  );
}
