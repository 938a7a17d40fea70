import { type Notice, warning } from '../../../base/errors.js';
import { hashContent } from '../../../base/hash.js';
import { parentOf, pathBelow } from '../../../base/paths.js';
import type { FileChange } from '../../../model/transaction.js';
import { bytesWrittenBy } from '../../../model/transaction.js';
import type { LoadedProject } from '../../../project/load.js';
import type { PlannedFile } from '../../plan/planned-file.js';

// Git overwrites an ignored file without a word when a pull brings the team's file of the same path. So each sync keeps
// a spare copy of every edited file of the personal layer.

function spareFolderOf({ project }: Pick<LoadedProject, 'project'>): string {
  return `${parentOf(project.lock)}/edits`;
}

/** The paths of the files that have a spare copy. */
export function pathsWithSpareCopy(loaded: Pick<LoadedProject, 'project' | 'disk'>): string[] {
  const folder = spareFolderOf(loaded);
  return loaded.disk.filesBelow(folder).map((path) => pathBelow(folder, path));
}

export function planSpareCopies(
  files: readonly PlannedFile[],
  isTracked: (path: string) => boolean,
  loaded: Pick<LoadedProject, 'project' | 'disk'>,
): { changes: FileChange[]; notices: Notice[] } {
  const { disk } = loaded;
  const spareOf = (path: string): string => `${spareFolderOf(loaded)}/${path}`;
  const edits = new Map(
    files
      .filter(({ path, outcome }) => ['edited', 'merged', 'conflict', 'orphaned'].includes(outcome) && !isTracked(path))
      .map(({ path, change }) => [path, bytesWrittenBy(change) ?? disk.readOrEmpty(path)]),
  );
  const others = pathsWithSpareCopy(loaded).filter((path) => !edits.has(path));
  // If Git now tracks the path and the file differs from its spare copy, a pull has overwritten the edit.
  const overwritten = others.filter((path) => isTracked(path) && disk.hashAt(path) !== disk.hashAt(spareOf(path)));
  const written = [...edits].filter(([path, bytes]) => disk.hashAt(spareOf(path)) !== hashContent(bytes));
  return {
    changes: [
      ...written.map(([path, bytes]) => ({ path: spareOf(path), bytes })),
      ...others.filter((path) => !overwritten.includes(path)).map((path) => ({ path: spareOf(path), bytes: null })),
    ],
    notices: overwritten.map((path) =>
      warning(
        'edit_overwritten',
        `Git has replaced your edited ${path} with the team's`,
        `your version is in ${spareOf(path)}; delete that once you have what you need.`,
      ),
    ),
  };
}
