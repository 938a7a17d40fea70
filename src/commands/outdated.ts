import { groupBy, sortBy, unique } from '../base/collections.js';
import { type Notice, SkillsError, warning } from '../base/errors.js';
import { isWithin } from '../base/paths.js';
import { ownersIn } from '../installed/owners.js';
import { isCommitId } from '../model/commit-id.js';
import { configFolderOf } from '../project/config/config.js';
import { readConfigFile } from '../project/config/file.js';
import type { SourceRequest } from '../project/config/types.js';
import type { LoadedProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import { type Lock, parseSourceKey, versionOf } from '../project/lock/lock.js';
import { pinnableNamesOf } from '../project/lock/request-of.js';
import { presetsNamedIn } from '../project/presets/layers.js';
import { isPackageAddress } from '../sources/packages/name.js';
import { newerReleases } from '../sources/releases.js';
import { type SourceAccess, sourceAccess } from '../sources/snapshot.js';
import type { PlanOptions, RunOptions } from '../sync/options.js';
import type { SyncPlan } from '../sync/plan/sync-plan.js';
import { checkPolicy } from '../sync/request.js';
import { pinOn } from '../sync/resolve/pins.js';
import { loadWithPresets } from '../sync/resolve/presets.js';
import { movePresetTags, refsOf } from '../sync/resolve/release-tags.js';
import { isSeparateKey } from '../sync/separate-commits.js';
import { runSync } from '../sync/sync.js';

export interface OutdatedRow {
  /** A category of the registry, a source, a plugin in another repository, `workflows`, a pin or a preset. */
  readonly name: string;
  readonly current: string | null;
  /** What `update` would move to. */
  readonly wanted: string | null;
  /** What `update --major` would move to. */
  readonly latest: string | null;
  /** What `update` would add, change or remove. */
  readonly skills: readonly string[];
  /** Whether a pin holds this row's skills. `latest` and `skills` are then what `update` would bring without the pin. */
  readonly pinned?: boolean;
  /** Whether `name` is a preset. */
  readonly preset?: boolean;
}

function versionLabel(lock: Pick<Lock, 'sources'>, key: string | undefined): string | null {
  return versionOf(lock, key) ?? lock.sources.get(key ?? '')?.digest?.slice(0, 14) ?? null;
}

/** The row that an artifact belongs to: that of its source if the config lists one, and otherwise its category's. */
function rowNameOf(name: string, { lockBefore, lockAfter }: SyncPlan, requests: readonly SourceRequest[]): string {
  const skill = lockAfter.skills.get(name) ?? lockBefore.skills.get(name);
  const sourceId = parseSourceKey(skill?.source ?? '').id;
  const source = requests.find(({ kind, address }) => kind === 'source' && address.id === sourceId);
  return source?.name ?? skill?.plugin ?? skill?.category ?? name;
}

/** `all` names every artifact in the old lock or the new one, and `changed` those whose files differ between them. */
function namesIn(
  { lockBefore: before, lockAfter: after }: SyncPlan,
  loaded: LoadedProject,
): { all: string[]; changed: Set<string> } {
  const ownerOf = ownersIn(loaded);
  const changedPaths = unique([...before.files.keys(), ...after.files.keys()]).filter(
    (path) => before.files.get(path) !== after.files.get(path),
  );
  const isOwnSkill = (name: string): boolean =>
    [before, after].some(({ originals }) => [...originals.keys()].some((own) => isWithin(name, own)));
  const changed = new Set(
    changedPaths.flatMap((path) => ownerOf(path)?.name ?? []).filter((name) => !isOwnSkill(name)),
  );
  return { all: unique([...before.skills.keys(), ...after.skills.keys(), ...changed]), changed };
}

/** The lock's key for the source of some artifacts. The key of a pinned or separately updated skill is the last choice. */
function keyIn(lock: Lock, members: readonly string[]): string | undefined {
  const keys = members.flatMap((member) => lock.skills.get(member)?.source ?? []);
  return keys.find((key) => !isSeparateKey(key)) ?? keys[0];
}

/** The rows for categories and sources. A branch that moved without touching a category leaves that category current. */
async function sourceRows(plan: SyncPlan, loaded: LoadedProject, { network }: SourceAccess): Promise<OutdatedRow[]> {
  const { lockBefore: before, lockAfter: after } = plan;
  const { config } = loaded;
  const movable = config.requests.filter(
    (request) => request.ref !== undefined && !request.preset && !pinOn(request, config),
  );
  const refsBySource = await refsOf(movable, loaded.disk, network);
  const { all, changed } = namesIn(plan, loaded);
  return [...groupBy(all, (name) => rowNameOf(name, plan, config.requests))].flatMap(([name, members]) => {
    const [keyBefore, keyAfter] = [keyIn(before, members), keyIn(after, members)];
    const [current, wanted] = [versionLabel(before, keyBefore), versionLabel(after, keyAfter)];
    const request = movable.find((candidate) => candidate.name === name);
    const refs = request && refsBySource.get(request.address.location);
    const latest = (refs && newerReleases(request.ref ?? '', refs).latest) || wanted;
    const skills = members.filter((member) => changed.has(member)).sort();
    const hasTagMoved = parseSourceKey(keyBefore ?? '').ref !== parseSourceKey(keyAfter ?? '').ref;
    const isUpgradedPackage = isPackageAddress(name) && current !== wanted;
    return skills.length > 0 || hasTagMoved || isUpgradedPackage || latest !== wanted
      ? { name, current, wanted, latest, skills }
      : [];
  });
}

/** Plans an update without the pins. A pin is behind if that would change one of the skills which it holds. */
async function pinRows(updated: SyncPlan, loaded: LoadedProject, options: PlanOptions): Promise<OutdatedRow[]> {
  const { config, project } = loaded;
  const atCommits = config.requests.filter(({ ref = '' }) => isCommitId(ref));
  const names = unique([...config.pins, ...atCommits].map(({ name }) => name));
  if (names.length === 0) return [];
  const released = {
    ...(await runSync(project, { ...options, ignoresPins: true })).plan,
    lockBefore: updated.lockAfter,
  };
  const { lockBefore: withPins, lockAfter: withoutPins } = released;
  const { all, changed } = namesIn(released, loaded);
  // A skill belongs to the narrowest pin that covers it.
  const pinOf = (name: string): string | undefined => {
    const lock = withPins.skills.has(name) ? withPins : withoutPins;
    return pinnableNamesOf(name, config.requests, lock).find((candidate) => names.includes(candidate));
  };
  return [...groupBy(all, pinOf)].flatMap(([name, members]) => {
    const skills = members.filter((member) => changed.has(member)).sort();
    const current = versionLabel(withPins, keyIn(withPins, members));
    if (name === undefined || skills.length === 0) return [];
    return {
      name,
      current,
      wanted: current,
      latest: versionLabel(withoutPins, keyIn(withoutPins, members)),
      skills,
      pinned: true,
    };
  });
}

/** The presets that the project names, and that have a newer release or other settings than the lock has. */
async function presetRows(loaded: LoadedProject, access: SourceAccess): Promise<OutdatedRow[]> {
  const { project, disk, config, lock } = loaded;
  if (config.presets.length === 0) return [];
  const moved = async (major: boolean): Promise<string> =>
    (await movePresetTags(loaded, { targets: [], major }, access.network)).configText;
  const next = await loadWithPresets(project, access, { disk, configText: await moved(false), isUpdated: () => true });
  const latest = presetsNamedIn(readConfigFile(await moved(true), project.config), configFolderOf(project));
  const own = presetsNamedIn(readConfigFile(loaded.configText, project.config), configFolderOf(project));
  return next.loaded.config.presets.flatMap(({ key, label, ref }): OutdatedRow[] => {
    const keyBefore = config.presets.find((preset) => preset.label === label)?.key ?? '';
    const [current, wanted] = [
      versionLabel({ sources: lock.presets }, keyBefore),
      versionLabel({ sources: next.presets }, key),
    ];
    const latestRef = latest.find((preset) => preset.label === label)?.ref ?? ref;
    const hasMoved = key !== keyBefore && own.some((preset) => preset.label === label);
    const hasChanged =
      JSON.stringify(lock.presets.get(keyBefore)?.settings) !== JSON.stringify(next.presets.get(key)?.settings);
    const row = {
      name: label,
      current,
      wanted,
      latest: latestRef === ref ? wanted : (latestRef ?? null),
      skills: [],
      preset: true,
    };
    return hasMoved || hasChanged || latestRef !== ref ? [row] : [];
  });
}

/** Plans an update, and writes nothing. */
export async function outdated(
  project: Project,
  given: RunOptions,
): Promise<{ rows: OutdatedRow[]; notices: Notice[] }> {
  const options = { ...given, update: true, dryRun: true, teamOnly: true };
  const access = sourceAccess(options);
  const { loaded } = await loadWithPresets(project, access);
  checkPolicy(loaded);
  const presets = await presetRows(loaded, access);
  try {
    const { plan } = await runSync(project, options);
    const rows = [...(await sourceRows(plan, loaded, access)), ...(await pinRows(plan, loaded, options))];
    return { rows: [...presets, ...sortBy(rows, (row) => row.name)], notices: [] };
  } catch (error) {
    if (!(error instanceof SkillsError) || error.code !== 'policy_refused' || presets.length === 0) throw error;
    return {
      rows: presets,
      notices: [warning(error.code, `\`skills update\` would be refused: ${error.message}`, error.hint)],
    };
  }
}
