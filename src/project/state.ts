import * as z from 'zod/mini';
import { sortedEntries } from '../base/collections.js';
import { jsonInPieces, parseJson } from '../base/text.js';
import { type Project, recordsFolder } from './locate.js';

const STATE_VERSION = 1;

/** A change that a run was about to make when it wrote its journal. */
export interface PendingChange {
  /** The hash that the file has once the change is made. For the origin of a move, it is the hash that the file had. */
  readonly hash: string;
  /** The source's version behind that content. It differs from `hash` where the file holds an edit. */
  readonly base: string;
  readonly movedTo?: string;
}

/** What the last sync in this checkout left. Git does not move this record, so it never counts for committed files. */
export interface LocalState {
  /** For each path, the hash of the version that a sync wrote, or that the user's edit started from. */
  readonly files: ReadonlyMap<string, string>;
  /** The journal. Only a run that was cut short leaves entries in it. */
  readonly pending: ReadonlyMap<string, PendingChange>;
  /** For each generated file, the hash of our part of it. The keys of registered hooks and servers are here too. */
  readonly generated: ReadonlyMap<string, string>;
  /** The files with an unsettled conflict that the lock does not record. */
  readonly conflicts: readonly string[];
  /** The edits of removed skills that were taken over from the first release, whose lock did not record them. */
  readonly orphans: readonly string[];
  /** The files whose run bit a sync has set. */
  readonly executable: readonly string[];
  /** The folders in use. They are kept so that a custom agent's files can be removed after it leaves the config. */
  readonly folders: readonly string[];
  /** The user-wide folders of each profile of an agent that a sync has run for. */
  readonly profiles: readonly string[];
  /** Custom agents' bridge files, which are kept for the same reason. */
  readonly bridges: readonly string[];
  /** The folders that existed and were empty before the first sync, which `uninstall` must leave in place. */
  readonly foundEmpty: readonly string[];
  /** The folders that were given a receipt. If a receipt is gone, its folder was replaced, and `files` is stale. */
  readonly receipts: readonly string[];
  /** A short hash of each remark about the skills that has been made already, such as an audit's finding. */
  readonly remarked: readonly string[];
  /** The hash of the lock that this sync left. The first release did not store it. */
  readonly lockHash?: string;
}

// Maps are stored as lists of pairs, since an object with thousands of keys is slow both to write and to read.
const pairsOf = <T extends z.core.$ZodType>(value: T) => z._default(z.array(z.tuple([z.string(), value])), []);
const paths = z._default(z.array(z.string()), []);
const stateSchema = z.object({
  version: z.literal(STATE_VERSION),
  files: pairsOf(z.string()),
  pending: pairsOf(z.object({ hash: z.string(), base: z.string(), movedTo: z.optional(z.string()) })),
  generated: pairsOf(z.string()),
  conflicts: paths,
  orphans: paths,
  executable: paths,
  folders: paths,
  profiles: paths,
  bridges: paths,
  foundEmpty: paths,
  receipts: paths,
  remarked: paths,
  lockHash: z.optional(z.string()),
});

export function statePath(project: Project): string {
  return `${recordsFolder(project)}/state.json`;
}

/** A state that cannot be read is treated as empty, as it is in a fresh clone. */
export function parseState(bytes: Buffer | undefined): LocalState {
  const stored = stateSchema.safeParse(parseJson(bytes?.toString() ?? '')).data;
  const { version: _, ...state } = stored ?? stateSchema.parse({ version: STATE_VERSION });
  return {
    ...state,
    files: new Map(state.files),
    pending: new Map(state.pending),
    generated: new Map(state.generated),
  };
}

function pairsInPieces(map: ReadonlyMap<string, unknown>): Iterable<string> {
  return jsonInPieces([...map.keys()].sort(), (key) => [key, map.get(key)]);
}

/** Gives the state as JSON. The two lists that have an entry for each file come in pieces, since they may be very long. */
export function* formatState(state: LocalState): Generator<string> {
  const others = JSON.stringify({
    generated: sortedEntries(state.generated),
    conflicts: state.conflicts.toSorted(),
    orphans: state.orphans.length > 0 ? state.orphans.toSorted() : undefined,
    executable: state.executable.toSorted(),
    folders: state.folders.toSorted(),
    profiles: state.profiles.length > 0 ? state.profiles.toSorted() : undefined,
    bridges: state.bridges.toSorted(),
    foundEmpty: state.foundEmpty.toSorted(),
    receipts: state.receipts.length > 0 ? state.receipts.toSorted() : undefined,
    remarked: state.remarked.length > 0 ? state.remarked.toSorted() : undefined,
    lockHash: state.lockHash,
  });
  yield `{"version":${STATE_VERSION},"files":`;
  yield* pairsInPieces(state.files);
  yield ',"pending":';
  yield* pairsInPieces(state.pending);
  yield `,${others.slice(1)}`;
}
