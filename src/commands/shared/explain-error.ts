import { messageOf, SkillsError, systemCode } from '../../base/errors.js';
import { userFolderHint } from '../../base/user-folders.js';

/** The hint for a system error in the user's cache, state or config folder, such as an unwritable home causes. */
function hintForPathOf(error: unknown): string | undefined {
  const path = (error as NodeJS.ErrnoException | undefined)?.path;
  return typeof path === 'string' ? userFolderHint(path) : undefined;
}

/** Turns whatever a command threw into an error with a code and a hint. */
export function explainError(error: unknown): SkillsError {
  if (error instanceof SkillsError) {
    const hint = hintForPathOf(error.cause);
    return hint ? new SkillsError(error.code, error.message, hint, error.cause) : error;
  }
  if (/^E[A-Z]+$/.test(systemCode(error) ?? ''))
    return new SkillsError('io_failure', messageOf(error), hintForPathOf(error), error);
  const hint = 'this is a fault in skillsrc. Please report it with the output of --verbose.';
  return new SkillsError('internal', messageOf(error), hint, error);
}
