import { groupBy, sortBy, unique } from '../base/collections.js';
import type { Catalog, IndexedSkill } from '../indexes/catalog.js';

export interface Collision {
  readonly kind: 'keyword' | 'glob';
  readonly trigger: string;
  readonly skills: readonly IndexedSkill[];
}

const MAX_SKILLS_PER_TRIGGER = 3;

/**
 * Triggers that too many skills claim to single out any. Parallel categories rightly share words such as "mock",
 * so across the registry twice as many may.
 */
export function findCollisions({ skills }: Catalog, most: number = MAX_SKILLS_PER_TRIGGER): Collision[] {
  const claims = skills.flatMap((skill) => [
    ...unique(skill.info.triggers.keywords.map((keyword) => keyword.toLowerCase())).map((trigger) => ({
      kind: 'keyword' as const,
      trigger,
      skill,
    })),
    ...skill.globs.map((trigger) => ({ kind: 'glob' as const, trigger, skill })),
  ]);
  const groups = sortBy(
    groupBy(claims, ({ kind, trigger }) => `${kind} ${trigger}`),
    ([key]) => key,
  );
  return groups.flatMap(([, group]) => {
    const crowded = [...groupBy(group, ({ skill }) => skill.category).values()]
      .filter((members) => members.length > most)
      .flat();
    const claimants = group.length > 2 * most ? group : crowded;
    return claimants.length > 0
      ? { kind: group[0].kind, trigger: group[0].trigger, skills: claimants.map(({ skill }) => skill) }
      : [];
  });
}
