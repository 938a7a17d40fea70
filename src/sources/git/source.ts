import { join } from 'node:path';
import { allInOrder, batchesOf, unique } from '../../base/collections.js';
import { messageOf, SkillsError } from '../../base/errors.js';
import { readIfPresent, writeAtomic } from '../../base/files.js';
import { shortHash } from '../../base/hash.js';
import { enforceLimit } from '../../base/limits.js';
import { didYouMean } from '../../base/suggest.js';
import { firstFew, parseJson } from '../../base/text.js';
import { isCommitId, shortCommit } from '../../model/commit-id.js';
import type { SourceAddress } from '../address.js';
import { markCommitAsUsed } from '../cache/usage.js';
import { notCached } from '../failures.js';
import type { NetworkOptions } from '../network.js';
import type { FetchedTree, Revision, Store, TakeBytes, Tree, TreeEntry, WantedRef } from '../tree.js';
import { GitCache } from './cache.js';
import { commitDate, parseBatch, parseRefs, parseTree, type RemoteRefs } from './output.js';
import { requireUsableGit } from './version.js';

/** Git takes this depth to mean the whole history. */
const UNLIMITED_DEPTH = 2 ** 31 - 1;
/** The output of one Git command is held in memory as a whole. */
const MAX_BATCH_BYTES = 4 * 1024 * 1024;
const ALL_REFSPECS = ['+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*'];
const REF_NOT_SERVED =
  /couldn't find remote ref|not our ref|unadvertised object|want \w+ not valid|Unable to find \w+ under/;

