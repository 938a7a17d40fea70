import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import { encodedLength, encodingOf, hasByteOrderMark, isUtf16 } from '../base/encoding.js';
import { messageOf, SkillsError } from '../base/errors.js';
import { ContentHasher, hashContent } from '../base/hash.js';
import { LIMITS } from '../base/limits.js';
import { lstat, settledSignature } from '../base/probe.js';
import { type Applicability, type Gates, readApplicability, readGates } from '../model/gates.js';
import { type ParsedSkill, parseSkill } from '../model/skill.js';

/** What the start of a `SKILL.md` says, and what tells whether the file has changed since. */
export interface SkillHeader {
  readonly hash: string;
  readonly signature: string;
  readonly description: string;
  readonly frontmatter: Record<string, unknown>;
  readonly bodyOffset: number;
  readonly bodySize: number;
  readonly gates: Gates | undefined;
  /** It is `undefined` if one of the lists has the wrong shape. */
  readonly applicability: Applicability | undefined;
}

/** Room for the largest front matter that is allowed. One buffer serves every file. */
export const SCRATCH_BYTES = LIMITS.frontMatter.max + 4096;

// The check before the open gives the reason; the flags close the gap between the two.
const FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

function requireFile(path: string): void {
  const stats = lstat(path);
  if (stats?.isSymbolicLink()) throw new SkillsError('symlink_refused', 'it is a symlink, which is never opened');
  if (!stats?.isFile()) throw new SkillsError('io_failure', stats ? 'it is not a regular file' : 'it is gone');
}

async function typed<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof SkillsError ? error : new SkillsError('io_failure', messageOf(error), undefined, error);
  }
}

function headOf(bytes: Buffer, parsed: ParsedSkill, hash: string, stats: Stats, knownAt: number): SkillHeader {
  const { data, bodyStart } = parsed.frontMatter;
  const applicability = readApplicability(data);
  const mark = hasByteOrderMark(bytes) ? '\ufeff' : '';
  const bodyOffset = encodedLength(mark + parsed.text.slice(0, bodyStart), encodingOf(bytes));
  const signature = settledSignature(stats, knownAt);
  return {
    hash,
    signature,
    description: parsed.info.description,
    frontmatter: data,
    bodyOffset,
    bodySize: stats.size - bodyOffset,
    gates: readGates(data),
    applicability,
  };
}

/** Of the first bytes of a file, the front matter and a little of the body, cut where no character is split. */
function startOf(bytes: Buffer, size: number): Buffer {
  if (isUtf16(bytes)) return bytes;
  const opening = bytes.indexOf('---');
  const closing = bytes.indexOf('\n---\n', opening + 3);
  let end = opening === -1 || closing !== -1 ? Math.min(bytes.length, closing + 4096) : bytes.length;
  if (end === size) return bytes;
  while (end > 0 && (bytes[end - 1] ?? 0) >= 0x80) end--;
  return bytes.subarray(0, end);
}

/** Parses the front matter and hashes the rest as it streams by, so a body of any size costs no memory. */
export function readHead(path: string, scratch: Buffer): Promise<SkillHeader> {
  return typed(async () => {
    requireFile(path);
    const now = Date.now();
    const file = openSync(path, FLAGS);
    try {
      const stats = fstatSync(file);
      const hasher = new ContentHasher();
      let length = readSync(file, scratch, 0, scratch.length, null);
      const start = startOf(scratch.subarray(0, length), stats.size);
      const head = headOf(start, parseSkill(start), '', stats, now);
      for (let chunks = 1; length > 0; chunks++) {
        hasher.update(length === scratch.length ? scratch : scratch.subarray(0, length));
        if (chunks % 256 === 0) await breathe();
        length = length < scratch.length ? 0 : readSync(file, scratch, 0, scratch.length, null);
      }
      return { ...head, hash: hasher.digest() };
    } finally {
      closeSync(file);
    }
  });
}

export function readWhole(path: string): Promise<{ head: SkillHeader; markdown: string }> {
  return typed(async () => {
    requireFile(path);
    const now = Date.now();
    const file = await open(path, FLAGS);
    try {
      const stats = await file.stat();
      const bytes = await file.readFile();
      const parsed = parseSkill(bytes);
      return {
        head: headOf(bytes, parsed, hashContent(bytes), stats, now),
        markdown: parsed.body,
      };
    } finally {
      await file.close();
    }
  });
}
