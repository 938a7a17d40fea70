import type { Origin, SourceRequest } from '../../project/config/types.js';
import { type LoadedProject, loadNearestOrEmpty } from '../../project/load.js';
import { nearestProject, workingFolder } from '../../project/locate.js';
import { type Snapshot, type SourceAccess, sourceAccess } from '../../sources/snapshot.js';
import type { RunOptions } from '../../sync/options.js';
import { loadWithPresets } from '../../sync/resolve/presets.js';
import { lockedRevisions, type Resolved, resolveOne, resolveSources } from '../../sync/resolve/resolve-sources.js';

/** What a command needs to look at a source that is not in the config yet. */
export interface SourceLookup {
  readonly loaded: LoadedProject;
  readonly access: SourceAccess;
  /** The folder that relative paths start from. */
  readonly cwd: string;
}

export function sourceLookupFor(loaded: LoadedProject, options: RunOptions): SourceLookup {
  return { loaded, access: sourceAccess(options), cwd: workingFolder(options) };
}

/** The lookup for a command that needs no project. Inside one, its presets are read, so that their policy holds. */
export async function nearestSourceLookup(options: RunOptions): Promise<SourceLookup> {
  const [project, access] = [nearestProject(options), sourceAccess(options)];
  const loaded = project ? (await loadWithPresets(project, access)).loaded : loadNearestOrEmpty(options);
  return { loaded, access, cwd: workingFolder(options) };
}

/** Opens a source at the commit that `at` asks for. A source that the lock lacks is opened at its newest commit. */
export function openOrigin(
  origin: Origin,
  at: 'locked' | 'newest',
  { loaded, access }: SourceLookup,
): Promise<Snapshot> {
  return resolveOne(origin, at === 'locked' ? lockedRevisions(loaded.lock)(origin) : undefined, loaded, access);
}

/** Opens each entry of `sources` as it is locked. */
export async function openConfiguredSources({ loaded, access }: SourceLookup): Promise<Resolved<SourceRequest>[]> {
  const requests = loaded.config.requests.filter(({ kind }) => kind === 'source');
  return (await resolveSources(requests, lockedRevisions(loaded.lock), loaded, access)).resolved;
}
