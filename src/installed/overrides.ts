import type { Layout } from '../agents/layout.js';
import { AGENTS } from '../agents/table.js';
import { matchesGlob } from '../base/glob.js';
import { isGlob } from '../base/glob-syntax.js';
import { nameOf, pathBelow } from '../base/paths.js';
import type { LockedSkill } from '../project/lock/lock.js';
import { type OwnerOf, skillFolderOf } from './owners.js';

function entryCovers(entry: string, path: string): boolean {
  if (`/${path}/`.includes(`/${entry}/`)) return true;
  return isGlob(entry) && [`**/${entry}`, `**/${entry}/**`].some((glob) => matchesGlob(glob, path));
}

/** A skills folder, and every other folder in which its skills may have been when the config was written. */
export function folderAliases(folder: string, layout: Layout): string[] {
  const agents =
    folder === layout.deferredFolder
      ? [...AGENTS, ...layout.agents]
      : (layout.roots.find((root) => root.path === folder)?.agents ?? []);
  return [folder, ...agents.flatMap((agent) => [agent.folder, ...(agent.formerFolders ?? [])])];
}

/** Makes the test of whether `custom_overrides` covers a path, as it is now or as it was in a nested layout. */
export function overrideTest(
  entries: readonly string[],
  layout: Layout,
  ownerOf: OwnerOf,
  skillNamed: (name: string) => LockedSkill | undefined,
): (path: string) => boolean {
  if (entries.length === 0) return () => false;
  const aliasesOf = (path: string): string[] => {
    const owner = ownerOf(path);
    if (!owner) return [path];
    const skill = owner.singleFileOf ? undefined : skillNamed(owner.name);
    const nestedNames = skill ? [nameOf(skill.path), owner.name].map((name) => `${skill.category}/${name}`) : [];
    return folderAliases(owner.folder, layout).flatMap((folder) => [
      `${folder}/${pathBelow(owner.folder, path)}`,
      ...nestedNames.map((name) => `${folder}/${name}/${pathBelow(skillFolderOf(owner), path)}`),
    ]);
  };
  return (path) => aliasesOf(path).some((alias) => entries.some((entry) => entryCovers(entry, alias)));
}
