import { groupBy, unique } from '../../../base/collections.js';
import { nameOf, pathBelow } from '../../../base/paths.js';
import { isIndexName } from '../../../indexes/category-index.js';
import { filesOfOwnSkill, findPrivateFiles } from '../../../installed/own-skills.js';
import { type Owner, skillFileOf, skillFolderOf } from '../../../installed/owners.js';
import type { Records } from '../../../installed/records.js';
import { SKILL_FILE } from '../../../model/skill.js';
import type { LoadedProject } from '../../../project/load.js';
import type { DesiredFile } from '../../../sources/desired-file.js';
import type { PlannedActions } from '../plan-actions.js';
import type { PlannedFile } from '../planned-file.js';

/** One file of an installed skill, in one agent's folder. */
export interface FileCopy {
  readonly path: string;
  readonly owner: Owner;
  /** What a sync without mirroring would do with it. A file that the user added has no plan. */
  readonly planned: PlannedFile | undefined;
  /** The source's version, if the source has this file. */
  readonly wanted: DesiredFile | undefined;
  /** Where its content lies now. This differs from `path` if its skill moves. */
  readonly foundAt: string;
  /** The hash of that content. It is absent if there is no file. */
  readonly hash: string | undefined;
  /** The hash of the source's version that the content started from. */
  readonly base: string | undefined;
  /** The hash that the content had when the copies last agreed, if that was an edit. */
  readonly agreed: string | undefined;
  /** Whether the user has deleted a file that they had added. */
  readonly isDeleted: boolean;
  /** Whether this copy is deleted once the other copies have its edit. `wanted` is then the first other copy's. */
  readonly isLeaving?: boolean;
}

/** The copies of one file. */
export type FileGroup = readonly [FileCopy, ...FileCopy[]];

type Input = Pick<LoadedProject, 'project' | 'disk' | 'state' | 'gitIgnores'>;

/** The project paths of the files in installed skills that their sources lack. Private files are listed apart. */
async function findExtraFiles(
  { desired, installed }: PlannedActions,
  files: readonly PlannedFile[],
  records: Records,
  input: Input,
): Promise<{ extras: string[]; privateFiles: Set<string> }> {
  const { disk } = input;
  const copies = [...desired.skills]
    .filter(([, skill]) => skill.folders.length > 1)
    .map(([name, skill]) => skill.folders.map((folder) => `${folder}/${name}`))
    .flatMap((folders) =>
      folders.map((folder) => ({ folder, otherFolders: folders.filter((other) => other !== folder) })),
    );
  const isCategoryIndex = (path: string, folder: string): boolean =>
    isIndexName(pathBelow(folder, path)) && desired.categories.has(nameOf(folder));
  const found = copies
    .filter(({ folder }) => disk.obstacle(folder) === undefined)
    .flatMap((copy) => filesOfOwnSkill(copy.folder, input).map((path) => ({ path, ...copy })))
    .filter(({ path, folder }) => !desired.files.has(path) && !isCategoryIndex(path, folder));
  const added = found.filter(({ path }) => installed.classify(path).base === undefined);
  const privateFiles = await findPrivateFiles(added, input);
  const arriving = files.filter(({ from, isWanted }) => from !== undefined && !isWanted);
  const paths = [...found, ...arriving].map(({ path }) => path);
  return { extras: [...paths, ...records.mirrored.keys()].filter((path) => !privateFiles.has(path)), privateFiles };
}

/** The edited and added files in folders that no longer get a skill which other folders still do. */
async function findLeavingFiles(
  { desired }: PlannedActions,
  files: readonly PlannedFile[],
  input: Input,
): Promise<{ path: string; owner: Owner }[]> {
  const inFormerCopies = files.flatMap(({ path, owner, outcome }) => {
    const folders = (owner && !owner.singleFileOf && desired.skills.get(owner.name)?.folders) || [];
    return owner && folders.length > 0 && !folders.includes(owner.folder) ? { path, owner, outcome } : [];
  });
  const plannedPaths = new Set(inFormerCopies.map(({ path }) => path));
  const added = inFormerCopies
    .filter(({ path, owner, outcome }) => path === skillFileOf(owner) && ['deleted', 'orphaned'].includes(outcome))
    .map(({ owner }) => ({ owner, folder: skillFolderOf(owner) }))
    .flatMap((copy) => filesOfOwnSkill(copy.folder, input).map((path) => ({ path, ...copy })))
    .filter(({ path }) => !plannedPaths.has(path) && !isIndexName(nameOf(path)) && !desired.files.has(path));
  const privateFiles = await findPrivateFiles(added, input);
  return [
    ...inFormerCopies.filter(({ outcome }) => outcome === 'orphaned'),
    ...added.filter(({ path }) => !privateFiles.has(path)),
  ];
}

