import type { DiskEntry } from '../../base/disk.js';
import { foldPath, isWithin } from '../../base/paths.js';
import { type ClassifiedFile, NEVER_THERE, UNKNOWN_BASE } from '../../installed/ownership.js';

// This is the three-way file plan. It is a pure function of what is wanted, what was last written and what is on disk.

export interface WantedFile {
  readonly hash: string;
  readonly executable: boolean;
}

/**
 * - `orphaned`: the file is edited, and no longer wanted.
 * - `retained`: the file is no longer wanted, but stays with its skill or because pruning is off.
 * - `not-ours`: something of the user's stands where a wanted file should be.
 */
export type KeepReason = 'edited' | 'overridden' | 'orphaned' | 'retained' | 'not-ours';

/**
 * `base` is the version that the file's content starts from. `from` is where that content lies now, if its skill is
 * moving to another folder.
 */
export type Action = { readonly path: string } & (
  | { readonly kind: 'none' }
  | { readonly kind: 'write'; readonly backup?: boolean }
  | { readonly kind: 'merge'; readonly base: string; readonly from?: string }
  | { readonly kind: 'keep'; readonly because: KeepReason; readonly base?: string; readonly from?: string }
  | { readonly kind: 'delete'; readonly backup?: boolean; readonly movedTo?: string }
  /** The path leaves the records, and whatever is there stays. */
  | { readonly kind: 'forget' }
);

export interface RemovalRules {
  /** Whether the file stays although it is no longer wanted. */
  isRetained(path: string): boolean;
  /** Whether the user has chosen the source's version over their own, with `--force`. */
  isForced(path: string): boolean;
  /** Whether the user has chosen their own version over the source's, with `--keep`. */
  isKept(path: string): boolean;
  /** The `SKILL.md` of the skill that holds the file. */
  skillFileOf(path: string): string | undefined;
}

export interface FileRules extends RemovalRules {
  /** Whether the run bit that a file has is wrong for the version that is wanted. */
  hasWrongRunBit(path: string, actual: boolean, wanted: boolean): boolean;
}

export interface Facts {
  readonly wanted: ReadonlyMap<string, WantedFile>;
  readonly recordedPaths: readonly string[];
  /** For each file that moves with its skill, by its new path, the old one. */
  readonly moves: ReadonlyMap<string, string>;
  /** For each further copy of a file that moves, by its old path, the new one. It is deleted once the first arrives. */
  readonly duplicates: ReadonlyMap<string, string>;
  classify(path: string): ClassifiedFile;
  classifyMoved(from: string, to: string): ClassifiedFile;
  filesBelow(folder: string): string[];
}

function planWanted(path: string, wanted: WantedFile, file: ClassifiedFile, facts: Facts, rules: FileRules): Action {
  const { state, actual, base } = file;
  const from = facts.moves.get(path);
  if (actual === 'missing') return { kind: 'write', path };
  if (typeof actual === 'string')
    return { kind: 'keep', path, base, because: state === 'overridden' ? 'overridden' : 'not-ours' };
  if (actual.hash === wanted.hash) {
    const isInPlace = from === undefined && !rules.hasWrongRunBit(path, actual.executable, wanted.executable);
    return { kind: isInPlace ? 'none' : 'write', path };
  }
  if (state === 'overridden') return { kind: 'keep', path, from, base: base ?? UNKNOWN_BASE, because: 'overridden' };
  if (state === 'ours') return { kind: 'write', path };

  // Inside a skill that we install, a file of the user's at a wanted path counts as an edit.
  const skillFile = rules.skillFileOf(path) ?? '';
  if (state === 'own' && !facts.wanted.has(skillFile)) return { kind: 'keep', path, because: 'not-ours' };
  if (rules.isForced(path)) return { kind: 'write', path, backup: true };
  // If no record knows the skill at all, as after the lock was deleted, nothing says that its source has changed.
  const isAdopted = state === 'own' && facts.classify(skillFile).base === undefined;
  if (base === wanted.hash || isAdopted || rules.isKept(path))
    return { kind: 'keep', path, from, base: wanted.hash, because: 'edited' };
  return { kind: 'merge', path, from, base: base ?? UNKNOWN_BASE };
}

