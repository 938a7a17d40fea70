import { isRecord, unique, valueAt } from '../../base/collections.js';
import { oneLine } from '../../base/text.js';
import { splitList } from '../front-matter/lists.js';
import { lettersOf, readSwitch } from './keys.js';
import { hasManualOnlyKey } from './manual-only.js';
import { type PermissionRule, readPermissionRules, restrictingRules } from './permission-rules.js';

/** What the front matter of a workflow or a sub-agent says, whichever agent its author wrote it for. */
export interface PromptSettings {
  /** The only tools that it may use, as written. An empty list means none, and no list means all. */
  readonly tools?: readonly string[];
  /** The value of `allowed-tools`, which Claude Code lets a command use without asking. */
  readonly allowedTools?: readonly string[];
  readonly disallowedTools: readonly string[];
  /** OpenCode's rules, without those that only grant something. */
  readonly permissionRules: readonly PermissionRule[];
  readonly readOnly: boolean;
  /** The models that the author named, with the preferred one first. */
  readonly models: readonly string[];
  readonly argumentHint?: string;
  readonly manualOnly: boolean;
  /** Whether only the model may start it. */
  readonly modelOnly: boolean;
  readonly harmless: Readonly<Partial<Record<HarmlessKey, unknown>>>;
  /** The keys that would widen its rights, as written. They are never installed. */
  readonly wideningKeys: readonly string[];
}

const PERMISSION_KEYS = ['permission', 'permissions'];

/** `memory` is among them because Claude Code gives a sub-agent that has it the tools Write and Edit. */
const WIDENING_KEYS = new Set(
  [
    'hooks',
    'permissionMode',
    ...PERMISSION_KEYS,
    'mcpServers',
    'memory',
    'sandbox_mode',
    'approval_policy',
    'auto_execution_mode',
  ].map(lettersOf),
);

/** The values of mode keys that take rights away. */
const READ_ONLY_MODES = new Map([
  ['permissionmode', 'plan'],
  ['sandboxmode', 'read-only'],
]);

function readText(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
}

