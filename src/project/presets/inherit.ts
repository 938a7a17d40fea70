import { nameOf } from '../../base/paths.js';
import { configFolderOf, readPatterns, readSettings } from '../config/config.js';
import { readConfigFile } from '../config/file.js';
import type { Config, Policy, PolicyRule } from '../config/types.js';
import type { Project } from '../locate.js';
import { categoryEntries } from './entries.js';
import { type Layer, type Layers, layersOf, type PresetTexts } from './layers.js';
import { mergeLayers } from './merge.js';

/** The files that make up a config with this text, as far as the presets are at hand. */
export function configLayers(project: Project, text: string, presets: PresetTexts): Layers {
  return layersOf(readConfigFile(text, nameOf(project.config)), configFolderOf(project), presets);
}

export function policyOf(layers: readonly Layer[]): Policy {
  const rulesOf = ({ file, preset }: Layer, key: keyof Policy): PolicyRule[] =>
    readPatterns(file, file.raw.policy?.[key], 'policy', key).map((rule) => ({ ...rule, preset: preset?.label }));
  const usesBuiltIn = ({ file }: Layer): boolean => !file.raw.registry && categoryEntries(file).length > 0;
  const allow = layers
    .filter(({ file }) => (file.raw.policy?.allow ?? undefined) !== undefined)
    .map((layer) => ({
      globs: rulesOf(layer, 'allow').map(({ text }) => text),
      where: layer.file.where('policy', 'allow'),
      preset: layer.preset?.label,
      ownSources: layer.preset ? [layer.preset.address.id, ...(usesBuiltIn(layer) ? ['built-in'] : [])] : [],
    }));
  return {
    allow,
    deny: layers.flatMap((layer) => rulesOf(layer, 'deny')),
    require: layers.flatMap((layer) => rulesOf(layer, 'require')),
  };
}

/** Reads a config's text together with its presets. A preset that is not at hand yet is left out. */
export function inheritConfig(project: Project, text: string, presetTexts: PresetTexts): Config {
  const folder = configFolderOf(project);
  const { layers } = configLayers(project, text, presetTexts);
  const presets = layers.flatMap(({ preset }) => preset ?? []);
  const policy = policyOf(layers);
  if (presets.length === 0) return { ...readSettings((layers[0] as Layer).file, folder), presets, policy };
  const merged = mergeLayers(layers, folder);
  const settings = readSettings(merged, folder);
  const requests = settings.requests.map((request) => ({ ...request, preset: merged.presetOf(request.path) }));
  return { ...settings, requests, presets, policy };
}
