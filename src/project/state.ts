import { isRecord, sortedEntries, valueAt } from '../base/collections.js';
import { parseJson } from '../base/text.js';
import type { Project } from './locate.js';

const STATE_VERSION = 1;

/** A change that a run was about to make. */
export interface PendingChange {
  /** The hash that the file has once the change is made. For a move's origin, the hash that it had. */
  readonly hash: string;
  /** The source's version behind it. It differs from `hash` where the file holds an edit. */
  readonly base: string;
  readonly movedTo?: string;
}

/** What this checkout's last sync left. The lock may be a teammate's, so it cannot say this. */
export interface LocalState {
  /** Path to the hash of the version that we wrote, or that the user's edit started from. '' if that is unknown. */
  readonly files: ReadonlyMap<string, string>;
  /** Only a run that was cut short leaves any. */
  readonly pending: ReadonlyMap<string, PendingChange>;
  /** Path to the hash of our part of a generated file. */
  readonly generated: ReadonlyMap<string, string>;
  readonly conflicts: readonly string[];
  readonly executable: readonly string[];
  /** The skills folders in use, which outlive a custom agent's line in the config. */
  readonly folders: readonly string[];
  /** Custom agents' bridge files, for the same reason. */
  readonly bridges: readonly string[];
  /** Folders that were there, empty, before we wrote into them. */
  readonly foundEmpty: readonly string[];
}

const NO_STATE: LocalState = {
  files: new Map(),
  pending: new Map(),
  generated: new Map(),
  conflicts: [],
  executable: [],
  folders: [],
  bridges: [],
  foundEmpty: [],
};

export function statePath(project: Project): string {
  return `${project.local}/state.json`;
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function isIntent(value: unknown): value is PendingChange {
  return isRecord(value) && isText(value.hash) && isText(value.base) && isText(value.movedTo ?? '');
}

/** A state that cannot be read is as good as none: the lock then says what is ours. */
export function parseState(bytes: Buffer | undefined): LocalState {
  const value = parseJson(bytes?.toString() ?? '');
  if (valueAt(value, 'version') !== STATE_VERSION) return NO_STATE;
  const map = <T>(key: string, isSound: (item: unknown) => item is T): Map<string, T> => {
    const found = new Map<string, T>();
    const pairs = valueAt(value, key);
    for (const pair of Array.isArray(pairs) ? pairs : [])
      if (isText(pair?.[0]) && isSound(pair[1])) found.set(pair[0], pair[1]);
    return found;
  };
  const list = (key: string): string[] => [valueAt(value, key) ?? []].flat().map(String);
  return {
    files: map('files', isText),
    pending: map('pending', isIntent),
    generated: map('generated', isText),
    conflicts: list('conflicts'),
    executable: list('executable'),
    folders: list('folders'),
    bridges: list('bridges'),
    foundEmpty: list('foundEmpty'),
  };
}

/** Maps are lists of pairs, since an object with thousands of keys is slow both to write and to read. */
export function formatState(state: LocalState): string {
  return JSON.stringify({
    version: STATE_VERSION,
    files: sortedEntries(state.files),
    pending: sortedEntries(state.pending),
    generated: sortedEntries(state.generated),
    conflicts: state.conflicts.toSorted(),
    executable: state.executable.toSorted(),
    folders: state.folders.toSorted(),
    bridges: state.bridges.toSorted(),
    foundEmpty: state.foundEmpty.toSorted(),
  });
}
