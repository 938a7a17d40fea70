import { sum } from '../base/collections.js';
import { pairsOf, termsOf } from './terms.js';

// The index is BM25F over five fields, with pairs of neighbouring words as extra terms.

export interface Document {
  readonly name: string;
  readonly category: string;
  readonly description: string;
  readonly keywords: readonly string[];
  readonly globs: readonly string[];
  readonly body: string;
}

/**
 * The index is plain data. Its postings are one sorted text, so that a stored index is searched without being parsed.
 */
export interface SearchIndex {
  /** The category of each document. */
  readonly categories: readonly string[];
  /** Each term has a line `\n<term>\t<document>:<strength>,...`, with the numbers in base 36. */
  readonly postings: string;
}

/** One document that has a term. The strength lies between 0 and about 1. */
export interface Posting {
  readonly document: number;
  readonly strength: number;
}

const FIELD_WEIGHTS = { name: 4, description: 1.5, keywords: 4, globs: 1, body: 1 };
/** If a skill has no keywords, its description does their job and weighs as much. */
const DESCRIPTION_WEIGHT_WITHOUT_KEYWORDS = 4;
/** BM25's k1. The higher it is, the longer that repeating a term keeps adding to its strength. */
const SATURATION = 4;
/** BM25's b, which says how much a long field dilutes its terms. */
const LENGTH_NORMALIZATION = { shortFields: 0.75, body: 0.5 };
const PAIR_IN_BODY_WEIGHT = 0.5;
/** A term is worth this much for being there at all, however long the text is. */
const PRESENCE_BONUS = 0.05;
const MIN_PREFIX_LENGTH = 6;
const MAX_BODY_LENGTH = 20_000;
/** Strengths are stored as whole thousandths. */
const STRENGTH_SCALE = 1000;
const RADIX = 36;

// A sentence such as "Do not use for widget tests" says what a skill is not about, so it is not indexed.
const DISCLAIMER =
  /(?:\b(?:do not|don't|never) (?:use|activate|trigger|apply|invoke)|\bnot for|\bdefer)\b.*?(?:[.;](?= |$)|$)/gi;

interface Field {
  readonly terms: readonly string[];
  readonly weight: number;
  readonly isBody?: boolean;
}

/**
 * Adds the abbreviations of a skill's keywords, since people type those. The initials of a keyword count as one if the
 * skill's own text has them in capitals, as a skill with the keyword "dependency injection" may write "DI".
 */
export function withAbbreviations(keywords: readonly string[], text: string): string[] {
  const known = new Set(keywords.map((keyword) => keyword.toUpperCase()));
  const initials = keywords.map((keyword) => (keyword.match(/\b[a-z]/gi) ?? []).join('').toUpperCase());
  const isWritten = (letters: string): boolean => new RegExp(`\\b${letters}s?\\b`).test(text);
  return [
    ...keywords,
    ...new Set(initials.filter((letters) => letters.length > 1 && !known.has(letters) && isWritten(letters))),
  ];
}

function fieldsOf({ name, description, keywords, globs, body }: Document): Field[] {
  return [
    { terms: termsOf(name), weight: FIELD_WEIGHTS.name },
    {
      terms: termsOf(description.replace(DISCLAIMER, '')),
      weight: keywords.length > 0 ? FIELD_WEIGHTS.description : DESCRIPTION_WEIGHT_WITHOUT_KEYWORDS,
    },
    { terms: termsOf(keywords.join(' ')), weight: FIELD_WEIGHTS.keywords },
    { terms: termsOf(globs.join(' ')), weight: FIELD_WEIGHTS.globs },
    { terms: termsOf(body.slice(0, MAX_BODY_LENGTH)), weight: FIELD_WEIGHTS.body, isBody: true },
  ];
}

/** How often each term occurs in a document, weighted by the field that holds it and by that field's length. */
function termFrequencies(fields: readonly Field[], averageLengths: readonly number[]): Map<string, number> {
  const frequencies = new Map<string, number>();
  const count = (terms: readonly string[], weight: number): void => {
    for (const term of terms) frequencies.set(term, (frequencies.get(term) ?? 0) + weight);
  };
  for (const [index, { terms, weight, isBody }] of fields.entries()) {
    const normalization = isBody ? LENGTH_NORMALIZATION.body : LENGTH_NORMALIZATION.shortFields;
    const dilution = 1 - normalization + (normalization * terms.length) / (averageLengths[index] ?? 1);
    const termWeight = weight / dilution;
    count(terms, termWeight);
    count(pairsOf(terms), isBody ? PAIR_IN_BODY_WEIGHT * termWeight : termWeight);
  }
  return frequencies;
}

export function buildSearchIndex(documents: readonly Document[]): SearchIndex {
  const fieldsByDocument = documents.map(fieldsOf);
  const averageLengths = Object.keys(FIELD_WEIGHTS).map((_, index) => {
    const lengths = fieldsByDocument.map((fields) => fields[index]?.terms.length ?? 0).filter(Boolean);
    return sum(lengths, (length) => length) / lengths.length;
  });
  const postings = new Map<string, string[]>();
  for (const [document, fields] of fieldsByDocument.entries()) {
    for (const [term, frequency] of termFrequencies(fields, averageLengths)) {
      const strength = frequency / (frequency + SATURATION) + PRESENCE_BONUS * Math.min(1, frequency);
      const posting = `${document.toString(RADIX)}:${Math.round(STRENGTH_SCALE * strength).toString(RADIX)}`;
      const ofTerm = postings.get(term);
      if (ofTerm) ofTerm.push(posting);
      else postings.set(term, [posting]);
    }
  }
  const lines = [...postings.keys()].sort().map((term) => `\n${term}\t${postings.get(term)?.join(',')}`);
  return { categories: documents.map((document) => document.category), postings: `${lines.join('')}\n` };
}

/** Finds, by binary search, the first line whose term does not sort before the given one. */
function firstLineFrom(postings: string, term: string): { term: string; entries: string[] } {
  let low = 0;
  let high = postings.length - 1;
  while (low < high) {
    const lineStart = postings.lastIndexOf('\n', (low + high) >>> 1);
    const lineTerm = postings.slice(lineStart + 1, postings.indexOf('\t', lineStart));
    if (lineTerm < term) low = postings.indexOf('\n', lineStart + 1);
    else high = lineStart;
  }
  const line = postings.slice(low + 1, postings.indexOf('\n', low + 1) + 1);
  const [foundTerm = '', entries] = line.trimEnd().split('\t');
  return { term: foundTerm, entries: entries?.split(',') ?? [] };
}

/** The stemmer knows only English, so a word that no skill has is matched with one that starts the same way. */
function entriesOf(postings: string, term: string): string[] {
  const exact = firstLineFrom(postings, term);
  if (exact.term === term) return exact.entries;
  if (term.length < MIN_PREFIX_LENGTH || term.includes(' ')) return [];
  const prefix = term.slice(0, Math.max(MIN_PREFIX_LENGTH, term.length - 2));
  const similar = firstLineFrom(postings, prefix);
  return similar.term.startsWith(prefix) && similar.term.length <= term.length + 2 ? similar.entries : [];
}

export function postingsOf({ postings }: SearchIndex, term: string): Posting[] {
  return entriesOf(postings, term).map((entry) => {
    const [document = 0, strength = 0] = entry.split(':').map((digits) => Number.parseInt(digits, RADIX));
    return { document, strength: strength / STRENGTH_SCALE };
  });
}
