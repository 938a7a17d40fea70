import { memoized } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { confineLock } from '../project/lock/confine.js';
import type { Lock } from '../project/lock/lock.js';
import { parseLockCopy } from '../project/lock/parse.js';

// Where Git ignores the installed files, each folder that holds some gets a receipt: a copy of the lock from which they
// were installed. Whatever copies or restores the folder, such as a CI cache, carries the receipt along with the files.

export const RECEIPT_FOLDER = '.skillsrc-installed';

/** The receipt of a managed folder, and the file that makes Git ignore it. */
export function receiptPaths(folder: string): { receipt: string; gitignore: string } {
  return { receipt: `${folder}/${RECEIPT_FOLDER}/lock.json`, gitignore: `${folder}/${RECEIPT_FOLDER}/.gitignore` };
}

export function isReceiptPath(path: string): boolean {
  return path.includes(`/${RECEIPT_FOLDER}/`);
}

/** The receipts that can be read, by their folder. */
export function readReceipts(disk: Disk, folders: ReadonlySet<string>): Map<string, Lock> {
  const receipts = new Map<string, Lock>();
  // The receipts of all folders are usually equal, so each content is parsed once.
  const pathsByHash = new Map<string, string>();
  const parse = memoized((hash: string) => {
    const lock = parseLockCopy(disk.read(pathsByHash.get(hash) as string));
    return lock && confineLock(lock, folders).lock;
  });
  for (const folder of folders) {
    const path = receiptPaths(folder).receipt;
    const file = disk.fileWithoutLinks(path);
    if (typeof file === 'string') continue;
    pathsByHash.set(file.hash, path);
    const receipt = parse(file.hash);
    if (receipt) receipts.set(folder, receipt);
  }
  return receipts;
}
