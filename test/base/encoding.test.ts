import { expect, test } from 'vitest';
import { decode, encodeLike } from '../../src/base/encoding.js';

const utf16le = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a byte order mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-8 with two marks', (text) => Buffer.from(`\ufeff\ufeff${text}`)],
  ['UTF-16LE', utf16le],
  ['UTF-16BE', (text) => utf16le(text).swap16()],
  ['windows-1252', (text) => Buffer.from(text.replaceAll('€', '\x80'), 'latin1')],
])('%s is read, and an edit is written in it', (_, save) => {
  const original = save('# café, 5 €\r\n');
  expect(decode(original)).toBe('# café, 5 €\r\n');
  expect(encodeLike(original, `${decode(original)}é: €\n`, 'a.yaml')).toEqual(save('# café, 5 €\r\né: €\n'));
});

test('every byte survives an edit of a file in some other single-byte encoding', () => {
  const original = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  expect(encodeLike(original, `${decode(original)}!`, 'a')).toEqual(Buffer.from([...original, 0x21]));
});

test('a new file is UTF-8', () => {
  expect(encodeLike(undefined, '日本', 'a')).toEqual(Buffer.from('日本'));
});

test.each([
  ['a character that the encoding lacks', Buffer.from('caf\xe9', 'latin1'), 'lacks a character'],
  ['a stray byte after a UTF-8 mark', Buffer.from('\xef\xbb\xbfcaf\xe9', 'latin1'), 'not valid utf-8'],
  ['half a UTF-16 unit', Buffer.concat([utf16le('a'), Buffer.from('\n')]), 'not valid utf-16le'],
  ['a lone surrogate', utf16le('a\ud800b'), 'not valid utf-16le'],
])('an edit is refused for %s', (_, original, reason) => {
  expect(() => encodeLike(original, `${decode(original)}日本`, 'a.yaml')).toThrow(new RegExp(`a.yaml: .*${reason}`));
});
