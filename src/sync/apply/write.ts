import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  cpSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { unique } from '../../base/collections.js';
import type { DiskChange } from '../../base/disk.js';
import { messageOf, SkillsError, systemCode } from '../../base/errors.js';
import { remove, removeFile } from '../../base/files.js';
import { hashContent } from '../../base/hash.js';
import { ancestorsOf, foldPath, parentOf, pathBelow } from '../../base/paths.js';
import { isExecutable, lstat, settledSignature } from '../../base/probe.js';
import type { FileChange, Transaction } from '../../model/transaction.js';
import { type Backup, makeBackup } from '../../project/backups.js';
import type { Project } from '../../project/locate.js';
import { stagingFolder } from '../stamp.js';

// The only code that writes into a project. Everything is first written to a staging folder, so a full disk shows
// before anything has changed. Then each file, or each new folder as a whole, is renamed into place.

type Write = FileChange & { readonly bytes: Buffer };

interface Staged {
  /** Target to its staged file or folder. */
  readonly renames: Map<string, string>;
  readonly files: { readonly change: Write; readonly stats: Stats; readonly alone: boolean }[];
}

const CAUSES: Readonly<Record<string, readonly [string, string]>> = {
  ENOSPC: ['the disk is full', 'free some space, then run the command again.'],
  EDQUOT: ['the disk quota is used up', 'free some space, then run the command again.'],
  EFBIG: ['the file is larger than the system allows', 'raise the limit, then run the command again.'],
  EACCES: ['permission denied', 'make it writable, then run the command again.'],
  EPERM: ['permission denied', 'make it writable, and close programs that hold it open.'],
  EISDIR: ['it is a folder', 'name a file.'],
  EROFS: ['the file system is read-only', 'run the command where it can write.'],
};

export function writeFailure(path: string, error: unknown): SkillsError {
  if (error instanceof SkillsError) return error;
  const [cause, hint] = CAUSES[systemCode(error) ?? ''] ?? [messageOf(error), 'run the command again to finish.'];
  return new SkillsError('write_failed', `cannot write ${path}: ${cause}`, hint, error);
}

function guarded<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw writeFailure(path, error);
  }
}

function writeNew(path: string, { bytes, executable }: Write, replaced: Stats | undefined): Stats {
  const file = openSync(path, 'wx', executable ? 0o777 : 0o666);
  try {
    writeFileSync(file, bytes);
    if (replaced?.isFile()) {
      const mode = replaced.mode & 0o777;
      chmodSync(path, executable === undefined ? mode : executable ? mode | ((mode & 0o444) >> 2) : mode & 0o666);
    }
    return fstatSync(file);
  } finally {
    closeSync(file);
  }
}

function stage(root: string, folder: string, changes: readonly FileChange[]): Staged {
  const staged: Staged = { renames: new Map(), files: [] };
  const made = new Set<string>();
  const newFolders = new Map<string, string | undefined>([['', undefined]]);
  /** The topmost folder on the way to this one that does not exist yet. */
  const topmostNew = (path: string): string | undefined => {
    if (!newFolders.has(path))
      newFolders.set(
        path,
        topmostNew(parentOf(path)) ?? (lstat(resolve(root, path))?.isDirectory() ? undefined : path),
      );
    return newFolders.get(path);
  };
  for (const change of changes.filter((change): change is Write => change.bytes !== null)) {
    guarded(change.path, () => {
      const top = topmostNew(parentOf(change.path));
      const target = top ?? change.path;
      const place = staged.renames.get(target) ?? `${folder}-${staged.renames.size}`;
      staged.renames.set(target, place);
      const path = top ? `${place}${sep}${pathBelow(top, change.path)}` : place;
      if (top && !made.has(parentOf(change.path))) mkdirSync(dirname(path), { recursive: true });
      made.add(parentOf(change.path));
      staged.files.push({
        change,
        stats: writeNew(path, change, top ? undefined : lstat(resolve(root, target))),
        alone: !top,
      });
    });
  }
  return staged;
}

