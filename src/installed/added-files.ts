import { unique } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { nameOf, parentOf } from '../base/paths.js';
import { isIndexName } from '../indexes/category-index.js';
import type { LoadedProject } from '../project/load.js';
import type { InstalledFiles } from './files.js';
import { isHidingFile } from './hiding-file.js';
import { skillFolderOf } from './owners.js';

/** Whether a tool left a file in a skill's folder: a file browser, or a sync that hides the folder from Git. */
export function isLeftByTool(path: string, disk: Disk): boolean {
  return ['.DS_Store', 'Thumbs.db'].includes(nameOf(path)) || isHidingFile(path, disk);
}

export interface AddedFile {
  /** The skill, or the category of the shared references. */
  readonly name: string;
  readonly path: string;
}

/**
 * The files that someone has put into installed skills and shared references. Compiled Python files are among them,
 * since Python would run them.
 */
export function findAddedFiles(
  { lock, disk }: Pick<LoadedProject, 'lock' | 'disk'>,
  files: InstalledFiles,
): AddedFile[] {
  const ownSkills = new Set([...lock.originals.keys()].map((name) => name.split('/')[0]));
  const installedFolders = [...lock.files.keys()].flatMap((path) => {
    const owner = files.ownerOf(path);
    if (!owner || owner.singleFileOf || ownSkills.has(owner.name)) return [];
    const isSkill = lock.skills.get(owner.name)?.folders.includes(owner.folder);
    return isSkill ? skillFolderOf(owner) : `${skillFolderOf(owner)}/references`;
  });
  // A skill that is named like a category shares its folder with that category's index.
  const isCategoryIndex = (path: string): boolean =>
    isIndexName(nameOf(path)) && lock.categories.has(nameOf(parentOf(path)));
  return unique(installedFolders)
    .filter((folder) => disk.obstacle(folder) === undefined)
    .flatMap((folder) => {
      const name = files.ownerOf(`${folder}/file`)?.name ?? folder;
      return disk.filesBelow(folder).map((path) => ({ name, path }));
    })
    .filter(({ path }) => !lock.files.has(path) && files.classify(path).base === undefined)
    .filter(({ path }) => !isCategoryIndex(path) && !isLeftByTool(path, disk));
}
