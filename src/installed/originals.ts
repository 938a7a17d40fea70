import { groupBy } from '../base/collections.js';
import { isWithin, leavesRoot, nameOf, pathBelow } from '../base/paths.js';
import { isIndexName } from '../indexes/category-index.js';
import { SKILL_FILE } from '../model/skill.js';
import type { LoadedProject } from '../project/load.js';
import type { InstalledFiles } from './files.js';
import { filesOfOwnSkill, findPrivateFiles, nameOfCopy } from './own-skills.js';
import type { Records } from './records.js';
import { type SkillCopy, skillsFoldersOf } from './scan.js';

/** An own skill that is to be mirrored. */
export interface OwnSkillFolders {
  /** Its path below a skills folder. */
  readonly name: string;
  /** The folders that may be its original. There is one, unless the user made several before it was first mirrored. */
  readonly candidates: readonly [string, ...string[]];
  /** Whether an earlier sync has mirrored it. */
  readonly isRecorded: boolean;
}

/** A cloned repository may hold any link, so none is followed out of the project or into `.git`. */
function isFollowed(target: string, { layout }: LoadedProject): boolean {
  return layout.global || (!leavesRoot(target) && !/(^|\/)\.git(\/|$)/i.test(target));
}

/** Groups the own skills' folders by skill. */
export function findOriginals(
  copies: readonly SkillCopy[],
  { locks }: Records,
  loaded: LoadedProject,
): OwnSkillFolders[] {
  const { disk, layout, lock } = loaded;
  const skillsFolders = skillsFoldersOf(loaded);
  const recorded = new Map([...locks, lock].flatMap(({ originals }) => [...originals]));
  // A copy is no original if it is deferred, since agents do not list it, or if it only links to another agent's copy.
  const isOriginal = ({ skillsFolder, folder, isRefusedLink }: SkillCopy): boolean => {
    const real = disk.realPath(`${folder}/${SKILL_FILE}`);
    const holdsSkillsFolder = skillsFolders.some((other) => isWithin(disk.realPath(folder), other));
    const isLinkToCopy = !isWithin(folder, real) && skillsFolders.some((other) => isWithin(other, real));
    return (
      skillsFolder !== layout.deferredFolder &&
      !isRefusedLink &&
      !isLinkToCopy &&
      !holdsSkillsFolder &&
      isFollowed(real, loaded)
    );
  };
  const found = groupBy(copies.filter(isOriginal), nameOfCopy);

  // An original stays the original if its agent is no longer chosen. If it was deleted with that agent's folder, a
  // mirrored copy becomes the original.
  const outside = [...recorded]
    .filter(([name, original]) => !found.has(name) && !skillsFolders.includes(original.slice(0, -name.length - 1)))
    .flatMap(([name, original]): OwnSkillFolders[] => {
      const copyFolders = layout.roots.map(({ path }) => `${path}/${name}`);
      const heir = [original, ...copyFolders].find((folder) => disk.hashAt(`${folder}/${SKILL_FILE}`) !== undefined);
      return heir ? [{ name, candidates: [heir], isRecorded: true }] : [];
    });
  const inside = [...found].map(([name, [first, ...others]]): OwnSkillFolders => {
    const original = [first, ...others].find(({ folder }) => folder === recorded.get(name));
    const candidates = original
      ? ([original.folder] as const)
      : ([first.folder, ...others.map(({ folder }) => folder)] as const);
    return { name, candidates, isRecorded: recorded.has(name) };
  });
  return [...inside, ...outside];
}

/**
 * Maps the path of each file inside an own skill to that file's real path.
 * If `folder` is a mirrored copy, `original` is the folder that it was copied from.
 */
export async function ownFilePaths(
  folder: string,
  loaded: LoadedProject,
  original?: string,
): Promise<Map<string, string>> {
  const { disk } = loaded;
  const real = disk.realPath(folder);
  const files = filesOfOwnSkill(real, loaded)
    .map((path) => ({
      innerPath: pathBelow(real, path),
      path: disk.kind(path) === 'file' ? path : disk.realPath(path),
      folder: real,
      otherFolders: original === undefined ? [] : [disk.realPath(original)],
    }))
    .filter(({ innerPath, path }) => !isIndexName(innerPath) && isFollowed(path, loaded) && disk.kind(path) === 'file');
  const privateFiles = await findPrivateFiles(
    files.filter(({ innerPath }) => innerPath !== SKILL_FILE),
    loaded,
  );
  return new Map(files.filter(({ path }) => !privateFiles.has(path)).map(({ innerPath, path }) => [innerPath, path]));
}

/** Whether a file in an original's folder is one that a sync put there, such as a category's shared reference. */
export function isInstalledBeside(path: string, installed: InstalledFiles, isOwnSkillsFile: boolean): boolean {
  const { state, base } = installed.classify(path);
  return nameOf(path) !== SKILL_FILE && base !== undefined && (state === 'ours' || !isOwnSkillsFile);
}
