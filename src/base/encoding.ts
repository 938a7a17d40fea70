import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { windows1252fromString } from '@exodus/bytes/single-byte.js';
import { utf16fromStringLoose } from '@exodus/bytes/utf16.js';
import { type ErrorCode, SkillsError } from './errors.js';

// This file is apart from text.ts so that a command that decodes nothing does not load the library.

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

const ENCODERS: Record<Encoding, (text: string) => Uint8Array> = {
  'utf-8': (text) => Buffer.from(text),
  'utf-16le': (text) => utf16fromStringLoose(text, 'uint8-le'),
  'utf-16be': (text) => utf16fromStringLoose(text, 'uint8-be'),
  'windows-1252': windows1252fromString,
};

/** A byte order mark names the encoding. A file without one is UTF-8 if it can be, and otherwise windows-1252. */
export function encodingOf(bytes: Buffer): Encoding {
  return getBOMEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
}

export function hasByteOrderMark(bytes: Buffer): boolean {
  return getBOMEncoding(bytes) !== null;
}

export function isUtf16(bytes: Buffer): boolean {
  return getBOMEncoding(bytes)?.startsWith('utf-16') ?? false;
}

/** Reads text as editors save it. The result has no byte order mark, even where a tool has written two. */
export function decode(bytes: Buffer): string {
  return legacyHookDecode(bytes, encodingOf(bytes)).replace(/^\ufeff+/, '');
}

/** The number of bytes that `text` takes in an encoding that has all of its characters. */
export function encodedLength(text: string, encoding: Encoding): number {
  return ENCODERS[encoding](text).length;
}

/**
 * Gives the bytes of a user's file after an edit. `text` is the edited form of `decode(original)`, and it is written
 * in the original's encoding, after the original's byte order mark. A new file is UTF-8.
 * It throws rather than change a byte that the edit did not touch.
 */
export function encodeLike(original: Buffer | undefined, text: string, path: string): Buffer {
  if (!original) return Buffer.from(text);
  const encoding = encodingOf(original);
  const encode = ENCODERS[encoding];
  const refusal = (reason: string): SkillsError =>
    new SkillsError('file_unreadable', `cannot edit ${path}: ${reason}`, 'save it as UTF-8, then try again.');

  const unedited = encode(decode(original));
  const markLength = original.length - unedited.length;
  if (!original.subarray(markLength).equals(unedited)) throw refusal(`some of its bytes are not valid ${encoding}`);
  try {
    return Buffer.concat([original.subarray(0, markLength), encode(text)]);
  } catch {
    throw refusal(`it is ${encoding} text, which lacks a character that has to be written`);
  }
}

/**
 * Decodes a file that is about to be parsed. UTF-16 without a byte order mark decodes to a NUL beside every letter,
 * and a parser would misread that or blame something else, so it is refused here. `subject` starts the message.
 */
export function decodeForParsing(bytes: Buffer, subject: string, code: ErrorCode): string {
  const text = decode(bytes);
  if (!text.slice(0, 2).includes('\0')) return text;
  throw new SkillsError(code, `${subject} is binary, or UTF-16 without a byte order mark`, 'save it as UTF-8.');
}
