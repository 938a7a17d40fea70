import { detectAgents, type Layout, layoutFor, managedFolders } from '../agents/layout.js';
import { findAgent, inTableOrder } from '../agents/table.js';
import { Memo } from '../base/cache/memo.js';
import { Disk } from '../base/disk.js';
import { type Notice, warning } from '../base/errors.js';
import { pathProblem } from '../base/paths.js';
import { firstFew } from '../base/text.js';
import type { SkillInfo } from '../model/skill.js';
import { readConfigText } from './config/config.js';
import type { Config } from './config/types.js';
import { GitIgnores } from './git-ignores.js';
import { nearestProject, type Project, type ProjectOptions, projectInWorkingFolder } from './locate.js';
import { confineLock } from './lock/confine.js';
import type { ParsedLock } from './lock/lock.js';
import { parseLock } from './lock/parse.js';
import { inheritConfig } from './presets/inherit.js';
import { type PresetTexts, presetTextsIn } from './presets/layers.js';
import { type LocalState, parseState, statePath } from './state.js';

/** A project's config, lock and local state, as they were when a command read them. */
export interface LoadedProject {
  readonly project: Project;
  /** Every read goes through `disk`, so that a command can tell later whether anything has changed. */
  readonly disk: Disk;
  readonly config: Config;
  readonly configText: string;
  readonly presets: PresetTexts;
  readonly layout: Layout;
  readonly lock: ParsedLock;
  readonly state: LocalState;
  /** The folders that a sync may have written into. */
  readonly managedFolders: ReadonlySet<string>;
  /** Parsed `SKILL.md` files by hash, or the reason why one cannot be parsed. */
  readonly parsedSkills: Memo<SkillInfo | string>;
  /** Every question about what Git ignores goes through this, as every read goes through `disk`. */
  readonly gitIgnores: GitIgnores;
  /** If this is a personal layer, the project that it lies over, with the lock that its own sync has left. */
  readonly team?: LoadedProject;
  /** Warnings about the config and the lock. */
  readonly notices: readonly Notice[];
}

export interface LoadOptions {
  /** The text to use in place of the config on disk. */
  readonly configText?: string;
  readonly disk?: Disk;
  /** The presets as their repositories have them. The default is the copies in the lock. */
  readonly presets?: PresetTexts;
}

/** The config of a project that asks for nothing, on the built-in registry. */
export const EMPTY_CONFIG = 'skills: []';

export function loadProject(project: Project, options: LoadOptions = {}): LoadedProject {
  const disk = options.disk ?? new Disk(project.root);
  const configText = options.configText ?? readConfigText(project, disk);
  const untrustedLock = parseLock(disk.read(project.lock), project.lock);
  const presets = options.presets ?? presetTextsIn(untrustedLock);
  const config = inheritConfig(project, configText, presets);
  const state = parseState(disk.read(statePath(project)));

  const lockedAgents = inTableOrder(untrustedLock.agents.flatMap((id) => findAgent(id) ?? []));
  const agents =
    config.agents ??
    (lockedAgents.length > 0 ? lockedAgents : detectAgents(disk, project.global).map(({ agent }) => agent));
  const layout = layoutFor(agents, disk, project.global);
  const folders = new Set([
    ...managedFolders(layout, disk),
    ...state.folders.filter((folder) => project.global || !pathProblem(folder)),
  ]);
  const { lock, dropped } = confineLock(untrustedLock, folders);

  const notices = [...config.warnings];
  if (dropped.length > 0) {
    const message = `${project.lock} names paths outside the agents' folders, which are left alone: ${firstFew(dropped)}`;
    notices.push(warning('lock_path_ignored', message));
  }
  if (lock.conflictSides)
    notices.push(
      warning(
        'lock_conflict',
        `${project.lock} has conflict markers; a source on which its two sides disagree moves to its newest commit`,
      ),
    );

  const parsedSkills = new Memo<SkillInfo | string>(project.root, 'parsed');
  return {
    project,
    disk,
    config,
    configText,
    presets,
    layout,
    lock,
    state,
    managedFolders: folders,
    parsedSkills,
    gitIgnores: new GitIgnores(project.root),
    notices,
  };
}

/** Loads the nearest project, or an empty one in the working folder if there is none. */
export function loadNearestOrEmpty(options: ProjectOptions): LoadedProject {
  const project = nearestProject(options);
  return project ? loadProject(project) : loadProject(projectInWorkingFolder(options), { configText: EMPTY_CONFIG });
}
