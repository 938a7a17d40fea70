import { basename, join } from 'node:path';
import { sortBy, sum } from '../../base/collections.js';
import { entriesOf, readIfPresent } from '../../base/files.js';
import { lstat } from '../../base/probe.js';
import { cacheFolder } from '../../base/user-folders.js';
import { commitMarksFolder, LABEL_FILE } from './usage.js';

export interface CachedSource {
  readonly source: string;
  readonly bytes: number;
  /** When a run last fetched or read it, as an ISO time. */
  readonly lastUsed: string;
}

export interface CacheInfo {
  readonly folder: string;
  readonly bytes: number;
  readonly sources: readonly CachedSource[];
  /** The archives and the files of sites. */
  readonly downloads: { readonly count: number; readonly bytes: number };
  /** The results that are remembered for each project. */
  readonly projects: { readonly count: number; readonly bytes: number };
}

/** The size of a file, or of all the files below a folder. */
export function sizeOf(path: string): number {
  const stats = lstat(path);
  return stats?.isDirectory() ? sum(entriesOf(path), sizeOf) : (stats?.size ?? 0);
}

/** The newest modification time among these files. */
export function lastUseOf(paths: readonly string[]): number {
  return paths.reduce((newest, path) => Math.max(newest, lstat(path)?.mtimeMs ?? 0), 0);
}

/** The folders of the cached repositories, without their mutexes and without those that are being deleted. */
export function cachedRepositories(): string[] {
  return entriesOf(cacheFolder('git')).filter((path) => /-[\da-f]{24}$/.test(path));
}

/** A repository that the first release filled has no marks, so the time of its last fetch counts too. */
export function lastUseOfRepository(repository: string): number {
  const ownFiles = ['HEAD', 'FETCH_HEAD'].map((name) => join(repository, name));
  return lastUseOf([...ownFiles, ...entriesOf(commitMarksFolder(repository))]);
}

export function labelOfRepository(repository: string): string {
  return readIfPresent(join(repository, LABEL_FILE))?.toString() ?? basename(repository);
}

export function describeCache(): CacheInfo {
  const sources = cachedRepositories().map((repository) => ({
    source: labelOfRepository(repository),
    bytes: sizeOf(repository),
    lastUsed: new Date(lastUseOfRepository(repository)).toISOString(),
  }));
  const downloads = entriesOf(cacheFolder('downloads'));
  const projects = entriesOf(cacheFolder('projects'));
  return {
    folder: cacheFolder(),
    bytes: sizeOf(cacheFolder()),
    sources: sortBy(sources, ({ source }) => source),
    // The `.json` files are not downloads. Each records which download a URL gave last.
    downloads: { count: downloads.filter((path) => !path.endsWith('.json')).length, bytes: sum(downloads, sizeOf) },
    projects: { count: projects.length, bytes: sum(projects, sizeOf) },
  };
}
