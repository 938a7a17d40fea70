import { readIfPresent, writeAtomic } from '../../base/files.js';
import type { OnWait } from '../../base/mutex.js';
import { cacheFolder } from '../../base/user-folders.js';
import { DAY_MS, DEFAULT_UNUSED_DAYS } from './usage.js';

/**
 * Prunes the cache if that is due, which is once a day. The first time is due only after the whole period, because the
 * first release did not record what it used.
 */
export async function pruneCacheIfDue(onWait: OnWait | undefined): Promise<void> {
  try {
    const path = cacheFolder('next-prune');
    const due = Date.parse(readIfPresent(path)?.toString() ?? '');
    if (Date.now() < due) return;
    const isFirstTime = Number.isNaN(due);
    writeAtomic(path, new Date(Date.now() + (isFirstTime ? DEFAULT_UNUSED_DAYS : 1) * DAY_MS).toISOString());
    if (isFirstTime) return;
    const { pruneCache } = await import('./prune.js');
    await pruneCache({ days: DEFAULT_UNUSED_DAYS, sparesProjects: true, onWait });
  } catch {
    // The sync has done its work. `skills cache prune` shows what keeps the cache from being pruned.
  }
}
