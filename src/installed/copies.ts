import { posix } from 'node:path';
import { groupBy, type NonEmpty } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { leavesRoot, nameOf, parentOf, pathBelow, portablePath } from '../base/paths.js';
import { freeName } from '../model/names.js';
import { SKILL_FILE } from '../model/skill.js';
import type { Lock, LockedSkill } from '../project/lock/lock.js';
import { classifyFile, type Written, writtenInLock } from './ownership.js';

// A skill has a copy in each agent's folder. The rules here say which copies are one skill, what that skill is called
// and which copy speaks for it. The scan and the loader both follow them, so every command gives the same answer.

/** Where a copy of a skill lies. Both paths are relative to the project's root, as in the lock. */
export interface CopyLocation {
  /** The skills folder that holds the copy. */
  readonly skillsFolder: string;
  /** The copy's own folder. */
  readonly folder: string;
}

export interface SkillGroup<Copy> {
  readonly name: string;
  /** The name of the folder that the skill is nested in. It is empty for a skill directly in a skills folder. */
  readonly parent: string;
  readonly copies: NonEmpty<Copy>;
}

/**
 * Copies at the same path in different skills folders are one skill, which takes its folder's name. If that name is
 * taken, a nested skill has its parent folder's name put in front.
 */
export function groupCopies<Copy extends CopyLocation>(copies: readonly Copy[]): SkillGroup<Copy>[] {
  const byPath = groupBy(copies, ({ skillsFolder, folder }) => pathBelow(skillsFolder, folder));
  const takenNames = new Set(byPath.keys());
  const isTaken = (name: string): boolean => takenNames.has(name);
  return Array.from(byPath, ([path, group]) => {
    const parent = nameOf(parentOf(path));
    if (parent === '') return { name: path, parent, copies: group };
    const folderName = nameOf(path);
    const name = freeName(isTaken(folderName) ? `${parent}-${folderName}` : folderName, isTaken);
    takenNames.add(name);
    return { name, parent, copies: group };
  });
}

/** The lock's entry for a skill, unless the skill is the user's own and only shares the name. */
export function lockEntryOf({ name, parent, copies }: SkillGroup<CopyLocation>, lock: Lock): LockedSkill | undefined {
  const entry = parent === '' ? lock.skills.get(name) : undefined;
  return copies.some(({ skillsFolder }) => entry?.folders.includes(skillsFolder)) ? entry : undefined;
}

/** Whether a file differs from the version that the lock lists for its path. */
export function isEdited(lock: Lock, path: string, hash: string): boolean {
  return differsFrom(writtenInLock(lock, path), hash);
}

function differsFrom(written: Written | undefined, hash: string): boolean {
  return classifyFile({ hash, executable: false }, written, false).state === 'edited';
}

/**
 * Orders a skill's copies, so that the first readable one speaks for the skill. Edited copies come first, and the
 * order is otherwise kept. `writtenTo` gives what a record says about a copy.
 */
export function editedFirstBy<Copy extends { readonly hash: string }>(
  copies: readonly Copy[],
  writtenTo: (copy: Copy) => Written | undefined,
): readonly Copy[] {
  if (copies.every(({ hash }) => hash === copies[0]?.hash)) return copies;
  const edited = copies.filter((copy) => differsFrom(writtenTo(copy), copy.hash));
  return [...edited, ...copies.filter((copy) => !edited.includes(copy))];
}

/** Like `editedFirstBy`, with a lock as the record. Each `hash` is that of the copy's `file`. */
export function editedFirstByLock<Copy extends { readonly folder: string; readonly hash: string }>(
  copies: readonly Copy[],
  lock: Lock,
  file: string = SKILL_FILE,
): readonly Copy[] {
  return editedFirstBy(copies, ({ folder }) => writtenInLock(lock, posix.join(folder, file)));
}

export const REFUSED_LINK = 'it is a symlink, which is followed only to a Markdown file inside the project';

/**
 * The absolute path of the file that a linked `SKILL.md` may be read from. A link to anything but the project's own
 * Markdown is refused, since a cloned repository could otherwise hand any file of this machine to an agent.
 */
export function allowedLinkTarget(disk: Disk, projectRoot: string, link: string): string | undefined {
  const target = disk.absolute(disk.realPath(link));
  return /\.md$/i.test(target) && !leavesRoot(portablePath(projectRoot, target)) ? target : undefined;
}
