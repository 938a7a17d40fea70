import type { Command } from 'commander';
import { systemCode } from '../base/errors.js';
import type { CommandSpec } from './command.js';
import { sync } from './commands/sync.js';
import { Output } from './output.js';
import type { Dispatch } from './program.js';

const argv = process.argv.slice(2);
// A usage error comes before the flags are parsed, and must honour --json all the same.
let out = new Output({ json: argv.includes('--json'), verbose: argv.includes('--verbose') });

const dispatch: Dispatch = async (spec, { args, flags, givenFlags }) => {
  out = new Output(flags);
  const program = async (): Promise<Command> => (await import('./program.js')).buildProgram(dispatch);
  const result = await spec.run({ args, flags: { ...flags, progress: out.progress }, givenFlags, out, program });
  if (result !== true) process.exitCode = result === false ? 1 : result;
  if (spec.exitsImmediately) {
    await out.flush();
    process.exit();
  }
};

/**
 * An agent waits for its hook on every prompt, and most syncs have nothing to do. Without flags, neither command line
 * has anything to parse, and loading the parser would take a quarter of their time.
 */
async function commandWithoutFlags(): Promise<CommandSpec | undefined> {
  if (argv.some((word) => word.startsWith('-'))) return undefined;
  if (argv[0] === 'hook') return (await import('./commands/hook.js')).hook;
  return argv[0] === 'sync' && argv.length === 1 ? sync : undefined;
}

async function main(): Promise<void> {
  try {
    const spec = await commandWithoutFlags();
    if (spec) await dispatch(spec, { args: argv.slice(1), flags: {}, givenFlags: [] });
    else await (await import('./program.js')).parseAndRun(argv, dispatch);
  } catch (error) {
    const failure = (await import('../commands/shared/explain-error.js')).explainError(error);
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
