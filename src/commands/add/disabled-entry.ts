import { isRecord, valueAt } from '../../base/collections.js';
import { configFolderOf, isLeftOut } from '../../project/config/config.js';
import { removeAt, setKey } from '../../project/config/edit.js';
import { readConfigFile } from '../../project/config/file.js';
import { personalSchema } from '../../project/config/schema.js';
import type { Origin } from '../../project/config/types.js';
import type { LoadedProject } from '../../project/load.js';
import { categoryEntries, type Entry, sourceEntries } from '../../project/presets/entries.js';
import { rereadConfig } from '../shared/editable-config.js';

/** The entry with `enabled: false` that the config has for a category or a source. */
export function findDisabledEntry(
  target: string | Origin,
  { project, configText, team }: LoadedProject,
): Entry | undefined {
  const file = readConfigFile(configText, project.config, team && personalSchema);
  const entries =
    typeof target === 'string'
      ? categoryEntries(file).filter(({ id }) => id === target && isRecord(valueAt(file.raw.skills, id)))
      : sourceEntries(file, configFolderOf(project)).filter(({ id }) =>
          id.startsWith(`${target.address.id}\n${target.base}\n`),
        );
  return entries.every(({ values }) => isLeftOut(values)) ? entries[0] : undefined;
}

/**
 * Enables an entry again, and keeps its ref and its other keys. With `isEmptied`, its `include` and `plugins` are
 * emptied, so that it installs only what is added next.
 */
export function withEntryEnabled({ path, values }: Entry, isEmptied: boolean, loaded: LoadedProject): LoadedProject {
  const emptiedKeys = isEmptied ? ['include', ...(values.plugins ? ['plugins'] : [])] : [];
  const emptied = emptiedKeys.reduce((text, key) => setKey(text, path, key, []), loaded.configText);
  const configText = ['enabled', 'inherited'].reduce((text, key) => removeAt(text, [...path, key]), emptied);
  return { ...loaded, configText, config: rereadConfig(loaded, configText) };
}
