import { isCacheEnabled } from '../base/cache/file.js';
import type { LoadedProject } from '../project/load.js';
import { pruneCacheIfDue } from '../sources/cache/schedule.js';
import { recordProjectNeeds } from '../sources/cache/usage.js';
import type { RunOptions } from './options.js';

type Synced = Pick<LoadedProject, 'project' | 'config'>;

/** Brings the hook's index up to date, so that the first prompt after a sync does not wait for that. */
export async function prepareHook({ project, config }: Synced, { dryRun }: RunOptions): Promise<void> {
  // The hook has an index for each project, and none for the user-wide setup alone.
  if (!config.hooks || dryRun || project.global || !isCacheEnabled()) return;
  const { openMatchIndex } = await import('../routing/match-index/open.js');
  await openMatchIndex({ cwd: project.root }).catch(() => {
    // The sync has done its work. The hook builds the index itself, and `skills match` shows what stands in the way.
  });
}

/** Does the work in the user's cache that follows a sync. */
export async function tendCache(synced: Synced, options: RunOptions): Promise<void> {
  if (options.dryRun) return;
  if (isCacheEnabled()) recordProjectNeeds(synced.project);
  await prepareHook(synced, options);
  await pruneCacheIfDue(options.progress?.onWait);
}
