import { skillFinder } from '../model/routing.js';
import { createMatchIndex } from '../routing/match-index/create.js';
import type { MatchIndex } from '../routing/types.js';
import { type AuthoredFolder, type AuthoredSkill, parsedSkills } from './authored-folder.js';

// This file lets `match`, `show` and `eval` see a registry as a project would that had installed all of it.

/** With `ignoresGates`, the result does not depend on this machine. */
export function matchIndexOf({ disk, skills, catalog }: AuthoredFolder, { ignoresGates = false } = {}): MatchIndex {
  const parsedByName = new Map(parsedSkills(skills).map(({ name, parsed }) => [name, parsed]));
  return createMatchIndex(disk.root, catalog, (name) => {
    const parsed = parsedByName.get(name);
    const frontmatter = (!ignoresGates && parsed?.frontMatter.data) || {};
    return { scope: 'repo', frontmatter, markdown: parsed?.body ?? '' };
  });
}

/** Finds a skill by its name, by `category/name`, or by its path in the registry. */
export function findAuthoredSkill({ skills }: AuthoredFolder, id: string): AuthoredSkill | undefined {
  const path = id.replace(/^\.\/|\/$/g, '');
  return (
    skillFinder(skills)(id) ??
    skills.find((skill) => [skill.path, skill.file, `${skill.category}-${skill.folder}`].includes(path))
  );
}
