import { Disk } from '../base/disk.js';
import type { Notice } from '../base/errors.js';
import { installedFiles } from '../installed/files.js';
import { isCommitId } from '../model/commit-id.js';
import { readConfigText } from '../project/config/config.js';
import type { SourceRequest } from '../project/config/types.js';
import { type LoadedProject, loadProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import type { Lock } from '../project/lock/lock.js';
import { checkPersonalPolicy, loadPersonalLayer, readPersonalText } from '../project/personal.js';
import { checkSource } from '../project/policy.js';
import type { SourceAccess } from '../sources/snapshot.js';
import type { PlanOptions } from './options.js';
import { lockedRequests } from './resolve/locked-requests.js';
import { entriesBehindPins, revisionUnderAnotherKey, withPins } from './resolve/pins.js';
import { loadWithPresets, type WithPresets } from './resolve/presets.js';
import { movePresetTags, moveReleaseTags } from './resolve/release-tags.js';
import { lockedRevisions, type RevisionOf } from './resolve/resolve-sources.js';
import { isPresetUpdated, isUpdated, updateRequests } from './resolve/update.js';
import { isUpdateTarget, readUpdateTargets } from './resolve/update-targets.js';
import { checkRequiredInConfig } from './select/required-by-policy.js';
import { stampedProbes } from './stamp.js';

/** What one run is asked to install, and which sources leave their locked commits. */
export interface SyncRequest extends WithPresets {
  readonly requests: readonly SourceRequest[];
  readonly revisionOf: RevisionOf<SourceRequest>;
  /** The skills that move to their newest version while their sources stay. */
  readonly updatedSkills: readonly string[];
  /** The lock's entries that stay although no request uses them now. */
  readonly keptSources: Lock['sources'];
  readonly isConfigEdited: boolean;
  readonly notices: readonly Notice[];
}

/** Refuses a config that its policy forbids. Nothing but the presets has been fetched by then. */
export function checkPolicy(loaded: LoadedProject): void {
  const { requests, policy } = loaded.config;
  for (const { address } of requests) checkSource(address, policy);
  if (policy.require.length > 0) checkRequiredInConfig(loaded, installedFiles(loaded, new Map()));
}

/** The config as it would be without `pins`, and with a default branch in place of each commit that it names. */
function asIfUnpinned(loaded: LoadedProject): LoadedProject {
  const isCommit = ({ ref = '' }: SourceRequest): boolean => isCommitId(ref);
  const requests = loaded.config.requests.map((request) =>
    isCommit(request) ? { ...request, ref: undefined } : request,
  );
  return { ...loaded, config: { ...loaded.config, requests, pins: [] } };
}

/** Finds a request's commit in the lock. A preset's own skills are first installed from the preset's commit. */
function revisionsToKeep({ loaded, presets }: WithPresets): RevisionOf<SourceRequest> {
  const lockedRevisionOf = lockedRevisions(loaded.lock);
  return (request) => lockedRevisionOf(request) ?? (request.preset && revisionUnderAnotherKey(request, presets));
}

/** What a run that updates nothing asks for. */
export function requestAsLocked(current: WithPresets, isConfigEdited: boolean): SyncRequest {
  const { config, lock } = current.loaded;
  const followed = lockedRequests(config, lock);
  return {
    ...current,
    requests: withPins(followed, config),
    revisionOf: revisionsToKeep(current),
    updatedSkills: [],
    keptSources: new Map(entriesBehindPins(followed, config, lock)),
    isConfigEdited,
    notices: [],
  };
}

interface UpdateContext {
  /** Gives the project with another text of its config. */
  reload(configText: string): LoadedProject;
  /** Whether a name that this config lacks is the other layer's to update. */
  isKnownElsewhere(name: string): boolean;
}

/** What an update asks for. */
export async function requestUpdate(
  current: WithPresets,
  { reload, isKnownElsewhere }: UpdateContext,
  options: PlanOptions,
  access: SourceAccess,
): Promise<SyncRequest> {
  const adjusted = (loaded: LoadedProject): LoadedProject => (options.ignoresPins ? asIfUnpinned(loaded) : loaded);
  const before = adjusted(current.loaded);
  const { targets, skills, notices } = readUpdateTargets(
    typeof options.update === 'object' ? options.update : [],
    before,
    isKnownElsewhere,
  );
  const moved = await moveReleaseTags(before, { targets, major: options.major ?? false }, access.network);
  const loaded = moved.configText === before.configText ? before : adjusted(reload(moved.configText));
  const { config, lock } = loaded;
  const followed = updateRequests(config, lock, targets);
  const keptRevisionOf = revisionsToKeep({ ...current, loaded });
  return {
    ...current,
    loaded,
    requests: withPins(followed, config),
    revisionOf: (request) => (isUpdated(request, targets) && !request.isPinned ? undefined : keptRevisionOf(request)),
    updatedSkills: skills,
    keptSources: new Map(entriesBehindPins(followed, config, lock)),
    isConfigEdited: options.editConfig !== undefined || loaded !== before,
    notices: [...notices, ...moved.notices],
  };
}

/** Loads the project under the config that this run is to install, and checks that config against its policy. */
export async function loadRequest(project: Project, options: PlanOptions, access: SourceAccess): Promise<SyncRequest> {
  const { update, major = false, editConfig } = options;
  const disk = new Disk(project.root, stampedProbes(project));
  const text = editConfig?.(() => readConfigText(project, disk)) ?? readConfigText(project, disk);
  const named = typeof update === 'object' ? update : [];
  const moved = update
    ? await movePresetTags({ project, disk, configText: text }, { targets: named, major }, access.network)
    : undefined;
  const configText = moved?.configText ?? text;
  const current = await loadWithPresets(project, access, {
    disk,
    configText,
    isUpdated: (preset) => Boolean(update) && isPresetUpdated(preset, named),
  });
  checkPolicy(current.loaded);
  const personalText = options.check || options.teamOnly ? '' : readPersonalText(project, disk);
  if (personalText !== '') checkPersonalPolicy(personalText, current.loaded);
  if (!moved) return requestAsLocked(current, editConfig !== undefined);

  const reload = (edited: string): LoadedProject =>
    loadProject(project, { disk, configText: edited, presets: current.loaded.presets });
  const isKnownElsewhere = (name: string): boolean =>
    personalText !== '' && isUpdateTarget(name, loadPersonalLayer(current.loaded));
  const request = await requestUpdate(current, { reload, isKnownElsewhere }, options, access);
  return {
    ...request,
    isConfigEdited: request.isConfigEdited || configText !== text,
    notices: [...moved.notices, ...request.notices],
  };
}
