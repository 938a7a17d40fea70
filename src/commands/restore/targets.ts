import { type Notice, resultOrError, SkillsError, warning } from '../../base/errors.js';
import { readIfPresent } from '../../base/files.js';
import { nameOf } from '../../base/paths.js';
import { ownersIn } from '../../installed/owners.js';
import { toValidName } from '../../model/names.js';
import { parseSkill, SKILL_FILE } from '../../model/skill.js';
import { type BackedUpSkill, type Backup, pathOfCopy } from '../../project/backups.js';
import type { LoadedProject } from '../../project/load.js';
import { identityOf, type LockedSkill, lockedIdentity, parseSourceKey } from '../../project/lock/lock.js';

// Since a backup was made, a skill may have changed its name, its tier or its agent's folder. This module finds where
// each file belongs now. Workflows and sub-agents are in the lock's `skills` too, and are followed in the same way.

export interface RestoreTarget {
  /** The path that the file had when it was backed up. */
  readonly savedPath: string;
  /** The paths to restore it to. There are none if a different skill has taken its place. */
  readonly paths: readonly string[];
  /** The name of the file's skill, at the time of the backup and now. */
  readonly names?: { readonly saved: string; readonly current: string };
  /** The file is a `SKILL.md`, a workflow or a sub-agent, which may state the skill's name. */
  readonly isMainFile?: boolean;
  /** The file goes to another agent's folder or another tier. */
  readonly hasChangedFolder?: boolean;
  readonly notice?: Notice;
}

/** One installed copy of a skill, at `<folder>/<name>`, as it was at the time of the backup. */
interface SavedCopy {
  readonly folder: string;
  readonly name: string;
  /** For a workflow or a sub-agent that is a single file, its suffix, such as `.prompt.md`. */
  readonly suffix?: string;
}

type Installed = readonly [name: string, skill: LockedSkill];

const USUAL_SKILL_PATH = /^(.*?\/skill(?:s|-library))\/([^/]+)\/./;

function mainFileOf({ folder, name, suffix }: SavedCopy): string {
  return `${folder}/${name}${suffix ?? `/${SKILL_FILE}`}`;
}

function descriptionOf(bytes: Buffer | undefined): string | undefined {
  const parsed = bytes && resultOrError(() => parseSkill(bytes));
  return parsed instanceof SkillsError ? undefined : parsed?.info.description || undefined;
}

function onlyOne<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** The names that a skill can have if no `rename` applies to it. */
function defaultNamesOf({ path, category }: LockedSkill): string[] {
  const name = toValidName(nameOf(path).replace(/\.md$/, ''));
  return [name, toValidName(`${category}-${name}`), `${name}-workflow`];
}

/** Finds the installed skill that is the one a backup recorded. */
function findByIdentity(recorded: BackedUpSkill, { lock }: LoadedProject): Installed | undefined {
  const identity = identityOf(recorded.source, recorded.path);
  const matches = [...lock.skills].filter(([, skill]) => lockedIdentity(skill) === identity);
  const match = matches.find(([name]) => name === recorded.name) ?? matches[0];
  if (match) return match;
  // A skill that kept its name is still the same one if only its source's address, or only its path, has changed.
  const namesake = lock.skills.get(recorded.name);
  const isSame =
    namesake && (namesake.path === recorded.path || parseSourceKey(namesake.source).id === recorded.source);
  return isSame ? [recorded.name, namesake] : undefined;
}

/**
 * Finds the installed skill for a copy whose identity the backup does not hold, as in a backup by an earlier version.
 */
function findByEvidence(copy: SavedCopy, backup: Backup, { lock, disk }: LoadedProject): Installed | undefined {
  const namesake = lock.skills.get(copy.name);
  // A copy that is still in its place, although the lock does not put it there, is the user's own.
  if (disk.kind(mainFileOf(copy)) !== 'missing' && !lock.files.has(mainFileOf(copy))) return undefined;
  if (namesake) return [copy.name, namesake];

  const installed = [...lock.skills];
  const renamed = onlyOne(installed.filter(([, skill]) => skill.renamed && defaultNamesOf(skill).includes(copy.name)));
  if (renamed) return renamed;

  // The lock keeps no trace of a `rename` that was changed or removed, but the description stays the same.
  const description = descriptionOf(readIfPresent(pathOfCopy(backup, mainFileOf(copy))));
  if (description === undefined) return undefined;
  return onlyOne(
    installed.filter(([name, { folders }]) => {
      const folder = copy.suffix ? copy.folder : folders[0];
      return folder && descriptionOf(disk.read(mainFileOf({ ...copy, folder, name }))) === description;
    }),
  );
}

