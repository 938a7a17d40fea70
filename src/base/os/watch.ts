import { existsSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { watch } from 'chokidar';

export interface Watch {
  add(paths: readonly string[]): void;
  close(): Promise<void>;
}

const DEBOUNCE_MS = 60;
const IGNORED_FOLDERS = /[\\/](\.git|node_modules|\.skillsrc\.local|\.skillsrc-installed)([\\/]|$)/;

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** Whether a path is the watched target, a folder above it, or something inside it that is not ignored. */
function affects(path: string, target: string): boolean {
  if (`${target}${sep}`.startsWith(`${path}${sep}`)) return true;
  return path.startsWith(target + sep) && !IGNORED_FOLDERS.test(path.slice(target.length));
}

/** Calls `onChange` after each burst of changes, one call at a time. The paths need not exist yet. */
export async function watchPaths(
  paths: readonly string[],
  onChange: () => Promise<void>,
  onError: (error: unknown) => void,
): Promise<Watch> {
  const targets = new Set(paths.map((path) => resolve(path)));
  const isWatched = (path: string): boolean =>
    [...targets].some((target) => affects(path.replaceAll('/', sep), target));
  // A folder is watched from its parent, so that it may be made, or deleted and made again.
  const parents = new Set(paths.map((path) => nearestExisting(dirname(path))));
  const watcher = watch([...parents], { ignoreInitial: true, ignored: (path) => !isWatched(path) });
  let timer: NodeJS.Timeout | undefined;
  let lastCall = Promise.resolve();
  watcher.on('error', onError).on('all', () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      lastCall = lastCall.then(onChange).catch(onError);
    }, DEBOUNCE_MS);
  });
  if (paths.length > 0) await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return {
    add(morePaths) {
      const newPaths = morePaths.filter((path) => !isWatched(path));
      for (const path of newPaths) targets.add(path);
      if (newPaths.length > 0) watcher.add(newPaths);
    },
    async close() {
      await watcher.close();
      clearTimeout(timer);
      await lastCall;
    },
  };
}
