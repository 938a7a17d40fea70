import { expect, test } from 'vitest';
import { classifyFile, UNKNOWN_BASE, writtenInLock } from '../../src/installed/ownership.js';
import { NO_LOCK } from '../../src/project/lock/lock.js';

const file = (hash) => ({ hash, executable: false });

test.each([
  ['the recorded version', file('v1'), { base: 'v1' }, false, 'ours', 'v1'],
  ['another version of the source', file('v2'), { base: 'v1', otherVersions: ['v2'] }, false, 'ours', 'v2'],
  ['changed bytes', file('mine'), { base: 'v1' }, false, 'edited', 'v1'],
  ['changed bytes of unknown origin', file('mine'), { base: UNKNOWN_BASE }, false, 'edited', UNKNOWN_BASE],
  ['a file that no record lists', file('v1'), undefined, false, 'own', undefined],
  ['a link in place of a recorded file', 'link', { base: 'v1' }, false, 'own', 'v1'],
  ['a folder that no record lists', 'folder', undefined, false, 'own', undefined],
  ['a recorded file that is gone', 'missing', { base: 'v1' }, false, 'missing', 'v1'],
  ['an override that is gone', 'missing', { base: 'v1' }, true, 'missing', 'v1'],
  ['an unchanged override', file('v2'), { base: 'v1', otherVersions: ['v2'] }, true, 'overridden', 'v2'],
  ['an edited override', file('mine'), { base: 'v1' }, true, 'overridden', 'v1'],
  ['an override that no sync wrote', file('mine'), undefined, true, 'overridden', undefined],
  ['an override that is a link', 'link', undefined, true, 'overridden', undefined],
])('the ownership of %s', (_, actual, written, isOverridden, state, base) => {
  expect(classifyFile(actual, written, isOverridden)).toEqual({ state, actual, base });
});

test.each([
  ['plain', { base: 'v2' }],
  ['conflicted', { base: 'v1', otherVersions: ['v2'] }],
  ['orphaned', { base: 'v1' }],
  ['unlisted', undefined],
])('what a lock says about a file that is %s', (path, expected) => {
  const files = new Map(Object.entries({ plain: 'v2', conflicted: 'v2' }));
  const bases = new Map(Object.entries({ conflicted: { hash: 'v1' }, orphaned: { hash: 'v1' } }));
  expect(writtenInLock({ ...NO_LOCK, files, bases }, path)).toEqual(expected);
});
