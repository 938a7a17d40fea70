/** One file to write or delete. */
export interface FileChange {
  readonly path: string;
  /** `null` deletes it. */
  readonly bytes: Buffer | null;
  /** The hash of `bytes`, where it is known already. */
  readonly hash?: string;
  /** Absent: as the file is now. */
  readonly executable?: boolean;
  /** What is there now may hold something of the user's. */
  readonly backup?: boolean;
  /** No decision depends on it, so it is not worth hashing. */
  readonly unwatched?: boolean;
}

/** All that a run changes, in the order in which it becomes visible. */
export interface Transaction {
  /** Says what is about to happen, so that a run that is cut short can be finished. */
  readonly journal: readonly FileChange[];
  readonly files: readonly FileChange[];
  /** The config, the lock and the state. */
  readonly records: readonly FileChange[];
  /** Paths that are already gone, whose empty folders may remain. */
  readonly vacated: readonly string[];
  /** Folders to leave even when they are empty. */
  readonly spared: readonly string[];
  /** Why a backup is made, if one is. */
  readonly reason: string;
}

export function isEmpty({ files, records }: Transaction): boolean {
  return files.length === 0 && records.length === 0;
}

/** For a command that writes a few files and keeps no record of them. */
export function onlyFiles(files: readonly FileChange[], reason: string): Transaction {
  return { journal: [], files, records: [], vacated: [], spared: [], reason };
}
