import type { Snapshot } from './snapshot.js';
import type { LoaderEvent } from './types.js';

/** The method of a logger object that receives each event. */
export const LOG_LEVELS: Readonly<Record<LoaderEvent['event'], 'info' | 'warn'>> = {
  skill_added: 'info',
  skill_changed: 'info',
  skill_removed: 'info',
  handler_reloaded: 'info',
  skill_shadowed: 'warn',
  skill_error: 'warn',
  handler_reload_failed: 'warn',
  database_failed: 'warn',
  watch_failed: 'warn',
};

function problemEvents({ shadowed, errors }: Snapshot): LoaderEvent[] {
  return [...shadowed, ...errors.map((error) => ({ event: 'skill_error' as const, ...error }))];
}

/** A problem is announced once, and not again for as long as it lasts. */
export function newProblemEvents(before: Snapshot | undefined, after: Snapshot): LoaderEvent[] {
  const announced = new Set(before && problemEvents(before).map((event) => JSON.stringify(event)));
  return problemEvents(after).filter((event) => !announced.has(JSON.stringify(event)));
}

/** `hashesBefore` holds each skill's hash at the time when `before` was taken. */
export function changeEvents(
  before: Snapshot,
  after: Snapshot,
  hashesBefore: ReadonlyMap<string, string>,
): LoaderEvent[] {
  const ids = new Set([...before.skills.keys(), ...after.skills.keys()]);
  return [...ids].flatMap((id): LoaderEvent[] => {
    const previous = before.skills.get(id);
    const current = after.skills.get(id);
    if (!previous) return [{ event: 'skill_added', id }];
    if (!current) return [{ event: 'skill_removed', id }];
    const isSame = hashesBefore.get(id) === current.header.hash && previous.path === current.path;
    return isSame ? [] : [{ event: 'skill_changed', id }];
  });
}
