import { posix } from 'node:path';
import { SkillsError } from '../../base/errors.js';
import { leavesRoot, parentOf } from '../../base/paths.js';
import { isArchiveName, isFolderAddress, parseAddress } from '../../sources/address.js';
import { readPatterns } from '../config/config.js';
import type { ConfigFile, KeyPath } from '../config/file.js';
import type { RawConfig } from '../config/schema.js';
import type { Preset } from '../config/types.js';
import { readWrittenAddress } from '../config/written-address.js';

// A preset is someone else's file. It may choose sources, but nothing on the user's machine.

interface Place {
  readonly from: string;
  readonly ref?: string | null;
  readonly path?: string | null;
}

function refusal(where: string, { label }: Preset, what: string): SkillsError {
  const hint = `ask the maintainers of ${label} to take it out. A project may set it in its own .skillsrc.`;
  return new SkillsError('preset_invalid', `${where}: a preset cannot name ${what}`, hint);
}

function refuseMachineSettings(file: ConfigFile, preset: Preset): void {
  const { agents, allow_hidden: allowHidden, custom_overrides: overrides } = file.raw;
  if (readPatterns(file, allowHidden).length > 0) throw refusal(file.where('allow_hidden'), preset, '`allow_hidden`');
  const custom = Array.isArray(agents) ? agents.findIndex((agent) => typeof agent !== 'string') : -1;
  if (custom !== -1) throw refusal(file.where('agents', custom), preset, "a custom agent's folder");
  const outside = readPatterns(file, overrides, 'custom_overrides').find(({ text }) => /(^|[\\/])\.\.|^~/.test(text));
  if (outside) throw refusal(outside.where, preset, `the path "${outside.text}"`);
}

/** A relative path starts at the preset's file, and means that folder of the preset's own repository. */
function confinePlace<T extends Place>(place: T, where: string, preset: Preset): T {
  const from = place.from.trim().replaceAll('\\', '/');
  const outside = (): SkillsError => refusal(where, preset, `"${from}", a path outside its own repository`);
  if (!isFolderAddress(from) && !leavesRoot(from.replace(/^\w{2,}:.*/, ''))) {
    const address = parseAddress(readWrittenAddress(from, '', where).from, '', where);
    if (address.credentials || address.query) throw refusal(where, preset, 'an address with a password or a token');
    // A file: URL reaches the user's disk, so only a preset that is itself on that disk may use one.
    const isOnThisMachine = preset.address.kind === 'folder' || preset.address.location.startsWith('file:');
    if (address.kind === 'folder' || (address.location.startsWith('file:') && !isOnThisMachine)) throw outside();
    return place;
  }
  const path = posix.join(parentOf(preset.base), from, place.path?.replaceAll('\\', '/') ?? '').replace(/\/$/, '');
  if (!from.startsWith('.') || leavesRoot(path) || isArchiveName(path)) throw outside();
  return { ...place, from: preset.from, ref: place.ref ?? preset.ref, path: path === '.' ? undefined : path };
}

/** Checks a preset's file, and turns its relative paths into addresses that mean the same from the project. */
export function confinePreset(file: ConfigFile, preset: Preset): ConfigFile {
  refuseMachineSettings(file, preset);
  const confine = <T extends Place>(entry: T | string, ...path: KeyPath): T | Place =>
    confinePlace(typeof entry === 'string' ? { from: entry } : entry, file.where(...path), preset);
  const { raw } = file;
  const registry = raw.registry ? confine(raw.registry, 'registry') : undefined;
  if (registry?.path) {
    const message = `${file.where('registry')}: the registry must be the root of a repository`;
    throw new SkillsError('preset_invalid', message, 'name a folder of skills under `sources`.');
  }
  const confined: RawConfig = {
    ...raw,
    registry: registry?.from,
    extends: [raw.extends ?? []].flat().map((entry, index) => confine(entry, 'extends', index)),
    sources: raw.sources?.map((entry, index) => confine(entry, 'sources', index)),
  };
  return { ...file, raw: confined, registryRef: registry?.ref ?? undefined };
}
