import { Memo } from '../base/cache.js';
import { Disk } from '../base/disk.js';
import type { Notice } from '../base/errors.js';
import { readConfigText } from '../project/config/config.js';
import { EMPTY_CONFIG, type LoadedProject, loadProject } from '../project/load.js';
import { nearestProject, type Project, projectHere } from '../project/locate.js';
import { Blobs, type Network } from '../sources/tree.js';
import type { RunOptions } from './options.js';
import type { Inspection } from './select/inspect.js';
import { readStamp } from './stamp.js';

/** A loaded project, with what one run of the pipeline adds to it. */
export interface Session extends LoadedProject {
  readonly options: RunOptions;
  /** `configText` is about to replace the config on disk. */
  readonly configEdited: boolean;
  readonly network: Network;
  readonly blobs: Blobs;
  readonly inspections: Memo<Inspection>;
  readonly notices: Notice[];
}

/** Gives the text that is to replace the config. `current` reads the one on disk. */
export type EditConfig = (current: () => string) => string;

export function openSession(project: Project, options: RunOptions, edit?: EditConfig): Session {
  const disk = new Disk(project.root, readStamp(project).probes);
  const loaded = loadProject(project, { disk, configText: edit?.(() => readConfigText(project, disk)) });
  return {
    ...loaded,
    options,
    configEdited: edit !== undefined,
    network: {
      offline: options.offline ?? false,
      beforePrompt: options.progress?.pause,
      onWait: options.progress?.onWait,
    },
    blobs: new Blobs(),
    inspections: new Memo(project.root, 'inspections'),
    notices: [...loaded.notices],
  };
}

/** The project under the config on disk, which is the one that the lock answers to. */
export function reopenAsLocked({ project, options, blobs }: Session): Session {
  return { ...openSession(project, { offline: options.offline }), blobs };
}

/** The nearest project, or where there is none, an empty one on the built-in registry. */
export function openAnywhere(options: RunOptions): Session {
  const project = nearestProject(options);
  return project ? openSession(project, options) : openSession(projectHere(options), options, () => EMPTY_CONFIG);
}
