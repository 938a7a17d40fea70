import { setImmediate as nextTurn } from 'node:timers/promises';
import { SkillsError } from '../base/errors.js';
import { firstFew } from '../base/text.js';
import type { SyncReport } from '../model/report.js';
import { referenceTo } from '../project/backups.js';
import type { Project } from '../project/locate.js';
import { planAndApply } from './apply/transaction.js';
import type { RunOptions } from './options.js';
import type { Plan } from './plan.js';
import { lockedRequest } from './resolve/requests.js';
import { resolveOrigins } from './resolve/resolve.js';
import type { Request } from './select/select.js';
import { type EditConfig, openSession, type Session } from './session.js';

const FILES_A_TURN = 64;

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
  if (options.update) return (await import('./resolve/update.js')).prepareUpdate(session);
  return { session, request: lockedRequest(session) };
}

/** Looks at the installed files whenever the run waits for Git, until `isWaiting` says that it is done. */
async function lookAhead({ disk, lock, layout }: Session, isWaiting: () => boolean): Promise<void> {
  await nextTurn();
  for (const { path } of layout.roots) disk.expectFoldersIn(path);
  let seen = 0;
  for (const path of lock.files.keys()) {
    if (seen++ % FILES_A_TURN === 0) await nextTurn();
    if (!isWaiting()) return;
    disk.fileWithoutLinks(path);
  }
}

/** Plans, and does all that it can while Git is at work. */
async function planWhileFetching(session: Session, request: Request): Promise<Plan> {
  let waiting = true;
  // Whatever fails here fails again when the plan asks for it.
  lookAhead(session, () => waiting).catch(() => undefined);
  try {
    const [snapshotOf, { planSync }] = await Promise.all([
      resolveOrigins(session, request.choices, request.moves),
      nextTurn().then(() => import('./plan.js')),
    ]);
    return await planSync(session, request, snapshotOf);
  } finally {
    waiting = false;
  }
}

function requireSameLock(plan: Plan): void {
  const { project, disk, lock } = plan.session;
  if (!plan.transaction.records.some(({ path }) => path === disk.realPath(project.lock))) return;
  const names = new Set(
    [...lock.files, ...plan.lock.files]
      .filter(([path]) => lock.files.get(path) !== plan.lock.files.get(path))
      .map(([path]) => plan.ownerOf(path)?.name ?? path),
  );
  const what =
    lock.agents.length === 0
      ? 'is missing'
      : `would change${names.size > 0 ? ` for ${firstFew([...names].sort())}` : ''}`;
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
    const plan = await planWhileFetching(session, request);
    if (options.locked) requireSameLock(plan);
    config?.approve?.(plan);
    const idle = plan.verdicts.filter(({ outcome }) => outcome === 'unchanged').map(({ path }) => path);
    return { ...plan, idle, report: (await import('./report/describe.js')).describePlan(plan) };
  });
  const { plan, backup } = committed;
  (await import('./remember.js')).remember(committed, plan.report);
  return { plan, report: { ...plan.report, backup: referenceTo(backup) } };
}
