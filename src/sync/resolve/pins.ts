import { SkillsError } from '../../base/errors.js';
import type { Config, Origin, PinnedName, SourceRequest } from '../../project/config/types.js';
import { type Lock, parseSourceKey } from '../../project/lock/lock.js';
import type { Revision } from '../../sources/tree.js';
import { keyOfOrigin } from './locked-requests.js';

/** The entry of `pins` that holds a whole category or source. */
export function pinOn(request: SourceRequest, { pins }: Pick<Config, 'pins'>): PinnedName | undefined {
  return pins.find(({ name }) => name === request.name);
}

export function atPin<T extends Origin>(origin: T, { ref, refPath, refWhere }: PinnedName): T {
  return { ...origin, ref, refPath, refWhere, isPinned: true, lockedSeparately: undefined };
}

/** Puts each pinned category and source at its pin. */
export function withPins(requests: readonly SourceRequest[], config: Pick<Config, 'pins'>): SourceRequest[] {
  return requests.map((request) => {
    const pin = pinOn(request, config);
    return pin ? atPin(request, pin) : request;
  });
}

/** The lock's entries for the refs that pinned requests had before. They are kept, so that `unpin` upgrades nothing. */
export function entriesBehindPins(
  requests: readonly SourceRequest[],
  config: Config,
  lock: Lock,
): [string, Revision][] {
  return requests
    .filter((request) => pinOn(request, config))
    .map(keyOfOrigin)
    .flatMap((key) => [...lock.sources].filter(([locked]) => locked === key));
}

/** Looks for this ref or commit among all of the lock's entries for the source, so that a new pin needs no network. */
export function revisionUnderAnotherKey(
  { address, ref }: Origin,
  entries: ReadonlyMap<string, Revision>,
): Revision | undefined {
  for (const [key, { commit, date, branch }] of entries) {
    const locked = parseSourceKey(key);
    if (locked.id !== address.id || !commit) continue;
    if (commit === ref) return { commit, date };
    if (locked.ref === ref) return { commit, date, branch };
  }
  return undefined;
}

export function cannotBePinned({ address }: Pick<Origin, 'address'>): SkillsError {
  const hint =
    address.kind === 'archive' || address.kind === 'site'
      ? 'you need no pin: the lock keeps its version until you update it.'
      : 'edit the skill and add it to `custom_overrides` to keep its present text.';
  return new SkillsError('usage', `${address.label} is not read from Git, so it has no commit to pin`, hint);
}
