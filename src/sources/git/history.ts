import type { SourceAddress } from '../address.js';
import type { NetworkOptions } from '../network.js';
import { GitCache } from './cache.js';

export interface Commit {
  readonly id: string;
  readonly subject: string;
}

/** The history is fetched this many commits deep, without their files. */
const MAX_DEPTH = 300;

/** The commits after `from` and up to `to` that change one of the paths, newest first. */
export function commitsBetween(
  address: SourceAddress,
  { from, to, paths }: { readonly from: string; readonly to: string; readonly paths: readonly string[] },
  network: NetworkOptions,
): Promise<Commit[]> {
  const cache = new GitCache(address, network);
  return cache.withWriteAccess(async () => {
    await cache.fetch([to], MAX_DEPTH);
    // A history that was rewritten may lack the old commit. The oldest fetched commit seems to add every file, so it is left out.
    const args = ['log', '--stdin', '--ignore-missing', '--no-merges', '--min-parents=1', '--format=%H %s'];
    const limits = paths.includes('') ? [] : paths.map((path) => `:(literal)${path}`);
    const log = await cache.runLocal(args, [to, `^${from}`, '--', ...limits]);
    return [...log.toString().matchAll(/^([\da-f]{40,64}) (.*)$/gm)].map(([, id = '', subject = '']) => ({
      id,
      subject,
    }));
  });
}
