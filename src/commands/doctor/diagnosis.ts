import type { ErrorCode } from '../../base/errors.js';

export type FlawCode = 'encoding' | 'invalid_yaml' | 'long_description' | 'name_mismatch' | 'front_matter';

/** A damaged managed block is reported with the code of its error. */
export type DiagnosisCode =
  | FlawCode
  | ErrorCode
  | 'nested'
  | 'symlink'
  | 'invalid_name'
  | 'unreadable'
  | 'inner_dashes'
  | 'double_listing'
  | 'unseen'
  | 'manual_only_unseen'
  | 'missing'
  | 'file_name'
  | 'router_missing'
  | 'router_too_late'
  | 'bridge_missing'
  | 'ignored'
  | 'partly_ignored'
  | 'command_missing'
  | 'command_fails'
  | 'command_not_tried'
  | 'git_untrusted'
  | 'switched_off'
  | 'files_unmatched'
  | 'dead_reference'
  | 'listing_too_large';

export interface Diagnosis {
  readonly code: DiagnosisCode;
  /** It is absent for a problem of the whole project. */
  readonly skill?: string;
  readonly path: string;
  readonly message: string;
  readonly fix: string;
}
