import { uniqueBy } from './collections.js';

/** Every error code, with the exit code it gives. Codes are part of the contract: add, never rename. */
export const EXIT_CODES = {
  usage: 2,
  config_missing: 2,
  config_invalid: 2,
  config_exists: 2,
  source_invalid: 2,
  preset_invalid: 2,
  policy_refused: 2,
  ref_not_found: 2,
  category_not_found: 2,
  skill_not_found: 2,
  plugin_not_found: 2,
  plugin_refused: 1,
  backup_not_found: 2,
  lock_invalid: 2,
  lock_too_new: 2,
  tool_too_old: 2,
  source_unreachable: 3,
  source_unauthorized: 3,
  source_forbidden: 3,
  source_not_found: 3,
  source_rate_limited: 3,
  source_timeout: 3,
  source_changed: 3,
  source_refused: 3,
  not_cached: 3,
  git_missing: 3,
  git_too_old: 3,
  lock_outdated: 1,
  markers_damaged: 1,
  file_unreadable: 1,
  path_unsafe: 1,
  write_failed: 1,
  busy: 1,
  not_synced: 1,
  release_refused: 1,
  nothing_added: 1,
  cancelled: 1,
  limit_exceeded: 1,
  frontmatter_unterminated: 1,
  unsafe_yaml: 1,
  unsafe_glob: 1,
  schema: 1,
  symlink_refused: 1,
  io_failure: 1,
  home_missing: 1,
  sparse_checkout: 1,
  skill_unavailable: 1,
  handler_not_found: 2,
  handler_not_approved: 1,
  handler_failed: 1,
  internal: 1,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

const CORRECT_THE_FILE_HINT =
  'correct that file, or ask its maintainers to. `skills validate <its folder>` shows every fault.';

/** What to do about an error whose cause has no more exact advice. An error with any other code must bring its own. */
export const GENERAL_HINTS: Partial<Record<ErrorCode, string>> = {
  config_invalid: 'correct the file, then run the command again.',
  source_refused: "ask the source's maintainers to correct it, or use another source.",
  skill_unavailable: "the skill's `gates` say what it needs. Provide that, or use another skill.",
  io_failure: 'check that the file is there, that you may read and write it, and that the disk has free space.',
  symlink_refused: 'replace the link with the file that it leads to.',
  path_unsafe: 'rename that file, or ask its maintainers to.',
  frontmatter_unterminated: CORRECT_THE_FILE_HINT,
  unsafe_yaml: CORRECT_THE_FILE_HINT,
  unsafe_glob: CORRECT_THE_FILE_HINT,
  schema: CORRECT_THE_FILE_HINT,
};

/** A failure that the user can act on: what happened and where, and what to do next. */
export class SkillsError extends Error {
  override readonly name = 'SkillsError';
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, hint?: string, cause?: unknown) {
    super(message, { cause });
    this.code = code;
    this.hint = hint ?? GENERAL_HINTS[code];
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }
}

/** A front matter field holds something that cannot be used. */
export class FieldError extends SkillsError {
  constructor(
    code: ErrorCode,
    readonly field: string,
    message: string,
  ) {
    super(code, message);
  }
}

/** Every notice code. Like the error codes, they are part of the contract. A refused skill's notice has an error code. */
export type NoticeCode =
  | ErrorCode
  | 'audit'
  | 'budget_exceeded'
  | 'catalogue_ignored'
  | 'ci_incomplete'
  | 'ci_not_included'
  | 'command_renamed'
  | 'conflict'
  | 'conflict_markers'
  | 'context_unused'
  | 'copies_clash'
  | 'copies_differ'
  | 'database_failed'
  | 'dependency_added'
  | 'dependency_excluded'
  | 'dependency_missing'
  | 'dependency_removed'
  | 'dependency_skipped'
  | 'dependency_suggested'
  | 'dead_reference'
  | 'drift'
  | 'edited'
  | 'entry_kept'
  | 'exclude_unused'
  | 'file_added'
  | 'file_skipped'
  | 'file_taken'
  | 'folder_taken'
  | 'formatter_not_told'
  | 'hidden_text'
  | 'hook_failed'
  | 'import_skipped'
  | 'index_blocked'
  | 'keys_dropped'
  | 'policy_unreadable'
  | 'listing_too_large'
  | 'lock_conflict'
  | 'lock_path_ignored'
  | 'lock_predates_upgrade'
  | 'major_available'
  | 'manifest_unreadable'
  | 'metadata_ignored'
  | 'migrated'
  | 'name_clash'
  | 'nothing_chosen'
  | 'nothing_registered'
  | 'not_mirrored'
  | 'not_told'
  | 'edit_overwritten'
  | 'switch_unused'
  | 'orphaned'
  | 'overridden'
  | 'package_copied'
  | 'package_has_skills'
  | 'package_missing'
  | 'package_versions'
  | 'patch_incomplete'
  | 'partly_ignored'
  | 'path_clash'
  | 'personal_incomplete'
  | 'pin_unused'
  | 'pinned'
  | 'plugin_empty'
  | 'plugin_incomplete'
  | 'plugin_renamed'
  | 'plugins_available'
  | 'ref_ignored'
  | 'ref_moved'
  | 'rename_unused'
  | 'repaired'
  | 'required_edited'
  | 'restore_not_installed'
  | 'restore_other_project'
  | 'restore_renamed'
  | 'restore_skipped'
  | 'restriction_lost'
  | 'settings_unusable'
  | 'skill_moved'
  | 'skill_unreadable'
  | 'source_empty'
  | 'source_followed'
  | 'stack_not_covered'
  | 'submodule_skipped'
  | 'switched'
  | 'tools_left_out'
  | 'unknown_key'
  | 'unpublished';

/** Something worth telling that does not stop the run. A notice at the level `error` makes the exit code 1. */
export interface Notice {
  readonly level: 'info' | 'warning' | 'error';
  readonly code: NoticeCode;
  readonly message: string;
  readonly hint?: string;
  /** The skill, workflow or category that it is about. */
  readonly name?: string;
  readonly path?: string;
  /** Every file that it is about, if a script may have to act on each. */
  readonly paths?: readonly string[];
  /** The position in the config that it is about. */
  readonly where?: string;
  /** The skill that the one in `name` needs. */
  readonly needs?: string;
  /** The audit's rule, if the notice is about a finding. */
  readonly rule?: string;
}

export function warning(code: NoticeCode, message: string, hint?: string): Notice {
  return { level: 'warning', code, message, hint };
}

export function hasErrors(notices: readonly Notice[]): boolean {
  return notices.some((notice) => notice.level === 'error');
}

export function withoutRepeats(notices: readonly Notice[]): Notice[] {
  return uniqueBy(notices, ({ name, message }) => `${name} ${message}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof SkillsError ? undefined : (error as NodeJS.ErrnoException | undefined)?.code;
}

export function isAbsent(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG'].includes(systemCode(error) ?? '');
}

/** Runs a parser, and returns its typed failure instead of throwing it. */
export function resultOrError<T>(work: () => T): T | SkillsError {
  try {
    return work();
  } catch (error) {
    if (error instanceof SkillsError) return error;
    throw error;
  }
}

/** Whether an error says that a source could not be fetched or read. */
export function isSourceFailure(error: unknown): boolean {
  return error instanceof SkillsError && error.exitCode === EXIT_CODES.source_unreachable;
}
