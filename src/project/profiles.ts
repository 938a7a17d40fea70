import { formatFoldersOf, type Layout, managedFolders } from '../agents/layout.js';
import { findAgent } from '../agents/table.js';
import { userFolderOf } from '../agents/user-wide.js';
import type { Disk } from '../base/disk.js';
import type { LoadedProject } from './load.js';

// A variable such as CLAUDE_CONFIG_DIR gives an agent several profiles on one machine. They share the user-wide config.
// A sync installs into the profile that the variable names now, and leaves the others as they are.

/** The user-wide folders that a variable may move, where they are now. */
export function profileFolders({ agents, global }: Layout, disk: Disk): string[] {
  return agents
    .filter(({ folderVariables }) => global && folderVariables)
    .flatMap((agent) =>
      [userFolderOf(agent, disk) ?? [], formatFoldersOf(agent, disk, true).map(({ folder }) => folder)].flat(),
    )
    .filter((folder) => !folder.startsWith('.agents/'))
    .map((folder) => disk.realPath(folder));
}

/** The folders of the other profiles that a sync has installed into. */
export function otherProfileFolders({
  layout,
  disk,
  state,
  lock,
}: Pick<LoadedProject, 'layout' | 'disk' | 'state' | 'lock'>): string[] {
  if (!layout.global) return [];
  const current = new Set([...managedFolders(layout, disk)].flatMap((folder) => [folder, disk.realPath(folder)]));
  // Release 0.1.0 did not record profiles. So a recorded folder that no agent uses now is taken for another profile's,
  // unless the lock has a custom agent, whose folder it may have been.
  const hadCustomAgent = lock.agents.some((id) => !findAgent(id));
  return state.folders.filter((folder) => !current.has(folder) && (state.profiles.includes(folder) || !hadCustomAgent));
}
