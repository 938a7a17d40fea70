import { unique } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { firstFew } from '../base/text.js';
import type { SyncReport } from '../model/report.js';
import { backupReference } from '../project/backups.js';
import type { LoadedProject } from '../project/load.js';
import { type Project, personalLayerOf } from '../project/locate.js';
import { baseInLock, type Lock, lockExists, parseSourceKey, versionOf } from '../project/lock/lock.js';
import { hasPersonalLayer } from '../project/personal.js';
import { isPackageAddress } from '../sources/packages/name.js';
import { planAndApply } from './apply/transaction.js';
import { planHonouringEarlierLock } from './earlier-lock.js';
import type { PlanOptions } from './options.js';
import type { PlannedSync } from './pipeline.js';
import type { SyncPlan } from './plan/sync-plan.js';
import { asPersonal, withEarlierChanges, withPersonalReport } from './report/combine.js';
import { describePlan } from './report/report.js';
import { type AppliedSync, saveCaches } from './save-caches.js';
import { prepareHook, tendCache } from './tend-cache.js';

export interface SyncResult {
  readonly plan: SyncPlan;
  readonly report: SyncReport;
  /** The project and its records as the plan found them. */
  readonly basis: Pick<PlannedSync, 'loaded' | 'records'>;
  /** `personalPlan` and `teamReport` are set if a personal layer was synced too. `report` then covers both layers. */
  readonly personalPlan?: SyncPlan;
  readonly teamReport?: SyncReport;
}

/** Sees a plan before it is applied, and may refuse it by throwing. */
type Approve = (plan: SyncPlan) => void;

/** Starts a hint with the packages that are not installed at their locked version, which a sync cannot control. */
function packageVersionsHint(before: Lock, after: Lock): string {
  const differences = [...after.sources.keys()].filter(isPackageAddress).flatMap((key) => {
    const [locked, installed] = [versionOf(before, key), versionOf(after, key)];
    if (!locked || !installed || locked === installed) return [];
    return `${parseSourceKey(key).id} is locked at ${locked}, and ${installed} is installed`;
  });
  return differences.length > 0 ? `${differences.join('; ')}. Install what is locked, or ` : '';
}

function requireSameLock({ changesLock, lockBefore, lockAfter, files, project }: SyncPlan): void {
  if (!changesLock) return;
  const differs = (path: string): boolean =>
    lockBefore.files.get(path) !== lockAfter.files.get(path) ||
    baseInLock(lockBefore, path) !== baseInLock(lockAfter, path) ||
    lockBefore.mirrored.get(path) !== lockAfter.mirrored.get(path);
  const names = unique(files.filter(({ path }) => differs(path)).map(({ owner, path }) => owner?.name ?? path));
  const change = names.length > 0 ? `would change for ${firstFew(names.sort())}` : 'would change';
  throw new SkillsError(
    'lock_outdated',
    `${project.lock} ${lockExists(lockBefore) ? change : 'is missing'}, and --locked forbids that`,
    `${packageVersionsHint(lockBefore, lockAfter)}run \`skills sync\`, and commit the lock.`,
  );
}

/** A plan that has been applied. `report` describes that plan alone, and `summary` all that the run has done. */
interface SummarizedSync extends AppliedSync {
  readonly summary: SyncReport;
}

async function applyPlan(
  project: Project,
  options: PlanOptions,
  makePlan: () => Promise<PlannedSync>,
): Promise<SummarizedSync> {
  const { prepared, interrupted, backup, diskChanges } = await planAndApply(project, options, async () => {
    const planned = await makePlan();
    const { plan, loaded } = planned;
    const untouched = plan.files.filter(({ outcome }) => outcome === 'unchanged').map(({ path }) => path);
    return { ...planned, disk: loaded.disk, transaction: plan.transaction, untouched };
  });
  const report = describePlan(prepared.plan, options.dryRun ?? false);
  const earlier = interrupted.map(({ plan }) => describePlan(plan, false));
  const summary = { ...withEarlierChanges(report, earlier), backup: backupReference(backup) };
  return { planned: prepared, diskChanges, report, summary };
}

/**
 * Applies a plan. If that leaves a new skill of the user's own, a second plan is applied, which may mirror or ignore
 * the skill. This happens when an installed skill becomes the user's, or a broken link of theirs leads to a skill again.
 */
async function applyUntilSettled(
  project: Project,
  options: PlanOptions,
  makePlan: (options: PlanOptions) => Promise<PlannedSync>,
  approve: Approve | undefined,
): Promise<SummarizedSync> {
  const first = await applyPlan(project, options, async () => {
    const planned = await makePlan(options);
    approve?.(planned.plan);
    return planned;
  });
  if (!first.planned.makesOwnSkills || options.dryRun) return first;
  const plain = { offline: options.offline, locked: options.locked, progress: options.progress };
  const second = await applyPlan(project, plain, () => makePlan(plain));
  return { ...second, summary: withEarlierChanges(second.summary, [first.summary]) };
}

async function applyPersonal(team: LoadedProject, options: PlanOptions, approve?: Approve): Promise<SummarizedSync> {
  const { planPersonal } = await import('./personal-pipeline.js');
  const makePlan = (given: PlanOptions): Promise<PlannedSync> => planPersonal(team, given);
  const applied = await applyUntilSettled(personalLayerOf(team.project), options, makePlan, approve);
  return { ...applied, report: asPersonal(applied.report), summary: asPersonal(applied.summary) };
}

async function syncBothLayers(project: Project, options: PlanOptions, approve?: Approve): Promise<SyncResult> {
  const makePlan = async (given: PlanOptions): Promise<PlannedSync> => {
    const planned = await planHonouringEarlierLock(project, given);
    if (given.locked) requireSameLock(planned.plan);
    return planned;
  };
  const team = await applyUntilSettled(project, options, makePlan, approve);
  const { plan, loaded, personalFolders } = team.planned;
  const hasPersonalWork = hasPersonalLayer(project, loaded.disk) || (loaded.config.mirror && personalFolders.size > 0);
  if (!hasPersonalWork || options.check || options.teamOnly) {
    saveCaches(team, hasPersonalWork ? 'skipped' : undefined, options);
    return { plan, report: team.summary, basis: team.planned };
  }

  const personal = await applyPersonal(
    { ...loaded, lock: plan.lockAfter },
    { ...options, locked: false, removing: undefined },
  );
  saveCaches(team, personal, options);
  return {
    plan,
    basis: team.planned,
    personalPlan: personal.planned.plan,
    teamReport: team.summary,
    report: withPersonalReport(team.summary, personal.summary),
  };
}

/** Plans a sync of a project and then of its personal layer, applies the plans and reports on them. */
export async function runSync(project: Project, options: PlanOptions, approve?: Approve): Promise<SyncResult> {
  const result = await syncBothLayers(project, options, approve);
  await tendCache(result.basis.loaded, options);
  return result;
}

/** Like `runSync`, but it lets go of the plans first, since they and the hook's index each take much memory in a large project. */
export async function runSyncForReport(project: Project, options: PlanOptions): Promise<SyncReport> {
  const { report, config } = await syncBothLayers(project, options).then(({ report, basis }) => ({
    report,
    config: basis.loaded.config,
  }));
  await tendCache({ project, config }, options);
  return report;
}

/** Syncs only the personal layer, and leaves every file of the team's as it is. */
export async function runPersonalSync(
  team: LoadedProject,
  options: PlanOptions,
  approve?: Approve,
): Promise<SyncResult> {
  const { planned, summary } = await applyPersonal(team, options, approve);
  await prepareHook(team, options);
  return { plan: planned.plan, report: summary, basis: planned };
}
