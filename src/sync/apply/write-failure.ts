import { messageOf, SkillsError, systemCode } from '../../base/errors.js';

const CAUSES: Readonly<Record<string, readonly [cause: string, hint: string]>> = {
  ENOSPC: ['the disk is full', 'free some space, then run the command again.'],
  EDQUOT: ['the disk quota is used up', 'free some space, then run the command again.'],
  EFBIG: ['the file is larger than the system allows', 'raise the limit, then run the command again.'],
  EACCES: ['permission denied', 'make it writable, then run the command again.'],
  EPERM: ['permission denied', 'make it writable, and close programs that hold it open.'],
  EBUSY: ['another program holds it open', 'close that program, then run the command again.'],
  EISDIR: ['it is a folder', 'name a file.'],
  EROFS: ['the file system is read-only', 'run the command where it can write.'],
};

export function writeFailure(path: string, error: unknown): SkillsError {
  if (error instanceof SkillsError) return error;
  const [cause, hint] = CAUSES[systemCode(error) ?? ''] ?? [messageOf(error), 'run the command again to finish.'];
  return new SkillsError('write_failed', `cannot write ${path}: ${cause}`, hint, error);
}

/** Runs some work on a path, and turns any failure into an error that names the path and says what to do. */
export function writing<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw writeFailure(path, error);
  }
}
