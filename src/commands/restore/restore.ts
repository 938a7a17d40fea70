import { existsSync, readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { uniqueBy } from '../../base/collections.js';
import { Disk } from '../../base/disk.js';
import { hasErrors, type Notice, resultOrError, SkillsError, warning, withoutRepeats } from '../../base/errors.js';
import { isWithin, parentOf, pathProblem, withSlashes } from '../../base/paths.js';
import { isExecutable } from '../../base/probe.js';
import { didYouMean } from '../../base/suggest.js';
import { yamlString } from '../../base/yaml.js';
import { isValidName } from '../../model/names.js';
import { type FileChange, onlyFiles } from '../../model/transaction.js';
import {
  type Backup,
  type BackupOrigin,
  backupFolder,
  backupReference,
  listBackupsFor,
  pathOfCopy,
} from '../../project/backups.js';
import { EMPTY_CONFIG, type LoadedProject, loadProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';
import { planAndApply } from '../../sync/apply/transaction.js';
import type { RunOptions } from '../../sync/options.js';
import { type RestoreTarget, restoreTargets } from './targets.js';

type FoundBackup = Backup & { readonly origin: BackupOrigin };

export type ListedBackup = Pick<FoundBackup, 'id' | 'created' | 'reason' | 'project' | 'files' | 'folder' | 'origin'>;

export interface Restored {
  /** It is false if some of the files could not be restored. */
  readonly ok: boolean;
  readonly id: string;
  readonly restored: readonly string[];
  readonly notices: readonly Notice[];
  /** The new backup that holds what the restored files replaced. */
  readonly backup?: { readonly id: string; readonly folder: string };
}

/** The project's backups, and those of projects that are gone, since this project may be one of them. */
export function backupsOf(project: Project): ListedBackup[] {
  return listBackupsFor(project)
    .filter(({ origin }) => origin !== 'other-project')
    .map(({ checkoutId, rootFolderId, skills, ...listed }) => listed);
}

/** Restoring must work even if the config is missing or broken. Only a lock that cannot be read gives an error. */
function loadTolerantly(project: Project, disk: Disk): LoadedProject | SkillsError {
  const loaded = resultOrError(() => loadProject(project, { disk }));
  if (!(loaded instanceof SkillsError)) return loaded;
  return resultOrError(() => loadProject(project, { disk, configText: EMPTY_CONFIG }));
}

function targetsOf(backup: Backup, loaded: LoadedProject | SkillsError): RestoreTarget[] {
  if (!(loaded instanceof SkillsError)) return restoreTargets(backup, loaded);
  const notice = warning(loaded.code, `${loaded.message}, so the files go back to their old paths`, loaded.hint);
  return backup.files.map((savedPath) => ({ savedPath, paths: [savedPath], notice }));
}

/** Whether an argument names a file: by its skill's old or new name, or by a folder of its old or new path. */
function isNamedBy({ savedPath, paths, names }: RestoreTarget, argument: string): boolean {
  if (argument === names?.saved || argument === names?.current) return true;
  const typed = posix.normalize(withSlashes(argument)).replace(/\/$/, '');
  return [savedPath, ...paths].some((path) => isWithin(typed, path) || path.includes(`/${typed}/`));
}

/** The newest backup of this project that holds something of each skill or path that was named. */
function findLatest(project: Project, only: readonly string[]): FoundBackup {
  const backups = listBackupsFor(project);
  const own = backups.filter(({ origin }) => origin === 'this-project');
  const loaded = loadTolerantly(project, new Disk(project.root));
  const holdsAll = (backup: Backup): boolean => {
    const targets = targetsOf(backup, loaded);
    return only.every((argument) => targets.some((target) => isNamedBy(target, argument)));
  };
  const latest = own.find(holdsAll) ?? own[0];
  if (latest) return latest;
  const orphan = backups.find(({ origin }) => origin === 'unknown');
  const hint = orphan
    ? `if this is the project that was in ${orphan.project}, \`skills restore ${orphan.id}\` brings back its newest.`
    : '`skills restore` lists them.';
  throw new SkillsError('backup_not_found', 'there is no backup of this project', hint);
}

function findById(project: Project, id: string): FoundBackup {
  const backups = listBackupsFor(project);
  const backup = backups.find((candidate) => candidate.id === id);
  if (backup) return backup;
  if (/^[\w-]+$/.test(id) && existsSync(backupFolder(id))) {
    const message = `backup ${id} is damaged, or was made by a newer skillsrc`;
    throw new SkillsError('backup_not_found', message, `copy its files from ${backupFolder(id)}.`);
  }
  const ids = backups.map((candidate) => candidate.id);
  const isName = !/^\d/.test(id) && !didYouMean(id, ['latest']);
  const advice = isName
    ? `for a skill or a path, run \`skills restore latest ${id}\`. `
    : didYouMean(id, ['latest', ...ids]);
  const hint = `${advice}\`skills restore\` lists the backups.`;
  throw new SkillsError('backup_not_found', `there is no backup "${id}"`, hint);
}

function selectTargets(backup: Backup, targets: readonly RestoreTarget[], only: readonly string[]): RestoreTarget[] {
  const unmatched = only.find((argument) => !targets.some((target) => isNamedBy(target, argument)));
  if (unmatched !== undefined) {
    const message = `backup ${backup.id} holds nothing of "${unmatched}"`;
    throw new SkillsError('backup_not_found', message, '`skills restore --json` lists its files.');
  }
  return targets.filter((target) => only.length === 0 || only.some((argument) => isNamedBy(target, argument)));
}

/**
 * Agents go by the `name` in a skill's front matter or a sub-agent's TOML, so it must follow a rename. No other byte
 * changes.
 */
function withCurrentName(bytes: Buffer, { names, isMainFile, savedPath }: RestoreTarget): Buffer {
  if (!isMainFile || !names || names.saved === names.current || !isValidName(names.saved)) return bytes;
  const value = savedPath.endsWith('.toml') ? JSON.stringify(names.current) : yamlString(names.current);
  const oldValue = new RegExp(`(?<=^name *[:=] *)(["']?)${names.saved}\\1(?=\\s)`, 'm');
  return Buffer.from(bytes.toString('latin1').replace(oldValue, value), 'latin1');
}

function requireWritable(path: string, backup: Backup, project: Project, disk: Disk): void {
  const problem = project.global ? undefined : pathProblem(path);
  if (problem) {
    const hint = `copy the file from ${backup.folder}.`;
    throw new SkillsError('path_unsafe', `cannot restore ${path}: the path ${problem}`, hint);
  }
  const existing = disk.fileWithoutLinks(path);
  if (existing !== 'link' && existing !== 'folder') return;
  const message = `cannot restore ${path}: ${disk.obstacle(parentOf(path)) ?? path} is in the way`;
  throw new SkillsError('path_unsafe', message, `move it, or copy the file from ${backup.folder}.`);
}

function planWrites(targets: readonly RestoreTarget[], backup: Backup, project: Project, disk: Disk): FileChange[] {
  // If several copies of a file lead to one path, the copy that came from that very folder is used.
  const writes = targets.flatMap((target) => target.paths.map((path) => ({ target, path })));
  const unmoved = writes.filter(({ target }) => !target.hasChangedFolder);
  return uniqueBy([...unmoved, ...writes], ({ path }) => path).flatMap(({ target, path }) => {
    requireWritable(path, backup, project, disk);
    const copy = pathOfCopy(backup, target.savedPath);
    if (!existsSync(copy)) {
      const message = `backup ${backup.id} has lost its copy of ${target.savedPath}`;
      throw new SkillsError('backup_not_found', message, 'name the other skills or paths to restore only those.');
    }
    const bytes = withCurrentName(readFileSync(copy), target);
    if (disk.read(path)?.equals(bytes)) return [];
    return { path, bytes, executable: isExecutable(statSync(copy)), backup: true };
  });
}

function originNotices({ id, origin, project }: FoundBackup): Notice[] {
  if (origin === 'this-project') return [];
  if (origin === 'unknown') {
    return [
      warning(
        'restore_other_project',
        `backup ${id} is of a project that was in ${project}, which may not be this one`,
      ),
    ];
  }
  const message = `backup ${id} is of the project in ${project}, and its files go into this project instead`;
  return [warning('restore_other_project', message, 'to restore it there, run the command in that folder.')];
}

/** Brings back a backup's files: all of them, or those of some skills or paths. */
export async function restore(
  project: Project,
  id: string,
  only: readonly string[],
  options: RunOptions,
): Promise<Restored> {
  const source = id === 'latest' ? findLatest(project, only) : findById(project, id);
  const { prepared, backup } = await planAndApply(project, options, async () => {
    const disk = new Disk(project.root);
    const targets = selectTargets(source, targetsOf(source, loadTolerantly(project, disk)), only);
    return {
      disk,
      transaction: onlyFiles(planWrites(targets, source, project, disk), `restore of ${source.id}`),
      notices: withoutRepeats([...originNotices(source), ...targets.flatMap(({ notice }) => notice ?? [])]),
    };
  });
  return {
    ok: !hasErrors(prepared.notices),
    id: source.id,
    restored: prepared.transaction.files.map(({ path }) => path),
    notices: prepared.notices,
    backup: backupReference(backup),
  };
}
