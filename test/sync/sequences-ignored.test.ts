import { slowTest } from '../support/slow.js';
import { playRandomSequences, TIMEOUT } from './sequences/play.js';

// This is a further part of sequences.test.ts. It is a file of its own so that a second worker runs it.

slowTest('the promises hold in any sequence where Git ignores the skills', { timeout: TIMEOUT }, () =>
  playRandomSequences(1, {
    'gitignore: true': { config: { gitignore: true } },
    "the user's rule for every skills folder": { files: { '.gitignore': 'skills/\nskill-library/\n' } },
    "the user's rule for one agent's folder": { files: { '.gitignore': '/.claude/\n' } },
  }),
);
