import { delimiter, resolve } from 'node:path';
import { AGENTS } from '../agents/table.js';
import { userFolderOf } from '../agents/user-wide.js';
import { unique, uniqueBy } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { findHomeFolder } from '../base/user-folders.js';
import { skillsFoldersOf } from '../installed/scan.js';
import { type LoadedProject, loadProject } from '../project/load.js';
import { hasConfig, type Project, projectInWorkingFolder } from '../project/locate.js';
import { NO_LOCK } from '../project/lock/lock.js';
import type { SearchFolder } from './search-folders.js';

/** The parts of a project that say where its skills are and where they came from. */
export type SkillsSetup = Pick<LoadedProject, 'project' | 'disk' | 'layout' | 'lock' | 'config'>;

/** The places in which the commands look for skills. */
export interface Scopes {
  readonly folders: readonly SearchFolder[];
  /** The user-wide setup, if there is one and it can be read. */
  readonly userWide: SkillsSetup | undefined;
  /** The view of the home folder, which has recorded the reads that the user scope depends on. */
  readonly homeDisk: Disk | undefined;
}

/** `skills doctor --global` reports a broken user-wide setup. It must not stop a command in a project. */
function loadUserWide(project: Project, disk: Disk): SkillsSetup | undefined {
  const loaded = resultOrError(() => loadProject(project, { disk }));
  return loaded instanceof SkillsError ? undefined : loaded;
}

function userFolders(project: Project, disk: Disk, userWide: SkillsSetup | undefined): SearchFolder[] {
  const installation = { project: userWide?.project ?? project, lock: userWide?.lock ?? NO_LOCK };
  const ofAllAgents = AGENTS.flatMap((agent) => userFolderOf(agent, disk) ?? []).sort();
  const paths = unique([...(userWide ? skillsFoldersOf(userWide) : []), ...ofAllAgents]);
  const existing = paths.filter((path) => disk.kind(path) !== 'missing');
  return uniqueBy(existing, (path) => disk.realPath(path)).map((path, order) => ({
    scope: 'user',
    root: disk.absolute(path),
    installation,
    asScanned: { order, tier: path === userWide?.layout.deferredFolder ? 'deferred' : 'always' },
  }));
}

function projectFolders(setup: SkillsSetup): SearchFolder[] {
  const installation = { project: setup.project, lock: setup.lock };
  return skillsFoldersOf(setup).map((path, order) => ({
    scope: 'repo',
    root: setup.disk.absolute(path),
    installation,
    asScanned: { order, tier: path === setup.layout.deferredFolder ? 'deferred' : 'always' },
  }));
}

function orgFolders(): SearchFolder[] {
  const paths = process.env.SKILLS_ORG_DIR?.split(delimiter).filter(Boolean) ?? [];
  return unique(paths.map((path) => resolve(path))).map((root) => ({ scope: 'org', root }));
}

/**
 * The user scope is every agent's user-wide folder, the repo scope is the project, and the org scope is
 * `SKILLS_ORG_DIR`.
 */
export function scopesOf(setup: SkillsSetup): Scopes {
  const otherFolders = [...(setup.project.global ? [] : projectFolders(setup)), ...orgFolders()];
  if (!findHomeFolder()) return { folders: otherFolders, userWide: undefined, homeDisk: undefined };
  const home = projectInWorkingFolder({ global: true });
  const homeDisk = new Disk(home.root);
  // A project in the home folder installs into the user-wide folders, so its lock is used as the user-wide one.
  const isInHomeFolder = setup.project.root === home.root && hasConfig(setup.project);
  const userWide = isInHomeFolder ? setup : loadUserWide(home, homeDisk);
  return { folders: [...userFolders(home, homeDisk, userWide), ...otherFolders], userWide, homeDisk };
}
