import fc from 'fast-check';
import { expect, test } from 'vitest';
import { carryEdit } from '../../src/model/carry-edit.js';

const carry = (...texts) => carryEdit(...texts.map((text) => Buffer.from(text))).toString();

test.each([
  ['beside a difference', 'a\nb\n', 'a\nB\n', 'x\nb\n', 'x\nB\n'],
  ['on the line of a difference', 'see (a/b) now\n', 'read (a/b) now\n', 'see (c/d) now\n', 'read (c/d) now\n'],
  ['of the very word that differs', 'see (a/b)\n', 'see (e/f)\n', 'see (c/d)\n', 'see (e/f)\n'],
  ['that moves a rewritten path', 'see a/b\nx\ny\n', 'x\ny\nsee a/b\n', 'see c/d\nx\ny\n', 'x\ny\nsee c/d\n'],
  ['that deletes a line that differs', 'a\nb\nc\n', 'a\nc\n', 'a\nB\nc\n', 'a\nc\n'],
  ['below a line that the other lacks', 'added\nb\n', 'added\nB\n', 'b\n', 'B\n'],
  ['into other line ends', 'a\nb\n', 'a\nB\n', 'a\r\nb\r\n', 'a\r\nB\r\n'],
])('an edit %s', (_, from, edited, to, expected) => {
  expect(carry(from, edited, to)).toBe(expected);
});

const text = fc.array(fc.constantFrom('a', 'b', 'c d', '', 'é'), { maxLength: 8 }).map((lines) => lines.join('\n'));

test('no edit gives the other rendering, and no difference gives the edit', () => {
  fc.assert(
    fc.property(text, text, (from, other) => {
      expect([carry(from, from, other), carry(from, other, from)]).toEqual([other, other]);
    }),
  );
});

test('a word that an edit adds is never lost', () => {
  fc.assert(
    fc.property(text, text, fc.nat(), (from, to, place) => {
      const lines = from.split('\n');
      lines[place % lines.length] += ' NEW';
      expect(carry(from, lines.join('\n'), to)).toContain('NEW');
    }),
  );
});
