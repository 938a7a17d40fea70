import { isCollection, isScalar, isSeq } from 'yaml';
import { unique } from '../../base/collections.js';
import { parseYaml, quotedYamlString, yamlString } from '../../base/yaml.js';
import { splitAtCommas } from './lists.js';
import { foldLines, withoutEnclosingQuotes } from './written-text.js';

// Much published front matter is not valid YAML, most often because a value lacks its quotes. This file recovers what
// the author meant. It descends to the smallest entry that is invalid, and quotes that entry's value as it is written.

/** Anything nested deeper than this is kept as text, which bounds the work that a hostile file can cause. */
const MAX_DEPTH = 8;
const MAX_ANCHORS = 20;
/** The values of these keys are text, even where they look like a list or a map. */
const TEXT_KEYS = /^(name|description|argument-hint)$/i;
/** Where one of these keys is indented below a finished value, the indentation is a slip. */
const WELL_KNOWN_KEYS =
  /^(name|description|license|compatibility|metadata|allowed-tools|argument-hint|disable-model-invocation|user-invocable|tools|model)$/;

/** A key ends at a colon and a space. A key of one word may lack the space, unless it starts a URL or a Windows path. */
const KEY = /^(?:(["'])(.+?)\1 ?:|([\p{L}\p{N}_$<][^:#"`]{0,99}?) ?:(?=\s|$)|([a-z][\w-]*):(?![/\\:]))/iu;
const DASH = /^-(?=\s|$)/;
const BLOCK_SCALAR_HEADER = /^[>|][+-]?(\s+#.*)?$/;
const ONLY_ANCHOR_OR_COMMENT = /^(&\S+)?\s*(#\s.*)?$/;
const COMMENT_AFTER_CLOSING_MARK = /(?<=["'\]}])\s+#\s[^"'\]}\n]*$/;

/** An entry of a map or an item of a list, with all of its lines. */
interface Entry {
  /** A list item has no key, and neither has the text before a map's first key. */
  readonly key: string | undefined;
  /** The key with its colon, or the dash. */
  readonly marker: string;
  /** What follows the marker on the first line. */
  readonly inlineValue: string;
  readonly lines: string[];
}

interface Context {
  /** The anchors of the whole text, to which an alias in any entry may refer. */
  readonly anchors: readonly string[];
  readonly depth: number;
}

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

/** The indentation in spaces. A tab counts as two. */
function spacesOf(line: string): string {
  return indentOf(line).replaceAll('\t', '  ');
}

function isContent(line: string): boolean {
  return !/^\s*(#|$)/.test(line);
}

function entryStartedBy(line: string): Entry | undefined {
  const text = line.trim();
  const match = DASH.exec(text) ?? KEY.exec(text);
  if (!match) return undefined;
  const [marker, , quotedKey, plainKey, keyWithoutSpace] = match;
  const key = quotedKey ?? plainKey ?? keyWithoutSpace;
  return { key, marker, inlineValue: text.slice(marker.length).trim(), lines: [line] };
}

/** Whether lines are one valid entry by themselves. */
function isValid(lines: readonly string[], { anchors }: Context): boolean {
  const text = `${lines.join('\n')}\n`;
  // An alias is valid only after its anchor. Without the alias's star, the entry has the same shape and needs none.
  const standalone = anchors.reduce((rest, anchor) => rest.replaceAll(`*${anchor}`, anchor), text);
  const result = parseYaml(standalone);
  return result.ok && isCollection(result.document.contents) && result.document.contents.items.length === 1;
}

/** How many more `<example>` tags an entry opens than it closes. Claude Code's sub-agents have them in descriptions. */
function openedExamples({ lines }: Entry): number {
  const text = lines.join('\n');
  return text.split('<example>').length - text.split('</example>').length;
}

/** Whether an entry that follows the description is a sentence of it, as "Use when: ..." or "Examples:" may be. */
function looksLikeProse(entry: Entry, followsSoundText: boolean, context: Context): boolean {
  const { key = '', lines } = entry;
  if (key.includes(' ')) return !followsSoundText || !isValid(lines, context);
  return /^\p{Lu}/u.test(key) && lines.slice(1).some((line) => /^[^\s#-]/.test(line));
}

/** Joins to the description the unindented lines that continue it, although they look like entries. */
function joinDescription(entries: readonly Entry[], context: Context): readonly Entry[] {
  const start = entries.findIndex(({ key }) => key === 'description');
  const description = entries[start];
  if (!description) return entries;
  const hasText = !/^[>|]?[+-]?$/.test(description.inlineValue) || description.lines.slice(1).some(isContent);
  const isSound = hasText && isValid(description.lines, context);
  let openExamples = openedExamples(description);
  let end = start + 1;
  for (const next of entries.slice(end)) {
    if (WELL_KNOWN_KEYS.test(next.key ?? '')) break;
    if (openExamples <= 0 && !looksLikeProse(next, isSound && end === start + 1, context)) break;
    openExamples += openedExamples(next);
    end++;
  }
  const joined = { ...description, lines: entries.slice(start, end).flatMap(({ lines }) => lines) };
  return entries.toSpliced(start, end - start, joined);
}

/** Splits the lines of a map or a list into its entries, which start at the indentation of the first one. */
function splitEntries(lines: readonly string[], indent: string, context: Context): Entry[] {
  const isList = DASH.test(lines.find(isContent)?.trim() ?? '');
  let current: Entry = { key: undefined, marker: '', inlineValue: '', lines: [] };
  const entries = [current];
  const startsEntry = (next: Entry, line: string): boolean => {
    if (isList !== (next.marker === '-')) return false;
    if (spacesOf(line).length <= indent.length) return true;
    const followsFinishedValue = /^[^>|&#[{"']/.test(current.inlineValue) && current.lines.length === 1;
    return context.depth === 0 && followsFinishedValue && WELL_KNOWN_KEYS.test(next.key ?? '');
  };
  for (const line of lines) {
    const next = entryStartedBy(line);
    if (next && startsEntry(next, line)) {
      current = { ...next, lines: [indent + line.trimStart()] };
      entries.push(current);
    } else current.lines.push(line);
  }
  return entries;
}

/** Whether the bracket that opens a text closes only at its end, as it does not in `[file] [options]`. */
function isFlowCollection(text: string): boolean {
  return /^(\[.*\]|\{.*\})$/s.test(text) && splitAtCommas(text.replace(/[\]}](?!$)/g, '$&,')).length === 1;
}

/** Repairs a value inside brackets or braces. */
function repairFlowValue(text: string, context: Context): string {
  if (context.anchors.some((anchor) => text === `*${anchor}`)) return text;
  const result = parseYaml(`[${text}]`);
  const list = result.ok ? result.document.contents : undefined;
  const [item] = isSeq(list) && list.items.length === 1 ? list.items : [];
  if (isScalar(item) && typeof item.value === 'string' && !item.anchor) return quotedYamlString(item.value);
  if (item) return text;
  if (isFlowCollection(text) && context.depth < MAX_DEPTH) return repairFlowCollection(text, context);
  // Inside a list, backticks around a single item serve as its quotes.
  return quotedYamlString(/^`([^`]*)`$/.exec(text)?.[1] ?? withoutEnclosingQuotes(text));
}

function repairFlowCollection(text: string, context: Context): string {
  const inner = { ...context, depth: context.depth + 1 };
  const items = splitAtCommas(text.slice(1, -1));
  if (text.startsWith('[')) return `[${items.map((item) => repairFlowValue(item, inner)).join(', ')}]`;
  const pairs = items.map((item) => {
    const pair = entryStartedBy(item);
    return pair?.key && `${pair.marker} ${repairFlowValue(pair.inlineValue, inner)}`;
  });
  return pairs.every(Boolean) ? `{${pairs.join(', ')}}` : quotedYamlString(text);
}

/** Indents the text below a `|` or `>` with spaces, and keeps how far each line stands in from the first. */
function reindent(lines: readonly string[], indent: string): string[] {
  const firstIndent = indentOf(lines.find((line) => line.trim()) ?? '');
  return lines.map((line) => {
    if (!line.trim()) return '';
    return indent + (line.startsWith(firstIndent) ? line.slice(firstIndent.length) : line.trimStart());
  });
}

/** The ways to write an invalid entry that keep its structure, in the order in which they are tried. */
function* structuredRepairs(entry: Entry, indent: string, context: Context): Generator<string[]> {
  const { key, marker, inlineValue, lines } = entry;
  const below = lines.slice(1);
  const firstLine = `${indent}${marker} ${inlineValue}`.trimEnd();
  yield [firstLine, ...below];
  if (BLOCK_SCALAR_HEADER.test(inlineValue)) yield [firstLine, ...reindent(below, `${indent}  `)];
  if (context.depth >= MAX_DEPTH || TEXT_KEYS.test(key ?? '')) return;

  const inner = { ...context, depth: context.depth + 1 };
  const startsBlock = entryStartedBy(below.find(isContent) ?? '') !== undefined;
  if (startsBlock && ONLY_ANCHOR_OR_COMMENT.test(inlineValue)) yield [firstLine, ...repairBlock(below, inner)];
  const isMapInList = marker === '-' && startsBlock && entryStartedBy(inlineValue) !== undefined;
  if (isMapInList) {
    const [first = '', ...rest] = repairBlock([`${indent}  ${inlineValue}`, ...below], inner);
    yield [`${indent}- ${first.trimStart()}`, ...rest];
  }
  const flow = foldLines([inlineValue, ...below].join('\n').replace(/(?<=[,[\]{}])\s+#\s.*/g, ''));
  if (isFlowCollection(flow)) yield [`${indent}${marker} ${repairFlowCollection(flow, inner)}`];
}

function quotedEntry({ marker, inlineValue, lines }: Entry, indent: string): string {
  const written = foldLines([inlineValue, ...lines.slice(1)].join('\n'));
  const comment = (/^["'[{]/.test(written) && COMMENT_AFTER_CLOSING_MARK.exec(written)?.[0]) || '';
  const text = withoutEnclosingQuotes(written.slice(0, written.length - comment.length));
  return `${indent}${marker} ${yamlString(text)}${comment}`;
}

function repairEntry(entry: Entry, indent: string, context: Context): string[] {
  if (!entry.marker || isValid(entry.lines, context)) return entry.lines;
  // The comments and empty lines before the next entry are no part of this one's value.
  const isInValue = (line: string): boolean =>
    isContent(line) || (line.trim() !== '' && spacesOf(line).length > indent.length);
  const end = entry.lines.findLastIndex(isInValue) + 1;
  const value = { ...entry, lines: entry.lines.slice(0, end) };
  const comments = entry.lines.slice(end);
  for (const lines of structuredRepairs(value, indent, context)) {
    if (isValid(lines, context)) return [...lines, ...comments];
  }
  return [quotedEntry(value, indent), ...comments];
}

function repairBlock(lines: readonly string[], context: Context): string[] {
  const indent = spacesOf(lines.find(isContent) ?? '');
  const entries = joinDescription(splitEntries(lines, indent, context), context);
  // The last of two equal keys wins, as it does in lenient parsers. The other one stays as a comment.
  const lastByKey = new Map(entries.map((entry) => [entry.key, entry]));
  return entries.flatMap((entry) => {
    const isOverruled = entry.key !== undefined && lastByKey.get(entry.key) !== entry;
    return isOverruled ? entry.lines.map((line) => line && `# ${line}`) : repairEntry(entry, indent, context);
  });
}

/** Turns what people meant as YAML into YAML, and leaves every entry that is already valid as it is. */
export function repairYaml(yaml: string): string {
  const anchors = unique(yaml.match(/(?<=[:-] &)[\w-]+/g) ?? []).slice(0, MAX_ANCHORS);
  const lines = yaml.replace(/\n$/, '').split('\n');
  const repair = (known: readonly string[]): string =>
    `${repairBlock(lines, { anchors: known, depth: 0 }).join('\n')}\n`;
  const repaired = repair(anchors);
  // What looked like an anchor may have been text. In that case its aliases are text too.
  return anchors.length === 0 || parseYaml(repaired).ok ? repaired : repair([]);
}
