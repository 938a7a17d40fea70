import type { Command } from 'commander';
import { SkillsError } from '../base/errors.js';
import type { Progress } from '../base/progress.js';
import type { ProjectOptions } from '../project/locate.js';
import type { Output, OutputOptions } from './output.js';

/** The flags that every command has, or that many share. */
export interface CommonFlags extends OutputOptions, ProjectOptions {
  readonly dryRun?: boolean;
  readonly offline?: boolean;
  /** Not a flag: `main.ts` adds it, so a command that passes its flags on as options also shows progress. */
  readonly progress?: Progress;
}

export interface Invocation<Flags> {
  readonly args: readonly string[];
  readonly flags: Flags & CommonFlags;
  /** The long names of the command's own flags that were typed. */
  readonly givenFlags: readonly string[];
  readonly out: Output;
  /** Builds the parser with every command in it, from which the completion scripts are made. */
  readonly program: () => Promise<Command>;
}

/** A command, as data. `run` imports what it needs, so that `--help` and other commands never pay for it. */
export interface CommandSpec<Flags = object> {
  /** The name, followed by any arguments. */
  readonly usage: string;
  /** The names that other package managers have for the command. */
  readonly aliases?: readonly string[];
  readonly summary: string;
  readonly description?: string;
  readonly flags?: readonly (readonly [flags: string, help: string])[];
  readonly examples: readonly (readonly [command: string, help: string])[];
  /** Accepts unknown flags and extra arguments, as `run` does for its handler and `hook` does so as never to fail. */
  readonly allowsUnknownFlags?: boolean;
  /** Nothing that the command starts outlives `run`, so the process may exit without waiting for V8's compiler threads. */
  readonly exitsImmediately?: boolean;
  /** Resolves to whether the command succeeded. If it did not, the exit code is 1. A number is the exit code itself. */
  run(invocation: Invocation<Flags>): Promise<boolean | number>;
}

export const DRY_RUN = ['--dry-run', 'show what would change, and write nothing'] as const;
export const OFFLINE = ['--offline', 'fetch nothing, and use only what is in the cache'] as const;
export const GLOBAL = ['-g, --global', 'act on your user-wide skills instead of this project'] as const;

/** Other installers call `--agents` by this name. */
export const AGENT = ['-a, --agent <ids...>', 'the same as --agents'] as const;

export interface AgentFlags {
  readonly agents?: string[];
  readonly agent?: string[];
}

/** The agents that either flag names. A `*` stands for the agents that would be chosen without the flag. */
export function agentsOf({ agents = [], agent = [] }: AgentFlags): string[] | undefined {
  const names = splitListFlag([...agents, ...agent])?.filter((name) => name !== '*');
  return names?.length ? names : undefined;
}

/** Joins the values of a repeated or comma-separated flag into one list. */
export function splitListFlag(values: readonly string[] | undefined): string[] | undefined {
  return values
    ?.flatMap((value) => value.split(','))
    .map((value) => value.trim())
    .filter(Boolean);
}

export function parseWholeNumber(value: string | undefined, flag: string): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+$/.test(value))
    throw new SkillsError(
      'usage',
      `${flag} takes a whole number, not "${value}"`,
      `write digits only, as in \`${flag} 10\`.`,
    );
  return Number(value);
}
