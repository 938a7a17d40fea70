import { unique } from '../../base/collections.js';
import { type PermissionRule, restrictingRules } from '../../model/restrictions/permission-rules.js';
import type { PromptSettings } from '../../model/restrictions/settings.js';
import { preloadedSkillsOf } from '../preload-note.js';
import { openCodeRules, wholeToolsOf } from './permissions.js';
import {
  ABILITIES,
  type Ability,
  COPILOT_TOOLS,
  GEMINI_TOOLS,
  OPENCODE_TOOLS,
  parseRuleTool,
  parseTool,
  type Tool,
  type ToolTable,
} from './tool-names.js';

// Each function here writes an author's limits on tools in one agent's terms. A tool that has no counterpart is left
// out, so the result allows no more than the author did, unless it says that a limit is lost.

export type Fields = Readonly<Record<string, unknown>>;

export interface WrittenLimits {
  readonly fields: Fields;
  /** Whether the agent allows more than the author did. */
  readonly isLimitLost?: boolean;
  /** The tools that the author allowed, and that the agent does not get. */
  readonly missing?: readonly Tool[];
}

export type LimitWriter = (settings: PromptSettings) => WrittenLimits;

interface Limits {
  /** Without this list, every tool is allowed that is not denied. */
  readonly allowed: readonly Tool[] | undefined;
  readonly denied: readonly Tool[];
}

const CHANGING_TOOLS = ['Edit', 'Write', 'NotebookEdit', 'Bash'];
const UNLIMITED: WrittenLimits = { fields: {} };

/** The tools that two lists both allow. A list that is absent allows all. */
function allowedByBoth(first: Limits['allowed'], second: Limits['allowed']): Limits['allowed'] {
  if (!first || !second) return first ?? second;
  const isInSecond = (ability: Ability): boolean => second.some(({ abilities }) => abilities.includes(ability));
  return first.filter(({ abilities }) => abilities.length > 0 && abilities.every(isInSecond));
}

/**
 * Copilot edits a file that it has only searched, but Claude Code must read it first. So Copilot's editor brings
 * reading along, where a search or the shell shows the text of any file anyway.
 */
function withReadingEditors(limits: Limits): Limits {
  const seesText = isAllowed(limits, 'Grep') || isAllowed(limits, 'Bash');
  if (!seesText || isAllowed(limits, 'Read') || isDenied(limits, 'Read')) return limits;
  const isEditor = ({ nativeTo, abilities }: Tool): boolean => nativeTo === 'copilot' && abilities.includes('Edit');
  const withReading = (tool: Tool): Tool => ({ ...tool, abilities: ['Read', ...tool.abilities] });
  return { ...limits, allowed: limits.allowed?.map((tool) => (isEditor(tool) ? withReading(tool) : tool)) };
}

function limitsOf({ tools, allowedTools, disallowedTools, readOnly, permissionRules }: PromptSettings): Limits {
  const names = tools ?? allowedTools;
  const listed = names?.includes('*') ? undefined : names?.map(parseTool);
  const byRules = wholeToolsOf(permissionRules);
  return withReadingEditors({
    allowed: allowedByBoth(listed, byRules.allowed?.map(parseRuleTool)),
    denied: [
      ...unique([...disallowedTools, ...(readOnly ? CHANGING_TOOLS : [])]).map(parseTool),
      ...byRules.denied.map(parseRuleTool),
      ...(byRules.denied.includes('edit') ? [parseTool('NotebookEdit')] : []),
    ],
  });
}

function isUnlimited({ allowed, denied }: Limits): boolean {
  return !allowed && denied.length === 0;
}

function isDenied({ denied }: Limits, ability: Ability): boolean {
  return denied.some(({ abilities }) => abilities.includes(ability));
}

/** A tool that is allowed only for some uses gives no ability, since another agent would allow all its uses. */
function isAllowed({ allowed }: Limits, ability: Ability): boolean {
  return allowed?.some(({ abilities, scope }) => scope === undefined && abilities.includes(ability)) ?? true;
}

/** The tools of an agent that do something which is allowed, and nothing which is denied. */
function grantedIn(table: ToolTable, limits: Limits): string[] {
  return Object.entries(table)
    .filter(([, abilities]) => abilities.some((ability) => isAllowed(limits, ability)))
    .filter(([, abilities]) => !abilities.some((ability) => isDenied(limits, ability)))
    .map(([name]) => name);
}

