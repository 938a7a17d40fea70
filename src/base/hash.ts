import { createHash, type Hash } from 'node:crypto';
import { isBinary, toLf } from './text.js';

const LF = 0x0a;
const CR = 0x0d;

export function createSha256(): Hash {
  return createHash('sha256');
}

export function sha256(data: Buffer | string): string {
  return createSha256().update(data).digest('hex');
}

/** The hash by which files are compared. Text is hashed with LF line ends, so that a CRLF checkout is not an edit. */
export function hashContent(bytes: Buffer): string {
  if (!bytes.includes(CR) || isBinary(bytes)) return sha256(bytes);
  return sha256(Buffer.from(toLf(bytes.toString('latin1')), 'latin1'));
}

/** Computes `hashContent` for a file that is read in chunks. */
export class ContentHasher {
  private readonly hash = createSha256();
  private binary: boolean | undefined;
  /** The last chunk ended in a CR, which is hashed only if the next chunk does not begin with an LF. */
  private pendingCr = false;

  /** This may overwrite the chunk. The first chunk must be long enough to tell text from binary. */
  update(chunk: Buffer): void {
    this.binary ??= isBinary(chunk);
    if (this.pendingCr && chunk[0] !== LF) this.hash.update('\r');
    this.pendingCr = !this.binary && chunk.at(-1) === CR;
    this.hash.update(this.binary ? chunk : dropLineEndCrs(chunk));
  }

  digest(): string {
    return this.hash.update(this.pendingCr ? '\r' : '').digest('hex');
  }
}

/** Removes each CR that stands before an LF or at the very end. It works in place, to keep memory use flat. */
function dropLineEndCrs(chunk: Buffer): Buffer {
  let length = chunk.indexOf(CR);
  if (length === -1) return chunk;
  for (let index = length; index < chunk.length; index++) {
    const endsLine = chunk[index] === CR && (index + 1 === chunk.length || chunk[index + 1] === LF);
    if (!endsLine) chunk[length++] = chunk[index] as number;
  }
  return chunk.subarray(0, length);
}

/** A short hash of any text, such as a path or a URL, that is safe to use as a file name. */
export function shortHash(text: string): string {
  return sha256(text).slice(0, 24);
}
