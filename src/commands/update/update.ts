import { findOwnCopies } from '../../installed/own-skills.js';
import { readRecords } from '../../installed/records.js';
import { scanSkills } from '../../installed/scan.js';
import type { SyncReport } from '../../model/report.js';
import { loadProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';
import { withNormalPackageName } from '../../sources/packages/name.js';
import { sourceAccess } from '../../sources/snapshot.js';
import type { RunOptions } from '../../sync/options.js';
import { runSync } from '../../sync/sync.js';

/** Moves these skills, categories, sources and presets, or all if none is named, to their newest versions, and syncs. */
export async function update(
  project: Project,
  targets: readonly string[],
  reportPath: string | undefined,
  options: RunOptions,
): Promise<SyncReport> {
  const before = reportPath === undefined ? undefined : loadProject(project);
  const personal = before && (await findOwnCopies(before, await readRecords(before)));
  const catalogBefore =
    before && scanSkills({ ...before, personalFolders: personal?.personalFolders }, before.lock).catalog;
  const {
    plan,
    report,
    teamReport = report,
  } = await runSync(project, { ...options, update: targets.map(withNormalPackageName) });
  if (reportPath !== undefined && before && catalogBefore) {
    const [{ writeUpdateReport }, { findSourceMoves }] = await Promise.all([
      import('./report.js'),
      import('./source-commits.js'),
    ]);
    const { config } = options.dryRun ? before : loadProject(project);
    const moves = await findSourceMoves(plan.lockBefore, plan.lockAfter, config, sourceAccess(options).network);
    // The report goes into a pull request, so it holds nothing of the personal layer.
    writeUpdateReport(reportPath, { plan, report: teamReport, catalogBefore, moves });
  }
  return report;
}
