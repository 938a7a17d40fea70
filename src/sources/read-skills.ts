import { resultOrError, SkillsError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { type ParsedSkill, parseSkill, SKILL_FILE } from '../model/skill.js';
import type { Bundle } from './contents.js';
import type { BlobLoader, TreeEntry } from './tree.js';

/** Reads the `SKILL.md` of each skill, and none of its other files. A skill whose file cannot be read is left out. */
export async function readSkillFiles<T extends Bundle>(
  skills: readonly T[],
  blobs: BlobLoader,
): Promise<Map<T, ParsedSkill>> {
  const entryOf = (skill: T): TreeEntry => skill.files.get(SKILL_FILE) as TreeEntry;
  await blobs.measure(skills.map(entryOf));
  const readable = skills.filter(
    (skill) => entryOf(skill).kind === 'file' && (entryOf(skill).size ?? 0) <= LIMITS.skillFile.max,
  );
  await blobs.load(readable.map(entryOf));
  const parsedSkills = new Map<T, ParsedSkill>();
  for (const skill of readable) {
    const parsed = resultOrError(() => parseSkill(blobs.get(entryOf(skill))));
    if (!(parsed instanceof SkillsError)) parsedSkills.set(skill, parsed);
  }
  return parsedSkills;
}
