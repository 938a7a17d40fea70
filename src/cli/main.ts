import { CommanderError } from 'commander';
import { messageOf, SkillsError, systemCode } from '../base/errors.js';
import { Output } from './output.js';
import { buildProgram, type Dispatch } from './program.js';

function explain(error: unknown, command: string): SkillsError {
  if (error instanceof SkillsError) return error;
  if (error instanceof CommanderError) {
    const [message = '', suggestion] = error.message.replace(/^error: /, '').split('\n');
    const question = suggestion ? `${suggestion.slice(1, -1).replace('Did', 'did')} ` : '';
    return new SkillsError('usage', message, `${question}\`${command} --help\` shows the usage.`);
  }
  if (/^E[A-Z]+$/.test(systemCode(error) ?? ''))
    return new SkillsError('io_failure', messageOf(error), 'check the permissions and the free space.', error);
  return new SkillsError(
    'internal',
    messageOf(error),
    'this is a fault in skillsrc. Please report it with the output of --verbose.',
    error,
  );
}

async function main(): Promise<void> {
  const words = process.argv.slice(2);
  let out = new Output({ json: words.includes('--json'), verbose: words.includes('--verbose') });
  const dispatch: Dispatch = async (spec, args, flags) => {
    out = new Output(flags);
    if (!(await spec.run({ args, flags, out, program: () => buildProgram(dispatch) }))) process.exitCode = 1;
    if (spec.endsAtOnce) await out.flush().then(() => process.exit());
  };
  const program = buildProgram(dispatch, words[0]);
  try {
    if (words.length === 0) program.help();
    await program.parseAsync(words[0] === 'help' ? [...words.slice(1), '--help'] : words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && (error.exitCode === 0 || error.code === 'commander.help')) {
      process.exitCode = error.exitCode && 2;
      return;
    }
    const command = program.commands.find((candidate) => words.includes(candidate.name()));
    const failure = explain(error, command ? `skills ${command.name()}` : 'skills');
    out.failure(failure);
    process.exitCode = failure.exitCode;
  } finally {
    out.stopSpinner();
  }
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => {
  if (systemCode(error) !== 'EPIPE') throw error;
});

void main();
