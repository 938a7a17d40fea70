import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import type { Hooks } from '../agents/table.js';
import { valueAt } from '../base/collections.js';
import { readIfPresent, remove } from '../base/files.js';
import { shortHash } from '../base/hash.js';
import { lstat } from '../base/probe.js';
import { oneLine, printable, shorten } from '../base/text.js';
import { stateFolder } from '../base/user-folders.js';
import { workingFolder } from '../project/locate.js';
import { matchSkills } from './match.js';
import { openMatchIndex } from './match-index.js';

// Claude Code accepts 10,000 characters from a hook, and Codex about 2,500 tokens.
const MAX_ANSWER_LENGTH = 8000;
const MAX_DESCRIPTION_LENGTH = 160;
const MAX_SKILLS_PER_PROMPT = 3;
const FORGET_AFTER_MS = 30 * 24 * 3600 * 1000;

const PROMPT_HEADING = 'Read those of these skills that bear on the request:';
const EDIT_HEADING = 'Read these skills, which apply to the file that you are editing:';

/** Agents name the same field differently, so this returns the first of several paths that leads to text. */
function firstText(event: unknown, ...paths: string[][]): string | undefined {
  return paths
    .map((path) => valueAt(event, ...path))
    .find((value): value is string => typeof value === 'string' && value !== '');
}

function editedFiles(event: unknown): string[] {
  const file = firstText(
    event,
    ['tool_input', 'file_path'],
    ['tool_input', 'path'],
    ['tool_input', 'notebook_path'],
    ['file_path'],
  );
  if (file) return [file];
  // Codex sends a patch, which may name several files.
  const patch = firstText(event, ['tool_input', 'command'], ['tool_input', 'input']) ?? '';
  return patch.match(/(?<=^\*\*\* (?:Add File|Update File|Move to): ).+/gm) ?? [];
}

function forgetOldConversations(folder: string): void {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    if (Date.now() - (lstat(path)?.mtimeMs ?? 0) > FORGET_AFTER_MS) remove(path);
  }
}

interface Conversation {
  /** The skills that the hook has already suggested in this conversation. */
  readonly suggested: ReadonlySet<string>;
  remember(names: readonly string[]): void;
}

const UNREMEMBERED: Conversation = { suggested: new Set(), remember: () => {} };

function conversationAt(path: string): Conversation {
  const suggested = new Set(readIfPresent(path)?.toString().split('\n'));
  const remember = (names: readonly string[]): void => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, `${names.join('\n')}\n`);
      if (suggested.size === 0) forgetOldConversations(dirname(path));
    } catch {
      // The skills may be suggested again, which is better than failing to suggest them now.
    }
  };
  return { suggested, remember };
}

/** Nothing is remembered if the agent sends no id, or if there is no state folder that can be read. */
function openConversation(projectRoot: string, id: string | undefined): Conversation {
  if (!id) return UNREMEMBERED;
  try {
    // A conversation is state and not a cache, because it changes what the hook answers.
    return conversationAt(stateFolder('conversations', shortHash(`${projectRoot} ${id}`)));
  } catch {
    return UNREMEMBERED;
  }
}

export function isStartEvent(hooks: Hooks, event: unknown): boolean {
  return firstText(event, ['hook_event_name']) === hooks.start;
}

export function folderOfEvent(event: unknown, cwd: string | undefined): string {
  return workingFolder({ cwd: cwd ?? firstText(event, ['cwd']) });
}

/** Puts a text for the model into the form in which an agent takes it. */
export function answerWith(text: string, hooks: Hooks, hookEventName: string | undefined): object {
  if (hooks.flat) return { additional_context: text };
  const reloadSkills = hookEventName === hooks.start ? hooks.reloadsSkills : undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext: text, reloadSkills } };
}

/** Answers one event from an agent. The result is `undefined` if there is no new skill to suggest. */
export async function answerHook(hooks: Hooks, event: unknown, cwd: string | undefined): Promise<object | undefined> {
  const prompt = firstText(event, ['prompt']);
  const files = editedFiles(event);
  if (!prompt && files.length === 0) return undefined;
  const folder = folderOfEvent(event, cwd);
  const index = await openMatchIndex({ cwd: folder });
  const conversation = openConversation(index.root, firstText(event, ['session_id'], ['conversation_id']));

  let text = prompt ? PROMPT_HEADING : EDIT_HEADING;
  const names: string[] = [];
  const matches = matchSkills(index, { prompt, files, limit: MAX_SKILLS_PER_PROMPT }, folder);
  for (const { name, path, description } of matches) {
    const pathForAgent = folder === index.root ? path : resolve(index.root, path).replaceAll(sep, '/');
    const summary = `${name} (${pathForAgent}): ${shorten(description, MAX_DESCRIPTION_LENGTH)}`;
    const line = `\n- ${printable(oneLine(summary))}`;
    if (conversation.suggested.has(name) || text.length + line.length > MAX_ANSWER_LENGTH) continue;
    text += line;
    names.push(name);
  }
  if (names.length === 0) return undefined;
  conversation.remember(names);

  return answerWith(text, hooks, firstText(event, ['hook_event_name']) ?? (prompt ? hooks.prompt : hooks.edit.event));
}
