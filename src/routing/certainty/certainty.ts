import { sum } from '../../base/collections.js';
import type { Candidate, Signals } from './signals.js';
import FITTED from './weights.json';

/** A logistic model. `npm run fit` writes the one in `weights.json`. */
export type Weights = Readonly<Record<keyof Signals | 'bias', number>>;

export interface Judged extends Candidate {
  /** The estimated probability that the skill is right for the prompt. */
  readonly certainty: number;
}

/** The hook speaks if the likeliest skill reaches this certainty. `npm run fit` prints what other values would give. */
export const CERTAINTY_TO_SPEAK = 0.46;
/** Once one skill is suggested, adding another costs little, so the others need only this share of the threshold. */
const SHARE_FOR_FURTHER_SKILLS = 2 / 3;
const MAX_SUGGESTIONS = 3;

function certaintyOf(signals: Signals, weights: Weights): number {
  const names = Object.keys(signals) as (keyof Signals)[];
  return 1 / (1 + Math.exp(-weights.bias - sum(names, (name) => weights[name] * signals[name])));
}

/** Gives the candidates with their certainties, the likeliest first. */
export function judge(candidates: readonly Candidate[], weights: Weights = FITTED): Judged[] {
  return candidates
    .map((candidate) => ({ ...candidate, certainty: certaintyOf(candidate.signals, weights) }))
    .sort((a, b) => b.certainty - a.certainty);
}

/** Chooses the skills that are likely enough to be named without being asked for. */
export function worthSuggesting(judged: readonly Judged[], threshold = CERTAINTY_TO_SPEAK): Judged[] {
  if ((judged[0]?.certainty ?? 0) < threshold) return [];
  return judged.filter(({ certainty }) => certainty >= SHARE_FOR_FURTHER_SKILLS * threshold).slice(0, MAX_SUGGESTIONS);
}
