import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SkillsError } from '../base/errors.js';
import { foldersUpFrom, joinPath, portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { configFolder, homeFolder } from '../base/user-folders.js';

const CONFIG_NAME = '.skillsrc';
const LOCK_NAME = '.skillsrc.lock';
const LOCAL_NAME = '.skillsrc.local';
export const PERSONAL_CONFIG = '.skillsrc.local.yaml';
export const CONFIG_NAMES = [CONFIG_NAME, '.skillsrc.yaml', '.skillsrc.yml'];

export interface Project {
  /** The root is absolute, with links resolved. The other paths are relative to it. */
  readonly root: string;
  readonly config: string;
  readonly lock: string;
  /** The folder for this checkout's own state, which Git ignores. */
  readonly local: string;
  /** Whether this is the user-wide setup, whose root is the home folder. */
  readonly global: boolean;
  /** Whether this is one person's layer over a project, which has a config, a lock and a state of its own. */
  readonly personal?: boolean;
}

export interface ProjectOptions {
  /** Where to start looking for `.skillsrc`. The default is the current folder. */
  readonly cwd?: string;
  /** Use the user-wide config instead. */
  readonly global?: boolean;
}

/** `folder` holds the config, and is relative to the root. Only the user-wide setup has it anywhere but in the root. */
function projectAt(root: string, folder: string, global: boolean): Project {
  const configName = CONFIG_NAMES.find((name) => existsSync(resolve(root, folder, name))) ?? CONFIG_NAME;
  return {
    root,
    config: joinPath(folder, configName),
    lock: joinPath(folder, LOCK_NAME),
    local: joinPath(folder, LOCAL_NAME),
    global,
  };
}

export function workingFolder({ cwd = '.' }: ProjectOptions): string {
  if (!existsSync(cwd)) throw new SkillsError('usage', `there is no folder ${cwd}`, 'check the value of --cwd.');
  return realpathSync.native(cwd);
}

/** Whether a setup's lock and skills are one person's, and so are never committed. */
export function isPrivate({ global, personal }: Project): boolean {
  return global || personal === true;
}

/** The folder of a setup's local state and of the versions that it keeps for merging. */
export function recordsFolder({ local, personal }: Project): string {
  return personal ? `${local}/personal` : local;
}

/** One person's layer over a project. It need not exist. */
export function personalLayerOf(project: Project): Project {
  const layer = { ...project, config: PERSONAL_CONFIG, personal: true };
  return { ...layer, lock: `${recordsFolder(layer)}/lock.json` };
}

export function hasConfig(project: Project): boolean {
  return existsSync(resolve(project.root, project.config));
}

/** The project whose root is the working folder itself, or the user-wide one. It may have no config yet. */
export function projectInWorkingFolder(options: ProjectOptions): Project {
  if (!options.global) return projectAt(workingFolder(options), '', false);
  const home = realPath(homeFolder('the user-wide skills'));
  return projectAt(home, portablePath(home, realPath(configFolder())), true);
}

/** The nearest project with a config, at or above the working folder. */
export function nearestProject(options: ProjectOptions): Project | undefined {
  if (options.global) {
    const project = projectInWorkingFolder(options);
    return hasConfig(project) ? project : undefined;
  }
  const holdsConfig = (folder: string): boolean => CONFIG_NAMES.some((name) => existsSync(join(folder, name)));
  const root = foldersUpFrom(workingFolder(options)).find(holdsConfig);
  return root === undefined ? undefined : projectAt(root, '', false);
}

/** Like `nearestProject`, but it is an error if there is none. */
export function findProject(options: ProjectOptions): Project {
  const project = nearestProject(options);
  if (project) return project;
  if (options.global) {
    throw new SkillsError(
      'config_missing',
      'there is no user-wide config',
      '`skills add --global <source>` makes one.',
    );
  }
  const message = `no .skillsrc in ${workingFolder(options)} or any folder above it`;
  throw new SkillsError('config_missing', message, '`skills init` writes one.');
}

/** The nearest project, or else the one that a config in the working folder would make. */
export function nearestOrNewProject(options: ProjectOptions): Project {
  return nearestProject(options) ?? projectInWorkingFolder(options);
}