function planUnwanted(path: string, { state, actual, base }: ClassifiedFile, rules: RemovalRules): Action {
  if (typeof actual === 'string') return { kind: 'forget', path };
  if (state === 'overridden') return { kind: 'keep', path, base, because: 'overridden' };
  if (rules.isRetained(path)) return { kind: 'keep', path, base, because: 'retained' };
  if (state === 'ours') return { kind: 'delete', path };
  if (rules.isForced(path)) return { kind: 'delete', path, backup: true };
  return rules.isKept(path) ? { kind: 'forget', path } : { kind: 'keep', path, base, because: 'orphaned' };
}

/** Decides what becomes of the files that a sync wrote and that are no longer wanted. */
export function planRemovals(paths: readonly string[], classify: Facts['classify'], rules: RemovalRules): Action[] {
  const actions = new Map(paths.map((path) => [path, planUnwanted(path, classify(path), rules)]));
  return [...actions.values()].map((action): Action => {
    // A SKILL.md that stays keeps the rest of its skill, since its links would otherwise lead nowhere.
    const { path } = action;
    const skillFile = action.kind === 'delete' ? actions.get(rules.skillFileOf(path) ?? '') : undefined;
    if (skillFile?.kind === 'keep') return { kind: 'keep', path, base: classify(path).base, because: 'retained' };
    const becomesOwnSkill = skillFile?.kind === 'forget' && typeof classify(skillFile.path).actual !== 'string';
    return becomesOwnSkill ? { kind: 'forget', path } : action;
  });
}

/** Returns a predicate that tells whether deleting the `deleted` files frees a wanted path. */
function clearedBy(deleted: readonly string[], facts: Facts): (path: string, file: ClassifiedFile) => boolean {
  const deletedPaths = new Set(deleted);
  const byFoldedPath = new Map(deleted.map((path) => [foldPath(path), path]));
  const hashOf = (entry: DiskEntry): string => (typeof entry === 'string' ? entry : entry.hash);
  return (path, { actual, base }) => {
    if (deleted.length === 0 || actual === 'missing') return false;
    if (actual === 'folder') return facts.filesBelow(path).every((file) => deletedPaths.has(file));
    if (actual === 'link') return deleted.some((old) => isWithin(old, path));
    // A disk that ignores letter case finds the old spelling of a file under its new one.
    const oldSpelling = base === undefined ? byFoldedPath.get(foldPath(path)) : undefined;
    return oldSpelling !== undefined && hashOf(facts.classify(oldSpelling).actual) === actual.hash;
  };
}

/** Gives one action for every path that is wanted, recorded or moved. */
export function planFiles(facts: Facts, rules: FileRules): Action[] {
  const { wanted, moves } = facts;
  // A file that moves to several folders names the first of them as its destination.
  const leaving = new Map([...facts.duplicates, ...[...moves].reverse().map(([to, from]) => [from, to] as const)]);
  const unwanted = facts.recordedPaths.filter((path) => !wanted.has(path) && !leaving.has(path) && !moves.has(path));
  const removals = planRemovals(unwanted, facts.classify, rules);

  const isCleared = clearedBy(
    removals.filter(({ kind }) => kind === 'delete').map(({ path }) => path),
    facts,
  );
  const installs = Array.from(wanted, ([path, wantedFile]) => {
    const from = moves.get(path);
    const file = from === undefined ? facts.classify(path) : facts.classifyMoved(from, path);
    return planWanted(path, wantedFile, isCleared(path, file) ? NEVER_THERE : file, facts, rules);
  });

  const addedFilesThatMove = [...moves]
    .filter(([to]) => !wanted.has(to))
    .map(
      ([path, from]): Action => ({ kind: 'keep', path, from, base: facts.classify(from).base, because: 'retained' }),
    );
  const replacedByForce = new Set(
    installs.filter((action) => action.kind === 'write' && action.backup).map(({ path }) => moves.get(path)),
  );
  const oldCopies = [...leaving].map(
    ([path, movedTo]): Action => ({ kind: 'delete', path, movedTo, backup: replacedByForce.has(path) }),
  );
  return [...installs, ...addedFilesThatMove, ...oldCopies, ...removals];
}
