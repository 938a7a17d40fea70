import { memoized } from '../base/collections.js';
import type { LoadedProject } from '../project/load.js';
import type { Lock, LockedSkill } from '../project/lock/lock.js';
import { overrideTest } from './overrides.js';
import { type OwnerOf, ownersIn } from './owners.js';
import { type ClassifiedFile, classifyFile, type Written } from './ownership.js';

/** The ownership rule, applied to one project. Each path is classified once, and every command uses that answer. */
export interface InstalledFiles {
  /** The paths that a record lists. */
  readonly recordedPaths: readonly string[];
  readonly ownerOf: OwnerOf;
  isOverridden(path: string): boolean;
  classify(path: string): ClassifiedFile;
  /** Classifies the file at `from` as if it had already been moved to `to`. */
  classifyMoved(from: string, to: string): ClassifiedFile;
}

/** `wantedSkills` are those that a run is about to install, which the lock may not know yet. */
export function installedFiles(
  loaded: Pick<LoadedProject, 'disk' | 'config' | 'layout' | 'lock' | 'managedFolders'>,
  written: ReadonlyMap<string, Written>,
  wantedSkills?: Lock['skills'],
): InstalledFiles {
  const { disk, config, layout, lock } = loaded;
  const ownerOf = ownersIn(loaded);
  const skillOf = (name: string): LockedSkill | undefined => wantedSkills?.get(name) ?? lock.skills.get(name);
  const isOverridden =
    config.overrides.length > 0 ? memoized(overrideTest(config.overrides, layout, ownerOf, skillOf)) : () => false;
  const classifyMoved = (from: string, to: string): ClassifiedFile =>
    classifyFile(disk.fileWithoutLinks(from), written.get(from), isOverridden(to));
  return {
    recordedPaths: [...written.keys()],
    ownerOf,
    isOverridden,
    classify: memoized((path) => classifyMoved(path, path)),
    classifyMoved,
  };
}
