import type { DiskEntry } from '../../base/disk.js';
import { foldPath, isWithin } from '../../base/paths.js';
import type { Written } from '../observe.js';

// The ownership rule, as a pure function: a file is ours only while its hash is that of a source's file as we rendered it.

export interface Wanted {
  readonly hash: string;
  readonly executable: boolean;
}

export type KeepReason = 'edited' | 'overridden' | 'conflict' | 'orphaned' | 'retained' | 'not-ours';

/** `base` is what this checkout then records for the path. `from` is where the user's content lies now, if elsewhere. */
export type Action =
  | { readonly kind: 'none'; readonly path: string; readonly base: string }
  | { readonly kind: 'write'; readonly path: string; readonly base: string; readonly backup?: boolean }
  | { readonly kind: 'merge'; readonly path: string; readonly base: string; readonly from?: string }
  | {
      readonly kind: 'keep';
      readonly path: string;
      readonly base?: string;
      readonly from?: string;
      readonly because: KeepReason;
    }
  | { readonly kind: 'delete'; readonly path: string; readonly backup?: boolean; readonly movedTo?: string }
  | { readonly kind: 'forget'; readonly path: string };

export interface RemovalPolicy {
  isOverridden(path: string): boolean;
  /** It stays although it is no longer wanted. */
  isRetained(path: string): boolean;
  isForced(path: string): boolean;
  /** The `SKILL.md` of the skill that holds it. */
  skillFileOf(path: string): string | undefined;
}

export interface Policy extends RemovalPolicy {
  /** The user has chosen their own version over the source's. */
  isSettled(path: string): boolean;
  /** It lies in a skill's folder that is ours, so a stranger there is an edit. */
  isInOurSkill(path: string): boolean;
  readonly runBits: boolean;
}

export interface Facts {
  readonly desired: ReadonlyMap<string, Wanted>;
  readonly written: ReadonlyMap<string, Written>;
  readonly actual: (path: string) => DiskEntry;
  /** New path to old, for the files of skills that change folder. */
  readonly moves: ReadonlyMap<string, string>;
  /** Old path to new, for further copies of a file that moves. */
  readonly twins: ReadonlyMap<string, string>;
}

function isOurs(actual: DiskEntry, written: Written | undefined): boolean {
  return typeof actual !== 'string' && written !== undefined && written.hashes.includes(actual.hash);
}

function planWanted(path: string, wanted: Wanted, facts: Facts, policy: Policy): Action {
  const from = facts.moves.get(path);
  const actual = facts.actual(from ?? path);
  const written = facts.written.get(from ?? path);
  const write = { kind: 'write', path, base: wanted.hash } as const;
  if (actual === 'missing') return write;
  if (typeof actual === 'string')
    return { kind: 'keep', path, base: written?.base, because: policy.isOverridden(path) ? 'overridden' : 'not-ours' };
  if (actual.hash === wanted.hash) {
    const wrongBit =
      policy.runBits && actual.executable !== wanted.executable && (wanted.executable || written?.executable);
    return from !== undefined || wrongBit ? write : { kind: 'none', path, base: wanted.hash };
  }
  const ours = isOurs(actual, written);
  const base = ours ? actual.hash : written?.base;
  if (policy.isOverridden(path)) return { kind: 'keep', path, from, base: base ?? '', because: 'overridden' };
  if (ours) return write;
  if (!written && !policy.isInOurSkill(path)) return { kind: 'keep', path, because: 'not-ours' };
  if (policy.isForced(path)) return { ...write, backup: true };
  // With no record of the skill at all, as when the lock was deleted, nothing says that the source has changed.
  const adopted = !written && !facts.written.has(policy.skillFileOf(path) ?? '');
  if (base === wanted.hash || adopted || policy.isSettled(path))
    return { kind: 'keep', path, from, base: wanted.hash, because: 'edited' };
  return { kind: 'merge', path, from, base: base ?? '' };
}

