import { rmdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Disk, DiskChange } from '../../base/disk.js';
import { SkillsError } from '../../base/errors.js';
import { untilFree, withMutex } from '../../base/mutex.js';
import { lstat } from '../../base/probe.js';
import type { Progress } from '../../base/progress.js';
import { isEmpty, type Transaction } from '../../model/transaction.js';
import type { Backup } from '../../project/backups.js';
import { hasUnfinishedRun, mutexFolder } from '../../project/local-folder.js';
import type { Project } from '../../project/locate.js';
import { type Expectations, writeTransaction } from './write.js';
import { writeFailure } from './write-failure.js';

/** A transaction, with the view of the disk that it was planned from. */
export interface Prepared {
  readonly disk: Disk;
  readonly transaction: Transaction;
  /** The files that the plan leaves unchanged. An edit to one of them during the run does not invalidate the plan. */
  readonly untouched?: readonly string[];
}

export interface Applied<P> {
  readonly prepared: P;
  /** Earlier plans of this run, which were applied in part before someone saved one of their files. */
  readonly interrupted: readonly P[];
  readonly backup?: Backup;
  readonly diskChanges: readonly DiskChange[];
}

const MAX_PLANS = 4;

function expectationsOf({ disk, transaction, untouched }: Prepared): Expectations {
  const entries = [...transaction.files, ...transaction.records].map(({ path }) => [path, disk.file(path)] as const);
  return { entries: new Map(entries), stillHold: () => disk.isUnchanged(untouched) };
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // The folder holds this checkout's state, or is gone.
  }
}

/**
 * Plans, and then applies. Planning takes no mutex and writes nothing, so a run that fails or has nothing to do leaves
 * no trace. If anything that the plan depends on changes before its files are in place, the plan is made again.
 */
export async function planAndApply<P extends Prepared>(
  project: Project,
  { dryRun, progress }: { readonly dryRun?: boolean; readonly progress?: Progress },
  prepare: () => Promise<P>,
): Promise<Applied<P>> {
  const [localFolder, mutex] = [resolve(project.root, project.local), mutexFolder(project)];
  for (const path of [localFolder, mutex]) {
    if (lstat(path)?.isDirectory() === false)
      throw new SkillsError('path_unsafe', `${path} is not a real folder`, 'delete it; sync makes it again.');
  }
  await untilFree(mutex, progress?.onWait);
  let prepared = await prepare();
  if (dryRun || (isEmpty(prepared.transaction) && !hasUnfinishedRun(project)))
    return { prepared, interrupted: [], diskChanges: [] };

  let hasMutex = false;
  const applyOrPlanAgain = async (): Promise<Applied<P>> => {
    hasMutex = true;
    const interrupted: P[] = [];
    let backup: Backup | undefined;
    for (let plans = 1; ; plans++) {
      progress?.step('Writing');
      const result = writeTransaction(project, prepared.transaction, expectationsOf(prepared));
      backup = result.backup ?? backup;
      if (result.status === 'complete') return { prepared, interrupted, backup, diskChanges: result.diskChanges };
      if (result.status === 'interrupted') interrupted.push(prepared);
      if (plans === MAX_PLANS)
        throw new SkillsError(
          'busy',
          'the files keep changing while sync looks at them',
          'stop the program that is changing them, then run the command again.',
        );
      prepared = await prepare();
    }
  };
  try {
    return await withMutex(mutex, applyOrPlanAgain, progress?.onWait);
  } catch (error) {
    throw hasMutex ? error : writeFailure(project.local, error);
  } finally {
    removeIfEmpty(localFolder);
  }
}
