import { AGENTS } from '../agents/table.js';
import { memoized } from '../base/collections.js';
import { SKILL_FILE } from '../model/skill.js';
import type { LoadedProject } from '../project/load.js';
import { folderOf } from '../project/lock/lock.js';

/** What an installed file is a part of. */
export interface Owner {
  readonly type: 'skill' | 'workflow' | 'subagent';
  /** For a category's shared references, the category. */
  readonly name: string;
  /** The agent's folder that holds it. */
  readonly folder: string;
}

export type OwnerOf = (path: string) => Owner | undefined;

/** Reads the owner off a path, which works for files that the sources no longer have. */
export function ownersIn({
  managedFolders: managed,
  layout,
  disk,
}: Pick<LoadedProject, 'managedFolders' | 'layout' | 'disk'>): OwnerOf {
  const prompts = new Map<string, Owner['type']>();
  for (const agent of AGENTS) {
    for (const [type, files] of [
      ['workflow', agent.workflows],
      ['subagent', agent.subagents],
    ] as const) {
      if (files) prompts.set(layout.agents.includes(agent) ? disk.realPath(files.folder) : files.folder, type);
    }
  }
  return memoized((path) => {
    const folder = folderOf(path, managed);
    if (folder === undefined) return undefined;
    const type = prompts.get(folder) ?? 'skill';
    const end = path.indexOf(type === 'skill' ? '/' : '.', folder.length + 1);
    return { type, folder, name: path.slice(folder.length + 1, end === -1 ? undefined : end) };
  });
}

/** The folder of a skill's copy. */
export function homeOf({ folder, name }: Owner): string {
  return `${folder}/${name}`;
}

/** The `SKILL.md` of an owner that is a skill. */
export function skillFileOf(owner: Owner | undefined): string | undefined {
  return owner?.type === 'skill' ? `${homeOf(owner)}/${SKILL_FILE}` : undefined;
}
