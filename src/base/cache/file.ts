import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lazy } from '../collections.js';
import { writeAtomic } from '../files.js';
import { createSha256 } from '../hash.js';
import { VERSION } from '../package.js';
import { signatureOf } from '../probe.js';
import { jsonInPieces, unicodeEscape } from '../text.js';
import { ifCacheIsWritable, projectCacheFolder, touch } from './folder.js';

// Every result that one run remembers for the next is stored through `CacheFile`. A cache only saves time: if it is
// missing, damaged, unwritable or switched off, the result is computed again.

/** One part of a file. It is written chunk by chunk, so that a large one is never in memory as a whole. */
export type Section = Iterable<Uint8Array | string>;

/** Each section starts at a multiple of this, so that one which holds numbers can be used without being copied. */
const ALIGNMENT = 8;
const CHECKSUM_LENGTH = 64;

/** The checksum covers the build too, so a file that another build of the tool wrote is ignored like a damaged one. */
const buildId = lazy(() => `${VERSION} ${__filename} ${signatureOf(statSync(__filename))}`);

export function isCacheEnabled(): boolean {
  return ['', '0', 'false', undefined].includes(process.env.SKILLS_NO_CACHE);
}

/** A large text is read much faster if it holds only ASCII, so every other character is written as an escape. */
function escapeToAscii(json: string): string {
  return json.replace(/[\u0080-\uffff]/g, unicodeEscape);
}

export function jsonSection(value: unknown): Section {
  return [escapeToAscii(JSON.stringify(value))];
}

/** Like `jsonSection`, for a long list. `toStored` gives what is written for each item. */
export function* jsonListSection<T>(items: Iterable<T>, toStored?: (item: T) => unknown): Section {
  for (const piece of jsonInPieces(items, toStored)) yield escapeToAscii(piece);
}

export function parseSection<T>(section: Buffer | undefined): T {
  return JSON.parse(section?.toString('latin1') ?? 'null');
}

export function bytesOfNumbers({ buffer, byteOffset, byteLength }: Float64Array | Uint32Array): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function paddingAfter(length: number): number {
  return (ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT;
}

function* withLengthsAndChecksum(sections: readonly Section[]): Section {
  const checksum = createSha256().update(buildId());
  const checked = (chunk: Uint8Array | string): Uint8Array | string => {
    checksum.update(chunk);
    return chunk;
  };
  const lengths: number[] = [];
  for (const section of sections) {
    let length = 0;
    for (const chunk of section) {
      length += Buffer.byteLength(chunk);
      yield checked(chunk);
    }
    lengths.push(length);
    yield checked(' '.repeat(paddingAfter(length)));
  }
  yield checked(`\n${lengths.join(' ')} `);
  yield checksum.digest('hex');
}

function splitSections(bytes: Buffer): Buffer[] | undefined {
  const content = bytes.subarray(0, -CHECKSUM_LENGTH);
  const checksum = createSha256().update(buildId()).update(content).digest('hex');
  if (checksum !== bytes.toString('latin1', content.length)) return undefined;
  const lengths = content.toString('latin1', content.lastIndexOf('\n')).trim().split(' ').map(Number);
  let start = 0;
  return lengths.map((length) => {
    const section = content.subarray(start, start + length);
    start += length + paddingAfter(length);
    return section;
  });
}

/** One remembered file of a project. Its sections are followed by a line with their lengths and a checksum. */
export class CacheFile {
  constructor(
    private readonly projectRoot: string,
    private readonly name: string,
  ) {}

  read(): Buffer[] | undefined {
    if (!isCacheEnabled()) return undefined;
    try {
      const path = this.path();
      const sections = splitSections(readFileSync(path));
      if (sections) touch(path);
      return sections;
    } catch {
      return undefined;
    }
  }

  write(sections: readonly Section[]): void {
    if (isCacheEnabled()) ifCacheIsWritable(() => writeAtomic(this.path(), withLengthsAndChecksum(sections)));
  }

  private path(): string {
    return join(projectCacheFolder(this.projectRoot), this.name);
  }
}
