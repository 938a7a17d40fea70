import { groupBy } from '../../../base/collections.js';
import { hashContent } from '../../../base/hash.js';
import { carryEdit } from '../../../model/carry-edit.js';
import { mergeFile } from '../merge.js';

export interface OwnFile {
  readonly bytes: Buffer;
  readonly executable: boolean;
}

/** The files of an own skill, by their paths in it. */
export type OwnFiles = ReadonlyMap<string, OwnFile>;

/** A file that someone has changed, added or deleted in a copy of an own skill. */
export interface CopyEdit {
  readonly path: string;
  readonly innerPath: string;
  /** It is absent if the file was deleted. */
  readonly file: OwnFile | undefined;
  /** What a sync would write there, given the original as it is now. */
  readonly rendered: Buffer | undefined;
  /** The text that the edit started from, if that is known. */
  readonly base: Buffer | undefined;
}

export interface OwnClash {
  readonly innerPath: string;
  readonly paths: readonly string[];
  readonly isStartKnown: boolean;
}

/** The original with one copy's edit in it. The copy's repairs stay out, and so the original stays as it was written. */
function originalWith(
  { path, rendered, base }: CopyEdit,
  edited: Buffer,
  original: Buffer | undefined,
): Buffer | undefined {
  if (!original || !rendered) return edited;
  const upToDate =
    base && (hashContent(base) === hashContent(rendered) ? edited : mergeFile(path, base, edited, rendered));
  return upToDate && carryEdit(rendered, upToDate, original);
}

/** Takes the edits of an own skill's copies into its original. */
export function takeEdits(original: OwnFiles, edits: readonly CopyEdit[]): { files: OwnFiles; clashes: OwnClash[] } {
  const files = new Map(original);
  const clashes: OwnClash[] = [];
  for (const [innerPath, ofFile] of groupBy(edits, (edit) => edit.innerPath)) {
    const before = original.get(innerPath);
    const [first, ...others] = ofFile.flatMap(({ file, ...edit }) =>
      file ? { executable: file.executable, bytes: originalWith({ ...edit, file }, file.bytes, before?.bytes) } : [],
    );
    // A deletion gives way to an edit, since that loses nothing.
    if (!first) {
      files.delete(innerPath);
      continue;
    }
    const merged = others.reduce((sum, { bytes }) => {
      if (!sum || !bytes) return undefined;
      return hashContent(sum) === hashContent(bytes) ? sum : before && mergeFile(innerPath, before.bytes, sum, bytes);
    }, first.bytes);
    if (merged) files.set(innerPath, { bytes: merged, executable: before?.executable ?? first.executable });
    else {
      const isStartKnown = !before || ofFile.every(({ base }) => base !== undefined);
      clashes.push({ innerPath, paths: ofFile.filter(({ file }) => file).map(({ path }) => path), isStartKnown });
    }
  }
  return { files, clashes };
}
