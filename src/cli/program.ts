import { Command } from 'commander';
import { VERSION } from '../base/package.js';
import type { CommandSpec, CommonFlags } from './command.js';
import { add } from './commands/add.js';
import { audit } from './commands/audit.js';
import { completion } from './commands/completion.js';
import { context } from './commands/context.js';
import { diff } from './commands/diff.js';
import { doctor } from './commands/doctor.js';
import { evaluate } from './commands/eval.js';
import { hook } from './commands/hook.js';
import { index } from './commands/index.js';
import { init } from './commands/init.js';
import { list } from './commands/list.js';
import { match } from './commands/match.js';
import { mcp } from './commands/mcp.js';
import { create } from './commands/new.js';
import { outdated } from './commands/outdated.js';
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
import { pad, widthOf } from './output.js';

export const COMMANDS: Readonly<Record<string, readonly CommandSpec[]>> = {
  'Set up': [init, add, remove, doctor, uninstall, completion],
  'Every day': [sync, status, diff, list, search, show, index],
  'Stay current': [outdated, update, restore, audit],
  Context: [match, context, stats, hook, mcp, run],
  Author: [create, validate, evaluate],
};

function examplesOf({ examples }: Pick<CommandSpec, 'examples'>): string {
  const width = widthOf(examples.map(([command]) => command));
  return `\nExamples:\n${examples.map(([command, help]) => `  ${pad(command, width)}${help}`.trimEnd()).join('\n')}`;
}

export type Dispatch = (spec: CommandSpec, args: string[], flags: CommonFlags) => Promise<void>;

const nameOf = (spec: CommandSpec): string | undefined => spec.usage.split(' ')[0];

/** With `only` a command's name, the others are left out, which a short run notices. */
export function buildProgram(dispatch: Dispatch, only?: string): Command {
  const program = new Command('skills')
    .description("A package manager for coding agents' skills.")
    .version(VERSION, '-V, --version', 'print the version')
    .option('--cwd <folder>', 'run as if started in this folder')
    .option('--json', 'print one JSON document, errors too')
    .option('-q, --quiet', 'print errors only')
    .option('--verbose', 'add a stack trace to an error')
    .helpOption('-h, --help', 'show this help')
    .helpCommand(false)
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
    })
    .configureOutput({ outputError: () => undefined })
    .exitOverride()
    .addHelpText(
      'after',
      examplesOf({
        examples: [
          ['skills init', 'set up this project'],
          ['skills sync', 'install what .skillsrc asks for'],
          ['skills sync --help', "one command's flags and examples"],
        ],
      }),
    );
  const isKnown = Object.values(COMMANDS).some((specs) => specs.some((spec) => nameOf(spec) === only));
  for (const [group, specs] of Object.entries(COMMANDS)) {
    for (const spec of specs.filter((candidate) => !isKnown || nameOf(candidate) === only)) {
      const command = program
        .command(spec.usage)
        .helpGroup(`${group}:`)
        .summary(spec.summary)
        .allowUnknownOption(spec.passesFlags ?? false);
      command
        .description(spec.description ?? `${spec.summary.replace(/^./, (letter) => letter.toUpperCase())}.`)
        .addHelpText('after', examplesOf(spec));
      for (const [flags, help] of spec.flags ?? []) {
        // A flag that takes <names> may be repeated.
        if (flags.endsWith('<names>'))
          command.option(flags, help, (value, earlier?: string[]) => [...(earlier ?? []), value]);
        else command.option(flags, help);
      }
      command.action(() => dispatch(spec, command.args, command.optsWithGlobals()));
    }
  }
  return program;
}
