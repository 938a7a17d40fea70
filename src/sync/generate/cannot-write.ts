import type { Disk } from '../../base/disk.js';
import { SkillsError } from '../../base/errors.js';
import { parentOf } from '../../base/paths.js';

/** Refuses to create a file where a folder or a link stands, or below something that is not a folder. */
export function requireRoomForFile(path: string, disk: Disk): void {
  if (disk.kind(path) === 'missing' && !disk.obstacle(parentOf(path))) return;
  const message = `cannot write ${path}: something that is not a file is in its way`;
  throw new SkillsError('write_failed', message, 'move it, then try again.');
}

/** The error for a settings file that is not in a form which can be edited safely. */
export function cannotEdit(file: string, reason: string): SkillsError {
  return new SkillsError('file_unreadable', `cannot edit ${file}: ${reason}`, 'correct it, then try again.');
}
