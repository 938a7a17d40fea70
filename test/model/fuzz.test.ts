import { posix } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { resultOrError, SkillsError } from '../../src/base/errors.js';
import { matchesGlob } from '../../src/base/glob.js';
import { hashContent } from '../../src/base/hash.js';
import { relativePath } from '../../src/base/paths.js';
import { yamlString } from '../../src/base/yaml.js';
import { MARKDOWN_MARKERS, readBlock, withBlock, withoutBlock } from '../../src/indexes/managed-block.js';
import { auditFile } from '../../src/model/audit.js';
import { parsePlainYaml } from '../../src/model/front-matter/plain-yaml.js';
import { repairSkill } from '../../src/model/front-matter/repair.js';
import { findLinks, resolveLink } from '../../src/model/links.js';
import { parseMetadata } from '../../src/model/metadata.js';
import { freeName, isValidName, toValidName } from '../../src/model/names.js';
import { flawsOf, parseSkill } from '../../src/model/skill.js';
import { parseBasePack } from '../../src/project/base-packs.js';
import { readSettings } from '../../src/project/config/config.js';
import { readConfigFile } from '../../src/project/config/file.js';
import { formatLock } from '../../src/project/lock/format.js';
import { NO_LOCK } from '../../src/project/lock/lock.js';
import { parseLock } from '../../src/project/lock/parse.js';
import { parseState } from '../../src/project/state.js';
import { parseAddress } from '../../src/sources/address.js';
import { requireSafePaths } from '../../src/sources/bundle-check.js';
import { discoverSkills } from '../../src/sources/discovery/discover.js';
import { parseBatch, parseRefs, parseTree } from '../../src/sources/git/output.js';
import { mergeText } from '../../src/sync/plan/merge.js';
import { Folder } from '../support/scratch.js';
import { REPO } from '../support/shared.js';
import { runsSlowTests } from '../support/slow.js';
import { frontMatterOf } from '../support/spec.js';

const MANY = { numRuns: runsSlowTests ? 2000 : 300 };
const repo = new Folder(REPO);
const PIECES = [
  ...'\n\n\r\t :#-*&!|>\'"[]{},%@`?\\\0é\u2028',
  '---\n',
  ': ',
  '- ',
  '  ',
  'name: ',
  'description: ',
  '<!--',
  '-->',
  '](../',
  '\ufeff',
  'null',
  '1e3',
  '__proto__',
  '%zz',
  '%ff',
  '://',
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ maxLength: 6 })), { maxLength: 30, size: 'max' })
  .map((parts) => parts.join(''));
const noise = fc.oneof(fc.uint8Array({ maxLength: 200 }), text).map((value) => Buffer.from(value));

/** Real samples with a few bytes cut out or put in, and plain noise. */
function mutations(samples) {
  const edit = fc.tuple(fc.nat(5000), fc.nat(6), fc.constantFrom('', ...PIECES));
  const apply = (bytes, [at, cut, piece]) =>
    Buffer.concat([
      bytes.subarray(0, at % (bytes.length + 1)),
      Buffer.from(piece),
      bytes.subarray((at % (bytes.length + 1)) + cut),
    ]);
  return fc.oneof(noise, {
    weight: 6,
    arbitrary: fc
      .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 }))
      .map(([sample, edits]) => edits.reduce(apply, Buffer.from(sample))),
  });
}

const samples = (folder, suffix) =>
  repo
    .files(folder)
    .filter((name) => name.endsWith(suffix))
    .map((name) => repo.bytes(name));
const skillFiles = mutations(samples('test/inputs', 'SKILL.md'));
const LOCK = formatLock({
  ...NO_LOCK,
  bases: new Map([['x/s/a', { hash: '0', commit: 'a'.repeat(40) }]]),
  agents: ['claude'],
  registered: [],
  sources: new Map([['a', { commit: 'a'.repeat(40) }]]),
  categories: new Map([['c', { suffixes: ['ts'] }]]),
  skills: new Map([['s', { source: 'a', path: 'p', category: 'c', folders: ['x', 'y'] }]]),
  files: new Map([
    ['x/s/SKILL.md', '1'],
    ['y/s/SKILL.md', '1'],
    ['x/s/b', '2'],
    ['y/s/b', '3'],
  ]),
});

