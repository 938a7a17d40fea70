import type { Disk } from '../../base/disk.js';
import type { Notice } from '../../base/errors.js';
import { nameOf } from '../../base/paths.js';
import { isIndexName } from '../../indexes/category-index.js';
import { isLeftByTool } from '../../installed/added-files.js';
import type { InstalledFiles } from '../../installed/files.js';
import { skillFolderOf } from '../../installed/owners.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Desired } from '../render/render.js';

/** Whether the folder that a skill is to be installed into is one that the user made. */
function isOwnFolder(folder: string, desired: Desired, installed: InstalledFiles, disk: Disk): boolean {
  if (disk.isVacant(folder)) return false;
  if (disk.obstacle(folder) !== undefined) return true;
  const skillFile = `${folder}/${SKILL_FILE}`;
  const { actual, base } = installed.classify(skillFile);
  if (base !== undefined) return false;
  if (actual !== 'missing') return typeof actual === 'string' || actual.hash !== desired.files.get(skillFile)?.hash;

  if (desired.categories.has(nameOf(folder))) return false;
  const files = disk.filesBelow(folder).filter((path) => !isIndexName(nameOf(path)) && !isLeftByTool(path, disk));
  return files.length > 0 && files.every((path) => installed.classify(path).base === undefined);
}

/** Whether a link of the user's leads nowhere now, and leads to a skill once the plan has installed that. */
export function revivesLink(ownFolders: ReadonlySet<string>, desired: Desired, disk: Disk): boolean {
  return [...ownFolders].some((folder) => {
    const target = `${disk.realPath(folder)}/${SKILL_FILE}`;
    return desired.files.has(target) && disk.kind(target) === 'missing';
  });
}

/** Takes every copy that would land on a folder of the user's out of what is desired. */
export function yieldToOwnFolders(
  desired: Desired,
  installed: InstalledFiles,
  disk: Disk,
): { desired: Desired; ownFolders: ReadonlySet<string>; notices: Notice[] } {
  const ownFolders = new Set<string>();
  const notices: Notice[] = [];
  for (const [name, skill] of desired.skills) {
    const copies = skill.folders.map((folder) => `${folder}/${name}`);
    const taken = copies.filter((copy) => isOwnFolder(copy, desired, installed, disk));
    for (const path of taken) {
      ownFolders.add(path);
      // A link to another of our copies already shows the agent the right skill.
      const leadsToOurs = copies.some((copy) => !taken.includes(copy) && disk.realPath(path) === copy);
      if (leadsToOurs || installed.isOverridden(`${path}/${SKILL_FILE}`)) continue;
      const message = `not installed at ${path}, which is yours`;
      const hint = 'rename or delete your folder, or keep it by adding the skill to `exclude`.';
      notices.push({ level: 'error', code: 'folder_taken', name, path, message, hint });
    }
  }
  if (ownFolders.size === 0) return { desired, ownFolders, notices };

  const skills = [...desired.skills].map(([name, skill]) => {
    const folders = skill.folders.filter((folder) => !ownFolders.has(`${folder}/${name}`));
    return [name, { ...skill, folders }] as const;
  });
  const files = [...desired.files].filter(([path]) => {
    const owner = installed.ownerOf(path);
    return !owner || !ownFolders.has(skillFolderOf(owner));
  });
  return { desired: { ...desired, skills: new Map(skills), files: new Map(files) }, ownFolders, notices };
}
