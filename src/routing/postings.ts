import { FIELDS, type SearchIndex } from './search-index.js';

// The weighing is BM25F over five fields, with pairs of neighbouring words as extra terms.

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
/** Strengths are rounded to whole thousandths. */
const STRENGTH_SCALE = 1000;

/** How often each document has a term, weighted by the fields that hold it and by their lengths. */
type Frequencies = Map<number, number>;

function lengthOfField({ fieldStarts }: SearchIndex, field: number): number {
  return (fieldStarts[field + 1] as number) - (fieldStarts[field] as number);
}

/** The average length of each kind of field, among the documents in which it is not empty. */
function averageLengths(index: SearchIndex): number[] {
  return FIELDS.map((_, kind) => {
    let [total, count] = [0, 0];
    for (let field = kind; field < index.fieldStarts.length - 1; field += FIELDS.length) {
      total += lengthOfField(index, field);
      count += Math.sign(lengthOfField(index, field));
    }
    return total / count;
  });
}

/** What one occurrence of a term counts for in a field. Fields are numbered through all the documents. */
function weightIn(index: SearchIndex, field: number, averages: readonly number[]): number {
  const kind = FIELDS[field % FIELDS.length] as (typeof FIELDS)[number];
  const standsInForKeywords = kind === 'description' && !index.hasKeywords[Math.floor(field / FIELDS.length)];
  const weight = standsInForKeywords ? DESCRIPTION_WEIGHT_WITHOUT_KEYWORDS : FIELD_WEIGHTS[kind];
  const normalization = kind === 'body' ? LENGTH_NORMALIZATION.body : LENGTH_NORMALIZATION.shortFields;
  const average = averages[field % FIELDS.length] as number;
  return weight / (1 - normalization + (normalization * lengthOfField(index, field)) / average);
}

/** The positions in `terms` that hold one of the marked numbers. This loop is the only one over the whole index. */
function positionsOf(terms: Uint32Array, isWanted: Uint8Array): number[] {
  const positions: number[] = [];
  for (let position = 0; position < terms.length; position++)
    if (isWanted[terms[position] as number]) positions.push(position);
  return positions;
}

/** Counts the wanted pairs, the wanted words, and the words that start as one of those does. */
function countTerms(index: SearchIndex, wanted: ReadonlySet<string>): Map<string, Frequencies> {
  const { vocabulary, terms, fieldStarts } = index;
  const starts = new Set(Array.from(wanted, (term) => term.slice(0, MIN_PREFIX_LENGTH)));
  const isWanted = new Uint8Array(vocabulary.length);
  vocabulary.forEach((term, number) => {
    if (starts.has(term.slice(0, MIN_PREFIX_LENGTH))) isWanted[number] = 1;
  });

  const counted = new Map<string, Frequencies>();
  const count = (term: string, document: number, weight: number): void => {
    const frequencies = counted.get(term) ?? new Map<number, number>();
    counted.set(term, frequencies.set(document, (frequencies.get(document) ?? 0) + weight));
  };
  const averages = averageLengths(index);
  let field = 0;
  for (const position of positionsOf(terms, isWanted)) {
    while ((fieldStarts[field + 1] as number) <= position) field++;
    const document = Math.floor(field / FIELDS.length);
    const weight = weightIn(index, field, averages);
    const term = vocabulary[terms[position] as number] as string;
    count(term, document, weight);

    const next = terms[position + 1] as number;
    const pair = position + 1 < (fieldStarts[field + 1] as number) && isWanted[next] && `${term} ${vocabulary[next]}`;
    if (pair && wanted.has(pair))
      count(pair, document, FIELDS[field % FIELDS.length] === 'body' ? PAIR_IN_BODY_WEIGHT * weight : weight);
  }
  return counted;
}

/** The stemmer knows only English, so a word that no skill has is matched with one that starts the same way. */
function similarWord(term: string, sortedTerms: readonly string[]): string | undefined {
  if (term.length < MIN_PREFIX_LENGTH || term.includes(' ')) return undefined;
  const prefix = term.slice(0, Math.max(MIN_PREFIX_LENGTH, term.length - 2));
  const similar = sortedTerms.find((other) => other.startsWith(prefix));
  return similar !== undefined && similar.length <= term.length + 2 ? similar : undefined;
}

function strengthOf(frequency: number): number {
  const strength = frequency / (frequency + SATURATION) + PRESENCE_BONUS * Math.min(1, frequency);
  return Math.round(STRENGTH_SCALE * strength) / STRENGTH_SCALE;
}

/** Finds the documents that have each term. Both words of a pair must be among the terms too. */
export function findPostings(index: SearchIndex, terms: ReadonlySet<string>): Map<string, Posting[]> {
  const counted = countTerms(index, terms);
  const sortedTerms = [...counted.keys()].sort();
  return new Map(
    Array.from(terms, (term) => {
      const frequencies = counted.get(term) ?? counted.get(similarWord(term, sortedTerms) ?? term) ?? [];
      return [
        term,
        Array.from(frequencies, ([document, frequency]) => ({ document, strength: strengthOf(frequency) })),
      ];
    }),
  );
}
