import type { Layout } from '../../agents/layout.js';
import type { Disk } from '../../base/disk.js';
import { pathBelow } from '../../base/paths.js';
import type { InstalledFiles } from '../../installed/files.js';
import { isHidingFile } from '../../installed/hiding-file.js';
import { folderAliases } from '../../installed/overrides.js';
import { type OwnerOf, skillFileOf, skillFolderOf } from '../../installed/owners.js';
import { type Lock, lockedIdentity } from '../../project/lock/lock.js';
import type { Desired } from '../render/render.js';
import type { Facts } from './plan-files.js';

/** A copy of a skill in a folder where it no longer belongs. */
export interface MisplacedCopy {
  readonly path: string;
  /** The skills folder that it lies in. */
  readonly skillsFolder: string;
  /** The name that the skill has now. */
  readonly name: string;
}

/** The copies, among the files at these paths, of skills that change their tier, their name or their agent's folder. */
export function findMisplacedCopies(
  paths: readonly string[],
  desired: Desired,
  ownerOf: OwnerOf,
  locks: readonly Lock[],
): MisplacedCopy[] {
  const unwanted = paths.filter((path) => !desired.files.has(path));
  if (unwanted.length === 0) return [];
  const namesByIdentity = new Map([...desired.skills].map(([name, skill]) => [lockedIdentity(skill), name]));
  return unwanted.flatMap((path) => {
    const owner = ownerOf(path);
    if (!owner || path !== skillFileOf(owner)) return [];
    const recorded = locks.map((lock) => lock.skills.get(owner.name)).find(Boolean);
    const name = (recorded && namesByIdentity.get(lockedIdentity(recorded))) ?? owner.name;
    return { path: skillFolderOf(owner), skillsFolder: owner.folder, name };
  });
}

/** The skills folders that a misplaced copy moves into: those of the same agents, or else any that lack the skill. */
function destinationsOf({ skillsFolder, name }: MisplacedCopy, desired: Desired, layout: Layout, disk: Disk): string[] {
  const folders = desired.skills.get(name)?.folders ?? [];
  const related = folders.filter(
    (folder) => skillsFolder === layout.deferredFolder || folderAliases(folder, layout).includes(skillsFolder),
  );
  return related.length > 0 ? related : folders.filter((folder) => disk.kind(`${folder}/${name}`) === 'missing');
}

/** Decides where the user's edits, overrides and added files go when their skill moves. */
export function planMoves(
  copies: readonly MisplacedCopy[],
  desired: Desired,
  installed: InstalledFiles,
  { layout, disk, unfinishedMoves }: { layout: Layout; disk: Disk; unfinishedMoves: ReadonlyMap<string, string> },
): Pick<Facts, 'moves' | 'duplicates'> {
  const moves = new Map<string, string>();
  // A move that was cut short is finished only if its skill is still on its way to the new folder.
  const isInWantedSkill = (path: string): boolean => desired.files.has(skillFileOf(installed.ownerOf(path)) ?? '');
  const duplicates = new Map(
    [...unfinishedMoves].filter(([from, to]) => !isInWantedSkill(from) && isInWantedSkill(to)),
  );
  for (const copy of copies) {
    const destinations = disk.obstacle(copy.path) === undefined ? destinationsOf(copy, desired, layout, disk) : [];
    if (destinations.length === 0) continue;
    for (const from of disk.filesBelow(copy.path)) {
      if (desired.files.has(from) || disk.hashAt(from) === undefined || isHidingFile(from, disk)) continue;
      for (const folder of destinations) {
        const to = `${folder}/${copy.name}/${pathBelow(copy.path, from)}`;
        // A file that is ours need not move, since it is written anew and its old copy is pruned.
        if (installed.classifyMoved(from, to).state === 'ours') continue;
        if (!moves.has(to) && installed.classify(to).state === 'missing') moves.set(to, from);
        else if (disk.hashAt(moves.get(to) ?? to) === disk.hashAt(from)) duplicates.set(from, to);
      }
    }
  }
  return { moves, duplicates };
}
