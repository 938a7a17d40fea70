import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { promisify } from 'node:util';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import yauzl from 'yauzl';
import { enforceLimit } from '../../base/limits.js';

/** One member of an archive, as its header describes it. */
export interface Member {
  readonly path: string;
  readonly type: 'file' | 'folder' | 'link' | 'hard link' | 'other';
  readonly size: number;
  readonly executable: boolean;
  /** Where a link leads. In a zip file, that is the member's content instead. */
  readonly target?: string;
  readonly seconds?: number;
}

/** Sees each member before its bytes are unpacked, and gives a function to receive them if it wants them. */
export type Visit = (member: Member) => ((bytes: Buffer) => void) | undefined;

const TAR_TYPES: Readonly<Record<string, Member['type']>> = {
  File: 'file',
  OldFile: 'file',
  ContiguousFile: 'file',
  Directory: 'folder',
  SymbolicLink: 'link',
  Link: 'hard link',
};

async function walkTar(path: string, label: string, visit: Visit): Promise<void> {
  let failure: unknown;
  const onReadEntry = (entry: ReadEntry): void => {
    try {
      const { path, size, mode = 0, linkpath: target, mtime } = entry;
      const receive = failure
        ? undefined
        : visit({
            path,
            type: TAR_TYPES[entry.type] ?? 'other',
            size,
            executable: (mode & 0o100) !== 0,
            target,
            seconds: mtime && mtime.getTime() / 1000,
          });
      const chunks: Buffer[] = [];
      if (receive) entry.on('end', () => receive(Buffer.concat(chunks))).on('data', (chunk) => chunks.push(chunk));
    } catch (error) {
      failure = error;
    }
    entry.resume();
  };
  const parser = new Parser({ strict: true, onReadEntry }).on('error', (error) => {
    failure ??= error;
  });
  // Unpacking here, a small piece at a time, keeps a bomb from filling memory before the limit is seen.
  const file = createReadStream(path);
  let unpacked = 0;
  try {
    for await (const chunk of file.pipe(createGunzip({ chunkSize: 256 * 1024 })) as AsyncIterable<Buffer>) {
      unpacked += chunk.length;
      enforceLimit('sourceBytes', unpacked, label, 'source_refused');
      parser.write(chunk);
      if (failure) throw failure;
    }
  } finally {
    file.destroy();
  }
  parser.end();
  if (failure) throw failure;
}

async function walkZip(path: string, visit: Visit): Promise<void> {
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, { lazyEntries: true });
  const onEntry = async (entry: yauzl.Entry): Promise<void> => {
    const mode = entry.externalFileAttributes >>> 16;
    const type = entry.fileName.endsWith('/') ? 'folder' : (mode & 0o170000) === 0o120000 ? 'link' : 'file';
    const receive = visit({
      path: entry.fileName,
      type,
      size: entry.uncompressedSize,
      executable: (mode & 0o100) !== 0,
    });
    if (receive) {
      const stream = await promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(entry);
      const chunks: Buffer[] = [];
      await new Promise((resolve, reject) =>
        stream
          .on('data', (chunk: Buffer) => chunks.push(chunk))
          .on('end', resolve)
          .on('error', reject),
      );
      receive(Buffer.concat(chunks));
    }
    zip.readEntry();
  };
  try {
    await new Promise((resolve, reject) =>
      zip
        .on('entry', (entry) => onEntry(entry).catch(reject))
        .on('end', resolve)
        .on('error', reject)
        .readEntry(),
    );
  } finally {
    zip.close();
  }
}

/** Goes through a `.tar.gz` or a `.zip`, told apart by their first bytes. Nothing is written to disk. */
export async function walkArchive(path: string, label: string, visit: Visit): Promise<void> {
  const [head, tail] = [Buffer.alloc(2), Buffer.alloc(4)];
  const file = openSync(path, 'r');
  readSync(file, head, 0, 2, 0);
  readSync(file, tail, 0, 4, Math.max(0, fstatSync(file).size - 4));
  const { size } = fstatSync(file);
  closeSync(file);
  if (head.toString('latin1') === 'PK') return walkZip(path, visit);
  if (head.readUInt16BE() !== 0x1f8b) throw new Error('it is neither gzip nor zip');
  // A gzip file ends with its unpacked size, which refuses an honest bomb at once. Deflate packs 1,032 to 1 at best,
  // so a larger figure only means that the file is cut off.
  if (tail.readUInt32LE() < size * 1100) enforceLimit('sourceBytes', tail.readUInt32LE(), label, 'source_refused');
  return walkTar(path, label, visit);
}
