import { utimesSync } from 'node:fs';
import { shortHash } from '../hash.js';
import { cacheFolder } from '../user-folders.js';

/** The folder of the user's cache that holds what is remembered about one project. */
export function projectCacheFolder(projectRoot: string): string {
  return cacheFolder('projects', shortHash(projectRoot));
}

/** Makes a change that a run can do without, since the cache may be read-only or full. */
export function ifCacheIsWritable(change: () => void): void {
  try {
    change();
  } catch {
    // A later run computes or fetches the same thing again.
  }
}

/** Sets a cached file's modification time, which pruning takes for the time of its last use. */
export function touch(path: string): void {
  ifCacheIsWritable(() => utimesSync(path, new Date(), new Date()));
}
