import { formatFoldersOf, type Layout } from '../../agents/layout.js';
import { AGENTS } from '../../agents/table.js';
import { unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { ancestorsOf } from '../../base/paths.js';
import type { LoadedProject } from '../../project/load.js';
import type { Lock } from '../../project/lock/lock.js';
import { otherProfileFolders, profileFolders } from '../../project/profiles.js';
import type { LocalState } from '../../project/state.js';
import type { PlannedFile } from '../plan/planned-file.js';
import type { Desired } from '../render/render.js';

/** The agents' folders that exist and are empty, which `uninstall` must leave in place. */
function findEmptyFolders(layout: Layout, disk: Disk): string[] {
  const places = [
    ...layout.roots.map((root) => root.path),
    ...layout.agents.flatMap((agent) => [
      agent.bridge?.path,
      ...formatFoldersOf(agent, disk, layout.global).map(({ folder }) => folder),
    ]),
  ];
  // Only the deepest existing folder can be empty. Its parents are not listed, since any change in a listed folder
  // invalidates the plan.
  const deepestOf = (path: string): string | undefined =>
    [path, ...ancestorsOf(path)].find((part) => disk.kind(part) !== 'missing');
  const folders = unique(places.flatMap((path) => (path && deepestOf(path)) || []));
  return folders.filter((folder) => disk.kind(folder) === 'folder' && disk.list(folder).length === 0);
}

export interface SyncOutcome {
  readonly files: readonly PlannedFile[];
  readonly desired: Desired;
  readonly lock: Lock;
  readonly lockHash: string;
  readonly generated: ReadonlyMap<string, string>;
  readonly receiptFolders: ReadonlySet<string>;
  needsReceipt(path: string): boolean;
  readonly inheritedOrphans: ReadonlySet<string>;
  readonly remarked: readonly string[];
}

/** The local state once a sync is complete. */
export function nextState(
  {
    files: plannedFiles,
    desired,
    lock,
    lockHash,
    generated,
    receiptFolders,
    needsReceipt,
    inheritedOrphans,
    remarked,
  }: SyncOutcome,
  input: Pick<LoadedProject, 'layout' | 'state' | 'disk' | 'lock'>,
): LocalState {
  const { layout, state, disk } = input;
  const files = new Map<string, string>();
  const folders = new Set(layout.roots.map((root) => root.path));
  for (const { path, base, owner } of plannedFiles) {
    if (base === undefined || !owner) continue;
    files.set(path, base);
    folders.add(owner.folder);
  }
  const isFirstSync = state.folders.length === 0;
  const customAgents = layout.agents.filter((agent) => !AGENTS.includes(agent));
  return {
    files,
    pending: new Map(),
    generated,
    conflicts: plannedFiles
      .filter(({ outcome, path }) => outcome === 'conflict' && !lock.bases.has(path) && !needsReceipt(path))
      .map(({ path }) => path),
    orphans: [...inheritedOrphans].filter((path) => files.has(path) && !lock.files.has(path)),
    executable: [...files.keys()].filter((path) => desired.files.get(path)?.executable),
    folders: [...folders],
    profiles: unique([...profileFolders(layout, disk), ...otherProfileFolders(input)]).filter((folder) =>
      folders.has(folder),
    ),
    bridges: customAgents.flatMap(({ bridge }) => bridge?.path ?? []),
    foundEmpty: unique([...state.foundEmpty, ...(isFirstSync ? findEmptyFolders(layout, disk) : [])]),
    receipts: [...receiptFolders],
    remarked,
    lockHash,
  };
}

/** The state to hold while the files change: the old state, with a list of what is about to happen. */
export function journalOf(plannedFiles: readonly PlannedFile[], state: LocalState, next: LocalState): LocalState {
  const [files, pending] = [new Map(state.files), new Map(state.pending)];
  for (const { path, base, pending: change } of plannedFiles) {
    if (change) pending.set(path, change);
    // What an earlier run left half done is known by now, and must not be forgotten if this run is cut short too.
    else if (base !== undefined && state.pending.has(path)) files.set(path, base);
  }
  return {
    ...state,
    files,
    pending,
    conflicts: unique([...state.conflicts, ...next.conflicts]),
    folders: unique([...state.folders, ...next.folders]),
    bridges: unique([...state.bridges, ...next.bridges]),
    foundEmpty: next.foundEmpty,
  };
}
