import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { AGENTS, DEFERRED_FOLDER } from '../agents/table.js';
import { userFolderOf } from '../agents/user-wide.js';
import { unique } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { readIfPresent } from '../base/files.js';
import { portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import type { Tier } from '../indexes/catalog.js';
import { nearestProject, type Project } from '../project/locate.js';
import { type Lock, NO_LOCK } from '../project/lock/lock.js';
import { parseLock } from '../project/lock/parse.js';
import type { Scope, ScopePaths } from './types.js';

/** The scopes in order of precedence. */
export const SCOPES: readonly Scope[] = ['user', 'repo', 'org'];

/** A project or the user-wide setup, with the lock that says what a sync installed there. */
export interface Installation {
  readonly project: Project;
  readonly lock: Lock;
}

/** A folder that the loader searches for skills. */
export interface SearchFolder {
  readonly scope: Scope;
  /** An absolute path. */
  readonly root: string;
  /** Set if the folder is an agent's skills folder. Folders of one project share the same object. */
  readonly installation?: Installation;
  /**
   * Set by the commands, which must find the same skills as `scanSkills`. Copies then count in the `order` of their
   * folders, the folder says whether a skill is listed or deferred, and allowed links are followed.
   */
  readonly asScanned?: { readonly order: number; readonly tier: Tier };
}

/** The loader works without a lock, so one that cannot be read only means that no copy counts as edited. */
function readLock(project: Project): Lock {
  try {
    return parseLock(readIfPresent(resolve(project.root, project.lock)), project.lock);
  } catch {
    return NO_LOCK;
  }
}

function isSkillsFolderOf({ project, lock }: Installation, root: string): boolean {
  const disk = new Disk(project.root);
  const agentFolders = AGENTS.map((agent) => (project.global ? userFolderOf(agent, disk) : agent.folder));
  const lockedFolders = [...lock.skills.values()].flatMap((skill) => skill.folders);
  return [DEFERRED_FOLDER, ...agentFolders, ...lockedFolders].includes(portablePath(project.root, realPath(root)));
}

/** Describes the folders that a caller of `SkillLoader` names, and recognises those that a sync installs into. */
export function searchFoldersOf(paths: ScopePaths): SearchFolder[] {
  const installations = new Map<string, Installation>();
  const open = (project: Project): Installation => {
    const key = resolve(project.root, project.lock);
    const installation = installations.get(key) ?? { project, lock: readLock(project) };
    installations.set(key, installation);
    return installation;
  };
  const installationAt = (root: string): Installation | undefined => {
    if (!existsSync(root)) return undefined;
    for (const options of [{ cwd: root }, { global: true }]) {
      try {
        const project = nearestProject(options);
        if (project && isSkillsFolderOf(open(project), root)) return open(project);
      } catch {
        // Where there is no home folder or a parent folder cannot be read, the folder is searched as a plain one.
      }
    }
    return undefined;
  };
  return SCOPES.flatMap((scope) => {
    const roots = unique([paths[scope] ?? []].flat().map((path) => resolve(path)));
    return roots.sort().map((root) => ({ scope, root, installation: installationAt(root) }));
  });
}
