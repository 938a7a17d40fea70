import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { SkillsError } from '../base/errors.js';
import { readIfPresent } from '../base/files.js';
import { isWithin, nameOf, parentOf, portablePath, withSlashes } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import type { NamedFolder } from '../model/routing.js';
import { SKILL_FILE } from '../model/skill.js';
import {
  nearestProject,
  type Project,
  type ProjectOptions,
  projectInWorkingFolder,
  workingFolder,
} from '../project/locate.js';
import { parseLock } from '../project/lock/parse.js';
import { findRegistryRoot } from './locate.js';

/** What `validate` and `eval` work on. */
export interface Target {
  /** The folder to read. For a path inside a registry, it is the whole registry. */
  readonly root: string;
  /** The part that was asked for, relative to `root`. It is empty for all of it. */
  readonly within: string;
  /** The absolute paths to leave out: installed skills, which others wrote, and the copies of own skills. */
  readonly skip: ReadonlySet<string>;
  /** Those installed skills, which the project's own may build on. */
  readonly installed: readonly NamedFolder[];
  /** The skills are a project's own, and not a registry's. */
  readonly inProject: boolean;
  /** The root is one skill or a part of a skills folder, so the skills that it names may lie outside it. */
  readonly isFragment: boolean;
}

const IN_AGENT_SKILLS_FOLDER = /(^|\/)\.\w+\/skill/;

function installedIn(project: Project): Pick<Target, 'skip' | 'installed'> {
  const lock = parseLock(readIfPresent(resolve(project.root, project.lock)), project.lock);
  const skills = [...lock.skills];
  const installedFolders = skills.flatMap(([name, { folders }]) => folders.map((folder) => `${folder}/${name}`));
  const mirroredCopies = [...lock.originals].flatMap(([name, original]) =>
    [...lock.files.keys()]
      .filter((path) => path.endsWith(`/${name}/${SKILL_FILE}`))
      .map(parentOf)
      .filter((folder) => folder !== original),
  );
  return {
    skip: new Set([...installedFolders, ...mirroredCopies].map((folder) => resolve(project.root, folder))),
    installed: skills.map(([name, { category, path }]) => ({ name, category, folder: nameOf(path || name) })),
  };
}

/** Whether a skill lies in the part that was asked for, or holds that part. */
export function isInTarget({ within }: Target, skillFolder: string): boolean {
  return isWithin(within, skillFolder) || isWithin(skillFolder, within);
}

/** Without a path, the target is the registry around the working folder, or else the project, or else that folder. */
export function findTarget(path: string | undefined, options: ProjectOptions): Target {
  const absolute = resolve(workingFolder(options), path ?? '.');
  if (!existsSync(absolute))
    throw new SkillsError(
      'usage',
      `there is no file or folder ${path}`,
      "give the path of a registry, of a folder of skills or of one skill's folder.",
    );
  const folder = realPath(statSync(absolute).isDirectory() ? absolute : dirname(absolute));
  const whole = { within: '', skip: new Set<string>(), installed: [], inProject: false, isFragment: false };

  const registry = findRegistryRoot(folder);
  if (registry) {
    const inRegistry = portablePath(registry, folder);
    const hasMetadata = existsSync(join(registry, 'skills/metadata.json'));
    const ownProject = projectInWorkingFolder({ cwd: registry });
    // With a metadata.json, only skills/ is read, and no sync installs anything there.
    const wholeRegistry = { ...whole, root: registry, ...(!hasMetadata && installedIn(ownProject)) };
    if (path === undefined || inRegistry === '' || (hasMetadata && inRegistry === 'skills')) return wholeRegistry;
    const isPartOfIt = hasMetadata ? inRegistry.startsWith('skills/') : !IN_AGENT_SKILLS_FOLDER.test(inRegistry);
    if (isPartOfIt) return { ...wholeRegistry, within: inRegistry };
  }

  const project = nearestProject({ cwd: folder });
  if (project && path === undefined) return { ...whole, ...installedIn(project), root: project.root, inProject: true };
  const inProject = project !== undefined && IN_AGENT_SKILLS_FOLDER.test(portablePath(project.root, folder));
  const isRepository = existsSync(join(folder, '.git'));
  const isInSkillsFolder = /\/skills(\/|$)/.test(withSlashes(folder)) || existsSync(join(folder, SKILL_FILE));
  return { ...whole, root: folder, inProject, isFragment: inProject || (isInSkillsFolder && !isRepository) };
}
