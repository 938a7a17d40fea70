import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { ifCacheIsWritable } from './cache/folder.js';
import { batchesOf } from './collections.js';
import { temporaryName } from './files.js';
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

/** What a file is to hold: one piece, or several pieces and ASCII texts one after the other. */
export type Content = Piece | readonly (Piece | string)[];

const MAX_BYTES_IN_MEMORY = 16 * 1024 * 1024;
const CHUNK_BYTES = 1024 * 1024;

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

  private append(bytes: Buffer): Spooled {
    this.file ??= openSpoolFile();
    writeFileSync(this.file.descriptor, bytes);
    const offset = this.fileLength;
    this.fileLength += bytes.length;
    return { file: this.file, offset, length: bytes.length };
  }
}

function bytesOfPiece(piece: Piece | string): Buffer {
  if (typeof piece === 'string') return Buffer.from(piece);
  if (!('file' in piece)) return piece;
  const bytes = Buffer.allocUnsafe(piece.length);
  const length = readSync(piece.file.descriptor, bytes, 0, bytes.length, piece.offset);
  if (length < bytes.length) throw new Error('a temporary file was cut short');
  return bytes;
}

/** Gives the content in chunks that are small enough to hold, and large enough to write quickly. */
export function* chunksOf(content: Content): Generator<Buffer> {
  if (!Array.isArray(content)) yield bytesOfPiece(content as Piece);
  else
    for (const batch of batchesOf<Piece | string>(content, CHUNK_BYTES, ({ length }) => length))
      yield Buffer.concat(batch.map(bytesOfPiece));
}

export function bytesOfContent(content: Content): Buffer {
  return Array.isArray(content) ? Buffer.concat([...chunksOf(content)]) : bytesOfPiece(content as Piece);
}
