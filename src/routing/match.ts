import { resolve } from 'node:path';
import { compare } from '../base/collections.js';
import { matchesGlob } from '../base/glob.js';
import { leavesRoot, nameOf, portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { applies, gateFailure } from '../loader/availability.js';
import type { Scope } from '../loader/types.js';
import type { MatchableSkill, MatchIndex } from './match-index.js';
import { rank } from './rank.js';

export interface MatchQuery {
  /** What the user asked for. */
  readonly prompt?: string;
  /** Absolute, or relative to the working folder. They need not exist. */
  readonly files?: readonly string[];
  /** Leaves out skills whose `applies_to_tasks` names other tasks only. */
  readonly task?: string;
  /** Likewise for `applies_to_languages`. */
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
  /** Comparable only within one answer. */
  readonly score: number;
  readonly reasons: readonly string[];
  /** `foundation`: only because a skill that matches a file builds on it. */
  readonly kind: 'direct' | 'foundation';
  readonly description: string;
  readonly scope: Scope;
  readonly tier: 'always' | 'deferred';
  /** An estimate. */
  readonly tokens: number;
}

const SCORES = { specific: 1, broad: 0.8, routed: 0.1, foundation: 0.01 };

function isAdmitted({ gates, applicability }: MatchableSkill, { task, languages }: MatchQuery): boolean {
  const asked = applicability && {
    tasks: task ? applicability.tasks : [],
    languages: languages?.length ? applicability.languages : [],
  };
  return (!asked || applies(asked, { task, languages })) && !gateFailure(gates, { env: process.env });
}

/** Of a file outside the project, only the name can match. */
function projectPath(root: string, from: string, file: string): string {
  const absolute = resolve(from, file.replaceAll('\\', '/'));
  const path = portablePath(root, absolute);
  const real = leavesRoot(path) ? portablePath(root, realPath(absolute)) : path;
  return leavesRoot(real) ? nameOf(real) : real;
}

/** File Match, as the indexes have it. A base skill's broad globs also need the router to lead to its category. */
function fileMatches(
  { skills, routes }: MatchIndex,
  path: string,
): { skill: MatchableSkill; score: number; reason: string }[] {
  const routed = new Set(
    routes
      .filter(([, patterns]) => patterns.some((pattern) => matchesGlob(pattern, path)))
      .map(([category]) => category),
  );
  const unrouted = new Set(routes.filter(([, patterns]) => patterns.length === 0).map(([category]) => category));
  return skills.flatMap((skill) => {
    const isBroad = (glob: string): boolean => skill.broadGlobs?.includes(glob) ?? false;
    const reached = routed.size === 0 || routed.has(skill.category) || unrouted.has(skill.category);
    const hits = skill.globs?.filter((glob) => matchesGlob(glob, path)) ?? [];
    const glob = hits.find((hit) => !isBroad(hit)) ?? (reached ? hits[0] : undefined);
    if (glob === undefined || skill.exclude?.some((excluded) => matchesGlob(excluded, path))) return [];
    return {
      skill,
      score: (isBroad(glob) ? SCORES.broad : SCORES.specific) + (routed.has(skill.category) ? SCORES.routed : 0),
      reason: `${path} matches ${glob}`,
    };
  });
}

/** Which skills apply, best first, and why. `from` is the folder that relative files start from. */
export function matchSkills(library: MatchIndex, query: MatchQuery, from: string = library.root): Match[] {
  const { skills } = library;
  const admits = (skill: MatchableSkill | undefined): skill is MatchableSkill =>
    skill !== undefined && isAdmitted(skill, query);
  const found = new Map<MatchableSkill, { score: number; reasons: string[]; kind: Match['kind'] }>();
  const note = (skill: MatchableSkill, score: number, reason: string, kind: Match['kind']): void => {
    const entry = found.get(skill) ?? { score: 0, reasons: [], kind };
    found.set(skill, entry);
    if (entry.kind !== kind) return;
    // Many files of one kind are no more evidence than one.
    entry.score = reason.startsWith('the request') ? entry.score + score : Math.max(entry.score, score);
    if (!entry.reasons.includes(reason) && (entry.reasons.length < 5 || reason.startsWith('the request')))
      entry.reasons.push(reason);
  };

  const byFile = (query.files ?? [])
    .flatMap((file) => fileMatches(library, projectPath(library.root, from, file)))
    .filter(({ skill }) => admits(skill));
  for (const { skill, score, reason } of byFile) note(skill, score, reason, 'direct');
  const ranked = query.prompt ? rank(library.index, query.prompt, (document) => admits(skills[document])) : [];
  for (const { document, score, words } of ranked.slice(0, query.limit ?? 5))
    note(skills[document] as MatchableSkill, score, `the request mentions ${words.join(', ')}`, 'direct');
  for (const { skill } of byFile) {
    for (const foundation of (skill.foundations ?? [])
      .map((name) => skills.find((other) => other.name === name))
      .filter(admits)) {
      note(foundation, SCORES.foundation, `${skill.name} builds on it`, 'foundation');
    }
  }

  let room = query.budget ?? Infinity;
  return [...found]
    .sort(([a, one], [b, other]) => other.score - one.score || compare(a.name, b.name))
    .filter(([{ tokens }]) => {
      const fits = tokens <= room;
      if (fits) room -= tokens;
      return fits;
    })
    .map(([{ name, category, path, description, scope, tier, tokens }, { score, reasons, kind }]) => ({
      name,
      category,
      path,
      score: Math.round(score * 1000) / 1000,
      reasons,
      kind,
      description,
      scope,
      tier,
      tokens,
    }));
}
