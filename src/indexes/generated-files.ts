import { nameOf } from '../base/paths.js';
import { GENERATED_SIGN } from './category-index.js';
import { SKILL_INDEX_FILE } from './skill-index.js';

/** The note with which the agent-skills-standard tool starts its indexes, which ours replace. */
const FOREIGN_NOTE = '<!-- AUTO-GENERATED from SKILL.md';

/** Whether an index file was written by a tool, and not by the user. */
export function looksGenerated(path: string, bytes: Buffer): boolean {
  const start = bytes.toString('utf8', 0, 200);
  const signs = nameOf(path) === SKILL_INDEX_FILE ? ['"totalSkills"'] : [GENERATED_SIGN, FOREIGN_NOTE];
  return signs.some((sign) => start.includes(sign));
}
