import { SkillsError } from '../base/errors.js';
import { installedFiles } from '../installed/files.js';
import { findOwnCopies } from '../installed/own-skills.js';
import { readRecords } from '../installed/records.js';
import { scanSkills } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import { onlyFiles } from '../model/transaction.js';
import { backupReference } from '../project/backups.js';
import { type LoadedProject, loadProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import { formatState, statePath } from '../project/state.js';
import { planAndApply } from '../sync/apply/transaction.js';
import { generateFiles } from '../sync/generate/generate.js';
import type { RunOptions } from '../sync/options.js';
import { ignoreLocalFolder, writeIfChanged } from '../sync/record/record-files.js';
import { changedFiles, summaryOf } from '../sync/report/report.js';

function requireInstalledSkills({ lock, state, disk }: LoadedProject): void {
  const lockedPaths = [...lock.files.keys()];
  if (lockedPaths.length === 0 || state.files.size > 0) return;
  if (lockedPaths.some((path) => disk.fileWithoutLinks(path) !== 'missing')) return;
  throw new SkillsError(
    'not_synced',
    'the locked skills are not installed in this checkout, so the indexes would lose them',
    'run `skills sync`, which also builds the indexes.',
  );
}

/** Rebuilds the indexes, the router and the bridges from the disk and the lock, without reading any source. */
export async function reindex(project: Project, options: RunOptions): Promise<SyncReport> {
  const { prepared, backup } = await planAndApply(project, options, async () => {
    const loaded = loadProject(project);
    const { disk, lock, state } = loaded;
    requireInstalledSkills(loaded);
    const records = await readRecords(loaded);
    const { personalFolders } = await findOwnCopies(loaded, records);
    const { catalog, notices } = scanSkills({ ...loaded, personalFolders }, lock);
    const { isOverridden } = installedFiles(loaded, records.written);
    const generated = await generateFiles(
      { catalog, lock, registrations: lock.registered, isOverridden },
      { ...loaded, records },
    );
    const nextState = Array.from(formatState({ ...state, generated: generated.hashes }), (text) => Buffer.from(text));
    const stateChanges =
      generated.changes.length > 0
        ? [...ignoreLocalFolder(project, disk), ...writeIfChanged(statePath(project), nextState, project, disk)]
        : [];
    const transaction = {
      ...onlyFiles(generated.changes, 'generated files'),
      records: stateChanges,
      foldersToKeep: state.foundEmpty,
    };
    return {
      disk,
      transaction,
      loaded,
      catalog,
      router: generated.router,
      notices: [...loaded.notices, ...generated.notices, ...notices],
    };
  });
  const { loaded, catalog, notices, router, transaction } = prepared;
  loaded.parsedSkills.save();
  const agents = loaded.layout.agents.map(({ id }) => id);
  return {
    ...summaryOf(catalog, agents, notices, options.dryRun ?? false),
    changes: [],
    files: changedFiles(transaction, project),
    notices,
    sources: [],
    leftOut: [],
    router,
    backup: backupReference(backup),
  };
}
