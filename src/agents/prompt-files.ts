import { isRecord } from '../base/collections.js';
import { toLf, unicodeEscape } from '../base/text.js';
import { yamlString } from '../base/yaml.js';
import type { Fields } from './settings/tool-limits.js';
import type { PromptFiles } from './table.js';

/** A workflow or a sub-agent, before it takes any agent's form. */
export interface Prompt {
  readonly name: string;
  readonly description: string;
  readonly body: string;
  /** The author's other settings, already in this agent's terms. */
  readonly settings?: Fields;
}

function tomlEscape(text: string): string {
  return text
    .replaceAll('\\', '\\\\')
    .replace(/[^\P{Cc}\n\t]|\p{Cs}/gu, (char) => (/\p{Cs}/u.test(char) ? '\ufffd' : unicodeEscape(char)));
}

function tomlValue(value: unknown): string {
  if (typeof value !== 'string') return String(value);
  return `"${tomlEscape(value).replaceAll('"', '\\"').replaceAll('\n', '\\n')}"`;
}

/** Claude Code ends the front matter at any "---", and would lose the settings after it, so one dash is escaped. */
function yamlText(text: string, isInList = false): string {
  const written = yamlString(text);
  const needsQuotes = text.includes('---') || (isInList && text.includes(','));
  const quoted = needsQuotes && !written.startsWith('"') ? `"${written}"` : written;
  return quoted.replace(/-(?=--)/g, '\\x2d');
}

function yamlInline(value: unknown): string {
  if (typeof value === 'string') return yamlText(value, true);
  if (Array.isArray(value)) return `[${value.map(yamlInline).join(', ')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, item]) => `${yamlInline(key)}: ${yamlInline(item)}`);
  return `{${pairs.join(', ')}}`;
}

function yamlLines(fields: Fields, indent = ''): string[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    const start = `${indent}${yamlText(key)}:`;
    if (isRecord(value)) return [start, ...yamlLines(value, `${indent}  `)];
    return `${start} ${typeof value === 'string' ? yamlText(value) : yamlInline(value)}`;
  });
}

/** A workflow or sub-agent file in an agent's own format. */
export function promptFile(format: PromptFiles, { name, description, body, settings = {} }: Prompt): string {
  const basics = { ...(format.named && { name }), description, ...format.fields };
  const plain = `${toLf(body).replace(/^\n+/, '').trimEnd()}\n`;
  const text = (format.replacements ?? []).reduce((result, [from, to]) => result.replaceAll(from, to), plain);
  if (!format.tomlKey) {
    const lines =
      Object.keys(settings).length > 0
        ? yamlLines({ ...basics, ...settings })
        : Object.entries(basics).map(([key, value]) => `${key}: ${yamlString(value)}`);
    return `---\n${lines.join('\n')}\n---\n\n${text}`;
  }
  const lines = Object.entries({ ...basics, ...settings }).map(([key, value]) => `${key} = ${tomlValue(value)}`);
  const long = tomlEscape(text).replace(/"(?="")/g, '\\"');
  return `${lines.join('\n')}\n${format.tomlKey} = """\n${long}"""\n`;
}
