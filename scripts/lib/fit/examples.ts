import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openWorkspace, parsedSkills } from '../../../src/authoring/workspace.js';
import { memoized } from '../../../src/base/collections.js';
import { buildCatalog, type FoundSkill } from '../../../src/indexes/catalog.js';
import { createMatchIndex } from '../../../src/routing/build-match-index.js';
import { type Candidate, candidatesFor } from '../../../src/routing/certainty/signals.js';
import type { MatchIndex } from '../../../src/routing/types.js';

/** A labelled prompt, with the skills that the ranking finds for it. */
export interface Example {
  /** One of these skills clearly helps. */
  readonly needed: readonly string[];
  /** These skills are not wrong to name. */
  readonly tolerable: readonly string[];
  readonly candidates: readonly Candidate[];
  /** How much the example counts in the fit. */
  readonly weight: number;
}

export interface TypedExample extends Example {
  readonly conversation: string;
  /** The categories that the prompt's project would install. */
  readonly stack: string;
}

export type ExampleSets = Record<'typed' | 'typedWithoutTriggers' | 'typedAmongFew', TypedExample[]> &
  Record<'tuning' | 'golang' | 'heldOut' | 'dotnet', Example[]>;

interface TypedRow {
  readonly prompt: string;
  readonly categories: string[];
  readonly skills: string[];
  readonly tolerable: string[];
  readonly conversation: string;
}

interface AuthoredRow {
  readonly prompt: string;
  readonly skill?: string;
  readonly should_match?: boolean;
  readonly skills?: string[];
}

type Skill = FoundSkill & { readonly body: string };

/** Requests that a skill's authors wrote are many and alike, so each counts for little beside a prompt that was typed. */
const WEIGHTS = { typed: 1, typedVariant: 0.5, standard: 0.15, golang: 0.075 };
const ONE_SKILL_IN = 4;

export function byteOfHash(text: string, position = 0): number {
  return createHash('sha256').update(text).digest()[position] as number;
}

function readRows<T>(path: string): T[] {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line) as T);
}

async function readSkills(root: string): Promise<Skill[]> {
  const workspace = await openWorkspace(root);
  const bodies = new Map(parsedSkills(workspace.skills).map(({ name, parsed }) => [name, parsed.body]));
  return workspace.catalog.skills.map((skill) => ({ ...skill, body: bodies.get(skill.name) ?? '' }));
}

function indexOf(skills: readonly Skill[]): MatchIndex {
  const bodies = new Map(skills.map(({ name, body }) => [name, body]));
  return createMatchIndex('', buildCatalog(skills, new Map()), (name) => ({
    scope: 'repo',
    frontmatter: {},
    markdown: bodies.get(name) ?? '',
  }));
}

function withoutTriggers(skill: Skill): Skill {
  return { ...skill, info: { ...skill.info, triggers: { ...skill.info.triggers, keywords: [], files: [] } } };
}

/** `skillsFor` gives the skills that a row is tried against. The rows take turns with the values of `part`. */
function typedExamples(
  rows: readonly TypedRow[],
  weight: number,
  skillsFor: (categories: readonly string[], part: number) => Skill[],
): TypedExample[] {
  const indexFor = memoized((key: string) => indexOf(skillsFor(...(JSON.parse(key) as [string[], number]))));
  return rows.map(({ prompt, categories, skills, tolerable, conversation }, position) => {
    const index = indexFor(JSON.stringify([categories, position % ONE_SKILL_IN]));
    const needed = skills.filter((name) => index.skills.some((skill) => skill.name === name));
    const candidates = candidatesFor(index, prompt);
    return { needed, tolerable, candidates, weight, conversation, stack: categories.join() };
  });
}

function authoredExamples(rows: readonly AuthoredRow[], skills: readonly Skill[], weight: number): Example[] {
  const index = indexOf(skills);
  return rows
    .map(({ prompt, skill, should_match, skills = [] }) => ({
      prompt,
      needed: skill && should_match ? [skill] : skills,
    }))
    .filter(({ needed }) => needed.length > 0)
    .map(({ prompt, needed }) => ({ needed, tolerable: [], candidates: candidatesFor(index, prompt), weight }));
}

/** Reads the public data in `shared`, which `CONTRIBUTING.md` describes. */
export async function readExamples(shared: string): Promise<ExampleSets> {
  const skillsIn = (folder: string): Promise<Skill[]> => readSkills(join(shared, folder));
  const standard = await skillsIn('registries/standard-2026-07');
  const plugins = await skillsIn('registries/plugins');
  const installed = (categories: readonly string[]): Skill[] =>
    standard.filter(({ category }) => categories.includes(category));
  const typed = readRows<TypedRow>(join(shared, 'routing/typed.jsonl'));
  const requests = readRows<AuthoredRow>(join(shared, 'routing/prompts.jsonl'));
  const half = (parity: number): AuthoredRow[] =>
    requests.filter(({ skill = '' }) => byteOfHash(skill, 1) % 2 === parity);
  const besidePlugins = async (set: string, weight: number): Promise<Example[]> =>
    authoredExamples(
      readRows(join(shared, 'routing', set, 'prompts.jsonl')),
      [...(await skillsIn(`routing/${set}`)), ...plugins],
      weight,
    );
  return {
    typed: typedExamples(typed, WEIGHTS.typed, installed),
    // Most third-party skills have no triggers, and most projects have few skills. The labels hold for both cases.
    typedWithoutTriggers: typedExamples(typed, WEIGHTS.typedVariant, (categories) =>
      installed(categories).map(withoutTriggers),
    ),
    typedAmongFew: typedExamples(typed, WEIGHTS.typedVariant, (categories, part) =>
      installed(categories).filter((_, position) => position % ONE_SKILL_IN === part),
    ),
    tuning: authoredExamples(half(0), standard, WEIGHTS.standard),
    golang: await besidePlugins('golang', WEIGHTS.golang),
    heldOut: authoredExamples(half(1), standard, 0),
    dotnet: await besidePlugins('dotnet', 0),
  };
}
