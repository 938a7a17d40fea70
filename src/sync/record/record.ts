import { hashOfContent } from '../../base/content.js';
import { encodeLike } from '../../base/encoding.js';
import type { Sharing } from '../../installed/sharing.js';
import type { BackupReason, FileChange, Transaction } from '../../model/transaction.js';
import type { LoadedProject } from '../../project/load.js';
import { isPrivate } from '../../project/locate.js';
import { formatLock } from '../../project/lock/format.js';
import type { Lock } from '../../project/lock/lock.js';
import { formatState, statePath } from '../../project/state.js';
import type { BlobLoader } from '../../sources/tree.js';
import type { Generated } from '../generate/generate.js';
import type { PlannedActions } from '../plan/plan-actions.js';
import type { PlannedFile } from '../plan/planned-file.js';
import { planBasePacks } from './base-packs.js';
import { journalOf, nextState } from './next-state.js';
import { planReceipts } from './receipts.js';
import { ignoreLocalFolder, vanishedFiles, writeIfChanged } from './record-files.js';

/** The results of the earlier stages that a sync has to record. */
export interface ToRecord {
  readonly planned: PlannedActions;
  readonly files: readonly PlannedFile[];
  readonly generated: Generated;
  readonly lock: Lock;
  /** What the lock would say if it also spoke of the files that Git ignores. */
  readonly checkoutOnly: Pick<Lock, 'bases' | 'mirrored'>;
  readonly mergeBases: ReadonlyMap<string, Buffer>;
  readonly sharing: Sharing;
  readonly inheritedOrphans: ReadonlySet<string>;
  readonly remarked: readonly string[];
  /** The text that replaces the config, if a command has edited it. */
  readonly configText: string | undefined;
}

type RecordInput = Pick<LoadedProject, 'project' | 'disk' | 'layout' | 'lock' | 'state' | 'managedFolders'>;

function backupReasonOf({ planned, files }: ToRecord, isForced: boolean): BackupReason {
  if (planned.migration.written.size > 0) return 'migration';
  if (isForced) return '--force';
  if (files.some(({ isMirrored, change }) => change?.backup && isMirrored)) return 'mirroring';
  return files.some(({ outcome }) => outcome === 'merged') ? 'merge' : 'generated files';
}

function projectChanges({ planned, files, generated }: ToRecord): FileChange[] {
  const isGenerated = (path: string): boolean =>
    generated.hashes.has(path) || generated.changes.some((change) => change.path === path);
  const leftovers = planned.migration.leftovers.filter((path) => !isGenerated(path));
  return [
    ...(generated.firstChanges ?? []),
    ...files.flatMap(({ change }) => change ?? []),
    ...generated.changes,
    ...leftovers.map((path) => ({ path, bytes: null, backup: true })),
  ];
}

/** Puts the planned changes into one transaction, together with the journal and the records that describe them. */
export async function buildTransaction(
  toRecord: ToRecord,
  input: RecordInput,
  options: { readonly dryRun: boolean; readonly isForced: boolean },
  blobs: BlobLoader,
): Promise<{ transaction: Transaction; changesLock: boolean }> {
  const { planned, files: plannedFiles, generated, lock, checkoutOnly, mergeBases, sharing, configText } = toRecord;
  const { project, disk, state } = input;
  const { desired, installed } = planned;
  const files = projectChanges(toRecord);

  const receiptFolders = new Set(
    plannedFiles.flatMap(({ path, base, owner }) =>
      base !== undefined && owner && sharing.needsReceipt(path) ? owner.folder : [],
    ),
  );
  const { spool } = blobs;
  const lockContent = spool.keepText([formatLock(lock)]);
  const outcome = {
    files: plannedFiles,
    desired,
    lock,
    lockHash: hashOfContent(lockContent),
    generated: generated.hashes,
    receiptFolders,
    needsReceipt: sharing.needsReceipt,
    inheritedOrphans: toRecord.inheritedOrphans,
    remarked: toRecord.remarked,
  };
  const next = nextState(outcome, input);
  const journal =
    files.length > 0
      ? writeIfChanged(
          statePath(project),
          spool.keepText(formatState(journalOf(plannedFiles, state, next))),
          project,
          disk,
        )
      : [];
  const stateContent = spool.keepText(formatState(next));
  // Once a journal has replaced the state on disk, the final state must be written even if it equals the old one.
  const stateChange =
    journal.length > 0
      ? [{ path: statePath(project), bytes: stateContent }]
      : writeIfChanged(statePath(project), stateContent, project, disk);

  // The old versions stay packed too, in case this run is cut short or is undone with Git.
  const versions = new Set([
    ...next.files.values(),
    ...checkoutOnly.mirrored.values(),
    ...installed.recordedPaths.map((path) => installed.classify(path).base ?? ''),
  ]);
  const atHand = { desired: desired.files.values(), bases: mergeBases };
  const receipts = isPrivate(project) ? [] : planReceipts({ ...lock, ...checkoutOnly }, receiptFolders, input);
  const hasNewVersions = stateChange.length > 0 || receipts.length > 0;
  const packs = hasNewVersions && !options.dryRun ? await planBasePacks(versions, atHand, input, blobs) : [];
  const configBytes = configText !== undefined && encodeLike(disk.read(project.config), configText, project.config);
  const configChange = configBytes ? writeIfChanged(project.config, configBytes, project, disk) : [];
  const lockChange = writeIfChanged(project.lock, lockContent, project, disk);
  const transaction: Transaction = {
    journal: [...ignoreLocalFolder(project, disk), ...packs, ...journal],
    files,
    records: [...receipts, ...configChange, ...lockChange, ...stateChange],
    alreadyDeleted: [
      ...plannedFiles.filter(({ outcome }) => outcome === 'forgotten').map(({ path }) => path),
      ...vanishedFiles(state, generated.hashes, disk),
    ],
    foldersToKeep: next.foundEmpty,
    backupReason: backupReasonOf(toRecord, options.isForced),
  };
  return { transaction, changesLock: lockChange.length > 0 };
}
