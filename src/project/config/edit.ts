import { type Document, isCollection, isMap, isNode, isPair, isScalar, isSeq, stringify } from 'yaml';
import { SkillsError } from '../../base/errors.js';
import { lineEndOf } from '../../base/text.js';
import { parseYaml } from '../../base/yaml.js';
import { splitList } from '../../model/front-matter/lists.js';
import { BARE_STAR, type KeyPath, withPlainSpaces } from './file.js';
import {
  commentsIn,
  endOf,
  endOfLine,
  indentOfLine,
  indentToMatch,
  itemAt,
  parentAt,
  startOf,
  startOfLine,
  valueNodeOf,
} from './positions.js';

// These edits splice the text at the positions that the parser reports. Printing the document again would keep the
// comments, but would redo the user's indentation, quotes and blank lines.

function parse(text: string): Document {
  // Both replacements keep the text's length, so the parser's positions also fit the original.
  const parsed = parseYaml(withPlainSpaces(text).replace(BARE_STAR, '$1_'));
  if (!parsed.ok) throw new SkillsError('config_invalid', `.skillsrc:${parsed.line}: ${parsed.reason}`);
  return parsed.document;
}

function splice(text: string, from: number, to: number, inserted: string): string {
  return text.slice(0, from) + inserted.replaceAll('\n', lineEndOf(text)) + text.slice(to);
}

function insert(text: string, offset: number, inserted: string): string {
  return splice(text, offset, offset, inserted);
}

/** Adds lines below the line that holds an offset. */
function insertBelow(text: string, offset: number, lines: readonly string[]): string {
  return insert(text, endOfLine(text, offset), lines.map((line) => `\n${line}`).join(''));
}

/** Replaces a range together with the white space before it. */
function spliceWithSpace(text: string, from: number, to: number, inserted: string): string {
  return splice(text, text.slice(0, from).trimEnd().length, to, inserted);
}

function isFlowCollection(node: unknown): boolean {
  return isCollection(node) && node.flow === true;
}

function fitsOnOneLine(value: unknown): boolean {
  return typeof value !== 'object' || value === null || (Array.isArray(value) && value.every(fitsOnOneLine));
}

function flowYaml(value: unknown): string {
  return stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trimEnd();
}

/** Writes a map or a list with one entry on each line. A list of names inside it stays on one line. */
function blockYamlLines(value: object, indent: string): string[] {
  if (Array.isArray(value)) {
    return value.flatMap((item) => {
      if (fitsOnOneLine(item)) return `${indent}- ${flowYaml(item)}`;
      const lines = blockYamlLines(item, `${indent}  `);
      return lines.map((line, index) => (index === 0 ? `${indent}- ${line.trimStart()}` : line));
    });
  }
  return Object.entries(value).flatMap(([key, item]) => {
    const keyLine = `${indent}${flowYaml(key)}:`;
    if (item === null) return keyLine;
    return fitsOnOneLine(item) ? `${keyLine} ${flowYaml(item)}` : [keyLine, ...blockYamlLines(item, `${indent}  `)];
  });
}

