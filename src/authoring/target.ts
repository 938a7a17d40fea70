import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { SkillsError } from '../base/errors.js';
import { readIfPresent } from '../base/files.js';
import { portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { nearestProject, type Project, type ProjectOptions, workingFolder } from '../project/locate.js';
import { parseLock } from '../project/lock/parse.js';
import { findRegistryRoot } from './workspace.js';

/** What `validate` and `eval` work on. */
export interface Target {
  /** The folder to read. For a path inside a registry, it is the whole registry. */
  readonly root: string;
  /** The part that was asked for, relative to `root`. It is empty for all of it. */
  readonly within: string;
  /** The absolute paths of a project's installed skills, which are left out because others wrote them. */
  readonly skip: ReadonlySet<string>;
  /** The skills are a project's own, and not a registry's. */
  readonly inProject: boolean;
}

const SKIP_NOTHING: ReadonlySet<string> = new Set();
const IN_AGENT_SKILLS_FOLDER = /(^|\/)\.\w+\/skill/;

function installedFolders(project: Project): Set<string> {
  const { skills } = parseLock(readIfPresent(resolve(project.root, project.lock)), project.lock);
  return new Set(
    [...skills].flatMap(([name, { folders }]) => folders.map((folder) => resolve(project.root, folder, name))),
  );
}

/** Without a path, the target is the registry around the working folder, or else the project, or else that folder. */
export function findTarget(path: string | undefined, options: ProjectOptions): Target {
  const absolute = resolve(workingFolder(options), path ?? '.');
  if (!existsSync(absolute))
    throw new SkillsError('usage', `there is no ${path}`, 'name a registry, a folder of skills or one skill.');
  const folder = realPath(statSync(absolute).isDirectory() ? absolute : dirname(absolute));

  const registry = findRegistryRoot(folder);
  if (registry) {
    const inRegistry = portablePath(registry, folder);
    const isWholeRegistry = path === undefined || inRegistry === '' || inRegistry === 'skills';
    if (isWholeRegistry || inRegistry.startsWith('skills/'))
      return { root: registry, within: isWholeRegistry ? '' : inRegistry, skip: SKIP_NOTHING, inProject: false };
  }

  const project = nearestProject({ cwd: folder });
  if (project && path === undefined)
    return { root: project.root, within: '', skip: installedFolders(project), inProject: true };
  const inProject = project !== undefined && IN_AGENT_SKILLS_FOLDER.test(portablePath(project.root, folder));
  return { root: folder, within: '', skip: SKIP_NOTHING, inProject };
}