describe('any bytes give a result or a typed error', () => {
  test.each([
    ['SKILL.md', skillFiles, parseSkill],
    ['metadata.json', mutations([repo.bytes('skills/metadata.json')]), parseMetadata],
    [
      '.skillsrc',
      mutations([
        ...samples('test/inputs/skillsrc', '.yaml').map((bytes) => bytes.toString().replace('REGISTRY', 'a/b')),
        repo
          .read('.skillsrc.example')
          .replace(/^# (?=sources| {2}|context)/gm, '')
          .replace(/#.*/g, ''),
      ]),
      (bytes) => readSettings(readConfigFile(bytes.toString(), '.skillsrc'), '/project'),
    ],
    [
      'the lock',
      mutations([LOCK, `<<<<<<< a\n${LOCK}=======\n${LOCK}>>>>>>> b\n`]),
      (bytes) => parseLock(bytes, 'lock'),
    ],
    [
      'local state',
      mutations([
        '{"version":1,"files":[["a","b"]],"pending":[["a",{"hash":"c","base":""}]],"folders":["a"]}',
        `${'a'.repeat(64)} 3\nabc\n`,
      ]),
      (bytes) => [parseState(bytes), parseBasePack(bytes)],
    ],
    [
      'addresses',
      mutations([
        'https://me:pw@example.com/a/b.git',
        'git@example.com:a/b',
        'git+ssh://example.com/a',
        'a/b',
        '../x',
        'file:///a%20b',
      ]),
      (bytes) => parseAddress(bytes.toString(), '/project', 'here'),
    ],
    [
      "Git's output",
      mutations([`${'a'.repeat(40)} blob 3\nabc\n`, `100644 blob ${'a'.repeat(40)}  3\ta\0`]),
      (bytes) => [parseBatch(bytes), parseTree(bytes.toString(), {}), parseRefs(bytes.toString())],
    ],
    [
      'Markdown',
      skillFiles,
      (bytes) => [
        auditFile('a.md', bytes, false),
        findLinks(bytes.toString()).map(({ target }) => resolveLink('a', target, 'skills')),
        readBlock(bytes, MARKDOWN_MARKERS, 'a'),
      ],
    ],
    ['globs', text, (glob) => matchesGlob(glob, 'src/[id]/(a)/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.ts')],
  ])('%s', (_, input, parser) => {
    fc.assert(
      fc.property(input, (value) => resultOrError(() => parser(value)) !== undefined),
      MANY,
    );
  });

  test.each([
    ' ',
    '\n',
    '<!--',
    '`',
    '```\n',
    '](',
    '../',
    '[',
    'curl ',
    'send ',
    '- ',
    '"',
    'a: b\n',
    ', ',
    '# a\n',
    '\u202c',
  ])('a long run of %j does not hang a parser', (piece) => {
    const run = piece.repeat(60_000 / piece.length);
    for (const content of [
      run.repeat(8),
      `---\ndescription: ${run}x\n---\n`,
      `---\ntriggers: [${run}x]\n---\nText.`,
      `---\n${run}\n---\nText.`,
    ]) {
      const bytes = Buffer.from(content);
      expect([
        resultOrError(() => parseSkill(bytes)),
        auditFile('a.md', bytes, false),
        findLinks(content),
      ]).not.toContain(undefined);
    }
  });
});

describe('properties', () => {
  test('a repaired skill is valid, keeps its body, and needs no second repair', () => {
    const holds = (bytes) => {
      const parsed = resultOrError(() => parseSkill(bytes));
      if (parsed instanceof SkillsError) return;
      const repaired = repairSkill(bytes, 'the-name');
      expect(frontMatterOf(repaired.toString())).toMatchObject({
        name: 'the-name',
        description: expect.stringMatching(/^[\s\S]{1,1024}$/),
      });
      expect(repaired.toString().endsWith(Buffer.from(parsed.body).toString())).toBe(true);
      expect(flawsOf(parseSkill(repaired).info, 'the-name')).toEqual([]);
    };
    fc.assert(fc.property(skillFiles, holds), MANY);
  });

  test('the fast reader of plain YAML agrees with the full parser, or gives up', () => {
    const scalar = fc.oneof(
      fc.constantFrom('a', 'b c', "'it''s'", '"q"', '[a, b]', "['x', y z,]", '[]', 'true', 'No', 'a#b', 'a:b', 'é'),
      text,
    );
    const line = fc
      .tuple(
        fc.constantFrom('', '', ' ', '  ', '    '),
        fc.constantFrom('a:', 'b:', 'c:', '-', 'toString:'),
        fc.option(scalar, { freq: 2 }),
      )
      .map(([indent, head, value]) => `${indent}${head}${value === null ? '' : ` ${value}`}\n`);
    let answered = 0;
    const agrees = (yaml) => {
      const fast = parsePlainYaml(yaml);
      if (fast) expect(fast, String(answered++)).toEqual(parse(yaml) ?? {});
    };
    fc.assert(
      fc.property(
        fc.oneof(
          fc.array(line, { maxLength: 5 }).map((lines) => lines.join('')),
          mutations(samples('skills', 'SKILL.md').map((bytes) => bytes.toString().split('---\n')[1])).map(String),
        ),
        agrees,
      ),
      { numRuns: 10_000 },
    );
    expect(answered).toBeGreaterThan(1000);
  });

  test('any text survives as a YAML string, and becomes a valid name', () => {
    fc.assert(
      fc.property(fc.oneof(text, fc.string({ unit: 'binary', size: 'large' })), (value) => {
        expect(parse(`a: ${yamlString(value)}`).a).toBe(value);
        expect(isValidName(freeName(toValidName(value), (name) => name === toValidName(value)))).toBe(true);
      }),
      MANY,
    );
  });

  test('adding a block, changing it and removing it gives back the very same bytes', () => {
    fc.assert(
      fc.property(noise, (bytes) => {
        const added = resultOrError(() => withBlock(bytes, 'one', MARKDOWN_MARKERS, 'a'));
        fc.pre(!(added instanceof SkillsError));
        expect(withoutBlock(withBlock(added, 'two\nlines', MARKDOWN_MARKERS, 'a'), MARKDOWN_MARKERS, 'a')).toEqual(
          bytes,
        );
      }),
      MANY,
    );
  });

  test('line ends never change a hash, and a one-sided change always merges', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', 'c', '')).map((parts) => Buffer.from(parts.join('\n')));
    fc.assert(
      fc.property(lines, lines, (base, changed) => {
        expect(hashContent(Buffer.from(base.toString().replaceAll('\n', '\r\n')))).toBe(hashContent(base));
        expect([
          mergeText(base, changed, base),
          mergeText(base, base, changed),
          mergeText(base, changed, changed),
        ]).toEqual([changed, changed, changed]);
      }),
    );
  });

  test('the lock reads back as it was written', () => {
    expect(formatLock(parseLock(Buffer.from(LOCK), 'lock'))).toBe(LOCK);
    expect(parseLock(Buffer.from(LOCK), 'lock').files.get('y/s/b')).toBe('3');

    const folders = ['x', 'y', 'x/s', 'z/z'];
    const name = fc.constantFrom('s', 't');
    const entry = fc.shuffledSubarray(folders).map((folders) => ({ source: 'a', path: 'p', category: 'c', folders }));
    const path = fc
      .tuple(fc.constantFrom(...folders), name, fc.constantFrom('SKILL.md', 's/b'))
      .map((parts) => parts.join('/'));
    fc.assert(
      fc.property(
        fc.array(fc.tuple(name, entry)),
        fc.array(fc.tuple(path, fc.constantFrom('1', '1', '2')), { maxLength: 40, size: 'max' }),
        (skills, files) => {
          const lock = { ...parseLock(Buffer.from(LOCK), 'lock'), skills: new Map(skills), files: new Map(files) };
          const text = formatLock(lock);
          const read = parseLock(Buffer.from(text), 'lock');
          expect([read.files, formatLock(read)]).toEqual([lock.files, text]);
        },
      ),
      MANY,
    );
  });

  test('a skill thousands of folders deep is found, and then refused by the limit', () => {
    const tree = new Map([[`${'a/'.repeat(8000)}SKILL.md`, { kind: 'file', id: '1' }]]);
    const { skills } = discoverSkills(tree, { base: '', name: 's', label: 's', aliases: new Set() });
    expect(skills.map((skill) => resultOrError(() => requireSafePaths(skill))?.code)).toEqual(['limit_exceeded']);
  });

  test("a relative path is the one that Node's own function gives", () => {
    const path = fc.array(fc.constantFrom('a', 'ab', '.b'), { maxLength: 4 }).map((parts) => parts.join('/'));
    fc.assert(
      fc.property(path, path, (from, to) => {
        expect(relativePath(from, to)).toBe(posix.relative(`/${from}`, `/${to}`) || '.');
      }),
      MANY,
    );
  });

  test.each([
    ['*.ts', 'a/.b/c.ts', true],
    ['src/*.ts', 'a/src/c.ts', false],
    ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
    ['**/[id]/*.tsx', 'app/[id]/page.tsx', true],
    ['app/(shop)/**', 'app/(shop)/a.ts', true],
    ['**/+page.svelte', 'src/+page.svelte', true],
    ['**/*.{md,mdx}', 'a.mdx', true],
    ['migrations/', 'migrations/1.sql', true],
  ])('the glob %s on %s gives %s', (glob, path, expected) => {
    expect(matchesGlob(glob, path)).toBe(expected);
  });
});
