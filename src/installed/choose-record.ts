import { unique } from '../base/collections.js';
import { UNKNOWN_BASE, type Written } from './ownership.js';

// Three records can say which version a file started from: the lock, the receipt in the file's folder, and this
// checkout's local state. After a pull, a revert or a restored cache they disagree. The record that travels with the
// file is the one that counts.

/**
 * - `with-lock`: the project commits its skills, so Git moves this file together with the lock.
 * - `ignored`: Git ignores the file, so it stays when the lock moves, and a CI cache may replace its folder.
 * - `in-place`: the project does not commit its skills, or they are user-wide, so nothing but a sync moves the file.
 * - `unknown`: something has replaced the lock, and there is no repository to ask whether it moved the file too.
 */
export type Travel = 'with-lock' | 'ignored' | 'in-place' | 'unknown';

interface LocalRecord {
  readonly base: string;
  /** Marks a conflict, or an edit of a removed skill, that only the local state records, as release 0.1.0 left them. */
  readonly unsettled?: 'conflict' | 'orphan';
}

export interface RecordsOfFile {
  readonly travel: Travel;
  /** What the lock says. A lock with conflict markers gives an answer for each side that lists the file. */
  readonly locked: readonly Written[];
  /** What the folder's receipt says, or `unlisted` if there is a receipt that does not list the file. */
  readonly receipt: Written | 'unlisted' | undefined;
  /** The base in the local state, `unlisted` if it has none, or `stale` if it does not describe the file's folder. */
  readonly local: LocalRecord | 'unlisted' | 'stale';
}

function versionsIn(records: readonly Written[]): string[] {
  return records.flatMap(({ base, otherVersions = [] }) => [base, ...otherVersions]);
}

/** Joins records that are equally likely. A file may hold any of their versions, but an edit needs them to agree. */
function eitherOf(records: readonly Written[]): Written | undefined {
  if (records.length <= 1) return records[0];
  const [base = UNKNOWN_BASE, ...otherBases] = unique(records.map((record) => record.base));
  return { base: otherBases.length === 0 ? base : UNKNOWN_BASE, otherVersions: versionsIn(records) };
}

/** What a sync last wrote at a path, or `undefined` if the path is the user's. `actualHash` is what the file holds. */
export function chooseRecord(records: RecordsOfFile, actualHash: string | undefined): Written | undefined {
  const { travel, locked, receipt, local } = records;
  // Bytes that the lock lists for this path are a source's, whichever record counts.
  if (actualHash !== undefined && versionsIn(locked).includes(actualHash)) return { base: actualHash };

  const fromLock = eitherOf(locked);
  const fromLocal = typeof local === 'string' ? undefined : { base: local.base };
  const unsettled = typeof local === 'string' ? undefined : local.unsettled;
  // A conflict counts only while the lock lists the file, and a removed skill's edit only while it does not.
  const unsettledLocally = unsettled === (fromLock ? 'conflict' : 'orphan') ? fromLocal : undefined;

  switch (travel) {
    case 'with-lock':
      return unsettledLocally ?? fromLock;
    case 'in-place':
      return fromLocal ?? fromLock;
    case 'unknown':
      return unsettledLocally ?? eitherOf(fromLocal ? [fromLocal, ...locked] : locked);
    case 'ignored':
      if (receipt !== undefined) return receipt === 'unlisted' ? undefined : receipt;
      if (local !== 'stale') return fromLocal;
      return fromLock && { base: UNKNOWN_BASE };
  }
}
