import type { Command, Option } from 'commander';
import { AGENTS } from '../agents/table.js';
import { shellQuote } from '../base/text.js';

const PROGRAM_NAMES = 'skills skillsrc';
const COMMANDS_TAKING_A_SKILL = ['diff', 'doctor', 'remove', 'run', 'show'];
const AGENT_IDS = AGENTS.map((agent) => agent.id).join(' ');
/** The values that a flag can take, separated by spaces. */
const FLAG_VALUES: Readonly<Record<string, string>> = {
  '--agents': AGENT_IDS,
  '--agent': AGENT_IDS,
  '--ci': 'github gitlab',
};

interface CommandInfo {
  readonly name: string;
  readonly summary: string;
  readonly options: readonly Option[];
  /** The fixed words that the command takes as arguments, separated by spaces. */
  readonly fixedArguments: string;
}

/** The branches of a `case` statement, each of which sets the variable `choices`. */
function caseBranches(branches: readonly (readonly [pattern: string, choices: string])[]): string {
  return branches.map(([pattern, choices]) => `      ${pattern}) choices=${choices} ;;`).join('\n');
}

function bashScript(commands: readonly CommandInfo[]): string {
  const flagsOf = ({ options }: CommandInfo): string =>
    [...options.flatMap((option) => option.long ?? []), '--help'].join(' ');
  const argumentsOf = ({ name, fixedArguments }: CommandInfo): string =>
    COMMANDS_TAKING_A_SKILL.includes(name) ? '$("$1" completion --skills 2>/dev/null)' : fixedArguments;
  const flagBranches = caseBranches(commands.map((command) => [command.name, `"${flagsOf(command)}"`]));
  const argumentBranches = caseBranches([
    ...Object.entries(FLAG_VALUES).map(([flag, values]) => [`*:${flag}`, `"${values}"`] as const),
    ...commands.filter(argumentsOf).map((command) => [`${command.name}:*`, `"${argumentsOf(command)}"`] as const),
  ]);
  return `_skillsrc() {
  local word=\${COMP_WORDS[COMP_CWORD]} choices
  if [ "$COMP_CWORD" -eq 1 ]; then choices="${commands.map(({ name }) => name).join(' ')} --help --version"
  elif [[ $word == -* ]]; then
    case \${COMP_WORDS[1]} in
${flagBranches}
    esac
  else
    case \${COMP_WORDS[1]}:\${COMP_WORDS[COMP_CWORD-1]} in
${argumentBranches}
    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _skillsrc ${PROGRAM_NAMES}
`;
}

function zshScript(commands: readonly CommandInfo[]): string {
  const withHelp = (pairs: readonly (readonly [word: string, help: string])[]): string =>
    `(${pairs.map(([word, help]) => shellQuote(`${word}:${help}`)).join(' ')})`;
  const flagsOf = ({ options }: CommandInfo): string =>
    withHelp(options.map(({ long = '', description }) => [long, description]));
  const flagBranches = caseBranches(commands.map((command) => [command.name, flagsOf(command)]));
  const argumentBranches = caseBranches([
    ...Object.entries(FLAG_VALUES).map(([flag, values]) => [`*:${flag}`, `(${values})`] as const),
    [COMMANDS_TAKING_A_SKILL.map((name) => `${name}:*`).join('|'), '($($words[1] completion --skills 2>/dev/null))'],
    ...commands
      .filter(({ fixedArguments }) => fixedArguments)
      .map(({ name, fixedArguments }) => [`${name}:*`, `(${fixedArguments})`] as const),
  ]);
  return `#compdef ${PROGRAM_NAMES}
_skillsrc() {
  local -a choices
  if (( CURRENT == 2 )); then choices=${withHelp(commands.map(({ name, summary }) => [name, summary]))}
  elif [[ $words[CURRENT] == -* ]]; then
    case $words[2] in
${flagBranches}
    esac
  else
    case "$words[2]:$words[CURRENT-1]" in
${argumentBranches}
      *) _files; return ;;
    esac
  fi
  _describe skills choices
}
if [[ $funcstack[1] == _skillsrc ]]; then _skillsrc; else compdef _skillsrc ${PROGRAM_NAMES}; fi
`;
}

/** Tells fish whether a flag takes a value, and which values there are. */
function fishValueOptions({ long = '', required }: Option): string {
  if (FLAG_VALUES[long]) return ` -x -a '${FLAG_VALUES[long]}'`;
  return required ? ' -r' : '';
}

function fishScript(commands: readonly CommandInfo[]): string {
  const lines = commands.flatMap(({ name, summary, options, fixedArguments }) => {
    const afterCommand = `complete -c $tool -n '__fish_seen_subcommand_from ${name}'`;
    const flagLine = (option: Option): string =>
      `${afterCommand} -l ${option.name()}${fishValueOptions(option)} -d ${shellQuote(option.description)}`;
    const takesSkill = COMMANDS_TAKING_A_SKILL.includes(name);
    return [
      `complete -c $tool -f -n __fish_use_subcommand -a ${name} -d ${shellQuote(summary)}`,
      ...options.map(flagLine),
      ...(takesSkill ? [`${afterCommand} -f -a "($tool completion --skills 2>/dev/null)"`] : []),
      ...(fixedArguments ? [`${afterCommand} -f -a '${fixedArguments}'`] : []),
    ];
  });
  return `for tool in ${PROGRAM_NAMES}\n${lines.map((line) => `  ${line}\n`).join('')}end\n`;
}

const SCRIPTS_BY_SHELL = new Map([
  ['bash', bashScript],
  ['zsh', zshScript],
  ['fish', fishScript],
]);

/** The script is made from the program's own parser, so that no command or flag can be missed. */
export function completionScript(shell: string, program: Command): string | undefined {
  const fixedArguments: Record<string, string[]> = {
    completion: [...SCRIPTS_BY_SHELL.keys()],
    hook: AGENTS.filter((agent) => agent.hooks).map((agent) => agent.id),
  };
  const commonOptions = program.options.filter((option) => option.long !== '--version');
  const commands = program.commands.map((command) => ({
    name: command.name(),
    summary: command.summary(),
    options: [...command.options.filter(({ hidden }) => !hidden), ...commonOptions],
    fixedArguments: fixedArguments[command.name()]?.join(' ') ?? '',
  }));
  return SCRIPTS_BY_SHELL.get(shell)?.(commands);
}
