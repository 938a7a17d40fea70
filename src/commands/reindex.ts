import { type Notice, SkillsError } from '../base/errors.js';
import { ownersIn } from '../installed/owners.js';
import { scan } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import { onlyFiles } from '../model/transaction.js';
import { referenceTo } from '../project/backups.js';
import type { Project } from '../project/locate.js';
import { planAndApply } from '../sync/apply/transaction.js';
import { generate } from '../sync/generate/generate.js';
import type { RunOptions } from '../sync/options.js';
import { overriddenIn } from '../sync/ownership.js';
import { selfIgnore, stateChange } from '../sync/records.js';
import { filesOf, summaryOf } from '../sync/report/describe.js';
import { openSession } from '../sync/session.js';

/** Rebuilds the indexes, the router and the bridges from the disk and the lock, without reading any source. */
export async function reindex(project: Project, options: RunOptions): Promise<SyncReport> {
  const { plan, backup } = await planAndApply(project, options, async () => {
    const session = openSession(project, options);
    const { lock, state } = session;
    const { catalog, notices } = scan(session, lock);
    if (
      lock.files.size > 0 &&
      state.files.size === 0 &&
      [...lock.files.keys()].every((path) => session.disk.fileWithoutLinks(path) === 'missing')
    ) {
      throw new SkillsError(
        'not_synced',
        'the locked skills are not installed in this checkout, so the indexes would lose them',
        'run `skills sync`, which also builds the indexes.',
      );
    }
    const isOverridden = overriddenIn(session, ownersIn(session));
    const { changes, hashes, router } = generate(catalog, lock, isOverridden, session);
    const records =
      changes.length > 0 ? [...selfIgnore(session), ...stateChange({ ...state, generated: hashes }, session)] : [];
    const transaction = { ...onlyFiles(changes, 'generated files'), records, spared: state.foundEmpty };
    return { session, transaction, catalog, router, notices: [...session.notices, ...notices] as Notice[] };
  });
  const { session, catalog, notices } = plan;
  session.parsedSkills.save();
  return {
    ...summaryOf(session, catalog, notices),
    changes: [],
    files: filesOf(plan.transaction, session),
    notices,
    sources: [],
    leftOut: [],
    router: plan.router,
    backup: referenceTo(backup),
  };
}
