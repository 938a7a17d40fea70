import { setImmediate as nextTurn } from 'node:timers/promises';
import { SkillsError } from '../base/errors.js';
import { someOf } from '../base/text.js';
import { referenceTo } from '../project/backups.js';
import type { Project } from '../project/locate.js';
import type { Request } from './choose.js';
import { planAndApply } from './commit.js';
import type { RunOptions } from './options.js';
import type { Plan } from './plan.js';
import type { SyncReport } from './report.js';
import { lockedRequest } from './request.js';
import { resolveOrigins } from './resolve.js';
import { type EditConfig, openSession, type Session } from './session.js';

export interface SyncResult {
  readonly plan: Plan;
  readonly report: SyncReport;
}

/** For a command that changes the config: the edit, and a look at the plan, which may still refuse it. */
export interface ConfigEdit {
  readonly edit: EditConfig;
  readonly approve?: (plan: Plan) => void;
}

async function prepare(
  project: Project,
  options: RunOptions,
  edit?: EditConfig,
): Promise<{ session: Session; request: Request }> {
  const session = openSession(project, options, edit);
  if (options.update) return (await import('./update.js')).prepareUpdate(session);
  return { session, request: lockedRequest(session) };
}

/** Looks at the installed files, and loads the rest of the pipeline, while Git is at work. */
async function whileFetching({
  disk,
  lock,
  layout,
}: Session): Promise<[typeof import('./plan.js'), typeof import('./describe.js')]> {
  await nextTurn();
  for (const { path } of layout.roots) disk.expectFoldersIn(path);
  for (const path of lock.files.keys()) disk.fileWithin(path);
  return Promise.all([import('./plan.js'), import('./describe.js')]);
}

function requireSameLock(plan: Plan): void {
  const { project, disk, lock } = plan.session;
  if (!plan.transaction.records.some(({ path }) => path === disk.real(project.lock))) return;
  const names = new Set(
    [...lock.files, ...plan.lock.files]
      .filter(([path]) => lock.files.get(path) !== plan.lock.files.get(path))
      .map(([path]) => plan.ownerOf(path)?.name ?? path),
  );
  const what =
    lock.agents.length === 0
      ? 'is missing'
      : `would change${names.size > 0 ? ` for ${someOf([...names].sort())}` : ''}`;
  throw new SkillsError(
    'lock_outdated',
    `${project.lock} ${what}, and --locked forbids that`,
    'run `skills sync`, and commit the lock.',
  );
}

/** The whole pipeline, from `.skillsrc` to the files on disk. */
export async function runSync(project: Project, options: RunOptions, config?: ConfigEdit): Promise<SyncResult> {
  const committed = await planAndApply(project, options, async () => {
    const { session, request } = await prepare(project, options, config?.edit);
    const [snapshotOf, [{ planSync }, { describePlan }]] = await Promise.all([
      resolveOrigins(session, request.choices, request.moves),
      whileFetching(session),
    ]);
    const plan = await planSync(session, request, snapshotOf);
    if (options.locked) requireSameLock(plan);
    config?.approve?.(plan);
    return { ...plan, report: describePlan(plan) };
  });
  const { plan, backup } = committed;
  (await import('./remember.js')).remember(committed, plan.report);
  return { plan, report: { ...plan.report, backup: referenceTo(backup) } };
}
