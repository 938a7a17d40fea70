import { unique } from '../base/collections.js';
import { scannedFolders } from '../installed/scan.js';
import { loadProject } from '../project/load.js';
import type { Project } from '../project/locate.js';

/** The config and the local sources, as absolute paths. */
export function watchedSources(project: Project): string[] {
  const { config, disk } = loadProject(project);
  const folders = config.requests.flatMap(({ address }) => (address.kind === 'folder' ? address.location : []));
  return unique([disk.absolute(project.config), ...folders]);
}

/** The folders that the indexes cover, as absolute paths. */
export function watchedSkills(project: Project): string[] {
  const loaded = loadProject(project);
  return scannedFolders(loaded).map((folder) => loaded.disk.absolute(folder));
}
