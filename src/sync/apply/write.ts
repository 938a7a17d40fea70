import { accessSync, constants, existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { unique } from '../../base/collections.js';
import { hashOfContent } from '../../base/content.js';
import type { DiskChange, DiskEntry } from '../../base/disk.js';
import { remove } from '../../base/files.js';
import { ancestorsOf, foldPath, isWithin, parentOf } from '../../base/paths.js';
import { ifSettled, lstat } from '../../base/probe.js';
import type { Transaction } from '../../model/transaction.js';
import { type Backup, makeBackup } from '../../project/backups.js';
import { stagingFolder } from '../../project/local-folder.js';
import type { Project } from '../../project/locate.js';
import { replaceIfUnchanged } from './replace.js';
import { type StagedStep, stageSteps } from './staging.js';
import { writing } from './write-failure.js';

// Every change to a project's skills, generated files and records is written here. This stage stages all content,
// makes the backup, and then renames each file, or each new folder as a whole, into place.

/** What the plan saw on disk. */
export interface Expectations {
  /** What was at each path that the transaction changes. */
  readonly entries: ReadonlyMap<string, DiskEntry>;
  /** Whether everything that the plan depends on is still as it was. */
  stillHold(): boolean;
}

export interface WriteResult {
  /**
   * - `complete`: the whole transaction is applied.
   * - `outdated`: the plan no longer holds, and nothing was changed.
   * - `interrupted`: a file was saved just as it was to be replaced. It was left alone, and the records are not written.
   */
  readonly status: 'complete' | 'outdated' | 'interrupted';
  readonly backup?: Backup;
  readonly diskChanges: readonly DiskChange[];
}

function removeEmptyFolders(root: string, deleted: readonly string[], foldersToKeep: readonly string[]): void {
  const folders = unique(deleted.flatMap(ancestorsOf)).filter(
    (folder) => !foldersToKeep.includes(folder) && !/(^|\/)\.\.$/.test(folder),
  );
  for (const folder of folders.sort().reverse()) {
    try {
      if (lstat(resolve(root, folder))?.isDirectory()) rmdirSync(resolve(root, folder));
    } catch {
      // The folder holds something else.
    }
  }
}

function requireWritableFolders(root: string, steps: readonly StagedStep[]): void {
  const paths = steps.flatMap(({ renames, deletions }) => [...renames.keys(), ...deletions.map(({ path }) => path)]);
  for (const folder of unique(paths.map(parentOf))) {
    const absolute = resolve(root, folder);
    if (existsSync(absolute)) writing(folder || '.', () => accessSync(absolute, constants.W_OK));
  }
}

function backUp(project: Project, { files, backupReason }: Transaction): Backup | undefined {
  const paths = files
    .filter(({ backup, path }) => backup && lstat(resolve(project.root, path))?.isFile())
    .map(({ path }) => path);
  return paths.length > 0 ? writing('the backup', () => makeBackup(project, paths, backupReason)) : undefined;
}

/** The deletions that make room for a write: a file that becomes a folder, the reverse, or a change of letter case. */
function deletionsInTheWay(deletions: readonly string[], targets: Iterable<string>): string[] {
  const foldedTargets = new Set(Array.from(targets, foldPath));
  return deletions.filter((path) => [path, ...ancestorsOf(path)].some((part) => foldedTargets.has(foldPath(part))));
}

/** Applies one step, and stops at the first file that someone has changed. The result says whether it got to the end. */
function applyStep(root: string, step: StagedStep, replace: (path: string, staged?: string) => boolean): boolean {
  const deletions = step.deletions.map(({ path }) => path);
  const inTheWay = new Set(deletionsInTheWay(deletions, step.renames.keys()));
  for (const path of inTheWay) if (!replace(path)) return false;
  for (const [target, staged] of step.renames) {
    const cleared = [...inTheWay].filter((path) => isWithin(target, path));
    removeEmptyFolders(root, cleared, cleared.length > 0 ? ancestorsOf(target) : []);
    if (!replace(target, staged)) return false;
  }
  // The other deletions come last, since an edit that moves must arrive before its old copy goes.
  return deletions.every((path) => inTheWay.has(path) || replace(path));
}

function diskChangesOf({ deletions, writes, renames }: StagedStep, appliedAt: number): DiskChange[] {
  const written = writes
    .filter(({ change }) => !change.isCache)
    .map(({ change: { path, hash, bytes }, executable, signature: staged }) => {
      // Renaming a file changes its times, but renaming its folder does not.
      const signature = renames.has(path) ? undefined : ifSettled(staged, appliedAt);
      return {
        path,
        file: { hash: hash ?? hashOfContent(bytes), executable, signature },
      };
    });
  return [...deletions.filter(({ isCache }) => !isCache).map(({ path }) => ({ path })), ...written];
}

/** Applies a transaction. The caller holds the project's mutex. */
export function writeTransaction(project: Project, transaction: Transaction, expectations: Expectations): WriteResult {
  const { root } = project;
  const staging = stagingFolder(project);
  try {
    writing(project.local, () => {
      remove(staging);
      mkdirSync(staging, { recursive: true });
    });
    const steps = stageSteps(root, staging, [transaction.journal, transaction.files, transaction.records]);
    requireWritableFolders(root, steps);
    if (!expectations.stillHold()) return { status: 'outdated', diskChanges: [] };
    const backup = backUp(project, transaction);

    let replacements = 0;
    const replace = (path: string, staged?: string): boolean => {
      const expected = isWithin(project.local, path) ? undefined : (expectations.entries.get(path) ?? 'missing');
      const scratch = join(staging, `old-${replacements++}`);
      return writing(path, () => replaceIfUnchanged({ target: resolve(root, path), staged, expected, scratch }));
    };
    const [journal, files, records] = steps as [StagedStep, StagedStep, StagedStep];
    const diskChanges: DiskChange[] = [];
    for (const step of [journal, files, records]) {
      const appliedAt = Date.now();
      if (!applyStep(root, step, replace)) return { status: 'interrupted', backup, diskChanges: [] };
      const deleted = step.deletions.map(({ path }) => path).filter((path) => !isWithin(project.local, path));
      const emptied = step === files ? [...deleted, ...transaction.alreadyDeleted] : deleted;
      removeEmptyFolders(root, emptied, transaction.foldersToKeep);
      for (const change of diskChangesOf(step, appliedAt)) diskChanges.push(change);
    }
    return { status: 'complete', backup, diskChanges };
  } finally {
    remove(staging);
  }
}
