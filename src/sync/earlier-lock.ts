import { groupBy, unique } from '../base/collections.js';
import { type Notice, SkillsError, warning } from '../base/errors.js';
import { firstFew } from '../base/text.js';
import { ALL_CORRECTIONS, CORRECTION_CAUSES, NO_CORRECTIONS } from '../model/corrections.js';
import type { Project } from '../project/locate.js';
import { lockExists } from '../project/lock/lock.js';
import type { PlanOptions } from './options.js';
import { type PlannedSync, planSync } from './pipeline.js';
import type { SyncPlan } from './plan/sync-plan.js';

// A lock that release 0.1.0 wrote can be right for its config, and still differ from the lock that we would write,
// because we now install some files differently. This module recognises such a lock and names the differences.

const HINT = 'run `skills sync` and commit the result. `skills diff` shows every change.';
const MAX_NAMED_FILES = 20;

/** The installed files whose locked hash changes. If only other parts of the lock change, this is the lock's path. */
function differingPaths({ lockBefore: before, lockAfter: after, changesLock, project }: SyncPlan): string[] {
  const paths = unique([...before.files.keys(), ...after.files.keys()])
    .filter((path) => before.files.get(path) !== after.files.get(path))
    .sort();
  return paths.length === 0 && changesLock ? [project.lock] : paths;
}

/** Plans once with each correction alone, which shows the files that this correction changes. */
async function causesByPath(project: Project, options: PlanOptions): Promise<Map<string, string[]>> {
  const causes = new Map<string, string[]>();
  for (const correction of ALL_CORRECTIONS) {
    const { plan } = await planSync(project, { ...options, corrections: new Set([correction]) });
    for (const path of differingPaths(plan))
      causes.set(path, [...(causes.get(path) ?? []), CORRECTION_CAUSES[correction]]);
  }
  return causes;
}

/**
 * If a plan changes the lock only because of corrections, this gives the plan without them, which leaves the lock as it
 * is, and a warning for each cause.
 */
async function planForEarlierLock(
  project: Project,
  options: PlanOptions,
  { plan }: PlannedSync,
): Promise<{ uncorrected: PlannedSync; notices: Notice[] } | undefined> {
  if (!plan.changesLock || !lockExists(plan.lockBefore)) return undefined;
  const uncorrected = await planSync(project, { ...options, corrections: NO_CORRECTIONS });
  if (uncorrected.plan.changesLock) return undefined;

  const causes = await causesByPath(project, options);
  const notices = [...groupBy(causes, ([, reasons]) => reasons.join(', and '))].map(([cause, entries]) => {
    const paths = entries.map(([path]) => path);
    const message = `an earlier skillsrc wrote ${project.lock}, and the upgrade changes ${firstFew(paths, MAX_NAMED_FILES)}: ${cause}`;
    return { ...warning('lock_predates_upgrade', message, HINT), path: paths[0] };
  });
  return { uncorrected, notices };
}

function withNotices(planned: PlannedSync, notices: readonly Notice[]): PlannedSync {
  return { ...planned, plan: { ...planned.plan, notices: [...planned.plan.notices, ...notices] } };
}

/**
 * Retries a `--locked` plan that failed with `not_cached`. Release 0.1.0 did not cache manifests or referenced files,
 * but a lock that it wrote can be installed without them.
 */
async function planFromEarlierCache(project: Project, options: PlanOptions, error: unknown): Promise<PlannedSync> {
  if (!options.locked || !(error instanceof SkillsError) || error.code !== 'not_cached') throw error;
  const planned = await planSync(project, { ...options, corrections: NO_CORRECTIONS, listingOnly: true });
  if (planned.plan.changesLock) throw error;
  const message = `${project.lock} is installed as it is. Whether the upgrade of skillsrc changes any file is unknown, because the cache lacks some of the sources' files`;
  return withNotices(planned, [warning('lock_predates_upgrade', message, 'run once without --offline.')]);
}

/**
 * Plans a sync. For a lock that an earlier release wrote, `--locked` installs what that lock says, and both `--locked`
 * and `--check` warn of what the upgrade changes.
 */
export async function planHonouringEarlierLock(project: Project, options: PlanOptions): Promise<PlannedSync> {
  let planned: PlannedSync;
  try {
    planned = await planSync(project, options);
  } catch (error) {
    return planFromEarlierCache(project, options, error);
  }
  // `skills diff` sets `withVersions` and shows no warnings, so it is spared the extra plans.
  const isPlainCheck = options.dryRun && !options.update && !options.editConfig && !options.withVersions;
  const earlier = options.locked || isPlainCheck ? await planForEarlierLock(project, options, planned) : undefined;
  if (!earlier) return planned;
  return withNotices(options.locked ? earlier.uncorrected : planned, earlier.notices);
}
