import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { isRecord, valueAt } from '../base/collections.js';
import { decode } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { closest } from '../base/suggest.js';
import { lineAt, parseJson } from '../base/text.js';
import { type Needs, readNeeds } from './needs.js';
import { stringList } from './triggers.js';

export const METADATA_FILE = 'metadata.json';

export interface CategoryRelease {
  readonly version?: string;
  readonly lastUpdated?: string;
  readonly tagPrefix?: string;
}

/** A registry's `metadata.json`. A routing key that is absent is derived from the skills. */
export interface Metadata {
  readonly fileRouting?: ReadonlyMap<string, readonly string[]>;
  readonly broadGlobs?: readonly string[];
  readonly baseSkills?: ReadonlyMap<string, string>;
  readonly foundations: ReadonlyMap<string, readonly string[]>;
  readonly releases: ReadonlyMap<string, CategoryRelease>;
  /** By category, or by `category/skill`. */
  readonly needs?: ReadonlyMap<string, Needs>;
  /** What was ignored, and why. */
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

/** JSON as people edit it: any encoding, comments and trailing commas. */
export function parseLenientJson(bytes: Buffer): unknown {
  const text = decode(bytes);
  const strict = parseJson(text);
  if (strict !== undefined) return strict;
  if (/[[{\s]{2000}/.test(text.replace(/\s+/g, ''))) throw new SkillsError('schema', 'line 1: it nests too deep');
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error) return value;
  const reason = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new SkillsError('schema', `line ${lineAt(text, error.offset)}: not valid JSON (${reason})`);
}

function text(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : undefined;
}

export function parseMetadata(bytes: Buffer): Metadata {
  const raw = parseLenientJson(bytes);
  if (!isRecord(raw)) throw new SkillsError('schema', 'it is not a JSON object');
  const problems: string[] = [];
  const data = new Map<string, unknown>();
  for (const [key, value] of Object.entries(raw)) {
    const known = closest(key.trim(), KEYS);
    if (known && known !== key) problems.push(`"${key}" is read as "${known}"`);
    if (known && (known === key || !(known in raw)) && value !== null) data.set(known, value);
  }

  function table<T>(
    key: string,
    read: (value: unknown) => T | undefined,
    rename = (name: string): string => name,
  ): Map<string, T> | undefined {
    const value = data.get(key);
    if (value !== undefined && !isRecord(value)) problems.push(`"${key}" is not a map, and is ignored`);
    if (!isRecord(value)) return undefined;
    const entries = new Map<string, T>();
    for (const [name, item] of Object.entries(value).filter(([name]) => !name.startsWith('_comment'))) {
      const parsed = read(item);
      if (parsed === undefined) problems.push(`"${key}.${name}" has the wrong shape, and is ignored`);
      else entries.set(rename(name.trim()), parsed);
    }
    return entries;
  }

  const list = (value: unknown): string[] | undefined => (isRecord(value) ? undefined : stringList(value));
  // 01/02/2026 could be either of two days.
  const date = (written: string | undefined): string | undefined => {
    const day = /^\d{4}[-/]\d\d[-/]\d\d/.exec(written ?? '')?.[0].replaceAll('/', '-');
    if (written && !day)
      problems.push(`"categories" has the date "${written}", which is ignored; write it as 2026-01-31`);
    return day;
  };
  const release = (value: unknown): CategoryRelease | undefined =>
    isRecord(value)
      ? {
          version: text(value.version),
          lastUpdated: date(text(valueAt(value, 'last_updated'))),
          tagPrefix: text(value.tag_prefix),
        }
      : undefined;
  return {
    fileRouting: table('file_routing', list, (suffix) => suffix.replace(/^(\*\*\/)?\*?\.?/, '')),
    broadGlobs: data.has('broad_globs') ? stringList(data.get('broad_globs')) : undefined,
    baseSkills: table('base_language_skills', text),
    foundations: table('foundational_composite_rules', list) ?? new Map(),
    releases: table('categories', release) ?? new Map(),
    needs: table('dependency_rules', readNeeds),
    problems,
  };
}
