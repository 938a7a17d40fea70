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
import { checkSource, sourceRefusal } from '../../project/policy.js';
import { configLayers, policyOf } from '../../project/presets/inherit.js';
import { readPresetFile } from '../../project/presets/layers.js';
import { whileFetching } from '../../sources/network.js';
import { openSource } from '../../sources/open.js';
import type { SourceAccess } from '../../sources/snapshot.js';
import type { FetchedTree, Revision } from '../../sources/tree.js';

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

function openRepository(
  { address, ref, refWhere }: Preset,
  revision: Revision | undefined,
  disk: Disk,
  { network }: SourceAccess,
): Promise<FetchedTree[]> {
  // A lock never overrides a commit that the config names.
  const isContradicted = ref !== undefined && isFullCommitId(ref) && revision?.commit !== ref;
  const wanted = { ref, revision: isContradicted ? undefined : revision, where: refWhere };
  return openSource(address, [wanted], { disk, network, installed: new Set(), notices: [] });
}

async function readFromGit(
  { base, label }: Preset,
  [fetched]: readonly FetchedTree[],
  { blobs }: SourceAccess,
): Promise<{ bytes: Buffer | undefined; revision: Revision }> {
  const entry = fetched?.tree.get(base);
  if (!fetched || entry?.kind !== 'file') return { bytes: undefined, revision: {} };
  await blobs.measure([entry]);
  enforceLimit('settings', entry.size ?? 0, label, 'preset_invalid');
  await blobs.load([entry]);
  return { bytes: blobs.get(entry), revision: fetched.revision };
}

interface PresetText {
  readonly text: string;
  readonly revision: Revision;
}

/** Gives a function that reads a preset. `revisionOf` gives the commit to read it at, unless that is the newest. */
function presetReader(
  revisionOf: (preset: Preset) => Revision | undefined,
  disk: Disk,
  access: SourceAccess,
): (preset: Preset) => Promise<PresetText> {
  // The presets of one repository at one ref come from one commit.
  const opened = new Map<string, Promise<FetchedTree[]>>();
  const fetchPreset = async (preset: Preset): ReturnType<typeof readFromGit> => {
    const atRef = `${preset.address.id} ${preset.ref}`;
    const trees = opened.get(atRef) ?? openRepository(preset, revisionOf(preset), disk, access);
    opened.set(atRef, trees);
    return readFromGit(preset, await trees, access);
  };
  return async (preset) => {
    const { address, ref, base, label, refWhere } = preset;
    const isPlainFolder =
      address.kind === 'folder' && ref === undefined && disk.kind(join(address.location, 'HEAD')) !== 'file';
    const { bytes, revision } = isPlainFolder
      ? { bytes: readFromFolder(preset, disk), revision: {} }
      : await whileFetching(address, access.network, () => fetchPreset(preset));
    if (bytes) return { text: decodeForParsing(bytes, label, 'preset_invalid'), revision };
    const message = `${refWhere}: there is no file ${base} in ${address.label}${ref ? ` at ${ref}` : ''}`;
    throw new SkillsError('preset_invalid', message, 'check the address, or name the file with `{from, ref, path}`.');
  };
}

/** Follows `extends`. All the presets that are known so far are fetched side by side, and then taken in their order. */
async function readPresets(
  project: Project,
  configText: string,
  read: (preset: Preset) => Promise<PresetText>,
): Promise<{ texts: Map<string, string>; presets: Map<string, LockedPreset> }> {
  const texts = new Map<string, string>();
  const presets = new Map<string, LockedPreset>();
  const reads = new Map<string, Promise<PresetText>>();
  for (;;) {
    const { layers, missing } = configLayers(project, configText, texts);
    const [preset] = missing;
    if (!preset) return { texts, presets };
    const policy = { ...policyOf(layers), allow: [] };
    checkSource(preset.address, policy);
    for (const other of missing)
      if (!reads.has(other.key) && !sourceRefusal(other.address, policy)) reads.set(other.key, read(other));
    // A failure counts only when its preset's turn comes, so the error never depends on timing.
    await Promise.allSettled(reads.values());
    const { text, revision } = await (reads.get(preset.key) as Promise<PresetText>);
    texts.set(preset.key, text);
    presets.set(preset.key, { ...revision, settings: readPresetFile(preset, text).raw });
  }
}

/** Loads a project after reading each preset at its locked commit. Anyone can edit the lock's copies, so none is used. */
export async function loadWithPresets(
  project: Project,
  access: SourceAccess,
  { disk = new Disk(project.root), configText = readConfigText(project, disk), isUpdated }: PresetOptions = {},
): Promise<WithPresets> {
  if (!configText.includes('extends'))
    return { loaded: loadProject(project, { disk, configText, presets: new Map() }), presets: new Map() };
  const locked = parseLock(disk.read(project.lock), project.lock).presets;
  const revisionOf = (preset: Preset): Revision | undefined =>
    isUpdated?.(preset) ? undefined : locked.get(preset.key);
  const { texts, presets } = await readPresets(project, configText, presetReader(revisionOf, disk, access));
  return { loaded: loadProject(project, { disk, configText, presets: texts }), presets };
}
