import type { Disk } from '../../base/disk.js';
import type { SkillsError } from '../../base/errors.js';
import type { Tree } from '../tree.js';

/** One installed copy of a package. */
export interface InstalledPackage {
  readonly version: string | undefined;
  /** The absolute path of a folder that an upgrade replaces. */
  readonly folder: string;
  /** Tells without listing the whole package whether it has skills in a usual place. */
  hasSkills(): boolean;
  /** Lists its files without the absolute paths in `skip`. The paths in the tree are the same on every machine. */
  listFiles(skip: ReadonlySet<string>): Tree;
}

/** How one ecosystem installs packages. `from` is the absolute path of the folder whose code uses the package. */
export interface PackageFinder {
  find(disk: Disk, name: string, from: string): InstalledPackage | undefined;
  /** Explains why `find` gave nothing. */
  notFound(disk: Disk, name: string, from: string): SkillsError;
  /** Matches the path of each `SKILL.md` that a package offers to its users. */
  readonly skillFiles: RegExp;
}

/** The absolute path of a folder with its links resolved, if there is such a folder. */
export function realFolder(disk: Disk, path: string): string | undefined {
  if (disk.kind(path) === 'missing') return undefined;
  const real = disk.absolute(disk.realPath(path));
  return disk.kind(real) === 'folder' ? real : undefined;
}

/** A version goes into the lock and into messages, so anything that does not look like one is dropped. */
export function plainVersion(value: unknown): string | undefined {
  return typeof value === 'string' && /^[\w.+!-]{1,100}$/.test(value) ? value : undefined;
}