/** Finds the files of installed skills that someone has changed, added or deleted in some copy. */
export async function findFileGroups(
  planned: PlannedActions,
  files: readonly PlannedFile[],
  records: Records,
  input: Input,
): Promise<FileGroup[]> {
  const { desired, installed } = planned;
  const { disk, state } = input;
  const { extras, privateFiles } = await findExtraFiles(planned, files, records, input);
  const edited = files.filter(({ isWanted, outcome }) => isWanted && outcome !== 'unchanged' && outcome !== 'written');
  const leaving = await findLeavingFiles(planned, files, input);
  const plannedByPath = new Map(files.map((file) => [file.path, file]));
  const skillsFolders = unique([...desired.skills.values()].flatMap(({ folders }) => folders));

  const copyAt = (path: string, owner: Owner): FileCopy[] => {
    const file = plannedByPath.get(path);
    const foundAt = file?.from ?? path;
    const { actual, base } = installed.classify(foundAt);
    const isUsable = typeof actual !== 'string' || actual === 'missing';
    if (!isUsable || installed.isOverridden(path) || privateFiles.has(path) || file?.outcome === 'not-ours') return [];
    const [wanted, agreed] = [desired.files.get(path), records.mirrored.get(foundAt)];
    const isInSkill = disk.hashAt(`${owner.folder}/${owner.name}/${SKILL_FILE}`) !== undefined;
    const isDeleted = actual === 'missing' && !wanted && agreed !== undefined && isInSkill && !state.pending.has(path);
    // What `--force` or the source takes away is not there to be mirrored.
    const isDropped = file?.replacesEdit || (file?.outcome === 'deleted' && !wanted);
    const hash = actual === 'missing' || isDropped ? undefined : actual.hash;
    return [{ path, owner, planned: file, wanted, foundAt, hash, base, agreed, isDeleted }];
  };

  const touched = [...[...edited, ...leaving].map(({ path }) => path), ...extras].flatMap((path) => {
    const owner = installed.ownerOf(path);
    return owner && !owner.singleFileOf && !desired.originals.has(owner.name)
      ? { owner, inFolder: pathBelow(owner.folder, path) }
      : [];
  });
  return [...groupBy(touched, ({ inFolder }) => inFolder)].flatMap(([inFolder, [{ owner }]]): FileGroup[] => {
    const wanting = skillsFolders.filter((folder) => desired.files.has(`${folder}/${inFolder}`));
    const folders = wanting.length > 0 ? wanting : (desired.skills.get(owner.name)?.folders ?? []);
    const [first, ...others] = folders.flatMap((folder) => copyAt(`${folder}/${inFolder}`, { ...owner, folder }));
    const leavingCopies = leaving
      .filter((file) => pathBelow(file.owner.folder, file.path) === inFolder)
      .flatMap((file) => copyAt(file.path, file.owner))
      // An edited file that the source has dropped is not mirrored. The sync keeps it in its old folder, with a warning.
      .filter(({ base }) => first?.wanted || base === undefined)
      .map((copy) => ({ ...copy, wanted: first?.wanted, isLeaving: true }));
    return first && others.length + leavingCopies.length > 0 ? [[first, ...others, ...leavingCopies]] : [];
  });
}

export interface Changes {
  /** The copies that someone has changed since they last agreed. */
  readonly changed: readonly FileCopy[];
  /** The copies that may hold an edit, changed or not. */
  readonly holders: readonly FileCopy[];
  /** Whether the copies last agreed on an edit, and not on the source's version. */
  readonly agreedOnEdit: boolean;
}

export function changesIn(group: FileGroup): Changes {
  const holders = group.filter(
    ({ hash, base, agreed }) => hash !== undefined && (hash !== base || agreed !== undefined),
  );
  // A folder that a cache has restored may remember another agreement than the others, and then none of them counts.
  const remembersSame = (a: FileCopy, b: FileCopy): boolean => a.base !== b.base || a.agreed === b.agreed;
  const agreedOnEdit = holders.every(
    (copy) => copy.agreed !== undefined && holders.every((other) => remembersSame(copy, other)),
  );
  const changed = holders.filter(({ hash, base, agreed }) => hash !== (agreedOnEdit ? agreed : base));
  return { changed, holders: agreedOnEdit ? holders : changed, agreedOnEdit };
}

/** The earlier versions that are needed to merge copies which were changed in different ways. */
export function versionsToMerge(groups: readonly FileGroup[]): { path: string; hash: string }[] {
  return groups.flatMap((group) => {
    const { changed, holders, agreedOnEdit } = changesIn(group);
    const leaving = holders.filter(({ isLeaving }) => isLeaving);
    if (unique(changed.map(({ hash }) => hash)).length < 2 && leaving.length === 0) return [];
    return [...changed, ...leaving].flatMap(({ foundAt: path, base, agreed, wanted }) =>
      [base === wanted?.hash ? undefined : base, agreedOnEdit ? agreed : undefined].flatMap((hash) =>
        hash ? { path, hash } : [],
      ),
    );
  });
}
