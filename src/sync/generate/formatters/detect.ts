import { join } from 'node:path';
import { valueAt } from '../../../base/collections.js';
import type { Disk } from '../../../base/disk.js';
import { resultOrError } from '../../../base/errors.js';
import { portablePath } from '../../../base/paths.js';
import { COMMENT_MARKERS, withoutBlock } from '../../../indexes/managed-block.js';
import { manifestIn, specIn } from '../../../project/launcher.js';
import type { LoadedProject } from '../../../project/load.js';
import { foldersUpToTop } from '../../../project/work-tree.js';
import { FORMATTERS, type Formatter } from './table.js';

/** A formatter that is set up in the project's root, or in a folder above it. */
export interface FormatterUse {
  readonly formatter: Formatter;
  /** The absolute path of that folder. */
  readonly folder: string;
  /** The names of the formatter's config files there. */
  readonly configFiles: readonly string[];
  /** The version range that the folder's `package.json` asks for. */
  readonly range: string | undefined;
}

const PRE_COMMIT_CONFIG = '.pre-commit-config.yaml';
const SIGNS = new RegExp(
  [...FORMATTERS.map(({ configFiles }) => configFiles.source), '^\\.\\w+ignore$', `^${PRE_COMMIT_CONFIG}$`].join('|'),
);

/** An ignore file that holds only our block does not show that its formatter is still in use. */
function hasOwnIgnoreFile({ skips }: Formatter, folder: string, names: readonly string[], disk: Disk): boolean {
  if (!('ignoreFile' in skips) || !names.includes(skips.ignoreFile)) return false;
  const bytes = disk.readIfPermitted(join(folder, skips.ignoreFile));
  return (
    bytes !== undefined && resultOrError(() => withoutBlock(bytes, COMMENT_MARKERS, skips.ignoreFile)) !== undefined
  );
}

async function formattersIn(
  folder: string,
  { disk, gitIgnores }: Pick<LoadedProject, 'disk' | 'gitIgnores'>,
): Promise<FormatterUse[]> {
  const names = disk.list(folder, { name: SIGNS }).map(({ name }) => name);
  const manifest = manifestIn(folder, disk);
  const preCommit = names.includes(PRE_COMMIT_CONFIG) ? disk.read(join(folder, PRE_COMMIT_CONFIG))?.toString() : '';
  const commandWords = `${JSON.stringify(valueAt(manifest, 'scripts'))} ${preCommit}`.split(/[^\w-]+/);

  const uses: FormatterUse[] = [];
  for (const formatter of FORMATTERS) {
    const { packages } = formatter;
    const range = packages.map((name) => specIn(manifest, name)).find((spec) => spec !== undefined);
    const configFiles = names.filter((name) => formatter.configFiles.test(name));
    const isNamed =
      range !== undefined || packages.some((name) => valueAt(manifest, name) || commandWords.includes(name));
    // One person's config, which Git ignores, must not change the files that the team commits.
    const hasSharedConfig = async (): Promise<boolean> => {
      const paths = configFiles.map((name) => portablePath(disk.root, join(folder, name)));
      return (await gitIgnores.ignoredAmong(paths)).size < paths.length;
    };
    if (isNamed || hasOwnIgnoreFile(formatter, folder, names, disk) || (await hasSharedConfig()))
      uses.push({ formatter, folder, configFiles, range });
  }
  return uses;
}

/** Finds the formatters that may run over the project: its own, and those of the repository around it. */
export async function detectFormatters(input: Pick<LoadedProject, 'disk' | 'gitIgnores'>): Promise<FormatterUse[]> {
  const [root = input.disk.root, ...above] = foldersUpToTop(input.disk);
  return (await Promise.all([root, ...above].map((folder) => formattersIn(folder, input)))).flat();
}