/** Replaces the value at an existing path. The new value goes on one line, and comments in the old one move below it. */
export function setValue(text: string, path: KeyPath, value: unknown): string {
  const item = itemAt(parse(text), path);
  if (!item) {
    const message = `.skillsrc: "${path.join('.')}" comes from a YAML alias, so it cannot be changed for you`;
    throw new SkillsError('config_invalid', message, 'edit the file by hand.');
  }
  const node = valueNodeOf(item);
  if (isScalar(node) && node.source && node.range) {
    const quote = typeof value === 'string' ? /^["']/.exec(text.slice(node.range[0]))?.[0] : undefined;
    return splice(text, node.range[0], node.range[1], quote ? quote + value + quote : flowYaml(value));
  }
  const start = isPair(item) && isNode(item.key) ? text.indexOf(':', item.key.range?.[1]) + 1 : startOf(item);
  const end = endOf(item, text);
  const comments = commentsIn(text, start, end).map((comment) => `${indentOfLine(text, start)}  ${comment}`);
  return splice(insertBelow(text, end, comments), start, end, `${isPair(item) ? ' ' : ''}${flowYaml(value)}`);
}

/** Adds entries to the map, or items to the list, at a path. Any part of the path that is missing is made. */
export function addTo(text: string, path: KeyPath, entries: object): string {
  const document = parse(text);
  const item = itemAt(document, path);
  if (!item && path.length > 0) return addTo(text, path.slice(0, -1), { [path.at(-1) as string]: entries });
  if (!item) {
    const separator = text === '' || text.endsWith('\n') ? '' : '\n';
    return insert(text, text.length, `${separator}${blockYamlLines(entries, '').join('\n')}\n`);
  }

  const node = valueNodeOf(item);
  const end = endOf(item, text);
  const areNames = Array.isArray(entries) && typeof entries[0] === 'string';
  if (isCollection(node)) {
    // An empty top-level {} or [] gives way to a block, unless the whole file is written like JSON.
    const becomesBlock = node.items.length === 0 && path.length === 1 && !areNames && !text.trimStart().startsWith('{');
    if (becomesBlock) return addTo(spliceWithSpace(text, startOf(node), end, ''), path, entries);
    if (!node.flow) {
      const indent = indentToMatch(isSeq(node) ? node : node.items[0], text);
      return insertBelow(text, end, blockYamlLines(entries, indent));
    }
    const last = node.items.at(-1);
    const withoutBrackets = flowYaml(entries).slice(1, -1);
    return last
      ? insert(text, endOf(last, text), `, ${withoutBrackets}`)
      : insert(text, startOf(node) + 1, withoutBrackets);
  }

  if (isScalar(node) && node.value !== null && Array.isArray(entries))
    return setValue(text, path, [...splitList(String(node.value)), ...entries]);
  const hasNoValue = isScalar(node) && !node.source;
  if (hasNoValue && !areNames && !isFlowCollection(parentAt(document, path)))
    return insertBelow(text, end, blockYamlLines(entries, `${indentToMatch(item, text)}  `));
  return setValue(text, path, entries);
}

/** Removes a map's entry or a list's item. The comments on its lines stay. */
export function removeAt(text: string, path: KeyPath): string {
  const document = parse(text);
  const item = itemAt(document, path);
  const parent = parentAt(document, path);
  const parentPath = path.slice(0, -1);
  if (isScalar(parent)) {
    const remaining = splitList(String(parent.value)).filter((_, index) => index !== path.at(-1));
    return setValue(text, parentPath, remaining);
  }
  if (!isCollection(parent) || !item) return text;

  const [start, end] = [startOf(item), endOf(item, text)];
  if (parent.flow) {
    const commaAfter = /^\s*, */.exec(text.slice(end))?.[0] ?? '';
    const commaBefore = commaAfter ? '' : (/, *$/.exec(text.slice(0, start))?.[0] ?? '');
    return splice(text, start - commaBefore.length, end + commaAfter.length, '');
  }
  // An empty block would read as null, which for `include` means everything.
  if (parent.items.length === 1 && parentPath.length > 0) return setValue(text, parentPath, isSeq(parent) ? [] : {});
  const [from, to] = [startOfLine(text, start), endOfLine(text, end)];
  const comments = commentsIn(text, from, to).map((comment) => `${indentOfLine(text, start)}${comment}\n`);
  const lineEnd = /^\r?\n/.exec(text.slice(to))?.[0] ?? '';
  const nextKey = isMap(parent) ? parent.items.find((pair) => startOf(pair) > start) : undefined;
  const dash = text.slice(from, start);
  // The first key of a list's item shares its line with the item's dash, which moves to the next key.
  const moved =
    nextKey && dash.trim() ? splice(text, startOfLine(text, startOf(nextKey)), startOf(nextKey), dash) : text;
  return splice(moved, from, to + lineEnd.length, comments.join(''));
}

/** Removes the comment at the end of an entry's line. */
export function removeCommentAt(text: string, path: KeyPath): string {
  const item = itemAt(parse(text), path);
  if (!item) return text;
  const end = endOf(item, text);
  const rest = text.slice(end, endOfLine(text, end));
  return /^\s*#/.test(rest) ? splice(text, end, end + rest.length, '') : text;
}

/**
 * Rewrites a list of names, or a single name, as a map, so that settings can be added to it.
 * Each name becomes a key. If `key` is given, the old value becomes the value of that key instead.
 */
export function asMap(text: string, path: KeyPath, key?: string): string {
  const document = parse(text);
  const item = itemAt(document, path);
  const node = valueNodeOf(item);
  if (!isNode(node) || isMap(node) || (isScalar(node) && node.value === null)) return text;
  const [from, to] = [startOf(node), endOf(item, text)];
  const written = text.slice(from, to);
  if (key) {
    const entry = `${key}: ${written}`;
    return splice(text, from, to, isFlowCollection(parentAt(document, path)) ? `{${entry}}` : entry);
  }
  if (isSeq(node) && !node.flow) {
    // Each "- name" becomes "name:". A list may stand unindented below its key, but a map may not.
    const firstLine = startOfLine(text, from);
    const lines = text
      .slice(firstLine, to)
      .replace(/^( *)- +("[^"]*"|'[^']*'|[^\s#]+)/gm, (_, indent, name) => `${indent || '  '}${name}:`);
    return text.slice(0, firstLine) + lines + text.slice(to);
  }
  const names = isSeq(node) ? (node.toJSON() as unknown[]) : splitList(written.replace(/["']/g, ''));
  const comments = commentsIn(text, from, to).map((comment) => ` ${comment}`);
  const emptied = spliceWithSpace(text, from, to, comments.join(''));
  return names.length > 0 ? addTo(emptied, path, Object.fromEntries(names.map((name) => [name, null]))) : emptied;
}

/** Sets one key of the map at a path, whether or not the map has it. */
export function setKey(text: string, path: KeyPath, key: string, value: unknown): string {
  const isPresent = itemAt(parse(text), [...path, key]) !== undefined;
  return isPresent ? setValue(text, [...path, key], value) : addTo(text, path, { [key]: value });
}
