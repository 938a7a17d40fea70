import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { SkillsError } from '../base/errors.js';
import { readIfPresent } from '../base/files.js';
import { portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { nearestProject, type ProjectOptions, workingFolder } from '../project/locate.js';
import { parseLock } from '../project/lock/parse.js';
import { findRegistryRoot } from './workspace.js';

/** What `validate` and `eval` work on. */
export interface Target {
  /** The folder to read: the whole registry, where the path lies in one. */
  readonly root: string;
  /** The part of it that was asked for. */
  readonly within: string;
  /** A project's installed skills, which are not its author's work. */
  readonly skip: ReadonlySet<string>;
  readonly inProject: boolean;
}

export function findTarget(path: string | undefined, place: ProjectOptions): Target {
  const named = resolve(workingFolder(place), path ?? '.');
  if (!existsSync(named))
    throw new SkillsError('usage', `there is no ${path}`, 'name a registry, a folder of skills or one skill.');
  const folder = realPath(statSync(named).isDirectory() ? named : dirname(named));
  const registry = findRegistryRoot(folder);
  const within = registry && portablePath(registry, folder);
  if (registry && (path === undefined || /^(skills(\/|$)|$)/.test(within ?? '')))
    return {
      root: registry,
      within: path === undefined || within === 'skills' ? '' : (within ?? ''),
      skip: new Set(),
      inProject: false,
    };
  const project = nearestProject({ cwd: folder });
  if (!project || path !== undefined)
    return {
      root: folder,
      within: '',
      skip: new Set(),
      inProject: project !== undefined && /(^|\/)\.\w+\/skill/.test(portablePath(project.root, folder)),
    };
  const { skills } = parseLock(readIfPresent(resolve(project.root, project.lock)), project.lock);
  const installed = [...skills].flatMap(([name, { folders }]) =>
    folders.map((root) => resolve(project.root, root, name)),
  );
  return { root: project.root, within: '', skip: new Set(installed), inProject: true };
}
