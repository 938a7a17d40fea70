import { bytesOfContent, type Piece } from '../base/content.js';
import type { BlobLoader, TreeEntry } from './tree.js';

/** A file of a source as it should be in the project. */
export interface DesiredFile {
  readonly path: string;
  readonly hash: string;
  readonly executable: boolean;
  /** Whether the file is text, and small enough to keep as a merge base. */
  readonly mergeable: boolean;
  /** The bytes, or the source's entry if they equal it. An entry is read only if the file has to be written. */
  readonly content: Buffer | TreeEntry;
  /** The source's entry, if the bytes are a rewritten form of it. */
  readonly renderedFrom?: TreeEntry;
}

/** Reads these files from their sources in one batch, and gives the way to each one's content, which may be spooled. */
export async function spoolDesired(
  files: readonly DesiredFile[],
  blobs: BlobLoader,
): Promise<(file: DesiredFile) => Piece> {
  await blobs.load(files.flatMap(({ content }) => (Buffer.isBuffer(content) ? [] : content)));
  return ({ content }) => (Buffer.isBuffer(content) ? content : blobs.pieceOf(content));
}

/** Like `spoolDesired`, for a caller that looks at the bytes. */
export async function loadDesired(
  files: readonly DesiredFile[],
  blobs: BlobLoader,
): Promise<(file: DesiredFile) => Buffer> {
  const pieceOf = await spoolDesired(files, blobs);
  return (file) => bytesOfContent(pieceOf(file));
}
