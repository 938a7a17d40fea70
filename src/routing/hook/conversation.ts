import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent, remove } from '../../base/files.js';
import { shortHash } from '../../base/hash.js';
import { lstat } from '../../base/probe.js';
import { stateFolder } from '../../base/user-folders.js';

const FORGET_AFTER_MS = 30 * 24 * 3600 * 1000;

/** A skill that the hook names. After a weak mention, a strong one may still follow. */
export interface Mention {
  readonly name: string;
  readonly isWeak: boolean;
}

/** What one agent has been told in one conversation. */
export interface Conversation {
  isNews(mention: Mention): boolean;
  remember(mentions: readonly Mention[]): void;
  forget(): void;
}

const UNREMEMBERED: Conversation = { isNews: () => true, remember: () => {}, forget: () => {} };

function lineOf({ name, isWeak }: Mention): string {
  return isWeak ? `${name}\tweak` : name;
}

function forgetOldConversations(folder: string): void {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    if (Date.now() - (lstat(path)?.mtimeMs ?? 0) > FORGET_AFTER_MS) remove(path);
  }
}

function conversationAt(path: string): Conversation {
  const lines = new Set(readIfPresent(path)?.toString().split('\n'));
  return {
    isNews: (mention) => !lines.has(mention.name) && !lines.has(lineOf(mention)),
    remember: (mentions) => {
      try {
        mkdirSync(dirname(path), { recursive: true });
        appendFileSync(path, mentions.map((mention) => `${lineOf(mention)}\n`).join(''));
        if (lines.size === 0) forgetOldConversations(dirname(path));
      } catch {
        // The skills may be suggested again, which is better than failing to suggest them now.
      }
    },
    forget: () => remove(path),
  };
}

/** Nothing is remembered if the agent sends no id, or if there is no state folder that can be read. */
export function openConversation(projectRoot: string, agentId: string, listener: string | undefined): Conversation {
  if (!listener) return UNREMEMBERED;
  try {
    // A conversation is state and not a cache, because it changes what the hook answers.
    return conversationAt(stateFolder('conversations', shortHash(`${projectRoot} ${agentId} ${listener}`)));
  } catch {
    return UNREMEMBERED;
  }
}
