import { slowTest } from '../support/slow.js';
import { skill } from '../support/world.js';
import { playRandomSequences, TIMEOUT } from './sequences/play.js';

// This is a further part of sequences.test.ts, for projects that mirror their skills and have one of their own.

const files = { '.claude/skills/mine/SKILL.md': skill('mine', { body: `${'\n'.repeat(8)}USER-1000.` }) };

slowTest('the promises hold in any sequence where the copies are mirrored', { timeout: TIMEOUT }, () =>
  playRandomSequences(2, {
    committed: { config: { mirror: true }, files },
    'gitignore: true': { config: { mirror: true, gitignore: true }, files },
  }),
);
