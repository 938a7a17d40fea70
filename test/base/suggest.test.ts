import { expect, test } from 'vitest';
import { closest, didYouMean } from '../../src/base/suggest.js';

const WORDS = ['react', 'typescript', 'agents', 'custom_overrides', 'ref', 'from', 'prune', 'go'];

test.each([
  ['raect', 'react'],
  ['React', 'react'],
  ['rfe', 'ref'],
  ['typscript', 'typescript'],
  ['tpyescrpt', 'typescript'],
  ['tpyescirpt', 'typescript'],
  ['agnet', undefined],
  ['cutsom-override', 'custom_overrides'],
  // In a config, each of these is an unknown key that gets a warning. A suggestion would make it an error.
  ['rev2', undefined],
  ['prime', undefined],
  ['format', undefined],
  ['g', undefined],
  ['', undefined],
])('the word closest to "%s" is %s', (word, expected) => {
  expect(closest(word, WORDS)).toBe(expected);
});

test('a hint falls back on a name that contains the word', () => {
  expect([didYouMean('script', WORDS), didYouMean('python', WORDS)]).toEqual(['did you mean "typescript"? ', '']);
});
