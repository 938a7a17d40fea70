import type { Owner } from '../../installed/owners.js';
import type { FileChange } from '../../model/transaction.js';
import type { PendingChange } from '../../project/state.js';
import type { KeepReason } from './plan-files.js';

/** `same-lines` is a conflict between two known changes. With `unknown-base`, the user's change cannot be told. */
export type ConflictCause = 'same-lines' | 'unknown-base';

/** How one installed file ends up. */
export interface PlannedFile {
  readonly path: string;
  readonly owner: Owner | undefined;
  readonly outcome: 'unchanged' | 'written' | 'merged' | 'deleted' | 'forgotten' | 'conflict' | KeepReason;
  /** Whether nothing is at the path yet. */
  readonly isNew: boolean;
  readonly isWanted: boolean;
  /** The version that the file holds, or that its edit starts from, once the plan is applied. */
  readonly base?: string;
  /** The path that its content comes from, if its skill moves. */
  readonly from?: string;
  readonly conflictCause?: ConflictCause;
  /** Whether an edit that stays holds the markers of a conflict that Git has left in it. */
  readonly hasConflictMarkers?: boolean;
  /** Whether `--force` replaces an edit. */
  readonly replacesEdit?: boolean;
  /** Whether the change comes from another copy of the file, and not from its source. */
  readonly isMirrored?: boolean;
  readonly change?: FileChange;
  /** What the journal says about the change. */
  readonly pending?: PendingChange;
}
