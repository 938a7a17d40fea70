import { SkillsError } from '../../base/errors.js';
import { isGlob } from '../../base/glob-syntax.js';
import { nameOf } from '../../base/paths.js';
import { configFolderOf, readPatterns, readSettings } from '../config/config.js';
import { readConfigFile } from '../config/file.js';
import type { Config, Pattern, Policy, PolicyRule, Settings } from '../config/types.js';
import type { Project } from '../locate.js';
import { checkAddressGlob } from '../policy.js';
import { categoryEntries } from './entries.js';
import { type ConfigLayer, type ConfigLayers, layersOf, type PresetTexts } from './layers.js';
import { mergeLayers } from './merge.js';

/** The files that make up a config with this text, as far as the presets are at hand. */
export function configLayers(project: Project, text: string, presets: PresetTexts): ConfigLayers {
  return layersOf(readConfigFile(text, nameOf(project.config)), configFolderOf(project), presets);
}

/** Installed skills have one namespace, so a required `category/name` means that name. */
function requiredName({ text, where }: Pattern): string {
  if (!isGlob(text)) return nameOf(text);
  throw new SkillsError('config_invalid', `${where}: "${text}" is a glob`, '`require` takes the names of skills.');
}

function rulesOf({ file, preset }: ConfigLayer, key: keyof Policy): PolicyRule[] {
  return readPatterns(file, file.raw.policy?.[key], 'policy', key).map((rule) => {
    if (key !== 'require') checkAddressGlob(rule);
    return { ...rule, text: key === 'require' ? requiredName(rule) : rule.text, preset: preset?.label };
  });
}

export function policyOf(layers: readonly ConfigLayer[]): Policy {
  const usesBuiltIn = ({ file }: ConfigLayer): boolean => !file.raw.registry && categoryEntries(file).length > 0;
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
  if (presets.length === 0) return { ...readSettings((layers[0] as ConfigLayer).file, folder), presets, policy };
  const merged = mergeLayers(layers, folder);
  const settings = readSettings(merged, folder);
  const requests = settings.requests.map((request) => ({ ...request, preset: merged.presetOf(request.path) }));
  const pins = settings.pins.map((pin) => ({ ...pin, preset: merged.presetOf(pin.refPath) }));
  return { ...settings, requests, pins, presets, policy };
}

/** What the presets of a config ask for, before the project's own file changes it. */
export function presetSettings(project: Project, text: string, presetTexts: PresetTexts): Settings {
  const folder = configFolderOf(project);
  return readSettings(mergeLayers(configLayers(project, text, presetTexts).layers.slice(0, -1), folder), folder);
}
