import { lazy } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { parentOf } from '../../base/paths.js';
import { receiptPaths } from '../../installed/receipts.js';
import type { FileChange } from '../../model/transaction.js';
import type { Project } from '../../project/locate.js';
import { formatLock } from '../../project/lock/format.js';
import type { Lock } from '../../project/lock/lock.js';
import { writeIfChanged } from './record-files.js';

/** Deletes the receipts of these folders. */
export function removeReceipts(folders: Iterable<string>, disk: Disk): FileChange[] {
  return [...folders]
    .flatMap((folder) => Object.values(receiptPaths(folder)))
    .filter((path) => typeof disk.fileWithoutLinks(path) !== 'string')
    .map((path) => ({ path, bytes: null }));
}

/** Gives each of the `folders` this receipt, and removes the receipts of all other managed folders. */
export function planReceipts(
  receipt: Lock,
  folders: ReadonlySet<string>,
  { project, disk, managedFolders }: { project: Project; disk: Disk; managedFolders: ReadonlySet<string> },
): FileChange[] {
  const bytes = lazy(() => Buffer.from(formatLock(receipt)));
  const writes = [...folders]
    .map(receiptPaths)
    .filter((paths) => disk.obstacle(parentOf(paths.receipt)) === undefined)
    .flatMap((paths) => [
      ...writeIfChanged(paths.gitignore, Buffer.from('*\n'), project, disk),
      ...writeIfChanged(paths.receipt, bytes(), project, disk),
    ]);
  const others = [...managedFolders].filter((folder) => !folders.has(folder));
  return [...writes, ...removeReceipts(others, disk)];
}
