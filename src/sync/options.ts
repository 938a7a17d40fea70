import type { Progress } from '../base/progress.js';
import type { ProjectOptions } from '../project/locate.js';

export interface SyncOptions extends ProjectOptions {
  /** Work out the plan, and write nothing. */
  readonly dryRun?: boolean;
  /** Fail rather than change the lock. */
  readonly locked?: boolean;
  /** Use only the cache. */
  readonly offline?: boolean;
  /** Move to the newest commits and releases: of everything, or of these categories and sources. */
  readonly update?: boolean | readonly string[];
  /** Let an update cross a major version. */
  readonly major?: boolean;
  /** Replace edits after a backup: all of them, or those in these skills. */
  readonly force?: boolean | readonly string[];
  /** Settle conflicts in favour of the user's files: all of them, or those in these skills. */
  readonly keep?: boolean | readonly string[];
}

export interface RunOptions extends SyncOptions {
  readonly progress?: Progress;
  /** Also measure the skills as they are before the run. */
  readonly compareTokens?: boolean;
  /** Skills that go even under `prune: false`, since the user asked for just that. */
  readonly removing?: readonly string[];
}

export function covers(scope: boolean | readonly string[] | undefined, name: string): boolean {
  return typeof scope === 'object' ? scope.includes(name) : scope === true;
}
