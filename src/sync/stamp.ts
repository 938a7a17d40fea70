import { jsonSection, parseSection } from '../base/cache/file.js';
import { ProbedResult } from '../base/cache/probed-result.js';
import type { Probe } from '../base/probe.js';
import type { SyncReport } from '../model/report.js';
import type { IgnoreAnswers } from '../project/git-ignores.js';
import { hasUnfinishedRun } from '../project/local-folder.js';
import type { Project } from '../project/locate.js';
import type { PlanOptions } from './options.js';

// The stamp is the last sync's report, stored with every read that led to it. It lets a sync with nothing to do finish
// without loading the pipeline, so this module must not import a parser.

export interface Stamp {
  /** What a sync of the project reports while the probes hold. */
  readonly report: SyncReport;
  /** The same together with the personal layer, if there is one. */
  readonly withPersonal: SyncReport | undefined;
  readonly ignoreAnswers: IgnoreAnswers;
}

function stampOf(project: Project): ProbedResult {
  return new ProbedResult(project.root, project.global ? 'global-stamp' : 'stamp', [project.config]);
}

/** The reads of the last sync, with which this one can skip the files that have not changed. */
export function stampedProbes(project: Project): readonly Probe[] {
  return stampOf(project).read()?.probes.signedProbes() ?? [];
}

/** Without a stamp, the next sync runs in full. */
export function writeStamp(project: Project, probes: readonly Probe[], stamp: Stamp | undefined): void {
  stampOf(project).write([jsonSection(stamp ?? null)], probes);
}

function validStamp(project: Project): Stamp | undefined {
  const cache = stampOf(project);
  const stored = cache.read();
  const stamp = stored?.hasSameInputs && parseSection<Stamp | null>(stored.sections[0]);
  if (!stored || !stamp || !stored.probes.changed().next().done) return undefined;
  cache.keepRenewals(stored);
  return stamp;
}

async function gitStillAnswers(answers: IgnoreAnswers, { root }: Project): Promise<boolean> {
  if (answers.length === 0) return true;
  const { ignoredPaths } = await import('../project/git-queries.js');
  const ignored = await ignoredPaths(
    root,
    answers.map(([path]) => path),
  );
  return answers.every(([path, isIgnored]) => ignored.has(path) === isIgnored);
}

/** The report of a sync with nothing to do, if the disk is as the last sync left it. */
export async function unchangedReport(project: Project, options: PlanOptions): Promise<SyncReport | undefined> {
  if (options.update || options.force || options.keep || hasUnfinishedRun(project)) return undefined;
  const stamp = validStamp(project);
  if (!stamp || !(await gitStillAnswers(stamp.ignoreAnswers, project))) return undefined;
  const report = options.check ? stamp.report : (stamp.withPersonal ?? stamp.report);
  return { ...report, dryRun: options.dryRun ?? false };
}
