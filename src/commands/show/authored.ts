import { openAuthoredFolder } from '../../authoring/authored-folder.js';
import { findAuthoredSkill } from '../../authoring/preview.js';
import { SkillsError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { type OfferedText, textOf } from './offered.js';

/** Reads a skill of the registry in a folder. Where there is none of that name, it gives the error to throw. */
export async function showAuthored(root: string, name: string): Promise<OfferedText | SkillsError> {
  const authoredFolder = await openAuthoredFolder(root);
  const skill = findAuthoredSkill(authoredFolder, name);
  if (!skill) {
    const names = authoredFolder.skills.map((other) => other.name);
    const hint = `${didYouMean(name, names)}\`skills match --prompt <text>\` finds skills by their subject.`;
    return new SkillsError('skill_not_found', `no skill of this registry is called "${name}"`, hint);
  }
  const { file, parsed } = skill;
  if (parsed instanceof SkillsError) throw new SkillsError(parsed.code, `${file}: ${parsed.message}`, parsed.hint);
  return textOf(skill.name, 'this registry', file, parsed);
}
