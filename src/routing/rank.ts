import { groupBy, sum, unique } from '../base/collections.js';
import { findPostings } from './postings.js';
import type { SearchIndex } from './search-index.js';
import { pairsOf, termsOf, wordsOf } from './terms.js';

// The ranking adds three things to BM25F. A skill gains if the rest of its category fits the request, and it loses if
// the request names only other categories. A request matches nothing unless some skill covers enough of it.

/** A word of the request that a document has. */
export interface WordEvidence {
  readonly word: string;
  readonly term: string;
  /** How much the document is about the word. */
  readonly strength: number;
  /** The strength, weighted by how rare the word is. */
  readonly value: number;
}

/** How well a document's own text fits the request, and what each word of the request adds to that. */
export interface Evidence {
  total: number;
  readonly words: WordEvidence[];
}

export interface Ranked {
  /** The document's position in the list that was indexed. */
  readonly document: number;
  readonly score: number;
  readonly evidence: Evidence;
}

const WORD_PART_WEIGHT = 0.5;
const WORD_PAIR_WEIGHT = 0.5;
const CATEGORY_SUPPORT_WEIGHT = 1;
const OTHER_CATEGORY_FACTOR = 0.7;
/** This many documents are imagined beside the real ones, so that a word can be rare among only a few skills. */
const PRIOR_DOCUMENTS = 30;
/** The best matches need more evidence the longer that the request is, and less if it names a category. */
const REQUIRED_EVIDENCE = { base: 0.25, perWord: 0.15, maxWords: 3, factorWithCategory: 0.5, amongBest: 3 };
const MIN_SHARE_OF_BEST_SCORE = 0.6;
const MAX_REQUEST_LENGTH = 4000;
const MAX_WORDS_SHOWN = 4;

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

/** `requestLength` counts the request's words, each by its rarity. A word that only one document has counts as 1. */
function gatherEvidence(
  index: SearchIndex,
  terms: RequestTerms,
): { byDocument: Map<number, Evidence>; requestLength: number } {
  const rarity = (documentCount: number): number =>
    Math.log(1 + (index.categories.length + PRIOR_DOCUMENTS - documentCount + 0.5) / (documentCount + 0.5));
  const byDocument = new Map<number, Evidence>();
  const postings = findPostings(index, new Set(terms.keys()));
  let requestLength = 0;
  for (const [term, { weight, word }] of terms) {
    const entries = postings.get(term) ?? [];
    const termValue = (weight * rarity(Math.max(1, entries.length))) / rarity(1);
    if (word) requestLength += termValue;
    for (const { document, strength } of entries) {
      const evidence = byDocument.get(document) ?? { total: 0, words: [] };
      byDocument.set(document, evidence);
      evidence.total += termValue * strength;
      if (word) evidence.words.push({ word, term, strength, value: termValue * strength });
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

/** The words of the request that count most for a document. */
export function strongestWords({ words }: Evidence): string[] {
  const strongestFirst = words.toSorted((a, b) => b.value - a.value);
  return unique(strongestFirst.map(({ word }) => word)).slice(0, MAX_WORDS_SHOWN);
}

/** Both lists have the best document first. */
export interface Ranking {
  /** Every document that shares a word with the request. */
  readonly all: Ranked[];
  /** Those that fit it well enough to be an answer. */
  readonly fitting: Ranked[];
}

/** Ranks the documents for a request. `isEligible` says which documents may be returned. */
export function rank(
  index: SearchIndex,
  request: string,
  isEligible: (document: number) => boolean = () => true,
): Ranking {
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
  const minScore = MIN_SHARE_OF_BEST_SCORE * (scored[0]?.score ?? 0);
  return { all: scored, fitting: isCovered ? scored.filter(({ score }) => score >= minScore) : [] };
}
