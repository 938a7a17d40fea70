import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { encodedLength, encodingOf, hasByteOrderMark, isUtf16 } from '../base/encoding.js';
import { messageOf, SkillsError } from '../base/errors.js';
import { ContentHasher, hashContent } from '../base/hash.js';
import { LIMITS } from '../base/limits.js';
import { lstat, readRegular, type Signature, settledSignature } from '../base/probe.js';
import { type Applicability, type Gates, readApplicability, readGates } from '../model/gates.js';
import { type ParsedSkill, parseSkill } from '../model/skill.js';

/** What the front matter of a `SKILL.md` says, with the hash and signature that show whether the file has changed. */
export interface SkillHeader {
  readonly hash: string;
  readonly signature: Signature | undefined;
  readonly description: string;
  readonly category?: string;
  readonly frontmatter: Record<string, unknown>;
  /** The body's offset and size are in bytes of the file, whatever its encoding is. */
  readonly bodyOffset: number;
  readonly bodySize: number;
  readonly gates: Gates | undefined;
  readonly manualOnly: boolean;
  /** It is `undefined` if one of the lists has the wrong shape. */
  readonly applicability: Applicability | undefined;
}

/** This much of the body is parsed too, since a skill without a description takes one from its first paragraph. */
const BODY_PREVIEW_BYTES = 4096;
const CHUNKS_BETWEEN_YIELDS = 256;

/** The size of the one buffer that every file is read into. It has room for the largest front matter allowed. */
export const SCRATCH_BYTES = LIMITS.frontMatter.max + BODY_PREVIEW_BYTES;

// `requireRegularFile` gives the clear error. These flags protect against a link or a pipe that appears just after it.
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

function requireRegularFile(path: string): void {
  const stats = lstat(path);
  if (stats?.isSymbolicLink()) throw new SkillsError('symlink_refused', 'it is a symlink, which is never opened');
  if (!stats?.isFile()) throw new SkillsError('io_failure', stats ? 'it is not a regular file' : 'it is gone');
}

/** Gives a system error the code `io_failure`, so that callers only ever see a `SkillsError`. */
async function withIoErrorCode<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof SkillsError ? error : new SkillsError('io_failure', messageOf(error), undefined, error);
  }
}

function headerOf(bytes: Buffer, parsed: ParsedSkill, hash: string, stats: Stats, readAt: number): SkillHeader {
  const { data, bodyStart } = parsed.frontMatter;
  const applicability = readApplicability(data);
  const mark = hasByteOrderMark(bytes) ? '\ufeff' : '';
  const bodyOffset = encodedLength(mark + parsed.text.slice(0, bodyStart), encodingOf(bytes));
  const signature = settledSignature(stats, readAt);
  return {
    hash,
    signature,
    description: parsed.info.description,
    category: parsed.info.category,
    frontmatter: data,
    bodyOffset,
    bodySize: stats.size - bodyOffset,
    gates: readGates(data),
    manualOnly: parsed.info.manualOnly ?? false,
    applicability,
  };
}

/**
 * Cuts the first bytes of a file down to its front matter and a little of its body, which is all that has to be parsed.
 * The cut splits no character, or the bytes would no longer be valid UTF-8 and would be read as windows-1252.
 */
function cutAfterFrontMatter(bytes: Buffer, fileSize: number): Buffer {
  if (isUtf16(bytes)) return bytes;
  const opening = bytes.indexOf('---');
  const closing = bytes.indexOf('\n---\n', opening + '---'.length);
  // With other line ends or an irregular fence, only the parser can find where the front matter ends.
  const isEndUnknown = opening !== -1 && closing === -1;
  let end = isEndUnknown ? bytes.length : Math.min(bytes.length, closing + BODY_PREVIEW_BYTES);
  if (end === fileSize) return bytes;
  while (end > 0 && (bytes[end - 1] ?? 0) >= 0x80) end--;
  return bytes.subarray(0, end);
}

/** Parses the front matter and hashes the rest as it streams by, so a body of any size costs no memory. */
export function readSkillHeader(path: string, scratch: Buffer): Promise<SkillHeader> {
  return withIoErrorCode(async () => {
    requireRegularFile(path);
    const now = Date.now();
    const file = openSync(path, OPEN_FLAGS);
    try {
      const stats = fstatSync(file);
      const hasher = new ContentHasher();
      let length = readSync(file, scratch, 0, scratch.length, null);
      const start = cutAfterFrontMatter(scratch.subarray(0, length), stats.size);
      // The hash is filled in below, once the whole file has been read.
      const header = headerOf(start, parseSkill(start), '', stats, now);
      for (let chunks = 1; length > 0; chunks++) {
        hasher.update(length === scratch.length ? scratch : scratch.subarray(0, length));
        if (chunks % CHUNKS_BETWEEN_YIELDS === 0) await yieldToEventLoop();
        length = length < scratch.length ? 0 : readSync(file, scratch, 0, scratch.length, null);
      }
      return { ...header, hash: hasher.digest() };
    } finally {
      closeSync(file);
    }
  });
}

/** Reads the header and the body together, so that both are from the same version of the file. */
export function readSkillFile(path: string): Promise<{ header: SkillHeader; markdown: string }> {
  return withIoErrorCode(async () => {
    requireRegularFile(path);
    const now = Date.now();
    const file = await open(path, OPEN_FLAGS);
    try {
      const stats = await file.stat();
      const bytes = await file.readFile();
      const parsed = parseSkill(bytes);
      return {
        header: headerOf(bytes, parsed, hashContent(bytes), stats, now),
        markdown: parsed.body,
      };
    } finally {
      await file.close();
    }
  });
}

export function readIfReadable(path: string): Buffer | undefined {
  try {
    return readRegular(path, lstat(path));
  } catch {
    return undefined;
  }
}
