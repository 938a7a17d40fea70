import { diffIndices } from 'node-diff3';
import { isBinary, lineEndOf, toLf } from '../base/text.js';

// One text can have several renderings: a source's file, and installed copies with repaired front matter or rewritten
// links. This module takes an edit from one rendering to another. It is no merge of two people's work, and never fails:
// where the edit touches a word in which the renderings differ, the edit wins.

interface Hunk {
  readonly isEdit: boolean;
  readonly start: number;
  readonly end: number;
  readonly replacement: readonly string[];
}

type Pieces = readonly string[];

function hunksBetween(before: Pieces, after: Pieces, isEdit: boolean): Hunk[] {
  return diffIndices([...before], [...after]).map(({ buffer1: [start, length], buffer2Content }) => ({
    isEdit,
    start,
    end: start + length,
    replacement: buffer2Content,
  }));
}

function applyHunks(pieces: Pieces, start: number, end: number, hunks: readonly Hunk[]): string {
  let [text, position] = ['', start];
  for (const hunk of hunks) {
    text += pieces.slice(position, hunk.start).join('') + hunk.replacement.join('');
    position = hunk.end;
  }
  return text + pieces.slice(position, end).join('');
}

/** Applies both sets of changes to `from`. `settle` gives the text of each stretch that both of them change. */
function combine(
  from: Pieces,
  edited: Pieces,
  to: Pieces,
  settle: (from: string, edited: string, to: string) => string,
): string {
  const hunks = [...hunksBetween(from, edited, true), ...hunksBetween(from, to, false)].sort(
    (a, b) => a.start - b.start || a.end - b.end,
  );
  const stretches: { start: number; end: number; hunks: Hunk[] }[] = [];
  for (const hunk of hunks) {
    const last = stretches.at(-1);
    if (last && hunk.start < last.end) {
      last.end = Math.max(last.end, hunk.end);
      last.hunks.push(hunk);
    } else stretches.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
  }
  const settled = stretches.map(({ start, end, hunks: inStretch }): Hunk => {
    const [edits, others] = [inStretch.filter(({ isEdit }) => isEdit), inStretch.filter(({ isEdit }) => !isEdit)];
    const textWith = (applied: readonly Hunk[]): string => applyHunks(from, start, end, applied);
    const isShared = edits.length > 0 && others.length > 0;
    const text = isShared ? settle(textWith([]), textWith(edits), textWith(others)) : textWith(inStretch);
    return { isEdit: true, start, end, replacement: [text] };
  });
  return applyHunks(from, 0, from.length, settled);
}

/** Comparing words takes time in the square of their number, so a longer stretch is taken as it was edited. */
const MAX_WORDS = 2000;

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}

/** A link's target is one word, without the brackets or quotes around it. */
function wordsOf(text: string): string[] {
  return text.split(/(\s+|[()<>"'`])/).filter(Boolean);
}

function combineWords(from: string, edited: string, to: string): string {
  const words = [wordsOf(from), wordsOf(edited), wordsOf(to)] as const;
  return words.some(({ length }) => length > MAX_WORDS) ? edited : combine(...words, (_, asEdited) => asEdited);
}

/** The paths that one rendering writes in place of another's. An edit may have moved or repeated such a path. */
function rewrittenPaths(from: string, to: string): Map<string, string> {
  const paths = new Map<string, string>();
  const lines = linesOf(from);
  for (const { start, end, replacement } of hunksBetween(lines, linesOf(to), false)) {
    const [before, after] = [wordsOf(lines.slice(start, end).join('')), wordsOf(replacement.join(''))];
    if (before.length !== after.length) continue;
    for (const [index, word] of before.entries())
      if (word !== after[index] && word.includes('/') && !to.includes(word)) paths.set(word, after[index] as string);
  }
  return paths;
}

/** Makes in `to` the changes that `edited` makes in `from`. The result has the line ends of `to`. */
export function carryEdit(from: Buffer, edited: Buffer, to: Buffer): Buffer {
  if ([from, edited, to].some(isBinary) || (from.equals(to) && !edited.includes('\r') && !to.includes('\r')))
    return edited;
  // Latin-1 maps each byte to one character, so text in any encoding passes through unchanged.
  const target = to.toString('latin1');
  const likeTarget = (bytes: Buffer): string => toLf(bytes.toString('latin1')).replaceAll('\n', lineEndOf(target));
  const carried = combine(linesOf(likeTarget(from)), linesOf(likeTarget(edited)), linesOf(target), combineWords);
  const paths = rewrittenPaths(likeTarget(from), target);
  const words = paths.size > 0 ? wordsOf(carried).map((word) => paths.get(word) ?? word) : [carried];
  return Buffer.from(words.join(''), 'latin1');
}
