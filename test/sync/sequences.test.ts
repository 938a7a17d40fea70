import { slowTest } from '../support/slow.js';
import { playRandomSequences, TIMEOUT } from './sequences/play.js';

// After every command of a random sequence of edits, source changes and Git steps, sequences/checks.ts holds that:
// - no text that a user wrote is lost;
// - a second sync changes nothing;
// - a fresh clone with the same files and an empty cache gets the same result;
// - an update that succeeds has brought the source's changes into every copy, unless a pin holds the skill;
// - with `mirror: true`, all copies agree after a sync that succeeds.
// sequences/personal.ts holds that no personal step changes `git status`.

slowTest('the promises hold in any sequence where the skills are committed', { timeout: TIMEOUT }, () =>
  playRandomSequences(0, { committed: {} }),
);
