import { join } from 'node:path';
import { Disk } from '../../base/disk.js';
import { decodeForParsing } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { enforceLimit } from '../../base/limits.js';
import { isWithin } from '../../base/paths.js';
import { isFullCommitId } from '../../model/commit-id.js';
import { readConfigText } from '../../project/config/config.js';
import type { Preset } from '../../project/config/types.js';
import { type LoadedProject, type LoadOptions, loadProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';
import type { LockedPreset } from '../../project/lock/lock.js';
import { parseLock } from '../../project/lock/parse.js';
import { checkSource } from '../../project/policy.js';
import { configLayers, policyOf } from '../../project/presets/inherit.js';
import { readPresetFile } from '../../project/presets/layers.js';
import { openSource } from '../../sources/open.js';
import type { SourceAccess } from '../../sources/snapshot.js';
import type { Pin } from '../../sources/tree.js';

/** A project that was loaded with its presets as their repositories have them. */
export interface WithPresets {
  readonly loaded: LoadedProject;
  /** What the next lock says about the presets. */
  readonly presets: ReadonlyMap<string, LockedPreset>;
}

interface PresetOptions extends Pick<LoadOptions, 'disk' | 'configText'> {
  /** Whether a preset leaves its locked commit. */
  readonly isUpdated?: (preset: Preset) => boolean;
}

function readFromFolder({ address, base, label }: Preset, disk: Disk): Buffer | undefined {
  const path = disk.realPath(join(address.location, base));
  if (!isWithin(disk.realPath(address.location), path)) return undefined;
  enforceLimit('settings', disk.size(path), label, 'preset_invalid');
  return disk.read(path);
}

async function readFromGit(
  { address, ref, base, label, refWhere }: Preset,
  pin: Pin | undefined,
  disk: Disk,
  { network, blobs, progress }: SourceAccess,
): Promise<{ bytes: Buffer | undefined; pin: Pin }> {
  progress?.step(`Fetching ${address.label}`);
  // A lock never overrides a commit that the config names.
  const isContradicted = ref !== undefined && isFullCommitId(ref) && pin?.commit !== ref;
  const wanted = { ref, pin: isContradicted ? undefined : pin, where: refWhere };
  const [fetched] = await openSource(address, [wanted], { disk, network, installed: new Set(), notices: [] });
  const entry = fetched?.tree.get(base);
  if (!fetched || entry?.kind !== 'file') return { bytes: undefined, pin: {} };
  await blobs.measure([entry]);
  enforceLimit('settings', entry.size ?? 0, label, 'preset_invalid');
  await blobs.load([entry]);
  return { bytes: blobs.get(entry), pin: fetched.pin };
}

async function readPreset(
  preset: Preset,
  locked: Pin | undefined,
  disk: Disk,
  access: SourceAccess,
): Promise<{ text: string; pin: Pin }> {
  const { address, ref, base, label, refWhere } = preset;
  const isPlainFolder =
    address.kind === 'folder' && ref === undefined && disk.kind(join(address.location, 'HEAD')) !== 'file';
  const { bytes, pin } = isPlainFolder
    ? { bytes: readFromFolder(preset, disk), pin: {} }
    : await readFromGit(preset, locked, disk, access);
  if (bytes) return { text: decodeForParsing(bytes, label, 'preset_invalid'), pin };
  const message = `${refWhere}: there is no file ${base} in ${address.label}${ref ? ` at ${ref}` : ''}`;
  throw new SkillsError('preset_invalid', message, 'check the address, or name the file with `{from, ref, path}`.');
}

/** Loads a project after reading each preset at its locked commit. Anyone can edit the lock's copies, so none is used. */
export async function loadWithPresets(
  project: Project,
  access: SourceAccess,
  { disk = new Disk(project.root), configText = readConfigText(project, disk), isUpdated }: PresetOptions = {},
): Promise<WithPresets> {
  const texts = new Map<string, string>();
  const presets = new Map<string, LockedPreset>();
  // The presets of one repository at one ref come from one commit.
  const pinsByRef = new Map<string, Pin>();
  const mayExtend = configText.includes('extends');
  const lockedPresets = mayExtend ? parseLock(disk.read(project.lock), project.lock).presets : undefined;
  while (lockedPresets) {
    const { layers, missing } = configLayers(project, configText, texts);
    const [preset] = missing;
    if (!preset) break;
    checkSource(preset.address, { ...policyOf(layers), allow: [] });
    const atRef = `${preset.address.id} ${preset.ref}`;
    const locked = pinsByRef.get(atRef) ?? (isUpdated?.(preset) ? undefined : lockedPresets.get(preset.key));
    const { text, pin } = await readPreset(preset, locked, disk, access);
    pinsByRef.set(atRef, pin);
    texts.set(preset.key, text);
    presets.set(preset.key, { ...pin, settings: readPresetFile(preset, text).raw });
  }
  return { loaded: loadProject(project, { disk, configText, presets: texts }), presets };
}
