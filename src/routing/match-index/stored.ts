import { bytesOfNumbers, jsonListSection, jsonSection, parseSection, type Section } from '../../base/cache/file.js';
import type { FoundSkill } from '../../indexes/catalog.js';
import type { Written } from '../../installed/ownership.js';
import type { CategoryRouting } from '../../model/routing.js';
import type { SearchIndex } from '../search-index.js';
import type { MatchIndex } from '../types.js';

/** One readable copy of a skill's `SKILL.md`. */
export interface IndexedCopy {
  /** The absolute path to read. */
  readonly target: string;
  /** The copy's folder, as the index names it. */
  readonly folder: string;
  /** What the lock says about the file, which tells whether it is edited. */
  readonly written: Written | undefined;
}

/** What one skill of the index was made from. */
export interface SkillOrigin {
  readonly found: FoundSkill;
  /** The hash of the copy whose text was indexed. */
  readonly hash: string;
  /** The copies, in order of precedence. */
  readonly copies: readonly IndexedCopy[];
}

/** All that an index was made from. With it, an edit can be taken in without reading the config, the lock or another skill. */
export interface Origins {
  /** These are in the order of the index's skills. */
  readonly skills: readonly SkillOrigin[];
  readonly routings: readonly (readonly [category: string, routing: CategoryRouting])[];
}

export interface IndexWithOrigins {
  readonly index: MatchIndex;
  readonly origins: Origins;
}

/** The origins that edits have replaced, by the positions of their skills. */
export type EditedOrigins = Readonly<Record<number, SkillOrigin>>;

const ORIGINS_SECTION = 3;

type WithoutNumbers = Omit<MatchIndex, 'searchIndex'> & { searchIndex: Omit<SearchIndex, 'terms' | 'fieldStarts'> };

function numbersIn({ buffer, byteOffset, length }: Buffer): Uint32Array {
  return new Uint32Array(buffer, byteOffset, length / Uint32Array.BYTES_PER_ELEMENT);
}

function indexSections(index: MatchIndex): Section[] {
  const { terms, fieldStarts, ...searchIndex } = index.searchIndex;
  return [jsonSection({ ...index, searchIndex }), [bytesOfNumbers(terms)], [bytesOfNumbers(fieldStarts)]];
}

/** The sections of a new index: three for the index, two for its origins, and one for those that edits have replaced. */
export function sectionsOf({ index, origins }: IndexWithOrigins): Section[] {
  return [...indexSections(index), jsonListSection(origins.skills), jsonSection(origins.routings), jsonSection({})];
}

/** The sections of an index after some edits. The origins are long and mostly unchanged, so they are not written anew. */
export function sectionsAfterEdits(stored: readonly Buffer[], index: MatchIndex, edited: EditedOrigins): Section[] {
  const [skills, routings, earlierEdits] = stored.slice(ORIGINS_SECTION) as [Buffer, Buffer, Buffer];
  const allEdits = { ...parseSection<EditedOrigins>(earlierEdits), ...edited };
  return [...indexSections(index), [skills], [routings], jsonSection(allEdits)];
}

export function parseIndex(sections: readonly Buffer[]): MatchIndex {
  const [text, terms, fieldStarts] = sections as [Buffer, Buffer, Buffer];
  const index = parseSection<WithoutNumbers>(text);
  const numbers = { terms: numbersIn(terms), fieldStarts: numbersIn(fieldStarts) };
  return { ...index, searchIndex: { ...index.searchIndex, ...numbers } };
}

export function parseIndexWithOrigins(sections: readonly Buffer[]): IndexWithOrigins {
  const [skills, routings, edited] = sections.slice(ORIGINS_SECTION).map(parseSection) as [
    SkillOrigin[],
    Origins['routings'],
    EditedOrigins,
  ];
  const origins = { skills: skills.map((origin, position) => edited[position] ?? origin), routings };
  return { index: parseIndex(sections), origins };
}
