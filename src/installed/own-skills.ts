import { isWithin, parentOf, pathBelow } from '../base/paths.js';
import { SKILL_FILE } from '../model/skill.js';
import type { LoadedProject } from '../project/load.js';
import { readPersonalLock } from '../project/personal.js';
import { isLeftByTool } from './added-files.js';
import { hasHidingFile } from './hiding-file.js';
import type { Records } from './records.js';
import { findCopies, type SkillCopy } from './scan.js';

/** The folders that hold a skill which no sync has installed. */
export interface OwnCopies {
  /** Those that are the project's: Git tracks them, or will once they are added. */
  readonly shared: readonly SkillCopy[];
  /** Those that Git ignores, and so are one person's. */
  readonly ignored: readonly SkillCopy[];
  /** The folders of the ignored skills and of the personal layer's. Nothing that is committed may depend on them. */
  readonly personalFolders: ReadonlySet<string>;
}

export function nameOfCopy({ skillsFolder, folder }: SkillCopy): string {
  return pathBelow(skillsFolder, folder);
}

/** Git refuses to answer about a path that leads through a link, so the link itself stands for it. */
function pathForGit({ folder }: SkillCopy, { disk }: Pick<LoadedProject, 'disk'>): string {
  return disk.obstacle(folder) ?? `${folder}/${SKILL_FILE}`;
}

export async function findOwnCopies(loaded: LoadedProject, { written, tracked }: Records): Promise<OwnCopies> {
  const { project, disk, lock, team, gitIgnores } = loaded;
  const isRecorded = (path: string): boolean =>
    written.has(path) || lock.files.has(path) || team?.lock.files.has(path) === true;
  const personalLock = team || project.global ? undefined : readPersonalLock(project, disk);
  const isPersonal = ({ folder }: SkillCopy): boolean => {
    const path = `${folder}/${SKILL_FILE}`;
    return (personalLock?.files.has(path) || personalLock?.bases.has(path)) === true && !tracked?.has(path);
  };
  const unrecorded = findCopies(loaded, new Map()).filter(({ folder }) => !isRecorded(`${folder}/${SKILL_FILE}`));
  const own = unrecorded.filter((copy) => !isPersonal(copy));

  const asked = project.global || own.length === 0 ? [] : own.map((copy) => pathForGit(copy, loaded));
  const teamConfig = team?.project.config ?? project.config;
  const ignoredPaths = await gitIgnores.ignoredAmong(asked.length > 0 ? [teamConfig, ...asked] : []);
  // Where Git ignores the whole project, as a repository of dotfiles may, there is no team to keep anything from.
  const ignored = ignoredPaths.has(teamConfig) ? [] : own.filter((copy) => ignoredPaths.has(pathForGit(copy, loaded)));
  return {
    shared: own.filter((copy) => !ignored.includes(copy)),
    ignored,
    personalFolders: new Set([...ignored, ...unrecorded.filter(isPersonal)].map(({ folder }) => folder)),
  };
}

/** What tools leave in a folder, and which is no part of a skill even if Git does not ignore it. */
const TOOL_FOLDERS = ['.git', 'node_modules', '__pycache__', '.venv'];

/** The files and links of a skill's folder that a person put there. */
export function filesOfOwnSkill(folder: string, { disk }: Pick<LoadedProject, 'disk'>): string[] {
  return disk
    .list(folder)
    .filter(({ name }) => !TOOL_FOLDERS.includes(name) && !isLeftByTool(`${folder}/${name}`, disk))
    .flatMap(({ name, kind }) =>
      kind === 'folder' ? filesOfOwnSkill(`${folder}/${name}`, { disk }) : `${folder}/${name}`,
    );
}

interface FileInSkill {
  readonly path: string;
  /** The folder of its skill. */
  readonly folder: string;
  /** The folders of that skill's other copies. */
  readonly otherFolders?: readonly string[];
}

/**
 * Finds the files, such as an `.env`, that Git ignores although it does not ignore their skill's folder.
 * If Git ignores the whole folder, it is asked about the same file in the skill's other copies instead.
 */
export async function findPrivateFiles(
  files: readonly FileInSkill[],
  { project, gitIgnores, disk }: Pick<LoadedProject, 'project' | 'gitIgnores' | 'disk'>,
): Promise<Set<string>> {
  if (project.global) return new Set();
  const placesOf = ({ path, folder, otherFolders = [] }: FileInSkill): FileInSkill[] => {
    const twins = otherFolders.map((other) => ({ folder: other, path: `${other}/${pathBelow(folder, path)}` }));
    const askable = isWithin(folder, path) ? twins.filter((twin) => !disk.obstacle(parentOf(twin.path))) : [];
    return [{ path, folder }, ...askable].filter((place) => !hasHidingFile(place.folder, disk));
  };
  const ignored = await gitIgnores.ignoredAmong(files.flatMap(placesOf).flatMap(({ path, folder }) => [path, folder]));
  const isPrivate = ({ path, folder }: FileInSkill): boolean => ignored.has(path) && !ignored.has(folder);
  return new Set(files.filter((file) => placesOf(file).some(isPrivate)).map(({ path }) => path));
}
