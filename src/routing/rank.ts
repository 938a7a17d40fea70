import { groupBy, sum, unique } from '../base/collections.js';
import { termsOf, wordsOf } from './terms.js';

// The ranking is BM25F over five fields, with pairs of neighbouring words as extra terms. It has three additions.
// A skill gains if the rest of its category fits the request, and it loses if the request names only other categories.
// A request matches nothing unless some skill covers enough of it.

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

export interface Ranked {
  /** The document's position in the list that was indexed. */
  readonly document: number;
  readonly score: number;
  /** The words of the request that count most for the document. */
  readonly words: readonly string[];
}

const FIELD_WEIGHTS = { name: 4, description: 1.5, keywords: 4, globs: 1, body: 1 };
/** If a skill has no keywords, its description does their job and weighs as much. */
const DESCRIPTION_WEIGHT_WITHOUT_KEYWORDS = 4;
/** BM25's k1. The higher it is, the longer that repeating a term keeps adding to its strength. */
const SATURATION = 4;
/** BM25's b, which says how much a long field dilutes its terms. */
const LENGTH_NORMALIZATION = { shortFields: 0.75, body: 0.5 };
const WORD_PART_WEIGHT = 0.5;
const WORD_PAIR_WEIGHT = 0.5;
const PAIR_IN_BODY_WEIGHT = 0.5;
/** A term is worth this much for being there at all, however long the text is. */
const PRESENCE_BONUS = 0.05;
const MIN_PREFIX_LENGTH = 6;
const CATEGORY_SUPPORT_WEIGHT = 1;
const OTHER_CATEGORY_FACTOR = 0.7;
/** This many documents are imagined beside the real ones, so that a word can be rare among only a few skills. */
const PRIOR_DOCUMENTS = 30;
/** The best matches need more evidence the longer that the request is, and less if it names a category. */
const REQUIRED_EVIDENCE = { base: 0.25, perWord: 0.15, maxWords: 3, factorWithCategory: 0.5, amongBest: 3 };
const MIN_SHARE_OF_BEST_SCORE = 0.6;
const MAX_BODY_LENGTH = 20_000;
const MAX_REQUEST_LENGTH = 4000;
const MAX_WORDS_SHOWN = 4;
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

