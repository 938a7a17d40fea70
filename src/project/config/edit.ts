import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  stringify,
} from 'yaml';
import { SkillsError } from '../../base/errors.js';
import { lineEndOf } from '../../base/text.js';
import { parseYaml } from '../../base/yaml.js';
import { BARE_STAR, type KeyPath, withPlainSpaces } from './file.js';

// Edits splice the text at the positions that the parser reports. Printing the document again would keep the
// comments, but would redo the user's indentation, quotes and blank lines.

function parse(text: string): Document {
  const parsed = parseYaml(withPlainSpaces(text).replace(BARE_STAR, '$1_'));
  if (!parsed.ok) throw new SkillsError('config_invalid', `.skillsrc:${parsed.line}: ${parsed.reason}`);
  return parsed.document;
}

function childOf(node: unknown, key: PropertyKey): Pair | Node | undefined {
  if (isSeq(node)) return node.items[key as number] as Node | undefined;
  return isMap(node)
    ? node.items.find((pair) => isScalar(pair.key) && String(pair.key.source ?? pair.key.value) === key)
    : undefined;
}

function valueNodeOf(item: unknown): unknown {
  return isPair(item) ? item.value : item;
}

function itemAt(document: Document, path: KeyPath): Pair | Node | undefined {
  return path.reduce<Pair | Node | undefined>(
    (item, key) => childOf(valueNodeOf(item), key),
    document.contents ?? undefined,
  );
}

function startOf(item: unknown): number {
  const node = isPair(item) ? item.key : item;
  return isNode(node) ? (node.range?.[0] ?? 0) : 0;
}

