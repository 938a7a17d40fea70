import type { Progress } from '../base/progress.js';
import type { Corrections } from '../model/corrections.js';
import type { ProjectOptions } from '../project/locate.js';

export interface SyncOptions extends ProjectOptions {
  /** Work out the plan, and write nothing. */
  readonly dryRun?: boolean;
  /** Fail rather than change the lock. */
  readonly locked?: boolean;
  /** Use only the cache. */
  readonly offline?: boolean;
  /** Move to the newest commits and releases: of everything, or of these skills, categories, sources and presets. */
  readonly update?: boolean | readonly string[];
  /** Let an update cross a major version. */
  readonly major?: boolean;
  /** Replace edits after a backup: all of them, or those in these skills. */
  readonly force?: boolean | readonly string[];
  /** Settle conflicts in favour of the user's files: all of them, or those in these skills. */
  readonly keep?: boolean | readonly string[];
}

/** The options of a command that may run a sync. */
export interface RunOptions extends SyncOptions {
  readonly progress?: Progress;
}

export interface PlanOptions extends RunOptions {
  /** Gives the text that is to replace the config. `current` reads the config on disk. */
  readonly editConfig?: (current: () => string) => string;
  /** The skills that go even under `prune: false`, since the user asked for their removal. */
  readonly removing?: readonly string[];
  /** Also read the versions of each file that differs from its source, for `skills diff`. */
  readonly withVersions?: boolean;
  /** Also warn of references that are already broken in the source. `add` sets this. */
  readonly warnsOfBrokenSources?: boolean;
  /** Update what is pinned too, as `outdated` does to see which pins are behind. */
  readonly ignoresPins?: boolean;
  /** The run is `sync --check`. */
  readonly check?: boolean;
  /** Mark the indexes as generated in `.gitattributes`, as `init` does. */
  readonly marksIndexes?: boolean;
  /** Gives the text that is to replace the personal config. `current` is the text on disk, which may be empty. */
  readonly editPersonal?: (current: string) => string;
  /** The skills that the user switches on, whoever switched them off in the agents' settings. */
  readonly enabling?: readonly string[];
  /** Leave the personal layer out. */
  readonly teamOnly?: boolean;
  /** Plan the personal layer as if it asked for nothing. */
  readonly removesPersonal?: boolean;
  /** The corrections to apply. The default is all of them. */
  readonly corrections?: Corrections;
  /** Find a source's skills from its listing alone, without reading manifests or front matter. */
  readonly listingOnly?: boolean;
}
