import { groupBy } from '../../base/collections.js';
import type { ConfigFile, KeyPath } from '../config/file.js';
import type { RawConfig } from '../config/schema.js';
import type { Preset } from '../config/types.js';
import { applyAdjustment } from './adjustments.js';
import { categoryEntries, definedValues, type Entry, sourceEntries } from './entries.js';
import type { ConfigLayer } from './layers.js';

/** The layers of a config as one file. Its `where` gives positions in the files that the values came from. */
export interface MergedFile extends ConfigFile {
  /** The preset that first names the category or the source at this path. */
  presetOf(path: KeyPath): Preset | undefined;
}

/** These keys hold a map, whose own keys are merged one by one. */
const MAP_KEYS = ['context', 'pins'] as const;

/** Where a value is written. */
interface Place {
  readonly layer: ConfigLayer;
  readonly path: KeyPath;
}

/** Applies the adjustments among the parts of one entry. One that follows no other part is dropped. */
function withAdjustmentsApplied<T extends Entry>(parts: readonly T[]): T[] {
  const applied: T[] = [];
  for (const part of parts) {
    const inherited = Object.assign({}, ...applied.map(({ values }) => values));
    if (!part.values.inherited) applied.push(part);
    else if (applied.length > 0) applied.push({ ...part, values: applyAdjustment(inherited, part.values) });
  }
  return applied;
}

/** Merges the layers. The later value of each key wins, and categories and sources add up. */
export function mergeLayers(layers: readonly ConfigLayer[], folder: string): MergedFile {
  const places = new Map<string, Place>();
  const mergeAt = (path: KeyPath, parts: readonly (Place & { values: object })[]): Record<string, unknown> => {
    if (parts[0]) places.set(path.join('\n'), parts[0]);
    const entries = parts.flatMap(({ layer, path: written, values }) =>
      Object.entries(definedValues(values)).map(([key, value]) => {
        places.set([...path, key].join('\n'), { layer, path: [...written, key] });
        return [key, value];
      }),
    );
    return Object.fromEntries(entries);
  };
  const entriesById = (read: (file: ConfigFile) => Entry[]): [string, (Entry & Place)[]][] => {
    const entries = layers.flatMap((layer) => read(layer.file).map((entry) => ({ ...entry, layer })));
    return [...groupBy(entries, ({ id }) => id)]
      .map(([id, parts]): [string, (Entry & Place)[]] => [id, withAdjustmentsApplied(parts)])
      .filter(([, parts]) => parts.length > 0);
  };

  const raw = mergeAt(
    [],
    layers.map((layer) => ({ layer, path: [], values: { ...layer.file.raw, extends: null, policy: null } })),
  );
  for (const key of MAP_KEYS)
    raw[key] = mergeAt(
      [key],
      layers.map((layer) => ({ layer, path: [key], values: layer.file.raw[key] ?? {} })),
    );
  // Where a preset's repository is the registry, the categories come from the preset's version of it.
  const ref = layers.findLast(({ file }) => file.raw.registry)?.file.registryRef;
  const categories = entriesById(categoryEntries).map(([name, parts]) => [
    name,
    definedValues({ ref, ...mergeAt(['skills', name], parts) }),
  ]);
  const sources = entriesById((file) => sourceEntries(file, folder)).map(([, parts], index) =>
    mergeAt(['sources', index], parts),
  );
  const merged = definedValues({ workflows_ref: ref, ...raw, skills: Object.fromEntries(categories), sources });

  const where = (...path: KeyPath): string => {
    const known = path.findLastIndex((_, index) => places.has(path.slice(0, index + 1).join('\n'))) + 1;
    const place = places.get(path.slice(0, known).join('\n')) as Place;
    return place.layer.file.where(...place.path, ...path.slice(known));
  };
  return {
    raw: merged as RawConfig,
    warnings: layers.flatMap(({ file }) => file.warnings),
    where,
    presetOf: (path) => places.get(path.join('\n'))?.layer.preset,
  };
}
