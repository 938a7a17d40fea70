import { unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { type Notice, warning } from '../../base/errors.js';
import type { FetchedTree } from '../tree.js';
import type { InstalledPackage, PackageFinder } from './installed.js';
import { type PackageName, packageAddress } from './name.js';
import { NPM } from './npm.js';
import { offeredFiles } from './offered-files.js';
import { PYPI } from './python.js';

const FINDERS: Record<PackageName['ecosystem'], PackageFinder> = { npm: NPM, pypi: PYPI };

export interface PackageContext {
  readonly disk: Disk;
  /** The absolute paths that sync writes, which a package that holds the project must not offer as skills. */
  readonly installed: ReadonlySet<string>;
  readonly notices: Notice[];
  /** The folders of the project that depend on the package. Without any, it is looked for from the project's root. */
  readonly dependents?: readonly string[];
}

/** The copy of a package that the code in one folder of the project uses. */
export function findPackage(disk: Disk, { ecosystem, name }: PackageName, folder = ''): InstalledPackage | undefined {
  return FINDERS[ecosystem].find(disk, name, disk.absolute(folder));
}

/** Opens the installed copy of a package as a source. */
export function openPackage(wanted: PackageName, context: PackageContext): FetchedTree {
  const { disk, installed, notices, dependents = [] } = context;
  const finder = FINDERS[wanted.ecosystem];
  const copies = (dependents.length > 0 ? dependents : ['']).flatMap((folder) => {
    const found = findPackage(disk, wanted, folder);
    return found ? { ...found, dependent: folder } : [];
  });
  const [used] = copies;
  if (!used) throw finder.notFound(disk, wanted.name, disk.absolute(dependents[0] ?? ''));
  const versions = unique(copies.map(({ version }) => version));
  if (versions.length > 1) {
    const message = `this project uses ${packageAddress(wanted)} at ${versions.join(' and ')}, and the skills are those of ${used.version}, which ${used.dependent} uses`;
    notices.push(warning('package_versions', message, 'use one version, or give each workspace its own .skillsrc.'));
  }
  return {
    tree: used.listFiles(installed),
    revision: { package: used.version },
    narrow: (tree, blobs) => offeredFiles(tree, finder.skillFiles, packageAddress(wanted), blobs),
  };
}
