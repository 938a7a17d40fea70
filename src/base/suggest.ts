import leven from 'leven';

/**
 * The Levenshtein distance, except that a pair of swapped neighbours, as in "raect", counts as one edit and not two.
 * The result is exact only up to `maxEdits`, which keeps the search for swaps short.
 */
function editsBetween(word: string, candidate: string, maxEdits: number): number {
  let edits = leven(word, candidate);
  for (let inWord = 0; inWord + 1 < word.length; inWord++) {
    const inCandidate = candidate.indexOf(word.charAt(inWord + 1) + word.charAt(inWord), inWord - maxEdits + 1);
    if (inCandidate === -1) continue;
    const upToSwap = leven(word.slice(0, inWord), candidate.slice(0, inCandidate)) + 1;
    if (upToSwap > maxEdits || upToSwap >= edits) continue;
    const afterSwap = editsBetween(word.slice(inWord + 2), candidate.slice(inCandidate + 2), maxEdits - upToSwap);
    edits = Math.min(edits, upToSwap + afterSwap);
  }
  return edits;
}

/** How many edits still count as a misspelling. Raising this would turn an unknown config key's warning into an error. */
function maxEditsFor({ length }: string): number {
  if (length >= 12) return 3;
  if (length >= 6) return 2;
  return Math.min(1, length - 1);
}

/** The candidate that a word is most likely a misspelling of. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let editsToBeat = maxEditsFor(word) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= editsToBeat) continue;
    const edits = editsBetween(word.toLowerCase(), candidate.toLowerCase(), editsToBeat - 1);
    if (edits < editsToBeat) {
      best = candidate;
      editsToBeat = edits;
    }
  }
  return best;
}

/** A question with which to begin a hint, or '' if no candidate is close to the word or contains it. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const names = [...candidates];
  const best = closest(word, names) ?? names.find((name) => word.length > 2 && name.includes(word));
  return best ? `did you mean "${best}"? ` : '';
}
