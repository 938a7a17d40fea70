import { ProbedResult } from '../base/cache.js';
import type { Probe } from '../base/probe.js';
import type { SyncReport } from '../model/report.js';
import { hasUnfinishedRun } from '../project/local-folder.js';
import type { Project } from '../project/locate.js';
import type { SyncOptions } from './options.js';

// The stamp is the last sync's report, stored with every read that led to it. It lets a sync with nothing to do finish
// without loading the pipeline, so this module must not import a parser.

function stampOf(project: Project): ProbedResult<SyncReport> {
  return new ProbedResult(project.root, project.global ? 'global-stamp' : 'stamp', [project.config]);
}

/** The reads of the last sync, with which this one can skip the files that have not changed. */
export function stampedProbes(project: Project): readonly Probe[] {
  return stampOf(project).probes();
}

/** `report` is what a sync reports while the probes hold. Without one, the next sync runs in full. */
export function writeStamp(project: Project, probes: readonly Probe[], report: SyncReport | undefined): void {
  stampOf(project).set(report, probes);
}

/** The report of a sync with nothing to do, if the disk is as the last sync left it. */
export function unchangedReport(project: Project, options: SyncOptions): SyncReport | undefined {
  if (options.update || options.force || options.keep || hasUnfinishedRun(project)) return undefined;
  const report = stampOf(project).get();
  return report && { ...report, dryRun: options.dryRun ?? false };
}
