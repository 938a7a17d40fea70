import { matchesSkill } from '../../model/skill-pattern.js';
import type { SourceSkill } from '../contents.js';

/** Whether a request for a whole source takes this skill. */
export function isTakenByDefault({ unpublished, isRetained }: SourceSkill): boolean {
  return unpublished === undefined || isRetained === true;
}

function narrowed<T>(matches: readonly T[], isBetter: (match: T) => boolean): T[] {
  const better = matches.filter(isBetter);
  return better.length > 0 ? better : [...matches];
}

/** In a source, "navigation" means the skill of that very name, if there is one, and not "react-navigation" too. */
export function exactMatches<T>(text: string, matches: readonly T[], skillOf: (match: T) => SourceSkill): T[] {
  return narrowed(matches, (match) => skillOf(match).name === text);
}

/** A name or a glob means unpublished skills only if it matches no published one. */
export function preferredMatches<T>(matches: readonly T[], skillOf: (match: T) => SourceSkill): T[] {
  return narrowed(matches, (match) => isTakenByDefault(skillOf(match)));
}

/** The skills that a name, a path or a glob means in a source. */
export function skillsCalled<T extends SourceSkill>(text: string, offered: readonly T[]): T[] {
  const itself = (skill: T): T => skill;
  const matches = offered.filter((skill) => matchesSkill(text, skill));
  return preferredMatches(exactMatches(text, matches, itself), itself);
}
