import type { Disk } from '../base/disk.js';
import { nameOf, parentOf } from '../base/paths.js';

// A personal skill's folder holds a `.gitignore` that hides all of it. Unlike a rule in `.git/info/exclude`, that holds
// for this worktree only, and no `!` rule of the project outranks it.

const NAME = '.gitignore';

export const HIDING_TEXT = '# skillsrc installed this folder for you alone, so Git is to ignore it.\n*\n';

export function hidingFileOf(folder: string): string {
  return `${folder}/${NAME}`;
}

export function hasHidingFile(folder: string, disk: Disk): boolean {
  const path = hidingFileOf(folder);
  return disk.kind(path) === 'file' && disk.read(path)?.toString() === HIDING_TEXT;
}

export function isHidingFile(path: string, disk: Disk): boolean {
  return nameOf(path) === NAME && hasHidingFile(parentOf(path), disk);
}
