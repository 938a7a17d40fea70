import { chmodSync, closeSync, fstatSync, mkdirSync, openSync, type Stats, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { memoized } from '../../base/collections.js';
import { type Content, chunksOf } from '../../base/content.js';
import { ancestorsOf, parentOf, pathBelow } from '../../base/paths.js';
import { isExecutable, lstat, type Signature, signatureOf } from '../../base/probe.js';
import type { FileChange } from '../../model/transaction.js';
import { writing } from './write-failure.js';

// Everything is first written to a staging folder, so that a full disk shows before the project has changed.

export type Write = FileChange & { readonly bytes: Content };

/** A file in the staging folder, as it is going to be in the project. */
export interface StagedFile {
  readonly change: Write;
  readonly executable: boolean;
  readonly signature: Signature | undefined;
}

/** One list of changes, with its new content ready to be renamed into place. */
export interface StagedStep {
  readonly deletions: readonly FileChange[];
  /** For each file, or each new folder as a whole, by its path in the project, the staged file or folder. */
  readonly renames: ReadonlyMap<string, string>;
  readonly writes: readonly StagedFile[];
}

/** A file that replaces another keeps that one's permissions, apart from the run bit that the change asks for. */
function modeAfter(replaced: Stats, executable: boolean | undefined): number {
  const mode = replaced.mode & 0o777;
  if (executable === undefined) return mode;
  // Whoever may read an executable file may also run it.
  return executable ? mode | ((mode & 0o444) >> 2) : mode & 0o666;
}

function writeNewFile(path: string, change: Write, replaced: Stats | undefined): StagedFile {
  const { bytes, executable } = change;
  const file = openSync(path, 'wx', executable ? 0o777 : 0o666);
  try {
    for (const chunk of chunksOf(bytes)) writeFileSync(file, chunk);
    if (replaced?.isFile()) chmodSync(path, modeAfter(replaced, executable));
    const stats = fstatSync(file);
    return { change, executable: isExecutable(stats), signature: signatureOf(stats) };
  } finally {
    closeSync(file);
  }
}

function stageStep(root: string, prefix: string, changes: readonly FileChange[], madeEarlier: Set<string>): StagedStep {
  const topmostNewFolder: (folder: string) => string | undefined = memoized((folder: string) => {
    if (folder === '' || madeEarlier.has(folder)) return undefined;
    return topmostNewFolder(parentOf(folder)) ?? (lstat(resolve(root, folder))?.isDirectory() ? undefined : folder);
  });
  const makeFolder = memoized((folder: string) => mkdirSync(folder, { recursive: true }));
  const renames = new Map<string, string>();

  const stageFile = (change: Write): StagedFile => {
    const newFolder = topmostNewFolder(parentOf(change.path));
    const target = newFolder ?? change.path;
    const staged = renames.get(target) ?? `${prefix}-${renames.size}`;
    renames.set(target, staged);
    if (newFolder === undefined) return writeNewFile(staged, change, lstat(resolve(root, target)));
    const path = join(staged, pathBelow(newFolder, change.path));
    makeFolder(dirname(path));
    return writeNewFile(path, change, undefined);
  };
  const writes = changes
    .filter((change): change is Write => change.bytes !== null)
    .map((change) => writing(change.path, () => stageFile(change)));

  for (const folder of new Set(writes.map(({ change }) => parentOf(change.path))))
    for (const made of [folder, ...ancestorsOf(folder)]) madeEarlier.add(made);
  return { deletions: changes.filter(({ bytes }) => bytes === null), renames, writes };
}

/** Stages lists of changes that are going to be applied one after the other. */
export function stageSteps(root: string, folder: string, steps: readonly (readonly FileChange[])[]): StagedStep[] {
  const madeEarlier = new Set<string>();
  return steps.map((changes, index) => stageStep(root, join(folder, String(index)), changes, madeEarlier));
}
