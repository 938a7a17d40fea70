import type { Hooks } from '../../agents/hooks.js';
import { valueAt } from '../../base/collections.js';
import { parseJson } from '../../base/text.js';

// Each agent sends its events in a shape of its own. This file reads them all into one.

export type Occasion =
  | { readonly kind: 'start' }
  /** The agent has dropped or summarised what it was told so far. */
  | { readonly kind: 'forgetting' }
  | { readonly kind: 'prompt'; readonly prompt: string }
  | { readonly kind: 'edit'; readonly files: readonly string[] }
  /** The agent has opened a skill by its name, or has read files. */
  | { readonly kind: 'reading'; readonly skill?: string; readonly files: readonly string[] }
  | { readonly kind: 'other' };

export interface HookEvent {
  readonly occasion: Occasion;
  /** The agent's own name for the event. */
  readonly name: string | undefined;
  readonly cwd: string | undefined;
  /** This id tells one conversation from another, and a sub-agent from the main agent. */
  readonly conversationId: string | undefined;
}

const PATCHED_FILE = /(?<=^\*\*\* (?:Add File|Update File|Move to): ).+/gm;
const PRINTING_COMMAND = /\b(?:cat|sed(?! -i)|head|tail|nl|bat|less|type|Get-Content)\s[^|;&>\n]*/g;

/** Agents name the same field differently, so this returns the first of several keys that holds text. */
function firstText(value: unknown, ...keys: string[]): string | undefined {
  return keys.map((key) => valueAt(value, key)).find((text): text is string => typeof text === 'string' && text !== '');
}

/** Codex has no tool that reads a file, and prints it in the shell. */
function printedFiles(command: string): string[] {
  return (command.match(PRINTING_COMMAND) ?? [])
    .flatMap((part) => part.match(/"[^"]*"|'[^']*'|\S+/g) ?? [])
    .map((word) => word.replace(/^["']|["']$/g, ''));
}

function toolOccasion(event: unknown, hooks: Hooks): Occasion {
  const written = valueAt(event, 'tool_input') ?? valueAt(event, 'toolArgs') ?? event;
  // Copilot may send a tool's arguments as JSON in a string, and sends a patch as it is.
  const input = typeof written === 'string' ? (parseJson(written) ?? { input: written }) : written;
  const file = firstText(input, 'file_path', 'path', 'notebook_path');
  const text = firstText(input, 'command', 'input', 'patch') ?? '';
  const patched = text.match(PATCHED_FILE);
  if (patched) return { kind: 'edit', files: patched };
  if (hooks.reading.tools.split('|').includes(firstText(event, 'tool_name', 'toolName') ?? ''))
    return { kind: 'reading', skill: firstText(input, 'skill', 'name'), files: file ? [file] : printedFiles(text) };
  return file ? { kind: 'edit', files: [file] } : { kind: 'other' };
}

function occasionOf(event: unknown, name: string | undefined, hooks: Hooks): Occasion {
  const source = firstText(event, 'source');
  const trigger = firstText(event, 'trigger');
  // Copilot does not name its events, so they are known by their fields.
  if (name ? name === hooks.start : source)
    return { kind: source === 'compact' || source === 'clear' ? 'forgetting' : 'start' };
  if (name ? /^(pre|post)comp(act|ress)$/i.test(name) : trigger) {
    const isCertain = !trigger || (hooks.compaction?.trigger ?? trigger) === trigger;
    return { kind: isCertain ? 'forgetting' : 'other' };
  }
  const prompt = firstText(event, 'prompt');
  // Claude Code reports the end of a background task as a prompt, although nobody typed it.
  if (prompt?.trimStart().startsWith('<task-notification>')) return { kind: 'other' };
  return prompt ? { kind: 'prompt', prompt } : toolOccasion(event, hooks);
}

export function readEvent(event: unknown, hooks: Hooks): HookEvent {
  const name = firstText(event, 'hook_event_name');
  const session = firstText(event, 'session_id', 'sessionId', 'conversation_id');
  return {
    occasion: occasionOf(event, name, hooks),
    name,
    cwd: firstText(event, 'cwd'),
    conversationId: session && `${session} ${firstText(event, 'agent_id', 'agentId') ?? ''}`,
  };
}
