import { uniqueBy } from '../base/collections.js';
import type { Notice } from '../base/errors.js';
import { referenceTo } from '../project/backups.js';
import { basePacks } from '../project/bases.js';
import { hasConfig, type Project } from '../project/locate.js';
import { NO_LOCK } from '../project/lock.js';
import { statePath } from '../project/state.js';
import type { FileChange } from './change.js';
import { planAndApply } from './commit.js';
import { filesOf } from './describe.js';
import { generate } from './generate.js';
import { lastWritten } from './observe.js';
import type { RunOptions } from './options.js';
import { overrideTest } from './overrides.js';
import { ownersIn, skillFileOf } from './owners.js';
import { planFiles } from './plan-files.js';
import { vanished } from './records.js';
import type { SyncReport } from './report.js';
import { openSession } from './session.js';

export type Uninstalled = Pick<SyncReport, 'dryRun' | 'files' | 'notices' | 'backup'>;

/** The plan for wanting nothing. It reads no source. */
export async function uninstall(project: Project, options: RunOptions): Promise<Uninstalled> {
  const { plan, backup } = await planAndApply(project, options, async () => {
    const session = openSession(project, options, hasConfig(project) ? undefined : () => 'skills: []');
    const { disk, config, layout, lock, state } = session;
    const ownerOf = ownersIn(session);
    const isOverridden = overrideTest(config.overrides, layout, ownerOf, (name) => lock.skills.get(name));
    const never = (): boolean => false;
    const actions = planFiles(
      {
        desired: new Map(),
        written: lastWritten(session, ownerOf),
        actual: (path) => disk.fileWithin(path),
        moves: new Map(),
        twins: new Map(),
      },
      {
        isOverridden,
        isRetained: never,
        isForced: () => options.force === true,
        isSettled: never,
        isInOurSkill: never,
        skillFileOf: (path) => skillFileOf(ownerOf(path)),
        runBits: false,
      },
      () => [],
    );
    const deletions = actions.flatMap((action): FileChange[] =>
      action.kind === 'delete' ? [{ path: action.path, bytes: null, backup: action.backup }] : [],
    );
    const kept = actions.flatMap((action) => (action.kind === 'keep' && action.because !== 'retained' ? action : []));
    const notices = kept.map(
      ({ path, because }): Notice => ({
        level: 'warning',
        code: because,
        name: ownerOf(path)?.name,
        path,
        message:
          because === 'overridden' ? `kept ${path}, which is under custom_overrides` : `kept your edit in ${path}`,
      }),
    );
    const records = [project.lock, statePath(project), ...basePacks(project), `${project.local}/.gitignore`].filter(
      (path) => disk.kind(path) !== 'missing',
    );
    const transaction = {
      journal: [],
      files: uniqueBy([...deletions, ...generate(undefined, NO_LOCK, never, session).changes], ({ path }) => path),
      records: records.map((path) => ({ path, bytes: null })),
      vacated: [
        ...actions.filter((action) => action.kind === 'forget').map(({ path }) => path),
        ...vanished(new Map(), session),
      ],
      spared: state.foundEmpty,
      reason: 'uninstall',
    };
    return { session, transaction, notices };
  });
  return {
    dryRun: options.dryRun ?? false,
    files: filesOf(plan.transaction, plan.session),
    notices: plan.notices,
    backup: referenceTo(backup),
  };
}
