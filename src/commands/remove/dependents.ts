import { groupBy, uniqueBy } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { type Notice, warning } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { joinPath, nameOf } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { FoundSkill } from '../../indexes/catalog.js';
import { scanReadable } from '../../installed/scan.js';
import { isMarkdown } from '../../model/links.js';
import { SKILL_FILE } from '../../model/skill.js';
import { type CallableNames, findNeededCalls } from '../../model/skill-calls.js';
import type { LoadedProject } from '../../project/load.js';
import { parseSourceKey } from '../../project/lock/lock.js';

/** A skill that stays, and a removed one that it needs. */
interface Need {
  readonly dependent: string;
  readonly needed: FoundSkill;
  readonly verb: 'requires' | 'links to' | 'calls';
}

/** A skill's text knows a renamed sibling by the name that it has in their source. */
function namesOf({ name, sourcePath, info }: FoundSkill): string[] {
  return [name, nameOf(sourcePath ?? name), info.declaredName ?? name].map((text) => text.toLowerCase());
}

function sourceIdOf({ source }: FoundSkill): string | undefined {
  return source && parseSourceKey(source).id;
}

function namesNeededBy(skill: FoundSkill, siblings: CallableNames, { disk }: LoadedProject): [string, Need['verb']][] {
  const [folder = ''] = skill.folders;
  const files = disk.filesBelow(folder).filter((path) => isMarkdown(path) && disk.size(path) <= LIMITS.skillFile.max);
  const calls = files.flatMap((path) =>
    findNeededCalls(decode(disk.readOrEmpty(path)), path === joinPath(folder, SKILL_FILE), siblings),
  );
  const declared = (skill.info.requires ?? []).map(({ name }) => nameOf(name.toLowerCase().replace(':', '/')));
  return [
    ...declared.map((name): [string, Need['verb']] => [name, 'requires']),
    ...calls.map(({ name, kind }): [string, Need['verb']] => [name, kind === 'link' ? 'links to' : 'calls']),
  ];
}

/** A name means a skill of the dependent's own source, if that has one, and otherwise the skill installed under it. */
function skillMeant(name: string, dependent: FoundSkill, skills: readonly FoundSkill[]): FoundSkill | undefined {
  const siblings = skills.filter((skill) => sourceIdOf(skill) === sourceIdOf(dependent));
  return (
    siblings.find((skill) => skill.name === name) ??
    siblings.find((skill) => namesOf(skill).includes(name)) ??
    skills.find((skill) => skill.name === name)
  );
}

/** Warns of each installed skill, the user's own included, that needs one of those that are about to be removed. */
export function dependentWarnings(removed: ReadonlySet<string>, loaded: LoadedProject): Notice[] {
  const { skills } = scanReadable(loaded, loaded.lock).catalog;
  const sourceNames = loaded.config.requests.map(({ address }) => address.name);
  const pluginNames = [...loaded.lock.skills.values()].flatMap(({ plugin }) => plugin ?? []);
  const siblings = {
    names: new Set(skills.flatMap(namesOf)),
    plugins: new Set([...sourceNames, ...pluginNames, ...skills.map(({ category }) => category)]),
  };
  const needs = skills
    .filter(({ name }) => !removed.has(name))
    .flatMap((skill) =>
      namesNeededBy(skill, siblings, loaded).flatMap(([name, verb]): Need[] => {
        const needed = skillMeant(name, skill, skills);
        return needed && removed.has(needed.name) ? [{ dependent: skill.name, needed, verb }] : [];
      }),
    );
  return [...groupBy(needs, ({ needed }) => needed.name)].map(([name, group]) => {
    const reasons = uniqueBy(group, ({ dependent }) => dependent).map(
      ({ dependent, verb }) => `${dependent} ${verb} it`,
    );
    const hint = 'remove what needs it too, or bring it back with `skills add`.';
    return { ...warning('dependency_removed', `is still needed: ${firstFew(reasons, 5)}`, hint), name };
  });
}
