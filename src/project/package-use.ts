import { valueAt } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { decode } from '../base/encoding.js';
import { parseJson } from '../base/text.js';

export const PACKAGE = 'skillsrc';
/** The project's own copy of the command, from its root. */
export const OWN_COMMAND = `node_modules/${PACKAGE}/bin/skills.cjs`;

/** Whether the project has a `package.json`, and whether that lists this package. */
export function packageUse(disk: Disk): 'depends' | 'lacks' | 'no-manifest' {
  const bytes = disk.read('package.json');
  if (!bytes) return 'no-manifest';
  const manifest = parseJson(decode(bytes));
  return ['dependencies', 'devDependencies'].some((key) => valueAt(manifest, key, PACKAGE) !== undefined)
    ? 'depends'
    : 'lacks';
}
