import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { nameOf } from '../../base/paths.js';
import { configFolderOf } from '../config/config.js';
import { addTo, asMap, removeAt, setKey } from '../config/edit.js';
import { type ConfigFile, readConfigFile } from '../config/file.js';
import type { LoadedProject } from '../load.js';
import type { Project } from '../locate.js';
import { LIST_KEYS, listAdjustment } from './adjustments.js';
import { categoryEntries, definedValues, type Entry, sourceEntries } from './entries.js';
import { configLayers } from './inherit.js';
import { mergeLayers } from './merge.js';

// `add` and `remove` edit the text of one file. Where a config has presets, they get the merged config as that text,
// and this module then writes what they changed into the project's own file.

/** One of the two keys whose entries add up. */
interface Section {
  read(file: ConfigFile): Entry[];
  /** Gives the text with a new entry. */
  add(text: string, entry: Entry, values: object): string;
  /** Gives the text with an entry written as a map, and the path that the entry then has. */
  expand(text: string, entry: Entry): { text: string; path: Entry['path'] };
}

const CATEGORIES: Section = {
  read: categoryEntries,
  add: (text, { id }, values) =>
    addTo(asMap(text, ['skills']), ['skills'], { [id]: Object.keys(values).length > 0 ? values : null }),
  expand: (text, { id, path }) => ({
    text: asMap(text, ['skills']),
    path: typeof path[1] === 'number' ? ['skills', id] : path,
  }),
};

function sourcesIn(folder: string): Section {
  return {
    read: (file) => sourceEntries(file, folder),
    add: (text, { values: { from, path } }, values) =>
      addTo(text, ['sources'], [{ from, ...(path !== undefined && { path }), ...values }]),
    expand: (text, { path }) => ({ text: asMap(text, path, 'from'), path }),
  };
}

/** The value with which a project cancels a key that it inherits. */
const NEUTRAL_VALUES: Readonly<Record<string, unknown>> = { include: ['*'], exclude: [], plugins: [], enabled: true };

/** The keys that an edit has changed, each with its value for the project's file. `undefined` takes the key out. */
function changedValues(
  { before, after, inherited }: Readonly<Record<'inherited' | 'before' | 'after', Entry | undefined>>,
  isAdjustment: boolean,
): [string, unknown][] {
  if (!after) return [['enabled', false]];
  const keys = Object.keys({ ...before?.values, ...after.values });
  return keys
    .filter((key) => !isDeepStrictEqual(before?.values[key], after.values[key]))
    .map((key) => {
      const [fromPreset, wanted] = [inherited?.values[key], after.values[key]];
      if (isDeepStrictEqual(fromPreset, wanted)) return [key, undefined];
      const value = wanted ?? NEUTRAL_VALUES[key] ?? null;
      if (!isAdjustment || !LIST_KEYS.includes(key)) return [key, value];
      const changes = listAdjustment(fromPreset, value);
      return [key, changes.length === 0 && fromPreset !== undefined ? undefined : changes];
    });
}

function withSectionEdited(
  ownText: string,
  section: Section,
  files: Readonly<Record<'inherited' | 'before' | 'after', ConfigFile>>,
  parse: (text: string) => ConfigFile,
): string {
  const byId = (file: ConfigFile): Map<string, Entry> => new Map(section.read(file).map((entry) => [entry.id, entry]));
  const [inherited, before, after] = [byId(files.inherited), byId(files.before), byId(files.after)];
  let text = ownText;
  for (const [id, entry] of new Map([...before, ...after])) {
    const versions = { inherited: inherited.get(id), before: before.get(id), after: after.get(id) };
    if (isDeepStrictEqual(versions.before?.values, versions.after?.values)) continue;
    const own = byId(parse(text)).get(id);
    const isAdjustment = inherited.has(id) && (!own || own.values.inherited === true);
    const changes = changedValues(versions, isAdjustment);
    const values = definedValues({ ...(versions.before && own?.values), ...Object.fromEntries(changes) });
    const adjustsNothing =
      isAdjustment && Object.keys(values).every((key) => ['from', 'path', 'inherited'].includes(key));
    // If the project still adjusts an entry that its preset has dropped, a new entry replaces that adjustment.
    const isRemoved = adjustsNothing || !versions.before || (!versions.after && !versions.inherited);
    if (own) {
      const { text: expanded, path } = section.expand(text, own);
      const edit = (edited: string, [key, value]: [string, unknown]): string =>
        value === undefined ? removeAt(edited, [...path, key]) : setKey(edited, path, key, value);
      text = isRemoved ? removeAt(expanded, path) : changes.reduce(edit, expanded);
    }
    if (!versions.before || (!own && !adjustsNothing))
      text = section.add(text, entry, { ...(isAdjustment && { inherited: true }), ...values });
  }
  return text;
}

function parse(text: string, project: Project): ConfigFile {
  return readConfigFile(text, nameOf(project.config));
}

/** The project's config and its presets as one text. */
export function mergedConfigText({ project, configText, presets }: LoadedProject): string {
  const { layers } = configLayers(project, configText, presets);
  return stringify(mergeLayers(layers, configFolderOf(project)).raw, { aliasDuplicateObjects: false });
}

/** Takes an edited `mergedConfigText`, and gives the project's own file with the same changes made in it. */
export function ownTextAfter(edited: string, loaded: LoadedProject): string {
  const { project, configText, presets } = loaded;
  const folder = configFolderOf(project);
  const { layers } = configLayers(project, configText, presets);
  const files = {
    inherited: mergeLayers(layers.slice(0, -1), folder),
    before: parse(mergedConfigText(loaded), project),
    after: parse(edited, project),
  };
  const text = [CATEGORIES, sourcesIn(folder)].reduce(
    (own, section) => withSectionEdited(own, section, files, (current) => parse(current, project)),
    configText,
  );
  const { workflows } = files.after.raw;
  return isDeepStrictEqual(files.before.raw.workflows, workflows) ? text : setKey(text, [], 'workflows', workflows);
}
