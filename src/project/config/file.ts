import { type Document, isMap, isNode, isScalar, isSeq, visit } from 'yaml';
import type * as z from 'zod/mini';
import { isRecord, valueAt } from '../../base/collections.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { closest } from '../../base/suggest.js';
import { lineAt } from '../../base/text.js';
import { parseYaml } from '../../base/yaml.js';
import {
  categorySchema,
  configSchema,
  contextSchema,
  customAgentSchema,
  FOREIGN_KEYS,
  mcpSchema,
  type RawConfig,
  sourceSchema,
} from './schema.js';

export type KeyPath = readonly PropertyKey[];

/** To YAML a bare * is an alias, but here it can only mean "all". */
export const BARE_STAR = /^(skills: +)\*(?=\s*(#.*)?$)/m;

/** Text pasted from a web page has no-break spaces, which YAML does not take for spaces. */
export function withPlainSpaces(text: string): string {
  return text.replace(/(?<=^|[:-])[ \u00a0]+/gm, (spaces) => ' '.repeat(spaces.length));
}

/** A `.skillsrc` whose shape is right. */
export interface ConfigFile {
  readonly raw: RawConfig;
  readonly warnings: Notice[];
  /** `file:line:column` of a key, or of the nearest one above it. */
  where(...path: KeyPath): string;
}

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    const next = isSeq(node) && typeof key === 'number' ? node.items[key] : pair?.key;
    if (!isNode(next)) break;
    offset = next.range?.[0] ?? offset;
    node = pair ? pair.value : next;
  }
  return offset;
}

/** YAML reads `ref: 1.10` and `ref: 0123456` as numbers, and `yes` as text. People mean the opposite. */
function coerceScalars(document: Document): void {
  visit(document, {
    Scalar(place, node, ancestors) {
      const parent = ancestors.at(-1) as { key?: unknown };
      const key = place === 'value' && isScalar(parent.key) ? String(parent.key.value) : '';
      if (key === 'budget')
        node.value = /^\d[\d,_]*$/.test(String(node.value))
          ? Number(String(node.value).replace(/\D/g, ''))
          : node.value;
      else if (typeof node.value === 'number') node.value = node.source;
      else if (
        /^(prune|detect|gitignore|hooks|stats|enabled|workflows|mcp)$/.test(key) &&
        /^(yes|no|on|off|true|false)$/i.test(String(node.value))
      ) {
        node.value = /^(yes|on|true)$/i.test(String(node.value));
      }
    },
  });
}

/** Of a union's failures, the one that got furthest into the value. */
function deepestIssue(issue: z.core.$ZodIssue): { path: KeyPath; message: string } {
  const inner = issue.code === 'invalid_union' ? issue.errors.flat().map(deepestIssue) : [];
  const best = inner.filter(({ path }) => path.length > 0).sort((a, b) => b.path.length - a.path.length)[0];
  return { path: [...issue.path, ...(best?.path ?? [])], message: best?.message ?? issue.message };
}

function checkKeys(value: unknown, where: ConfigFile['where']): Notice[] {
  const each = (key: string, shape: object): [KeyPath, unknown, string[]][] => {
    const items = valueAt(value, key);
    const entries = Array.isArray(items) ? [...items.entries()] : isRecord(items) ? Object.entries(items) : [];
    return entries.map(([name, item]) => [[key, name], item, Object.keys(shape)]);
  };
  const maps: [KeyPath, unknown, string[]][] = [
    [[], value, [...Object.keys(configSchema.shape), ...FOREIGN_KEYS]],
    [['context'], valueAt(value, 'context'), Object.keys(contextSchema.shape)],
    [['mcp'], valueAt(value, 'mcp'), [...Object.keys(mcpSchema.shape), 'scope', 'prompted', 'snippets']],
    ...each('skills', categorySchema.shape),
    ...each('sources', sourceSchema.shape),
    ...each('agents', customAgentSchema.shape),
  ];
  return maps.flatMap(([path, map, known]) =>
    Object.keys(isRecord(map) ? map : {})
      .filter((key) => !known.includes(key))
      .map((key) => {
        const unknown = `${where(...path, key)}: unknown key "${key}"`;
        const meant = closest(key, known);
        if (meant) throw new SkillsError('config_invalid', unknown, `did you mean "${meant}"?`);
        if (path.length === 0 && key in categorySchema.shape) {
          throw new SkillsError(
            'config_invalid',
            `${where(key)}: "${key}" belongs under a category or a source`,
            'indent it below one.',
          );
        }
        return warning('unknown_key', `${unknown} is ignored`);
      }),
  );
}

export function readConfigFile(text: string, name: string): ConfigFile {
  const marker = /^(<{7}|>{7})( |$)/m.exec(text);
  if (marker) {
    throw new SkillsError(
      'config_invalid',
      `${name}:${lineAt(text, marker.index)}: an unresolved merge conflict`,
      'settle it, then sync again.',
    );
  }
  const parsed = parseYaml(
    withPlainSpaces(text)
      .replace(/\r(?!\n)/g, '\n')
      .replace(BARE_STAR, '$1"*"'),
  );
  if (!parsed.ok)
    throw new SkillsError(
      'config_invalid',
      `${name}:${parsed.line}: ${parsed.reason}`,
      'the file is YAML: indent with spaces, and quote globs.',
    );
  const { document, lines } = parsed;
  const where = (...path: KeyPath): string => {
    const { line, col } = lines.linePos(offsetOf(document, path));
    return `${name}:${Math.max(line, 1)}:${Math.max(col, 1)}`;
  };
  coerceScalars(document);
  const value: unknown = document.toJS();
  if (value === null)
    throw new SkillsError('config_invalid', `${name} is empty`, 'name some categories, as in `skills: [common]`.');
  const warnings = checkKeys(value, where);
  const result = configSchema.safeParse(value);
  if (result.success) return { raw: result.data, warnings, where };
  const { path, message } = deepestIssue(result.error.issues[0] as z.core.$ZodIssue);
  const subject = path.length > 0 ? `"${path.filter((key) => typeof key === 'string').join('.')}"` : 'the file';
  const expected = message === 'Invalid input' ? 'text' : message;
  throw new SkillsError(
    'config_invalid',
    `${where(...path)}: ${subject} must be ${expected}`,
    '.skillsrc.example in the package shows every key.',
  );
}
