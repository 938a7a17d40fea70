import { resolve, sep } from 'node:path';
import type { Hooks } from '../../agents/hooks.js';
import { oneLine, printable, shorten } from '../../base/text.js';
import { nearestOrNewProject } from '../../project/locate.js';
import { isInProject } from '../file-hits.js';
import { matchSkills, suggestSkills } from '../match.js';
import { openMatchIndex } from '../match-index/open.js';
import type { MatchableSkill, MatchIndex } from '../types.js';
import { type Conversation, type Mention, openConversation } from './conversation.js';
import type { HookEvent, Occasion } from './event.js';
import { noteOpenedSkills } from './opened-skills.js';

// Claude Code accepts 10,000 characters from a hook, and Codex about 2,500 tokens.
const MAX_ANSWER_LENGTH = 8000;
const MAX_DESCRIPTION_LENGTH = 160;
/** Below this certainty, an agent may well pass over a suggestion, so the skill may be named once more. */
const STRONG_CERTAINTY = 0.7;

const HEADINGS = {
  prompt: 'Read those of these skills that bear on the request:',
  edit: 'Read these skills, which apply to the file that you are editing:',
};

type Suggestion = Mention & Pick<MatchableSkill, 'path' | 'description'>;

/** Puts a text for the model into the form in which an agent takes it. */
export function answerWith(text: string, hooks: Hooks, hookEventName: string | undefined): object {
  if (hooks.flat) return { [hooks.flat.answerKey]: text };
  const reloadSkills = hookEventName === hooks.start ? hooks.reloadsSkills : undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext: text, reloadSkills } };
}

function suggestionsFor(
  index: MatchIndex,
  occasion: Occasion & { kind: 'prompt' | 'edit' },
  folder: string,
): Suggestion[] {
  if (occasion.kind === 'prompt')
    return suggestSkills(index, occasion.prompt, folder).map(({ skill, certainty }) => ({
      ...skill,
      isWeak: certainty < STRONG_CERTAINTY,
    }));
  // Agents also edit plans and scratch files outside the project, and no skill is suggested for those.
  const files = occasion.files.filter((file) => isInProject(index.root, folder, file));
  if (files.length === 0) return [];
  return matchSkills(index, { files }, folder).map((match) => ({ ...match, isWeak: match.kind === 'foundation' }));
}

/** Writes a line for each suggestion that is new and has room, and remembers only those. */
function tell(suggestions: readonly Suggestion[], conversation: Conversation, root: string, folder: string): string {
  let text = '';
  const told: Suggestion[] = [];
  for (const suggestion of suggestions.filter(conversation.isNews)) {
    const { name, path, description } = suggestion;
    const pathForAgent = folder === root ? path : resolve(root, path).replaceAll(sep, '/');
    const line = `\n- ${printable(oneLine(`${name} (${pathForAgent}): ${shorten(description, MAX_DESCRIPTION_LENGTH)}`))}`;
    if (text.length + line.length > MAX_ANSWER_LENGTH) continue;
    text += line;
    told.push(suggestion);
  }
  if (told.length > 0) conversation.remember(told);
  return text;
}

/**
 * Copilot also runs the hooks in Claude Code's settings, but passes on only the answer to an edit. It sets this variable
 * for hooks alone, so a Claude Code that was started from its shell does not have it.
 */
function isBorrowedByCopilot(agentId: string): boolean {
  return agentId === 'claude' && process.env.COPILOT_PROJECT_DIR !== undefined;
}

/** Answers one event from an agent. The result is `undefined` if there is no new skill to suggest. */
export async function answerHook(
  agentId: string,
  hooks: Hooks,
  event: HookEvent,
  folder: string,
): Promise<object | undefined> {
  const { occasion, conversationId, name } = event;
  const isBorrowed = isBorrowedByCopilot(agentId);
  if (occasion.kind === 'start' || occasion.kind === 'other' || (isBorrowed && occasion.kind !== 'edit'))
    return undefined;
  if (occasion.kind === 'prompt' && !hooks.prompt) return undefined;
  const conversationIn = (root: string): Conversation =>
    openConversation(root, isBorrowed ? 'copilot' : agentId, conversationId);
  if (occasion.kind === 'forgetting') {
    const project = nearestOrNewProject({ cwd: folder });
    conversationIn(project.root).forget();
    return undefined;
  }
  if (occasion.kind === 'reading') {
    await noteOpenedSkills(occasion, folder, conversationIn);
    return undefined;
  }

  const index = await openMatchIndex({ cwd: folder });
  const lines = tell(suggestionsFor(index, occasion, folder), conversationIn(index.root), index.root, folder);
  const eventName = name ?? (occasion.kind === 'prompt' ? hooks.prompt : hooks.edit.event);
  return lines ? answerWith(HEADINGS[occasion.kind] + lines, hooks, eventName) : undefined;
}
