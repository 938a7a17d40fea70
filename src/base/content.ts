import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { ifCacheIsWritable } from './cache/folder.js';
import { batchesOf, lazy, sum } from './collections.js';
import { temporaryName } from './files.js';
import { ContentHasher } from './hash.js';
import { cacheFolder } from './user-folders.js';

// A run may install a gigabyte. It keeps only the first few megabytes in memory, and the rest in a temporary file.

/** A file without a name, which the system deletes once it is closed or its process ends. */
interface SpoolFile {
  readonly descriptor: number;
}

interface Spooled {
  readonly file: SpoolFile;
  readonly offset: number;
  readonly length: number;
}

/** Some bytes, or the place where they lie in a spool. */
export type Piece = Buffer | Spooled;

/** What a file is to hold: one piece, or several one after the other. */
export type Content = Piece | readonly Piece[];

const MAX_BYTES_IN_MEMORY = 16 * 1024 * 1024;
const CHUNK_BYTES = 1024 * 1024;

const chunkBuffer = lazy(() => Buffer.allocUnsafe(CHUNK_BYTES));

/** A program that syncs again and again closes each spool's file once no plan refers to it any more. */
const openFiles = new FinalizationRegistry(closeSync);
let fileCount = 0;

function openSpoolFile(): SpoolFile {
  const path = temporaryName(cacheFolder(`spool-${fileCount++}`));
  const file = { descriptor: openSync(path, 'a+', 0o600) };
  openFiles.register(file, file.descriptor);
  unlinkSync(path);
  return file;
}

/** Keeps bytes until the end of a run, without filling the memory. */
export class Spool {
  private bytesInMemory = 0;
  private file: SpoolFile | undefined;
  private fileLength = 0;
  private isWritable = true;

  keep(bytes: Buffer): Piece {
    if (this.bytesInMemory + bytes.length > MAX_BYTES_IN_MEMORY && this.isWritable) {
      let spooled: Spooled | undefined;
      ifCacheIsWritable(() => {
        spooled = this.append(bytes);
      });
      if (spooled) return spooled;
      this.isWritable = false;
    }
    this.bytesInMemory += bytes.length;
    return bytes;
  }

  /** Keeps a text that comes in parts. */
  keepText(parts: Iterable<string>): Content {
    return Array.from(parts, (part) => this.keep(Buffer.from(part)));
  }

  private append(bytes: Buffer): Spooled {
    this.file ??= openSpoolFile();
    writeFileSync(this.file.descriptor, bytes);
    const offset = this.fileLength;
    this.fileLength += bytes.length;
    return { file: this.file, offset, length: bytes.length };
  }
}

function piecesOf(content: Content): readonly Piece[] {
  return Array.isArray(content) ? content : [content as Piece];
}

/** Copies a piece into a buffer that has room for it after `start`. */
function copyInto(target: Buffer, start: number, piece: Piece): void {
  if (!('file' in piece)) target.set(piece, start);
  else if (readSync(piece.file.descriptor, target, start, piece.length, piece.offset) < piece.length)
    throw new Error('a temporary file was cut short');
}

function joinInto(target: Buffer, pieces: readonly Piece[]): Buffer {
  let length = 0;
  for (const piece of pieces) {
    copyInto(target, length, piece);
    length += piece.length;
  }
  return target.subarray(0, length);
}

export function bytesOfContent(content: Content): Buffer {
  if (Buffer.isBuffer(content)) return content;
  const pieces = piecesOf(content);
  return joinInto(Buffer.allocUnsafe(sum(pieces, ({ length }) => length)), pieces);
}

/** Gives the content in chunks that are large enough to write quickly. Each is valid only until the next is asked for. */
export function* chunksOf(content: Content): Generator<Buffer> {
  for (const batch of batchesOf(piecesOf(content), CHUNK_BYTES, ({ length }) => length)) {
    const isOneLargePiece = (batch[0]?.length ?? 0) > CHUNK_BYTES;
    yield isOneLargePiece ? bytesOfContent(batch) : joinInto(chunkBuffer(), batch);
  }
}

/** The hash that a file with this content has. */
export function hashOfContent(content: Content): string {
  const hasher = new ContentHasher();
  for (const chunk of chunksOf(content)) hasher.update(chunk);
  return hasher.digest();
}