function planUnwanted(path: string, written: Written, actual: DiskEntry, policy: RemovalPolicy): Action {
  if (typeof actual === 'string') return { kind: 'forget', path };
  const ours = isOurs(actual, written);
  const base = ours ? actual.hash : written.base;
  if (policy.isOverridden(path)) return { kind: 'keep', path, base, because: 'overridden' };
  if (policy.isRetained(path)) return { kind: 'keep', path, base, because: 'retained' };
  if (ours) return { kind: 'delete', path };
  return policy.isForced(path) && base !== ''
    ? { kind: 'delete', path, backup: true }
    : { kind: 'keep', path, base, because: 'orphaned' };
}

/** What becomes of files that we wrote and that are no longer wanted. */
export function planRemovals(unwanted: Facts['written'], actual: Facts['actual'], policy: RemovalPolicy): Action[] {
  const actions = [...unwanted].map(([path, written]) => planUnwanted(path, written, actual(path), policy));
  // A SKILL.md that stays keeps the rest of its skill, or its links would lead nowhere.
  const staying = new Set(actions.filter((action) => action.kind === 'keep').map((action) => action.path));
  return actions.map((action): Action => {
    if (action.kind !== 'delete' || !staying.has(policy.skillFileOf(action.path) ?? '')) return action;
    return { kind: 'keep', path: action.path, base: unwanted.get(action.path)?.base, because: 'retained' };
  });
}

/** A file in the way of a wanted one is no obstacle if this plan deletes it. */
function withoutDeleted(
  facts: Facts,
  deleted: readonly string[],
  below: (folder: string) => string[],
): Facts['actual'] {
  if (deleted.length === 0) return facts.actual;
  const gone = new Set(deleted);
  const folded = new Set(deleted.map(foldPath));
  return (path) => {
    const actual = facts.actual(path);
    if (actual === 'missing' || gone.has(path)) return actual;
    // On a case-insensitive disk, the file found may be the old spelling.
    if (typeof actual !== 'string')
      return !facts.written.has(path) &&
        folded.has(foldPath(path)) &&
        deleted.some((old) => foldPath(old) === foldPath(path) && isOurs(actual, facts.written.get(old)))
        ? 'missing'
        : actual;
    const cleared =
      actual === 'folder' ? below(path).every((file) => gone.has(file)) : deleted.some((old) => isWithin(old, path));
    return cleared ? 'missing' : actual;
  };
}

/** Compares what is wanted, what we last wrote and what is there. `below` lists the files in a folder. */
export function planFiles(facts: Facts, policy: Policy, below: (folder: string) => string[]): Action[] {
  const { desired, written, moves } = facts;
  const leaving = new Map([...facts.twins, ...[...moves].reverse().map(([to, from]) => [from, to] as const)]);
  const unwanted = new Map<string, Written>();
  written.forEach((record, path) => {
    if (!desired.has(path) && !leaving.has(path)) unwanted.set(path, record);
  });
  const pruned = planRemovals(unwanted, facts.actual, policy);

  const deleted = pruned.filter((action) => action.kind === 'delete').map((action) => action.path);
  const cleared = { ...facts, actual: withoutDeleted(facts, deleted, below) };
  const wanted = [...desired.keys()].map((path) => planWanted(path, desired.get(path) as Wanted, cleared, policy));
  const carried = [...moves]
    .filter(([to]) => !desired.has(to))
    .map(([path, from]): Action => ({ kind: 'keep', path, from, base: written.get(from)?.base, because: 'retained' }));
  const forced = new Set(
    wanted.filter((action) => action.kind === 'write' && action.backup).map(({ path }) => moves.get(path)),
  );
  const vacated = [...leaving].map(
    ([path, movedTo]): Action => ({ kind: 'delete', path, movedTo, backup: forced.has(path) }),
  );
  return [...wanted, ...carried, ...vacated, ...pruned];
}
