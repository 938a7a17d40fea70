import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ifCacheIsWritable, projectCacheFolder, touch } from '../../base/cache/folder.js';
import { valueAt } from '../../base/collections.js';
import { readIfPresent, writeAtomic } from '../../base/files.js';
import { parseJson } from '../../base/text.js';
import { cacheFolder } from '../../base/user-folders.js';

// The modification time of a file in the cache says when a run last used it. A sync with nothing to do opens no
// source, so each project also has a record of the files that its last full sync used.

export const DAY_MS = 24 * 3600 * 1000;
export const DEFAULT_UNUSED_DAYS = 30;

/** The file in a cached repository that names its source for `cache info`. */
export const LABEL_FILE = 'label';

/** The file in a project's folder of the cache that lists the commits and downloads which the project needs. */
const USAGE_FILE = 'usage.json';

const usedByThisProcess = new Set<string>();

/** Whoever changes a cached repository holds this mutex. */
export function repositoryMutex(repository: string): string {
  return `${repository}.busy`;
}

/** This mutex is held while downloads are pruned. */
export function downloadsMutex(): string {
  return cacheFolder('downloads.busy');
}

/** Notes that this run uses a file in the cache. */
export function markAsUsed(path: string): void {
  usedByThisProcess.add(relative(cacheFolder(), path));
  touch(path);
}

/** Each commit that was opened has an empty file in this folder of its repository, which stands for the commit. */
export function commitMarksFolder(repository: string): string {
  return join(repository, 'used');
}

export function markCommitAsUsed(repository: string, commit: string): void {
  const mark = join(commitMarksFolder(repository), commit.toLowerCase());
  ifCacheIsWritable(() => {
    mkdirSync(dirname(mark), { recursive: true });
    closeSync(openSync(mark, 'a'));
  });
  markAsUsed(mark);
}

/** Records that a project needs all that this process has used. */
export function recordProjectNeeds({ root, config }: { readonly root: string; readonly config: string }): void {
  const usage = { config: join(root, config), paths: [...usedByThisProcess] };
  ifCacheIsWritable(() => writeAtomic(join(projectCacheFolder(root), USAGE_FILE), JSON.stringify(usage)));
}

export interface ProjectUsage {
  readonly isProjectGone: boolean;
  /** The absolute paths of the files in the cache that the project needs. */
  readonly paths: readonly string[];
}

/** Reads the record in a project's folder of the cache. A project that was only matched or checked has none. */
export function readProjectNeeds(folder: string): ProjectUsage | undefined {
  const usage = parseJson(readIfPresent(join(folder, USAGE_FILE))?.toString() ?? '');
  const [config, paths] = [valueAt(usage, 'config'), valueAt(usage, 'paths')];
  if (typeof config !== 'string' || !Array.isArray(paths)) return undefined;
  return { isProjectGone: !existsSync(config), paths: paths.map((path) => cacheFolder(String(path))) };
}
