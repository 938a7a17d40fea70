import type { LoadedProject } from '../project/load.js';
import { requirementRefusal } from '../project/policy.js';
import { presetSettings } from '../project/presets/inherit.js';
import type { SourceAccess } from '../sources/snapshot.js';
import { resolveRequests } from './resolve/resolve-requests.js';
import { lockedRevisions } from './resolve/resolve-sources.js';
import { findCandidates } from './select/candidates.js';
import { assignNames } from './select/naming.js';
import type { Selection } from './select/select.js';

/**
 * Refuses another skill under the name of one that a preset both installs and requires. To see what the preset installs,
 * its sources have to be opened, which is done only if the name is given by `rename` or by a source of the project's.
 */
export async function checkRequiredStandIns(
  { skills }: Selection,
  loaded: LoadedProject,
  access: SourceAccess,
): Promise<void> {
  const { project, configText, presets, config, lock } = loaded;
  const rules = config.policy.require.filter(({ preset }) => preset !== undefined);
  if (rules.length === 0) return;
  const inherited = presetSettings(project, configText, presets);
  const doubtful = rules.flatMap((rule) => {
    const skill = skills.find(({ name }) => name === rule.text);
    const isFromPreset = inherited.requests.some(({ address }) => address.id === skill?.request.address.id);
    return skill && (skill.renamed || !isFromPreset) ? { rule, skill } : [];
  });
  if (doubtful.length === 0) return;

  const input = { ...loaded, config: { ...config, ...inherited } };
  const { resolved } = await resolveRequests(inherited.requests, lockedRevisions(lock), input, access);
  const { named } = assignNames(
    findCandidates(resolved, inherited.disabledCategories, new Map()).candidates,
    new Map(),
  );
  for (const { rule, skill } of doubtful) {
    const meant = named.find(({ name }) => name === rule.text);
    if (!meant || meant.identity === skill.identity) continue;
    const problem = `${skill.artifact.path} of ${skill.request.address.label} takes the place of the one from ${meant.request.address.label}`;
    throw requirementRefusal(rule, problem, "keep the preset's skill, and give the other one another name");
  }
}
