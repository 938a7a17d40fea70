import { basename } from 'node:path';
import { sortBy } from '../../base/collections.js';
import { entriesOf, remove, rename, temporaryName } from '../../base/files.js';
import { type OnWait, withMutex } from '../../base/mutex.js';
import { cacheFolder } from '../../base/user-folders.js';
import { throwUnlessDamage } from '../failures.js';
import { keepOnlyCommits } from '../git/packs.js';
import { cachedRepositories, labelOfRepository, lastUseOf, lastUseOfRepository, sizeOf } from './contents.js';
import { commitMarksFolder, DAY_MS, downloadsMutex, readProjectNeeds, repositoryMutex } from './usage.js';

export interface PruneOptions {
  /** Whatever has not been used for this many days is removed. Below 1, a running sync could lose a download. */
  readonly days: number;
  /** Keep what the projects on this machine need, however long ago they were synced. */
  readonly sparesProjects?: boolean;
  readonly dryRun?: boolean;
  readonly onWait?: OnWait;
}

export interface Pruned {
  /** The Git sources that were removed whole. */
  readonly sources: readonly string[];
  /** The other Git sources that lost commits, with the number that each lost. */
  readonly commits: readonly { readonly source: string; readonly count: number }[];
  readonly downloads: number;
  /** The number of projects whose remembered results were removed. */
  readonly projects: number;
  /** The space that was freed. It is 0 in a dry run. */
  readonly bytes: number;
}

interface Rules extends PruneOptions {
  /** The time before which a use no longer counts. */
  readonly cutoff: number;
  /** Whether a file in the cache was last used before the cutoff, and is needed by none of the projects that are kept. */
  isUnused(path: string): boolean;
}

/** A folder is renamed first, so that no other process ever finds a part of it. */
function removeWhole(folder: string): void {
  const doomed = temporaryName(folder);
  rename(folder, doomed);
  remove(doomed);
}

/** Sorts the projects' folders into those to remove, and the files in the cache that the others need. */
function judgeProjects(cutoff: number, sparesProjects = false): { unused: string[]; needed: Set<string> } {
  const unused: string[] = [];
  const needed = new Set<string>();
  for (const folder of entriesOf(cacheFolder('projects'))) {
    const usage = readProjectNeeds(folder);
    const isRecent = lastUseOf([folder, ...entriesOf(folder)]) >= cutoff;
    const stays = usage ? !usage.isProjectGone && (isRecent || sparesProjects) : isRecent;
    if (stays) for (const path of usage?.paths ?? []) needed.add(path);
    else unused.push(folder);
  }
  return { unused, needed };
}

interface RepositoryVerdict {
  readonly isUnused: boolean;
  /** The marks of the commits that stay, and of those that go. */
  readonly kept: readonly string[];
  readonly dropped: readonly string[];
}

function judgeRepository(repository: string, { cutoff, isUnused }: Rules): RepositoryVerdict {
  const marks = entriesOf(commitMarksFolder(repository));
  const dropped = marks.filter(isUnused);
  const kept = marks.filter((mark) => !dropped.includes(mark));
  const isWholeUnused = kept.length === 0 && (dropped.length > 0 || lastUseOfRepository(repository) < cutoff);
  return { isUnused: isWholeUnused, kept, dropped };
}

/** Prunes one repository under its mutex. Readers take no mutex, since they fetch again any commit that has gone. */
async function pruneRepository(repository: string, rules: Rules): Promise<RepositoryVerdict> {
  const expected = judgeRepository(repository, rules);
  if (rules.dryRun || !(expected.isUnused || expected.dropped.length > 0)) return expected;
  const prune = async (): Promise<RepositoryVerdict> => {
    // Another process may have used or pruned the repository while this one waited for it.
    if (entriesOf(repository).length === 0) return { isUnused: false, kept: [], dropped: [] };
    const verdict = judgeRepository(repository, rules);
    if (verdict.isUnused) removeWhole(repository);
    else if (verdict.dropped.length > 0) {
      const commits = verdict.kept.map((mark) => basename(mark));
      await keepOnlyCommits(repository, commits).catch((error: unknown) => {
        throwUnlessDamage(error);
        // The next sync would have to fetch a damaged repository again anyway.
        removeWhole(repository);
      });
      for (const mark of verdict.dropped) remove(mark);
    }
    return verdict;
  };
  return withMutex(repositoryMutex(repository), prune, rules.onWait);
}

async function pruneDownloads({ isUnused, dryRun, onWait }: Rules): Promise<string[]> {
  const findUnused = (): string[] => entriesOf(cacheFolder('downloads')).filter(isUnused);
  const expected = findUnused();
  if (dryRun || expected.length === 0) return expected;
  const prune = async (): Promise<string[]> => {
    const unused = findUnused();
    for (const path of unused) remove(path);
    return unused;
  };
  return withMutex(downloadsMutex(), prune, onWait);
}

/** Removes what has not been used lately from the user's cache. Other processes may use the cache meanwhile. */
export async function pruneCache(options: PruneOptions): Promise<Pruned> {
  const sizeBefore = sizeOf(cacheFolder());
  const cutoff = Date.now() - options.days * DAY_MS;
  const projects = judgeProjects(cutoff, options.sparesProjects);
  const isUnused = (path: string): boolean => !projects.needed.has(path) && lastUseOf([path]) < cutoff;
  const rules = { ...options, cutoff, isUnused };

  const sources: string[] = [];
  const commits: Pruned['commits'][number][] = [];
  for (const repository of cachedRepositories()) {
    const label = labelOfRepository(repository);
    const verdict = await pruneRepository(repository, rules);
    if (verdict.isUnused) sources.push(label);
    else if (verdict.dropped.length > 0) commits.push({ source: label, count: verdict.dropped.length });
  }
  const downloads = await pruneDownloads(rules);
  if (!options.dryRun) for (const folder of projects.unused) remove(folder);
  return {
    sources: sources.sort(),
    commits: sortBy(commits, ({ source }) => source),
    downloads: downloads.filter((path) => !path.endsWith('.json')).length,
    projects: projects.unused.length,
    bytes: options.dryRun ? 0 : Math.max(0, sizeBefore - sizeOf(cacheFolder())),
  };
}
