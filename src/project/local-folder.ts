import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from './locate.js';

export function mutexFolder(project: Project): string {
  return resolve(project.root, project.local, 'busy');
}

export function stagingFolder(project: Project): string {
  return resolve(project.root, project.local, 'staging');
}

/** The file with which the local folder makes Git ignore it. */
export function localGitignorePath(project: Project): string {
  return `${project.local}/.gitignore`;
}

/** Whether another run is writing to the project, or was killed while it did. */
export function hasUnfinishedRun(project: Project): boolean {
  return existsSync(mutexFolder(project)) || existsSync(stagingFolder(project));
}
