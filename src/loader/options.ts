import { inspect } from 'node:util';
import { DEFERRED_FOLDER } from '../agents/table.js';
import { isRecord } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import { listOf } from '../base/text.js';
import type { MatchQuery } from '../routing/match.js';
import { SCOPES, type SearchFolder } from '../scopes/search-folders.js';
import type { ScopePaths } from '../scopes/types.js';
import type { LoaderOptions } from './types.js';

/** The commands know their project already, so they describe the folders themselves, under this private key. */
export const SEARCH_FOLDERS = Symbol('searchFolders');

export interface InternalLoaderOptions extends LoaderOptions {
  readonly [SEARCH_FOLDERS]?: () => readonly SearchFolder[];
}

/** A sync puts the skills that it defers into the second folder. */
const DEFAULT_PATHS: ScopePaths = { repo: ['.claude/skills', DEFERRED_FOLDER] };

type Expectation = readonly [description: string, test: (value: unknown) => boolean];

const isText = (value: unknown): boolean => typeof value === 'string';
const isAmount = (value: unknown): boolean => Number.isFinite(value) && (value as number) >= 0;
const AMOUNT: Expectation = ['a number of 0 or more', isAmount];
const FOLDERS: Expectation = ['a path or a list of paths', (value) => [value].flat().every(isText)];

const OPTIONS: Readonly<Record<keyof LoaderOptions, Expectation>> = {
  paths: [`an object with the keys ${listOf(SCOPES)}`, isRecord],
  skillsBasePath: ['a path', isText],
  maxMemoryBytes: AMOUNT,
  maxEntries: ['a whole number of 0 or more', (value) => isAmount(value) && Number.isSafeInteger(value)],
  ttlMs: AMOUNT,
  database: ['a path or ":memory:"', isText],
  logger: ['a function or an object', (value) => typeof value === 'function' || isRecord(value)],
  debug: ['true or false', (value) => typeof value === 'boolean'],
  env: ['an object', isRecord],
  config: ['anything', () => true],
};

const TEXTS: Expectation = ['a list of strings', (value) => Array.isArray(value) && value.every(isText)];
const TEXT: Expectation = ['a string', isText];

const QUERY_FIELDS: Readonly<Record<keyof MatchQuery, Expectation>> = {
  prompt: TEXT,
  files: TEXTS,
  task: TEXT,
  languages: TEXTS,
  budget: AMOUNT,
  limit: AMOUNT,
};

function checkKeys(given: object, expected: Readonly<Record<string, Expectation>>, noun: string): void {
  const known = Object.keys(expected);
  for (const [key, value] of Object.entries(given)) {
    if (!known.includes(key)) {
      const hint = `${didYouMean(key, known)}The ${noun}s are ${listOf(known)}.`;
      throw new SkillsError('usage', `the loader has no ${noun} "${key}"`, hint);
    }
    const [description, test] = expected[key] as Expectation;
    if (value !== undefined && value !== null && !test(value))
      throw new SkillsError(
        'usage',
        `${key} must be ${description}, not ${inspect(value)}`,
        'correct the value, or leave it out.',
      );
  }
}

/** Throws for an option or a scope that does not exist, or whose value cannot be meant. */
export function checkOptions(options: LoaderOptions): void {
  if (!isRecord(options))
    throw new SkillsError('usage', 'the loader takes an object of options', 'give a folder as `skillsBasePath`.');
  checkKeys(options, OPTIONS, 'option');
  checkKeys(options.paths ?? {}, Object.fromEntries(SCOPES.map((scope) => [scope, FOLDERS])), 'scope');
}

/** Throws for a query that would otherwise match nothing in silence, such as a bare string. */
export function checkQuery(query: MatchQuery): void {
  if (!isRecord(query)) throw new SkillsError('usage', 'match takes an object', 'give it `{ prompt, files }`.');
  checkKeys(query, QUERY_FIELDS, 'query field');
}

export function scopePathsOf({ paths, skillsBasePath }: LoaderOptions): ScopePaths {
  if (!skillsBasePath) return paths ?? DEFAULT_PATHS;
  return { ...paths, repo: [skillsBasePath, paths?.repo ?? []].flat() };
}
