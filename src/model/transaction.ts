import { bytesOfContent, type Content } from '../base/content.js';

/** One file to write or delete. */
export interface FileChange {
  readonly path: string;
  /** The new content, or `null` to delete the file. */
  readonly bytes: Content | null;
  /** The hash of `bytes`, where it is known already. */
  readonly hash?: string;
  /** Whether to set the run bit. If this is absent, the file keeps the bit that it has. */
  readonly executable?: boolean;
  /** Whether the present file may hold something of the user's, and so must be backed up first. */
  readonly backup?: boolean;
  /** Whether the file only saves time, so that no plan depends on it and it need not be hashed. */
  readonly isCache?: boolean;
}

/** Why a backup was made, in the words that `skills restore` shows. */
export type BackupReason =
  | '--force'
  | 'merge'
  | 'mirroring'
  | 'migration'
  | 'generated files'
  | 'uninstall'
  | 'init'
  | 'new'
  | 'registry maintenance'
  | `restore of ${string}`;

/** All that a run changes. The three lists of changes are applied in the order in which they stand here. */
export interface Transaction {
  /** These say what is about to happen, so that a run that is cut short can be finished. */
  readonly journal: readonly FileChange[];
  readonly files: readonly FileChange[];
  /** The receipts, the config, the lock and the local state. */
  readonly records: readonly FileChange[];
  /** Files that are gone already, but whose empty folders may remain and are to be removed. */
  readonly alreadyDeleted: readonly string[];
  /** Folders to leave in place even when they are empty. */
  readonly foldersToKeep: readonly string[];
  readonly backupReason: BackupReason;
}

/** The bytes that a change writes, if it writes any. */
export function bytesWrittenBy(change: FileChange | undefined): Buffer | undefined {
  return change?.bytes ? bytesOfContent(change.bytes) : undefined;
}

export function isEmpty({ files, records }: Transaction): boolean {
  return files.length === 0 && records.length === 0;
}

/** The transaction of a command that writes a few files and keeps no record of them. */
export function onlyFiles(files: readonly FileChange[], backupReason: BackupReason): Transaction {
  return { journal: [], files, records: [], alreadyDeleted: [], foldersToKeep: [], backupReason };
}
