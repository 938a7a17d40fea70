import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { allInOrder, unique } from '../../base/collections.js';
import { messageOf, SkillsError } from '../../base/errors.js';
import { readIfPresent, writeAtomic } from '../../base/files.js';
import { keyOf } from '../../base/hash.js';
import { enforceLimit } from '../../base/limits.js';
import { didYouMean } from '../../base/suggest.js';
import { firstFew, parseJson } from '../../base/text.js';
import type { Address } from '../address.js';
import { notCached } from '../failures.js';
import type { FetchedTree, Network, Pin, Store, Tree, TreeEntry, WantedRef } from '../tree.js';
import { GitCache } from './cache.js';
import { commitDate, parseBatch, parseRefs, parseTree, type RemoteRefs } from './output.js';
import { git } from './run.js';

const ALL_HISTORY = 2 ** 31 - 1;
const EVERY_REF = ['+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*'];
const NOT_SERVED = /couldn't find remote ref|not our ref|unadvertised object/;

export function isCommitId(ref: string): boolean {
  return /^[\da-f]{7,40}$/.test(ref);
}

export function missingRef(address: Address, { ref, pin, where }: WantedRef, refs: RemoteRefs): SkillsError {
  if (pin?.commit) {
    const message = `${address.label} no longer has the locked commit ${pin.commit.slice(0, 7)}`;
    return new SkillsError(
      'source_changed',
      message,
      'its history was rewritten. `skills update` moves to the newest commit.',
    );
  }
  if (ref === undefined) {
    return new SkillsError(
      'ref_not_found',
      `${where}: ${address.label} has no default branch`,
      'push a commit to it, or name a `ref`.',
    );
  }
  const names = [...refs.branches.keys(), ...refs.tags.keys()].reverse();
  const hint = didYouMean(ref, names) || (names.length > 0 ? `it has ${firstFew(names, 5)}.` : 'it is empty.');
  return new SkillsError(
    'ref_not_found',
    `${where}: no branch, tag or commit "${ref}" in ${address.label}`,
    hint.trim(),
  );
}

/** What the server is asked for. */
function remoteName({ ref, pin }: WantedRef): string {
  return pin?.commit ?? ref ?? 'HEAD';
}

/** What a fetch brought. */
interface Heads {
  /** For each wanted ref, what the cache knows it by. */
  readonly revisions: readonly string[];
  /** The server's refs, where they had to be listed. */
  readonly refs?: RemoteRefs;
  isBranch(name: string): boolean;
}

/** Reads a Git remote through the cache: shallow, only the refs needed, and blobs in batches. */
export class GitSource implements Store {
  private readonly cache: GitCache;
  private readonly commits = new Set<string>();

  constructor(address: Address, network: Network) {
    this.cache = new GitCache(address, network);
  }

  /** One snapshot for each wanted ref, with at most one round of fetching for them all. */
  async open(wanted: readonly WantedRef[]): Promise<FetchedTree[]> {
    const { address, network } = this.cache;
    const pins = wanted.map(({ ref, pin }) => (pin?.commit ? pin : network.offline ? this.lastSeen(ref) : undefined));
    const cached = await Promise.all(
      pins.map((pin) =>
        pin?.commit && this.cache.exists()
          ? this.list(pin.commit).then((tree) => this.opened(pin, tree), ignoreDamage)
          : undefined,
      ),
    );
    const missing = wanted.filter((_, index) => !cached[index]);
    if (missing.length === 0) return cached as FetchedTree[];
    // Fails where Git is missing, in which case another cache may have it.
    if (network.offline) await git(['--version'], { cwd: tmpdir() });
    if (network.offline)
      throw notCached(
        address,
        unique(missing.map(({ ref, pin }) => pin?.commit?.slice(0, 7) ?? ref ?? 'the default branch')).join(', '),
      );
    const fetched = await this.cache.change(async () => {
      const heads = await this.fetch(missing);
      const [pins, trees] = await allInOrder([
        this.pinsOf(missing, heads),
        allInOrder(heads.revisions.map((revision) => this.list(revision))),
      ]);
      return pins.map((pin, index) => this.opened(pin, trees[index] as Tree));
    });
    return cached.map((snapshot) => snapshot ?? (fetched.shift() as FetchedTree));
  }

  refs(): Promise<RemoteRefs> {
    return this.cache.change(() => this.listRefs());
  }

  async measure(entries: readonly TreeEntry[]): Promise<void> {
    if (this.cache.network.offline) throw notCached(this.cache.address, `${entries.length} of the files`);
    const ids = unique(entries.map((entry) => entry.id));
    const sizes = await this.cache.change(async () => {
      await this.restore(ids);
      return this.sizes(ids);
    });
    for (const entry of entries) entry.size = sizes.get(entry.id);
  }

  async read(entries: readonly TreeEntry[]): Promise<Buffer[]> {
    const ids = unique(entries.map((entry) => entry.id));
    const readAll = async (): Promise<Buffer[]> => {
      const batch = parseBatch(await this.cache.local(['cat-file', '--batch', '--buffer'], ids));
      const blobs = new Map(batch.map((blob) => [blob?.id, blob?.bytes]));
      if (!ids.every((id) => blobs.has(id))) throw new Error('the server did not send every file');
      return entries.map((entry) => blobs.get(entry.id) as Buffer);
    };
    const read = await readAll().catch(ignoreDamage);
    return read ?? this.cache.change(() => this.restore(ids).then(readAll));
  }

