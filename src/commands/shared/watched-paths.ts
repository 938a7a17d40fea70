import { unique } from '../../base/collections.js';
import { skillsFoldersOf } from '../../installed/scan.js';
import { loadProject } from '../../project/load.js';
import { PERSONAL_CONFIG, type Project } from '../../project/locate.js';
import { findPackage } from '../../sources/packages/open.js';

/** The absolute paths that `sync --watch` follows: the configs, the local sources and presets, and mirrored skills. */
export function watchedSources(project: Project): string[] {
  const { config, disk } = loadProject(project);
  const copies = config.mirror ? watchedSkills(project) : [];
  const folders = [...config.presets, ...config.requests].flatMap(({ address }) =>
    address.kind === 'folder' ? address.location : [],
  );
  const packages = config.requests.flatMap(({ address }) => address.package ?? []);
  const packageFolders = packages.flatMap((name) => findPackage(disk, name)?.folder ?? []);
  return unique([
    disk.absolute(project.config),
    ...(project.global ? [] : [disk.absolute(PERSONAL_CONFIG)]),
    ...folders,
    ...packageFolders,
    ...copies,
  ]);
}

/** The absolute paths that `index --watch` follows, which are the folders that the indexes cover. */
export function watchedSkills(project: Project): string[] {
  const loaded = loadProject(project);
  return skillsFoldersOf(loaded).map((folder) => loaded.disk.absolute(folder));
}
