import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { valueAt } from '../base/collections.js';
import { readIfPresent, remove } from '../base/files.js';
import { keyOf } from '../base/hash.js';
import { parseJson } from '../base/text.js';
import { stateFolder } from '../base/user-folders.js';
import type { Project } from './locate.js';

export interface Backup {
  readonly id: string;
  readonly created: string;
  readonly reason: string;
  /** The project's root at the time. */
  readonly project: string;
  /** Relative to the project's root. */
  readonly files: readonly string[];
  /** Where the copies are. */
  readonly folder: string;
}

const UNFINISHED = '.unfinished-';

/** What a report says of a backup. */
export function referenceTo(backup: Backup | undefined): Pick<Backup, 'id' | 'folder'> | undefined {
  return backup && { id: backup.id, folder: backup.folder };
}

export function backupFile(backup: Pick<Backup, 'folder'>, path: string): string {
  // User-wide paths may climb out of the home folder.
  return join(backup.folder, 'files', path.replace(/(?<=^|\/)\.\.(?=\/)|:/g, '__'));
}

/** Copies files to the user's state folder. A backup appears whole or not at all. */
export function makeBackup(project: Project, files: readonly string[], reason: string): Backup {
  const created = new Date().toISOString();
  const id = `${created.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${keyOf(created + project.root).slice(0, 4)}`;
  const draft = stateFolder('backups', UNFINISHED + keyOf(project.root));
  const manifest = { version: 1, created, reason, project: project.root, files };
  remove(draft);
  try {
    mkdirSync(stateFolder('backups'), { recursive: true, mode: 0o700 });
    for (const path of files) {
      const copy = backupFile({ folder: draft }, path);
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(resolve(project.root, path), copy);
    }
    writeFileSync(join(draft, 'backup.json'), JSON.stringify(manifest, null, 2));
    renameSync(draft, stateFolder('backups', id));
  } finally {
    remove(draft);
  }
  return { id, created, reason, project: project.root, files, folder: stateFolder('backups', id) };
}

/** Every project's backups, newest first. */
export function listBackups(): Backup[] {
  const ids = existsSync(stateFolder('backups')) ? readdirSync(stateFolder('backups')) : [];
  const backups = ids.flatMap((id) => {
    const folder = stateFolder('backups', id);
    const manifest = id.startsWith(UNFINISHED)
      ? undefined
      : parseJson(readIfPresent(join(folder, 'backup.json'))?.toString() ?? '');
    const [created = '', reason = '', project = ''] = ['created', 'reason', 'project'].map((key) =>
      String(valueAt(manifest, key)),
    );
    const files = valueAt(manifest, 'files');
    return Array.isArray(files) ? { id, created, reason, project, files: files.map(String), folder } : [];
  });
  return backups.sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
}
