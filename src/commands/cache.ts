import { SkillsError } from '../base/errors.js';
import { cacheFolder } from '../base/user-folders.js';
import { type Pruned, type PruneOptions, pruneCache } from '../sources/cache/prune.js';
import { DEFAULT_UNUSED_DAYS } from '../sources/cache/usage.js';

export { describeCache } from '../sources/cache/contents.js';

/** Removes what has not been used for some days from the user's cache. */
export async function prune({
  days = DEFAULT_UNUSED_DAYS,
  ...options
}: Partial<PruneOptions>): Promise<Pruned & { days: number }> {
  if (days < 1) {
    const message = '--days must be at least 1, so that a running sync keeps what it is using';
    throw new SkillsError('usage', message, `to empty the cache, delete ${cacheFolder()} while no sync runs.`);
  }
  return { days, ...(await pruneCache({ ...options, days })) };
}
