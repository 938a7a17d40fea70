import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withRelease } from '../../src/authoring/release/changelog.js';
import { slowSuite, slowTest } from '../support/slow.js';
import { gitEnvironment, isWindows, project, skill, skills } from '../support/world.js';

const metadata = (version) => JSON.stringify({ categories: { a: { version }, b: { version: '1.0.0' } } }, null, 2);
const tagsOf = ({ releases }) => releases.map(({ tag }) => tag);

/** A registry whose categories `a` and `b` are released as 1.0.0. */
async function released(files = { 'skills/metadata.json': metadata('1.0.0') }) {
  const p = project(undefined, { ...skills('a/one', 'a/two', 'b/three'), ...files }).commit();
  p.env = gitEnvironment(p.home.root);
  await p.ok('release');
  return p;
}

slowTest('a release raises, records, commits and tags what has changed, and nothing else', async () => {
  const p = await released();
  p.append('skills/a/one/SKILL.md', 'More.\n').git('commit', '-qam', 'Say more in one');
  p.commit({ ...skills('a/new'), 'skills/a/two': null, 'skills/b/three/evals/evals.json': '{}' });
  const head = p.head;
  expect([tagsOf(await p.report('release', '--dry-run')), p.head]).toEqual([['a-v2.0.0'], head]);

  await p.ok('release');

  expect(p.read('skills/a/CHANGELOG.md').replace(/ - [\d-]{10}/g, '')).toBe(
    '# Changelog of a\n\n## 2.0.0\n\n- Added `new`.\n- Changed `one`:\n  - Say more in one\n- Removed `two`.\n\n## 1.0.0\n\n- Added `one`.\n- Added `two`.\n',
  );
  expect([
    p.json('skills/metadata.json').categories.a.version,
    p.git('tag', '--points-at', 'HEAD'),
    p.git('status', '--short'),
  ]).toEqual(['2.0.0', 'a-v2.0.0', '']);
  expect((await p.ok('release')).stdout).toContain('No category has changed');
});

slowTest('a version without its tag is found, and released as it is', async () => {
  const p = await released();
  await p.ok('release', '--check');
  p.commit({ 'skills/metadata.json': metadata('1.4.0') });
  expect(await p.run('release', '--check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('a 1.4.0 has no tag a-v1.4.0'),
  });
  expect(tagsOf(await p.report('release'))).toEqual(['a-v1.4.0']);

  // A run that ended between its commit and its tag is finished by the next.
  const head = p.head;
  p.git('tag', '--delete', 'a-v1.4.0');
  expect([tagsOf(await p.report('release')), p.head]).toEqual([['a-v1.4.0'], head]);
});

