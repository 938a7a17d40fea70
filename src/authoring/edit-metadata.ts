import { isDeepStrictEqual } from 'node:util';
import { sum, valueAt } from '../base/collections.js';
import { decode, encodeLike } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { setJson } from '../base/json-edit.js';
import { nameOf } from '../base/paths.js';
import type { Category } from '../indexes/catalog.js';
import { parseLenientJson } from '../model/metadata.js';
import type { FileChange } from '../model/transaction.js';
import { type AuthoredFolder, categoryKey } from './authored-folder.js';

export function tokenMetricsOf({ skills }: Category): Record<string, number | string> {
  const total = sum(skills, ({ info }) => info.tokens);
  const largest = skills.reduce((max, skill) => (skill.info.tokens > max.info.tokens ? skill : max));
  return {
    total_skills: skills.length,
    total_tokens: total,
    avg_tokens_per_skill: Math.round(total / skills.length),
    largest_skill: `${nameOf(largest.folders[0] ?? '')} (${largest.info.tokens} tokens)`,
  };
}
/** The content of `metadata.json` as it is written. */
function metadataJson({ disk, contents }: AuthoredFolder): unknown {
  return contents.metadata && parseLenientJson(disk.readOrEmpty(contents.metadata.path));
}

/** Finds a category's entry in `metadata.json`, and the key under which it is written there. */
export function categoryEntry(authoredFolder: AuthoredFolder, category: string): { key: string; entry: unknown } {
  const key = categoryKey(authoredFolder, category);
  return { key, entry: valueAt(metadataJson(authoredFolder), 'categories', key) };
}

/** Sets fields of categories in `metadata.json`, and keeps every other byte of the file. */
export function metadataChange(
  authoredFolder: AuthoredFolder,
  fieldsByCategory: ReadonlyMap<string, Record<string, unknown>>,
): FileChange[] {
  const path = authoredFolder.contents.metadata?.path;
  if (authoredFolder.metadataError) throw authoredFolder.metadataError;
  if (path === undefined) return [];
  const original = authoredFolder.disk.read(path);
  const before = decode(original ?? Buffer.alloc(0));
  let text = before;
  for (const [category, fields] of fieldsByCategory) {
    const { key, entry } = categoryEntry(authoredFolder, category);
    for (const [name, value] of Object.entries(fields)) {
      if (isDeepStrictEqual(valueAt(entry, name), value)) continue;
      const edited = setJson(text, ['categories', key, name], value);
      if (edited === undefined) {
        const message = `cannot edit ${path}: "categories" or its entry "${key}" is not a map`;
        throw new SkillsError('schema', message, 'correct it, then try again.');
      }
      text = edited;
    }
  }
  return text === before ? [] : [{ path, bytes: encodeLike(original, text, path) }];
}

export function metricsChange(
  authoredFolder: AuthoredFolder,
  categories: readonly Category[] = authoredFolder.catalog.categories,
): FileChange[] {
  return metadataChange(
    authoredFolder,
    new Map(categories.map((category) => [category.name, { token_metrics: tokenMetricsOf(category) }])),
  );
}
