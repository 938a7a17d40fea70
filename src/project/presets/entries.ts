import { parseAddress } from '../../sources/address.js';
import { readCategoryEntries, readSourceBase } from '../config/config.js';
import type { ConfigFile, KeyPath } from '../config/file.js';
import { readWrittenAddress } from '../config/written-address.js';

/** An entry of `skills` or `sources` as a map, however it is written. */
export interface Entry {
  /** Entries of different files that have the same id are one entry. */
  readonly id: string;
  readonly path: KeyPath;
  readonly values: Readonly<Record<string, unknown>>;
}

export function definedValues(values: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined && value !== null));
}

export function categoryEntries(file: ConfigFile): Entry[] {
  return readCategoryEntries(file).map(({ name, path, raw }) => ({ id: name, path, values: definedValues(raw) }));
}

/** A source's id is its address and path, plus a count that tells apart several entries for it in one file. */
export function sourceEntries(file: ConfigFile, folder: string): Entry[] {
  const turns = new Map<string, number>();
  return (file.raw.sources ?? []).map((entry, index) => {
    const raw = typeof entry === 'string' ? { from: entry } : entry;
    const where = file.where('sources', index);
    const written = readWrittenAddress(raw.from, folder, where);
    const base = readSourceBase(raw.path ?? written.path, where);
    const place = `${parseAddress(written.from, folder, where).id}\n${base}`;
    turns.set(place, (turns.get(place) ?? 0) + 1);
    const values = definedValues({ ...raw, from: written.from, ref: raw.ref || written.ref, path: base || undefined });
    return { id: `${place}\n${turns.get(place)}`, path: ['sources', index], values };
  });
}