slowSuite('other releases', () => {
  test.each([
    ['an edited skill', { 'skills/a/one/références.md': 'More.' }, [], ['a-v1.0.1']],
    ['a shared file', { 'skills/b/references/terms.md': 'Terms.' }, [], ['b-v1.0.1']],
    ['a new skill', skills('a/new'), [], ['a-v1.1.0']],
    ['a skill inside a skill', { 'skills/a/one/inner/SKILL.md': skill('inner') }, [], ['a-v1.0.1']],
    [
      'a named category with --bump, though no skill has changed',
      { 'README.md': 'Hello.' },
      ['b', '--bump', 'patch'],
      ['b-v1.0.1'],
    ],
    ['one of two categories', skills('a/new', 'b/other'), ['b', '--bump', 'major'], ['b-v2.0.0']],
  ])('%s', async (_, files, args, tags) => {
    expect(tagsOf(await (await released()).commit(files).report('release', ...args))).toEqual(tags);
  });

  test('a tag that was never pushed is made at its release, and later changes get a release of their own', async () => {
    const p = (await released()).commit(skills('a/new'));
    await p.ok('release');
    const releaseCommit = p.head;
    p.git('tag', '--delete', 'a-v1.1.0');
    p.append('skills/a/one/SKILL.md', 'More.\n').commit();
    expect((await p.run('release', '--check')).code).toBe(1);
    expect(tagsOf(await p.report('release'))).toEqual(['a-v1.1.0', 'a-v1.1.1']);
    expect(p.git('rev-parse', 'a-v1.1.0^{commit}')).toBe(releaseCommit);
  });

  test('a renamed category that keeps its tags gets a major version', async () => {
    const p = await released();
    p.git('mv', 'skills/b', 'skills/c');
    p.replace('skills/metadata.json', '"b":', '"c":').commit();
    expect(tagsOf(await p.report('release'))).toEqual(['b-v2.0.0']);
  });

  test.each([
    ['0.5.0', 'a 0.5.0 has no tag, and is older than a-v1.0.0'],
    ['v1.1.0', 'not of the form 1.2.3'],
  ])('the version %s fails the check', async (version, message) => {
    const p = (await released()).commit({ 'skills/metadata.json': metadata(version) });
    const { code, error } = await p.report('release', '--check');
    expect([code, error.message]).toEqual([1, expect.stringContaining(message)]);
  });

  test('in a registry of plugins, a new skill goes beside the others, and its placeholders are counted', async () => {
    const p = project(undefined, {
      'plugins/db/skills/one/SKILL.md': skill('one'),
      'plugins/ui/skills/two/SKILL.md': skill('two'),
    }).commit();
    p.env = gitEnvironment(p.home.root);
    await p.ok('release');
    await p.ok('show', 'one');
    expect((await p.report('new', 'db/sharding')).files).toContain('plugins/db/skills/sharding/SKILL.md');
    const report = await p.commit().report('release');
    expect([tagsOf(report), report.warnings]).toEqual([['db-v1.1.0'], 3]);
    expect(tagsOf(await p.commit(skills('db/elsewhere')).report('release'))).toEqual(['db-v1.2.0']);
  });

  test('a pre-release is tagged once, and the next change ends it', async () => {
    const p = (await released()).commit({ 'skills/metadata.json': metadata('2.0.0-rc.1') });
    expect([tagsOf(await p.report('release')), tagsOf(await p.report('release'))]).toEqual([['a-v2.0.0-rc.1'], []]);
    expect(tagsOf(await p.commit(skills('a/new')).report('release'))).toEqual(['a-v2.0.0']);
  });

  test('a registry without a metadata.json has its versions in its tags', async () => {
    const p = await released({});
    expect([tagsOf(await p.commit(skills('b/new')).report('release')), p.has('skills/metadata.json')]).toEqual([
      ['b-v1.1.0'],
      false,
    ]);
  });

  test('a registry may lie in a folder of its repository', async () => {
    const p = project(undefined, {
      'kit/skills/a/one/SKILL.md': skill('one'),
      'kit/skills/metadata.json': '{}',
    }).commit();
    p.env = gitEnvironment(p.home.root);
    await p.ok('release', '--cwd', 'kit');
    p.append('kit/skills/a/one/SKILL.md', 'More.\n').commit();
    expect((await p.report('release', '--cwd', 'kit')).releases).toMatchObject([
      { tag: 'a-v1.0.1', changes: [{ kind: 'changed', name: 'one', commits: ['Change'] }] },
    ]);
  });

  test('it refuses what would give a wrong release, and changes nothing', async () => {
    const p = await released();
    const refusal = async (at, ...args) => {
      const before = [at.tree(), at.head, at.git('tag')];
      const { error } = await at.report('release', ...args);
      expect([at.tree(), at.head, at.git('tag')]).toEqual(before);
      return error.message;
    };
    expect(await refusal(p, 'aa')).toContain('no category "aa"');
    expect(await refusal(p, '--bump', 'big')).toContain('--bump takes');
    expect(await refusal(p.write(skills('a/new')))).toContain('the work tree has changes');
    await p.commit().ok('release');
    const shallow = project();
    shallow.git('clone', '-q', '--depth', '1', p.url, '.');
    expect(await refusal(shallow)).toContain('shallow clone');
    p.git('checkout', '-q', '-b', 'old', 'a-v1.0.0');
    expect(await refusal(p)).toContain('a-v1.1.0 is newer than this checkout');
    p.git('checkout', '-q', 'main');
    expect(await refusal(p.append('skills/a/one/SKILL.md', '[More](more.md)\n').commit())).toContain(
      'validation fails',
    );

    await p.ok('validate', '--update-baseline');
    expect(tagsOf(await p.commit().report('release'))).toEqual(['a-v1.1.1']);
  });

  test.skipIf(isWindows)('a commit that a hook refuses is undone', async () => {
    const p = (await released()).commit(skills('a/new'));
    p.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho Not today >&2; exit 1\n' });
    chmodSync(p.path('.git/hooks/pre-commit'), 0o755);
    expect((await p.report('release')).error.message).toContain('Not today');
    expect([p.git('status', '--short'), p.git('tag', '--points-at', 'HEAD')]).toEqual(['', '']);
  });
});

describe('a changelog that the maintainer has written', () => {
  const SECTION = '## 1.1.0 - today\n\n- Added `x`.\n';
  test.each([
    ['# Notes\n\nBy hand.', `# Notes\n\nBy hand.\n\n${SECTION}`],
    ['## Unreleased\n\n## [1.0.0] - 2026-01-01\n', `## Unreleased\n\n${SECTION}\n## [1.0.0] - 2026-01-01\n`],
    ['# A\r\n\r\n## a-v1.0.0\r\n', `# A\n\n${SECTION}\n## a-v1.0.0\n`.replaceAll('\n', '\r\n')],
    ['## v1.1.0\n\nIn my words.\n', '## v1.1.0\n\nIn my words.\n'],
    ['## 1.1.0-rc.1\n', `# Changelog of a\n\n${SECTION}\n## 1.1.0-rc.1\n`],
  ])('%j keeps its text', (before, after) => {
    const release = { category: 'a', version: '1.1.0', changes: [{ kind: 'added', name: 'x', commits: [] }] };
    expect(withRelease(before, release, 'today')).toBe(after);
  });
});
