import { unique } from '../base/collections.js';
import { type Notice, SkillsError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { firstFew } from '../base/text.js';
import type { SyncReport } from '../model/report.js';
import { ALL_CATEGORIES, configFolderOf, parseConfig } from '../project/config/config.js';
import { removeAt, setKey } from '../project/config/edit.js';
import type { SourceRequest } from '../project/config/types.js';
import type { LoadedProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import { sourceOfKey } from '../project/lock/lock.js';
import { requestOfLocked } from '../project/lock/request-of.js';
import { isSafeRef } from '../sources/address.js';
import { type SourceAccess, sourceAccess } from '../sources/snapshot.js';
import type { RunOptions } from '../sync/options.js';
import { cannotBePinned, withPins } from '../sync/resolve/pins.js';
import { loadWithPresets } from '../sync/resolve/presets.js';
import { keyOfOrigin, lockedRequests } from '../sync/resolve/requests.js';
import { resolveOne } from '../sync/resolve/resolve.js';
import { isUpdated } from '../sync/resolve/update.js';
import { runSync } from '../sync/sync.js';
import { installedNameOf } from './declared-name.js';
import { requireUnchanged } from './editable-config.js';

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
  const skill = lock.skills.get(name) ?? [...lock.skills.values()].find(({ category }) => category === name);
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

/** A tag names a version well. A branch moves, so its commit is taken. */
function presentVersionOf({ name, request, key = '' }: Target, { lock }: LoadedProject): string {
  const [pin, { ref, id }] = [lock.sources.get(key), sourceOfKey(key)];
  if (!pin)
    throw new SkillsError('not_synced', `${name} is not installed yet`, 'run `skills sync` first, or give a ref.');
  if (!pin.commit) throw cannotBePinned(request);
  if (id !== request.address.id)
    throw new SkillsError(
      'usage',
      `${name} comes with a plugin whose commit ${request.name} chooses`,
      `pin ${request.name} as a whole.`,
    );
  return pin.branch || ref === undefined || pin.commit.startsWith(ref) ? pin.commit : ref;
}

async function versionAt(
  ref: string,
  { request }: Target,
  loaded: LoadedProject,
  access: SourceAccess,
): Promise<string> {
  if (!isSafeRef(ref)) throw new SkillsError('usage', `"${ref}" is not a valid name for a branch, tag or commit`);
  const { pin } = await resolveOne(
    { ...request, ref, refWhere: 'the command line', isPinned: true },
    undefined,
    loaded,
    access,
  );
  const commit = pin.commit as string;
  return pin.branch || commit.startsWith(ref) ? commit : ref;
}

async function syncWith(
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

/** Holds a skill, a category or a source at a ref, or at the version that is installed. */
export async function pin(
  project: Project,
  written: string,
  ref: string | undefined,
  options: RunOptions,
): Promise<SyncReport> {
  const access = sourceAccess(options);
  const { loaded } = await loadWithPresets(project, access);
  const versions = new Map<string, string>();
  for (const target of await requireTargets(written, loaded, options)) {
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
      `${name === ALL_CATEGORIES ? written : name} at ${version.replace(/^([\da-f]{7})[\da-f]{33}$/, '$1')}`,
  );
  return syncWith(text, `Pinned ${firstFew(pinned)}. \`skills unpin ${written}\` releases it.`, loaded, options);
}

/** Releases a pin. The skills go back to the version that the lock has for their source, and `update` moves them again. */
export async function unpin(project: Project, written: string, options: RunOptions): Promise<SyncReport> {
  const { loaded } = await loadWithPresets(project, sourceAccess(options));
  const { config, configText } = loaded;
  const isPinned = (name: string): boolean => config.pins.some((other) => other.name === name);
  const meant = isPinned(written)
    ? [written]
    : (await requireTargets(written, loaded, options)).map(({ name }) => name);
  const names = unique(meant).filter(isPinned);
  if (names.length === 0) {
    const pinned = config.pins.map(({ name }) => name);
    const hint =
      pinned.length > 0
        ? `these are pinned: ${firstFew(pinned, 8)}.`
        : `a \`ref\` in ${project.config} is changed by hand.`;
    throw new SkillsError('usage', `${written} is not pinned`, hint);
  }
  const ownPins = parseConfig(configText, project.config, configFolderOf(project)).pins.map(({ name }) => name);
  const inherited = config.pins.find(({ name }) => names.includes(name) && !ownPins.includes(name));
  if (inherited) {
    const hint = `\`skills pin ${inherited.name} <ref>\` holds it at another version in this project.`;
    throw new SkillsError('usage', `a preset pins ${inherited.name}, at ${inherited.refWhere}`, hint);
  }
  const text =
    names.length === ownPins.length
      ? removeAt(configText, ['pins'])
      : names.reduce((edited, name) => removeAt(edited, ['pins', name]), configText);
  return syncWith(text, `Unpinned ${firstFew(names)}. \`skills update\` moves it again.`, loaded, options);
}
