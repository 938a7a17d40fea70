import { type Notice, SkillsError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { firstFew } from '../base/text.js';
import { isFullCommitId, shortCommit } from '../model/commit-id.js';
import type { SyncReport } from '../model/report.js';
import { ALL_CATEGORIES } from '../project/config/config.js';
import { removeAt, removeCommentAt, setKey } from '../project/config/edit.js';
import type { PinnedName, SourceRequest } from '../project/config/types.js';
import type { LoadedProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import { parseSourceKey } from '../project/lock/lock.js';
import { pinnableNamesOf, requestOfLocked } from '../project/lock/request-of.js';
import { invalidRefError, isSafeRef } from '../sources/address.js';
import { type SourceAccess, sourceAccess } from '../sources/snapshot.js';
import type { RunOptions } from '../sync/options.js';
import { keyOfOrigin, lockedRequests } from '../sync/resolve/locked-requests.js';
import { cannotBePinned, withPins } from '../sync/resolve/pins.js';
import { loadWithPresets } from '../sync/resolve/presets.js';
import { resolveOne } from '../sync/resolve/resolve-sources.js';
import { isUpdated } from '../sync/resolve/update.js';
import { isSeparateKey } from '../sync/separate-commits.js';
import { runSync } from '../sync/sync.js';
import { requireUnchanged } from './shared/editable-config.js';
import { installedNameOf } from './shared/installed-name.js';

/** Something that can be pinned. */
interface Target {
  /** Its key under `pins`. */
  readonly name: string;
  readonly request: SourceRequest;
  /** The key of its present commit in the lock. */
  readonly key: string | undefined;
}

/** What a name means: a category or a source of the config, a skill, a category inside a source, or the whole registry. */
function targetsOf(name: string, { config, lock }: LoadedProject): Target[] {
  const requests = withPins(lockedRequests(config, lock), config);
  const whole = (request: SourceRequest): Target => ({ name: request.name, request, key: keyOfOrigin(request) });
  const named = requests.filter((request) => request.name === name);
  if (named.length > 0) return named.map(whole);
  const request = requestOfLocked(name, requests, lock);
  const members = [...lock.skills.values()].filter(({ category }) => category === name);
  const skill = lock.skills.get(name) ?? members.find(({ source }) => !isSeparateKey(source)) ?? members[0];
  if (request && skill) return [{ name, request, key: skill.source }];
  return requests.filter((other) => isUpdated(other, [name])).map(whole);
}

async function requireTargets(written: string, loaded: LoadedProject, options: RunOptions): Promise<Target[]> {
  const { project, config, lock } = loaded;
  const direct = targetsOf(written, loaded);
  const targets = direct.length > 0 ? direct : targetsOf(await installedNameOf(written, options), loaded);
  if (targets.length > 0) return targets;
  const known = [...lock.skills.keys(), ...config.requests.map(({ name }) => name)];
  const hint = `${didYouMean(written, known)}\`skills list\` shows what is installed.`;
  throw new SkillsError('skill_not_found', `no skill, category or source "${written}" in ${project.config}`, hint);
}

/** The skills of a category or a source that were updated separately. Without their own pins they would go back. */
function skillsAheadOf({ name: group }: Target, loaded: LoadedProject): Target[] {
  const { config, lock } = loaded;
  const isAhead = (name: string, source: string): boolean => {
    const names = pinnableNamesOf(name, config.requests, lock);
    return (
      isSeparateKey(source) && names.indexOf(group) > 0 && !config.pins.some((other) => names.includes(other.name))
    );
  };
  return [...lock.skills].flatMap(([name, { source }]) => (isAhead(name, source) ? targetsOf(name, loaded) : []));
}

/** The installed version, as a value for `pins`: its tag if it has one, and otherwise its commit. */
function presentVersionOf({ name, request, key = '' }: Target, { lock }: LoadedProject): string {
  const [revision, { ref, id }] = [lock.sources.get(key), parseSourceKey(key)];
  if (!revision)
    throw new SkillsError('not_synced', `${name} is not installed yet`, 'run `skills sync` first, or give a ref.');
  if (!revision.commit) throw cannotBePinned(request);
  if (id !== request.address.id)
    throw new SkillsError(
      'usage',
      `${name} comes with a plugin whose commit ${request.name} chooses`,
      `pin ${request.name} as a whole.`,
    );
  return revision.branch || ref === undefined || revision.commit.startsWith(ref) ? revision.commit : ref;
}

async function versionAt(
  ref: string,
  { request }: Target,
  loaded: LoadedProject,
  access: SourceAccess,
): Promise<string> {
  if (!isSafeRef(ref)) throw invalidRefError('usage', ref);
  const { revision } = await resolveOne(
    { ...request, ref, refWhere: 'the command line', isPinned: true },
    undefined,
    loaded,
    access,
  );
  const commit = revision.commit as string;
  return revision.branch || commit.startsWith(ref) ? commit : ref;
}

async function savePinsAndSync(
  text: string,
  message: string,
  loaded: LoadedProject,
  options: RunOptions,
): Promise<SyncReport> {
  const editConfig = (current: () => string): string => {
    requireUnchanged(loaded, current());
    return text;
  };
  const { report } = await runSync(loaded.project, { ...options, editConfig });
  const notice: Notice = { level: 'info', code: 'pinned', message };
  return { ...report, notices: [...report.notices, notice] };
}

/** Pins a skill, a category or a source at a ref, or at the version that is installed. */
export async function pin(
  project: Project,
  written: string,
  ref: string | undefined,
  options: RunOptions,
): Promise<SyncReport> {
  const access = sourceAccess(options);
  const { loaded } = await loadWithPresets(project, access);
  const versions = new Map<string, string>();
  const targets = await requireTargets(written, loaded, options);
  const ahead = ref === undefined ? targets.flatMap((target) => skillsAheadOf(target, loaded)) : [];
  for (const target of [...targets, ...ahead]) {
    const version = ref === undefined ? presentVersionOf(target, loaded) : await versionAt(ref, target, loaded, access);
    if ((versions.get(target.name) ?? version) !== version)
      throw new SkillsError(
        'usage',
        `${target.name} is installed at several versions`,
        'give the ref to pin it at, or pin its skills.',
      );
    versions.set(target.name, version);
  }
  const text = [...versions].reduce(
    (edited, [name, version]) => setKey(edited, ['pins'], name, version),
    loaded.configText,
  );
  const pinned = [...versions].map(
    ([name, version]) =>
      `${name === ALL_CATEGORIES ? written : name} at ${isFullCommitId(version) ? shortCommit(version) : version}`,
  );
  return savePinsAndSync(text, `Pinned ${firstFew(pinned)}. \`skills unpin\` removes a pin.`, loaded, options);
}

function notPinned(name: string, wider: PinnedName | undefined, { project, config }: LoadedProject): SkillsError {
  if (wider) {
    const hint = `unpin that, or give ${name} a version of its own with \`skills pin ${name} <ref>\`.`;
    return new SkillsError('usage', `${name} is pinned together with ${wider.name}`, hint);
  }
  const pinned = config.pins.map((other) => other.name);
  const hint =
    pinned.length > 0
      ? `these are pinned: ${firstFew(pinned, 8)}.`
      : `if it has a \`ref\` in ${project.config}, change that by hand.`;
  return new SkillsError('usage', `${name} is not pinned`, hint);
}

/** Releases a pin. The skills go back to the version that the lock has for their source, and `update` moves them again. */
export async function unpin(project: Project, written: string, options: RunOptions): Promise<SyncReport> {
  const { loaded } = await loadWithPresets(project, sourceAccess(options));
  const { config, configText, lock } = loaded;
  const pinsAmong = (names: readonly string[]): PinnedName[] => config.pins.filter(({ name }) => names.includes(name));
  const covering = pinnableNamesOf(written, config.requests, lock);
  const own = pinsAmong(
    covering.filter((name) => name === written || config.requests.some(({ rename }) => rename.has(name))),
  );
  const pins =
    own.length > 0 ? own : pinsAmong((await requireTargets(written, loaded, options)).map(({ name }) => name));
  if (pins.length === 0) throw notPinned(written, pinsAmong(covering)[0], loaded);
  const inherited = pins.find(({ preset }) => preset);
  if (inherited) {
    const hint = `\`skills pin ${inherited.name} <ref>\` pins it at another version in this project.`;
    throw new SkillsError('usage', `a preset pins ${inherited.name}, at ${inherited.refWhere}`, hint);
  }
  const withoutReasons = pins.reduce((edited, { refPath }) => removeCommentAt(edited, refPath), configText);
  const text =
    pins.length === config.pins.filter(({ preset }) => !preset).length
      ? removeAt(withoutReasons, ['pins'])
      : pins.reduce((edited, { refPath }) => removeAt(edited, refPath), withoutReasons);
  const message = `Unpinned ${firstFew(pins.map(({ name }) => name))}. \`skills update\` moves it again.`;
  return savePinsAndSync(text, message, loaded, options);
}