  /** Every blob id in the history of the opened commits. */
  history(): Promise<Set<string>> {
    return this.cache.change(async () => {
      await this.cache.fetch([...this.commits], ALL_HISTORY);
      const objects = await this.cache.local(
        ['rev-list', '--objects', '--missing=print', '--stdin'],
        [...this.commits],
      );
      return new Set(objects.toString().match(/(?<=^\??)[\da-f]{40}/gm));
    });
  }

  private opened(pin: Pin, tree: Tree): FetchedTree {
    this.commits.add(pin.commit as string);
    return { tree, pin };
  }

  private async list(revision: string): Promise<Tree> {
    // Trees can share subtrees, so a tiny repository may list billions of files.
    let files = 0;
    const count = (chunk: Buffer): void => {
      for (let at = chunk.indexOf(0); at !== -1; at = chunk.indexOf(0, at + 1)) files++;
      enforceLimit('sourceFiles', files, this.cache.address.label, 'source_refused');
    };
    const listing = await this.cache.local(['ls-tree', '-r', '-l', '-z', `${revision}^{commit}`], undefined, count);
    return parseTree(listing.toString(), this);
  }

  private async listRefs(): Promise<RemoteRefs> {
    return parseRefs((await this.cache.remote(['ls-remote', 'skillsrc'])).toString());
  }

  private async sizes(ids: readonly string[]): Promise<Map<string, number>> {
    const lines = (await this.cache.local(['cat-file', '--batch-check', '--buffer'], ids)).toString();
    return new Map([...lines.matchAll(/^(\w+) \w+ (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
  }

  /** Fetches whichever of the opened commits and these blobs the cache lacks. */
  private async restore(ids: readonly string[]): Promise<void> {
    let present = await this.sizes([...this.commits, ...ids]);
    const lost = [...this.commits].filter((commit) => !present.has(commit));
    if (lost.length > 0) {
      const wanted = lost.map((commit) => ({ ref: undefined, pin: { commit }, where: '' }));
      await this.pinsOf(wanted, await this.fetch(wanted));
      present = await this.sizes(ids);
    }
    const missing = ids.filter((id) => !present.has(id));
    if (missing.length > 0) await this.cache.fetchBlobs(missing);
  }

  private async fetch(wanted: readonly WantedRef[]): Promise<Heads> {
    const names = wanted.map(remoteName);
    try {
      const revisions = names.map((name) => `refs/skillsrc/${keyOf(name)}`);
      const heads = await this.cache.fetch(unique(names.map((name, index) => `+${name}:${revisions[index]}`)), 1);
      return { revisions, isBranch: (name) => heads.includes(`\tbranch '${name.replace(/^refs\/heads\//, '')}' of `) };
    } catch (error) {
      if (!NOT_SERVED.test(messageOf(error))) throw error;
      // A misspelt ref, a shortened commit id, or a server that hands out only what its refs lead to.
      const refs = await this.listRefs();
      const { head, branches, tags } = refs;
      const revisions = names.map((name) => (name === 'HEAD' ? head : (tags.get(name) ?? branches.get(name))) ?? name);
      const unknown = wanted[revisions.findIndex((revision) => !isCommitId(revision))];
      if (unknown) throw missingRef(this.cache.address, unknown, refs);
      await this.cache.fetch(EVERY_REF, ALL_HISTORY);
      return { revisions, refs, isBranch: (name) => branches.has(name) && !tags.has(name) };
    }
  }

  private async pinsOf(wanted: readonly WantedRef[], { revisions, refs, isBranch }: Heads): Promise<Pin[]> {
    const commits = parseBatch(
      await this.cache.local(
        ['cat-file', '--batch'],
        revisions.map((revision) => `${revision}^{commit}`),
      ),
    );
    return wanted.map((want, index) => {
      const commit = commits[index];
      if (!commit)
        throw refs ? missingRef(this.cache.address, want, refs) : new Error(`${remoteName(want)} is not a commit`);
      if (want.pin?.commit) return want.pin;
      const pin = {
        commit: commit.id,
        date: commitDate(commit.bytes),
        branch: want.ref === undefined || isBranch(want.ref) || undefined,
      };
      writeAtomic(this.lastSeenPath(want.ref), JSON.stringify(pin));
      return pin;
    });
  }

  private lastSeenPath(ref: string | undefined): string {
    return join(this.cache.folder, 'seen', keyOf(ref ?? 'HEAD'));
  }

  /** Where a ref was when it was last fetched, for use offline. */
  private lastSeen(ref: string | undefined): Pin | undefined {
    return parseJson(readIfPresent(this.lastSeenPath(ref))?.toString() ?? '') as Pin | undefined;
  }
}

/** A failed read means that the cache lacks something or is damaged. The caller goes on to mend it. */
function ignoreDamage(error: unknown): undefined {
  if (error instanceof SkillsError) throw error;
  return undefined;
}
