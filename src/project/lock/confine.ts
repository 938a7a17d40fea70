import { unique } from '../../base/collections.js';
import { parentOf, pathProblem } from '../../base/paths.js';
import type { ParsedLock } from './lock.js';

/** The folder among `folders` that holds a path, provided that the rest of the path is safe to write. */
export function containingFolder(path: string, folders: ReadonlySet<string>): string | undefined {
  let folder = parentOf(path);
  while (folder !== '' && !folders.has(folder)) folder = parentOf(folder);
  return folder !== '' && !pathProblem(path.slice(folder.length + 1)) ? folder : undefined;
}

/** Anyone may have written a lock, so whatever it says about paths outside the agents' folders is dropped. */
export function confineLock(lock: ParsedLock, folders: ReadonlySet<string>): { lock: ParsedLock; dropped: string[] } {
  const paths = [...lock.files.keys(), ...lock.bases.keys()];
  const dropped = new Set(paths.filter((path) => containingFolder(path, folders) === undefined));
  const withoutDropped = <T>(byPath: ReadonlyMap<string, T>): ReadonlyMap<string, T> =>
    dropped.size === 0 ? byPath : new Map([...byPath].filter(([path]) => !dropped.has(path)));
  const skills = [...lock.skills].map(
    ([name, skill]) => [name, { ...skill, folders: skill.folders.filter((folder) => folders.has(folder)) }] as const,
  );
  const confined = {
    ...lock,
    skills: new Map(skills),
    files: withoutDropped(lock.files),
    bases: withoutDropped(lock.bases),
    originals: new Map(
      [...lock.originals].filter(([name, path]) => path === `${containingFolder(path, folders)}/${name}`),
    ),
    mirrored: new Map([...lock.mirrored].filter(([path]) => containingFolder(path, folders) !== undefined)),
    conflictSides: lock.conflictSides?.map((side) => confineLock(side, folders).lock),
  };
  return { lock: confined, dropped: unique(dropped) };
}
