import { existsSync, rmdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { DiskChange } from '../../base/disk.js';
import { SkillsError } from '../../base/errors.js';
import { untilFree, withMutex } from '../../base/mutex.js';
import { lstat } from '../../base/probe.js';
import { isEmpty, type Transaction } from '../../model/transaction.js';
import type { Backup } from '../../project/backups.js';
import type { Project } from '../../project/locate.js';
import type { RunOptions } from '../options.js';
import type { Session } from '../session.js';
import { isMidRun, mutexFolder } from '../stamp.js';
import { apply, writeFailure } from './write.js';

export interface Planned {
  readonly session: Pick<Session, 'disk'>;
  readonly transaction: Transaction;
  /** Files that are as they should be. An edit to one during the run is as good as an edit just after it. */
  readonly idle?: readonly string[];
}

export interface Committed<P> {
  readonly plan: P;
  readonly backup?: Backup;
  readonly outcomes: readonly DiskChange[];
}

const MOST_PLANS = 4;

/**
 * Plans, then applies. Planning takes no mutex and writes nothing, so a run that fails or has nothing to do leaves no
 * trace. Under the mutex, the plan is made again if anything that it depends on has changed since.
 */
export async function planAndApply<P extends Planned>(
  project: Project,
  options: RunOptions,
  makePlan: () => Promise<P>,
): Promise<Committed<P>> {
  const folder = mutexFolder(project);
  const onWait = options.progress?.onWait;
  for (const path of [resolve(project.root, project.local), folder]) {
    if (lstat(path)?.isDirectory() === false)
      throw new SkillsError('path_unsafe', `${path} is not a real folder`, 'delete it; sync makes it again.');
  }
  await untilFree(folder, onWait);
  let plan = await makePlan();
  if (options.dryRun || (isEmpty(plan.transaction) && !isMidRun(project))) return { plan, outcomes: [] };

  let holding = false;
  const work = async (): Promise<Committed<P>> => {
    holding = true;
    for (let plans = 1; !plan.session.disk.isUnchanged(plan.idle); plans++) {
      if (plans === MOST_PLANS)
        throw new SkillsError(
          'busy',
          'the files keep changing while sync looks at them',
          'try again when they are still.',
        );
      plan = await makePlan();
    }
    options.progress?.step('Writing');
    return { plan, ...apply(project, plan.transaction) };
  };
  try {
    return await withMutex(folder, work, onWait);
  } catch (error) {
    throw holding ? error : writeFailure(project.local, error);
  } finally {
    removeIfEmpty(resolve(project.root, project.local));
  }
}

function removeIfEmpty(folder: string): void {
  try {
    if (existsSync(folder)) rmdirSync(folder);
  } catch {
    // It holds this checkout's state.
  }
}
