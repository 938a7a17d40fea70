import { type Notice, warning } from '../../base/errors.js';
import type { Config } from '../../project/config/types.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { Candidate, Candidates } from './candidates.js';

/** A skill or a category that comes from another commit than the rest of its source. */
export interface Hold {
  readonly name: string;
  /** Whether the lock needs its commit even if no skill comes from it, as when an update of one skill has removed that. */
  readonly staysLocked: boolean;
  readonly snapshot: Snapshot;
  /** Whether a candidate of any commit belongs to it. */
  covers(candidate: Candidate): boolean;
  /** Its skills at its own commit that the config asks for. */
  readonly asked: readonly Candidate[];
  /** All its skills at that commit. Another skill may need one that the config does not ask for. */
  readonly offered: readonly Candidate[];
}

function applyHold(candidates: readonly Candidate[], { covers, asked, offered }: Hold): Candidate[] {
  const covered = candidates.filter(covers);
  const needed = covered.flatMap(({ identity, neededBy }) => {
    const held = neededBy && offered.find((candidate) => candidate.identity === identity);
    return held && !asked.some((candidate) => candidate.identity === identity) ? { ...held, neededBy } : [];
  });
  // Held skills come last, so that their commit does not decide about their category's routing and shared references.
  return [...candidates.filter((candidate) => !covered.includes(candidate)), ...asked, ...needed];
}

/** Takes each held skill from its own commit. It stays even if its source has dropped it since. */
export function withHolds(found: Candidates, holds: readonly Hold[]): Candidates {
  if (holds.length === 0) return found;
  const isAboutHeld = (message: string): boolean =>
    holds.some(({ name }) => message.includes(`"${name}" matches no skill`));
  return {
    ...found,
    candidates: holds.reduce(applyHold, found.candidates),
    notices: found.notices.filter(({ message }) => !isAboutHeld(message)),
  };
}

/** A preset's pin is there for all its projects, so it is no fault if one of them lacks the skill. */
export function unusedPinNotices(
  { pins, requests }: Config,
  selected: readonly { readonly name: string; readonly category: string }[],
): Notice[] {
  return pins
    .filter(
      ({ name, preset }) =>
        !preset &&
        !requests.some((request) => request.name === name || request.rename.has(name)) &&
        !selected.some((skill) => skill.name === name || skill.category === name),
    )
    .map(({ name, refWhere }) =>
      warning(
        'pin_unused',
        `${refWhere}: the pin "${name}" names nothing that is installed`,
        `\`skills unpin ${name}\` removes it.`,
      ),
    );
}
