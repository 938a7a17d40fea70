import { compare, groupBy, memoized, unique, uniqueBy } from '../base/collections.js';
import { reachesInto } from '../model/file-scope.js';
import { applies, gateFailure } from '../scopes/availability.js';
import type { Scope } from '../scopes/types.js';
import { type Judged, judge, worthSuggesting } from './certainty/certainty.js';
import { candidatesFor } from './certainty/signals.js';
import { appliesTo, fileHits, foundationHits, pathInProject } from './file-hits.js';
import { type Ranked, rank, strongestWords } from './rank.js';
import type { Hit, MatchableSkill, MatchIndex, Reason } from './types.js';

export interface MatchQuery {
  /** What the user asked for. */
  readonly prompt?: string;
  /** The paths are absolute, or relative to the working folder. The files need not exist. */
  readonly files?: readonly string[];
  /** Leaves out skills whose `applies_to_tasks` names other tasks only. */
  readonly task?: string;
  /** Leaves out skills whose `applies_to_languages` names other languages only. */
  readonly languages?: readonly string[];
  /** The most estimated tokens that the matched skills may hold together. */
  readonly budget?: number;
  /** The most skills to give for the prompt. The default is 5. */
  readonly limit?: number;
}

export interface Match {
  readonly name: string;
  readonly category: string;
  readonly path: string;
  /** Scores can be compared only within one answer. */
  readonly score: number;
  /** For a skill that the request matches, the estimated probability that it is right for the request. */
  readonly certainty?: number;
  readonly reasons: readonly string[];
  /** A `foundation` is included only because a skill that matches a file builds on it. */
  readonly kind: 'direct' | 'foundation';
  readonly description: string;
  readonly scope: Scope;
  readonly tier: 'always' | 'deferred';
  /** The estimated size of its `SKILL.md`. */
  readonly tokens: number;
}

const DEFAULT_LIMIT = 5;
/** The request is always named as a reason, even beyond this number. */
const MAX_REASONS = 5;

function describeReason(reason: Reason): string {
  switch (reason.kind) {
    case 'file':
      return `${reason.path} matches ${reason.glob}`;
    case 'request':
      return `the request mentions ${reason.words.join(', ')}`;
    case 'foundation':
      return `${reason.dependent} builds on it`;
  }
}

/** A skill's tasks and languages restrict it only if the query names a task or languages. Its gates always do. */
function isEligible({ gates, applicability }: MatchableSkill, { task, languages }: MatchQuery): boolean {
  const restrictions = {
    tasks: task ? (applicability?.tasks ?? []) : [],
    languages: languages?.length ? (applicability?.languages ?? []) : [],
  };
  return applies(restrictions, { task, languages }) && !gateFailure(gates, { env: process.env });
}

/**
 * Says which skills may answer a prompt. One that is limited to some paths must apply to one of the query's files, or
 * else to something in the working folder.
 */
function eligibilityFor(
  { root, skills }: MatchIndex,
  query: MatchQuery,
  workingFolder: string,
): (document: number) => boolean {
  const paths = (query.files ?? []).map((file) => pathInProject(root, workingFolder, file));
  const folder = pathInProject(root, workingFolder, '.');
  const isWithinReach = (skill: MatchableSkill): boolean =>
    paths.length > 0
      ? paths.some((path) => appliesTo(skill, path))
      : !folder || !skill.within || reachesInto(skill.within, folder);
  return (document) => {
    const skill = skills[document] as MatchableSkill;
    return isEligible(skill, query) && isWithinReach(skill);
  };
}

function hitOfRequest(skill: MatchableSkill, { score, evidence }: Ranked, certainty = 0): Hit {
  return { skill, score, reason: { kind: 'request', words: strongestWords(evidence), certainty } };
}

