import type { HarmlessKey } from '../../model/restrictions/settings.js';
import type { SettingsDialect } from '../table.js';
import {
  claudeCommandLimits,
  claudeSubagentLimits,
  codexLimits,
  copilotCommandLimits,
  copilotSubagentLimits,
  type Fields,
  geminiLimits,
  type LimitWriter,
  openCodeLimits,
  readOnlySwitch,
} from './tool-limits.js';

/** The settings that one agent reads in its workflows or its sub-agents. It cannot express what a row leaves out. */
export interface SettingsFormat {
  readonly tools?: LimitWriter;
  /** Whether `tools` writes an author's `permission` rules, with their patterns and questions. */
  readonly permissionRules?: boolean;
  /** Gives the agent's name for a model, or `undefined` if it would not know the model. */
  readonly model?: (name: string) => string | undefined;
  /**
   * It is `always` where a model can never start one, `key` where the agent reads `disable-model-invocation`, and
   * `ignored` where that key may be written but has no effect.
   */
  readonly manualOnly?: 'always' | 'key' | 'ignored';
  /** The fields that hide it from the user. */
  readonly modelOnly?: Fields;
  readonly argumentHint?: boolean;
  /** The harmless keys that the agent reads, each with its own name for the key. */
  readonly keys?: Readonly<Partial<Record<HarmlessKey, string>>>;
}

const CLAUDE_ALIAS = /^(inherit|opusplan|(haiku|sonnet|opus|fable)(\[1m\])?)$/i;
/** Copilot's names, such as `claude-sonnet-4.5` and `claude-sonnet-4`, look alike but are not Anthropic's ids. */
const CLAUDE_ID = /^claude-(?![a-z]+-4$)[a-z\d-]+(\[1m\])?$/;

/** Claude Code sends any name to its API, where an unknown one fails every request. */
function claudeModel(name: string): string | undefined {
  if (CLAUDE_ALIAS.test(name) || CLAUDE_ID.test(name)) return name.toLowerCase();
  return /^(?:anthropic\/)?claude\b.*?\b(haiku|sonnet|opus|fable)\b/i.exec(name)?.[1]?.toLowerCase();
}

/** Copilot falls back to the user's model for a name that it does not know, but it has no name without a version. */
function copilotModel(name: string): string | undefined {
  return CLAUDE_ALIAS.test(name) ? undefined : name;
}

function modelsLike(pattern: RegExp): SettingsFormat['model'] {
  return (name) => (pattern.test(name) ? name : undefined);
}

function sameKeys(...keys: HarmlessKey[]): SettingsFormat['keys'] {
  return Object.fromEntries(keys.map((key) => [key, key]));
}

const NOT_USER_INVOCABLE = { 'user-invocable': false };
const openCodeModel = modelsLike(/^[a-z][\w.-]*\/[\w./:@-]+$/);

export const SETTINGS_FORMATS: Readonly<Record<SettingsDialect, SettingsFormat>> = {
  'claude-command': {
    tools: claudeCommandLimits,
    model: claudeModel,
    manualOnly: 'key',
    modelOnly: NOT_USER_INVOCABLE,
    argumentHint: true,
    keys: sameKeys('arguments', 'when_to_use', 'effort', 'context', 'agent'),
  },
  'claude-subagent': {
    tools: claudeSubagentLimits,
    model: claudeModel,
    manualOnly: 'ignored',
    keys: {
      ...sameKeys('permissionMode', 'skills', 'maxTurns', 'effort', 'isolation', 'color', 'initialPrompt'),
      is_background: 'background',
      background: 'background',
    },
  },
  'copilot-command': { tools: copilotCommandLimits, model: copilotModel, manualOnly: 'always', argumentHint: true },
  'copilot-subagent': {
    tools: copilotSubagentLimits,
    model: copilotModel,
    manualOnly: 'key',
    modelOnly: NOT_USER_INVOCABLE,
    argumentHint: true,
    keys: sameKeys('agents', 'handoffs', 'target'),
  },
  'cursor-subagent': {
    tools: readOnlySwitch({ readonly: true }),
    model: modelsLike(/^(inherit|fast|composer-[\w.-]+)$/),
    keys: { background: 'is_background', is_background: 'is_background' },
  },
  'codex-subagent': {
    tools: codexLimits,
    model: modelsLike(/^gpt-[\d.]+-codex[\w-]*$/),
  },
  'gemini-subagent': {
    tools: geminiLimits,
    model: modelsLike(/^gemini-[\w.-]+$/),
    keys: { maxTurns: 'max_turns', temperature: 'temperature' },
  },
  'opencode-command': { model: openCodeModel, manualOnly: 'always' },
  'opencode-subagent': {
    tools: openCodeLimits,
    permissionRules: true,
    model: openCodeModel,
    modelOnly: { hidden: true },
    keys: { maxTurns: 'steps', temperature: 'temperature' },
  },
  'roo-command': { manualOnly: 'always', argumentHint: true },
  'gemini-command': { manualOnly: 'always' },
  'windsurf-command': { manualOnly: 'always' },
  'antigravity-command': { manualOnly: 'ignored' },
};
