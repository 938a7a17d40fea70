import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
} from 'yaml';
import { unicodeEscape } from './text.js';

const MAX_ALIASES = 100;
const MAX_DEPTH = 64;
const CORE_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;

interface YamlFailure {
  readonly ok: false;
  /** The text could harm a parser, as opposed to holding a mistake. Such text is never repaired. */
  readonly unsafe: boolean;
  readonly isRepeatedKey?: true;
  readonly reason: string;
  readonly line: number;
}

export type YamlResult =
  | { readonly ok: true; readonly value: unknown; readonly document: Document; readonly lines: LineCounter }
  | YamlFailure;

/** The parser is recursive, so depth is measured first, in brackets and in dashes on one line. */
function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[[\]{}]/g)) {
    depth = Math.max(0, depth + (bracket === '[' || bracket === '{' ? 1 : -1));
    if (depth > MAX_DEPTH) return true;
  }
  return new RegExp(`(?:[-?] +){${MAX_DEPTH}}`).test(text);
}

function failureAt(lines: LineCounter, offset: number | undefined, reason: string, unsafe = false): YamlFailure {
  return { ok: false, unsafe, reason, line: Math.max(1, lines.linePos(offset ?? 0).line) };
}

function findRepeatedKeys(map: YAMLMap, lines: LineCounter): YamlFailure[] {
  const seen = new Set<unknown>();
  const failures: YamlFailure[] = [];
  for (const { key } of map.items) {
    if (!isScalar(key)) continue;
    if (seen.has(key.value)) {
      const failure = failureAt(lines, key.range?.[0], `the key "${key.value}" is there twice`);
      failures.push({ ...failure, isRepeatedKey: true });
    }
    seen.add(key.value);
  }
  return failures;
}

function checkTag(node: Node, lines: LineCounter): YamlFailure | undefined {
  if (!node.tag || CORE_TAG.test(node.tag)) return undefined;
  // A tag with nothing after it is text that lacks its quotes, such as the glob !dist/**.
  if (isScalar(node) && !node.source)
    return failureAt(lines, node.range?.[0], 'text that starts with "!" needs quotes');
  return failureAt(lines, node.range?.[0], `has the custom tag ${node.tag.replace('tag:yaml.org,2002:', '!!')}`, true);
}

/** Finds what is wrong with a document. An unsafe failure comes before any other, so that it is never repaired away. */
function findFailure(document: Document, lines: LineCounter): YamlFailure | undefined {
  const failures: YamlFailure[] = [];
  const anchors = new Set<string | undefined>();
  visit(document, (_, node) => {
    // An alias without an anchor is text that lacks its quotes, such as the glob *.tf.
    if (isAlias(node) && !anchors.has(node.source))
      failures.push(failureAt(lines, node.range?.[0], 'text that starts with "*" needs quotes'));
    else if (isNode(node)) anchors.add(node.anchor);
    if (isMap(node)) for (const failure of findRepeatedKeys(node, lines)) failures.push(failure);
    const badTag = isNode(node) && checkTag(node, lines);
    if (badTag) failures.push(badTag);
  });
  const [syntaxError] = document.errors;
  if (syntaxError) failures.push(failureAt(lines, syntaxError.pos[0], syntaxError.message));
  return failures.find(({ unsafe }) => unsafe) ?? failures[0];
}

/** Parses YAML from an untrusted file. It refuses custom tags, and limits nesting and aliases. */
export function parseYaml(text: string): YamlResult {
  if (nestsTooDeep(text)) return { ok: false, unsafe: true, reason: `nests over ${MAX_DEPTH} deep`, line: 1 };
  const lines = new LineCounter();
  try {
    // The library's own check for repeated keys takes quadratic time, so `findRepeatedKeys` takes its place.
    const document = parseDocument(text, {
      lineCounter: lines,
      prettyErrors: false,
      uniqueKeys: false,
      logLevel: 'error',
    });
    const failure = findFailure(document, lines);
    if (failure) return failure;
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    // An alias inside its own anchor makes a cycle, for which `JSON.stringify` throws.
    if (text.includes('&')) JSON.stringify(value);
    return { ok: true, value, document, lines };
  } catch {
    return failureAt(lines, 0, 'has aliases that expand too far', true);
  }
}

/** Writes any text as a YAML string on one line. It adds quotes only where some parser would need them. */
export function yamlString(text: string): string {
  const isPlain = /^[a-z][\w ,./()'+@-]*$/i.test(text) && !/ $|^(true|false|null|yes|no|on|off|y|n)$/i.test(text);
  return isPlain ? text : quotedYamlString(text);
}

/** Writes any text in double quotes, which also suits a value inside brackets or braces. */
export function quotedYamlString(text: string): string {
  // JSON allows these characters in a string as they are, but YAML does not.
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, unicodeEscape);
}
