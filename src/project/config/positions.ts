import { type Document, isCollection, isMap, isNode, isPair, isScalar, isSeq, type Node, type Pair } from 'yaml';
import type { KeyPath } from './file.js';

// These functions find where the parts of a parsed YAML document stand in its text.

/** An entry of a map, an item of a list, or the document's top value. */
export type Item = Pair | Node;

/** Gives the value of a map's entry. Any other item is its own value. */
export function valueNodeOf(item: unknown): unknown {
  return isPair(item) ? item.value : item;
}

function childOf(node: unknown, key: PropertyKey): Item | undefined {
  if (isSeq(node)) return node.items[key as number] as Node | undefined;
  if (!isMap(node)) return undefined;
  return node.items.find((pair) => isScalar(pair.key) && String(pair.key.source ?? pair.key.value) === key);
}

export function itemAt(document: Document, path: KeyPath): Item | undefined {
  let item: Item | undefined = document.contents ?? undefined;
  for (const key of path) item = childOf(valueNodeOf(item), key);
  return item;
}

/** Gives the value that holds the item at a path. */
export function parentAt(document: Document, path: KeyPath): unknown {
  return valueNodeOf(itemAt(document, path.slice(0, -1)));
}

export function startOf(item: unknown): number {
  const node = isPair(item) ? item.key : item;
  return isNode(node) ? (node.range?.[0] ?? 0) : 0;
}

/** Gives the offset at which an item's own text ends, before any comment or blank line that follows it. */
export function endOf(item: unknown, text: string): number {
  const node = valueNodeOf(item);
  if (isCollection(node) && !node.flow && node.items.length > 0) return endOf(node.items.at(-1), text);
  if (isNode(node) && node.range && node.range[1] > node.range[0]) return text.slice(0, node.range[1]).trimEnd().length;
  // An entry without a value ends at the colon after its key.
  const keyEnd = isPair(item) && isNode(item.key) ? (item.key.range?.[1] ?? 0) : startOf(item);
  return keyEnd + (/^ *:/.exec(text.slice(keyEnd))?.[0].length ?? 0);
}

export function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}

/** Gives the spaces with which the line at an offset starts. */
export function indentOfLine(text: string, offset: number): string {
  return /^ */.exec(text.slice(startOfLine(text, offset)))?.[0] ?? '';
}

/** Gives as many spaces as put a new line's text in the same column as an item. */
export function indentToMatch(item: unknown, text: string): string {
  return ' '.repeat(startOf(item) - startOfLine(text, startOf(item)));
}

export function commentsIn(text: string, from: number, to: number): string[] {
  return text.slice(from, to).match(/(?<=\s)#[^\r\n]*/g) ?? [];
}
