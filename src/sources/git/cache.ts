import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SkillsError } from '../../base/errors.js';
import { readIfPresent, remove } from '../../base/files.js';
import { shortHash } from '../../base/hash.js';
import { withMutex } from '../../base/mutex.js';
import { cacheFolder } from '../../base/user-folders.js';
import type { Credentials, SourceAddress } from '../address.js';
import { LABEL_FILE, repositoryMutex } from '../cache/usage.js';
import { tokenFor, usernameAsToken } from '../credentials.js';
import {
  failureOfGit,
  fetchFailure,
  gitErrorSummary,
  notCached,
  throwUnlessDamage,
  timeoutMs,
  unexplainedGitFailure,
} from '../failures.js';
import { type NetworkOptions, whileFetching } from '../network.js';
import { mergePacksIfMany } from './packs.js';
import { type Quirk, QuirkFound, quirkShownBy } from './quirks.js';
import { type GitCall, type GitConfig, git } from './run.js';
import { requireUsableGit } from './version.js';

const FETCH_ARGS = ['fetch', '--verbose', '--progress', '--no-tags', '--no-recurse-submodules'];
/** The file in a cache that lists its server's quirks. */
const QUIRKS_FILE = 'quirks';

const PARTIAL_CLONE: GitConfig = [
  ['remote.skillsrc.promisor', 'true'],
  ['remote.skillsrc.partialclonefilter', 'blob:none'],
];

function asInput(lines: readonly string[] | undefined): string | undefined {
  return lines && `${lines.join('\n')}\n`;
}

/** Tells Git's credential helpers which account the URL names. A token brings its own user name. */
function usernameConfig({ location, username }: SourceAddress): GitConfig {
  if (username === undefined || tokenFor(location)) return [];
  return [[`credential.${new URL(location).origin}.username`, username]];
}

interface RemoteCall {
  /** The lines of Git's standard input. */
  readonly lines?: readonly string[];
  readonly extraConfig?: GitConfig;
  /** The quirks that a failure of this command may reveal. */
  readonly possibleQuirks?: readonly Quirk[];
}

/** The bare repository that caches one remote for all of a user's projects. */
export class GitCache {
  readonly folder: string;
  /** Git may ask for a password only after the server has refused a request without one. */
  private mayPrompt = false;
  /** The URL's user name is tried as a token only after the server has refused everything else that needs no prompt. */
  private triesUsernameAsToken = false;
  private quirks: readonly Quirk[] = [];

  constructor(
    readonly address: SourceAddress,
    readonly network: NetworkOptions,
  ) {
    this.folder = cacheFolder('git', `${address.name}-${shortHash(address.location)}`);
  }

  exists(): boolean {
    return existsSync(join(this.folder, 'HEAD'));
  }

  /** Runs a Git command that needs no server. */
  runLocal(args: readonly string[], lines?: readonly string[], watch?: GitCall['watch']): Promise<Buffer> {
    return git(args, { cwd: this.folder, bare: true, watch, input: asInput(lines) });
  }

  /** Runs a Git command that talks to the server. A fault of the server or the network becomes a `SkillsError`. */
  async runRemote(args: readonly string[], call: RemoteCall = {}): Promise<Buffer> {
    const { lines, extraConfig = [], possibleQuirks = [] } = call;
    const { address, network } = this;
    if (network.offline) throw notCached(address, 'files');
    // The remote is not saved in the repository's config. Otherwise local commands would fetch missing blobs one by
    // one.
    const config: GitConfig = [
      ['remote.skillsrc.url', address.location],
      ...(this.leavesOutBlobs() ? PARTIAL_CLONE : []),
      ['core.hooksPath', join(this.folder, 'no-hooks')],
      ['protocol.ext.allow', 'never'],
      ['http.lowSpeedLimit', '1'],
      ['http.lowSpeedTime', String(Math.ceil(timeoutMs() / 1000))],
      ['fetch.unpackLimit', '1'],
      // Flushing to disk is slow and needless, because a cache that a power cut has damaged is fetched again.
      ['core.fsync', 'none'],
      ['gc.auto', '0'],
      ['maintenance.auto', 'false'],
      ...usernameConfig(address),
      ...extraConfig,
    ];
    const remote = {
      url: address.location,
      credentials: this.credentials(),
      prompt: this.mayPrompt,
    };
    try {
      const gitCall = { cwd: this.folder, bare: true, input: asInput(lines), config, remote };
      return await whileFetching(address, network, () => git(args, gitCall));
    } catch (error) {
      if (error instanceof SkillsError) throw error;
      // An old Git fails in ways that look like a fault of the address or the server.
      await requireUsableGit();
      const quirk = quirkShownBy(messageOf(error), possibleQuirks);
      if (quirk && !this.quirks.includes(quirk)) throw new QuirkFound(quirk);
      const failure = failureOfGit(messageOf(error));
      if (failure === 'source_unauthorized' && this.tryAnotherSignIn()) return this.runRemote(args, call);
      throw failure ? fetchFailure(failure, address, gitErrorSummary(messageOf(error))) : error;
    }
  }

