import { posix } from 'node:path';
import { SkillsError } from '../../base/errors.js';
import { joinPath, nameOf } from '../../base/paths.js';
import { isFolderAddress, parseAddress } from '../../sources/address.js';
import { readOrigin, readSourceBase } from '../config/config.js';
import { type ConfigFile, readConfigFile } from '../config/file.js';
import { presetFileSchema, type RawConfig } from '../config/schema.js';
import type { Preset } from '../config/types.js';
import { readWrittenAddress } from '../config/written-address.js';
import { formatSourceKey, type Lock } from '../lock/lock.js';
import { confinePreset } from './confine.js';

export const PRESET_FILE = 'skillsrc.preset.yaml';
const NAMES_FILE = /\.ya?ml$|(^|\/)\.skillsrc$/i;
const MAX_PRESETS = 50;

/** The text of each preset's file, by the preset's key. */
export type PresetTexts = ReadonlyMap<string, string>;

/** One file of a config: a preset, or the project's own. */
export interface ConfigLayer {
  /** A preset's relative paths are already turned into addresses of its repository. */
  readonly file: ConfigFile;
  readonly preset?: Preset;
}

export interface ConfigLayers {
  /** A later layer wins over an earlier one. The last is the project's own file. */
  readonly layers: readonly ConfigLayer[];
  /** The presets that are named, and whose text is not at hand. */
  readonly missing: readonly Preset[];
}

/** JSON is YAML too, so the lock's copy of a preset reads like the preset's own file. */
export function presetTextsIn({ presets }: Lock): PresetTexts {
  return new Map([...presets].map(([key, { settings }]) => [key, JSON.stringify(settings, null, 2)]));
}

function extendsOf({ extends: written }: RawConfig): { from: string; ref?: string | null; path?: string | null }[] {
  return [written ?? []].flat().map((entry) => (typeof entry === 'string' ? { from: entry } : entry));
}

/** A local path may name the preset's file itself. */
function splitLocalFile(from: string): { from: string; path?: string } {
  const portable = from.trim().replaceAll('\\', '/');
  const isFile = isFolderAddress(portable) && NAMES_FILE.test(portable);
  return isFile ? { from: posix.dirname(portable), path: nameOf(portable) } : { from };
}

/** The presets that one file names. `folder` is the project's, which relative paths start from. */
export function presetsNamedIn(file: ConfigFile, folder: string): Preset[] {
  return extendsOf(file.raw).map((entry, index) => {
    const path = Array.isArray(file.raw.extends) ? ['extends', index] : ['extends'];
    const where = file.where(...path);
    const parts = readWrittenAddress(entry.from, folder, where);
    const written = { ...parts, ...splitLocalFile(parts.from) };
    const address = parseAddress(written.from, folder, where);
    if (address.kind !== 'git' && address.kind !== 'folder') {
      const message = `${where}: ${address.label} is not a Git repository or a folder, so it cannot hold a preset`;
      throw new SkillsError('preset_invalid', message, 'write a Git URL, owner/repo or ./folder.');
    }
    const named = readSourceBase(entry.path ?? written.path, where);
    const base = NAMES_FILE.test(named) ? named : joinPath(named, PRESET_FILE);
    const origin = readOrigin(file, address, entry.ref || written.ref, [...path, 'ref'], base);
    const label = base === PRESET_FILE ? address.label : `${address.label}/${base}`;
    return {
      ...origin,
      from: written.from,
      label,
      identity: formatSourceKey({ id: address.id, base }),
      key: formatSourceKey({ id: address.id, ref: origin.ref, base }),
    };
  });
}

/** Reads a preset's file as its authors wrote it. */
export function readPresetFile({ address, base }: Preset, text: string): ConfigFile {
  return readConfigFile(text, `${address.label}/${base}`, presetFileSchema);
}

/** Follows `extends` from the project's file. A preset that is reached twice counts once, where it is first reached. */
export function layersOf(own: ConfigFile, folder: string, texts: PresetTexts): ConfigLayers {
  const layers: ConfigLayer[] = [];
  const missing: Preset[] = [];
  const seen = new Set<string>();
  const visit = (layer: ConfigLayer, trail: readonly Preset[]): void => {
    for (const preset of presetsNamedIn(layer.file, folder)) {
      if (trail.some(({ key }) => key === preset.key)) {
        const circle = [...trail, preset].map(({ label }) => label).join(' -> ');
        const hint = 'take one of them out of `extends`.';
        throw new SkillsError('preset_invalid', `these presets extend each other in a circle: ${circle}`, hint);
      }
      if (seen.has(preset.key)) continue;
      if (seen.add(preset.key).size > MAX_PRESETS)
        throw new SkillsError(
          'preset_invalid',
          `${preset.refWhere}: a config may extend at most ${MAX_PRESETS} presets`,
          'take some out of `extends`, or merge them.',
        );
      const text = texts.get(preset.key);
      if (text === undefined) missing.push(preset);
      else visit({ preset, file: confinePreset(readPresetFile(preset, text), preset) }, [...trail, preset]);
    }
    layers.push(layer);
  };
  visit({ file: own }, []);
  return { layers, missing };
}
