import { memoized } from '../../base/collections.js';
import type { Notice } from '../../base/errors.js';
import { freeName, toValidName } from '../../model/names.js';
import { type Lock, lockedIdentity } from '../../project/lock/lock.js';
import type { Pick } from './candidates.js';

export interface Named {
  readonly name: string;
  readonly renamed: boolean;
}

/** The names that the lock keeps, by identity. */
export function lockedNames(lock: Lock): Map<string, string> {
  const names = new Map<string, string>();
  lock.skills.forEach((skill, name) => {
    if (!skill.renamed) names.set(lockedIdentity(skill), name);
  });
  return names;
}

function renameOf({ choice, skill }: Pick): string | undefined {
  if (choice.rename.size === 0) return undefined;
  const olds = [skill.name, `${skill.category}/${skill.folder}`, skill.path, skill.folder];
  return olds.map((old) => choice.rename.get(old)).find(Boolean);
}

/** The name that the config or the lock has already given a pick. */
export function settledName(pick: Pick, locked: ReadonlyMap<string, string>): string | undefined {
  return renameOf(pick) ?? locked.get(pick.identity);
}

/** Gives each pick its installed name. Where two sources want one name, the earlier keeps it and the other is reported. */
export function nameSkills<T extends Pick>(
  picks: readonly T[],
  locked: ReadonlyMap<string, string>,
): { named: (T & Named)[]; clashes: Map<T, Notice> } {
  const namesIn = memoized((_source: string) => new Set<string | undefined>());
  for (const pick of picks) namesIn(pick.snapshot.origin.address.id).add(settledName(pick, locked));
  const owners = new Map<string, T>();
  const named: (T & Named)[] = [];
  const clashes = new Map<T, Notice>();
  for (const pick of picks) {
    const { skill, choice } = pick;
    const settled = settledName(pick, locked);
    const taken = namesIn(pick.snapshot.origin.address.id);
    const isTaken = (name: string): boolean => taken.has(name);
    // A later arrival in a source steps aside for the names already in use.
    const qualified = (): string => freeName(toValidName(`${skill.category}-${toValidName(skill.folder)}`), isTaken);
    const usual = settled ?? (isTaken(skill.name) ? qualified() : skill.name);
    // Workflows come last. Agents give skills and commands one namespace, so a workflow gives way to any skill.
    const yields = skill.workflow && (owners.has(usual) || (!settled && isTaken(skill.name)));
    const name = yields ? freeName(toValidName(`${skill.name}-workflow`), (other) => owners.has(other)) : usual;
    taken.add(name);
    const owner = owners.get(name);
    if (!owner) {
      owners.set(name, pick);
      named.push({ ...pick, name, renamed: renameOf(pick) !== undefined });
      continue;
    }
    const other = toValidName(`${pick.category}-${name}`);
    clashes.set(pick, {
      level: 'error',
      code: 'name_clash',
      name,
      message: `${choice.address.label} also has a skill of this name; the one from ${owner.choice.address.label} is installed`,
      hint: `at ${choice.where}, add \`rename: {${skill.name}: ${other}}\` or \`exclude: [${skill.name}]\`.`,
    });
  }
  return { named, clashes };
}
