import { isUtf8 } from 'node:buffer';
import { LIMITS } from '../../base/limits.js';
import { nameOf } from '../../base/paths.js';
import { isBinary } from '../../base/text.js';
import { isMarkdown } from '../links.js';
import type { Syntax } from './reference.js';

const CODE_FENCE = /^[ \t>]{0,20}(`{3,}|~{3,})(.*)/gm;
const MAX_LOOK_BACK = 300;
const REST_OF_PATH = /(?:\/[\p{L}\p{N}_.@+-]{0,200}){0,20}/uy;
/** What follows a path whose last part is completed by a placeholder or a wildcard. */
const PLACEHOLDER_START = /^(?:\$[\w{]|[{<[]\w|\*[.\w/])/;

/** Gives the language of a file that may hold references. */
export function syntaxOf(path: string, bytes: Buffer): Syntax | undefined {
  if (bytes.length > LIMITS.skillFile.max) return undefined;
  if (isMarkdown(path)) return 'markdown';
  if (isBinary(bytes)) return undefined;
  if (/\.(sh|bash|zsh)$/.test(path)) return 'shell';
  if (/\.(py|[cm]?[jt]s|rb|pl|ps1)$/.test(path)) return 'script';
  if (/\.(json|ya?ml|toml|txt)$/.test(path)) return 'data';
  const interpreter = nameOf(path).includes('.') ? undefined : /^#!.*/.exec(bytes.toString('latin1', 0, 100))?.[0];
  if (interpreter === undefined) return undefined;
  return /\b(ba|z|da)?sh\b/.test(interpreter) ? 'shell' : 'script';
}

/** Latin-1 maps each byte to one character, so a text that is not UTF-8 is also written back unchanged. */
export function losslessEncodingOf(bytes: Buffer): 'utf8' | 'latin1' {
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

/** The text between the start of a line and an offset in it. */
export function lineBefore(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - MAX_LOOK_BACK), offset);
  return before.slice(before.lastIndexOf('\n') + 1);
}

/** Tells whether an odd number of this quotation mark stands in a line, which leaves its end inside quotes. */
export function endsInside(quote: string, line: string): boolean {
  return line.split(quote).length % 2 === 0;
}

/** Unlike `matchAll`, this does not copy the pattern, which takes longer than searching a typical file. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** Marks each character that lies in a fenced block. */
export function codeBlockMask(text: string): Uint8Array {
  const mask = new Uint8Array(text.length);
  let open: { fence: string; offset: number } | undefined;
  for (const { 1: fence = '', 2: rest = '', index: offset } of matchesOf(CODE_FENCE, text)) {
    if (!open) {
      if (!rest.includes('`')) open = { fence, offset };
    } else if (fence.startsWith(open.fence) && rest.trim() === '') {
      mask.fill(1, open.offset, offset);
      open = undefined;
    }
  }
  return open ? mask.fill(1, open.offset) : mask;
}

/** The parts of a path from the slash at `offset` on, without a sentence's full stop or an incomplete last part. */
export function restOfPath(text: string, offset: number): string {
  REST_OF_PATH.lastIndex = offset;
  const rest = REST_OF_PATH.exec(text)?.[0] ?? '';
  const end = offset + rest.length;
  if (PLACEHOLDER_START.test(text.slice(end, end + 2))) return rest.slice(0, rest.lastIndexOf('/') + 1);
  return rest.replace(/(?<![./])\.+$|(?<=\/)\.$|\.{3,}$/, '');
}