/** Whether a denied tool covers this one, or a part of it. */
function overlapsDenied(tool: Tool, limits: Limits): boolean {
  const overlaps = ({ written, mcp }: Tool): boolean => {
    if (!mcp || !tool.mcp) return written === tool.written;
    const isSameServer = mcp.server === '*' || mcp.server === tool.mcp.server;
    return isSameServer && (mcp.tool === tool.mcp.tool || mcp.tool === '*' || tool.mcp.tool === '*');
  };
  return limits.denied.some(overlaps) || tool.abilities.some((ability) => isDenied(limits, ability));
}

/** Writes the limits as a list of the only tools. `nameOf` names a tool that the table does not cover. */
function toolList(limits: Limits, table: ToolTable, nameOf: (tool: Tool) => string | undefined): WrittenLimits {
  if (isUnlimited(limits)) return UNLIMITED;
  if (!limits.allowed) return { fields: { tools: grantedIn(table, limits) } };
  const namesOf = (tool: Tool): string[] => {
    const name = overlapsDenied(tool, limits) ? undefined : nameOf(tool);
    return name === undefined ? grantedIn(table, { ...limits, allowed: [tool] }) : [name];
  };
  return {
    fields: { tools: unique(limits.allowed.flatMap(namesOf)) },
    missing: limits.allowed.filter((tool) => namesOf(tool).length === 0),
  };
}

function claudeNamesOf({ written, nativeTo, abilities, scope, mcp }: Tool): string[] {
  // A plugin's sub-agents are installed without the plugin's name in front of theirs.
  if (nativeTo === 'claude') return [abilities.includes('Agent') ? written.replace(/[\w-]+:/g, '') : written];
  if (mcp) return [`mcp__${mcp.server}__${mcp.tool}`];
  return abilities.map((ability) => (scope === undefined ? ability : `${ability}(${scope})`));
}

function claudeList(tools: readonly Tool[]): string | undefined {
  return unique(tools.flatMap(claudeNamesOf)).join(', ') || undefined;
}

export const claudeSubagentLimits: LimitWriter = (settings) => {
  // Plan mode is Claude Code's own form of read-only, and is kept as it is.
  const { allowed, denied } = limitsOf({
    ...settings,
    readOnly: settings.readOnly && !settings.harmless.permissionMode,
  });
  return {
    fields: { tools: allowed && (claudeList(allowed) ?? []), disallowedTools: claudeList(denied) },
    missing: allowed?.filter((tool) => claudeNamesOf(tool).length === 0),
  };
};

/** `allowed-tools` lets a command use tools without asking, so a list that only limits must never be written there. */
export const claudeCommandLimits: LimitWriter = (settings) => {
  const { allowed, denied } = limitsOf({ ...settings, allowedTools: undefined });
  const isNamed = (ability: Ability): boolean => allowed?.some((tool) => tool.abilities.includes(ability)) ?? true;
  const unnamed = ABILITIES.filter((ability) => !isNamed(ability)).map(parseTool);
  return {
    fields: {
      'allowed-tools': settings.allowedTools?.join(', '),
      'disallowed-tools': claudeList([...denied, ...unnamed]),
    },
    isLimitLost: allowed !== undefined,
  };
};

function copilotNameOf({ written, nativeTo, mcp }: Tool): string | undefined {
  if (nativeTo === 'copilot') return written;
  return mcp && `${mcp.server}/${mcp.tool}`;
}

export const copilotSubagentLimits: LimitWriter = (settings) =>
  toolList(limitsOf(settings), COPILOT_TOOLS, copilotNameOf);

/** A command that allows `Bash(git add:*)` still has the whole shell in Claude Code, and could not work without one. */
export const copilotCommandLimits: LimitWriter = (settings) => {
  const limits = limitsOf(settings);
  if (settings.tools) return toolList(limits, COPILOT_TOOLS, copilotNameOf);
  const allowed = limits.allowed?.map((tool) => ({ ...tool, scope: undefined }));
  const isLimitLost = limits.allowed?.some(({ scope }) => scope !== undefined);
  return { ...toolList({ ...limits, allowed }, COPILOT_TOOLS, copilotNameOf), isLimitLost };
};

