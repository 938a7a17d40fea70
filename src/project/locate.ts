import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { SkillsError } from '../base/errors.js';
import { joinPath, portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { configFolder } from '../base/user-folders.js';

const CONFIG_NAME = '.skillsrc';
const LOCAL_NAME = '.skillsrc.local';
const CONFIG_NAMES = [CONFIG_NAME, '.skillsrc.yaml', '.skillsrc.yml'];

export interface Project {
  /** Absolute, with links resolved. The other paths are relative to it. */
  readonly root: string;
  readonly config: string;
  readonly lock: string;
  /** This checkout's own state. */
  readonly local: string;
  /** The user-wide setup, whose root is the home folder. */
  readonly global: boolean;
}

export interface ProjectOptions {
  /** Where to start looking for `.skillsrc`. The default is the current folder. */
  readonly cwd?: string;
  /** Use the user-wide config instead. */
  readonly global?: boolean;
}

function projectAt(root: string, folder: string, global: boolean): Project {
  const name = CONFIG_NAMES.find((candidate) => existsSync(resolve(root, folder, candidate))) ?? CONFIG_NAME;
  return {
    root,
    config: joinPath(folder, name),
    lock: joinPath(folder, '.skillsrc.lock'),
    local: joinPath(folder, LOCAL_NAME),
    global,
  };
}

export function workingFolder({ cwd = '.' }: ProjectOptions): string {
  if (!existsSync(cwd)) throw new SkillsError('usage', `there is no folder ${cwd}`, 'check the value of --cwd.');
  return realpathSync.native(cwd);
}

export function hasConfig(project: Project): boolean {
  return existsSync(resolve(project.root, project.config));
}

/** The project of this very folder, or the user-wide one. It may have no config yet. */
export function projectHere(place: ProjectOptions): Project {
  if (!place.global) return projectAt(workingFolder(place), '', false);
  const home = realPath(homedir());
  return projectAt(home, portablePath(home, realPath(configFolder())), true);
}

/** The nearest project at or above a folder. */
export function nearestProject(place: ProjectOptions): Project | undefined {
  if (place.global) return [projectHere(place)].find(hasConfig);
  for (let folder = workingFolder(place); ; folder = dirname(folder)) {
    if (CONFIG_NAMES.some((name) => existsSync(join(folder, name)))) return projectAt(folder, '', false);
    if (dirname(folder) === folder) return undefined;
  }
}

export function findProject(place: ProjectOptions): Project {
  const project = nearestProject(place);
  if (project) return project;
  if (place.global)
    throw new SkillsError(
      'config_missing',
      'there is no user-wide config',
      '`skills add --global <source>` makes one.',
    );
  throw new SkillsError(
    'config_missing',
    `no .skillsrc in ${workingFolder(place)} or any folder above it`,
    '`skills init` writes one.',
  );
}
