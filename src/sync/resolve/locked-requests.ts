import { unique } from '../../base/collections.js';
import { isValidName } from '../../model/names.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import type { Config, Origin, SourceRequest } from '../../project/config/types.js';
import { formatSourceKey, type Lock, parseSourceKey } from '../../project/lock/lock.js';

export function keyOfOrigin({ address, ref, base, lockedSeparately }: Origin): string {
  return formatSourceKey({ id: address.id, ref, base, lockedSeparately });
}

/**
 * The config's requests, as the lock has them. Categories at one ref share a commit, except for those that were
 * updated on their own before, and those in `updatedAlone` that are about to be.
 */
export function lockedRequests(config: Config, lock: Lock, updatedAlone: readonly string[] = []): SourceRequest[] {
  const lockedAlone = [...lock.sources.keys()].flatMap((key) => parseSourceKey(key).lockedSeparately ?? []);
  const declared = config.requests.filter(({ kind }) => kind !== 'source').map(({ name }) => name);
  const wildcard = config.requests.find(({ name }) => name === ALL_CATEGORIES);
  // A category that only `*` asks for needs a request of its own in order to have a commit of its own.
  const implied = unique([...lockedAlone, ...updatedAlone])
    .filter((name) => isValidName(name) && !declared.includes(name) && !config.disabledCategories.includes(name))
    .flatMap((name) => (wildcard ? { ...wildcard, name } : []));
  const requests = [...implied, ...config.requests];
  const sharesItsCommit = (request: SourceRequest): boolean =>
    requests.some((other) => other !== request && keyOfOrigin(other) === keyOfOrigin(request));

  return requests.flatMap((request) => {
    const alone: SourceRequest = { ...request, lockedSeparately: request.name };
    const isAlone =
      lock.sources.has(keyOfOrigin(alone)) || (updatedAlone.includes(request.name) && sharesItsCommit(request));
    if (isAlone && request.kind !== 'source') return alone;
    return implied.includes(request) ? [] : request;
  });
}