/** Gemini refuses the whole file for one name that it does not know. */
export const geminiLimits: LimitWriter = (settings) =>
  toolList(limitsOf(settings), GEMINI_TOOLS, ({ mcp }) => {
    const name = mcp && `mcp_${mcp.server}_${mcp.tool}`;
    return name && /^mcp_[a-z\d][a-z\d.-]*_(\*|[a-z\d][\w.-]*)$/i.test(name) ? name : undefined;
  });

/** The names in `Agent(a, plugin:b)`, as they are installed. */
function subagentsIn({ scope = '' }: Tool): string[] {
  return scope.replace(/[\w-]+:/g, '').match(/[\w-]+/g) ?? [];
}

/** The rules never say `allow`, which would overrule a user who has OpenCode ask first. The last rule that fits wins. */
export const openCodeLimits: LimitWriter = (settings) => {
  const limits = limitsOf({ ...settings, permissionRules: [] });
  const { allowed = [], denied } = limits;
  const granted = grantedIn(OPENCODE_TOOLS, limits);
  const rules: PermissionRule[] = [];
  const addRule = (tool: string, action: PermissionRule['action'], pattern = '*'): void => {
    rules.push({ tool, pattern, action });
  };
  for (const name of Object.keys(OPENCODE_TOOLS)) if (!granted.includes(name)) addRule(name, 'deny');

  const isShellRule = ({ abilities, scope }: Tool): boolean => scope !== undefined && abilities.includes('Bash');
  if (!granted.includes('bash') && !isDenied(limits, 'Bash'))
    for (const { scope = '' } of allowed.filter(isShellRule)) addRule('bash', 'ask', scope.replace(/:\*$/, ' *'));

  const isAgentRule = ({ abilities, scope }: Tool): boolean => scope !== undefined && abilities.includes('Agent');
  if (!granted.includes('task') && !isDenied(limits, 'Agent'))
    for (const name of allowed.filter(isAgentRule).flatMap(subagentsIn)) addRule('task', 'ask', name);
  if (!granted.includes('skill')) for (const name of preloadedSkillsOf(settings)) addRule('skill', 'ask', name);

  // OpenCode names an MCP tool `<server>_<tool>`.
  if (limits.allowed) addRule('*_*', 'deny');
  for (const { mcp } of allowed) if (mcp) addRule(`${mcp.server}_${mcp.tool}`, 'ask');
  for (const { mcp } of denied) if (mcp) addRule(`${mcp.server}_${mcp.tool}`, 'deny');
  const isCovered = (tool: Tool): boolean =>
    tool.mcp !== undefined ||
    isShellRule(tool) ||
    isAgentRule(tool) ||
    grantedIn(OPENCODE_TOOLS, { ...limits, allowed: [tool] }).length > 0;

  // The last rule that fits wins, so only denials are added after the author's rules. An `ask` could undo a denial.
  const { permissionRules } = settings;
  const added = permissionRules.length > 0 ? rules.filter(({ action }) => action === 'deny') : rules;
  const permission = openCodeRules(restrictingRules([...permissionRules, ...added]));
  return {
    fields: { permission: permission.size > 0 ? Object.fromEntries(permission) : undefined },
    missing: allowed.filter((tool) => !isCovered(tool)),
  };
};

/** Gives the writer for an agent that takes no list of tools, and has only a switch for read-only. */
export function readOnlySwitch(fields: Fields): LimitWriter {
  return (settings) => {
    const limits = limitsOf(settings);
    const deniesEdits = isDenied(limits, 'Edit') || isDenied(limits, 'Write');
    const allowsChanges = (['Edit', 'Write', 'Bash'] as const).some((ability) => isAllowed(limits, ability));
    return {
      fields: deniesEdits || !allowsChanges ? fields : {},
      isLimitLost: !isUnlimited(limitsOf({ ...settings, readOnly: false })),
    };
  };
}

/**
 * Writes `sandbox_mode`, which Codex documents. Version 0.177 runs a sub-agent in its parent's sandbox all the same, so
 * every limit is also reported as lost.
 */
export const codexLimits: LimitWriter = (settings) => ({
  ...noLimits(settings),
  fields: readOnlySwitch({ sandbox_mode: 'read-only' })(settings).fields,
});

/** The writer for a format that cannot limit tools at all. */
export const noLimits: LimitWriter = (settings) => ({ fields: {}, isLimitLost: !isUnlimited(limitsOf(settings)) });
