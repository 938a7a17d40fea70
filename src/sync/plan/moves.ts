import { groupBy } from '../../base/collections.js';
import { pathBelow } from '../../base/paths.js';
import { formerNames } from '../../installed/overrides.js';
import { homeOf } from '../../installed/owners.js';
import { SKILL_FILE } from '../../model/skill.js';
import { type Lock, lockedIdentity } from '../../project/lock/lock.js';
import type { Ownership } from '../ownership.js';
import type { Desired } from '../render/render.js';
import type { Session } from '../session.js';

/** A copy of a skill in a folder where it no longer belongs. */
export interface FormerHome {
  readonly home: string;
  /** The skills folder that it lies in. */
  readonly folder: string;
  /** The name that the skill has now. */
  readonly name: string;
}

/** The installed copies of skills that change tier, name or agent folder. */
export function formerHomes(desired: Desired, { written, ownerOf }: Ownership, lock: Lock): FormerHome[] {
  const unwanted = [...written.keys()].filter((path) => !desired.files.has(path) && path.endsWith(SKILL_FILE));
  if (unwanted.length === 0) return [];
  const names = new Map([...desired.skills].map(([name, skill]) => [lockedIdentity(skill), name]));
  return unwanted.flatMap((path) => {
    const owner = ownerOf(path);
    if (!owner || path !== `${homeOf(owner)}/${SKILL_FILE}`) return [];
    const locked = lock.skills.get(owner.name);
    return {
      home: homeOf(owner),
      folder: owner.folder,
      name: (locked && names.get(lockedIdentity(locked))) ?? owner.name,
    };
  });
}

/**
 * Where the user's edits, overrides and added files go when their skill moves: new path to old.
 * `twins` are further copies of a moving file, which can go once it has arrived.
 */
export function planMoves(
  homes: readonly FormerHome[],
  desired: Desired,
  { written, isOverridden }: Ownership,
  { disk, layout }: Session,
): { moves: Map<string, string>; twins: Map<string, string> } {
  const moves = new Map<string, string>();
  const twins = new Map<string, string>();
  const hashOf = (path: string): string | undefined => {
    const file = disk.fileWithoutLinks(path);
    return typeof file === 'string' ? undefined : file.hash;
  };
  for (const [name, former] of groupBy(homes, (home) => home.name)) {
    const folders = desired.skills.get(name)?.folders ?? [];
    for (const { home, folder: oldFolder } of former.filter(
      (old) => folders.length > 0 && disk.obstacle(old.home) === undefined,
    )) {
      const related = folders.filter(
        (folder) => oldFolder === layout.library || formerNames(folder, layout).includes(oldFolder),
      );
      const targets =
        related.length > 0 ? related : folders.filter((folder) => disk.kind(`${folder}/${name}`) === 'missing');
      for (const from of disk.filesBelow(home).filter((path) => !desired.files.has(path))) {
        const hash = hashOf(from);
        for (const to of hash ? targets.map((folder) => `${folder}/${name}/${pathBelow(home, from)}`) : []) {
          if (written.get(from)?.hashes.includes(hash ?? '') && !isOverridden(to)) continue;
          if (!moves.has(to) && disk.fileWithoutLinks(to) === 'missing') moves.set(to, from);
          else if (hashOf(moves.get(to) ?? to) === hash) twins.set(from, to);
        }
      }
    }
  }
  return { moves, twins };
}
