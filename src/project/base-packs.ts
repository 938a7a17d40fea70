import { resolve } from 'node:path';
import type { Content, Piece } from '../base/content.js';
import { readIfPresent } from '../base/files.js';
import { type Project, recordsFolder } from './locate.js';

// A checkout keeps the installed versions of its files, so that it can merge an edit without asking the source for the
// old version. They lie in packs, since writing thousands of small files would double the time of a first sync.
// Each entry of a pack is "<hash> <size>\n<bytes>\n".

/** Most versions are in the bulk pack. The latest are in a small one, so that a small update rewrites little. */
export function basePackPaths(project: Project): { bulk: string; recent: string } {
  return { bulk: `${recordsFolder(project)}/bases`, recent: `${recordsFolder(project)}/bases-recent` };
}

/** Reads as many entries as are whole. */
export function parseBasePack(pack: Buffer = Buffer.alloc(0)): Map<string, Buffer> {
  const bases = new Map<string, Buffer>();
  let offset = 0;
  for (let lineEnd = pack.indexOf('\n'); lineEnd !== -1; lineEnd = pack.indexOf('\n', offset)) {
    const [, hash, size] = /^([\da-f]{64}) (\d+)$/.exec(pack.toString('latin1', offset, lineEnd)) ?? [];
    offset = lineEnd + Number(size) + 2;
    if (!hash || offset > pack.length) break;
    bases.set(hash, pack.subarray(lineEnd + 1, offset - 1));
  }
  return bases;
}

export function readBasePack(project: Project, path: string): Map<string, Buffer> {
  return parseBasePack(readIfPresent(resolve(project.root, path)));
}

export function formatBasePack(bases: ReadonlyMap<string, Piece>): Content {
  const pieces: Piece[] = [];
  const lineEnd = Buffer.from('\n');
  for (const [hash, piece] of bases) pieces.push(Buffer.from(`${hash} ${piece.length}\n`), piece, lineEnd);
  return pieces;
}
