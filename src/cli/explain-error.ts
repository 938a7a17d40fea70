import { CommanderError } from 'commander';
import { messageOf, SkillsError, systemCode } from '../base/errors.js';
import { userFolderHint } from '../base/user-folders.js';

/** The hint for a system error in the user's cache, state or config folder, such as an unwritable home causes. */
function hintForPathOf(error: unknown): string | undefined {
  const path = (error as NodeJS.ErrnoException | undefined)?.path;
  return typeof path === 'string' ? userFolderHint(path) : undefined;
}

function usageError(error: CommanderError, commandLine: string): SkillsError {
  // Commander puts a suggestion on a second line, as in "(Did you mean sync?)".
  const [message = '', suggestion] = error.message.replace(/^error: /, '').split('\n');
  const question = suggestion ? `${suggestion.slice(1, -1).replace('Did', 'did')} ` : '';
  return new SkillsError('usage', message, `${question}\`${commandLine} --help\` shows the usage.`);
}

/** Turns whatever a command threw into an error with a code and a hint. `commandLine` is, for example, "skills sync". */
export function explainError(error: unknown, commandLine: string): SkillsError {
  if (error instanceof SkillsError) {
    const hint = hintForPathOf(error.cause);
    return hint ? new SkillsError(error.code, error.message, hint, error.cause) : error;
  }
  if (error instanceof CommanderError) return usageError(error, commandLine);
  if (/^E[A-Z]+$/.test(systemCode(error) ?? '')) {
    const hint = hintForPathOf(error) ?? 'check the permissions and the free space.';
    return new SkillsError('io_failure', messageOf(error), hint, error);
  }
  const hint = 'this is a fault in skillsrc. Please report it with the output of --verbose.';
  return new SkillsError('internal', messageOf(error), hint, error);
}
