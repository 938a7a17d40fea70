import { isRecord } from '../base/collections.js';
import { oneLine } from '../base/text.js';
import { parseYaml, yamlString } from '../base/yaml.js';

const KEY = /^["']?([\w][\w .-]*?)["']? ?:/;

/** Splits on the commas that stand outside brackets and quotes. */
export function splitList(text: string): string[] {
  if (text === '') return [];
  const items: string[] = [];
  let [depth, start, quote] = [0, 0, ''];
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (quote) quote = char === quote ? '' : quote;
    else if (`"'`.includes(char) && text.slice(start, at).trim() === '' && text.includes(char, at + 1)) quote = char;
    else if ('{[('.includes(char)) depth++;
    else if ('}])'.includes(char)) depth = Math.max(0, depth - 1);
    else if (char === ',' && depth === 0) {
      items.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...items, text.slice(start)].map((item) => unquote(item.trim())).filter(Boolean);
}

function unquote(text: string): string {
  return /^(["'`]).*\1$/s.test(text) ? text.slice(1, -1) : text;
}

/** Top-level entries, each with the lines that belong to it. */
export function splitEntries(yaml: string): { key: string | undefined; text: string }[] {
  const entries: { key: string | undefined; text: string }[] = [];
  for (const line of yaml.split(/(?<=\n)/)) {
    // "Use when: ..." at the margin continues a description; it is not a key.
    const key = KEY.exec(line)?.[1];
    const last = entries.at(-1);
    if (last && (key === undefined || (key.includes(' ') && last.key === 'description'))) last.text += line;
    else entries.push({ key, text: line });
  }
  return entries;
}

function isValidEntry(text: string): boolean {
  const result = parseYaml(text);
  return result.ok && isRecord(result.value) && Object.keys(result.value).length === 1;
}

function repairLine(line: string): string {
  const spaced = line.replace(/^[ \t]+/, (indent) => indent.replaceAll('\t', '  '));
  const [, head, rest = ''] = /^( *(?:- +|[\w-]+:[ \t]+))(\S.*)$/.exec(spaced.trimEnd()) ?? [];
  if (head === undefined || parseYaml(spaced.trim()).ok) return spaced;
  const isList = rest.startsWith('[') && rest.endsWith(']');
  return (
    head +
    (isList
      ? `[${splitList(rest.slice(1, -1))
          .map((item) => JSON.stringify(item))
          .join(', ')}]`
      : yamlString(unquote(rest)))
  );
}

function repairEntry(key: string, text: string): string {
  if (isValidEntry(text)) return text;
  const mended = text.split('\n').map(repairLine).join('\n');
  if (isValidEntry(mended)) return mended;
  const value = text.slice(text.indexOf(':') + 1).replace(/^ *[>|][+-]?\s/, '');
  return `${key}: ${yamlString(unquote(oneLine(value)))}\n`;
}

/** Turns what people meant as YAML into YAML, and leaves every entry that is already valid as it is. */
export function repairYaml(yaml: string): string {
  const entries = splitEntries(yaml);
  // Lenient parsers let the last of two equal keys win.
  const last = new Map(entries.map((entry) => [entry.key, entry]));
  return entries
    .filter((entry) => last.get(entry.key) === entry)
    .map(({ key, text }) => (key === undefined ? text : repairEntry(key, text)))
    .join('');
}
