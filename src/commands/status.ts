import { groupBy, sortBy, unique } from '../base/collections.js';
import { isSourceFailure } from '../base/errors.js';
import { parentOf, pathBelow } from '../base/paths.js';
import { findAddedFiles } from '../installed/added-files.js';
import { type InstalledFiles, installedFiles } from '../installed/files.js';
import { type Records, readRecords } from '../installed/records.js';
import { scanSkills } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import { type LoadedProject, loadProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import type { Lock } from '../project/lock/lock.js';
import { hasPersonalLayer, loadPersonalLayer, readDisabled } from '../project/personal.js';
import type { RunOptions } from '../sync/options.js';
import { type PlannedSync, planSync } from '../sync/pipeline.js';
import type { SyncPlan } from '../sync/plan/sync-plan.js';
import { describePlan } from '../sync/report/report.js';
import { type Provenance, provenanceFinder } from './shared/provenance.js';

export type SkillState = 'conflict' | 'edited' | 'missing' | 'overridden' | 'added' | 'differs' | 'own';

export interface StatusEntry {
  readonly name: string;
  readonly state: SkillState;
  readonly paths: readonly string[];
}

export interface Status {
  readonly entries: readonly StatusEntry[];
  /** The number of installed skills that are exactly as their source has them. */
  readonly unchanged: number;
  /** The skills that come from a preset or the personal layer, are pinned, or are switched off. It is absent if none is. */
  readonly origins?: readonly (Provenance & { readonly name: string })[];
  /** What a sync would do, or `null` where that cannot be told without the network. */
  readonly pending: Pick<SyncReport, 'changes' | 'files' | 'notices'> | null;
}

interface PathState {
  readonly name: string;
  readonly state: SkillState;
  readonly path: string;
}

/** The locked files, and the edits that stayed behind when their skill was removed. */
function recordedFiles({ lock }: LoadedProject, installed: InstalledFiles): string[] {
  const leftBehind = installed.recordedPaths.filter((path) => typeof installed.classify(path).actual !== 'string');
  return unique([...lock.files.keys(), ...leftBehind]);
}

function fileStates(
  paths: readonly string[],
  installed: InstalledFiles,
  isConflict: (path: string) => boolean,
): PathState[] {
  return paths.flatMap((path): PathState[] => {
    const { state } = installed.classify(path);
    const name = installed.ownerOf(path)?.name ?? path;
    if (state === 'ours') return [];
    if (state === 'missing' || state === 'overridden') return [{ name, state, path }];
    return [{ name, state: isConflict(path) ? 'conflict' : 'edited', path }];
  });
}

/** The files whose copies in different agents' folders were not changed in the same way. */
function differingCopies(paths: readonly string[], { classify, ownerOf }: InstalledFiles): PathState[] {
  const changeIn = (path: string): string => {
    const { actual, base } = classify(path);
    if (typeof actual === 'string') return actual;
    return actual.hash === base ? 'none' : actual.hash;
  };
  const copies = groupBy(
    paths.filter((path) => classify(path).state !== 'missing'),
    (path) => {
      const owner = ownerOf(path);
      return owner && !owner.singleFileOf ? pathBelow(owner.folder, path) : path;
    },
  );
  return [...copies.values()]
    .filter((group) => unique(group.map(changeIn)).length > 1)
    .flatMap((group) =>
      group.map((path): PathState => ({ name: ownerOf(path)?.name ?? path, state: 'differs', path })),
    );
}

function ownSkills(loaded: LoadedProject, personal: Lock | undefined): PathState[] {
  const { lock } = loaded;
  const isMirrored = (name: string): boolean => lock.originals.has(name) || personal?.originals.has(name) === true;
  const personalFolders = new Set([...(personal?.files.keys() ?? [])].map(parentOf));
  const { catalog, copies } = scanSkills({ ...loaded, personalFolders }, lock);
  const hashes = new Map(copies.map((copy) => [copy.folder, copy.hash]));
  return catalog.skills.flatMap(({ name, folders, source }) => {
    const lockedCopies =
      source === undefined ? [] : lock.skills.get(name)?.folders.map((folder) => `${folder}/${name}`);
    const ownCopies = folders.filter((folder) => !lockedCopies?.includes(folder));
    // A mirrored skill's copies may be repaired, so only an edit of one makes them differ.
    const differ =
      ownCopies.length > 0 && !isMirrored(name) && unique(folders.map((folder) => hashes.get(folder))).length > 1;
    return [
      ...ownCopies.map((path): PathState => ({ name, state: 'own', path })),
      ...(differ ? folders.map((path): PathState => ({ name, state: 'differs', path })) : []),
    ];
  });
}

async function personalStates(layer: LoadedProject): Promise<PathState[]> {
  const installed = installedFiles(layer, (await readRecords(layer)).written);
  const paths = recordedFiles(layer, installed).filter((path) => !layer.team?.lock.files.has(path));
  return fileStates(paths, installed, (path) => layer.lock.bases.has(path) && layer.lock.files.has(path));
}

function originsIn(loaded: LoadedProject, personal: LoadedProject | undefined): Status['origins'] {
  const provenanceOf = provenanceFinder(loaded);
  const names = unique([
    ...loaded.lock.skills.keys(),
    ...(personal?.lock.skills.keys() ?? []),
    ...readDisabled(loaded),
  ]).sort();
  const origins = names.flatMap((name) => {
    const origin = provenanceOf(name);
    return Object.values(origin).some(Boolean) ? { name, ...origin } : [];
  });
  return origins.length > 0 ? origins : undefined;
}

/** The plan of a sync, if the sources are cached. */
async function planOffline(project: Project, options: RunOptions): Promise<PlannedSync | undefined> {
  try {
    return await planSync(project, { ...options, dryRun: true, offline: true });
  } catch (error) {
    if (isSourceFailure(error)) return undefined;
    throw error;
  }
}

function conflictTest(
  plan: SyncPlan | undefined,
  { state }: LoadedProject,
  { locks }: Records,
  installed: InstalledFiles,
): (path: string) => boolean {
  if (plan) {
    const conflicts = new Set(plan.files.filter(({ outcome }) => outcome === 'conflict').map(({ path }) => path));
    return (path) => conflicts.has(path);
  }
  // Without a plan, the conflicts are those that an earlier sync has recorded.
  return (path) =>
    state.conflicts.includes(path) ||
    (locks.some(({ bases, files }) => bases.has(path) && files.has(path)) &&
      installed.classify(path).state === 'edited');
}

/** Says how the installed skills differ from their sources. It never uses the network. */
export async function status(project: Project, options: RunOptions): Promise<Status> {
  const planned = await planOffline(project, options);
  const plan = planned?.plan;
  const loaded = planned?.loaded ?? loadProject(project);
  const records = planned?.records ?? (await readRecords(loaded));
  const installed = installedFiles(loaded, records.written);
  const paths = recordedFiles(loaded, installed);
  const personal = hasPersonalLayer(project, loaded.disk) ? loadPersonalLayer(loaded) : undefined;
  const states = [
    ...fileStates(paths, installed, conflictTest(plan, loaded, records, installed)),
    ...findAddedFiles(loaded, installed).map((file): PathState => ({ ...file, state: 'added' })),
    ...differingCopies(paths, installed),
    ...ownSkills(loaded, personal?.lock),
    ...(personal ? await personalStates(personal) : []),
  ];
  const groups = groupBy(states, ({ name, state }) => `${name} ${state}`);
  const entries = sortBy(groups, ([key]) => key).map(([, group]) => ({
    name: group[0].name,
    state: group[0].state,
    paths: unique(group.map(({ path }) => path)).sort(),
  }));

  const mentioned = new Set(entries.map(({ name }) => name));
  const unchanged = [...loaded.lock.skills.keys()].filter((name) => !mentioned.has(name)).length;
  const origins = originsIn(loaded, personal);
  if (!plan) return { entries, unchanged, origins, pending: null };
  const { changes, files, notices } = describePlan(plan, true);
  const errors = notices.filter(({ level, code }) => level === 'error' && code !== 'conflict');
  return { entries, unchanged, origins, pending: { changes, files, notices: errors } };
}
