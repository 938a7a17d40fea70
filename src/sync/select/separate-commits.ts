import { matchesSkill } from '../../model/skill-pattern.js';
import type { Snapshot } from '../../sources/snapshot.js';
import type { Candidate, Candidates } from './candidates.js';

/** A skill or a category that comes from another commit than the rest of its source. */
export interface SeparateCommit {
  readonly name: string;
  /**
   * Whether the lock keeps this commit even if no skill comes from it. That happens when a skill is updated alone and
   * the new commit no longer has it.
   */
  readonly staysLocked: boolean;
  readonly snapshot: Snapshot;
  /** Whether a candidate of any commit belongs to it. */
  covers(candidate: Candidate): boolean;
  /** Its skills at its own commit that the config asks for. */
  readonly asked: readonly Candidate[];
  /** All its skills at that commit. Another skill may need one that the config does not ask for. */
  readonly offered: readonly Candidate[];
}

function applySeparateCommit(
  candidates: readonly Candidate[],
  { covers, asked, offered }: SeparateCommit,
): Candidate[] {
  const covered = candidates.filter(covers);
  const needed = covered.flatMap(({ identity, neededBy }) => {
    const atOwnCommit = neededBy && offered.find((candidate) => candidate.identity === identity);
    return atOwnCommit && !asked.some((candidate) => candidate.identity === identity)
      ? { ...atOwnCommit, neededBy }
      : [];
  });
  // The skills at the separate commit come last, so that a category's routing and shared references still come from
  // the commit of its other skills.
  return [...candidates.filter((candidate) => !covered.includes(candidate)), ...asked, ...needed];
}

/** Takes each pinned or separately updated skill from its own commit. It stays even if its source has dropped it since. */
export function withSeparateCommits(found: Candidates, separateCommits: readonly SeparateCommit[]): Candidates {
  if (separateCommits.length === 0) return found;
  const isSupplied = (text: string | undefined): boolean =>
    text !== undefined &&
    separateCommits.some(
      ({ name, asked }) => text === name || asked.some(({ artifact }) => matchesSkill(text, artifact)),
    );
  return {
    ...found,
    candidates: separateCommits.reduce(applySeparateCommit, found.candidates),
    notices: found.notices.filter((notice) => !isSupplied(found.unmatched?.get(notice))),
  };
}
