import { randomBytes } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { readIfPresent, remove, rename } from '../base/files.js';
import { shortHash } from '../base/hash.js';
import { parseJson } from '../base/text.js';
import { stateFolder } from '../base/user-folders.js';
import { createCheckoutId, readCheckoutId, rootFolderId } from './checkout-id.js';
import type { Project } from './locate.js';
import { parseSourceKey } from './lock/lock.js';
import { parseLock } from './lock/parse.js';

/** What the lock said of a skill, a workflow or a sub-agent when its files were backed up. */
export interface BackedUpSkill {
  readonly name: string;
  /** The source's id and the path in that source identify the skill, whatever it is called later. */
  readonly source: string;
  readonly path: string;
  /** The skills folders that held a copy. */
  readonly folders: readonly string[];
}

export interface Backup {
  readonly id: string;
  readonly created: string;
  readonly reason: string;
  /** The project's root at the time of the backup. */
  readonly project: string;
  /** The paths of the files, relative to the project's root. */
  readonly files: readonly string[];
  /** The folder that holds the copies. */
  readonly folder: string;
  // Backups made by earlier versions lack the remaining fields.
  readonly checkoutId?: string;
  readonly rootFolderId?: string;
  readonly skills?: readonly BackedUpSkill[];
}

/**
 * How a backup relates to the current project. An `unknown` one was made by a project that has since been deleted or
 * moved, and nothing shows that the current project is that one.
 */
export type BackupOrigin = 'this-project' | 'other-project' | 'unknown';

const MANIFEST_FILE = 'backup.json';
const DRAFT_PREFIX = '.unfinished-';

const manifestSchema = lazy(() => {
  const strings = z.array(z.string());
  return z.object({
    version: z.literal(1),
    created: z.string().check(z.refine((time) => !Number.isNaN(Date.parse(time)))),
    reason: z.string(),
    project: z.string(),
    files: strings,
    checkoutId: z.optional(z.string()),
    rootFolderId: z.optional(z.string()),
    skills: z.optional(z.array(z.object({ name: z.string(), source: z.string(), path: z.string(), folders: strings }))),
  });
});

/** The part of a backup that a command's report shows. */
export function backupReference(backup: Backup | undefined): Pick<Backup, 'id' | 'folder'> | undefined {
  return backup && { id: backup.id, folder: backup.folder };
}

export function backupFolder(id: string): string {
  return stateFolder('backups', id);
}

/** Where a backup keeps its copy of a project's file. */
export function pathOfCopy(backup: Pick<Backup, 'folder'>, path: string): string {
  // A user-wide path may lead out of the home folder or to another drive, but its copy must stay in the backup.
  return join(backup.folder, 'files', path.replace(/(?<=^|\/)\.\.(?=\/)|:/g, '__'));
}

/** An id such as `20250131-142500-4f2a`: the time in UTC, and random digits that no backup of that second has. */
function unusedBackupId(created: string): string {
  const time = created.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  for (;;) {
    const id = `${time}-${randomBytes(2).toString('hex')}`;
    if (!existsSync(backupFolder(id))) return id;
  }
}

/** The locked skills whose name is that of one of the files, or of a folder above one. */
function lockedSkillsOf(project: Project, files: readonly string[]): BackedUpSkill[] {
  const lock = resultOrError(() => parseLock(readIfPresent(resolve(project.root, project.lock)), project.lock));
  if (lock instanceof SkillsError) return [];
  const names = new Set(files.flatMap((path) => path.split('/').map((part) => part.split('.')[0])));
  return [...lock.skills]
    .filter(([name]) => names.has(name))
    .map(([name, { source, path, folders }]) => ({ name, source: parseSourceKey(source).id, path, folders }));
}

/**
 * Whether the checkout that made a backup still has its id at its old path, so that this project is only a copy of it.
 */
function wasCopiedFrom(backup: Backup, project: Project): boolean {
  return backup.project !== project.root && readCheckoutId({ ...project, root: backup.project }) === backup.checkoutId;
}