function moveInto(staged: string, target: string): void {
  try {
    renameSync(staged, target);
  } catch (error) {
    if (systemCode(error) !== 'EXDEV') throw error;
    // The target is on another file system, such as a mounted volume. A rerun reuses the name, and so clears it.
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

function removeEmptyFolders(root: string, paths: readonly string[], spared: readonly string[]): void {
  const folders = unique(paths.flatMap(ancestorsOf)).filter(
    (folder) => !spared.includes(folder) && !/(^|\/)\.\.$/.test(folder),
  );
  for (const folder of folders.sort().reverse()) {
    try {
      if (lstat(resolve(root, folder))?.isDirectory()) rmdirSync(resolve(root, folder));
    } catch {
      // It holds something else.
    }
  }
}

/** Deletions that make room for a write: a file that becomes a folder, the reverse, or a change of letter case. */
function inTheWay(deletions: readonly string[], targets: readonly string[]): string[] {
  const folded = new Set(targets.map(foldPath));
  return deletions.filter((path) => [path, ...ancestorsOf(path)].some((part) => folded.has(foldPath(part))));
}

/** The caller holds the project's mutex. */
export function apply(
  project: Project,
  transaction: Transaction,
): { backup: Backup | undefined; outcomes: DiskChange[] } {
  const { root } = project;
  const staging = stagingFolder(project);
  const steps = [transaction.journal, transaction.files, transaction.records];
  const outcomes: DiskChange[] = [];
  try {
    guarded(project.local, () => {
      remove(staging);
      mkdirSync(staging, { recursive: true });
    });
    const staged = steps.map((changes, step) => ({ changes, ...stage(root, `${staging}${sep}${step}`, changes) }));
    const deletionsOf = (changes: readonly FileChange[]): string[] =>
      changes.filter((change) => !change.bytes).map((change) => change.path);
    for (const folder of unique(
      staged.flatMap(({ changes, renames }) => [...renames.keys(), ...deletionsOf(changes)].map(parentOf)),
    )) {
      guarded(
        folder || '.',
        () => existsSync(resolve(root, folder)) && accessSync(resolve(root, folder), constants.W_OK),
      );
    }
    const precious = steps.flat().filter((change) => change.backup && lstat(resolve(root, change.path))?.isFile());
    const backup =
      precious.length > 0
        ? guarded('the backup', () =>
            makeBackup(
              project,
              precious.map((change) => change.path),
              transaction.reason,
            ),
          )
        : undefined;

    for (const { changes, renames, files } of staged) {
      const deletions = deletionsOf(changes);
      const first = new Set(inTheWay(deletions, [...renames.keys()]));
      const now = Date.now();
      for (const path of first) guarded(path, () => removeFile(resolve(root, path)));
      for (const [target, place] of renames) {
        if (first.size > 0)
          removeEmptyFolders(
            root,
            [...first].filter((path) => path.startsWith(`${target}/`)),
            ancestorsOf(target),
          );
        guarded(target, () => moveInto(place, resolve(root, target)));
      }
      // Only now, since an edit that moves must arrive before its old copy goes.
      for (const path of deletions.filter((path) => !first.has(path)))
        guarded(path, () => removeFile(resolve(root, path)));
      removeEmptyFolders(
        root,
        changes === transaction.files ? [...deletions, ...transaction.vacated] : [],
        transaction.spared,
      );
      for (const path of deletions) outcomes.push({ path });
      for (const { change, stats, alone } of files.filter((file) => !file.change.unwatched)) {
        // Renaming a file changes its times; renaming its folder does not.
        const signature = alone ? '' : settledSignature(stats, now);
        outcomes.push({
          path: change.path,
          file: { hash: change.hash ?? hashContent(change.bytes), executable: isExecutable(stats), signature },
        });
      }
    }
    return { backup, outcomes };
  } finally {
    remove(staging);
  }
}
