import { displayPath } from '../../base/paths.js';
import type { Inventory } from '../../loader/types.js';
import { loadNearestOrEmpty } from '../../project/load.js';
import type { ProjectOptions } from '../../project/locate.js';
import { withPersonalLock } from '../../project/personal.js';
import { readAllScopes, type ScopedEntry } from '../../scopes/all-scopes.js';
import { gateFailure } from '../../scopes/availability.js';
import { scopesOf } from '../../scopes/command-scopes.js';
import type { Scope } from '../../scopes/types.js';
import { type ListedSkill, toListedSkill } from './installed.js';

export interface ScopedSkill extends ListedSkill {
  readonly scope: Scope;
  readonly available: boolean;
  readonly unavailableReason?: string;
}

/** Lists the skills of every scope, with those that they shadow and those that cannot be read. */
export async function listAll(options: ProjectOptions): Promise<Omit<Inventory, 'skills'> & { skills: ScopedSkill[] }> {
  const loaded = withPersonalLock(loadNearestOrEmpty(options));
  const scopes = scopesOf(loaded);
  const { catalog, entries, shadowed, errors } = await readAllScopes(loaded, scopes);
  const skills = catalog.categories
    .flatMap((category) => category.skills)
    .map((skill): ScopedSkill => {
      const { searchFolder, header } = (entries.get(skill.name) as ScopedEntry).entry;
      const { config } = searchFolder.scope === 'user' ? (scopes.userWide ?? loaded) : loaded;
      const unavailableReason = gateFailure(header.gates, { env: process.env });
      return {
        ...toListedSkill(skill, config),
        scope: searchFolder.scope,
        available: !unavailableReason,
        unavailableReason,
      };
    });
  const shown = (path: string): string => displayPath(loaded.project.root, path);
  return {
    skills,
    shadowed: shadowed.map((event) => ({
      ...event,
      winnerPath: shown(event.winnerPath),
      shadowedPath: shown(event.shadowedPath),
    })),
    errors: errors.map((error) => ({ ...error, path: shown(error.path) })),
  };
}
