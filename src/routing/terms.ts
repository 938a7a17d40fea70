import { stemmer } from 'stemmer';

// These words say nothing about a request's subject. They come from the languages that requests most often use.
const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be been before being both but by can could did do does doing don each for
  from get got had has have having he her here him his how i if im in into is it its just let like ll m make me more most much my need
  no nor not now of off ok on once one only or other our out over own please re s same she should so some such t than thank thanks that
  the their them then there these they this those through to too under until up us use used using ve very want was way we were what
  when where whether which while who why will with without would yes you your
  al como con de del el en es la las los para por que se un una y
  au avec ce comment dans des du est et je le les pour quel quelle sur une
  das dem den der die ein eine einen fur ich ist mit und von wie zu
  как в и на не по с что для`.split(/\s+/),
);

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:\+\+|#)?/gu;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]+/gu;
const ASCII_ONLY = /^[\x20-\x7e]+$/;
const CAMEL_CASE_BOUNDARY = /(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/;
const MAX_WORD_LENGTH = 40;
const FOREIGN_STEM_LENGTH = 6;
const MAX_CACHED_WORDS = 200_000;

const termsByWord = new Map<string, readonly string[]>();

/** Returns the word's stem, or nothing for a word that is not worth searching for. */
function stem(word: string): string[] {
  const plain = word
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  if (STOP_WORDS.has(plain) || plain.length > MAX_WORD_LENGTH || /^\d{0,2}$/.test(plain)) return [];
  // The stemmer knows only English, so in other alphabets the start of a word stands in for its stem.
  return [ASCII_ONLY.test(plain) ? stemmer(plain) : plain.slice(0, FOREIGN_STEM_LENGTH)];
}

/** Text in a writing system without spaces is cut into overlapping pairs of characters. */
function characterPairs(run: string): string[] {
  const chars = [...run];
  return chars.length === 1 ? chars : chars.slice(1).map((char, index) => chars[index] + char);
}

function termsOfWord(word: string): readonly string[] {
  if (!ASCII_ONLY.test(word)) {
    const runs = word.match(UNSPACED_SCRIPT);
    if (runs)
      return [...runs.flatMap(characterPairs), ...word.split(UNSPACED_SCRIPT).filter(Boolean).flatMap(termsOfWord)];
  }
  // A word such as useEffect counts both as a whole and as its parts.
  const parts = word.split(CAMEL_CASE_BOUNDARY);
  return parts.length > 1 ? [...stem(word), ...parts.flatMap(stem)] : stem(word);
}

function cachedTermsOf(word: string): readonly string[] {
  let terms = termsByWord.get(word);
  if (!terms) {
    terms = termsOfWord(word);
    if (termsByWord.size < MAX_CACHED_WORDS) termsByWord.set(word, terms);
  }
  return terms;
}

/** Splits a text into words, each with its search terms. The first term stands for the whole word. */
export function wordsOf(text: string): { word: string; terms: readonly string[] }[] {
  return (text.match(WORD) ?? []).flatMap((word) => {
    const terms = cachedTermsOf(word);
    return terms.length > 0 ? { word, terms } : [];
  });
}

export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of text.match(WORD) ?? []) for (const term of cachedTermsOf(word)) terms.push(term);
  return terms;
}

/** Joins each term with the next one. */
export function pairsOf(terms: readonly string[]): string[] {
  return terms.slice(1).map((term, index) => `${terms[index]} ${term}`);
}
