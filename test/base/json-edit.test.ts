import fc from 'fast-check';
import { expect, test } from 'vitest';
import { insertJson, removeJson, setJson } from '../../src/base/json-edit.js';

test('in any JSON, an insertion means what it should, and its removal restores the text', () => {
  const inner = fc.dictionary(fc.constantFrom('list', 'x'), fc.array(fc.nat(9), { maxLength: 2 }), {
    noNullPrototype: true,
  });
  const document = fc.dictionary(fc.constantFrom('hooks', 'other'), inner, { noNullPrototype: true });
  fc.assert(
    fc.property(document, fc.constantFrom(0, 2, '\t'), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      const added = insertJson(text, ['hooks', 'list', 0], { a: 1 });
      expect(JSON.parse(added)).toEqual({
        ...value,
        hooks: { ...value.hooks, list: [{ a: 1 }, ...(value.hooks?.list ?? [])] },
      });
      expect(removeJson(added, ['hooks', 'list', 0])).toBe(text);
    }),
  );
  expect(removeJson('{\n  "a": 1, // one\n  "b": 2\n}', ['b'])).toMatch(/^\{\n {2}"a": 1 \/\/ one\n\s*\}$/);
});

test.each([
  ['a comma in a comment after it', '{"a": 1, "b": 2 // x, y\n}', '{"a": 1 // x, y\n}'],
  ['a comma in a comment before it', '{"a": 1 // x, y\n, "b": 2}', '{"a": 1 // x, y\n}'],
  ['a URL before it', '{\n  "a": "https://x",\n  "b": 2\n}', '{\n  "a": "https://x"\n}'],
  ['a comment before its comma', '{"b": 2 /* x, y */, "a": 1}', '{ /* x, y */ "a": 1}'],
])('a removal is not misled by %s', (_, text, expected) => {
  expect(removeJson(text, ['b'])).toBe(expected);
});

test.each([
  ['an existing value', '{"a": {"b":1 ,  "c":[ 1 ]}}', '{"a": {"b":2 ,  "c":[ 1 ]}}'],
  ['an object on one line', '{"a": {"c":[ 1 ] }}', '{"a": {"c":[ 1 ], "b": 2 }}'],
  ['an empty object', '{\n\t"a": {}\n}', '{\n\t"a": {\n\t\t"b": 2\n\t}\n}'],
  ['a missing object', '{\r\n "c":1 // x\r\n}', '{\r\n "c":1, // x\r\n "a": {\r\n  "b": 2\r\n }\r\n}'],
  ['a trailing comma', '{"a": {\n  "c":1,\n}}', '{"a": {\n  "c":1,\n  "b": 2\n}}'],
  ['null', '{"a": null}', '{"a": {\n  "b": 2\n}}'],
  ['a list in the way', '{"a": []}', undefined],
])('setting a property keeps every other byte: %s', (_, text, expected) => {
  expect(setJson(text, ['a', 'b'], 2)).toBe(expected);
});
