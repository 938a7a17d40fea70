import { uniqueBy } from '../base/collections.js';
import type { Notice } from '../base/errors.js';
import { skillFileOf } from '../installed/owners.js';
import type { SyncReport } from '../model/report.js';
import type { FileChange } from '../model/transaction.js';
import { referenceTo } from '../project/backups.js';
import { basePacks } from '../project/bases.js';
import { checkoutIdPath } from '../project/checkout-id.js';
import { hasConfig, type Project } from '../project/locate.js';
import { NO_LOCK } from '../project/lock/lock.js';
import { statePath } from '../project/state.js';
import { planAndApply } from '../sync/apply/transaction.js';
import { generate } from '../sync/generate/generate.js';
import type { RunOptions } from '../sync/options.js';
import { ownershipOf } from '../sync/ownership.js';
import { planRemovals } from '../sync/plan/plan-files.js';
import { vanished } from '../sync/records.js';
import { filesOf } from '../sync/report/describe.js';
import { openSession } from '../sync/session.js';

export type Uninstalled = Pick<SyncReport, 'dryRun' | 'files' | 'notices' | 'backup'>;

/** The plan for wanting nothing. It reads no source. */
export async function uninstall(project: Project, options: RunOptions): Promise<Uninstalled> {
  const { plan, backup } = await planAndApply(project, options, async () => {
    const session = openSession(project, options, hasConfig(project) ? undefined : () => 'skills: []');
    const { disk, state } = session;
    const { ownerOf, written, isOverridden } = ownershipOf(session);
    const actions = planRemovals(written, (path) => disk.fileWithoutLinks(path), {
      isOverridden,
      isRetained: () => false,
      isForced: () => options.force === true,
      skillFileOf: (path) => skillFileOf(ownerOf(path)),
    });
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
    // A backup that this very run makes creates the id, so the id goes even if it does not exist yet.
    if (records.length > 0 || disk.kind(checkoutIdPath(project)) !== 'missing')
      records.unshift(checkoutIdPath(project));
    const transaction = {
      journal: [],
      files: uniqueBy(
        [...deletions, ...generate(undefined, NO_LOCK, isOverridden, session).changes],
        ({ path }) => path,
      ),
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
