import type { CommanderError } from 'commander';
import { SkillsError } from '../base/errors.js';

/** A guess at what the user meant never leads to something that removes or replaces files. Every hint names `--help`. */
const NEVER_SUGGESTED = ['uninstall', 'remove', 'rm', 'restore', '--force', '--help'];

/** Maps mistaken commands and flags, most of them other package managers', to what no spelling suggestion would find. */
const OUR_WORDS = new Map([
  ['ci', 'sync --locked'],
  ['up', 'update'],
  ['info', 'show'],
  ['version', '--version'],
  ['-v', '--version'],
  ['--frozen', '--locked'],
  ['--frozen-lockfile', '--locked'],
  ['--immutable', '--locked'],
  ['--keep', '`skills sync --keep`'],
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

/** Turns the parser's complaint into an error with a hint. `commandLine` is, for example, "skills sync". */
export function usageError(error: CommanderError, commandLine: string): SkillsError {
  const [message = '', suggestion = ''] = error.message.replace(/^error: /, '').split('\n');
  const advice = habitHint(error, commandLine) || questionFor(suggestion);
  return new SkillsError('usage', message, `${advice}\`${commandLine} --help\` shows the usage.`);
}
