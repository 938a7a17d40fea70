import type { ParsedSkill } from '../model/skill.js';
import { rank } from '../routing/rank.js';
import { buildSearchIndex } from '../routing/search-index.js';
import { GITHUB_SHORTHAND } from '../sources/address.js';
import { isTakenByDefault } from '../sources/discovery/matching.js';
import { readSkillFiles } from '../sources/read-skills.js';
import type { RunOptions } from '../sync/options.js';
import { listAvailable } from './list/available.js';
import { openNamedSource } from './shared/offer.js';

export interface SearchResult {
  readonly name: string;
  /** A plugin's category is its own name. */
  readonly category: string;
  readonly description: string;
  readonly source: string;
  readonly selected: boolean;
  /** The arguments with which `skills add` installs it. */
  readonly add: readonly string[];
  readonly score: number;
}

export interface SearchResults {
  readonly skills: readonly SearchResult[];
  readonly plugins: readonly SearchResult[];
}

/** A skill has its parsed file. A plugin has only the description in its catalogue. */
interface Searchable extends Omit<SearchResult, 'score'> {
  readonly parsed?: ParsedSkill;
}

async function inConfig(options: RunOptions): Promise<Searchable[]> {
  const { skills, plugins } = await listAvailable(options);
  return [
    ...skills.flatMap(({ parsed, name, category, source, selected }) =>
      parsed
        ? {
            name,
            category,
            description: parsed.info.description,
            source,
            selected,
            add: [`${category}/${name}`],
            parsed,
          }
        : [],
    ),
    ...plugins.map(({ marketplace, ...plugin }) => ({
      ...plugin,
      category: plugin.name,
      add: [`${plugin.name}@${marketplace}`],
    })),
  ];
}

async function inSource(target: string, options: RunOptions): Promise<Searchable[]> {
  const { snapshot, lookup, target: address } = await openNamedSource(target, options);
  const { skills, marketplace } = snapshot.contents;
  const common = { source: snapshot.address.label, selected: false };
  const parsedSkills = await readSkillFiles(skills.filter(isTakenByDefault), lookup.access.blobs);
  const isShorthand = GITHUB_SHORTHAND.test(address);
  return [
    ...[...parsedSkills].map(([{ name, category }, parsed]) => {
      const add = isShorthand ? [`${address}@${name}`] : [address, '--skill', name];
      return { ...common, name, category, description: parsed.info.description, add, parsed };
    }),
    ...marketplace.plugins.map(({ name, description }) => {
      const add = isShorthand ? [`${name}@${address}`] : [address, '--plugin', name];
      return { ...common, name, category: name, description, add };
    }),
  ];
}

function best(offered: readonly Searchable[], words: string, limit: number): SearchResult[] {
  const documents = offered.map(({ name, category, description, parsed }) => ({
    name,
    category,
    description,
    keywords: parsed?.info.triggers.keywords ?? [],
    globs: parsed?.info.triggers.files ?? [],
    body: parsed?.body ?? '',
  }));
  return rank(buildSearchIndex(documents), words)
    .all.slice(0, limit)
    .map(({ document, score }) => {
      const { parsed: _, ...result } = offered[document] as Searchable;
      return { ...result, score: Math.round(score * 1000) / 1000 };
    });
}

/** Ranks everything that the config's sources offer, or that one other source does. Someone who searches wants the weaker matches too. */
export async function search(
  words: string,
  limit: number,
  options: RunOptions & { readonly from?: string },
): Promise<SearchResults> {
  const offered = await (options.from === undefined ? inConfig(options) : inSource(options.from, options));
  return {
    skills: best(
      offered.filter(({ parsed }) => parsed),
      words,
      limit,
    ),
    plugins: best(
      offered.filter(({ parsed }) => !parsed),
      words,
      limit,
    ),
  };
}
