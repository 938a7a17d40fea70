import { uniqueBy } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { hasErrors, type Notice, warning } from '../base/errors.js';
import { type InstalledFiles, installedFiles } from '../installed/files.js';
import { skillFileOf } from '../installed/owners.js';
import { readRecords } from '../installed/records.js';
import type { SyncReport } from '../model/report.js';
import type { FileChange, Transaction } from '../model/transaction.js';
import { backupReference } from '../project/backups.js';
import { basePackPaths } from '../project/base-packs.js';
import { checkoutIdPath } from '../project/checkout-id.js';
import { PACKAGE_NAME } from '../project/launcher.js';
import { EMPTY_CONFIG, type LoadedProject, loadProject } from '../project/load.js';
import { localGitignorePath } from '../project/local-folder.js';
import { hasConfig, type Project, personalLayerOf } from '../project/locate.js';
import { hasPersonalLayer } from '../project/personal.js';
import { statePath } from '../project/state.js';
import { planAndApply } from '../sync/apply/transaction.js';
import { generateFiles } from '../sync/generate/generate.js';
import { registrationsOf, wantedRegistrations } from '../sync/generate/registrations.js';
import { planSettings } from '../sync/generate/settings.js';
import type { RunOptions } from '../sync/options.js';
import { type Action, planRemovals } from '../sync/plan/plan-files.js';
import { removeReceipts } from '../sync/record/receipts.js';
import { vanishedFiles } from '../sync/record/record-files.js';
import { changedFiles } from '../sync/report/report.js';
import { runPersonalSync } from '../sync/sync.js';

export type Uninstalled = Pick<SyncReport, 'ok' | 'dryRun' | 'files' | 'notices' | 'backup'>;

function keptFileNotices(actions: readonly Action[], { ownerOf }: InstalledFiles): Notice[] {
  return actions.flatMap((action): Notice[] => {
    if (action.kind !== 'keep' || (action.because !== 'overridden' && action.because !== 'orphaned')) return [];
    const { path, because } = action;
    const message =
      because === 'overridden' ? `kept ${path}, which is under custom_overrides` : `kept your edit in ${path}`;
    return [{ ...warning(because, message, 'delete it if you no longer want it.'), name: ownerOf(path)?.name, path }];
  });
}

/** An entry that no record lists was written by hand or restored from a backup, so it is the user's to remove. */
function unrecordedEntryNotices(recorded: readonly string[], { disk, layout }: LoadedProject): Notice[] {
  const otherKeys = layout.global
    ? []
    : registrationsOf()
        .map(({ key }) => key)
        .filter((key) => !recorded.includes(key));
  return planSettings(disk, [], otherKeys).changes.map(({ path }) => ({
    ...warning(
      'entry_kept',
      `kept an entry in ${path} that no sync has recorded, and that still runs ${PACKAGE_NAME}`,
      'remove it by hand if you no longer want it.',
    ),
    path,
  }));
}

function removeRecords({ project, disk, managedFolders }: LoadedProject): FileChange[] {
  const paths = [
    project.lock,
    statePath(project),
    ...Object.values(basePackPaths(project)),
    // What the personal layer still records must stay hidden from Git.
    ...(disk.kind(statePath(personalLayerOf(project))) === 'missing' ? [localGitignorePath(project)] : []),
  ];
  return [
    ...removeReceipts(managedFolders, disk),
    // The id may not exist yet, since this run's own backup can create it.
    ...(disk.kind(localGitignorePath(project)) === 'missing' ? [] : [{ path: checkoutIdPath(project), bytes: null }]),
    ...paths.filter((path) => disk.kind(path) !== 'missing').map((path) => ({ path, bytes: null })),
  ];
}

async function planUninstall(
  loaded: LoadedProject,
  force: boolean,
): Promise<{ transaction: Transaction; notices: Notice[] }> {
  const { disk, state, lock, layout, config } = loaded;
  const records = await readRecords(loaded);
  const installed = installedFiles(loaded, records.written);
  const actions = planRemovals(installed.recordedPaths, installed.classify, {
    isRetained: () => false,
    isForced: () => force,
    isKept: () => false,
    skillFileOf: (path) => skillFileOf(installed.ownerOf(path)),
  });
  const deletions = actions.flatMap((action): FileChange[] =>
    action.kind === 'delete' ? [{ path: action.path, bytes: null, backup: action.backup }] : [],
  );
  // The config also says which entries were registered, in case the lock has been deleted.
  const registered = [...lock.registered, ...wantedRegistrations(layout, config).keys];
  const generated = await generateFiles(undefined, { ...loaded, lock: { ...lock, registered }, records });

  const transaction: Transaction = {
    journal: [],
    files: uniqueBy([...deletions, ...generated.changes], ({ path }) => path),
    // While a hook or a server is still registered, the records stay, so that another uninstall can finish the job.
    records: generated.registered.length > 0 ? [] : removeRecords(loaded),
    alreadyDeleted: [
      ...actions.filter(({ kind }) => kind === 'forget').map(({ path }) => path),
      ...vanishedFiles(state, new Map(), disk),
    ],
    foldersToKeep: state.foundEmpty,
    backupReason: 'uninstall',
  };
  const unrecorded = unrecordedEntryNotices([...registered, ...state.generated.keys()], loaded);
  const settingsNotices = generated.notices.map((notice) =>
    notice.level === 'error' ? { ...notice, hint: 'correct it, then run `skills uninstall` again.' } : notice,
  );
  return { transaction, notices: [...keptFileNotices(actions, installed), ...settingsNotices, ...unrecorded] };
}

/** Removes all that syncs have written. This is the plan for wanting nothing, so it reads no source. */
export async function uninstall(project: Project, options: RunOptions): Promise<Uninstalled> {
  const load = (): LoadedProject => loadProject(project, { configText: hasConfig(project) ? undefined : EMPTY_CONFIG });
  const personal = hasPersonalLayer(project, new Disk(project.root))
    ? (await runPersonalSync(load(), { ...options, removesPersonal: true })).report
    : undefined;
  const { prepared, backup } = await planAndApply(project, options, async () => {
    const loaded = load();
    return { disk: loaded.disk, ...(await planUninstall(loaded, options.force === true)) };
  });
  const notices = [...(personal?.notices ?? []), ...prepared.notices];
  return {
    ok: !hasErrors(notices),
    dryRun: options.dryRun ?? false,
    files: [...(personal?.files ?? []), ...changedFiles(prepared.transaction, project)],
    notices,
    backup: backupReference(backup) ?? personal?.backup,
  };
}
