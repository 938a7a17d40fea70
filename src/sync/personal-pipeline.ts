import { Disk } from '../base/disk.js';
import { type Notice, warning } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import type { Catalog } from '../indexes/catalog.js';
import { basePackPaths } from '../project/base-packs.js';
import type { Pattern } from '../project/config/types.js';
import type { LoadedProject } from '../project/load.js';
import {
  checkPersonalPolicy,
  disabledIn,
  loadPersonalLayer,
  readPersonalText,
  withTeamLock,
} from '../project/personal.js';
import { statePath } from '../project/state.js';
import { type SourceAccess, sourceAccess } from '../sources/snapshot.js';
import { generatePersonalFiles } from './generate/personal/personal.js';
import { planInstallation } from './installation.js';
import type { PlanOptions } from './options.js';
import { finishPlan, type PlannedSync, scanInstallation } from './pipeline.js';
import { requestAsLocked, requestUpdate, type SyncRequest } from './request.js';
import { keyOfOrigin } from './resolve/locked-requests.js';

/** What the personal layer asks for, after all that the team asks for. Whatever the team has locked stays at that commit. */
async function loadPersonalRequest(
  team: LoadedProject,
  options: PlanOptions,
  access: SourceAccess,
): Promise<SyncRequest> {
  const disk = new Disk(team.project.root);
  const onDisk = readPersonalText(team.project, disk);
  const text = options.removesPersonal ? '' : (options.editPersonal?.(onDisk) ?? onDisk);
  checkPersonalPolicy(text, team);
  const load = (configText: string): LoadedProject => loadPersonalLayer(team, { disk, configText });
  // The team's pins say nothing about a source that one person has added.
  const withoutTeamPins = (loaded: LoadedProject): LoadedProject =>
    withTeamLock({ ...loaded, config: { ...loaded.config, pins: [] } });
  const current = { loaded: withoutTeamPins(load(text)), presets: new Map() };
  const own = options.update
    ? await requestUpdate(
        current,
        { reload: (edited) => withoutTeamPins(load(edited)), isKnownElsewhere: () => true },
        options,
        access,
      )
    : requestAsLocked(current, false);

  const loaded = load(own.loaded.configText);
  const { config, layout } = loaded;
  const needsTeamSources = own.requests.length > 0 || layout.agents.length > team.layout.agents.length;
  const ofTeam = requestAsLocked({ loaded: team, presets: team.lock.presets }, false);
  const combined = {
    ...config,
    requests: needsTeamSources ? [...team.config.requests, ...config.requests] : [],
    pins: needsTeamSources ? config.pins : [],
    mirror: config.mirror && !options.removesPersonal,
  };
  return {
    ...own,
    loaded: { ...loaded, config: combined },
    requests: needsTeamSources ? [...ofTeam.requests, ...own.requests] : [],
    revisionOf: (request) =>
      (request.isPersonal && !team.lock.sources.has(keyOfOrigin(request)) ? own : ofTeam).revisionOf(request),
    updatedSkills: own.updatedSkills.filter((name) => !team.lock.skills.has(name)),
    isConfigEdited: !options.removesPersonal && loaded.configText !== onDisk,
  };
}

/** A layer that has no config and nothing installed leaves no records behind. */
function withoutRecords(planned: PlannedSync): PlannedSync {
  const { plan, loaded } = planned;
  const { project, disk } = loaded;
  const paths = [project.lock, ...Object.values(basePackPaths(project)), statePath(project)];
  const isWritten = (path: string): boolean => plan.transaction.journal.some((change) => change.path === path);
  const records = paths
    .filter((path) => disk.kind(path) !== 'missing' || isWritten(path))
    .map((path) => ({ path, bytes: null }));
  return { ...planned, plan: { ...plan, transaction: { ...plan.transaction, records } } };
}

function unusedSwitchNotices(disabled: readonly Pattern[], { skills }: Catalog, { lock }: LoadedProject): Notice[] {
  const names = [...skills.map(({ name }) => name), ...lock.skills.keys()];
  return disabled
    .filter(({ text }) => !names.includes(text))
    .map(({ text, where }) =>
      warning(
        'switch_unused',
        `${where}: no skill of this project is called "${text}"`,
        `${didYouMean(text, names)}\`skills enable ${text}\` takes it off the list.`,
      ),
    );
}

/** Works out what a sync would do in one person's layer. It goes through the same stages, but generates no index. */
export async function planPersonal(team: LoadedProject, options: PlanOptions): Promise<PlannedSync> {
  const access = sourceAccess(options);
  const request = await loadPersonalRequest(team, options, access);
  const { loaded } = request;
  const { project, disk, configText } = loaded;
  const installation = await planInstallation(request, options, access);
  const { lock, files } = installation;
  const scanned = scanInstallation(
    { ...installation, lock: withTeamLock({ ...loaded, lock: { ...lock, registered: [] } }).lock },
    loaded,
  );
  const hasConfig = request.isConfigEdited || disk.kind(project.config) !== 'missing';
  const disabled = disabledIn(configText, project);
  const generated = await generatePersonalFiles(
    {
      lock,
      files,
      hasConfig,
      catalog: scanned.catalog,
      disabled: new Set(disabled.map(({ text }) => text)),
      enabling: options.enabling ?? [],
    },
    { ...loaded, team },
  );
  const planned = await finishPlan(
    request,
    installation,
    {
      scanned,
      generated,
      notices: [
        ...generated.notices,
        ...(options.removesPersonal ? [] : unusedSwitchNotices(disabled, scanned.catalog, team)),
      ],
    },
    options,
    access,
  );
  const isEmpty = lock.files.size + lock.bases.size + generated.hashes.size === 0;
  return isEmpty && !request.isConfigEdited ? withoutRecords(planned) : planned;
}