/** Reads a list, or a string with commas or spaces between its items. Brackets keep `Bash(git add:*)` in one piece. */
function readNames(value: unknown): string[] {
  // YAML splits `[Agent(a, b)]` at its inner comma, so the items are joined again first.
  if (Array.isArray(value)) return unique(splitList(value.filter((item) => typeof item === 'string').join(', ')));
  if (typeof value !== 'string') return [];
  const items = splitList(oneLine(value).replace(/^\[(.*)\]$/, '$1'));
  return unique(items.flatMap((item) => item.match(/[^\s(]+(?:\([^()]*(?:\([^()]*\)[^()]*)*\)?)?/g) ?? []));
}

/** A plugin's skills are installed without the plugin's name in front of theirs. */
function readSkillNames(value: unknown): string[] {
  return readNames(value).map((name) => name.replace(/^[\w-]+:/, ''));
}

/** The keys that grant nothing. Each reader gives `undefined` for a value that an agent could refuse the file for. */
const HARMLESS_KEYS = {
  agent: readText,
  agents: readNames,
  arguments: readNames,
  background: readSwitch,
  color: readText,
  context: readText,
  effort: readText,
  handoffs: (value) => (Array.isArray(value) ? value : undefined),
  initialPrompt: readText,
  is_background: readSwitch,
  isolation: readText,
  maxTurns: (value) => (/^[1-9]\d{0,8}$/.test(String(value)) ? Number(value) : undefined),
  permissionMode: (value) => (value === 'plan' ? value : undefined),
  skills: readSkillNames,
  target: readText,
  temperature: (value) => (Number.isFinite(value) ? value : undefined),
  when_to_use: readText,
} satisfies Record<string, (value: unknown) => unknown>;

export type HarmlessKey = keyof typeof HARMLESS_KEYS;

/** OpenCode's authors write a map, which switches single tools off and leaves the others on. */
function toolsSwitchedOff(value: unknown): string[] {
  if (!isRecord(value)) return [];
  const isOff = (tool: string): boolean => value[tool] === 'deny' || readSwitch(value[tool]) === false;
  return Object.keys(value).filter((tool) => !tool.includes('*') && isOff(tool));
}

/** With a wildcard, such a map is a list of rules, in which a tool that is switched on may be an exception. */
function rulesInToolMap(value: unknown): PermissionRule[] {
  return isRecord(value) && Object.keys(value).some((tool) => tool.includes('*')) ? readPermissionRules(value) : [];
}

/** A value that cannot be understood allows no tool, since a mistake must not grant them all. */
function readToolList(value: unknown): string[] | undefined {
  if (value === undefined || isRecord(value)) return undefined;
  if (typeof value === 'string' && /^(all( tools)?|inherit)$/i.test(value.trim())) return undefined;
  const names = readNames(value);
  return names.includes('*') ? undefined : names;
}

/** Authors write `argument-hint: [file]` without quotes, which YAML reads as a list. */
function hintText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(hintText).join(', ')}]`;
  if (!isRecord(value)) return String(value ?? '');
  return Object.entries(value)
    .map(([key, item]) => (item === null ? key : `${key}: ${hintText(item)}`))
    .join(', ');
}

export function isPermissionKey(key: string): boolean {
  return PERMISSION_KEYS.includes(lettersOf(key));
}

function widensRights(key: string, value: unknown): boolean {
  const letters = lettersOf(key);
  const rules = isPermissionKey(key) ? readPermissionRules(value) : [];
  if (rules.length > 0) return rules.some(({ action }) => action === 'allow');
  return WIDENING_KEYS.has(letters) && READ_ONLY_MODES.get(letters) !== value;
}

export function readPromptSettings(frontMatter: Readonly<Record<string, unknown>>): PromptSettings {
  const entries = Object.entries(frontMatter);
  const values = new Map(entries.map(([key, value]) => [lettersOf(key), value]));
  const settingOf = (key: string): unknown => values.get(lettersOf(key));
  const harmless = Object.entries(HARMLESS_KEYS)
    .map(([key, read]) => [key, values.has(lettersOf(key)) ? read(settingOf(key)) : undefined])
    .filter(([, value]) => value !== undefined);
  const hasReadOnlyMode = [...READ_ONLY_MODES].some(([key, mode]) => values.get(key) === mode);
  // In Copilot's modes `ask` and `plan`, a prompt cannot edit files.
  const hasReadOnlyChatMode = ['agent', 'mode'].some((key) => settingOf(key) === 'ask' || settingOf(key) === 'plan');
  const allowedTools = readNames(settingOf('allowed-tools'));
  return {
    tools: readToolList(settingOf('tools')),
    allowedTools: allowedTools.length > 0 ? allowedTools : undefined,
    disallowedTools: [
      ...readNames(settingOf('disallowedTools')),
      ...toolsSwitchedOff(settingOf('tools')),
      // This is the shape that the key has in Claude Code's settings.
      ...readNames(valueAt(settingOf('permissions'), 'deny')),
    ],
    permissionRules: restrictingRules([
      ...rulesInToolMap(settingOf('tools')),
      ...PERMISSION_KEYS.flatMap((key) => readPermissionRules(settingOf(key))),
    ]),
    readOnly: readSwitch(settingOf('readonly')) === true || hasReadOnlyMode || hasReadOnlyChatMode,
    models: [settingOf('model')].flat().flatMap((model) => readText(model) ?? []),
    argumentHint: oneLine(hintText(settingOf('argument-hint'))) || undefined,
    manualOnly: hasManualOnlyKey(frontMatter),
    modelOnly: ['user-invocable', 'user-invokable'].some((key) => readSwitch(settingOf(key)) === false),
    harmless: Object.fromEntries(harmless),
    wideningKeys: entries.filter(([key, value]) => widensRights(key, value)).map(([key]) => key),
  };
}
