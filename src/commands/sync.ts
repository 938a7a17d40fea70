import type { SyncReport } from '../model/report.js';
import type { Project } from '../project/locate.js';
import type { RunOptions } from '../sync/options.js';
import { unchangedReport } from '../sync/stamp.js';

/** Syncs, and loads the pipeline only if there may be something to do. */
export async function quickSync(project: Project, options: RunOptions): Promise<SyncReport> {
  return (
    unchangedReport(project, options) ?? (await (await import('../sync/sync.js')).runSync(project, options)).report
  );
}
