import { batchesOf } from './collections.js';

const ITEMS_IN_A_PIECE = 200;

/** Follows Git's rule, by which a file is binary if it has a NUL in its first 8,000 bytes. */
export function isBinary(bytes: Buffer): boolean {
  const nul = bytes.indexOf(0);
  return nul !== -1 && nul < 8000;
}

/** Gives the ending of the first line, which stands for the whole text's style. */
export function lineEndOf(text: string): '\n' | '\r\n' {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

export function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** Gives the number of the line that holds an offset. The first line is 1. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf('\n'); end !== -1 && end < offset; end = text.indexOf('\n', end + 1)) line++;
  return line;
}

/** Estimates tokens at four characters each, which needs no tokenizer. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

/** Replaces each run of white space, line ends included, with one space. */
export function oneLine(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

/** Cuts text between words, so that it has at most `maxLength` characters with its ellipsis. */
export function shorten(text: string, maxLength: number, ellipsis = '…'): string {
  if (text.length <= maxLength) return text;
  const room = maxLength - ellipsis.length;
  const lastSpace = text.lastIndexOf(' ', room);
  const kept = text.slice(0, lastSpace > room / 2 ? lastSpace : room);
  // A cut inside a long word may leave half of a surrogate pair.
  return kept.replace(/[\ud800-\udbff]$/, '').trimEnd() + ellipsis;
}

/** Drops what could drive a terminal or hide text: control characters, direction overrides and tags. */
export function printable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu, '');
}

/** Writes a whole number with a comma between its thousands, as in "1,200". */
export function withCommas(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Writes an amount with its noun, as in "1 skill" or "1,200 skills". */
export function countOf(amount: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(amount)} ${amount === 1 ? noun : plural}`;
}

/** Lists the first few names and counts the rest. A single further name is listed, since that is as short. */
export function firstFew(names: readonly string[], max = 3): string {
  const rest = names.length - max;
  return rest > 1 ? `${names.slice(0, max).join(', ')} and ${rest} more` : names.join(', ');
}

/** Joins all the items, as in "a, b and c". */
export function listOf(items: readonly string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

/** Writes one UTF-16 unit as an escape such as `\u00e9`, which JSON, YAML and TOML all read. */
export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Writes a long list as one JSON array in several texts. `toStored` gives what is written for each item. */
export function* jsonInPieces<T>(
  items: Iterable<T>,
  toStored: (item: T) => unknown = (item) => item,
): Generator<string> {
  let opening = '[';
  for (const batch of batchesOf(items, ITEMS_IN_A_PIECE)) {
    yield opening + JSON.stringify(batch.map(toStored)).slice(1, -1);
    opening = ',';
  }
  yield opening === '[' ? '[]' : ']';
}

/** Gives `undefined` for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Writes a text as one word of a POSIX shell. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Writes one word of a suggested command, with quotes only if a shell needs them. */
export function shellWord(text: string): string {
  return /^[\w./:@~-]+$/.test(text) ? text : shellQuote(text);
}
