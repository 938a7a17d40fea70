import { groupBy } from '../../base/collections.js';
import type { Notice } from '../../base/errors.js';
import { countOf } from '../../base/text.js';
import type { SkillInfo } from '../../model/skill.js';
import type { Lock } from '../../project/lock/lock.js';
import { UNPUBLISHED_REASONS } from '../../sources/discovery/unpublished.js';
import type { Candidate } from './candidates.js';

// A skill is withheld if a request covers it, but its author does not publish it and the config does not name it.

/** A registry's front matter is read only once its categories are chosen, so discovery cannot tell its internal skills. */
export function isInternalToRegistry(
  { artifact, snapshot, plugin, isIncludedByName }: Candidate,
  info: SkillInfo | undefined,
): boolean {
  const isAskedFor = artifact.isRetained || isIncludedByName || plugin !== undefined;
  return snapshot.contents.metadata !== undefined && info?.isInternal === true && !isAskedFor;
}

export function reasonToWithhold({ artifact }: Candidate): string {
  return UNPUBLISHED_REASONS[artifact.unpublished ?? 'internal'];
}

/** Counts each source's withheld skills, in a run that moves that source or takes new skills from it. */
export function withheldNotices(
  withheld: readonly Candidate[],
  selected: readonly (Candidate & { readonly name: string })[],
  lock: Lock,
): Notice[] {
  const missing = withheld.filter(({ artifact }) => artifact.unpublished !== 'inside-root');
  return [...groupBy(missing, ({ snapshot }) => snapshot)].flatMap(([snapshot, skills]): Notice[] => {
    const locked = lock.sources.get(snapshot.key);
    const hasNewSkills = selected.some((skill) => skill.snapshot === snapshot && !lock.skills.has(skill.name));
    if (locked && locked.commit === snapshot.revision.commit && !hasNewSkills) return [];
    const message = `Left out ${countOf(skills.length, 'skill')} that ${snapshot.address.label} does not publish; \`skills list --available\` says why.`;
    return [{ level: 'info', code: 'unpublished', message }];
  });
}
