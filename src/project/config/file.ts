import { type Document, isMap, isNode, isPair, isScalar, isSeq, type Scalar, visit } from 'yaml';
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
  FOREIGN_MCP_KEYS,
  mcpSchema,
  personalSchema,
  policySchema,
  type presetFileSchema,
  presetSchema,
  type RawConfig,
  sourceSchema,
} from './schema.js';

/** The keys and list indexes that lead to a value in the config. */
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
  /** The preset's own ref, if the file is a preset that names its own repository as the registry. */
  readonly registryRef?: string;
  /** Gives the `file:line:column` of a key, or of its nearest parent if the file lacks it. */
  where(...path: KeyPath): string;
}

/** The shape of a whole file. */
type FileSchema = typeof configSchema | typeof presetFileSchema | typeof personalSchema;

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

const SWITCH_KEYS = [
  'prune',
  'detect',
  'gitignore',
  'formatter_ignores',
  'hooks',
  'stats',
  'enabled',
  'workflows',
  'mcp',
  'mirror',
  'inherited',
];

/** YAML reads `ref: 1.10` as a number, but `budget: 2,000` and `hooks: yes` as text. People mean the opposite. */
function intendedValue(key: string, { value, source }: Scalar): unknown {
  const text = String(value);
  if (key === 'budget') return /^\d[\d,_]*$/.test(text) ? Number(text.replace(/\D/g, '')) : value;
  if (typeof value === 'number') return source;
  if (SWITCH_KEYS.includes(key) && /^(yes|on|true)$/i.test(text)) return true;
  if (SWITCH_KEYS.includes(key) && /^(no|off|false)$/i.test(text)) return false;
  return value;
}

function coerceScalars(document: Document): void {
  visit(document, {
    Scalar(role, node, ancestors) {
      const parent = ancestors.at(-1);
      const key = role === 'value' && isPair(parent) && isScalar(parent.key) ? String(parent.key.value) : '';
      node.value = intendedValue(key, node);
    },
  });
}

/** Of the ways in which a value fails a union, the one that got furthest into it is most likely what the user meant. */
function deepestIssue(issue: z.core.$ZodIssue): { path: KeyPath; message: string } {
  const alternatives = issue.code === 'invalid_union' ? issue.errors.flat().map(deepestIssue) : [];
  const [deepest] = alternatives.filter(({ path }) => path.length > 0).sort((a, b) => b.path.length - a.path.length);
  return { path: [...issue.path, ...(deepest?.path ?? [])], message: deepest?.message ?? issue.message };
}

/** A place in the config where a map may stand, with the keys that it may have. */
interface Section {
  readonly path: KeyPath;
  readonly value: unknown;
  readonly allowedKeys: readonly string[];
}

function sectionsOf(config: unknown, schema: FileSchema): Section[] {
  const section = (path: string[], shape: object, foreignKeys: readonly string[] = []): Section => ({
    path,
    value: valueAt(config, ...path),
    allowedKeys: [...Object.keys(shape), ...foreignKeys],
  });
  const itemSections = (key: string, shape: object): Section[] => {
    const items = valueAt(config, key);
    const entries = Array.isArray(items) ? [...items.entries()] : Object.entries(isRecord(items) ? items : {});
    return entries.map(([name, value]) => ({ path: [key, name], value, allowedKeys: Object.keys(shape) }));
  };
  return [
    section([], schema.shape, FOREIGN_KEYS),
    section(['policy'], policySchema.shape),
    section(['context'], contextSchema.shape),
    section(['mcp'], mcpSchema.shape, FOREIGN_MCP_KEYS),
    ...itemSections('skills', categorySchema.shape),
    ...itemSections('sources', sourceSchema.shape),
    ...itemSections('extends', presetSchema.shape),
    ...itemSections('agents', customAgentSchema.shape),
  ];
}

/** Other tools have these names for the keys of a category or a source. */
const OTHER_NAMES = new Map([
  ['paths', 'files'],
  ['globs', 'files'],
  ['description', 'about'],
]);

function unknownKeyHint(key: string, { value, allowedKeys }: Section): string | undefined {
  const intended = OTHER_NAMES.get(key);
  if (intended && allowedKeys.includes(intended)) return `did you mean "${intended}"?`;
  const [outer = '', inner] = key.split('.');
  if (inner && allowedKeys.includes(outer)) return `write \`${inner}:\` on an indented line below \`${outer}:\`.`;
  // Between braces, YAML takes the text after a comma for the next key.
  const mayBeCutText = valueAt(value, key) === null && ['about', 'files'].some((text) => valueAt(value, text));
  return mayBeCutText ? 'between braces, a text with a comma needs quotes.' : undefined;
}

