import { dirname, join, resolve } from 'node:path';
import { Disk } from '../base/disk.js';
import { portablePath } from '../base/paths.js';

/** The folders from the project's root up to the top of its work tree, or none outside a repository. */
export function foldersUpToTop(disk: Disk): string[] {
  const folders: string[] = [];
  for (let folder = disk.root; !folders.includes(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (disk.kind(join(folder, '.git')) !== 'missing') return folders;
  }
  return [];
}

/** The top of the work tree that holds the project. Outside a repository, the project's root stands for it. */
export function topFolder(disk: Disk): string {
  return foldersUpToTop(disk).at(-1) ?? disk.root;
}

/** Makes the paths of findings, which start from `folder`, start from the top of its work tree, as GitHub reads them. */
export function fromTopFolder<T extends { readonly file: string }>(findings: readonly T[], folder: string): T[] {
  const top = topFolder(new Disk(folder));
  return findings.map((finding) => ({ ...finding, file: portablePath(top, resolve(folder, finding.file)) }));
}
