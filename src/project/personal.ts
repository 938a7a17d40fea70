import { type Layout, managedFolders, realProjectPath, type SkillsFolder } from '../agents/layout.js';
import { type Agent, SHARED_FOLDER } from '../agents/table.js';
import { Memo } from '../base/cache/memo.js';
import { Disk } from '../base/disk.js';
import { nameOf, pathProblem } from '../base/paths.js';
import { configFolderOf, readConfigText, readPatterns, readSettings } from './config/config.js';
import { readConfigFile } from './config/file.js';
import { personalSchema } from './config/schema.js';
import type { Config, Pattern } from './config/types.js';
import { GitIgnores } from './git-ignores.js';
import type { LoadedProject, LoadOptions } from './load.js';
import { type Project, personalLayerOf } from './locate.js';
import { confineLock } from './lock/confine.js';
import { type Lock, NO_LOCK } from './lock/lock.js';
import { parseLockCopy } from './lock/parse.js';
import { checkSource, requirementRefusal } from './policy.js';
import { parseState, statePath } from './state.js';

// The personal layer is a second, small setup in the same folders as the project's. It has a config, a lock and a local
// state of its own, so nothing that it holds has to be taken out of the files that the team shares.

/** The text of the personal config, which is empty if there is none. */
export function readPersonalText(project: Project, disk: Disk): string {
  const layer = personalLayerOf(project);
  return project.global || disk.kind(layer.config) === 'missing' ? '' : readConfigText(layer, disk);
}

/** Whether the user has a personal config here, or had one whose files may still be installed. */
export function hasPersonalLayer(project: Project, disk: Disk): boolean {
  const layer = personalLayerOf(project);
  return !project.global && [layer.config, statePath(layer)].some((path) => disk.kind(path) !== 'missing');
}

export function readPersonalLock(project: Project, disk: Disk): Lock | undefined {
  return project.global ? undefined : parseLockCopy(disk.read(personalLayerOf(project).lock));
}

export function disabledIn(text: string, project: Project): Pattern[] {
  const file = readConfigFile(text, personalLayerOf(project).config, personalSchema);
  // Installed skills have one namespace, so `category/name` means that name.
  return readPatterns(file, file.raw.disabled, 'disabled').map(({ text, where }) => ({ text: nameOf(text), where }));
}

/** The skills that the user has switched off. A switch does not count for a skill that a policy requires. */
export function readDisabled({
  project,
  disk,
  config,
}: Pick<LoadedProject, 'project' | 'disk' | 'config'>): Set<string> {
  const text = readPersonalText(project, disk);
  const names = text === '' ? [] : disabledIn(text, project).map((pattern) => pattern.text);
  return new Set(names.filter((name) => !config.policy.require.some((rule) => rule.text === name)));
}

/** Reads a personal config. Its requests are only its own, and all that it cannot set is as the project has it. */
export function personalConfig(text: string, { project, config, lock, layout }: LoadedProject): Config {
  const file = readConfigFile(text, personalLayerOf(project).config, personalSchema);
  const own = readSettings(file, configFolderOf(project), config.registry.address);
  // A personal skill is never deferred, since no index would lead to it. The team's deferred skills stay deferred.
  const deferred = [...lock.skills].filter(([, { folders }]) => folders.includes(layout.deferredFolder));
  return {
    ...config,
    agents: own.agents,
    requests: own.requests.map((request) => ({ ...request, isPersonal: true })),
    disabledCategories: [
      ...config.disabledCategories.filter((name) => !own.requests.some((request) => request.name === name)),
      ...own.disabledCategories,
    ],
    allowHidden: [...config.allowHidden, ...own.allowHidden],
    context: {
      budget: undefined,
      always: [],
      deferred: deferred.map(([name]) => ({ text: name, where: project.lock })),
    },
    overrides: [],
    prune: true,
    gitignore: false,
    warnings: own.warnings,
  };
}

/** Refuses a personal config that the project's policy forbids. */
export function checkPersonalPolicy(text: string, team: LoadedProject): void {
  const { policy, requests } = personalConfig(text, team);
  for (const { address } of requests) checkSource(address, policy);
  for (const { text: name } of disabledIn(text, team.project)) {
    const rule = policy.require.find((required) => required.text === name);
    if (rule)
      throw requirementRefusal(
        rule,
        `${personalLayerOf(team.project).config} switches it off`,
        `leave it on, or switch it on with \`skills enable ${name}\``,
      );
  }
}

/** Adds agents to a layout. The team's agents keep their folders, and a further agent reads one of those if it can. */
function withAgents(layout: Layout, agents: readonly Agent[], disk: Disk): Layout {
  const further = agents.filter(({ id }) => !layout.agents.some((agent) => agent.id === id));
  const ownFolderOf = (agent: Agent): string => realProjectPath(disk, agent.folder, false);
  const shared = disk.realPath(SHARED_FOLDER);
  const usesShared = [...layout.roots.map(({ path }) => path), ...further.map(ownFolderOf)].includes(shared);
  const readers = new Map(layout.roots.map((root) => [root.path, root.agents]));
  for (const agent of further) {
    const folder = usesShared && agent.readsShared ? shared : ownFolderOf(agent);
    readers.set(folder, [...(readers.get(folder) ?? []), agent]);
  }
  const roots = Array.from(readers, ([path, ofFolder]): SkillsFolder => ({ path, agents: ofFolder }));
  return { ...layout, agents: [...layout.agents, ...further], roots };
}

export function loadPersonalLayer(
  team: LoadedProject,
  { disk = new Disk(team.project.root), ...options }: LoadOptions = {},
): LoadedProject {
  const project = personalLayerOf(team.project);
  const configText = options.configText ?? readPersonalText(project, disk);
  const config = personalConfig(configText, team);
  const layout = withAgents(team.layout, config.agents ?? [], disk);
  const state = parseState(disk.read(statePath(project)));
  const folders = new Set([...managedFolders(layout, disk), ...state.folders.filter((folder) => !pathProblem(folder))]);
  return {
    project,
    team,
    disk,
    config,
    configText,
    presets: new Map(),
    layout,
    lock: confineLock(readPersonalLock(project, disk) ?? NO_LOCK, folders).lock,
    state,
    managedFolders: folders,
    parsedSkills: new Memo(project.root, 'personal-parsed'),
    gitIgnores: new GitIgnores(project.root),
    notices: config.warnings,
  };
}

function overlaid(personal: Lock, team: Lock): Lock {
  return {
    ...team,
    sources: new Map([...personal.sources, ...team.sources]),
    categories: new Map([...personal.categories, ...team.categories]),
    skills: new Map([...personal.skills, ...team.skills]),
    files: new Map([...personal.files, ...team.files]),
  };
}

/**
 * Lays the team's lock over a personal layer's lock, so that the team's commits and names win. A project that is not a
 * personal layer is returned as it is.
 */
export function withTeamLock(loaded: LoadedProject): LoadedProject {
  return loaded.team ? { ...loaded, lock: overlaid(loaded.lock, loaded.team.lock) } : loaded;
}

/** A project whose lock also says where the personal skills came from. It is for commands that write nothing. */
export function withPersonalLock(loaded: LoadedProject): LoadedProject {
  const personal = readPersonalLock(loaded.project, loaded.disk);
  return personal ? { ...loaded, lock: overlaid(personal, loaded.lock) } : loaded;
}
