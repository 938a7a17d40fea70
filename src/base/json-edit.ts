import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree, visit } from 'jsonc-parser';
import { lineEndOf } from './text.js';

// jsonc-parser's own `modify` reformats the lines that it touches. These edits only splice text, so that a removal
// undoes its insertion exactly. A new member goes first in its container. If the user left that container empty or
// on one line, the member starts on the line of the opening bracket. That is how a removal can tell the user's
// container, which it leaves, from the containers that were made for the member, which it drops.

export type JsonPath = readonly (string | number)[];

/** Parses a JSON object that may have comments and trailing commas. Any other text gives `undefined`. */
function parseObject(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && tree?.type === 'object' ? tree : undefined;
}

export function isJsonObject(text: string): boolean {
  return parseObject(text) !== undefined;
}

function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = parseObject(text);
  return tree && findNodeAtLocation(tree, [...path]);
}

export function jsonAt(text: string, path: JsonPath): unknown {
  const node = nodeAt(text, path);
  // The parser's objects have no prototype, so they would never compare as equal to ordinary ones.
  return node && structuredClone(getNodeValue(node));
}

/** Tells whether the last key of the path is written twice. These edits see the first, and most readers the last. */
export function isRepeatedKey(text: string, path: readonly string[]): boolean {
  const properties = nodeAt(text, path.slice(0, -1))?.children ?? [];
  return properties.filter((property) => property.children?.[0]?.value === path.at(-1)).length > 1;
}

export function countComments(text: string): number {
  let count = 0;
  visit(text, { onComment: () => void count++ });
  return count;
}

/** The indentation of the first indented key, which stands for the file's own style. */
function indentUnitOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function indentOfLine(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

/**
 * Adds a property, or a first item where the path ends in 0, with any containers that are missing.
 * It gives `undefined` if a value of another type stands where a container is needed.
 */
export function insertJson(text: string, path: JsonPath, value: unknown): string | undefined {
  const key = path.at(-1);
  if (key === undefined) return undefined;
  const isItem = typeof key === 'number';
  const parent = nodeAt(text, path.slice(0, -1));
  if (!parent) return insertJson(text, path.slice(0, -1), isItem ? [value] : { [key]: value });
  if (parent.type !== (isItem ? 'array' : 'object')) return undefined;

  const unit = indentUnitOf(text);
  const parentIndent = indentOfLine(text, parent.offset);
  const member = (isItem ? '' : `${JSON.stringify(key)}: `) + JSON.stringify(value, null, unit);
  const afterBracket = parent.offset + 1;
  const firstMember = parent.children?.[0];
  const getsOwnLine = firstMember !== undefined && text.slice(afterBracket, firstMember.offset).includes('\n');
  const indented = getsOwnLine
    ? `\n${member}`.replaceAll('\n', `\n${parentIndent}${unit}`)
    : member.replaceAll('\n', `\n${parentIndent}`);
  const inserted = indented.replaceAll('\n', lineEndOf(text)) + (firstMember ? ',' : '');
  return text.slice(0, afterBracket) + inserted + text.slice(afterBracket);
}

/** Writes a value in the file's own style, for a place on a line with this indentation. */
function formatValue(value: unknown, text: string, indent: string): string {
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', lineEndOf(text) + indent);
}

/** Replaces an existing value, and leaves everything around it. */
export function replaceJson(text: string, path: JsonPath, value: unknown): string {
  const node = nodeAt(text, path);
  if (!node || node.value === value) return text;
  return (
    text.slice(0, node.offset) + formatValue(value, text, indentOfLine(text, node.offset)) + text.slice(endOf(node))
  );
}

function appendProperty(text: string, parent: Node, key: string, value: unknown): string {
  const last = parent.children?.at(-1);
  const closingBrace = endOf(parent) - 1;
  const isOneLine = !text.slice(parent.offset, closingBrace).includes('\n');
  if (last && isOneLine)
    return `${text.slice(0, endOf(last))}, ${JSON.stringify(key)}: ${JSON.stringify(value)}${text.slice(endOf(last))}`;

  const eol = lineEndOf(text);
  const parentIndent = indentOfLine(text, parent.offset);
  const indent = last ? indentOfLine(text, last.offset) : parentIndent + indentUnitOf(text);
  const line = `${eol}${indent}${JSON.stringify(key)}: ${formatValue(value, text, indent)}`;
  // The new line goes after any comment that follows the last property, and the comma goes before that comment.
  const contentEnd = text.slice(0, closingBrace).trimEnd().length;
  const result = text.slice(0, contentEnd) + line + (isOneLine ? eol + parentIndent : '') + text.slice(contentEnd);
  const needsComma = last && commaAfter(text, last) === undefined;
  return needsComma ? `${result.slice(0, endOf(last))},${result.slice(endOf(last))}` : result;
}

/**
 * Sets a property for good, as opposed to one that `removeJson` will take out again. A new property goes last.
 * It gives `undefined` if a value other than null stands where an object is needed.
 */
export function setJson(text: string, path: readonly string[], value: unknown): string | undefined {
  const key = path.at(-1);
  if (key === undefined) return undefined;
  if (nodeAt(text, path)) return replaceJson(text, path, value);
  const parent = nodeAt(text, path.slice(0, -1));
  if (!parent || parent.type === 'null') return setJson(text, path.slice(0, -1), { [key]: value });
  return parent.type === 'object' ? appendProperty(text, parent, key, value) : undefined;
}

/** The offset of the comma that follows a member, past any spaces and comments. */
function commaAfter(text: string, member: Node): number | undefined {
  const gap = /^(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/.exec(text.slice(endOf(member)))?.[0] ?? '';
  const offset = endOf(member) + gap.length;
  return text[offset] === ',' ? offset : undefined;
}

function endsInLineComment(text: string): boolean {
  let result = false;
  visit(text, {
    onComment: (offset, length) => {
      result = text.startsWith('//', offset) && text.slice(offset + length).trim() === '';
    },
  });
  return result;
}

function cut(text: string, start: number, end: number): string {
  return text.slice(0, start) + text.slice(end);
}

/** Removes a member and keeps the comments beside it. It gives `undefined` if the whole file was made for the member. */
export function removeJson(text: string, path: JsonPath): string | undefined {
  const node = nodeAt(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent?.children) return text;

  const before = text.slice(parent.offset + 1, member.offset);
  const after = text.slice(endOf(member), endOf(parent) - 1);
  const parentWasMadeForIt = before.includes('\n') && (before + after).trim() === '';
  if (parentWasMadeForIt) {
    if (path.length > 1) return removeJson(text, path.slice(0, -1));
    const hasOuterComments = text.trim().length > parent.length;
    return hasOuterComments ? cut(text, parent.offset + 1, endOf(member)) : undefined;
  }

  // The space before the member goes with it, unless that space ends a line comment.
  const upToMember = text.slice(0, member.offset);
  const start = endsInLineComment(upToMember) ? member.offset : upToMember.trimEnd().length;
  const ownComma = commaAfter(text, member);
  if (ownComma !== undefined) return cut(cut(text, ownComma, ownComma + 1), start, endOf(member));
  const previous = parent.children[parent.children.indexOf(member) - 1];
  const previousComma = previous && commaAfter(text, previous);
  const withoutMember = cut(text, start, endOf(member));
  return previousComma === undefined ? withoutMember : cut(withoutMember, previousComma, previousComma + 1);
}
