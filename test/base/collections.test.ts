import { expect, test } from 'vitest';
import { limitedTo } from '../../src/base/collections.js';

test('once a limited task has failed, the waiting ones fail without being started', async () => {
  const inTurn = limitedTo(1);
  const started = [];
  const task = (name) => async () => {
    started.push(name);
    if (name === 'bad') throw new Error('Refused.');
  };
  const results = await Promise.allSettled(['good', 'bad', 'late'].map((name) => inTurn(task(name))));
  expect(results.map(({ reason }) => reason?.message)).toEqual([undefined, 'Refused.', 'Refused.']);
  expect(started).toEqual(['good', 'bad']);
});
