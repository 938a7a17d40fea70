import { sum } from '../base/collections.js';
import { termsOf } from './terms.js';

// The index holds each document's terms in their order, as numbers. It has nothing in it that depends on the other
// documents, so one of them can be replaced without touching the rest. `findPostings` does the weighing for each request.

export interface Document {
  readonly name: string;
  readonly category: string;
  readonly description: string;
  readonly keywords: readonly string[];
  readonly globs: readonly string[];
  readonly body: string;
}

/** A document that an earlier index holds already. */
export interface KnownDocument {
  readonly category: string;
  /** Its number in the earlier index. */
  readonly position: number;
}

export const FIELDS = ['name', 'description', 'keywords', 'globs', 'body'] as const;

export interface SearchIndex {
  /** The category of each document. */
  readonly categories: readonly string[];
  /** Whether each document has keywords. */
  readonly hasKeywords: readonly boolean[];
  /** Every term, at the position that is its number. It may also hold terms that no document has any more. */
  readonly vocabulary: readonly string[];
  /** The numbers of the terms in each field of each document, one field after the other. */
  readonly terms: Uint32Array;
  /** Where each of those fields starts in `terms`. One more entry says where the last field ends. */
  readonly fieldStarts: Uint32Array;
}

const MAX_BODY_LENGTH = 20_000;

// A sentence such as "Do not use for widget tests" says what a skill is not about, so it is not indexed.
const DISCLAIMER =
  /(?:\b(?:do not|don't|never) (?:use|activate|trigger|apply|invoke)|\bnot for|\bdefer)\b.*?(?:[.;](?= |$)|$)/gi;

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

function textsOf({ name, description, keywords, globs, body }: Document): Record<(typeof FIELDS)[number], string> {
  return {
    name,
    description: description.replace(DISCLAIMER, ''),
    keywords: keywords.join(' '),
    globs: globs.join(' '),
    body: body.slice(0, MAX_BODY_LENGTH),
  };
}

/** One document as the index holds it. */
interface NumberedDocument {
  readonly category: string;
  readonly hasKeywords: boolean;
  readonly fieldLengths: readonly number[];
  readonly terms: Uint32Array;
}

function copyFrom(earlier: SearchIndex, { category, position }: KnownDocument): NumberedDocument {
  const startOf = (field: number): number => earlier.fieldStarts[position * FIELDS.length + field] as number;
  return {
    category,
    hasKeywords: earlier.hasKeywords[position] === true,
    fieldLengths: FIELDS.map((_, field) => startOf(field + 1) - startOf(field)),
    terms: earlier.terms.subarray(startOf(0), startOf(FIELDS.length)),
  };
}

/** Splits a document into terms, and adds those that are new to `numbers`. */
function numberTerms(document: Document, numbers: Map<string, number>): NumberedDocument {
  const texts = textsOf(document);
  const fields = FIELDS.map((field) => termsOf(texts[field]));
  const terms = new Uint32Array(sum(fields, ({ length }) => length));
  let position = 0;
  for (const field of fields) {
    for (const term of field) {
      if (!numbers.has(term)) numbers.set(term, numbers.size);
      terms[position++] = numbers.get(term) as number;
    }
  }
  const fieldLengths = fields.map(({ length }) => length);
  return { category: document.category, hasKeywords: document.keywords.length > 0, fieldLengths, terms };
}

/** Builds the index of these documents. Those that are known are copied from the `earlier` index. */
export function buildSearchIndex(documents: Iterable<Document | KnownDocument>, earlier?: SearchIndex): SearchIndex {
  const numbers = new Map<string, number>();
  earlier?.vocabulary.forEach((term, number) => {
    numbers.set(term, number);
  });
  const numbered = Array.from(documents, (document) =>
    'position' in document ? copyFrom(earlier as SearchIndex, document) : numberTerms(document, numbers),
  );

  const terms = new Uint32Array(sum(numbered, (document) => document.terms.length));
  const fieldStarts = new Uint32Array(numbered.length * FIELDS.length + 1);
  let [end, field] = [0, 0];
  for (const document of numbered) {
    terms.set(document.terms, end);
    for (const length of document.fieldLengths) {
      end += length;
      fieldStarts[++field] = end;
    }
  }
  return {
    categories: numbered.map(({ category }) => category),
    hasKeywords: numbered.map(({ hasKeywords }) => hasKeywords),
    vocabulary: [...numbers.keys()],
    terms,
    fieldStarts,
  };
}
