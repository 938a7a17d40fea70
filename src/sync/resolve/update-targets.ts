import { type Notice, SkillsError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { firstFew } from '../../base/text.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import type { LoadedProject } from '../../project/load.js';
import { parseSourceKey } from '../../project/lock/lock.js';
import { pinnableNamesOf, requestOfLocked } from '../../project/lock/request-of.js';
import { isPresetUpdated, isUpdated, type UpdateTargets, withMarketplaces } from './update.js';

type Input = Pick<LoadedProject, 'project' | 'config' | 'lock'>;

/** Whether a name is that of a category, a source, a plugin or a preset of the config. */
function namesGroup(name: string, { config: { requests, presets }, lock }: Input): boolean {
  const isImplied = lock.categories.has(name) && requests.some((request) => request.name === ALL_CATEGORIES);
  return (
    isImplied ||
    requests.some((request) => isUpdated(request, [name])) ||
    presets.some((preset) => isPresetUpdated(preset, [name]))
  );
}

export function isUpdateTarget(name: string, input: Input): boolean {
  return (
    input.lock.skills.has(name) ||
    withMarketplaces([name], input.config, input.lock).some((target) => namesGroup(target, input))
  );
}

function unknownTarget(name: string, { project, config, lock }: Input): SkillsError {
  const known = [...lock.categories.keys(), ...config.requests.map((request) => request.name), ...lock.skills.keys()];
  const message = `"${name}" is no skill, category, source or preset of ${project.config}`;
  return new SkillsError('usage', message, `${didYouMean(name, known)}\`skills outdated\` shows what can be updated.`);
}

function isPinned(name: string, { config, lock }: Omit<Input, 'project'>): boolean {
  return config.pins.some((pin) => pinnableNamesOf(name, config.requests, lock).includes(pin.name));
}

/**
 * The category or source that must be updated in order to update a skill. It is `undefined` if the skill is pinned, or
 * follows a branch and can be updated alone.
 */
function groupThatMovesWith(name: string, { config, lock }: Input): { target: string; others: string[] } | undefined {
  const { source = '', category = '' } = lock.skills.get(name) ?? {};
  const request = requestOfLocked(name, config.requests, lock);
  if (!request || isPinned(name, { config, lock })) return undefined;
  const others = [...lock.skills.keys()].filter(
    (other) => other !== name && requestOfLocked(other, config.requests, lock) === request,
  );
  const canMoveAlone = lock.sources.get(source)?.branch && parseSourceKey(source).id === request.address.id;
  if (canMoveAlone && others.length > 0) return undefined;
  return { target: request.name === ALL_CATEGORIES ? category : request.name, others };
}

function pinNotices(names: readonly string[], { config, lock }: Input): Notice[] {
  const covers = (pinned: string, name: string): boolean =>
    pinnableNamesOf(name, config.requests, lock).includes(pinned);
  const pins = config.pins.filter((pin) => names.length === 0 || names.some((name) => covers(pin.name, name)));
  if (pins.length === 0) return [];
  const message = `An update does not move these pins: ${firstFew(pins.map(({ name }) => name))}. \`skills unpin\` removes a pin.`;
  return [{ level: 'info', code: 'pinned', message }];
}

/** Sorts the names given to `update` into the categories and sources that move, and the skills that move on their own. */
export function readUpdateTargets(
  names: readonly string[],
  input: Input,
  isKnownElsewhere: (name: string) => boolean,
): { targets: UpdateTargets; skills: string[]; notices: Notice[] } {
  const skills: string[] = [];
  const notices = pinNotices(names, input);
  const targets = withMarketplaces(names, input.config, input.lock).map((name) => {
    if (namesGroup(name, input)) return name;
    if (!input.lock.skills.has(name)) {
      if (isKnownElsewhere(name)) return name;
      throw unknownTarget(name, input);
    }
    const group = groupThatMovesWith(name, input);
    if (!group && !isPinned(name, input)) skills.push(name);
    if (group?.others.length) {
      const message = `${name} has no version of its own, and moves only with all of ${group.target}.`;
      notices.push({ level: 'info', code: 'ref_moved', message });
    }
    return group?.target ?? name;
  });
  return { targets, skills, notices };
}
