import { groupBy, unique } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { SkillsError } from '../base/errors.js';
import { leavesRoot, pathProblem } from '../base/paths.js';
import type { ArtifactKind } from '../model/artifact.js';
import { agentFormatsOf } from './destinations.js';
import { AGENTS, type Agent, DEFERRED_FOLDER, findAgent, SHARED_FOLDER } from './table.js';
import { movedUserPath, readsSharedUserFolder, userFolderOf } from './user-wide.js';

/** A skills folder, with links resolved, and the chosen agents that read it. */
export interface SkillsFolder {
  readonly path: string;
  readonly agents: readonly Agent[];
}

/** Where things go for the chosen agents. */
export interface Layout {
  readonly agents: readonly Agent[];
  readonly roots: readonly SkillsFolder[];
  /** The skills folder that the router names. */
  readonly primary: string;
  /** Where deferred skills go. */
  readonly deferredFolder: string;
  /** Whether this is the user-wide install, which has no router or bridges. */
  readonly global: boolean;
}

export function detectAgents(disk: Disk, global: boolean): { agent: Agent; sign: string }[] {
  const found = AGENTS.flatMap((agent) => {
    const sign = agent.signs.find((path) => disk.kind(path) !== 'missing');
    return sign && (!global || agent.userFolder) ? [{ agent, sign }] : [];
  });
  return found.length > 0
    ? found
    : [{ agent: findAgent('universal') as Agent, sign: 'no agent was found, and many read .agents/skills' }];
}

/** An agent's folders for workflows and sub-agents, in a project or user-wide, each with the kind that it holds. */
export function formatFoldersOf(agent: Agent, disk: Disk, global: boolean): { kind: ArtifactKind; folder: string }[] {
  return agentFormatsOf(agent).flatMap(({ kind, format }) => {
    const folder = global
      ? format.userFolder && (movedUserPath(agent, format.userFolder, disk) ?? format.userFolder)
      : format.folder;
    return folder === undefined ? [] : { kind, folder };
  });
}

/** Resolves the links in a path. In a project they must stay inside it, and in the home folder they may lead anywhere. */
export function realProjectPath(disk: Disk, path: string, global: boolean): string {
  const real = disk.realPath(path);
  if (global || !(leavesRoot(real) || pathProblem(real))) return real;
  const message = `${path} leads through a link to ${disk.absolute(real)}, where sync does not write`;
  throw new SkillsError('path_unsafe', message, 'make it a real file or folder, or link it to one inside the project.');
}

export function layoutFor(agents: readonly Agent[], disk: Disk, global: boolean): Layout {
  const folderOf = (agent: Agent): string => {
    const folder = global ? userFolderOf(agent, disk) : agent.folder;
    if (folder === undefined)
      throw new SkillsError('config_invalid', `${agent.id} has no user-wide skills folder`, 'remove it from `agents`.');
    return realProjectPath(disk, folder, global);
  };
  const sharedPath = disk.realPath(SHARED_FOLDER);
  const usesSharedFolder = agents.some((agent) => folderOf(agent) === sharedPath);
  const readsShared = (agent: Agent): boolean =>
    global ? readsSharedUserFolder(agent, disk) : agent.readsShared === true;
  const groups = groupBy(agents, (agent) => (usesSharedFolder && readsShared(agent) ? sharedPath : folderOf(agent)));
  const roots = [...groups].map(([path, readers]) => ({ path, agents: readers }));
  return {
    agents,
    roots,
    primary: usesSharedFolder ? sharedPath : (roots[0]?.path ?? sharedPath),
    deferredFolder: disk.realPath(DEFERRED_FOLDER),
    global,
  };
}

/** Every folder in which a lock may list files: those of the known agents and of this layout. */
export function managedFolders(layout: Layout, disk: Disk): Set<string> {
  const promptFoldersOf = (agent: Agent): string[] =>
    formatFoldersOf(agent, disk, layout.global).map(({ folder }) => folder);
  const known = unique([...AGENTS, ...layout.agents]).flatMap((agent) => [
    layout.global ? userFolderOf(agent, disk) : agent.folder,
    ...promptFoldersOf(agent),
  ]);
  const resolved = [
    layout.deferredFolder,
    ...layout.roots.map((root) => root.path),
    ...layout.agents.flatMap(promptFoldersOf).map((folder) => disk.realPath(folder)),
  ];
  return new Set([
    DEFERRED_FOLDER,
    ...known.flatMap((folder) => folder ?? []),
    ...resolved.filter((folder) => layout.global || !pathProblem(folder)),
  ]);
}
