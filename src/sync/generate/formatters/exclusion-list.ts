import { isDeepStrictEqual } from 'node:util';
import { decode, encodeLike } from '../../../base/encoding.js';
import { sha256 } from '../../../base/hash.js';
import { insertJson, isJsonObject, jsonAt, removeJson } from '../../../base/json-edit.js';
import { PERSONAL_CONFIG } from '../../../project/locate.js';

// JSON has no comments to mark a block with. Our entries are the run from the one that names the local folder to the
// one that names the personal config. In a list of objects, one entry names both.

export interface ListEdit {
  /** `undefined` means that nothing is left of the file. */
  readonly bytes: Buffer | undefined;
  /** The hash of the entries that the file had, if it had any. */
  readonly oldHash: string | undefined;
}

export function hashOfEntries(entries: readonly unknown[]): string {
  return sha256(JSON.stringify(entries));
}

/** Replaces our entries in a list of a JSON file. It gives `undefined` if the file has no place for such a list. */
export function withEntries(
  bytes: Buffer | undefined,
  path: string,
  key: string,
  entries: readonly unknown[],
  firstGlob: string,
): ListEdit | undefined {
  const before = bytes && decode(bytes);
  const list = (before === undefined ? undefined : jsonAt(before, [key])) ?? [];
  if (!Array.isArray(list) || (before !== undefined && !isJsonObject(before))) return undefined;
  const indexOf = (glob: string): number => list.findIndex((entry) => JSON.stringify(entry).includes(`"${glob}"`));
  const [first, last] = [indexOf(firstGlob), indexOf(PERSONAL_CONFIG)];
  const old = first === -1 ? [] : list.slice(first, Math.max(first, last) + 1);
  const oldHash = old.length > 0 ? hashOfEntries(old) : undefined;
  if (isDeepStrictEqual(old, entries)) return { bytes, oldHash };

  const without = old.reduce<string | undefined>((text) => text && removeJson(text, [key, first]), before);
  const after =
    without === undefined && entries.length > 0
      ? `${JSON.stringify({ [key]: entries }, null, 2)}\n`
      : entries.reduceRight<string | undefined>((text, entry) => text && insertJson(text, [key, 0], entry), without);
  return { bytes: after === undefined ? undefined : encodeLike(bytes, after, path), oldHash };
}
