import { lazy, sum } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { readIfPresent } from '../base/files.js';
import { hashContent } from '../base/hash.js';
import { lstat } from '../base/probe.js';
import type { FileChange } from '../model/transaction.js';
import { basePacks, formatBases, parseBases } from '../project/bases.js';
import { type DesiredFile, loadDesired } from './render/files.js';
import type { Session } from './session.js';

/** The share of the bulk's size at which the recent bases join it. */
const MOST_RECENT = 0.25;

/** The versions that edits start from. */
export class MergeBases {
  private readonly bulk = lazy(() => this.read(basePacks(this.session.project)[0]));
  private readonly recent = lazy(() => this.read(basePacks(this.session.project)[1]));
  private readonly added = new Map<string, Buffer>();

  /** `lockedFiles` renders the sources at the lock's commits, for a checkout that has not kept a base. */
  constructor(
    private readonly session: Session,
    private readonly lockedFiles: () => Promise<readonly DesiredFile[]>,
  ) {}

  add(hash: string, bytes: Buffer): void {
    this.added.set(hash, bytes);
  }

  async get(hash: string): Promise<Buffer | undefined> {
    const kept = this.added.get(hash) ?? this.recent().get(hash) ?? this.bulk().get(hash);
    if (kept && hashContent(kept) === hash) return kept;
    if (hash === '') return undefined;
    try {
      const file = (await this.lockedFiles()).find((candidate) => candidate.hash === hash);
      if (file) this.add(hash, (await loadDesired([file], this.session.blobs))(file));
    } catch (error) {
      // Without a base the edit is a conflict, which loses nothing.
      if (!(error instanceof SkillsError)) throw error;
    }
    return this.added.get(hash);
  }

  /** The changes that leave the packs with these hashes, as far as their content can be had. */
  async change(hashes: ReadonlySet<string>, desired: Iterable<DesiredFile>): Promise<FileChange[]> {
    const { project, disk, state, blobs } = this.session;
    const [bulk, recent] = basePacks(project);
    // The packs are not read through `disk`, or writing them would make the stamp stale at once.
    const sizeOf = (pack: string): number => lstat(disk.absolute(pack))?.size ?? 0;
    const bulkSize = sizeOf(bulk);
    // The run that recorded a hash also kept its base.
    const kept = new Set(bulkSize > 0 ? state.files.values() : []);
    const missing = [...desired].filter(({ mergeable, hash }) => !kept.has(hash) && mergeable && hashes.has(hash));
    const bytesOf = await loadDesired(missing, blobs);
    for (const file of missing) this.add(file.hash, bytesOf(file));
    if (this.added.size === 0) return [];

    const needed = (...packs: Map<string, Buffer>[]): Map<string, Buffer> =>
      new Map(packs.flatMap((pack) => [...pack]).filter(([hash]) => hashes.has(hash)));
    const latest = needed(this.recent(), this.added);
    if (sum(latest.values(), (bytes) => bytes.length) < bulkSize * MOST_RECENT)
      return [{ path: recent, bytes: formatBases(latest), unwatched: true }];
    const whole = { path: bulk, bytes: formatBases(needed(this.bulk(), latest)), unwatched: true };
    return sizeOf(recent) > 0 ? [whole, { path: recent, bytes: null }] : [whole];
  }

  private read(pack: string): Map<string, Buffer> {
    return parseBases(readIfPresent(this.session.disk.absolute(pack)));
  }
}
