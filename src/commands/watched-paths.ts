import { unique } from '../base/collections.js';
import { skillsFoldersOf } from '../installed/scan.js';
import { loadProject } from '../project/load.js';
import type { Project } from '../project/locate.js';

/** The absolute paths that `sync --watch` follows: the config, and the sources that are local folders. */
export function watchedSources(project: Project): string[] {
  const { config, disk } = loadProject(project);
  const folders = config.requests.flatMap(({ address }) => (address.kind === 'folder' ? address.location : []));
  return unique([disk.absolute(project.config), ...folders]);
}

/** The absolute paths that `index --watch` follows, which are the folders that the indexes cover. */
export function watchedSkills(project: Project): string[] {
  const loaded = loadProject(project);
  return skillsFoldersOf(loaded).map((folder) => loaded.disk.absolute(folder));
}
