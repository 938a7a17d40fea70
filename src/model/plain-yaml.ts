// Nearly all front matter uses one small corner of YAML, which this reads about twenty times faster than the full
// parser. It gives up on anything else. A property test holds it to the full parser's results.

type Mapping = Record<string, unknown>;

const ENTRY = /^( *)(?:([A-Za-z][\w-]{0,99}):|-)(?: +(.*))?$/;
const UNUSUAL = /[^\n\x20-\x7e\xa1-\u167f\u2010-\u2027\u2030-\u205e\u2190-\u2fff\u3001-\ufdff]/;
const NOT_TEXT = /^(null|true|false)$/i;
const FLOW_ITEM = / *('[^']*'|"[^"]*"|[^,'"[\]{}:#]+?) *(?:,|$)/y;

function scalar(text: string): string | undefined {
  if (text[0] === "'") return /^'(?:[^']|'')*'$/.test(text) ? text.slice(1, -1).replaceAll("''", "'") : undefined;
  if (text[0] === '"') return /^"[^"\\]*"$/.test(text) ? text.slice(1, -1) : undefined;
  return /^(?:[A-Za-z_/$(]|\.(?!inf|nan)[a-z])/i.test(text) && !/: | #|:$/.test(text) && !NOT_TEXT.test(text)
    ? text
    : undefined;
}

function value(text: string): string | string[] | undefined {
  if (text[0] !== '[') return scalar(text);
  if (!text.endsWith(']') || text.includes('  ')) return undefined;
  const inner = text.slice(1, -1).trim();
  const items: string[] = [];
  for (FLOW_ITEM.lastIndex = 0; FLOW_ITEM.lastIndex < inner.length; ) {
    const item = scalar(FLOW_ITEM.exec(inner)?.[1] ?? '');
    if (item === undefined) return undefined;
    items.push(item);
  }
  return items;
}

/** Nested maps, lists and one-line strings. `undefined` means "ask the full parser". */
export function parsePlainYaml(text: string): Mapping | undefined {
  if (UNUSUAL.test(text)) return undefined;
  const root: Mapping = {};
  const open = [{ indent: 0, map: root }];
  let awaited: { map: Mapping; key: string; indent: number } | undefined;
  let list: { indent: number; items: unknown[] } | undefined;
  for (const line of text.split('\n')) {
    const trimmed = line.trimEnd();
    if (trimmed === '') continue;
    const entry = ENTRY.exec(trimmed);
    if (!entry) return undefined;
    const { 1: spaces = '', 2: key, 3: rest } = entry;
    const indent = spaces.length;
    const parsed = rest === undefined ? null : value(rest);
    if (parsed === undefined) return undefined;
    if (key === undefined) {
      if (awaited && indent >= awaited.indent) {
        list = { indent, items: [] };
        awaited.map[awaited.key] = list.items;
      }
      if (list?.indent !== indent || parsed === null) return undefined;
      list.items.push(parsed);
      awaited = undefined;
      continue;
    }
    if (awaited && indent > awaited.indent) {
      const map: Mapping = {};
      awaited.map[awaited.key] = map;
      open.push({ indent, map });
    }
    while ((open.at(-1)?.indent ?? 0) > indent) open.pop();
    const parent = open.at(-1);
    if (parent?.indent !== indent || key in parent.map || NOT_TEXT.test(key)) return undefined;
    parent.map[key] = parsed;
    awaited = parsed === null ? { map: parent.map, key, indent } : undefined;
    list = undefined;
  }
  return root;
}
