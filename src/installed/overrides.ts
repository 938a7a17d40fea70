import type { Layout } from '../agents/layout.js';
import { AGENTS } from '../agents/table.js';
import { matchesGlob } from '../base/glob.js';
import { isGlob } from '../base/glob-syntax.js';
import { nameOf, pathBelow } from '../base/paths.js';
import type { LockedSkill } from '../project/lock/lock.js';
import { homeOf, type OwnerOf } from './owners.js';

function holds(path: string, entry: string): boolean {
  return (
    `/${path}/`.includes(`/${entry}/`) ||
    (isGlob(entry) && [`**/${entry}`, `**/${entry}/**`].some((glob) => matchesGlob(glob, path)))
  );
}

/** Every folder under which a config may name what now lies in this one. */
export function formerNames(folder: string, layout: Layout): string[] {
  const agents =
    folder === layout.library
      ? [...AGENTS, ...layout.agents]
      : (layout.roots.find((root) => root.path === folder)?.agents ?? []);
  return [folder, ...agents.flatMap((agent) => [agent.folder, ...(agent.formerFolders ?? [])])];
}

/** Whether `custom_overrides` covers a path, by its flat name or by the one that it had in the nested layout. */
export function overrideTest(
  entries: readonly string[],
  layout: Layout,
  ownerOf: OwnerOf,
  skillOf: (name: string) => LockedSkill | undefined,
): (path: string) => boolean {
  if (entries.length === 0) return () => false;
  return (path) => {
    const owner = ownerOf(path);
    const skill = owner?.type === 'skill' ? skillOf(owner.name) : undefined;
    const homes =
      owner && skill ? [owner.name, `${skill.category}/${nameOf(skill.path)}`, `${skill.category}/${owner.name}`] : [];
    const aliases = owner
      ? formerNames(owner.folder, layout).flatMap((folder) => [
          `${folder}/${pathBelow(owner.folder, path)}`,
          ...homes.map((home) => `${folder}/${home}/${pathBelow(homeOf(owner), path)}`),
        ])
      : [path];
    return entries.some((entry) => aliases.some((alias) => holds(alias, entry)));
  };
}
