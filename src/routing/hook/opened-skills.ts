import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { hashContent } from '../../base/hash.js';
import { statisticsPath } from '../../statistics/path.js';
import { openMatchIndex } from '../match-index/open.js';
import type { MatchableSkill } from '../types.js';
import type { Conversation } from './conversation.js';
import type { Occasion } from './event.js';

const SKILL_PATH = /([^\\/]+)[\\/]SKILL\.md$/;

/** Adds one load of each skill to the statistics. The agent read it from the disk, so it is no hit of the cache. */
async function countLoads(root: string, skills: readonly MatchableSkill[]): Promise<void> {
  const [{ recordUsage }, { openStore }] = await Promise.all([
    import('../../statistics/usage.js'),
    import('../../statistics/store.js'),
  ]);
  const rows = skills.map(({ name, category, path }) => {
    const file = resolve(root, path);
    const bytes = readFileSync(file);
    return {
      id: name,
      category,
      path: file,
      hash: hashContent(bytes),
      size: bytes.length,
      lastLoaded: new Date().toISOString(),
      loads: 1,
    };
  });
  // The hook cannot show a warning, so the message about a damaged database is discarded. The store starts a new one.
  const store = await openStore(statisticsPath(root), () => {});
  await recordUsage(store, rows, { hits: 0, misses: rows.length, evictions: 0, memoryBytes: 0 });
}

/** Remembers the skills that an agent has opened, so that the hook does not suggest them, and counts them for `stats`. */
export async function noteOpenedSkills(
  { skill, files }: Occasion & { kind: 'reading' },
  workingFolder: string,
  conversationIn: (root: string) => Conversation,
): Promise<void> {
  // A file counts by its folder's name, since each agent reads a copy of its own.
  const names = [skill, ...files.map((file) => SKILL_PATH.exec(file)?.[1])].filter(Boolean);
  // Most files that an agent reads are not skills, and the index is not opened for those.
  if (names.length === 0) return;
  const { root, skills, countsLoads } = await openMatchIndex({ cwd: workingFolder });
  const opened = skills.filter(({ name }) => names.includes(name));
  if (opened.length === 0) return;
  conversationIn(root).remember(opened.map(({ name }) => ({ name, isWeak: false })));
  if (countsLoads) await countLoads(root, opened);
}
