import { isUtf8 } from 'node:buffer';

export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'windows-1252';

// Node 20's TextDecoder reads windows-1252 as Latin-1, which differs from 0x80 to 0x9f.
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

export function encodingOf(bytes: Buffer): Encoding {
  return signedEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
}

/** The encoding that the first bytes give away, if they do. */
function signedEncoding({ 0: a, 1: b, 2: c, 3: d }: Buffer): Encoding | undefined {
  if (a === 0xef && b === 0xbb && c === 0xbf) return 'utf-8-bom';
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'utf-16be';
  return undefined;
}

export function isUtf16(bytes: Buffer): boolean {
  return signedEncoding(bytes)?.startsWith('utf-16') ?? false;
}

/** Reads text as editors save it, without its byte order mark. */
export function decode(bytes: Buffer, encoding: Encoding = encodingOf(bytes)): string {
  if (encoding === 'utf-8') return bytes.toString();
  if (encoding === 'windows-1252') {
    return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (char) => WINDOWS_1252.charAt(char.charCodeAt(0) - 0x80));
  }
  const even = bytes.subarray(0, bytes.length & ~1);
  const text =
    encoding === 'utf-8-bom'
      ? bytes.toString()
      : (encoding === 'utf-16le' ? even : Buffer.from(even).swap16()).toString('utf16le');
  return text.replace(/^\ufeff+/, '');
}

/** The inverse of `decode`, for files that are edited in place. */
export function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8' || encoding === 'windows-1252') return Buffer.from(text);
  if (encoding === 'utf-8-bom') return Buffer.from(`\ufeff${text}`);
  const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
  return encoding === 'utf-16le' ? bytes : bytes.swap16();
}

/** Git's rule: a NUL near the start. */
export function isBinary(bytes: Buffer): boolean {
  const nul = bytes.indexOf(0);
  return nul !== -1 && nul < 8000;
}

export function lineEndOf(text: string): '\n' | '\r\n' {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

export function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** The line number, from 1, of an offset. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** An estimate: four characters to a token. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

export function oneLine(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

/** Cuts at a word, so that the result with its ellipsis has at most `length` characters. */
export function shorten(text: string, length: number, ellipsis = '…'): string {
  if (text.length <= length) return text;
  const room = length - ellipsis.length;
  const space = text.lastIndexOf(' ', room);
  const cut = text.slice(0, space > room / 2 ? space : room).replace(/[\ud800-\udbff]$/, '');
  return cut.trimEnd() + ellipsis;
}

/** Drops what could drive a terminal or hide text: control characters, direction overrides and tags. */
export function printable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu, '');
}

export function countOf(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? noun : plural}`;
}

/** The first few names, and how many more there are. */
export function firstFew(names: readonly string[], most = 3): string {
  const rest = names.length - most;
  return rest > 1 ? `${names.slice(0, most).join(', ')} and ${rest} more` : names.join(', ');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
