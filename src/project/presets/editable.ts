import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { nameOf } from '../../base/paths.js';
import { configFolderOf } from '../config/config.js';
import { addTo, asMap, removeAt, setKey } from '../config/edit.js';
import { type ConfigFile, readConfigFile } from '../config/file.js';
import type { LoadedProject } from '../load.js';
import type { Project } from '../locate.js';
import { categoryEntries, type Entry, sourceEntries } from './entries.js';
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

function changedValues(before: Entry | undefined, after: Entry | undefined): Record<string, unknown> {
  if (!after) return { enabled: false };
  const keys = Object.keys({ ...before?.values, ...after.values });
  const changed = keys.filter((key) => !isDeepStrictEqual(before?.values[key], after.values[key]));
  return Object.fromEntries(changed.map((key) => [key, after.values[key] ?? NEUTRAL_VALUES[key] ?? null]));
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
    const values = changedValues(before.get(id), after.get(id));
    if (before.has(id) && Object.keys(values).length === 0) continue;
    const own = byId(parse(text)).get(id);
    if (!own) {
      text = section.add(text, entry, values);
      continue;
    }
    const expanded = section.expand(text, own);
    text =
      after.has(id) || inherited.has(id)
        ? Object.entries(values).reduce(
            (edited, [key, value]) => setKey(edited, expanded.path, key, value),
            expanded.text,
          )
        : removeAt(expanded.text, expanded.path);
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

/** The text for the project's own file with which the config means what an edit of `mergedConfigText` says. */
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
