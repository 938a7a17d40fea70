import type { CategorizedSkills } from './catalog.js';
import type { SkillPathOf } from './skills-page.js';

export const SKILL_INDEX_FILE = 'skill-index.json';

/** `generated` is a date from the sources and never from the clock, so that the same commit gives the same bytes. */
export function skillIndex({ skills }: CategorizedSkills, generated: string | null, locate: SkillPathOf): string {
  const entries = skills.map((skill) => {
    const { name, tier, info } = skill;
    return [
      name,
      { name, tier, path: locate(skill), fullDescription: info.description, triggers: info.triggers.keywords },
    ];
  });
  const deferredCount = skills.filter((skill) => skill.tier === 'deferred').length;
  const index = {
    generated,
    totalSkills: skills.length,
    alwaysLoadedCount: skills.length - deferredCount,
    deferredCount,
    skills: Object.fromEntries(entries),
  };
  return `${JSON.stringify(index, null, 2)}\n`;
}
