import type { DiskChange } from '../base/disk.js';
import { hasErrors, type Notice, type NoticeCode } from '../base/errors.js';
import { findCopies, type SkillCopy } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import { isEmpty } from '../model/transaction.js';
import type { PlanOptions } from './options.js';
import type { PlannedSync } from './pipeline.js';
import { withPersonalReport } from './report/combine.js';
import { writeStamp } from './stamp.js';

/** The notices about what one run did, as opposed to how things stand. */
const TRANSIENT_CODES: ReadonlySet<NoticeCode> = new Set([
  'repaired',
  'submodule_skipped',
  'catalogue_ignored',
  'plugins_available',
  'unpublished',
  'source_followed',
  'migrated',
  'lock_conflict',
  'lock_path_ignored',
  'audit',
  'dead_reference',
  'restriction_lost',
  'keys_dropped',
  'policy_unreadable',
  'entry_kept',
  'tools_left_out',
  'command_renamed',
  'overridden',
  'sparse_checkout',
  'ref_moved',
  'major_available',
  'pinned',
]);

function isTransient({ code, name }: Notice): boolean {
  // Without a plugin's name, `plugin_incomplete` is about a source that has just been added.
  return TRANSIENT_CODES.has(code) || (code === 'plugin_incomplete' && name === undefined);
}

function areSameCopies(found: readonly SkillCopy[], planned: readonly SkillCopy[]): boolean {
  const isAsPlanned = ({ folder, hash }: SkillCopy, index: number): boolean =>
    folder === planned[index]?.folder && hash === planned[index].hash;
  return found.length === planned.length && found.every(isAsPlanned);
}

/** Whether a second sync would report just what this one did. After an edit was merged or moved, it would not. */
function diskMatchesPlan({ plan, loaded, copies, personalFolders }: PlannedSync): boolean {
  const touchedAnEdit = plan.files.some(
    ({ change, outcome }) => change && outcome !== 'written' && outcome !== 'deleted',
  );
  return !touchedAnEdit && areSameCopies(findCopies({ ...loaded, personalFolders }, new Map()), copies);
}

/** A plan, with what it changed on disk and the report that describes it. */
export interface AppliedSync {
  readonly planned: PlannedSync;
  readonly diskChanges: readonly DiskChange[];
  readonly report: SyncReport;
}

/** Whether a run's report holds for as long as the disk stays as the run left it. */
function isReusable({ planned, diskChanges, report }: AppliedSync, options: PlanOptions): boolean {
  const isHypothetical = options.update || options.force || options.keep || options.editConfig;
  const leavesWorkUndone = options.dryRun && (isHypothetical || !isEmpty(planned.plan.transaction));
  return (
    !leavesWorkUndone &&
    !planned.isProvisional &&
    // The next sync may be a plain one, which must apply the corrections that this one held back.
    !report.notices.some(({ code }) => code === 'lock_predates_upgrade') &&
    // A personal skill may wait for the team's removal of that skill to be committed, which the stamp cannot see.
    !report.notices.some(({ code }) => code === 'folder_taken') &&
    // Nor can the stamp see that the user has added an ignored file to Git.
    !report.notices.some(({ code }) => code === 'partly_ignored') &&
    !hasErrors(report.notices) &&
    (diskChanges.length === 0 || diskMatchesPlan(planned))
  );
}

function withNothingToDo(report: SyncReport): SyncReport {
  return {
    ...report,
    changes: [],
    files: [],
    leftOut: report.leftOut.map(({ isNew: _, ...skill }) => skill),
    notices: report.notices.filter((notice) => !isTransient(notice)),
  };
}

/** Stores what the next run needs in order to see quickly that there is nothing to do. */
export function saveCaches(
  team: AppliedSync,
  personal: AppliedSync | 'skipped' | undefined,
  options: PlanOptions,
): void {
  const runs = typeof personal === 'object' ? [team, personal] : [team];
  for (const { planned, diskChanges } of runs) {
    planned.inspections.save();
    planned.loaded.parsedSkills.save();
    planned.loaded.disk.recordChanges(diskChanges);
  }
  const isStamped = personal !== 'skipped' && runs.every((run) => isReusable(run, options));
  if (options.dryRun && !isStamped) return;

  const stamp = {
    report: withNothingToDo(team.report),
    withPersonal:
      typeof personal === 'object' ? withNothingToDo(withPersonalReport(team.report, personal.report)) : undefined,
    ignoreAnswers: runs.flatMap(({ planned }) => planned.loaded.gitIgnores.answers()),
  };
  const probes = runs.flatMap(({ planned }) => planned.loaded.disk.probes());
  writeStamp(team.planned.loaded.project, probes, isStamped ? stamp : undefined);
}
