import { slowTest } from '../support/slow.js';
import { skill } from '../support/world.js';
import { playRandomSequences, sequencePlayer, TIMEOUT } from './sequences/play.js';

// This is a further part of sequences.test.ts, for projects that mirror their skills and have one of their own.

const files = { '.claude/skills/mine/SKILL.md': skill('mine', { body: `${'\n'.repeat(8)}USER-1000.` }) };

slowTest('the promises hold in any sequence where the copies are mirrored', { timeout: TIMEOUT }, () =>
  playRandomSequences(2, {
    committed: { config: { mirror: true }, files },
    'gitignore: true': { config: { mirror: true, gitignore: true }, files },
  }),
);

slowTest('one sync is enough when a mirrored skill is deferred while its edit is in conflict', async () => {
  const play = await sequencePlayer({ committed: { config: { mirror: true }, files } }, () => {});
  const [edit, changeSource] = [
    { do: 'edit', id: 'a/one', file: 0, line: 1 },
    { do: 'changeSourceLine', id: 'a/one', line: 1 },
  ];
  // Each round checks that nothing is lost, and that a second sync changes nothing.
  await play('committed', [
    { steps: [edit], command: 'sync' },
    { steps: [edit, changeSource, { do: 'configure', changes: [{ context: { budget: 0 } }] }], command: 'update' },
  ]);
});
