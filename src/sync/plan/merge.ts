import { merge } from 'node-diff3';
import { resultOrError, SkillsError } from '../../base/errors.js';
import { nameOf } from '../../base/paths.js';
import { isBinary, lineEndOf, toLf } from '../../base/text.js';
import { parseSkill, SKILL_FILE } from '../../model/skill.js';

/** Merges the user's and the source's changes to a text file, with the user's line ends. A conflict gives `undefined`. */
export function mergeText(base: Buffer, mine: Buffer, theirs: Buffer): Buffer | undefined {
  if ([base, mine, theirs].some(isBinary)) return undefined;
  // Latin-1 maps each byte to one character, so text in any encoding passes through unchanged.
  const linesOf = (bytes: Buffer): string[] => toLf(bytes.toString('latin1')).split('\n');
  const { conflict, result } = merge(linesOf(mine), linesOf(base), linesOf(theirs), { excludeFalseConflicts: true });
  return conflict ? undefined : Buffer.from(result.join(lineEndOf(mine.toString('latin1'))), 'latin1');
}

function flawCount(skillFile: Buffer): number {
  const parsed = resultOrError(() => parseSkill(skillFile));
  return parsed instanceof SkillsError ? Infinity : parsed.info.flaws.length;
}

/** Two sound changes can add up to front matter that agents refuse, as when both add one key. That is a conflict too. */
export function mergeFile(path: string, base: Buffer, mine: Buffer, theirs: Buffer): Buffer | undefined {
  const merged = mergeText(base, mine, theirs);
  return merged && nameOf(path) === SKILL_FILE && flawCount(merged) > flawCount(mine) ? undefined : merged;
}
