import { lazy } from '../collections.js';
import { hasSignature, isStillTrue, lstat, type Probe, SIGNATURE_LENGTH, usesSignature } from '../probe.js';
import { bytesOfNumbers, jsonListSection, parseSection, type Section } from './file.js';

// A run with nothing to do spends most of its time on probes. So their paths and signatures are stored apart from their
// answers, which are parsed only if some signature no longer holds.

/** The stored form of a probe without its path and its signature, which have sections of their own. */
type Details = [Probe['query'], Probe['answer'], Probe['filter']?];

function detailsOf({ query, answer, filter }: Probe): Details {
  return filter ? [query, answer, filter] : [query, answer];
}

/** Marks a probe without a signature, since no size equals it. */
const NO_SIGNATURE = [Number.NaN];

/**
 * Whether a probe is stored with the paths and signatures. A failed read or a missing path never gets a signature, so such
 * a probe is stored apart. Otherwise every run would have to parse all the answers in order to check it.
 */
function belongsInTable({ query, answer, signature }: Probe): boolean {
  const isAbsent = !answer || answer === 'missing' || (Array.isArray(answer) && answer.length === 0);
  return usesSignature(query) && (signature !== undefined || !isAbsent);
}

export function probeSections(probes: readonly Probe[]): Section[] {
  const signed = probes.filter(belongsInTable);
  const signatures = new Float64Array(signed.length * SIGNATURE_LENGTH);
  for (const [index, { signature }] of signed.entries())
    signatures.set(signature ?? NO_SIGNATURE, index * SIGNATURE_LENGTH);
  return [
    jsonListSection(probes.filter((probe) => !belongsInTable(probe))),
    jsonListSection(signed, ({ path }) => path),
    jsonListSection(signed, detailsOf),
    [bytesOfNumbers(signatures)],
  ];
}

/** Stored probes. They take the first `SECTION_COUNT` sections of a file. */
export class ProbeTable {
  static readonly SECTION_COUNT = 4;
  /** Whether the table has changed since it was read, so that storing it again would spare the next run some reads. */
  isRenewed = false;
  private readonly unsigned: readonly Probe[];
  private readonly paths: readonly string[];
  private readonly details: () => Details[];
  private readonly signatures: Float64Array;
  private hasNewAnswers = false;

  constructor(private readonly stored: readonly Buffer[]) {
    const [unsigned, paths, details, signatures] = stored as [Buffer, Buffer, Buffer, Buffer];
    this.unsigned = parseSection(unsigned);
    this.paths = parseSection(paths);
    this.details = lazy(() => parseSection(details));
    this.signatures = new Float64Array(signatures.buffer, signatures.byteOffset, this.paths.length * SIGNATURE_LENGTH);
  }

  /** The probes that have a signature, with which a `Disk` can skip what has not changed. */
  signedProbes(): Probe[] {
    return this.paths.map((_, index) => this.probeAt(index)).filter(({ signature }) => signature);
  }

  /** Repeats the reads, and gives those that turn out differently. It renews the signatures of the others. */
  *changed(): Generator<Probe> {
    for (const probe of this.unsigned) if (!isStillTrue(probe)) yield probe;
    for (let index = this.nextDoubtful(0); index !== -1; index = this.nextDoubtful(index + 1)) {
      const probe = this.probeAt(index);
      const { signature } = probe;
      if (!isStillTrue(probe)) yield probe;
      else if (probe.signature !== signature) this.setSignature(index, probe);
    }
  }

  /** Puts newer probes in place of those that made the same query about the same path. */
  replace(probes: readonly Probe[]): void {
    const byPath = new Map(probes.map((probe) => [probe.path, probe]));
    for (const [index, path] of this.paths.entries()) {
      const probe = byPath.get(path);
      if (!probe || probe.query !== this.details()[index]?.[0]) continue;
      this.details()[index] = detailsOf(probe);
      this.setSignature(index, probe);
      this.hasNewAnswers = true;
    }
  }

  sections(): Section[] {
    const [unsigned, paths, details, signatures] = this.stored as [Buffer, Buffer, Buffer, Buffer];
    return [[unsigned], [paths], this.hasNewAnswers ? jsonListSection(this.details()) : [details], [signatures]];
  }

  /** Finds the next path whose signature does not vouch for its answer. */
  private nextDoubtful(start: number): number {
    const { paths, signatures } = this;
    let index = start;
    try {
      while (index < paths.length && hasSignature(lstat(paths[index] as string), signatures, index * SIGNATURE_LENGTH))
        index++;
    } catch {
      // The path can no longer be read, which a full check of its probe shows.
    }
    return index < paths.length ? index : -1;
  }

  private probeAt(index: number): Probe {
    const [query, answer, filter] = this.details()[index] as Details;
    const start = index * SIGNATURE_LENGTH;
    const signature = Number.isNaN(this.signatures[start])
      ? undefined
      : this.signatures.subarray(start, start + SIGNATURE_LENGTH);
    return { query, path: this.paths[index] as string, answer, filter, signature };
  }

  /** The signatures lie in the bytes that were read, so this changes what `sections` gives. */
  private setSignature(index: number, { signature }: Probe): void {
    this.signatures.set(signature ?? NO_SIGNATURE, index * SIGNATURE_LENGTH);
    this.isRenewed = true;
  }
}
