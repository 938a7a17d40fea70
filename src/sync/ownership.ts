import { overrideTest } from '../installed/overrides.js';
import { type OwnerOf, ownersIn } from '../installed/owners.js';
import type { Lock } from '../project/lock/lock.js';
import { lastWritten, type Written } from './observe.js';
import type { Session } from './session.js';

/** What a project's records and config say of each installed path. */
export interface Ownership {
  readonly ownerOf: OwnerOf;
  readonly written: Map<string, Written>;
  isOverridden(path: string): boolean;
}

/** `wanted` are the skills that a run is about to install, which the lock may not know yet. */
export function overriddenIn(
  { config, layout, lock }: Session,
  ownerOf: OwnerOf,
  wanted?: Lock['skills'],
): Ownership['isOverridden'] {
  return overrideTest(config.overrides, layout, ownerOf, (name) => wanted?.get(name) ?? lock.skills.get(name));
}

export function ownershipOf(session: Session, wanted?: Lock['skills']): Ownership {
  const ownerOf = ownersIn(session);
  return { ownerOf, written: lastWritten(session, ownerOf), isOverridden: overriddenIn(session, ownerOf, wanted) };
}
