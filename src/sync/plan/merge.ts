import { merge } from 'node-diff3';
import { isBinary, lineEndOf, toLf } from '../../base/text.js';

/** Merges the user's and the source's changes to a text file, in the user's line ends. `undefined` is a conflict. */
export function mergeText(base: Buffer, mine: Buffer, theirs: Buffer): Buffer | undefined {
  if ([base, mine, theirs].some(isBinary)) return undefined;
  const lines = (bytes: Buffer): string[] => toLf(bytes.toString('latin1')).split('\n');
  const { conflict, result } = merge(lines(mine), lines(base), lines(theirs), { excludeFalseConflicts: true });
  return conflict ? undefined : Buffer.from(result.join(lineEndOf(mine.toString('latin1'))), 'latin1');
}
