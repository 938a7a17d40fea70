import { resolve } from 'node:path';
import { compare, groupBy, unique } from '../base/collections.js';
import { matchesGlob } from '../base/glob.js';
import { leavesRoot, nameOf, portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { applies, gateFailure } from '../loader/availability.js';
import type { Scope } from '../loader/types.js';
import { rank, strongestWords } from './rank.js';
import type { MatchableSkill, MatchIndex } from './types.js';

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
  readonly reasons: readonly string[];
  /** A `foundation` is included only because a skill that matches a file builds on it. */
  readonly kind: 'direct' | 'foundation';
  readonly description: string;
  readonly scope: Scope;
  readonly tier: 'always' | 'deferred';
  /** The estimated size of its `SKILL.md`. */
  readonly tokens: number;
}

/** Why a skill matches. */
type Reason =
  | { readonly kind: 'file'; readonly path: string; readonly glob: string }
  | { readonly kind: 'request'; readonly words: readonly string[] }
  | { readonly kind: 'foundation'; readonly dependent: string };

interface Hit {
  readonly skill: MatchableSkill;
  readonly score: number;
  readonly reason: Reason;
}

const SCORES = { specificGlob: 1, broadGlob: 0.8, routedCategory: 0.1, foundation: 0.01 };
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

/** The path that globs are matched against. For a file outside the project, that is only the file's name. */
export function pathInProject(root: string, workingFolder: string, file: string): string {
  const absolute = resolve(workingFolder, file.replaceAll('\\', '/'));
  const path = portablePath(root, absolute);
  const resolved = leavesRoot(path) ? portablePath(root, realPath(absolute)) : path;
  return leavesRoot(resolved) ? nameOf(resolved) : resolved;
}

/** The categories to which the router leads a file. */
export function routedCategories({ routes }: MatchIndex, path: string): string[] {
  return routes
    .filter(({ patterns }) => patterns.some((pattern) => matchesGlob(pattern, path)))
    .map(({ category }) => category);
}

/**
 * Applies the indexes' File Match tables. A base skill's broad globs count only if an agent would open its category.
 */
function fileHits(index: MatchIndex, path: string): Hit[] {
  const routed = new Set(routedCategories(index, path));
  const withoutPatterns = new Set(
    index.routes.filter(({ patterns }) => patterns.length === 0).map(({ category }) => category),
  );
  return index.skills.flatMap((skill): Hit[] => {
    const matching = skill.globs?.filter((glob) => matchesGlob(glob, path)) ?? [];
    const specificGlob = matching.find((glob) => !skill.broadGlobs?.includes(glob));
    const isCategoryOpened = routed.size === 0 || routed.has(skill.category) || withoutPatterns.has(skill.category);
    const glob = specificGlob ?? (isCategoryOpened ? matching[0] : undefined);
    if (glob === undefined || skill.exclude?.some((excluded) => matchesGlob(excluded, path))) return [];
    const globScore = specificGlob === undefined ? SCORES.broadGlob : SCORES.specificGlob;
    const bonus = routed.has(skill.category) ? SCORES.routedCategory : 0;
    return [{ skill, score: globScore + bonus, reason: { kind: 'file', path, glob } }];
  });
}

function requestHits({ skills, searchIndex }: MatchIndex, query: MatchQuery): Hit[] {
  if (!query.prompt) return [];
  const skillAt = (document: number): MatchableSkill => skills[document] as MatchableSkill;
  return rank(searchIndex, query.prompt, (document) => isEligible(skillAt(document), query))
    .slice(0, query.limit ?? DEFAULT_LIMIT)
    .map(({ document, score, evidence }) => ({
      skill: skillAt(document),
      score,
      reason: { kind: 'request', words: strongestWords(evidence) },
    }));
}

function foundationHits({ skills }: MatchIndex, dependent: MatchableSkill): Hit[] {
  return (dependent.foundations ?? [])
    .flatMap((name) => skills.find((skill) => skill.name === name) ?? [])
    .map((skill) => ({ skill, score: SCORES.foundation, reason: { kind: 'foundation', dependent: dependent.name } }));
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
  return { name, category, path, score, reasons, kind, description, scope, tier, tokens };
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
    .flatMap((file) => fileHits(index, pathInProject(index.root, workingFolder, file)))
    .filter(({ skill }) => isEligible(skill, query));
  const direct = [...byFile, ...requestHits(index, query)];
  const directSkills = new Set(direct.map(({ skill }) => skill));
  const foundations = byFile
    .flatMap(({ skill }) => foundationHits(index, skill))
    .filter(({ skill }) => !directSkills.has(skill) && isEligible(skill, query));

  const hitsBySkill = groupBy([...direct, ...foundations], ({ skill }) => skill);
  const matches = Array.from(hitsBySkill, ([skill, hits]) => toMatch(skill, hits));
  matches.sort((a, b) => b.score - a.score || compare(a.name, b.name));
  return withinBudget(matches, query.budget ?? Infinity).map((match) => ({
    ...match,
    score: Math.round(match.score * 1000) / 1000,
  }));
}
