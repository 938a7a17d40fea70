import { memoized } from '../../base/collections.js';
import type { Notice } from '../../base/errors.js';
import { freeName, toValidName } from '../../model/names.js';
import { type Lock, lockedIdentity } from '../../project/lock/lock.js';
import type { Candidate } from './candidates.js';

export interface InstalledName {
  readonly name: string;
  /** Whether `rename` in the config gave the name. */
  readonly renamed: boolean;
}

/** In its plugin's namespace a workflow may be called `/help`. Outside it, Claude Code's own command would hide it. */
export const BUILT_IN_COMMANDS = new Set(
  `agents bug clear compact config context cost doctor exit export help hooks init login logout mcp memory model
   permissions plugin resume rewind skills status usage`.split(/\s+/),
);

/** The names that the lock keeps, by identity. */
export function lockedNames(lock: Lock): Map<string, string> {
  const kept = [...lock.skills].filter(([, skill]) => !skill.renamed);
  return new Map(kept.map(([name, skill]) => [lockedIdentity(skill), name]));
}

function configuredName({ request, artifact }: Candidate): string | undefined {
  if (request.rename.size === 0) return undefined;
  const oldNames = [
    artifact.name,
    `${artifact.category}/${artifact.folder}`,
    artifact.path,
    artifact.folder,
    artifact.declaredName ?? '',
  ];
  return oldNames.map((oldName) => request.rename.get(oldName)).find(Boolean);
}

/** The name that the config or the lock has already given a candidate. */
export function fixedName(candidate: Candidate, locked: ReadonlyMap<string, string>): string | undefined {
  return configuredName(candidate) ?? locked.get(candidate.identity);
}

function clashNotice(name: string, { request, artifact, category }: Candidate, winner: Candidate): Notice {
  const alternative = toValidName(`${category}-${name}`);
  return {
    level: 'error',
    code: 'name_clash',
    name,
    message: `${request.address.label} also has a skill of this name; the one from ${winner.request.address.label} is installed`,
    hint: `at ${request.where}, add \`rename: {${artifact.name}: ${alternative}}\` or \`exclude: [${artifact.name}]\`.`,
  };
}

/** Gives another name to a workflow, or to a plugin's sub-agent, whose name is taken. `holder` is what took the name. */
function alternativeName({ artifact, plugin }: Candidate, holder: Candidate | undefined): string {
  const { name, kind } = artifact;
  if (plugin === undefined) return toValidName(`${name}-workflow`);
  const isPrefixUseful = holder?.plugin !== plugin && !name.startsWith(plugin);
  return toValidName(isPrefixUseful ? `${plugin}-${name}` : `${name}-${kind === 'workflow' ? 'command' : 'agent'}`);
}

function inNamingOrder<T extends Candidate>(candidates: readonly T[]): T[] {
  const isSingleFile = ({ artifact }: T): number => Number(artifact.isSingleFile ?? false);
  return candidates.toSorted((a, b) => isSingleFile(a) - isSingleFile(b));
}

/** Gives each candidate its installed name. Where two sources want one name, the earlier gets it. */
export function assignNames<T extends Candidate>(
  candidates: readonly T[],
  locked: ReadonlyMap<string, string>,
): { named: (T & InstalledName)[]; clashes: Map<T, Notice> } {
  // The plugins of one marketplace count as one source, wherever their files are.
  const namesInSource = memoized((_sourceId: string) => new Set<string | undefined>());
  for (const candidate of candidates) namesInSource(candidate.request.address.id).add(fixedName(candidate, locked));
  // A plugin's workflow or sub-agent that is installed keeps its name, even against a skill that arrives later.
  const winners = new Map(
    candidates.flatMap((candidate) => {
      const isPart = candidate.plugin !== undefined && candidate.artifact.isSingleFile;
      const name = isPart && configuredName(candidate) === undefined ? locked.get(candidate.identity) : undefined;
      return name === undefined ? [] : [[name, candidate] as const];
    }),
  );
  const rivalFor = (name: string, candidate: T): T | undefined =>
    winners.get(name) === candidate ? undefined : winners.get(name);
  const named: (T & InstalledName)[] = [];
  const clashes = new Map<T, Notice>();

  for (const candidate of inNamingOrder(candidates)) {
    const { artifact } = candidate;
    const fixed = fixedName(candidate, locked);
    const taken = namesInSource(candidate.request.address.id);
    const isLatecomer = fixed === undefined && taken.has(artifact.name);
    let name = fixed ?? artifact.name;
    // A skill that arrives later in a source gives way to the names that are in use already.
    if (isLatecomer)
      name = freeName(toValidName(`${artifact.category}-${toValidName(artifact.folder)}`), (other) => taken.has(other));
    const isBuiltIn =
      fixed === undefined &&
      candidate.plugin !== undefined &&
      artifact.kind === 'workflow' &&
      BUILT_IN_COMMANDS.has(name);
    // Agents give skills and commands one namespace, and so does the lock. A single file gives way to any skill.
    if (artifact.isSingleFile && (isLatecomer || rivalFor(name, candidate) || isBuiltIn))
      name = freeName(
        alternativeName(candidate, winners.get(artifact.name)),
        (other) => winners.has(other) || taken.has(other),
      );
    taken.add(name);

    const winner = rivalFor(name, candidate);
    if (winner) {
      clashes.set(candidate, clashNotice(name, candidate, winner));
      continue;
    }
    winners.set(name, candidate);
    named.push({ name, renamed: configuredName(candidate) !== undefined, ...candidate });
  }
  return { named, clashes };
}
