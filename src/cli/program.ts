import { Command, CommanderError, Option } from 'commander';
import { VERSION } from '../base/package.js';
import { columnWidth, pad } from './columns.js';
import type { CommandSpec, Invocation } from './command.js';
import { add } from './commands/add.js';
import { audit } from './commands/audit.js';
import { cache } from './commands/cache.js';
import { completion } from './commands/completion.js';
import { context } from './commands/context.js';
import { diff } from './commands/diff.js';
import { disable, enable } from './commands/disable.js';
import { doctor } from './commands/doctor.js';
import { evaluate } from './commands/eval.js';
import { hook } from './commands/hook.js';
import { init } from './commands/init.js';
import { install } from './commands/install.js';
import { list } from './commands/list.js';
import { match } from './commands/match.js';
import { mcp } from './commands/mcp.js';
import { create } from './commands/new.js';
import { outdated } from './commands/outdated.js';
import { pin, unpin } from './commands/pin.js';
import { index } from './commands/reindex.js';
import { release } from './commands/release.js';
import { remove } from './commands/remove.js';
import { restore } from './commands/restore.js';
import { run } from './commands/run.js';
import { search } from './commands/search.js';
import { show } from './commands/show.js';
import { stats } from './commands/stats.js';
import { status } from './commands/status.js';
import { sync } from './commands/sync.js';
import { uninstall } from './commands/uninstall.js';
import { update } from './commands/update.js';
import { validate } from './commands/validate.js';
import { usageError } from './usage-error.js';

export const COMMANDS: Readonly<Record<string, readonly CommandSpec[]>> = {
  'Set up': [init, add, remove, doctor, cache, uninstall, completion],
  'Every day': [sync, install, status, diff, list, search, show, index],
  'For you alone': [disable, enable],
  'Stay current': [outdated, update, pin, unpin, restore, audit],
  'What agents see': [match, context, stats, hook, mcp, run],
  'Write and publish': [create, validate, evaluate, release],
};

const GENERAL_EXAMPLES: CommandSpec['examples'] = [
  ['skills init', 'set up this project'],
  ['skills sync', 'install what .skillsrc asks for'],
  ['skills sync --help', "show one command's flags and examples"],
];

/** Runs a command once its arguments and flags have been parsed. */
export type Dispatch = (
  spec: CommandSpec,
  parsed: Pick<Invocation<object>, 'args' | 'flags' | 'givenFlags'>,
) => Promise<void>;

function formatExamples(examples: CommandSpec['examples']): string {
  const width = columnWidth(examples.map(([command]) => command));
  const lines = examples.map(([command, help]) => `  ${pad(command, width)}${help}`.trimEnd());
  return `\nExamples:\n${lines.join('\n')}`;
}

function namesOf({ usage, aliases = [] }: CommandSpec): (string | undefined)[] {
  return [usage.split(' ')[0], ...aliases];
}

function addCommand(program: Command, spec: CommandSpec, group: string, dispatch: Dispatch): void {
  const summaryAsSentence = `${spec.summary.replace(/^./, (letter) => letter.toUpperCase())}.`;
  const command = program
    .command(spec.usage)
    .aliases(spec.aliases ?? [])
    .helpGroup(`${group}:`)
    .summary(spec.summary)
    .description(spec.description ?? summaryAsSentence)
    .allowUnknownOption(spec.allowsUnknownFlags ?? false)
    .allowExcessArguments(spec.allowsUnknownFlags ?? false)
    .addHelpText('after', formatExamples(spec.examples));
  for (const [flags, help] of spec.flags ?? []) {
    // A `<names>` flag may be repeated. It takes one word each time, so that it does not swallow the arguments.
    const isRepeatable = flags.endsWith('<names>');
    if (isRepeatable) command.option(flags, help, (value, earlier?: string[]) => [...(earlier ?? []), value]);
    else command.option(flags, help);
  }
  // Scripts pass this flag to any package manager's commands, whether or not they ask questions.
  if (!spec.allowsUnknownFlags && !command.options.some(({ long }) => long === '--yes'))
    command.addOption(new Option('-y, --yes').hideHelp());
  command.action(() => {
    const givenFlags = command.options
      .filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli')
      .flatMap(({ long }) => long ?? []);
    return dispatch(spec, { args: command.args, flags: command.optsWithGlobals(), givenFlags });
  });
}

/** Builds the parser. If `firstArgument` names a command, the others are left out, which shortens the start. */
export function buildProgram(dispatch: Dispatch, firstArgument?: string): Command {
  const program = new Command('skills')
    .description("A package manager for coding agents' skills.")
    .version(VERSION, '-V, --version', 'print the version')
    .option('--cwd <folder>', 'run as if started in this folder')
    .option('--json', 'print the result or the error as one JSON document')
    .option('-q, --quiet', 'print errors only')
    .option('--verbose', 'add a stack trace to an error')
    .helpOption('-h, --help', 'show this help')
    .helpCommand(false)
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) =>
        `${[command.name(), ...command.aliases()].join(', ')} ${command.usage().replace('[options]', '').trim()}`,
    })
    .configureOutput({ outputError: () => undefined })
    .exitOverride()
    .addHelpText('after', formatExamples(GENERAL_EXAMPLES));
  const all = Object.entries(COMMANDS).flatMap(([group, specs]) => specs.map((spec) => ({ group, spec })));
  const named = all.filter(({ spec }) => namesOf(spec).includes(firstArgument));
  for (const { group, spec } of named.length > 0 ? named : all) addCommand(program, spec, group, dispatch);
  return program;
}

/** Parses a command line, and runs the command that it names or prints the help. */
export async function parseAndRun(argv: readonly string[], dispatch: Dispatch): Promise<void> {
  const program = buildProgram(dispatch, argv[0]);
  try {
    if (argv.length === 0) program.help();
    await program.parseAsync(argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Commander also throws after it has printed the help or the version.
    if (error.exitCode === 0 || error.code === 'commander.help') {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    const command = program.commands.find((candidate) =>
      [candidate.name(), ...candidate.aliases()].some((name) => argv.includes(name)),
    );
    throw usageError(error, command ? `skills ${command.name()}` : 'skills');
  }
}
