import { join } from 'node:path';
import { unique } from '../../base/collections.js';
import { Disk } from '../../base/disk.js';
import type { SkillsError } from '../../base/errors.js';
import { joinPath, nameOf, parentOf, portablePath } from '../../base/paths.js';
import type { SyncReport } from '../../model/report.js';
import { visibleFilesNamed } from '../../project/git-queries.js';
import {
  CONFIG_NAMES,
  findProject,
  hasConfig,
  nearestProject,
  projectInWorkingFolder,
  workingFolder,
} from '../../project/locate.js';
import { explainError } from '../shared/explain-error.js';
import { type SyncCommandOptions, sync } from './sync.js';

export interface ProjectResult {
  /** The project's folder, from the working folder. */
  readonly path: string;
  /** Its report, or the error that stopped it. */
  readonly result: SyncReport | SkillsError;
}

/** Dependencies and the agents' folders may hold other people's configs. */
function isSearched(folderName: string): boolean {
  return folderName !== 'node_modules' && !folderName.startsWith('.');
}

function configsBelow(folder: string, disk: Disk): string[] {
  return disk.list(folder).flatMap(({ name, kind }) => {
    if (kind === 'folder') return isSearched(name) ? configsBelow(joinPath(folder, name), disk) : [];
    return CONFIG_NAMES.includes(name) ? joinPath(folder, name) : [];
  });
}

/** The folders of the nearest project and of every project below it, outer ones first. */
async function findProjectFolders(options: SyncCommandOptions): Promise<string[]> {
  const top = nearestProject(options)?.root ?? workingFolder(options);
  const configs = (await visibleFilesNamed(top, CONFIG_NAMES)) ?? configsBelow('', new Disk(top));
  const below = configs
    .filter((path) => CONFIG_NAMES.includes(nameOf(path)))
    .map(parentOf)
    .filter((folder) => folder.split('/').every(isSearched));
  const folders = unique(['', ...below.sort()]).map((folder) => join(top, folder));
  const found = folders.filter((cwd) => hasConfig(projectInWorkingFolder({ cwd })));
  return found.length > 0 ? found : [findProject(options).root];
}

/** Syncs the nearest project and all projects below it. One that fails does not stop the others. */
export async function* syncRecursively(options: SyncCommandOptions): AsyncGenerator<ProjectResult> {
  for (const cwd of await findProjectFolders(options)) {
    const path = portablePath(workingFolder(options), cwd) || '.';
    const result = await sync(findProject({ cwd }), { ...options, cwd }).catch(explainError);
    yield { path, result };
  }
}