  private leavesOutBlobs(): boolean {
    return !this.quirks.includes('dumb') && !this.quirks.includes('no-single-blobs');
  }

  private fetchArgs(depth?: number): string[] {
    const filter = this.leavesOutBlobs() ? ['--filter=blob:none'] : [];
    const history = depth === undefined || this.quirks.includes('dumb') ? [] : [`--depth=${depth}`];
    return [...FETCH_ARGS, ...filter, ...history, '--stdin', 'skillsrc'];
  }

  private credentials(): Credentials | undefined {
    const { address } = this;
    if (this.triesUsernameAsToken && !this.mayPrompt) return usernameAsToken(address);
    return address.credentials ?? tokenFor(address.location);
  }

  /** Moves on to the next way to sign in after the server has refused one. It gives `false` if none is left. */
  private tryAnotherSignIn(): boolean {
    const { address, network } = this;
    if (address.username !== undefined && !this.triesUsernameAsToken) {
      this.triesUsernameAsToken = true;
      return true;
    }
    if (!network.beforePrompt || this.mayPrompt || address.credentials || tokenFor(address.location)) return false;
    network.beforePrompt();
    this.mayPrompt = true;
    return true;
  }

  /**
   * Fetches commits and trees, and blobs too if the server cannot leave them out. It gives the text of `FETCH_HEAD`.
   */
  async fetch(refspecs: readonly string[], depth: number): Promise<string> {
    await this.runRemote(this.fetchArgs(depth), { lines: refspecs, possibleQuirks: ['sha256', 'dumb'] });
    return readIfPresent(join(this.folder, 'FETCH_HEAD'))?.toString() ?? '';
  }

  async fetchBlobs(ids: readonly string[]): Promise<void> {
    await this.runRemote(this.fetchArgs(), {
      lines: ids,
      extraConfig: [['fetch.negotiationAlgorithm', 'noop']],
      possibleQuirks: ['no-single-blobs'],
    });
  }

  /**
   * Runs work that changes the cache, while holding the cache's mutex. If Git fails and the server is not at fault, the
   * cache may be damaged, so it is deleted and the work is tried once more. A quirk of the server also starts a new cache.
   */
  withWriteAccess<T>(work: () => Promise<T>): Promise<T> {
    const workWithRetry = async (): Promise<T> => {
      this.quirks = (readIfPresent(join(this.folder, QUIRKS_FILE))?.toString().split(' ') ?? []) as Quirk[];
      for (let wasDamaged = false; ; ) {
        try {
          this.prepare();
          await mergePacksIfMany(this.folder);
          return await work();
        } catch (error) {
          throwUnlessDamage(error);
          const isQuirk = error instanceof QuirkFound;
          if (wasDamaged && !isQuirk) throw unexplainedGitFailure(this.address, gitErrorSummary(messageOf(error)));
          wasDamaged ||= !isQuirk;
          this.quirks = isQuirk ? [...this.quirks, error.quirk] : [];
          remove(this.folder);
        }
      }
    };
    return withMutex(repositoryMutex(this.folder), workWithRetry, this.network.onWait);
  }

  /** Creates the repository without `git init`, which saves a process, and clears what a killed Git left behind. */
  private prepare(): void {
    for (const subfolder of ['objects/pack', 'refs/skillsrc'])
      mkdirSync(join(this.folder, subfolder), { recursive: true });
    for (const subfolder of ['', 'objects/pack', 'refs/skillsrc']) {
      const leftovers = readdirSync(join(this.folder, subfolder)).filter((name) =>
        /\.(lock|keep)$|^(tmp_|shallow_)/.test(name),
      );
      for (const name of leftovers) remove(join(this.folder, subfolder, name));
    }
    writeFileSync(join(this.folder, LABEL_FILE), this.address.label);
    if (this.exists()) return;
    const objectFormat = this.quirks.includes('sha256') ? '[extensions]\n\tobjectformat = sha256\n' : '';
    writeFileSync(join(this.folder, 'config'), `[core]\n\trepositoryformatversion = 1\n\tbare = true\n${objectFormat}`);
    if (this.quirks.length > 0) writeFileSync(join(this.folder, QUIRKS_FILE), this.quirks.join(' '));
    writeFileSync(join(this.folder, 'HEAD'), 'ref: refs/heads/none\n');
  }
}
