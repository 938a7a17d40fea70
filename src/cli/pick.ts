import { countOf } from '../base/text.js';
import type { Choice } from '../commands/add/addition.js';
import type { Offer, OfferedItem } from '../commands/shared/offer.js';
import { pluginContents } from './print-offer.js';
import { confirm, type Option, selectMany } from './questions.js';

const PLUGIN_PREFIX = 'plugin:';

/** Each plugin is followed by its skills. A skill's row repeats its plugin's name, so that a search finds the whole group. */
function optionsOf({ plugins, skills }: Offer): Option[] {
  const unlisted = new Map(skills.map((skill) => [skill.name, skill]));
  const skillOption = ({ name, description, unpublished }: OfferedItem, label = name): Option => {
    unlisted.delete(name);
    return { value: name, label, hint: unpublished ? `left out by default: ${unpublished}` : description };
  };
  const groups = plugins
    .filter(({ refusal }) => !refusal)
    .flatMap((plugin) => [
      {
        value: PLUGIN_PREFIX + plugin.name,
        label: `${plugin.name} (whole plugin)`,
        hint: `${pluginContents(plugin)}. ${plugin.description}`,
      },
      ...plugin.skills
        .filter(({ name }) => unlisted.has(name))
        .map((skill) => skillOption(skill, `  ${plugin.name} / ${skill.name}`)),
    ]);
  const others = [...unlisted.values()].toSorted(
    (a, b) => Number(Boolean(a.unpublished)) - Number(Boolean(b.unpublished)),
  );
  return [...groups, ...others.map((skill) => skillOption(skill))];
}

/**
 * Asks which skills and plugins of a source to install. It first offers to take every skill, unless a plugin has
 * workflows or sub-agents, or lies in another repository.
 */
export async function pickFromOffer(offer: Offer): Promise<Choice> {
  const published = offer.skills.filter(({ unpublished }) => !unpublished);
  const question = `${offer.source} has ${countOf(published.length, 'skill')}. Take them all?`;
  const hasOtherParts = offer.plugins.some(
    ({ commands, subagents, repository }) => repository || commands.length + subagents.length > 0,
  );
  if (published.length > 0 && !hasOtherParts && (await confirm(question))) return {};

  const message = offer.plugins.length > 0 ? `Which plugins or skills of ${offer.source}?` : 'Which skills?';
  const values = await selectMany(message, optionsOf(offer), { isRequired: true, isSearchable: true });
  const plugins = values
    .filter((value) => value.startsWith(PLUGIN_PREFIX))
    .map((value) => value.slice(PLUGIN_PREFIX.length));
  const skills = values.filter((value) => !value.startsWith(PLUGIN_PREFIX));
  return { plugins: plugins.length > 0 ? plugins : undefined, skills: skills.length > 0 ? skills : undefined };
}