/** The error for a ref or a locked commit that the server does not have. */
export function missingRefError(
  address: SourceAddress,
  { ref, revision, where }: WantedRef,
  refs: RemoteRefs,
): SkillsError {
  if (revision?.commit) {
    const message = `${address.label} no longer has the locked commit ${shortCommit(revision.commit)}`;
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
  const hint =
    didYouMean(ref, names) ||
    (names.length > 0 ? `name one that it has: ${firstFew(names, 5)}.` : 'it is empty, so push a commit to it first.');
  return new SkillsError(
    'ref_not_found',
    `${where}: no branch, tag or commit "${ref}" in ${address.label}`,
    hint.trim(),
  );
}

/** The name or commit id to request from the server. */
function requestedName({ ref, revision }: WantedRef): string {
  return revision?.commit ?? ref ?? 'HEAD';
}

interface FetchResult {
  /** For each wanted ref, the name by which Git finds it in the cache. */
  readonly revisions: readonly string[];
  /** The server's refs, if the fetch had to list them. */
  readonly refs?: RemoteRefs;
  isBranch(name: string): boolean;
}

/** Reads a Git remote through the cache. It fetches only the wanted commits, without history, and blobs in batches. */
export class GitSource implements Store {
  private readonly cache: GitCache;
  private readonly openedCommits = new Set<string>();

  constructor(address: SourceAddress, network: NetworkOptions) {
    this.cache = new GitCache(address, network);
  }

  /** Gives one tree for each wanted ref. Those that the cache lacks are all fetched together. */
  async open(wanted: readonly WantedRef[]): Promise<FetchedTree[]> {
    const { address, network } = this.cache;
    const cached = await Promise.all(wanted.map((wantedRef) => this.openFromCache(wantedRef)));
    const missing = wanted.filter((_, index) => !cached[index]);
    if (missing.length === 0) return cached as FetchedTree[];
    if (network.offline) {
      // This throws if Git is not installed. The caller then looks for the commits among the downloaded archives.
      await requireUsableGit();
      const names = missing.map(({ ref, revision }) =>
        revision?.commit ? shortCommit(revision.commit) : (ref ?? 'the default branch'),
      );
      throw notCached(address, unique(names).join(', '));
    }
    const fetched = await this.cache.withWriteAccess(async () => {
      const result = await this.fetch(missing);
      const [revisions, trees] = await allInOrder([
        this.resolveRevisions(missing, result),
        allInOrder(result.revisions.map((revision) => this.listTree(revision))),
      ]);
      return revisions.map((revision, index) => this.markOpened(revision, trees[index] as Tree));
    });
    return cached.map((tree) => tree ?? (fetched.shift() as FetchedTree));
  }

  refs(): Promise<RemoteRefs> {
    return this.cache.withWriteAccess(() => this.listRefs());
  }

  async measure(entries: readonly TreeEntry[]): Promise<void> {
    if (this.cache.network.offline) throw notCached(this.cache.address, `${entries.length} of the files`);
    const ids = unique(entries.map((entry) => entry.id));
    const sizes = await this.cache.withWriteAccess(async () => {
      await this.fetchMissing(ids);
      return this.readSizes(ids);
    });
    for (const entry of entries) entry.size = sizes.get(entry.id);
  }

  async read(entries: readonly TreeEntry[], take: TakeBytes): Promise<void> {
    for (const batch of batchesOf(entries, MAX_BATCH_BYTES, ({ size = 0 }) => size)) {
      const blobs = await this.readBlobs(unique(batch.map((entry) => entry.id)));
      for (const entry of batch) take(entry, blobs.get(entry.id) as Buffer);
    }
  }

  /** Every blob id in the history of the opened commits. */
  historicalBlobIds(): Promise<Set<string>> {
    return this.cache.withWriteAccess(async () => {
      await this.cache.fetch([...this.openedCommits], UNLIMITED_DEPTH);
      const objects = await this.cache.runLocal(
        ['rev-list', '--objects', '--missing=print', '--stdin'],
        [...this.openedCommits],
      );
      return new Set(objects.toString().match(/(?<=^\??)[\da-f]{40,64}/gm));
    });
  }

  /** Opens a locked commit if the cache has it. Offline, a ref that is not locked opens at its last fetched commit. */
  private async openFromCache({ ref, revision: lockedRevision }: WantedRef): Promise<FetchedTree | undefined> {
    const useLastFetch = !lockedRevision?.commit && this.cache.network.offline;
    const revision = useLastFetch ? this.lastFetchedRevision(ref) : lockedRevision;
    if (!revision?.commit || !this.cache.exists()) return undefined;
    return this.listTree(revision.commit).then((tree) => this.markOpened(revision, tree), asCacheMiss);
  }

  /** Remembers the commit, so that it can be fetched again if the cache is lost while its files are being read. */
  private markOpened(revision: Revision, tree: Tree): FetchedTree {
    this.openedCommits.add(revision.commit as string);
    markCommitAsUsed(this.cache.folder, revision.commit as string);
    return { tree, revision };
  }

  private async listTree(revision: string): Promise<Tree> {
    // Trees can share subtrees, so a tiny repository may list billions of files. They are counted as they arrive.
    let fileCount = 0;
    const countFiles = (chunk: Buffer): void => {
      for (let at = chunk.indexOf(0); at !== -1; at = chunk.indexOf(0, at + 1)) fileCount++;
      enforceLimit('sourceFiles', fileCount, this.cache.address.label, 'source_refused');
    };
    const listing = await this.cache.runLocal(
      ['ls-tree', '-r', '-l', '-z', `${revision}^{commit}`],
      undefined,
      countFiles,
    );
    return parseTree(listing.toString(), this);
  }

  private async listRefs(): Promise<RemoteRefs> {
    return parseRefs((await this.cache.runRemote(['ls-remote', 'skillsrc'])).toString());
  }

  private async readBlobs(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const readAll = async (): Promise<Map<string, Buffer>> => {
      const batch = parseBatch(await this.cache.runLocal(['cat-file', '--batch', '--buffer'], ids));
      const blobs = new Map(batch.filter((blob) => blob !== undefined).map(({ id, bytes }) => [id, bytes]));
      if (!ids.every((id) => blobs.has(id))) throw new Error('the server did not send every file');
      return blobs;
    };
    const blobs = await readAll().catch(asCacheMiss);
    return blobs ?? this.cache.withWriteAccess(() => this.fetchMissing(ids).then(readAll));
  }

  private async readSizes(ids: readonly string[]): Promise<Map<string, number>> {
    const lines = (await this.cache.runLocal(['cat-file', '--batch-check', '--buffer'], ids)).toString();
    return new Map([...lines.matchAll(/^(\w+) \w+ (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
  }

  /** Fetches whichever of the opened commits and these blobs the cache lacks. */
  private async fetchMissing(ids: readonly string[]): Promise<void> {
    let present = await this.readSizes([...this.openedCommits, ...ids]);
    const lost = [...this.openedCommits].filter((commit) => !present.has(commit));
    if (lost.length > 0) {
      const wanted = lost.map((commit) => ({ ref: undefined, revision: { commit }, where: '' }));
      await this.resolveRevisions(wanted, await this.fetch(wanted));
      present = await this.readSizes(ids);
    }
    const missing = ids.filter((id) => !present.has(id));
    if (missing.length > 0) await this.cache.fetchBlobs(missing);
  }

  private async fetch(wanted: readonly WantedRef[]): Promise<FetchResult> {
    const names = wanted.map(requestedName);
    try {
      const revisions = names.map((name) => `refs/skillsrc/${shortHash(name)}`);
      const refspecs = unique(names.map((name, index) => `+${name}:${revisions[index]}`));
      const fetchHead = await this.cache.fetch(refspecs, 1);
      return {
        revisions,
        isBranch: (name) => fetchHead.includes(`\tbranch '${name.replace(/^refs\/heads\//, '')}' of `),
      };
    } catch (error) {
      if (!REF_NOT_SERVED.test(messageOf(error))) throw error;
      // The ref is misspelt or is a shortened commit id, or the server does not hand out a commit by its id. A listing
      // of the refs reveals the first case, and fetching everything solves the others.
      const refs = await this.listRefs();
      const { head, branches, tags } = refs;
      const commitOf = (name: string): string | undefined =>
        name === 'HEAD' ? head : (tags.get(name) ?? branches.get(name));
      const revisions = names.map((name) => commitOf(name) ?? name);
      const notFound = wanted[revisions.findIndex((revision) => !isCommitId(revision))];
      if (notFound) throw missingRefError(this.cache.address, notFound, refs);
      await this.cache.fetch(ALL_REFSPECS, UNLIMITED_DEPTH);
      return { revisions, refs, isBranch: (name) => branches.has(name) && !tags.has(name) };
    }
  }

  /** Resolves each fetched ref to its commit, and notes the result for later use offline. */
  private async resolveRevisions(
    wanted: readonly WantedRef[],
    { revisions, refs, isBranch }: FetchResult,
  ): Promise<Revision[]> {
    const names = revisions.map((revision) => `${revision}^{commit}`);
    const commits = parseBatch(await this.cache.runLocal(['cat-file', '--batch'], names));
    return wanted.map((wantedRef, index) => {
      const commit = commits[index];
      if (!commit)
        throw refs
          ? missingRefError(this.cache.address, wantedRef, refs)
          : new Error(`${requestedName(wantedRef)} is not a commit`);
      if (wantedRef.revision?.commit) return wantedRef.revision;
      const revision = {
        commit: commit.id,
        date: commitDate(commit.bytes),
        branch: wantedRef.ref === undefined || isBranch(wantedRef.ref) || undefined,
      };
      writeAtomic(this.lastFetchedRevisionPath(wantedRef.ref), JSON.stringify(revision));
      return revision;
    });
  }

  private lastFetchedRevisionPath(ref: string | undefined): string {
    return join(this.cache.folder, 'seen', shortHash(ref ?? 'HEAD'));
  }

  /** The revision that a ref had when it was last fetched. */
  private lastFetchedRevision(ref: string | undefined): Revision | undefined {
    return parseJson(readIfPresent(this.lastFetchedRevisionPath(ref))?.toString() ?? '') as Revision | undefined;
  }
}

/** If Git cannot read from the cache, the cache lacks something or is damaged, and the caller fetches it again. */
function asCacheMiss(error: unknown): undefined {
  if (error instanceof SkillsError) throw error;
  return undefined;
}
