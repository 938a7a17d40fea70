import { isRecord } from '../base/collections.js';
import { SkillsError } from '../base/errors.js';
import { enforceLimit, LIMITS } from '../base/limits.js';
import { parseYaml } from '../base/yaml.js';
import { repairYaml } from './lenient-yaml.js';
import { parsePlainYaml } from './plain-yaml.js';

export interface FrontMatter {
  readonly data: Record<string, unknown>;
  /** Valid YAML for `data`, with LF line ends. */
  readonly yaml: string;
  /** Comments that stood before the opening fence. */
  readonly lead: string;
  /** Where the body starts in the text. */
  readonly bodyStart: number;
  /** Why a strict reader would not take it as it stands. */
  readonly flaws: readonly string[];
}

const OPENING = /^---[ \t]*(?:\r\n?|\n|$)/;
const CLOSING = /(?<=^|[\r\n])(?:-{3,}|\.\.\.)[ \t]*(?:\r\n?|\n|$)/;

/** The length of the blank lines and HTML comments at the start. */
function leadLength(text: string): number {
  let at = 0;
  while (true) {
    at += /^\s*/.exec(text.slice(at))?.[0].length ?? 0;
    const end = text.startsWith('<!--', at) ? text.indexOf('-->', at) : -1;
    if (end === -1) return at;
    at = end + 3;
  }
}

function readMapping(source: string, flaws: string[]): { data: Record<string, unknown>; yaml: string } {
  const plain = parsePlainYaml(source);
  if (plain) return { data: plain, yaml: source };
  let yaml = source;
  let result = parseYaml(yaml);
  if (!result.ok && !result.unsafe) {
    flaws.push('invalid YAML');
    yaml = repairYaml(source);
    result = parseYaml(yaml);
  }
  if (!result.ok) {
    const what = result.unsafe ? result.reason : `is not valid YAML (${result.reason})`;
    throw new SkillsError(
      result.unsafe ? 'unsafe_yaml' : 'schema',
      `line ${result.line + 1}: the front matter ${what}`,
    );
  }
  const data = result.value ?? {};
  if (!isRecord(data)) throw new SkillsError('schema', 'the front matter is not a map of keys to values');
  return { data, yaml };
}

/** Reads the front matter of a Markdown file as people write it. */
export function readFrontMatter(text: string): FrontMatter {
  const start = leadLength(text.slice(0, LIMITS.frontMatter.max));
  const opening = OPENING.exec(text.slice(start))?.[0];
  if (opening === undefined) return { data: {}, yaml: '', lead: '', bodyStart: 0, flaws: ['no front matter'] };
  const from = start + opening.length;
  const window = text.slice(from, from + LIMITS.frontMatter.max + 64);
  const closing = CLOSING.exec(window);
  if (!closing) {
    const limit = window.length > LIMITS.frontMatter.max ? ` within the limit of ${LIMITS.frontMatter.text}` : '';
    throw new SkillsError('frontmatter_unterminated', `the front matter has no closing ---${limit}`);
  }
  const source = window.slice(0, closing.index);
  enforceLimit('frontMatter', Buffer.byteLength(source), 'the file');
  const flaws = start > 0 ? ['text before the front matter'] : [];
  if (![opening, closing[0]].every((fence) => /^---(\r?\n)?$/.test(fence))) flaws.push('an irregular --- line');
  return {
    ...readMapping(source.replace(/\r\n?/g, '\n'), flaws),
    lead: text.slice(0, start).trim(),
    bodyStart: from + closing.index + closing[0].length,
    flaws,
  };
}

/** A field's value, whatever the letter case of its key. */
export function fieldOf(data: Record<string, unknown>, key: string): unknown {
  if (data[key] !== undefined && data[key] !== null) return data[key];
  for (const name in data)
    if (name.length === key.length && name.toLowerCase() === key && data[name] !== null) return data[name];
  return undefined;
}
