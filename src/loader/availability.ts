import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { valueAt } from '../base/collections.js';
import type { Applicability, Gates } from '../model/gates.js';

export interface Machine {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly config?: unknown;
}

export interface Situation {
  readonly task?: string;
  readonly languages?: readonly string[];
}

const PLATFORMS: Readonly<Record<string, string>> = {
  macos: 'darwin',
  mac: 'darwin',
  osx: 'darwin',
  windows: 'win32',
  win: 'win32',
};

function isOnPath(program: string, { env }: Machine): boolean {
  const endings = process.platform === 'win32' ? ['', ...(env.PATHEXT ?? '.EXE;.CMD;.BAT').split(';')] : [''];
  const places = (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => endings.map((ending) => join(folder, program + ending)));
  return (
    !/[\\/]/.test(program) &&
    places.some((place) => {
      try {
        accessSync(place, constants.X_OK);
        return statSync(place).isFile();
      } catch {
        return false;
      }
    })
  );
}

/** Why a skill's gates fail on this machine, if they do. It names variables, and never their values. */
export function gateFailure(gates: Gates | undefined, machine: Machine): string | undefined {
  if (!gates) return undefined;
  const isSet = (name: string): boolean => typeof machine.env[name] === 'string' && machine.env[name] !== '';
  const hasProgram = (name: string): boolean => isOnPath(name, machine);
  const every = (names: readonly string[], has: (name: string) => boolean, what: string): string[] =>
    names.filter((name) => !has(name)).map((name) => `the ${what} ${name}`);
  const some = (names: readonly string[], has: (name: string) => boolean, what: string): string[] =>
    names.length === 0 || names.some(has) ? [] : [`one of the ${what} ${names.join(', ')}`];
  const lacking = [
    ...some(gates.os, (name) => (PLATFORMS[name.toLowerCase()] ?? name.toLowerCase()) === process.platform, 'systems'),
    ...every(gates.bins, hasProgram, 'program'),
    ...some(gates.anyBins, hasProgram, 'programs'),
    ...every(gates.envs, isSet, 'variable'),
    ...some(gates.anyEnvs, isSet, 'variables'),
    ...every(gates.config, (path) => Boolean(valueAt(machine.config, ...path.split('.'))), 'setting'),
  ];
  return lacking.length > 0 ? `needs ${lacking.join(' and ')}` : undefined;
}

/** A skill that names tasks or languages applies only where one of them is given. */
export function applies({ tasks, languages }: Applicability, situation: Situation): boolean {
  const fits = (wanted: readonly string[], given: readonly string[]): boolean =>
    wanted.length === 0 || given.some((name) => wanted.includes(name.toLowerCase()));
  return fits(tasks, situation.task ? [situation.task] : []) && fits(languages, situation.languages ?? []);
}
