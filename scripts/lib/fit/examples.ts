import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openAuthoredFolder, parsedSkills } from '../../../src/authoring/authored-folder.js';
import { memoized } from '../../../src/base/collections.js';
import { buildCatalog, type FoundSkill } from '../../../src/indexes/catalog.js';
import { type Candidate, candidatesFor } from '../../../src/routing/certainty/signals.js';
import { createMatchIndex } from '../../../src/routing/match-index/create.js';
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

export type ExampleSets = Record<
  'typed' | 'typedWithoutTriggers' | 'typedAmongFew' | 'typedAmongFewWithoutTriggers',
  TypedExample[]
> &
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
/** One skill in so many leaves a project with about 12 skills, or about 3. */
const STEPS = [4, 16];

export function byteOfHash(text: string, position = 0): number {
  return createHash('sha256').update(text).digest()[position] as number;
}

function readRows<T>(path: string): T[] {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line) as T);
}

async function readSkills(root: string): Promise<Skill[]> {
  const authoredFolder = await openAuthoredFolder(root);
  const bodies = new Map(parsedSkills(authoredFolder.skills).map(({ name, parsed }) => [name, parsed.body]));
  return authoredFolder.catalog.skills.map((skill) => ({ ...skill, body: bodies.get(skill.name) ?? '' }));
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

/** Tries each row against one in `step` of its project's skills. The rows take turns with the parts. */
function typedExamples(rows: readonly TypedRow[], skills: readonly Skill[], weight: number, step = 1): TypedExample[] {
  const indexFor = memoized((key: string) => {
    const [part, ...categories] = key.split(',');
    const installed = skills.filter(({ category }) => categories.includes(category));
    return indexOf(installed.filter((_, position) => position % step === Number(part)));
  });
  return rows.map(({ prompt, categories, skills: labelled, tolerable, conversation }, position) => {
    const stack = categories.join();
    const index = indexFor(`${position % step},${stack}`);
    const needed = labelled.filter((name) => index.skills.some((skill) => skill.name === name));
    return { needed, tolerable, candidates: candidatesFor(index, prompt), weight, conversation, stack };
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
  const untriggered = standard.map(withoutTriggers);
  const plugins = await skillsIn('registries/plugins');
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
    typed: typedExamples(typed, standard, WEIGHTS.typed),
    // Most third-party skills have no triggers, and most projects have few skills. The labels hold for both cases.
    typedWithoutTriggers: typedExamples(typed, untriggered, WEIGHTS.typedVariant),
    typedAmongFew: STEPS.flatMap((step) => typedExamples(typed, standard, WEIGHTS.typedVariant, step)),
    typedAmongFewWithoutTriggers: STEPS.flatMap((step) =>
      typedExamples(typed, untriggered, WEIGHTS.typedVariant, step),
    ),
    tuning: authoredExamples(half(0), standard, WEIGHTS.standard),
    golang: await besidePlugins('golang', WEIGHTS.golang),
    heldOut: authoredExamples(half(1), standard, 0),
    dotnet: await besidePlugins('dotnet', 0),
  };
}
