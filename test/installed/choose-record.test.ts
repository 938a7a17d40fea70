import { expect, test } from 'vitest';
import { chooseRecord } from '../../src/installed/choose-record.js';
import { classifyFile } from '../../src/installed/ownership.js';

// Unless a row says otherwise, the lock is at v2, this checkout last wrote v1, and there is no receipt.
const USUAL = { locked: [{ base: 'v2' }], receipt: undefined, local: { base: 'v1' } };
const LOCAL_CONFLICT = { local: { base: 'v1', unsettled: 'conflict' } };

test.each([
  ['a committed edit starts from the lock', 'with-lock', {}, 'mine', 'edited v2'],
  ['a committed return to my old version is an edit', 'with-lock', {}, 'v1', 'edited v2'],
  ["a committed file that the lock has dropped is the user's", 'with-lock', { locked: [] }, 'v1', 'own undefined'],
  ['a receipt does not count for a committed file', 'with-lock', { receipt: { base: 'v0' } }, 'mine', 'edited v2'],
  [
    'an orphan from the first release stays known',
    'with-lock',
    { locked: [], local: { base: 'v1', unsettled: 'orphan' } },
    'mine',
    'edited v1',
  ],
  ['a conflict that only the local state knows stays', 'with-lock', LOCAL_CONFLICT, 'mine', 'edited v1'],
  [
    'both sides of a conflicted lock are ours',
    'with-lock',
    { locked: [{ base: 'v2' }, { base: 'v3' }] },
    'v3',
    'ours v3',
  ],
  [
    'an edit under sides that disagree has no base',
    'with-lock',
    { locked: [{ base: 'v2' }, { base: 'v3' }] },
    'mine',
    'edited ',
  ],
  [
    'an edit under sides that agree has theirs',
    'with-lock',
    { locked: [{ base: 'v2' }, { base: 'v2' }] },
    'mine',
    'edited v2',
  ],

  ['an ignored edit starts from the receipt', 'ignored', { receipt: { base: 'v0' } }, 'mine', 'edited v0'],
  ['an ignored old version is ours', 'ignored', { receipt: { base: 'v0' } }, 'v0', 'ours v0'],
  ["an ignored file that the receipt lacks is the user's", 'ignored', { receipt: 'unlisted' }, 'mine', 'own undefined'],
  ["the lock's own version is ours whatever the receipt says", 'ignored', { receipt: 'unlisted' }, 'v2', 'ours v2'],
  ['without a receipt, the local state counts', 'ignored', {}, 'mine', 'edited v1'],
  [
    "an ignored file that this checkout never wrote is the user's",
    'ignored',
    { local: 'unlisted' },
    'mine',
    'own undefined',
  ],
  ['an ignored file with no record of its own has no base', 'ignored', { local: 'stale' }, 'v1', 'edited '],

  ['an uncommitted install starts from the local state', 'in-place', {}, 'mine', 'edited v1'],
  ['an uncommitted install falls back on the lock', 'in-place', { local: 'stale' }, 'mine', 'edited v2'],

  ['without Git, records that disagree give no base', 'unknown', {}, 'mine', 'edited '],
  ['without Git, the version of either record is ours', 'unknown', {}, 'v1', 'ours v1'],
  ['without Git, records that agree give the base', 'unknown', { locked: [{ base: 'v1' }] }, 'mine', 'edited v1'],
  ['without Git, a local conflict stays', 'unknown', LOCAL_CONFLICT, 'mine', 'edited v1'],
])('%s', (_, travel, records, hash, expected) => {
  const { state, base } = classifyFile({ hash }, chooseRecord({ ...USUAL, ...records, travel }, hash), false);
  expect(`${state} ${base}`).toBe(expected);
});
