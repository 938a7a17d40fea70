import { hasErrors } from '../base/errors.js';
import { findCopies, type SkillCopy } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import type { Committed } from './apply/transaction.js';
import type { Plan } from './plan.js';
import { writeStamp } from './stamp.js';

/** Notices about what one run did, as opposed to how things stand. */
const PASSING = new Set([
  'repaired',
  'source_followed',
  'migrated',
  'lock_conflict',
  'lock_path_ignored',
  'audit',
  'overridden',
  'ref_moved',
  'major_available',
]);

function areSame(found: readonly SkillCopy[], planned: readonly SkillCopy[]): boolean {
  const isPlanned = ({ home, hash }: SkillCopy, at: number): boolean =>
    home === planned[at]?.home && hash === planned[at].hash;
  return found.length === planned.length && found.every(isPlanned);
}

/** Leaves what the next run needs to see at a glance that there is nothing to do. */
export function remember({ plan, outcomes }: Committed<Plan>, report: SyncReport): void {
  const { session, copies } = plan;
  const { disk, options, project } = session;
  session.inspections.save();
  session.parsedSkills.save();
  disk.recordChanges(outcomes);
  const wrote = outcomes.length > 0;
  const isCalm =
    !wrote ||
    (plan.verdicts.every(({ outcome, intent }) => !intent || outcome === 'written' || outcome === 'deleted') &&
      areSame(findCopies(session, new Map()), copies));
  const pending = options.dryRun && (report.files.length > 0 || plan.transaction.records.length > 0);
  const reusable =
    isCalm &&
    !pending &&
    !hasErrors(report.notices) &&
    !(options.dryRun && (options.update || options.force || options.keep || session.configEdited));
  const lasting = report.notices.filter((notice) => !PASSING.has(notice.code));
  if (reusable || !options.dryRun)
    writeStamp(project, disk.probes(), reusable ? { ...report, changes: [], files: [], notices: lasting } : undefined);
}
