import { unique } from '../base/collections.js';
import { shorten } from '../base/text.js';

// These functions shorten descriptions, keywords and globs, since every token of the router and the indexes costs.

const USE_WHEN =
  /\b(use|used|invoke|apply|trigger|activate)\b[^.]{0,30}?\b(when|whenever|for|before|after|during|if)\b/i;

/** Gives the part of a description that says when to use the skill, or its start if no part does. */
export function whenToUse(description: string): string {
  return shorten(description.slice(Math.max(0, description.search(USE_WHEN))), 200);
}

/** A glob without a slash fits a file's name in any folder, so the wildcard for folders can go. */
export function shortGlob(glob: string): string {
  return glob.replace(/^(!?)\*\*\/(?=[^/]+$)/, '$1');
}

function wordsIn(text: string): string[] {
  return text
    .toLowerCase()
    .split(/[\s-]+/)
    .filter(Boolean);
}

/** Drops each keyword that adds nothing: one that the skill's name spells out, or one that holds another keyword. */
export function distinctKeywords(keywords: readonly string[], skillName: string): string[] {
  const nameWords = wordsIn(skillName);
  const phrases = keywords.map(wordsIn);
  const holdsAnother = (words: readonly string[]): boolean =>
    phrases.some((other) => other.length < words.length && other.every((word) => words.includes(word)));
  return keywords.filter((_, index) => {
    const words = phrases[index] as string[];
    return !words.every((word) => nameWords.includes(word)) && !holdsAnother(words);
  });
}

/** Joins the globs that differ in one word: `*.spec.ts` and `*.test.ts` become `*.{spec,test}.ts`. */
export function joinedGlobs(globs: readonly string[]): string[] {
  const joined: { parts: string[]; varying?: number }[] = [];
  for (const glob of unique(globs)) {
    const parts = glob.split(/([a-z]+)/i);
    const differences = (other: readonly string[]): number[] =>
      [...parts.keys()].filter((index) => parts[index] !== other[index]);
    const similar = joined.find(({ parts: other, varying }) => {
      const [only = 0, ...more] = other.length === parts.length ? differences(other) : [];
      return only % 2 === 1 && more.length === 0 && (varying ?? only) === only && !/[{[]/.test(glob);
    });
    if (!similar) joined.push({ parts });
    else {
      const [index = 0] = differences(similar.parts);
      similar.varying = index;
      similar.parts[index] += `,${parts[index]}`;
    }
  }
  return joined.map(({ parts, varying }) =>
    parts.map((part, index) => (index === varying ? `{${part}}` : part)).join(''),
  );
}