/** The folders that a copy goes to: its own if the skill is still installed there, and otherwise the skill's. */
function currentFolders(copy: SavedCopy, [name, skill]: Installed, { lock }: LoadedProject): readonly string[] {
  if (copy.suffix) return lock.files.has(mainFileOf({ ...copy, name })) ? [copy.folder] : [];
  return skill.folders.includes(copy.folder) ? [copy.folder] : skill.folders;
}

/** Gives a function that finds the copy of a skill that a saved path was part of, if it was part of one. */
function savedCopyFinder(backup: Backup, loaded: LoadedProject): (path: string) => SavedCopy | undefined {
  const ownerOf = ownersIn(loaded);
  // The backup knows folders that the project no longer has, such as a removed custom agent's.
  const recordedCopies = (backup.skills ?? []).flatMap(({ name, folders }) =>
    folders.map((folder) => ({ folder, name })),
  );
  return (path) => {
    const recorded = recordedCopies.find(({ folder, name }) => path.startsWith(`${folder}/${name}/`));
    if (recorded) return recorded;
    const [, usualFolder, usualName] = USUAL_SKILL_PATH.exec(path) ?? [];
    const { folder, name } = ownerOf(path) ?? { folder: usualFolder, name: usualName };
    if (!folder || !name) return undefined;
    const rest = path.slice(`${folder}/${name}`.length);
    if (rest === '') return undefined;
    return rest.startsWith('/') ? { folder, name } : { folder, name, suffix: rest };
  };
}

function targetOf(savedPath: string, copy: SavedCopy, installed: Installed, folders: readonly string[]): RestoreTarget {
  const [name] = installed;
  const rest = savedPath.slice(`${copy.folder}/${copy.name}`.length);
  const message = `${copy.name} is now called ${name}, so its files go there`;
  return {
    savedPath,
    paths: folders.map((folder) => `${folder}/${name}${rest}`),
    names: { saved: copy.name, current: name },
    hasChangedFolder: !folders.includes(copy.folder),
    isMainFile: savedPath === mainFileOf(copy),
    notice: name === copy.name ? undefined : { level: 'info', code: 'restore_renamed', name, message },
  };
}

function replacedNotice({ name }: SavedCopy, backup: Backup): Notice {
  return {
    level: 'error',
    code: 'restore_skipped',
    name,
    message: 'not restored, because a different skill has this name now',
    hint: `add the skill again under another name and repeat the restore, or copy its files from ${backup.folder}.`,
  };
}

function notInstalledNotice({ folder, name }: SavedCopy): Notice {
  const message = `it is no longer installed in ${folder}, so its files go there as your own, and sync will not update them`;
  return { ...warning('restore_not_installed', message), name };
}

/** Where each file of a backup belongs now. */
export function restoreTargets(backup: Backup, loaded: LoadedProject): RestoreTarget[] {
  const { lock, disk } = loaded;
  const savedCopyOf = savedCopyFinder(backup, loaded);
  const recordedSkills = new Map(backup.skills?.map((skill) => [skill.name, skill]));
  const searches = new Map<string, Installed | undefined>();
  const findInstalled = (copy: SavedCopy): Installed | undefined => {
    const key = mainFileOf(copy);
    const recorded = recordedSkills.get(copy.name);
    if (!searches.has(key)) {
      searches.set(key, recorded ? findByIdentity(recorded, loaded) : findByEvidence(copy, backup, loaded));
    }
    return searches.get(key);
  };

  return backup.files.map((savedPath): RestoreTarget => {
    const copy = savedCopyOf(savedPath);
    if (!copy) return { savedPath, paths: [savedPath] };
    const installed = findInstalled(copy);
    const folders = installed ? currentFolders(copy, installed, loaded) : [];
    if (installed && folders.length > 0) return targetOf(savedPath, copy, installed, folders);

    const names = { saved: copy.name, current: copy.name };
    const mainFile = mainFileOf(copy);
    if (lock.files.has(mainFile)) return { savedPath, paths: [], names, notice: replacedNotice(copy, backup) };
    const isGone = backup.files.includes(mainFile) && disk.kind(mainFile) === 'missing';
    const notice = recordedSkills.has(copy.name) || isGone ? notInstalledNotice(copy) : undefined;
    return { savedPath, paths: [savedPath], names, notice };
  });
}