function ensureCheckoutId(project: Project): string | undefined {
  const id = readCheckoutId(project);
  if (id === undefined) return createCheckoutId(project);
  // A copy of a project takes an id of its own, so that its backups are never mistaken for the original's.
  const folderId = rootFolderId(project);
  const isCopy = listBackups().some(
    (backup) => backup.checkoutId === id && !isSameFolder(backup, folderId) && wasCopiedFrom(backup, project),
  );
  return isCopy ? createCheckoutId(project) : id;
}

function isSameFolder(backup: Backup, folderId: string | undefined): boolean {
  return folderId !== undefined && backup.rootFolderId === folderId;
}

/**
 * Copies files to the user's state folder. The backup appears whole or not at all. The caller holds the project's
 * mutex, and has not yet written the new lock.
 */
export function makeBackup(project: Project, files: readonly string[], reason: string): Backup {
  const manifest = {
    created: new Date().toISOString(),
    reason,
    project: project.root,
    files,
    checkoutId: ensureCheckoutId(project),
    rootFolderId: rootFolderId(project),
    skills: lockedSkillsOf(project, files),
  };
  // Each project reuses one name for its draft, so that the next backup clears what a killed run left.
  const draft = backupFolder(DRAFT_PREFIX + shortHash(resolve(project.root, project.local)));
  remove(draft);
  try {
    mkdirSync(stateFolder('backups'), { recursive: true, mode: 0o700 });
    for (const path of files) {
      const copy = pathOfCopy({ folder: draft }, path);
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(resolve(project.root, path), copy);
    }
    writeFileSync(join(draft, MANIFEST_FILE), JSON.stringify({ version: 1, ...manifest }, null, 2));
    const id = unusedBackupId(manifest.created);
    rename(draft, backupFolder(id));
    return { id, ...manifest, folder: backupFolder(id) };
  } finally {
    remove(draft);
  }
}

/** A backup whose manifest is damaged, or has a newer format, gives `undefined`. */
function readBackup(id: string): Backup | undefined {
  const folder = backupFolder(id);
  try {
    const json = readIfPresent(join(folder, MANIFEST_FILE))?.toString() ?? '';
    const { version: _, ...manifest } = manifestSchema().parse(parseJson(json));
    return { id, ...manifest, folder };
  } catch {
    return undefined;
  }
}

/** Every project's backups, newest first. */
export function listBackups(): Backup[] {
  const ids = existsSync(stateFolder('backups')) ? readdirSync(stateFolder('backups')) : [];
  return ids
    .filter((id) => !id.startsWith(DRAFT_PREFIX))
    .flatMap((id) => readBackup(id) ?? [])
    .sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
}

/** Every project's backups, newest first, each with how it relates to this project. */
export function listBackupsFor(project: Project): (Backup & { readonly origin: BackupOrigin })[] {
  const backups = listBackups();
  const checkoutId = readCheckoutId(project);
  const folderId = rootFolderId(project);
  const isProvenOwn = (backup: Backup): boolean =>
    isSameFolder(backup, folderId) ||
    (checkoutId !== undefined && backup.checkoutId === checkoutId && !wasCopiedFrom(backup, project));
  const formerRoots = new Set(backups.filter(isProvenOwn).map((backup) => backup.project));

  const originOf = (backup: Backup): BackupOrigin => {
    if (isProvenOwn(backup)) return 'this-project';
    const isSamePath = backup.project === project.root;
    if (!isSamePath && existsSync(backup.project)) return 'other-project';
    if (backup.rootFolderId !== undefined && folderId !== undefined) return 'unknown';
    // Only the path is left to go by. It may be one that later backups show this project to have had.
    return isSamePath || formerRoots.has(backup.project) ? 'this-project' : 'unknown';
  };
  return backups.map((backup) => ({ ...backup, origin: originOf(backup) }));
}
