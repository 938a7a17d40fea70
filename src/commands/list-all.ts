import { sortBy } from '../base/collections.js';
import { shownPath } from '../base/paths.js';
import { SkillLoader } from '../loader/skill-loader.js';
import type { Inventory, Scope } from '../loader/types.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import { openMatchIndex } from '../routing/match-index.js';
import { scopesOf } from '../routing/scopes.js';
import { type ListedSkill, sourceLabel } from './list.js';

export interface ScopedSkill extends ListedSkill {
  readonly scope: Scope;
  readonly available: boolean;
  readonly unavailableReason?: string;
}

/** The skills of every scope, with those that they shadow and those that cannot be read. */
export async function listAll(options: ProjectOptions): Promise<Omit<Inventory, 'skills'> & { skills: ScopedSkill[] }> {
  const loaded = loadNearestOrEmpty(options);
  const inventory = await new SkillLoader({ paths: scopesOf(loaded) }).initialize();
  const metadata = new Map(inventory.skills.map((skill) => [skill.id, skill]));
  const shown = (path: string): string => shownPath(loaded.project.root, path);
  const skills = (await openMatchIndex(options)).skills.map(
    ({ name, category, description, path, tier, tokens, scope }) => {
      const { available = true, unavailableReason } = metadata.get(name) ?? {};
      const source = sourceLabel(scope === 'repo' ? loaded.lock.skills.get(name)?.source : undefined, loaded.config);
      return { name, category, description, path, tier, source, tokens, scope, available, unavailableReason };
    },
  );
  return {
    skills: sortBy(skills, ({ category, name }) => `${category} ${name}`),
    shadowed: inventory.shadowed.map((event) => ({
      ...event,
      winnerPath: shown(event.winnerPath),
      shadowedPath: shown(event.shadowedPath),
    })),
    errors: inventory.errors.map((error) => ({ ...error, path: shown(error.path) })),
  };
}
