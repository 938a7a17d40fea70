import { buildSearchIndex, rank } from '../routing/rank.js';
import type { RunOptions } from '../sync/options.js';
import { listAvailable } from './list-available.js';

export interface SearchResult {
  readonly name: string;
  readonly category: string;
  readonly description: string;
  readonly source: string;
  readonly selected: boolean;
  readonly score: number;
}

/** Ranks everything that the sources offer. Someone who searches wants the weaker matches too. */
export async function search(words: string, limit: number, options: RunOptions): Promise<SearchResult[]> {
  const offered = (await listAvailable(options)).flatMap(({ parsed, name, category, source, selected }) => {
    if (!parsed) return [];
    const { description, triggers } = parsed.info;
    return {
      name,
      category,
      description,
      source,
      selected,
      keywords: triggers.keywords,
      globs: triggers.files,
      body: parsed.body,
    };
  });
  return rank(buildSearchIndex(offered), words, undefined, true)
    .slice(0, limit)
    .map(({ document, score }) => {
      const { name, category, description, source, selected } = offered[document] as (typeof offered)[number];
      return { name, category, description, source, selected, score: Math.round(score * 1000) / 1000 };
    });
}
