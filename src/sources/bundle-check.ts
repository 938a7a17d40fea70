import { sum } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { enforceLimit } from '../base/limits.js';
import { ancestorsOf, foldPath, pathProblem } from '../base/paths.js';
import { SKILL_FILE } from '../model/skill.js';
import type { Bundle } from './contents.js';

/** Describes a link that is left after `followLinks`, because it dangles, loops or leaves its source. */
export function describeBrokenLink(path: string): string {
  return `${path} is a link that leads to no file inside its source`;
}

function brokenLinkError(path: string): SkillsError {
  return new SkillsError('symlink_refused', describeBrokenLink(path));
}

/** Refuses a bundle with any such link, as release 0.1.0 did. */
export function requireNoBrokenLinks({ files }: Bundle): void {
  for (const [path, { kind }] of files) if (kind === 'link') throw brokenLinkError(path);
}

/**
 * Refuses a bundle whose paths could not be written safely on every platform. It needs only the listing, not the files.
 */
export function requireSafePaths({ path: bundlePath, files }: Bundle): void {
  enforceLimit('skillFiles', files.size, 'it');
  const bundleDepth = bundlePath.split('/').length;
  const spellings = new Map<string, string>();
  const requireOneSpelling = (name: string, spelling: string): void => {
    const folded = foldPath(name);
    const other = spellings.get(folded);
    if (other === spelling) return;
    if (other) throw new SkillsError('path_unsafe', `${other} and ${spelling} are one name on a case-insensitive disk`);
    spellings.set(folded, spelling);
  };
  files.forEach(({ kind }, path) => {
    if (kind === 'link' && path === SKILL_FILE) throw brokenLinkError(path);
    // Any other link that remains is skipped, so its path is never written.
    if (kind === 'link') return;
    const problem = pathProblem(path);
    if (problem) throw new SkillsError('path_unsafe', `the path ${JSON.stringify(path)} ${problem}`);
    const folders = ancestorsOf(path);
    enforceLimit('sourceDepth', folders.length + bundleDepth, path);
    requireOneSpelling(path, path);
    for (const folder of folders) requireOneSpelling(folder, `${folder}/`);
  });
}

/** Refuses a bundle that is too large before any of it is read. Its entries must have been measured. */
export function requireSizeLimits({ files }: Bundle): void {
  for (const [path, { size = 0 }] of files) enforceLimit(path === SKILL_FILE ? 'skillFile' : 'file', size, path);
  const totalBytes = sum(files.values(), ({ size = 0 }) => size);
  enforceLimit('skillBytes', totalBytes, 'it');
}
