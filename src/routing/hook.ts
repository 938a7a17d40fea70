import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import type { Hooks } from '../agents/table.js';
import { valueAt } from '../base/collections.js';
import { readIfPresent, remove } from '../base/files.js';
import { keyOf } from '../base/hash.js';
import { lstat } from '../base/probe.js';
import { oneLine, printable, shorten } from '../base/text.js';
import { stateFolder } from '../base/user-folders.js';
import { workingFolder } from '../project/locate.js';
import { matchSkills } from './match.js';
import { openMatchIndex } from './match-index.js';

// Claude Code takes 10,000 characters, and Codex about 2,500 tokens.
const MOST_CHARACTERS = 8000;
const MOST_FOR_A_PROMPT = 3;
const FORGET_AFTER_MS = 30 * 24 * 3600 * 1000;

function textAt(input: unknown, ...paths: string[][]): string | undefined {
  return paths
    .map((path) => valueAt(input, ...path))
    .find((value): value is string => typeof value === 'string' && value !== '');
}

function editedFiles(input: unknown): string[] {
  const named = textAt(
    input,
    ['tool_input', 'file_path'],
    ['tool_input', 'path'],
    ['tool_input', 'notebook_path'],
    ['file_path'],
  );
  // Codex sends a patch, which may name several files.
  const patch = textAt(input, ['tool_input', 'command'], ['tool_input', 'input']) ?? '';
  return named ? [named] : (patch.match(/(?<=^\*\*\* (?:Add File|Update File|Move to): ).+/gm) ?? []);
}

/** The skills that a conversation has been told of. Without an id, or a state folder to write to, nothing is remembered. */
function conversation(
  root: string,
  id: string | undefined,
): { told: Set<string>; add(names: readonly string[]): void } {
  let path: string | undefined;
  let told = new Set<string>();
  try {
    // This is state and not a cache, because it changes what the hook answers.
    path = id && stateFolder('conversations', keyOf(`${root} ${id}`));
    if (path) told = new Set(readIfPresent(path)?.toString().split('\n'));
  } catch {
    // There is no home folder, or it cannot be read.
  }
  const add = (names: readonly string[]): void => {
    try {
      if (!path) return;
      const folder = dirname(path);
      mkdirSync(folder, { recursive: true });
      appendFileSync(path, `${names.join('\n')}\n`);
      const others = told.size === 0 ? readdirSync(folder).map((name) => join(folder, name)) : [];
      for (const other of others) if (Date.now() - (lstat(other)?.mtimeMs ?? 0) > FORGET_AFTER_MS) remove(other);
    } catch {
      // Naming a skill twice is better than never.
    }
  };
  return { told, add };
}

/** The answer to one event of an agent's, or `undefined` where there is nothing new to say. */
export async function answerHook(hooks: Hooks, input: unknown, cwd: string | undefined): Promise<object | undefined> {
  const prompt = textAt(input, ['prompt']);
  const files = editedFiles(input);
  if (!prompt && files.length === 0) return undefined;
  const from = workingFolder({ cwd: cwd ?? textAt(input, ['cwd']) });
  const library = await openMatchIndex({ cwd: from });
  const { told, add } = conversation(library.root, textAt(input, ['session_id'], ['conversation_id']));

  let text = `Read ${prompt ? 'those of these skills that bear on the request' : 'these skills, which apply to the file that you are editing'}:`;
  const names: string[] = [];
  for (const { name, path, description } of matchSkills(library, { prompt, files, limit: MOST_FOR_A_PROMPT }, from)) {
    const shown = from === library.root ? path : resolve(library.root, path).replaceAll(sep, '/');
    const line = `\n- ${printable(oneLine(`${name} (${shown}): ${shorten(description, 160)}`))}`;
    if (told.has(name) || text.length + line.length > MOST_CHARACTERS) continue;
    text += line;
    names.push(name);
  }
  if (names.length === 0) return undefined;
  add(names);
  const hookEventName = textAt(input, ['hook_event_name']) ?? (prompt ? hooks.prompt : hooks.edit.event);
  return hooks.flat ? { additional_context: text } : { hookSpecificOutput: { hookEventName, additionalContext: text } };
}
