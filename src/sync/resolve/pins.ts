import { SkillsError } from '../../base/errors.js';
import type { Config, Origin, PinnedName, SourceRequest } from '../../project/config/types.js';
import { type Lock, sourceOfKey } from '../../project/lock/lock.js';
import type { Pin } from '../../sources/tree.js';
import { keyOfOrigin } from './requests.js';

/** The entry of `pins` that holds a whole category or source. */
export function pinOn(request: SourceRequest, { pins }: Pick<Config, 'pins'>): PinnedName | undefined {
  return pins.find(({ name }) => name === request.name);
}

export function atPin<T extends Origin>(origin: T, { ref, refPath, refWhere }: PinnedName): T {
  return { ...origin, ref, refPath, refWhere, isPinned: true, pinnedSeparately: undefined };
}

/** Puts each pinned category and source at its pin. */
export function withPins(requests: readonly SourceRequest[], config: Pick<Config, 'pins'>): SourceRequest[] {
  return requests.map((request) => {
    const pin = pinOn(request, config);
    return pin ? atPin(request, pin) : request;
  });
}

/** The lock's entries for what pinned requests followed before. They stay in the lock, so `unpin` upgrades nothing. */
export function entriesBehindPins(requests: readonly SourceRequest[], config: Config, lock: Lock): [string, Pin][] {
  return requests
    .filter((request) => pinOn(request, config))
    .map(keyOfOrigin)
    .flatMap((key) => [...lock.sources].filter(([locked]) => locked === key));
}

/** What a lock knows about a ref or a commit under another key. With it, a new pin needs no network. */
export function pinUnderAnotherKey({ address, ref }: Origin, entries: ReadonlyMap<string, Pin>): Pin | undefined {
  for (const [key, { commit, date, branch }] of entries) {
    const locked = sourceOfKey(key);
    if (locked.id !== address.id || !commit) continue;
    if (commit === ref) return { commit, date };
    if (locked.ref === ref) return { commit, date, branch };
  }
  return undefined;
}

export function cannotBePinned({ address }: Pick<Origin, 'address'>): SkillsError {
  const hint =
    address.kind === 'archive' || address.kind === 'site'
      ? 'the lock holds it until you update it.'
      : 'edit the skill and add it to `custom_overrides` to keep its present text.';
  return new SkillsError('usage', `${address.label} is not read from Git, so it has no commit to pin`, hint);
}
