import type { ServedSkills } from '../scopes/served-skills.js';
import type { LoaderEvent } from './types.js';

function problemEvents({ shadowed, errors }: ServedSkills): LoaderEvent[] {
  return [...shadowed, ...errors.map((error) => ({ event: 'skill_error' as const, ...error }))];
}

/** A problem is announced once, and not again for as long as it lasts. */
export function newProblemEvents(before: ServedSkills | undefined, after: ServedSkills): LoaderEvent[] {
  const announced = new Set(before && problemEvents(before).map((event) => JSON.stringify(event)));
  return problemEvents(after).filter((event) => !announced.has(JSON.stringify(event)));
}

/** `hashesBefore` holds each skill's hash at the time when `before` was taken. */
export function changeEvents(
  before: ServedSkills,
  after: ServedSkills,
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
