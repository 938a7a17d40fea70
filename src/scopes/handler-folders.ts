import { join } from 'node:path';
import { hashContent } from '../base/hash.js';
import { isWithin } from '../base/paths.js';
import { lstat } from '../base/probe.js';
import { readIfReadable, type SkillHeader } from './read.js';

// A folder that has a handler and no SKILL.md is a skill too. It has no text, and can only be run.

export const HANDLER_FILES = ['index.ts', 'index.js'];

/** Many folders have an index file. Without a SKILL.md beside it, only one that mentions `handle` counts as a handler. */
function handlerIn(folder: string): string | undefined {
  return HANDLER_FILES.map((name) => join(folder, name)).find(
    (path) => lstat(path)?.isFile() && /\bhandle\b/.test(readIfReadable(path)?.toString() ?? ''),
  );
}

/**
 * Picks the skills among `folders`, which have no SKILL.md. That list must have each parent before its children.
 * A folder with skills below it only groups them, and a folder inside a skill is a part of that skill.
 */
export function findHandlerFolders(
  folders: readonly string[],
  skillFolders: readonly string[],
): { folder: string; handler: string }[] {
  const found: { folder: string; handler: string }[] = [];
  for (const folder of folders) {
    const handler = handlerIn(folder);
    if (!handler || skillFolders.some((skill) => isWithin(folder, skill))) continue;
    if (!found.some((outer) => isWithin(outer.folder, folder))) found.push({ folder, handler });
  }
  return found;
}

/** What stands in for the front matter of a skill that is only a handler. */
export function headerOfHandler(id: string, handler: string): SkillHeader {
  return {
    hash: hashContent(readIfReadable(handler) ?? Buffer.alloc(0)),
    signature: undefined,
    description: `Runs the command /${id}.`,
    frontmatter: {},
    bodyOffset: 0,
    bodySize: 0,
    gates: undefined,
    manualOnly: false,
    applicability: { tasks: [], languages: [] },
  };
}