/** A misspelt or misplaced key is an error. Any other unknown key may be a later version's, so it is only a warning. */
function checkUnknownKey(key: string, section: Section, where: ConfigFile['where']): Notice {
  const { path, allowedKeys } = section;
  const message = `${where(...path, key)}: unknown key "${key}"`;
  if (path.length === 0 && key in configSchema.shape)
    throw new SkillsError(
      'config_invalid',
      `${where(key)}: "${key}" is the whole team's setting`,
      'move it to .skillsrc.',
    );
  const intended = closest(key, allowedKeys);
  if (intended) throw new SkillsError('config_invalid', message, `did you mean "${intended}"?`);
  if (path.length === 0 && key in categorySchema.shape) {
    const misplaced = `${where(key)}: "${key}" belongs under a category or a source`;
    // Release 0.1.0 ignored these two keys, and a config that it accepted must still open.
    if (key === 'files' || key === 'about')
      return warning('unknown_key', `${misplaced}, and is ignored here`, 'indent it below one.');
    throw new SkillsError('config_invalid', misplaced, 'indent it below one.');
  }
  // An unknown key of a policy is an error, since ignoring it could allow a source that it was meant to forbid.
  if (path[0] === 'policy') throw new SkillsError('config_invalid', message, 'a policy has allow, deny and require.');
  return warning('unknown_key', `${message} is ignored`, unknownKeyHint(key, section));
}

function checkKeys(config: unknown, schema: FileSchema, where: ConfigFile['where']): Notice[] {
  return sectionsOf(config, schema).flatMap((section) =>
    Object.keys(isRecord(section.value) ? section.value : {})
      .filter((key) => !section.allowedKeys.includes(key))
      .map((key) => checkUnknownKey(key, section, where)),
  );
}

function shapeError(issue: z.core.$ZodIssue, where: ConfigFile['where']): SkillsError {
  const { path, message } = deepestIssue(issue);
  const subject = path.length > 0 ? `"${path.filter((key) => typeof key === 'string').join('.')}"` : 'the file';
  // The schema's messages name the expected shape. Only a plain string has the library's default message.
  const expected = message === 'Invalid input' ? 'text' : message;
  const hint = '.skillsrc.example in the package shows every key.';
  return new SkillsError('config_invalid', `${where(...path)}: ${subject} must be ${expected}`, hint);
}

/** Parses a config and checks its shape. `name` is what messages call the file. */
export function readConfigFile(text: string, name: string, schema: FileSchema = configSchema): ConfigFile {
  const conflictMarker = /^(<{7}|>{7})( |$)/m.exec(text);
  if (conflictMarker) {
    const message = `${name}:${lineAt(text, conflictMarker.index)}: an unresolved merge conflict`;
    throw new SkillsError('config_invalid', message, 'resolve it, then run the command again.');
  }
  const yaml = withPlainSpaces(text)
    .replace(/\r(?!\n)/g, '\n')
    .replace(BARE_STAR, '$1"*"');
  const parsed = parseYaml(yaml);
  if (!parsed.ok) {
    const hint = parsed.isRepeatedKey
      ? 'keep only one of the two.'
      : 'the file is YAML: indent with spaces, and quote globs.';
    throw new SkillsError('config_invalid', `${name}:${parsed.line}: ${parsed.reason}`, hint);
  }
  const { document, lines } = parsed;
  const where = (...path: KeyPath): string => {
    const { line, col } = lines.linePos(offsetOf(document, path));
    return `${name}:${Math.max(line, 1)}:${Math.max(col, 1)}`;
  };
  coerceScalars(document);
  const config: unknown = document.toJS();
  if (config === null && schema === personalSchema) return { raw: {}, warnings: [], where };
  if (config === null)
    throw new SkillsError('config_invalid', `${name} is empty`, 'name some categories, as in `skills: [common]`.');
  const warnings = checkKeys(config, schema, where);
  const result = schema.safeParse(config);
  if (!result.success) throw shapeError(result.error.issues[0] as z.core.$ZodIssue, where);
  return { raw: result.data, warnings, where };
}
