import { existsSync, readFileSync, statSync } from 'node:fs';
import { uniqueBy } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { isWithin, parentOf, pathProblem } from '../base/paths.js';
import { isExecutable } from '../base/probe.js';
import { didYouMean } from '../base/suggest.js';
import { type FileChange, onlyFiles } from '../model/transaction.js';
import { type Backup, backupFile, listBackups, referenceTo } from '../project/backups.js';
import type { Project } from '../project/locate.js';
import { parseLock } from '../project/lock/lock.js';
import { planAndApply } from '../sync/apply/transaction.js';
import type { RunOptions } from '../sync/options.js';

/** The project's backups, and those of projects that have since moved, which this one may be. */
export function backupsOf(project: Project): Backup[] {
  return listBackups().filter((backup) => backup.project === project.root || !existsSync(backup.project));
}

export interface Restored {
  readonly id: string;
  readonly restored: readonly string[];
  /** Holds what the restored files replaced. */
  readonly backup?: { readonly id: string; readonly folder: string };
}

/** A skill may have changed tier or agent folder since the backup, and its files go to where it is now. */
function currentPlaces(project: Project, disk: Disk): (path: string) => string[] {
  const lock = resultOrError(() => parseLock(disk.read(project.lock), project.lock));
  return (path) => {
    const [, folder = '', name = '', inner] = /^(.*?\/skill(?:s|-library))\/([^/]+)\/(.+)$/.exec(path) ?? [];
    const folders =
      lock instanceof SkillsError
        ? undefined
        : lock.skills.get(name)?.folders.filter((now) => /^\.[\w-]+\/skill(s|-library)$/.test(now));
    return folders?.length && !folders.includes(folder) ? folders.map((now) => `${now}/${name}/${inner}`) : [path];
  };
}

/** Brings back a backup's files: all of them, or those of some skills or paths. */
export async function restore(
  project: Project,
  id: string,
  only: readonly string[],
  options: RunOptions,
): Promise<Restored> {
  const all = listBackups();
  const source =
    id === 'latest' ? all.find((backup) => backup.project === project.root) : all.find((backup) => backup.id === id);
  if (!source)
    throw new SkillsError(
      'backup_not_found',
      `there is no backup "${id}"`,
      `${didYouMean(
        id,
        all.map((backup) => backup.id),
      )}\`skills restore\` lists them.`,
    );
  const matches = (path: string, part: string): boolean => isWithin(part, path) || path.includes(`/${part}/`);
  const unknown = only.find((part) => !source.files.some((path) => matches(path, part)));
  if (unknown)
    throw new SkillsError(
      'backup_not_found',
      `backup ${source.id} holds nothing of "${unknown}"`,
      '`skills restore --json` lists its files.',
    );

  const { plan, backup } = await planAndApply(project, options, async () => {
    const disk = new Disk(project.root);
    const placesOf = currentPlaces(project, disk);
    const files = source.files
      .filter((path) => only.length === 0 || only.some((part) => matches(path, part)))
      .flatMap((saved) => placesOf(saved).map((path) => ({ saved, path })))
      .flatMap(({ saved, path }): FileChange[] => {
        const found = disk.fileWithoutLinks(path);
        if ((!project.global && pathProblem(path)) || found === 'link' || found === 'folder') {
          throw new SkillsError(
            'path_unsafe',
            `cannot restore ${path}: ${disk.obstacle(parentOf(path)) ?? path} is in the way`,
            `move it, or copy the file from ${source.folder}.`,
          );
        }
        const copy = backupFile(source, saved);
        const bytes = readFileSync(copy);
        return disk.read(path)?.equals(bytes)
          ? []
          : [{ path, bytes, executable: isExecutable(statSync(copy)), backup: true }];
      });
    return {
      session: { disk },
      transaction: onlyFiles(
        uniqueBy(files, ({ path }) => path),
        `restore of ${source.id}`,
      ),
    };
  });
  return {
    id: source.id,
    restored: plan.transaction.files.map(({ path }) => path),
    backup: referenceTo(backup),
  };
}
