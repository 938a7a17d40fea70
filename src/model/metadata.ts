import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { isRecord } from '../base/collections.js';
import { decodeForParsing } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { closest } from '../base/suggest.js';
import { lineAt, parseJson } from '../base/text.js';
import { type DependencyRule, readNeeds } from './needs.js';
import { stringList } from './triggers.js';

export const METADATA_FILE = 'metadata.json';

export interface CategoryRelease {
  readonly version?: string;
  readonly lastUpdated?: string;
  readonly tagPrefix?: string;
  /** A few words on when the category's skills apply. */
  readonly description?: string;
}

/** A registry's `metadata.json`. A routing key that is absent is derived from the skills. */
export interface Metadata {
  /** The categories that each file suffix leads to. */
  readonly fileRouting?: ReadonlyMap<string, readonly string[]>;
  /** Globs that match so many files that only a category's base skill keeps them. */
  readonly broadGlobs?: readonly string[];
  /** The folder of each category's base skill. */
  readonly baseSkills?: ReadonlyMap<string, string>;
  /** For each foundation skill, parts of the folder names of the skills that build on it. */
  readonly foundations: ReadonlyMap<string, readonly string[]>;
  readonly releases: ReadonlyMap<string, CategoryRelease>;
  /** The dependency rules, keyed by a category or by `category/skill`. */
  readonly needs?: ReadonlyMap<string, DependencyRule>;
  /** Messages that say which parts were ignored, and why. */
  readonly problems: readonly string[];
}

export const NO_METADATA: Metadata = { foundations: new Map(), releases: new Map(), problems: [] };

const KEYS = [
  'file_routing',
  'broad_globs',
  'base_language_skills',
  'foundational_composite_rules',
  'categories',
  'dependency_rules',
];

/** Parses JSON as people edit it, with comments and trailing commas and in any encoding that `decode` reads. */
export function parseLenientJson(bytes: Buffer): unknown {
  const text = decodeForParsing(bytes, 'it', 'schema');
  const strict = parseJson(text);
  if (strict !== undefined) return strict;
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch (error) {
    // The lenient parser is recursive, so deep nesting overflows the stack.
    throw error instanceof RangeError ? new SkillsError('schema', 'line 1: it nests too deep') : error;
  }
  const [error] = errors;
  if (!error) return value;
  // The parser's code "CommaExpected" becomes "comma expected".
  const reason = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new SkillsError('schema', `line ${lineAt(text, error.offset)}: not valid JSON (${reason})`);
}

function readText(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : undefined;
}

function readList(value: unknown): string[] | undefined {
  return isRecord(value) ? undefined : stringList(value);
}

/** Only a date that starts with its year is read, because 01/02/2026 could be either of two days. */
function readDate(value: unknown, problems: string[]): string | undefined {
  const written = readText(value);
  const date = /^\d{4}[-/]\d\d[-/]\d\d/.exec(written ?? '')?.[0].replaceAll('/', '-');
  if (written && !date)
    problems.push(`"categories" has the date "${written}", which is ignored; write it as 2026-01-31`);
  return date;
}

function readRelease(value: unknown, problems: string[]): CategoryRelease | undefined {
  if (!isRecord(value)) return undefined;
  return {
    version: readText(value.version),
    lastUpdated: readDate(value.last_updated, problems),
    tagPrefix: readText(value.tag_prefix),
    description: readText(value.description ?? value.about),
  };
}

/** A route may be written as `ts`, `.ts` or a glob for that extension. */
function toBareSuffix(route: string): string {
  return route.replace(/^(\*\*\/)?\*?\.?/, '');
}

/** Gives the values of the keys that we read. A misspelt key counts too, unless the right spelling is also there. */
function readSections(json: Record<string, unknown>, problems: string[]): Map<string, unknown> {
  const sections = new Map<string, unknown>();
  for (const [written, value] of Object.entries(json)) {
    const key = closest(written.trim(), KEYS);
    if (!key) continue;
    if (key !== written) problems.push(`"${written}" is read as "${key}"`);
    if ((key === written || !(key in json)) && value !== null) sections.set(key, value);
  }
  return sections;
}

/** Reads a `metadata.json`. A part with the wrong shape is left out and named in `problems`, and the rest is used. */
export function parseMetadata(bytes: Buffer): Metadata {
  const json = parseLenientJson(bytes);
  if (!isRecord(json)) throw new SkillsError('schema', 'it is not a JSON object');
  const problems: string[] = [];
  const sections = readSections(json, problems);

  function readMap<T>(
    key: string,
    readValue: (value: unknown) => T | undefined,
    readName = (name: string): string => name,
  ): Map<string, T> | undefined {
    const section = sections.get(key);
    if (section !== undefined && !isRecord(section)) problems.push(`"${key}" is not a map, and is ignored`);
    if (!isRecord(section)) return undefined;
    const entries = new Map<string, T>();
    for (const [name, written] of Object.entries(section)) {
      if (name.startsWith('_comment')) continue;
      const value = readValue(written);
      if (value === undefined) problems.push(`"${key}.${name}" has the wrong shape, and is ignored`);
      else entries.set(readName(name.trim()), value);
    }
    return entries;
  }

  return {
    fileRouting: readMap('file_routing', readList, toBareSuffix),
    broadGlobs: sections.has('broad_globs') ? stringList(sections.get('broad_globs')) : undefined,
    baseSkills: readMap('base_language_skills', readText),
    foundations: readMap('foundational_composite_rules', readList) ?? new Map(),
    releases: readMap('categories', (value) => readRelease(value, problems)) ?? new Map(),
    needs: readMap('dependency_rules', readNeeds),
    problems,
  };
}
