import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { readIfPresent, writeAtomic } from '../base/files.js';
import type { Project } from './locate.js';

// A path does not identify a checkout: the checkout may be moved, and another project may take its place.

/** The file that holds this checkout's random id. The first backup creates it. */
export function checkoutIdPath(project: Pick<Project, 'local'>): string {
  return `${project.local}/id`;
}

export function readCheckoutId(project: Pick<Project, 'root' | 'local'>): string | undefined {
  try {
    return (
      readIfPresent(resolve(project.root, checkoutIdPath(project)))
        ?.toString()
        .trim() || undefined
    );
  } catch {
    // The folder may belong to another user by now.
    return undefined;
  }
}

/** Gives the checkout a new id, unless no sync has yet made the folder that hides the id from Git. */
export function createCheckoutId(project: Project): string | undefined {
  if (!existsSync(resolve(project.root, project.local, '.gitignore'))) return undefined;
  const id = randomUUID();
  writeAtomic(resolve(project.root, checkoutIdPath(project)), `${id}\n`);
  return id;
}

/**
 * Identifies the project's root folder on its disk. Unlike the checkout id, it outlasts `uninstall` and `git clean`,
 * but not a move to another disk. An inode's number is soon reused, so it counts only together with the folder's time
 * of creation. Where the file system does not keep that time, Node gives 0 or the time of the last change.
 */
export function rootFolderId(project: Project): string | undefined {
  const { ino, birthtimeMs, ctimeMs } = statSync(project.root);
  return birthtimeMs > 0 && birthtimeMs !== ctimeMs ? `${ino}-${birthtimeMs}` : undefined;
}
