import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SkillsError } from '../../base/errors.js';
import { readIfPresent, remove } from '../../base/files.js';
import { keyOf } from '../../base/hash.js';
import { withMutex } from '../../base/mutex.js';
import { cacheFolder } from '../../base/user-folders.js';
import type { Address } from '../address.js';
import { failureOfGit, fetchFailure, gitErrorSummary, notCached, timeoutMs } from '../failures.js';
import { tokenFor } from '../tokens.js';
import type { Network } from '../tree.js';
import { type GitCall, type GitConfig, git } from './run.js';

const FETCH = ['fetch', '--verbose', '--progress', '--no-tags', '--no-recurse-submodules', '--filter=blob:none'];

/** The bare repository that caches one remote for all of a user's projects. */
export class GitCache {
  readonly folder: string;
  private prompt = false;

  constructor(
    readonly address: Address,
    readonly network: Network,
  ) {
    this.folder = cacheFolder('git', `${address.name}-${keyOf(address.location)}`);
  }

  exists(): boolean {
    return existsSync(join(this.folder, 'HEAD'));
  }

  local(args: readonly string[], lines?: readonly string[], watch?: GitCall['watch']): Promise<Buffer> {
    return git(args, { cwd: this.folder, bare: true, watch, input: lines && `${lines.join('\n')}\n` });
  }

  /** Talks to the server. Its faults and the network's become a `SkillsError`. */
  async remote(args: readonly string[], lines?: readonly string[], extra: GitConfig = []): Promise<Buffer> {
    const { address, network } = this;
    if (network.offline) throw notCached(address, 'files');
    // Only these commands know of the remote. To the others a blob is just missing, and is never fetched one by one.
    const config: GitConfig = [
      ['remote.skillsrc.url', address.location],
      ['remote.skillsrc.promisor', 'true'],
      ['remote.skillsrc.partialclonefilter', 'blob:none'],
      ['core.hooksPath', join(this.folder, 'no-hooks')],
      ['protocol.ext.allow', 'never'],
      ['http.lowSpeedLimit', '1'],
      ['http.lowSpeedTime', String(Math.ceil(timeoutMs() / 1000))],
      ['fetch.unpackLimit', '1'],
      // A cache that a power cut has damaged is noticed and fetched again.
      ['core.fsync', 'none'],
      ['gc.auto', '0'],
      ['maintenance.auto', 'false'],
      ...extra,
    ];
    const remote = {
      url: address.location,
      credentials: address.credentials ?? tokenFor(address.location),
      prompt: this.prompt,
    };
    try {
      return await git(args, { cwd: this.folder, bare: true, input: lines && `${lines.join('\n')}\n`, config, remote });
    } catch (error) {
      const failure = error instanceof SkillsError ? undefined : failureOfGit(messageOf(error));
      if (failure === 'source_unauthorized' && network.beforePrompt && !this.prompt && !remote.credentials) {
        network.beforePrompt();
        this.prompt = true;
        return this.remote(args, lines, extra);
      }
      throw failure ? fetchFailure(failure, address, gitErrorSummary(messageOf(error))) : error;
    }
  }

  /** Fetches commits and trees, and blobs too if the server cannot leave them out. */
  async fetch(refspecs: readonly string[], depth: number): Promise<string> {
    await this.remote([...FETCH, `--depth=${depth}`, '--stdin', 'skillsrc'], refspecs);
    return readIfPresent(join(this.folder, 'FETCH_HEAD'))?.toString() ?? '';
  }

  async fetchBlobs(ids: readonly string[]): Promise<void> {
    await this.remote([...FETCH, '--stdin', 'skillsrc'], ids, [['fetch.negotiationAlgorithm', 'noop']]);
  }

  /** Does work that changes the cache, alone. If Git fails for no fault of the server's, it starts again from nothing. */
  change<T>(work: () => Promise<T>): Promise<T> {
    const workWithRetry = async (): Promise<T> => {
      for (let attempt = 1; ; attempt++) {
        try {
          this.prepare();
          return await work();
        } catch (error) {
          if (error instanceof SkillsError) throw error;
          if (attempt === 2) throw fetchFailure('source_unreachable', this.address, gitErrorSummary(messageOf(error)));
          remove(this.folder);
        }
      }
    };
    return withMutex(`${this.folder}.busy`, workWithRetry, this.network.onWait);
  }

  /** Makes the repository by hand, which saves a process, and clears what a killed Git left behind. */
  private prepare(): void {
    for (const part of ['objects/pack', 'refs/skillsrc']) mkdirSync(join(this.folder, part), { recursive: true });
    for (const part of ['', 'objects/pack', 'refs/skillsrc']) {
      const litter = readdirSync(join(this.folder, part)).filter((name) =>
        /\.(lock|keep)$|^(tmp_|shallow_)/.test(name),
      );
      for (const name of litter) remove(join(this.folder, part, name));
    }
    if (this.exists()) return;
    writeFileSync(join(this.folder, 'config'), '[core]\n\trepositoryformatversion = 1\n\tbare = true\n');
    writeFileSync(join(this.folder, 'HEAD'), 'ref: refs/heads/none\n');
  }
}
