import type { InstalledFiles } from '../../installed/files.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Config } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import { parseSourceKey } from '../../project/lock/lock.js';
import { requirementRefusal } from '../../project/policy.js';
import type { Selection } from './select.js';

/** Refuses an override of a required skill. `paths` are files that are installed, or are going to be. */
export function checkRequiredOverrides(paths: Iterable<string>, { policy }: Config, files: InstalledFiles): void {
  if (policy.require.length === 0) return;
  for (const path of paths) {
    const rule = policy.require.find(({ text }) => text === files.ownerOf(path)?.name);
    if (rule && files.isOverridden(path))
      throw requirementRefusal(rule, `\`custom_overrides\` covers ${path}`, 'take that override out');
  }
}

/** Refuses what the config alone shows to be against `policy.require`, so that nothing has to be fetched for it. */
export function checkRequiredInConfig({ config, layout, lock }: LoadedProject, files: InstalledFiles): void {
  const { policy, requests } = config;
  for (const rule of policy.require) {
    // Another source may have a skill of the same name, which a project is free to exclude.
    const sourceId = parseSourceKey(lock.skills.get(rule.text)?.source ?? '').id;
    const exclusion = requests
      .filter(({ address }) => address.id === sourceId || requests.every((other) => other.address.id === address.id))
      .flatMap(({ exclude }) => exclude)
      .find(({ text }) => text === rule.text);
    if (exclusion) throw requirementRefusal(rule, `${exclusion.where} excludes it`, 'keep the skill');
  }
  const skillFiles = policy.require.flatMap(({ text }) =>
    layout.roots.map(({ path }) => `${path}/${text}/${SKILL_FILE}`),
  );
  checkRequiredOverrides([...skillFiles, ...lock.files.keys()], config, files);
}

/** Refuses a selection that lacks a required skill. A required skill that was refused has its own error already. */
export function checkRequiredSelected({ skills, refused }: Selection, { policy }: Config): void {
  const missing = policy.require.find(({ text }) => !refused.has(text) && !skills.some(({ name }) => name === text));
  if (missing)
    throw requirementRefusal(
      missing,
      'the config does not install it',
      'keep its category or source, and do not exclude or rename it',
    );
}