function pairsOf(terms: readonly string[]): string[] {
  return terms.slice(1).map((term, index) => `${terms[index]} ${term}`);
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
function postingsOf(postings: string, term: string): string[] {
  const exact = firstLineFrom(postings, term);
  if (exact.term === term) return exact.entries;
  if (term.length < MIN_PREFIX_LENGTH || term.includes(' ')) return [];
  const prefix = term.slice(0, Math.max(MIN_PREFIX_LENGTH, term.length - 2));
  const similar = firstLineFrom(postings, prefix);
  return similar.term.startsWith(prefix) && similar.term.length <= term.length + 2 ? similar.entries : [];
}

/** The terms of a request. A pair of terms has no `word`. */
type RequestTerms = ReadonlyMap<string, { readonly weight: number; readonly word?: string }>;

function requestTerms(request: string): RequestTerms {
  const words = wordsOf(request.slice(0, MAX_REQUEST_LENGTH));
  const sequence = words.flatMap(({ terms }) => terms);
  const result = new Map<string, { weight: number; word?: string }>();
  for (const { word, terms } of words) {
    for (const term of terms) result.set(term, { weight: WORD_PART_WEIGHT, word });
  }
  // A term that stands for a whole word has the full weight, even if it is also a part of another word.
  for (const { word, terms } of words) result.set(terms[0] as string, { weight: 1, word });
  for (const pair of pairsOf(sequence)) result.set(pair, { weight: WORD_PAIR_WEIGHT });
  return result;
}

/** How well a document's own text fits the request, and what each word of the request adds to that. */
interface Evidence {
  total: number;
  readonly words: { readonly word: string; readonly value: number }[];
}

/** `requestLength` counts the request's words, each by its rarity. A word that only one document has counts as 1. */
function gatherEvidence(
  { categories, postings }: SearchIndex,
  terms: RequestTerms,
): { byDocument: Map<number, Evidence>; requestLength: number } {
  const rarity = (documentCount: number): number =>
    Math.log(1 + (categories.length + PRIOR_DOCUMENTS - documentCount + 0.5) / (documentCount + 0.5));
  const byDocument = new Map<number, Evidence>();
  let requestLength = 0;
  for (const [term, { weight, word }] of terms) {
    const entries = postingsOf(postings, term);
    const termValue = (weight * rarity(Math.max(1, entries.length))) / rarity(1);
    if (word) requestLength += termValue;
    for (const entry of entries) {
      const [document = 0, strength = 0] = entry.split(':').map((digits) => Number.parseInt(digits, RADIX));
      const evidence = byDocument.get(document) ?? { total: 0, words: [] };
      byDocument.set(document, evidence);
      evidence.total += (termValue * strength) / STRENGTH_SCALE;
      if (word) evidence.words.push({ word, value: termValue * strength });
    }
  }
  return { byDocument, requestLength };
}

/**
 * The average evidence in each category. Two empty documents are added, so that a small category gives less support.
 */
function supportByCategory(
  categories: readonly string[],
  byDocument: ReadonlyMap<number, Evidence>,
): Map<string, number> {
  const support = new Map<string, number>();
  for (const [category, documents] of groupBy(categories.keys(), (document) => categories[document] as string)) {
    support.set(category, sum(documents, (document) => byDocument.get(document)?.total ?? 0) / (documents.length + 2));
  }
  return support;
}

function isNamedIn(terms: RequestTerms, category: string): boolean {
  const categoryTerms = termsOf(category);
  return categoryTerms.length > 0 && categoryTerms.every((term) => terms.has(term));
}

function requiredEvidence(requestLength: number, namesCategory: boolean): number {
  const { base, perWord, maxWords, factorWithCategory } = REQUIRED_EVIDENCE;
  return (base + perWord * Math.min(requestLength, maxWords)) * (namesCategory ? factorWithCategory : 1);
}

function strongestWords({ words }: Evidence): string[] {
  const strongestFirst = words.toSorted((a, b) => b.value - a.value);
  return unique(strongestFirst.map(({ word }) => word)).slice(0, MAX_WORDS_SHOWN);
}

/**
 * Returns the documents that fit a request, with the best first. `isEligible` says which documents may be returned. A
 * `lenient` search returns every document that shares a word with the request.
 */
export function rank(
  index: SearchIndex,
  request: string,
  isEligible: (document: number) => boolean = () => true,
  lenient = false,
): Ranked[] {
  const terms = requestTerms(request);
  const { byDocument, requestLength } = gatherEvidence(index, terms);
  const support = supportByCategory(index.categories, byDocument);
  const namedCategories = [...support.keys()].filter((category) => isNamedIn(terms, category));
  const scored = [...byDocument]
    .filter(([document]) => isEligible(document))
    .map(([document, evidence]) => {
      const category = index.categories[document] as string;
      const supported = evidence.total + CATEGORY_SUPPORT_WEIGHT * (support.get(category) ?? 0);
      const isInOtherCategory = namedCategories.length > 0 && !namedCategories.includes(category);
      return { document, evidence, score: isInOtherCategory ? supported * OTHER_CATEGORY_FACTOR : supported };
    })
    .sort((a, b) => b.score - a.score || a.document - b.document);

  const required = requiredEvidence(requestLength, namedCategories.length > 0);
  const isCovered = scored.slice(0, REQUIRED_EVIDENCE.amongBest).some(({ evidence }) => evidence.total >= required);
  if (!lenient && !isCovered) return [];
  const minScore = lenient ? 0 : MIN_SHARE_OF_BEST_SCORE * (scored[0]?.score ?? 0);
  return scored
    .filter(({ score }) => score >= minScore)
    .map(({ document, score, evidence }) => ({ document, score, words: strongestWords(evidence) }));
}
