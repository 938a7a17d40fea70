import { detectAgents, type Layout, layoutFor, managedFolders } from '../agents/layout.js';
import { type Agent, findAgent, inTableOrder } from '../agents/table.js';
import { Memo } from '../base/cache-file.js';
import { Disk } from '../base/disk.js';
import { type Notice, warning } from '../base/errors.js';
import { pathProblem } from '../base/paths.js';
import { someOf } from '../base/text.js';
import type { SkillInfo } from '../model/skill.js';
import { type Config, loadConfig, readConfigText } from '../project/config.js';
import { nearestProject, type Project, projectHere } from '../project/locate.js';
import { confineLock, type FoundLock, parseLock } from '../project/lock.js';
import { parseState, type State, statePath } from '../project/state.js';
import { Blobs, type Network } from '../registry/tree.js';
import type { Inspection } from './inspect.js';
import type { RunOptions } from './options.js';
import { readStamp } from './stamp.js';

/** A project as one run sees it. Every read goes through `disk`, so the run can tell later whether anything changed. */
export interface Session {
  readonly project: Project;
  readonly options: RunOptions;
  readonly disk: Disk;
  readonly config: Config;
  readonly configText: string;
  /** `configText` is about to replace the config on disk. */
  readonly configEdited: boolean;
  readonly layout: Layout;
  readonly lock: FoundLock;
  readonly state: State;
  /** The folders that sync may have written into. */
  readonly managed: ReadonlySet<string>;
  readonly network: Network;
  readonly blobs: Blobs;
  /** Parsed `SKILL.md` files by hash, or why one cannot be parsed. */
  readonly parsed: Memo<SkillInfo | string>;
  readonly inspections: Memo<Inspection>;
  readonly notices: Notice[];
}

/** Gives the text that is to replace the config. `current` reads the one on disk. */
export type EditConfig = (current: () => string) => string;

export function openSession(project: Project, options: RunOptions, edit?: EditConfig): Session {
  const disk = new Disk(project.root, readStamp(project)?.probes);
  const current = (): string => readConfigText(project, disk);
  const text = edit ? edit(current) : current();
  const config = loadConfig(project, disk, text);
  const found = parseLock(disk.read(project.lock), project.lock, disk.isAsEarlier(project.lock));
  const state = parseState(disk.read(statePath(project)));

  const locked = inTableOrder(found.agents.flatMap((id) => findAgent(id) ?? []));
  const agents: readonly Agent[] =
    config.agents ?? (locked.length > 0 ? locked : detectAgents(disk, project.global).map(({ agent }) => agent));
  const layout = layoutFor(agents, disk, project.global);
  const managed = new Set([
    ...managedFolders(layout, disk),
    ...state.folders.filter((folder) => project.global || !pathProblem(folder)),
  ]);
  const { lock, dropped } = confineLock(found, managed);

  const notices = [...config.warnings];
  if (dropped.length > 0)
    notices.push(
      warning(
        'lock_path_ignored',
        `${project.lock} names paths outside the agents' folders, which are left alone: ${someOf(dropped)}`,
      ),
    );
  if (lock.conflicted)
    notices.push(warning('lock_conflict', `${project.lock} has conflict markers, so its sources are resolved again`));
  return {
    project,
    options,
    disk,
    config,
    configText: text,
    configEdited: edit !== undefined,
    layout,
    lock,
    state,
    managed,
    network: { offline: options.offline ?? false, beforePrompt: options.progress?.pause },
    blobs: new Blobs(),
    parsed: new Memo(project.root, 'parsed'),
    inspections: new Memo(project.root, 'inspections'),
    notices,
  };
}

/** The project under the config on disk, which is the one that the lock answers to. Its notices go unheard. */
export function reopenAsLocked({ project, options, blobs }: Session): Session {
  return { ...openSession(project, { offline: options.offline }), blobs };
}

/** The nearest project, or where there is none, an empty one on the built-in registry. */
export function openAnywhere(options: RunOptions): Session {
  const project = nearestProject(options);
  return project ? openSession(project, options) : openSession(projectHere(options), options, () => 'skills: []');
}
