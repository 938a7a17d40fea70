import { valueAt } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { decode } from '../base/encoding.js';
import { parseJson } from '../base/text.js';

/** The name of this tool's npm package. */
export const PACKAGE_NAME = 'skillsrc';
/** The path of the command in a project that depends on the package, relative to the project's root. */
export const LOCAL_COMMAND_PATH = `node_modules/${PACKAGE_NAME}/bin/skills.cjs`;

/** Whether a project's `package.json` lists this tool, does not list it, or does not exist. */
export type PackageUse = 'depends' | 'lacks' | 'no-manifest';

export function packageUse(disk: Disk): PackageUse {
  const bytes = disk.read('package.json');
  if (!bytes) return 'no-manifest';
  const manifest = parseJson(decode(bytes));
  const isListed = ['dependencies', 'devDependencies'].some(
    (key) => valueAt(manifest, key, PACKAGE_NAME) !== undefined,
  );
  return isListed ? 'depends' : 'lacks';
}
