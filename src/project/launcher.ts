import { join } from 'node:path';
import { valueAt } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { decode } from '../base/encoding.js';
import { foldersUpFrom } from '../base/paths.js';
import { parseJson } from '../base/text.js';
import { foldersUpToTop } from './work-tree.js';

/** The name of this tool's npm package. */
export const PACKAGE_NAME = 'skillsrc';
/** The command's file, as `require` names it. */
export const COMMAND_MODULE = `${PACKAGE_NAME}/bin/skills.cjs`;

/** The folders whose dependencies a project can use: its own, and those of a workspace around it. */
export function packageFolders(disk: Disk): string[] {
  const inRepository = foldersUpToTop(disk);
  return inRepository.length > 0 ? inRepository : foldersUpFrom(disk.root);
}

/** The parsed `package.json` of a folder, or `undefined` if it has none that can be read. */
export function manifestIn(folder: string, disk: Disk): unknown {
  const bytes = disk.readIfPermitted(join(folder, 'package.json'));
  return bytes && parseJson(decode(bytes));
}

/** The version or address under which a manifest lists a package. */
export function specIn(manifest: unknown, name: string): string | undefined {
  return ['dependencies', 'devDependencies', 'optionalDependencies']
    .map((key) => valueAt(manifest, key, name))
    .find((spec) => typeof spec === 'string');
}

/** The nearest manifest that lists this tool, with its folder. */
export function findDependency(disk: Disk): { folder: string; spec: string } | undefined {
  for (const folder of packageFolders(disk)) {
    const spec = specIn(manifestIn(folder, disk), PACKAGE_NAME);
    if (spec !== undefined) return { folder, spec };
  }
  return undefined;
}

/**
 * Where a project's hooks, servers and CI jobs find this tool.
 * - `on-path`: the project does not depend on it, so it is a command on the PATH.
 * - `own-copy`: it is in a `node_modules` at or above the project.
 * - `yarn-copy`: Yarn installs it, perhaps with Plug'n'Play. Each machine may choose that for itself.
 */
export type CommandForm = 'on-path' | 'own-copy' | 'yarn-copy';

export function commandFormFor(disk: Disk): CommandForm {
  if (!findDependency(disk)) return 'on-path';
  return packageFolders(disk).some((folder) => disk.kind(join(folder, 'yarn.lock')) === 'file')
    ? 'yarn-copy'
    : 'own-copy';
}

/**
 * The text for `node -e` that starts the project's own copy from any folder of the project, and never downloads one.
 * `rootVariable` names the project's root, for an agent that may have left it.
 *
 * The text must mean the same inside double quotes in sh, cmd and PowerShell, so it has none of " $ ` % ! \ & | < > ^.
 */
export function launcherFor(form: Exclude<CommandForm, 'on-path'>, rootVariable?: string): string {
  if (form === 'own-copy' && !rootVariable) return `require('${COMMAND_MODULE}')`;
  // Under `node -e`, `module.paths` holds the `node_modules` of the working folder and of each folder above it.
  const paths = rootVariable ? `[process.env.${rootVariable}+'/node_modules',...module.paths]` : 'module.paths';
  const load = (file: string): string => `require(require.resolve('${file}',{paths:${paths}}))`;
  return (form === 'yarn-copy' ? `try{${load('../.pnp.cjs')}.setup()}catch{}` : '') + load(COMMAND_MODULE);
}
