import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf } from './errors.js';

const MAX_ALIASES = 100;
const MAX_DEPTH = 64;
const CORE_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;

type YamlFailure = { readonly ok: false; readonly unsafe: boolean; readonly reason: string; readonly line: number };

export type YamlResult =
  { readonly ok: true; readonly value: unknown; readonly document: Document; readonly lines: LineCounter } | YamlFailure;

function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (const [bracket] of text.matchAll(/[[\]{}]/g)) {
    depth = Math.max(0, depth + (bracket === '[' || bracket === '{' ? 1 : -1));
    if (depth > MAX_DEPTH) return true;
  }
  return new RegExp(`(?:[-?] +){${MAX_DEPTH}}`).test(text);
}

/** Strict YAML, without custom tags and with a cap on aliases. */
export function parseYaml(text: string): YamlResult {
  if (nestsTooDeep(text)) return { ok: false, unsafe: true, reason: `nests over ${MAX_DEPTH} deep`, line: 1 };
  const lines = new LineCounter();
  const failure = (unsafe: boolean, reason: string, offset = 0): YamlFailure => ({
    ok: false,
    unsafe,
    reason,
    line: Math.max(1, lines.linePos(offset).line),
  });
  try {
    // The library's own check for repeated keys takes quadratic time.
    const document = parseDocument(text, {
      lineCounter: lines,
      prettyErrors: false,
      uniqueKeys: false,
      logLevel: 'error',
    });
    const faults: YamlFailure[] = [];
    visit(document, (_, node) => {
      if (isMap(node)) {
        const seen = new Set<unknown>();
        for (const { key } of node.items) {
          if (!isScalar(key)) continue;
          if (seen.has(key.value)) faults.push(failure(false, `the key "${key.value}" is there twice`, key.range?.[0]));
          seen.add(key.value);
        }
      }
      if (!isNode(node) || !node.tag || CORE_TAG.test(node.tag)) return;
      // A tag with nothing after it is text that lacks its quotes, such as the glob !dist/**.
      const bare = isScalar(node) && !node.source;
      const tag = node.tag.replace('tag:yaml.org,2002:', '!!');
      const reason = bare ? 'text that starts with "!" needs quotes' : `has the custom tag ${tag}`;
      faults.push(failure(!bare, reason, node.range?.[0]));
    });
    const fault = faults.find(({ unsafe }) => unsafe) ?? faults[0];
    if (fault) return fault;
    const [error] = document.errors;
    if (error) return failure(false, error.message, error.pos[0]);
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    // An alias inside its own anchor makes a cycle, which this refuses.
    if (text.includes('&')) JSON.stringify(value);
    return { ok: true, value, document, lines };
  } catch (error) {
    const unsafe = !messageOf(error).startsWith('Unresolved alias');
    return failure(unsafe, unsafe ? 'has aliases that expand too far' : 'text that starts with "*" needs quotes');
  }
}

/** Any text as a one-line YAML scalar, quoted only where some parser needs it. */
export function yamlString(text: string): string {
  const plain = /^[a-z][\w ,./()'+@-]*$/i.test(text) && !/ $|^(true|false|null|yes|no|on|off|y|n)$/i.test(text);
  if (plain) return text;
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}
