import { sum } from '../base/collections.js';
import type { Project } from './locate.js';

// The versions of installed files that an edit would have started from, for three-way merges. They lie in packs,
// since writing thousands of small files would double the time of a first sync: "<hash> <size>\n<bytes>\n" for each.

/** The pack of most of them, and a small one of the latest, which spares a small update rewriting the other. */
export function basePacks(project: Project): [bulk: string, recent: string] {
  return [`${project.local}/bases`, `${project.local}/bases-recent`];
}

export function parseBases(pack: Buffer = Buffer.alloc(0)): Map<string, Buffer> {
  const bases = new Map<string, Buffer>();
  for (let at = 0, end = pack.indexOf(10); end !== -1; end = pack.indexOf(10, at)) {
    const [, hash, size] = /^([\da-f]{64}) (\d+)$/.exec(pack.toString('latin1', at, end)) ?? [];
    at = end + Number(size) + 2;
    if (!hash || at > pack.length) break;
    bases.set(hash, pack.subarray(end + 1, at - 1));
  }
  return bases;
}

export function formatBases(bases: ReadonlyMap<string, Buffer>): Buffer {
  const headOf = (hash: string, bytes: Buffer): string => `${hash} ${bytes.length}\n`;
  const pack = Buffer.alloc(
    sum(bases, ([hash, bytes]) => headOf(hash, bytes).length + bytes.length + 1),
    '\n',
  );
  let at = 0;
  bases.forEach((bytes, hash) => {
    at += pack.write(headOf(hash, bytes), at, 'latin1');
    pack.set(bytes, at);
    at += bytes.length + 1;
  });
  return pack;
}
