import { CommanderError } from 'commander';
import { systemCode } from '../base/errors.js';
import { explainError } from './explain-error.js';
import { Output } from './output.js';
import { buildProgram, type Dispatch } from './program.js';

async function main(): Promise<void> {
  const argv = process.argv.slice(2);
  // A usage error comes before the flags are parsed, and must honour --json all the same.
  let out = new Output({ json: argv.includes('--json'), verbose: argv.includes('--verbose') });
  const dispatch: Dispatch = async (spec, { args, flags, givenFlags }) => {
    out = new Output(flags);
    const result = await spec.run({
      args,
      flags: { ...flags, progress: out.progress },
      givenFlags,
      out,
      program: () => buildProgram(dispatch),
    });
    if (result !== true) process.exitCode = result === false ? 1 : result;
    if (spec.exitsImmediately) {
      await out.flush();
      process.exit();
    }
  };
  const program = buildProgram(dispatch, argv[0]);
  try {
    if (argv.length === 0) program.help();
    await program.parseAsync(argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv, { from: 'user' });
  } catch (error) {
    // Commander also throws after it has printed the help or the version.
    if (error instanceof CommanderError && (error.exitCode === 0 || error.code === 'commander.help')) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    const command = program.commands.find((candidate) =>
      [candidate.name(), ...candidate.aliases()].some((name) => argv.includes(name)),
    );
    const failure = explainError(error, command ? `skills ${command.name()}` : 'skills');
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
