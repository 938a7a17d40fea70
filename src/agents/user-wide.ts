import { isAbsolute } from 'node:path';
import type { Disk } from '../base/disk.js';
import { isWithin, joinPath, pathBelow, portablePath } from '../base/paths.js';
import { homeFolder } from '../base/user-folders.js';
import type { Agent, FolderVariable } from './table.js';

/** A shell leaves a quoted `~` as it is, and a folder of that name is never what the user meant. */
function withHome(path: string): string {
  return path.replace(/^~(?=[\\/]|$)/, () => homeFolder(path));
}

/** The agent's first variable that is set. The XDG specification says to ignore a relative path. */
function variableInUse({ folderVariables = [] }: Agent, disk: Disk): (FolderVariable & { value: string }) | undefined {
  return folderVariables
    .map((variable) => ({ ...variable, value: withHome(disk.variable(variable.name) ?? '') }))
    .find(({ name, value }) => (name.startsWith('XDG_') ? isAbsolute(value) : value !== ''));
}

/**
 * Where one of an agent's user-wide paths is now, given that a variable may have moved it.
 * `usualPath` is relative to the home folder. A moved path is relative to the root of `disk`.
 */
export function movedUserPath(agent: Agent, usualPath: string, disk: Disk): string | undefined {
  const variable = variableInUse(agent, disk);
  if (!variable || !isWithin(variable.replaces, usualPath)) return undefined;
  return joinPath(portablePath(disk.root, variable.value), pathBelow(variable.replaces, usualPath));
}

/** An agent's user-wide skills folder, relative to the home folder, which is the root of `home`. */
export function userFolderOf(agent: Agent, home: Disk): string | undefined {
  return agent.userFolder && (movedUserPath(agent, agent.userFolder, home) ?? agent.userFolder);
}

/** Whether an agent that has a user-wide folder of its own also reads `~/.agents/skills`. */
export function readsSharedUserFolder(agent: Agent, home: Disk): boolean {
  const { readsSharedUserWide } = agent;
  return readsSharedUserWide === 'always' || (readsSharedUserWide === 'unless-moved' && !variableInUse(agent, home));
}
