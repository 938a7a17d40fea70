import { type Notice, warning } from '../../../base/errors.js';
import { isWithin, pathBelow } from '../../../base/paths.js';
import { type OwnerOf, skillFileOf } from '../../../installed/owners.js';
import type { Lock } from '../../../project/lock/lock.js';
import type { DesiredFile } from '../../../sources/desired-file.js';
import type { Desired } from '../../render/render.js';
import type { PlannedFile } from '../planned-file.js';

/** What becomes of one own skill. */
export interface MirroredSkill {
  /** Its path below a skills folder. */
  readonly name: string;
  readonly original: string;
  /** The files of its copies. Without them, the skill cannot be mirrored now, and its copies stay as they are. */
  readonly files: readonly DesiredFile[] | undefined;
  /** What the original takes from the copies. */
  readonly changes: readonly PlannedFile[];
  /** The files of copies whose text is in the original now, so that they may be replaced. */
  readonly taken: readonly string[];
  readonly notices: readonly Notice[];
}

export interface OwnSkillsPlan {
  readonly skills: readonly MirroredSkill[];
  /** The own skills that must wait until a source's skill of the same name is gone. */
  readonly postponed: readonly string[];
}

export const NO_OWN_SKILLS: OwnSkillsPlan = { skills: [], postponed: [] };

/** Returns a predicate that tells whether a path lies in a copy of one of these own skills. */
export function isInOwnSkill(names: Iterable<string>, ownerOf: OwnerOf): (path: string) => boolean {
  const all = [...names];
  return (path) => {
    const owner = all.length > 0 ? ownerOf(path) : undefined;
    return (
      owner !== undefined && !owner.singleFileOf && all.some((name) => isWithin(name, pathBelow(owner.folder, path)))
    );
  };
}

/** Adds the own skills' copies to what is desired. A source's skill that arrives under such a name gives way in every folder. */
export function withOwnSkills(
  desired: Desired,
  { skills: own }: OwnSkillsPlan,
  lock: Lock,
  ownerOf: OwnerOf,
): { desired: Desired; notices: Notice[] } {
  const mirrored = own.filter(({ name, files }) => (files ? files.length > 0 : lock.originals.has(name)));
  const notices = own.flatMap((skill) => skill.notices);
  if (mirrored.length === 0) return { desired, notices };
  const rivals = mirrored.filter(({ name }) => desired.skills.has(name));
  const isOfRival = isInOwnSkill(
    rivals.map(({ name }) => name),
    ownerOf,
  );
  const files = [
    ...[...desired.files.values()].filter(({ path }) => !isOfRival(path)),
    ...mirrored.flatMap((skill) => skill.files ?? []),
  ];
  const skills = new Map(desired.skills);
  for (const { name, original: path } of rivals) {
    skills.delete(name);
    const hint = 'rename or delete your folder, or keep it by adding the skill to `exclude`.';
    notices.push({
      level: 'error',
      code: 'folder_taken',
      name,
      path,
      message: `not installed, since ${path} is yours`,
      hint,
    });
  }
  const originals = new Map(mirrored.map(({ name, original }) => [name, original]));
  return {
    desired: { ...desired, skills, originals, files: new Map(files.map((file) => [file.path, file])) },
    notices,
  };
}

/** Adds the originals' changes to the plan. They come first, so that a killed run never leaves an edit only in a backup. */
export function withOriginals(
  files: readonly PlannedFile[],
  { skills }: OwnSkillsPlan,
  isInFormerSkill: (path: string) => boolean,
): PlannedFile[] {
  const taken = new Set(skills.flatMap((skill) => skill.taken));
  const changes = skills.flatMap((skill) => skill.changes);
  const changed = new Set(changes.map(({ path }) => path));
  const copies = files
    .filter(({ path }) => !changed.has(path))
    .map((file): PlannedFile => {
      if (taken.has(file.path)) return { ...file, replacesEdit: undefined, isMirrored: true };
      // Once the original is deleted, its copies are all that is left of what the user wrote.
      return file.change && isInFormerSkill(file.path)
        ? { ...file, isMirrored: true, change: { ...file.change, backup: true } }
        : file;
    });
  return [...changes, ...copies];
}

/** Names the own skills that have to wait, because a source's former skill of the same name stays in some folder. */
export function postponedNotices(files: readonly PlannedFile[], { postponed }: OwnSkillsPlan): Notice[] {
  return files.flatMap(({ path, owner, outcome }) => {
    const isInTheWay =
      owner &&
      path === skillFileOf(owner) &&
      postponed.includes(owner.name) &&
      outcome !== 'deleted' &&
      outcome !== 'forgotten';
    const message = `your skill is not given to the other agents, since ${path} is a source's former skill of that name`;
    return isInTheWay
      ? { ...warning('not_mirrored', message, 'rename yours, or delete the other.'), name: owner.name }
      : [];
  });
}

/** Whether a plan turns an installed skill into an own one, or clears the way for one. Another run then mirrors it. */
export function leavesOwnSkills(files: readonly PlannedFile[], { postponed }: OwnSkillsPlan): boolean {
  return files.some(
    ({ path, owner, outcome, isNew }) =>
      path === skillFileOf(owner) &&
      ((outcome === 'forgotten' && !isNew) || (outcome === 'deleted' && postponed.includes(owner?.name ?? ''))),
  );
}
