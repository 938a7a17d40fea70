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