/** The best-ranked skills for the prompt. The hook's first suggestion is added last, if the limit leaves room. */
function requestHits(index: MatchIndex, query: MatchQuery, workingFolder: string): Hit[] {
  if (!query.prompt) return [];
  const mayAnswer = eligibilityFor(index, query, workingFolder);
  // Most prompts are nothing but the person's own words, and are then ranked only once.
  const rankText = memoized((text: string) => rank(index.searchIndex, text, mayAnswer));
  const judged = judge(candidatesFor(index, query.prompt, rankText));
  const certainties = new Map(judged.map(({ document, certainty }) => [document, certainty]));
  const ranking = [...rankText(query.prompt).fitting, ...worthSuggesting(judged).slice(0, 1)];
  return uniqueBy(ranking, ({ document }) => document)
    .slice(0, query.limit ?? DEFAULT_LIMIT)
    .map((ranked) =>
      hitOfRequest(index.skills[ranked.document] as MatchableSkill, ranked, certainties.get(ranked.document)),
    );
}

/**
 * Combines all the hits of one skill. Many matching files are no more evidence than one, but the request adds to them.
 */
function toMatch(skill: MatchableSkill, hits: readonly Hit[]): Match {
  const { name, category, path, description, scope, tier, tokens } = skill;
  const requestHit = hits.find(({ reason }) => reason.kind === 'request');
  const otherHits = hits.filter((hit) => hit !== requestHit);
  const score = otherHits.reduce((best, hit) => Math.max(best, hit.score), 0) + (requestHit?.score ?? 0);
  const reasons = unique(otherHits.map(({ reason }) => describeReason(reason))).slice(0, MAX_REASONS);
  if (requestHit) reasons.push(describeReason(requestHit.reason));
  const kind = hits.every(({ reason }) => reason.kind === 'foundation') ? 'foundation' : 'direct';
  const certainty = requestHit?.reason.kind === 'request' && {
    certainty: Math.round(100 * requestHit.reason.certainty) / 100,
  };
  return { name, category, path, score, ...certainty, reasons, kind, description, scope, tier, tokens };
}

/** A match that does not fit is skipped, so that smaller ones after it can still use the room. */
function withinBudget(matches: readonly Match[], budget: number): Match[] {
  const kept: Match[] = [];
  let remaining = budget;
  for (const match of matches) {
    if (match.tokens > remaining) continue;
    remaining -= match.tokens;
    kept.push(match);
  }
  return kept;
}

/** Says which skills apply and why, with the best first. Relative paths start from `workingFolder`. */
export function matchSkills(index: MatchIndex, query: MatchQuery, workingFolder: string = index.root): Match[] {
  const byFile = (query.files ?? [])
    .map((file) => pathInProject(index.root, workingFolder, file))
    .flatMap((path) => fileHits(index, path).map((hit) => ({ ...hit, path })))
    .filter(({ skill }) => isEligible(skill, query));
  const direct = [...byFile, ...requestHits(index, query, workingFolder)];
  const directSkills = new Set(direct.map(({ skill }) => skill));
  const foundations = byFile
    .flatMap(({ skill, path }) => foundationHits(index, skill, path))
    .filter(({ skill }) => !directSkills.has(skill) && isEligible(skill, query));

  const hitsBySkill = groupBy([...direct, ...foundations], ({ skill }) => skill);
  const matches = Array.from(hitsBySkill, ([skill, hits]) => toMatch(skill, hits));
  matches.sort((a, b) => b.score - a.score || compare(a.name, b.name));
  return withinBudget(matches, query.budget ?? Infinity).map((match) => ({
    ...match,
    score: Math.round(match.score * 1000) / 1000,
  }));
}

/** The skills that are likely enough to fit a prompt for the hook to name them, with the likeliest first. */
export function suggestSkills(index: MatchIndex, prompt: string, workingFolder: string): Judged[] {
  const mayAnswer = eligibilityFor(index, {}, workingFolder);
  return worthSuggesting(judge(candidatesFor(index, prompt, (text) => rank(index.searchIndex, text, mayAnswer))));
}
