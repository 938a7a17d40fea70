import { CommanderError } from 'commander';
import { messageOf, SkillsError, systemCode } from '../base/errors.js';
import { userFolderHint } from '../base/user-folders.js';

/** The hint for a system error in the user's cache, state or config folder, such as an unwritable home causes. */
function hintForPathOf(error: unknown): string | undefined {
  const path = (error as NodeJS.ErrnoException | undefined)?.path;
  return typeof path === 'string' ? userFolderHint(path) : undefined;
}

/** These remove or replace files, so a guess at what the user meant never leads to one. */
const NEVER_SUGGESTED = ['uninstall', 'remove', 'rm', 'restore', '--force'];

/** What we call the commands and flags of other package managers that are too far from ours to be taken for a misspelling. */
const OUR_WORDS = new Map([
  ['ci', 'sync --locked'],
  ['up', 'update'],
  ['info', 'show'],
  ['version', '--version'],
  ['-v', '--version'],
  ['--frozen', '--locked'],
  ['--frozen-lockfile', '--locked'],
  ['--immutable', '--locked'],
]);

/** Commander puts its suggestions on a second line, as in "(Did you mean one of add, audit?)". */
function questionFor(suggestionLine: string): string {
  const names = /mean (?:one of )?(.*)\?/.exec(suggestionLine)?.[1]?.split(', ') ?? [];
  const harmless = names.filter((name) => !NEVER_SUGGESTED.includes(name));
  return harmless.length > 0 ? `did you mean ${harmless.join(' or ')}? ` : '';
}

/** Explains the mistakes that the habits of other package managers lead to. */
function habitHint({ code, message }: CommanderError, commandLine: string): string {
  const ours = code.startsWith('commander.unknown') && OUR_WORDS.get(/'(.*?)'/.exec(message)?.[1] ?? '');
  if (ours) return `did you mean ${ours}? `;
  if (code === 'commander.excessArguments' && commandLine === 'skills uninstall')
    return '`skills remove <name>` takes out one skill. ';
  if (code === 'commander.missingArgument' && commandLine === 'skills add')
    return 'write the source before the flags. ';
  return '';
}

function usageError(error: CommanderError, commandLine: string): SkillsError {
  const [message = '', suggestion = ''] = error.message.replace(/^error: /, '').split('\n');
  const advice = habitHint(error, commandLine) || questionFor(suggestion);
  return new SkillsError('usage', message, `${advice}\`${commandLine} --help\` shows the usage.`);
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