/** Where an item's own text ends, before any comment or blank line after it. */
function endOf(item: unknown, text: string): number {
  const node = valueNodeOf(item);
  if (isCollection(node) && !node.flow && node.items.length > 0) return endOf(node.items.at(-1), text);
  if (isNode(node) && node.range && node.range[1] > node.range[0]) return text.slice(0, node.range[1]).trimEnd().length;
  const key = isPair(item) && isNode(item.key) ? (item.key.range?.[1] ?? 0) : startOf(item);
  return key + (/^ *:/.exec(text.slice(key))?.[0].length ?? 0);
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

function lineEnd(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert.replaceAll('\n', lineEndOf(text)) + text.slice(to);
}

function commentsIn(text: string, from: number, to: number): string[] {
  return text.slice(from, to).match(/(?<=\s)#[^\r\n]*/g) ?? [];
}

function flowYaml(value: unknown): string {
  return stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trimEnd();
}

/** Maps and lists of maps go one entry a line; a list of names stays on one. */
function blockYamlLines(value: unknown, indent: string): string[] {
  const isFlat = (item: unknown): boolean =>
    typeof item !== 'object' || item === null || (Array.isArray(item) && item.every(isFlat));
  if (Array.isArray(value)) {
    return value.flatMap((item) =>
      isFlat(item)
        ? `${indent}- ${flowYaml(item)}`
        : blockYamlLines(item, `${indent}  `).map((line, index) =>
            index === 0 ? `${indent}- ${line.trimStart()}` : line,
          ),
    );
  }
  return Object.entries(value as object).flatMap(([key, item]) => {
    const head = `${indent}${flowYaml(key)}:`;
    return item === null
      ? head
      : isFlat(item)
        ? `${head} ${flowYaml(item)}`
        : [head, ...blockYamlLines(item, `${indent}  `)];
  });
}

/** Replaces the value at an existing path, on the same line. */
export function setValue(text: string, path: KeyPath, value: unknown): string {
  const item = itemAt(parse(text), path);
  const node = valueNodeOf(item);
  if (!item)
    throw new SkillsError(
      'config_invalid',
      `.skillsrc: "${path.join('.')}" comes from a YAML alias, so it cannot be changed for you`,
      'edit the file by hand.',
    );
  if (isScalar(node) && node.source && node.range) {
    const quote = typeof value === 'string' ? /^["']/.exec(text.slice(node.range[0]))?.[0] : undefined;
    return splice(text, node.range[0], node.range[1], quote ? quote + value + quote : flowYaml(value));
  }
  const colon = isPair(item) && isNode(item.key) ? text.indexOf(':', item.key.range?.[1]) + 1 : startOf(item);
  const end = endOf(item, text);
  const indent = `${/^ */.exec(text.slice(lineStart(text, colon)))?.[0]}  `;
  const comments = commentsIn(text, colon, end).map((comment) => `\n${indent}${comment}`);
  const kept = splice(text, lineEnd(text, end), lineEnd(text, end), comments.join(''));
  return splice(kept, colon, end, `${isPair(item) ? ' ' : ''}${flowYaml(value)}`);
}

/** Adds entries to the map, or items to the list, at a path. What is missing of the path is made. */
export function addTo(text: string, path: KeyPath, entries: object): string {
  const document = parse(text);
  const item = itemAt(document, path);
  const node = valueNodeOf(item);
  if (!item && path.length > 0) return addTo(text, path.slice(0, -1), { [path.at(-1) as string]: entries });
  if (!item)
    return splice(
      text,
      text.length,
      text.length,
      `${text === '' || text.endsWith('\n') ? '' : '\n'}${blockYamlLines(entries, '').join('\n')}\n`,
    );
  // An empty top-level {} or [] grows into a block.
  const isEmptied =
    isCollection(node) &&
    node.items.length === 0 &&
    path.length === 1 &&
    !(Array.isArray(entries) && typeof entries[0] === 'string');
  if (isEmptied && !text.trimStart().startsWith('{'))
    return addTo(splice(text, text.slice(0, startOf(node)).trimEnd().length, endOf(item, text), ''), path, entries);
  if (isCollection(node) && node.flow) {
    const last = node.items.at(-1);
    const at = last ? endOf(last, text) : startOf(node) + 1;
    return splice(text, at, at, (last ? ', ' : '') + flowYaml(entries).slice(1, -1));
  }
  const at = lineEnd(text, endOf(item, text));
  const column = (offset: number): string => ' '.repeat(offset - lineStart(text, offset));
  if (isCollection(node))
    return splice(
      text,
      at,
      at,
      `\n${blockYamlLines(entries, column(isSeq(node) ? startOf(node) : startOf(node.items[0]))).join('\n')}`,
    );
  if (isScalar(node) && node.value !== null && Array.isArray(entries))
    return setValue(text, path, [...String(node.value).split(/\s*,\s*/), ...entries]);
  const parent = valueNodeOf(itemAt(document, path.slice(0, -1)));
  const isBare =
    isScalar(node) &&
    !node.source &&
    !(isCollection(parent) && parent.flow) &&
    !(Array.isArray(entries) && typeof entries[0] === 'string');
  return isBare
    ? splice(text, at, at, `\n${blockYamlLines(entries, `${column(startOf(item))}  `).join('\n')}`)
    : setValue(text, path, entries);
}

/** Removes a map's entry or a list's item. Comments on its lines stay. */
export function removeAt(text: string, path: KeyPath): string {
  const document = parse(text);
  const item = itemAt(document, path);
  const parent = valueNodeOf(itemAt(document, path.slice(0, -1)));
  if (isScalar(parent))
    return setValue(
      text,
      path.slice(0, -1),
      String(parent.value)
        .split(/\s*,\s*/)
        .filter((_, index) => index !== path.at(-1)),
    );
  if (!isCollection(parent) || !item) return text;
  const end = endOf(item, text);
  if (parent.flow) {
    const comma = /^\s*, */.exec(text.slice(end))?.[0] ?? '';
    const before = comma ? '' : (/, *$/.exec(text.slice(0, startOf(item)))?.[0] ?? '');
    return splice(text, startOf(item) - before.length, end + comma.length, '');
  }
  // An empty block would read as null, which for `include` means everything.
  if (parent.items.length === 1 && path.length > 1) return setValue(text, path.slice(0, -1), isSeq(parent) ? [] : {});
  const from = lineStart(text, startOf(item));
  const to = lineEnd(text, end);
  const indent = /^ */.exec(text.slice(from))?.[0];
  const comments = commentsIn(text, from, to).map((comment) => `${indent}${comment}\n`);
  return splice(text, from, to + (/^\r?\n/.exec(text.slice(to))?.[0].length ?? 0), comments.join(''));
}

/** Rewrites a list of names, or a single name, as a map: of those names, or with `key`, of that key to the name. */
export function asMap(text: string, path: KeyPath, key?: string): string {
  const item = itemAt(parse(text), path);
  const node = valueNodeOf(item);
  if (!isNode(node) || isMap(node) || (isScalar(node) && node.value === null)) return text;
  const [from, to] = [startOf(node), endOf(item, text)];
  if (key) {
    const parent = valueNodeOf(itemAt(parse(text), path.slice(0, -1)));
    const entry = `${key}: ${text.slice(from, to)}`;
    return splice(text, from, to, isCollection(parent) && parent.flow ? `{${entry}}` : entry);
  }
  if (isSeq(node) && !node.flow) {
    const lines = text
      .slice(lineStart(text, from), to)
      .replace(/^( *)- +("[^"]*"|'[^']*'|[^\s#]+)/gm, (_, indent, name) => `${indent || '  '}${name}:`);
    return text.slice(0, lineStart(text, from)) + lines + text.slice(to);
  }
  const names = isSeq(node)
    ? (node.toJSON() as unknown[])
    : text
        .slice(from, to)
        .replace(/["']/g, '')
        .split(/\s*,\s*/);
  const emptied = splice(
    text,
    text.slice(0, from).trimEnd().length,
    to,
    commentsIn(text, from, to)
      .map((comment) => ` ${comment}`)
      .join(''),
  );
  return names.length > 0 ? addTo(emptied, path, Object.fromEntries(names.map((name) => [name, null]))) : emptied;
}
