import { cpSync, linkSync, readdirSync, readFileSync, renameSync, type Stats } from 'node:fs';
import type { DiskEntry } from '../../base/disk.js';
import { systemCode } from '../../base/errors.js';
import { remove, removeFile, rename, retryWhileHeld } from '../../base/files.js';
import { hashContent } from '../../base/hash.js';
import { lstat } from '../../base/probe.js';

function moveInto(staged: string, target: string): void {
  try {
    renameSync(staged, target);
  } catch (error) {
    if (systemCode(error) !== 'EXDEV') throw error;
    // The target is on another file system, such as a mounted volume. A later run reuses this name, and so clears it.
    const beside = `${target}.skillsrc-new`;
    remove(beside);
    try {
      cpSync(staged, beside, { recursive: true });
      renameSync(beside, target);
    } finally {
      remove(beside);
    }
  }
}

function holdsWhatWasPlanned(target: string, stats: Stats, expected: DiskEntry): boolean {
  if (stats.isDirectory()) return readdirSync(target).length === 0;
  if (!stats.isFile()) return expected === 'link';
  return typeof expected !== 'string' && hashContent(readFileSync(target)) === expected.hash;
}

/** Makes a hard link. On a file system without hard links, the check before the change is the only one. */
function tryToLink(path: string, secondName: string): boolean {
  try {
    linkSync(path, secondName);
    return true;
  } catch {
    return false;
  }
}

export interface Replacement {
  /** The absolute path to change. */
  readonly target: string;
  /** The staged file or folder to put there. Without one, the target is deleted. */
  readonly staged: string | undefined;
  /** What the plan saw at the target, or `undefined` if nothing there could be the user's. */
  readonly expected: DiskEntry | undefined;
  /** An unused path in the staging folder. */
  readonly scratch: string;
}

function checkAndReplace({ target, staged, expected, scratch }: Replacement): 'replaced' | 'left' | 'overwrote-a-save' {
  const change = (): void => (staged === undefined ? removeFile(target) : moveInto(staged, target));
  const before = expected === undefined ? undefined : lstat(target);
  if (before === undefined || expected === undefined) {
    change();
    return 'replaced';
  }
  if (!holdsWhatWasPlanned(target, before, expected)) return 'left';
  // A save may land between that check and the change. The old file stays reachable, so that it can be put back.
  const isReachable = before.isFile() && tryToLink(target, scratch);
  change();
  const after = isReachable ? lstat(scratch) : undefined;
  const wasSaved =
    after && (after.ino !== before.ino || after.size !== before.size || after.mtimeMs !== before.mtimeMs);
  return wasSaved ? 'overwrote-a-save' : 'replaced';
}

/** Replaces or deletes a file, unless someone has saved it since the plan was made. The result says whether it did. */
export function replaceIfUnchanged(replacement: Replacement): boolean {
  // The program that holds the file may be saving it, so each attempt checks the file again.
  const outcome = retryWhileHeld((isRetry) => {
    if (isRetry) removeFile(replacement.scratch);
    return checkAndReplace(replacement);
  });
  if (outcome === 'overwrote-a-save') rename(replacement.scratch, replacement.target);
  return outcome === 'replaced';
}
