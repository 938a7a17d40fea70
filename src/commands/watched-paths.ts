import { unique } from '../base/collections.js';
import { scannedFolders } from '../installed/scan.js';
import type { Project } from '../project/locate.js';
import { openSession } from '../sync/session.js';

/** The config and the local sources, as absolute paths. */
export function watchedSources(project: Project): string[] {
  const { config, disk } = openSession(project, {});
  const folders = config.requests.flatMap(({ address }) => (address.kind === 'folder' ? address.location : []));
  return unique([disk.absolute(project.config), ...folders]);
}

/** The folders that the indexes cover, as absolute paths. */
export function watchedSkills(project: Project): string[] {
  const session = openSession(project, {});
  return scannedFolders(session).map((folder) => session.disk.absolute(folder));
}
