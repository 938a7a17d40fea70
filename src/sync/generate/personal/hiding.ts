import { unique } from '../../../base/collections.js';
import { ancestorsOf, isWithin } from '../../../base/paths.js';
import { HIDING_TEXT, hasHidingFile, hidingFileOf } from '../../../installed/hiding-file.js';
import { ownersIn, skillFolderOf } from '../../../installed/owners.js';
import { SKILL_FILE } from '../../../model/skill.js';
import type { FileChange } from '../../../model/transaction.js';
import type { LoadedProject } from '../../../project/load.js';

/** In the local state, a hidden folder is remembered under this prefix and its path. */
const KEY_PREFIX = 'hidden ';

type Input = LoadedProject & { readonly team: LoadedProject };

/** The folders that an earlier sync has hidden. */
export function formerHiddenFolders({ state }: Pick<LoadedProject, 'state'>): string[] {
  return [...state.generated.keys()].flatMap((key) => (key.startsWith(KEY_PREFIX) ? key.slice(KEY_PREFIX.length) : []));
}

/** For each installed file, the folder around it that holds nothing of the team's, if there is one. */
function wholeFolderFinder(paths: ReadonlySet<string>, input: Input): (path: string) => string | undefined {
  const { lock } = input.team;
  const ownerOf = ownersIn(input);
  const teamFolders = new Set([...lock.files.keys()].flatMap(ancestorsOf));
  return (path) => {
    const owner = ownerOf(path);
    if (!owner || owner.singleFileOf) return undefined;
    const top = skillFolderOf(owner);
    // A category's index is the team's, and lies in the folder of a skill that has the category's name.
    const isWhole = (folder: string): boolean =>
      folder === `${top}/references` ||
      (paths.has(`${folder}/${SKILL_FILE}`) && !(folder === top && lock.categories.has(owner.name)));
    const folders = ancestorsOf(path).filter((folder) => isWithin(top, folder) && !teamFolders.has(folder));
    return folders.sort().find(isWhole);
  };
}

export interface Hiding {
  /** The new `.gitignore` files, which must be written before the files that they hide. */
  readonly written: readonly FileChange[];
  readonly deleted: readonly FileChange[];
  /** The installed paths that need a rule in the exclude file instead. A folder's ends in a slash. */
  readonly toExclude: readonly string[];
  readonly keys: readonly string[];
}

/** Plans the files that hide whole folders from Git. The folder of a removed skill remains hidden if it `holdsUsersFiles`. */
export function planHiding(
  paths: ReadonlySet<string>,
  holdsUsersFiles: (folder: string) => boolean,
  input: Input,
): Hiding {
  const { disk } = input;
  const folderOf = wholeFolderFinder(paths, input);
  const canHold = (folder: string): boolean =>
    !paths.has(hidingFileOf(folder)) &&
    disk.obstacle(folder) === undefined &&
    (disk.kind(hidingFileOf(folder)) === 'missing' || hasHidingFile(folder, disk));
  const wanted = unique([...paths].flatMap((path) => folderOf(path) ?? []));
  // A `.gitignore` that comes with the skill must be neither deleted nor replaced.
  const former = formerHiddenFolders(input).filter(
    (folder) => !paths.has(hidingFileOf(folder)) && hasHidingFile(folder, disk),
  );
  const hidden = unique([...wanted.filter(canHold), ...former.filter(holdsUsersFiles)]);
  return {
    written: hidden
      .filter((folder) => !hasHidingFile(folder, disk))
      .map((folder) => ({ path: hidingFileOf(folder), bytes: Buffer.from(HIDING_TEXT) })),
    deleted: former
      .filter((folder) => !hidden.includes(folder))
      .map((folder) => ({ path: hidingFileOf(folder), bytes: null })),
    toExclude: [
      ...wanted.filter((folder) => !hidden.includes(folder)).map((folder) => `${folder}/`),
      ...[...paths].filter((path) => folderOf(path) === undefined),
    ],
    keys: hidden.map((folder) => KEY_PREFIX + folder),
  };
}
