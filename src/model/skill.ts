import { valueAt } from '../base/collections.js';
import { decode, encodingOf, hasByteOrderMark } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { estimateTokens, oneLine, shorten, toLf } from '../base/text.js';
import { type FrontMatter, fieldOf, readFrontMatter } from './front-matter.js';
import { type Needs, readNeeds } from './needs.js';
import { readTriggers, splitDescription, type Triggers } from './triggers.js';

export const SKILL_FILE = 'SKILL.md';
export const LONGEST_DESCRIPTION = 1024;

/** What a `SKILL.md` says about itself, as plain data. */
export interface SkillInfo {
  /** As written. The installed name comes from the folder. */
  readonly declaredName?: string;
  /** On one line, and without a triggers suffix. */
  readonly description: string;
  /** The length of the description as an agent lists it. */
  readonly listedLength: number;
  readonly triggers: Triggers;
  /** 0 for P0. */
  readonly priority?: number;
  readonly category?: string;
  readonly needs?: Needs;
  readonly tokens: number;
  /** Why an agent would drop the skill, its name aside. */
  readonly flaws: readonly string[];
  /** A value holds "---", where Claude Code ends the front matter. The skill loads, but without its description. */
  readonly innerDashes?: boolean;
}

export interface ParsedSkill {
  readonly info: SkillInfo;
  readonly frontMatter: FrontMatter;
  readonly text: string;
  readonly body: string;
}

/** The first paragraph of prose, else the title. */
function describeFromBody(body: string): string {
  const start = toLf(body.slice(0, 16_384)).replace(/^(```|~~~)[\s\S]*?^\1|<!--[\s\S]*?-->/gm, '');
  const prose = start
    .replace(/^#.*$/gm, '')
    .split(/\n\s*\n/)
    .find((paragraph) => /^\s*(> *)?[*_]*[\p{L}\p{N}]/u.test(paragraph));
  return shorten(oneLine(prose?.replace(/^\s*>/gm, '') ?? /^#+(.*)/m.exec(start)?.[1] ?? ''), 300);
}

function textOf(value: unknown): string {
  if (typeof value !== 'object') return oneLine(String(value ?? ''));
  // "description: [Draft] ..." and "description:\n  Use when: ..." are valid YAML, but not strings.
  const parts = Array.isArray(value)
    ? value.map(textOf)
    : Object.entries(value ?? {}).map(([key, item]) => `${key}: ${textOf(item)}`);
  return parts.join(', ');
}

/** The whole description, with any triggers suffix. */
export function fullDescriptionOf(data: Record<string, unknown>, body: string): string {
  const description = textOf(fieldOf(data, 'description')) || describeFromBody(body);
  if (!description) throw new SkillsError('schema', 'there is no description, and no text to take one from');
  return description;
}

/** What front matter and a body that have been read already say. */
export function describeSkill(
  data: Record<string, unknown>,
  body: string,
  tokens: number,
  flaws: readonly string[] = [],
): SkillInfo {
  const fullDescription = fullDescriptionOf(data, body);
  const metadata = fieldOf(data, 'metadata');
  const category = valueAt(metadata, 'category');
  const priority = /^#{1,6}[ *_]{1,8}Priority[ *_:]{1,8}P(\d)/im.exec(body)?.[1];
  return {
    declaredName: typeof data.name === 'string' ? data.name : undefined,
    description: splitDescription(fullDescription).prose,
    listedLength: Math.min(fullDescription.length, LONGEST_DESCRIPTION),
    triggers: readTriggers(data, fullDescription),
    priority: priority === undefined ? undefined : Number(priority),
    category: typeof category === 'string' ? category : undefined,
    needs: readNeeds(valueAt(metadata, 'needs')),
    tokens,
    flaws,
    innerDashes:
      [data.name, data.description].some((value) => typeof value === 'string' && value.includes('---')) || undefined,
  };
}

/** The one parser of `SKILL.md`. It throws a `SkillsError` for a file that cannot be understood. */
export function parseSkill(bytes: Buffer): ParsedSkill {
  const encoding = encodingOf(bytes);
  const text = decode(bytes);
  // UTF-16 without a byte order mark decodes to a NUL beside every letter, which would hide the front matter.
  if (text.slice(0, 2).includes('\0'))
    throw new SkillsError('schema', 'it is not text, or it is UTF-16 without a byte order mark', 'save it as UTF-8.');
  const frontMatter = readFrontMatter(text);
  const { data } = frontMatter;
  const flaws = [...frontMatter.flaws];
  if (encoding !== 'utf-8') flaws.push(`${encoding} text`);
  else if (hasByteOrderMark(bytes)) flaws.push('a byte order mark');
  if (typeof data.description !== 'string' || !data.description.trim()) {
    if (frontMatter.bodyStart > 0) flaws.push('no plain description');
  } else if (data.description.length > LONGEST_DESCRIPTION) flaws.push('a description over 1,024 characters');
  const body = text.slice(frontMatter.bodyStart);
  return { info: describeSkill(data, body, estimateTokens(toLf(text)), flaws), frontMatter, text, body };
}

/** Everything that keeps a skill from loading everywhere under a name. */
export function flawsOf(info: SkillInfo, name: string): string[] {
  const misnamed = info.declaredName !== name && !info.flaws.includes('no front matter');
  return misnamed ? [...info.flaws, 'a name that differs from its folder'] : [...info.flaws];
}

/** The estimated cost of the line `- name: description` in an agent's list of skills. */
export function listingTokens(name: string, info: SkillInfo): number {
  return Math.ceil((name.length + info.listedLength + '- : \n'.length) / 4);
}
