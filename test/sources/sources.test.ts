import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { gitBackend, serve } from '../support/servers.js';
import { slowTest } from '../support/slow.js';
import { hasTmux, terminal } from '../support/terminal.js';
import { gitRegistry, project, Repo, skill, skills, synced } from '../support/world.js';

const at = (...folders) =>
  Object.fromEntries(folders.map((folder) => [`${folder}/SKILL.md`, skill(folder.split('/').at(-1))]));
const listed = async (p) => (await p.report('list')).skills.map(({ category, name }) => `${category}/${name}`);

async function from(files, source = {}) {
  const repo = new Repo(new Folder().path('My Tools')).commit(files);
  const p = project({ agents: ['claude'], sources: [{ from: repo.url, ...source }] });
  return Object.assign(p, { first: await p.run('sync') });
}

/** Sends github.com and gitlab.com to a local repository, through the user's own Git config. */
function standingFor(p, repo, ...urls) {
  p.home.write({ '.gitconfig': `[url "${repo.url}"]\n${urls.map((url) => `insteadOf = ${url}\n`).join('')}` });
  return p;
}

describe('discovery', () => {
  test('skills are found at any depth and under dot-folders, mirrors count once, and an inner skill is part of its outer one', async () => {
    const p = await from({
      ...at(
        'skills/plain',
        'plugins/ops/skills/deploy',
        '.curated/hidden',
        'a/b/c/d/e/f/Deep Skill',
        'skills/plain/inner',
        'node_modules/x/foreign',
      ),
      ...at(
        '.claude/skills/plain',
        'plugins/other/skills/deploy',
        '.cursor/skills/only-here',
        '.codex/skills/only-here',
      ),
      '.codex/skills/plain/SKILL.md': skill('plain', { body: 'Adapted.' }),
      '.gemini/skills': { link: '../skills' },
      'docs/skill.md': 'About skills.',
    });
    expect(await listed(p)).toEqual(['f/deep-skill', 'my-tools/hidden', 'my-tools/plain', 'ops/deploy']);
    expect(p.files('.claude/skills/plain')).toEqual([
      '.claude/skills/plain/SKILL.md',
      '.claude/skills/plain/inner/SKILL.md',
    ]);
  });

  test('a repository that is one skill has its declared name', async () => {
    const p = await from({ 'SKILL.md': skill('whatever'), 'scripts/go.py': 'pass' });
    expect(p.files('.claude/skills/whatever').map((name) => name.slice(24))).toEqual(['SKILL.md', 'scripts/go.py']);
    expect((await p.report('sync')).files).toEqual([]);
  });

  test('path, include, exclude, category and rename apply, and an edit follows a rename', async () => {
    const source = { path: 'x', include: ['t*', 'one'], exclude: ['three'], category: 'team' };
    const p = await from(at('x/one', 'x/two', 'x/three', 'x/four', 'y/ten'), source);
    expect(await listed(p)).toEqual(['team/one', 'team/two']);
    p.append('.claude/skills/one/SKILL.md', 'Mine.');
    const config = p.json('.skillsrc');
    await p.configure({ ...config, sources: [{ ...config.sources[0], rename: { one: 'first' } }] }).ok('sync');
    expect([p.installed(), p.read('.claude/skills/first/SKILL.md')]).toEqual([
      ['first', 'two'],
      expect.stringMatching(/name: first[\s\S]*Mine/),
    ]);
    expect((await from(at('x/one'), { path: 'z' })).first).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no folder "z"'),
    });
  });

  test('links inside the repository are copied as their targets; LFS pointers and submodules get a warning', async () => {
    const repo = new Repo().commit({
      ...at('skills/one'),
      'docs/guide.md': 'Guide.',
      'skills/one/docs': { link: '../../docs' },
      'skills/one/g.md': { link: 'docs/guide.md' },
      'skills/one/big.bin': 'version https://git-lfs.github.com/spec/v1\n',
    });
    repo.git('update-index', '--add', '--cacheinfo', `160000,${repo.head},skills/one/vendor`);
    repo.git('commit', '-qm', 'Add');
    for (const source of [repo.url, repo.root]) {
      const p = project({ agents: ['claude'], sources: [source] });
      expect((await p.ok('sync')).stderr).toMatch(
        source === repo.url ? /big.bin is a Git LFS pointer[\s\S]*vendor is a submodule/ : /LFS pointer/,
      );
      expect([p.read('.claude/skills/one/docs/guide.md'), p.tree()['.claude/skills/one/g.md']]).toEqual([
        'Guide.',
        expect.stringMatching(/^\w{40}/),
      ]);
    }
  });

  test('what lies outside the skills is not downloaded where the server can leave it out', async () => {
    const repo = new Repo().commit({
      ...at('skills/one', 'skills/two'),
      'skills/two/notes.md': 'Notes.',
      'assets/video.bin': randomBytes(8_000_000),
    });
    const server = await serve(gitBackend(repo));
    const p = project({ agents: ['claude'], sources: [{ from: `${server.url}/acme/skills`, include: ['one'] }] });
    await p.ok('sync');
    expect(p.home.files().reduce((total, name) => total + p.home.bytes(name).length, 0)).toBeLessThan(100_000);
    p.replace('.skillsrc', '"one"', '"two"');
    expect(await p.report('sync', '--offline')).toMatchObject({ code: 3, error: { code: 'not_cached' } });
    await p.ok('sync');
    expect(p.installed()).toEqual(['two']);
  });

  test('sources are locked, and updated one at a time', async () => {
    const [one, two] = ['one', 'two'].map((name) => new Repo(new Folder().path(`repo-${name}`)).commit(at(name)));
    const p = project({ agents: ['claude'], sources: [one.url, two.url] });
    await p.ok('sync');
    one.commit(at('one-more'));
    two.commit(at('two-more'));
    expect((await p.report('outdated')).outdated).toHaveLength(2);
    await p.ok('update', 'repo-two');
    expect(p.installed()).toEqual(['one', 'two', 'two-more']);
  });
});

describe('add and remove', () => {
  const CONFIG = '# Ours.\nagents: [claude]   # for now\n';

  test.each([
    ['acme/tools', '  - from: acme/tools\n', ['one', 'two']],
    ['acme/tools@feature/new', '  - from: acme/tools\n    ref: feature/new\n', ['one', 'three', 'two']],
    [
      'github.com/acme/tools/tree/feature/new/skills/three',
      '  - from: https://github.com/acme/tools\n    ref: feature/new\n    path: skills/three\n',
      ['three'],
    ],
    [
      'https://github.com/acme/tools/blob/main/skills/one/SKILL.md?plain=1#L3',
      '  - from: https://github.com/acme/tools\n    ref: main\n    path: skills/one\n',
      ['one'],
    ],
    [
      'https://gitlab.com/acme/sub/tools/-/tree/feature/new/skills?ref_type=heads',
      '  - from: https://gitlab.com/acme/sub/tools\n    ref: feature/new\n    path: skills\n',
      ['one', 'three', 'two'],
    ],
    ['git@github.com:acme/tools.git', '  - from: git@github.com:acme/tools.git\n', ['one', 'two']],
  ])('add %s', async (pasted, entry, installed) => {
    const repo = new Repo().commit(at('skills/one', 'skills/two'));
    repo.git('checkout', '-qb', 'feature/new');
    repo.commit(at('skills/three')).git('checkout', '-q', 'main');
    const p = standingFor(
      project(CONFIG),
      repo,
      'https://github.com/acme/tools',
      'https://gitlab.com/acme/sub/tools',
      'git@github.com:acme/tools.git',
    );
    await p.ok('add', pasted);
    expect([p.read('.skillsrc'), p.installed()]).toEqual([`${CONFIG}sources:\n${entry}`, installed]);
  });

  test('a folder in node_modules, from a subfolder, skill by skill and out again', async () => {
    const p = project(CONFIG, at('app/node_modules/@acme/lib/skills/one', 'app/node_modules/@acme/lib/skills/two'));
    for (const name of ['one', 'two', 'two'])
      await p.ok('add', 'node_modules/@acme/lib', '--skill', name, '--cwd', 'app');
    expect(p.read('.skillsrc')).toBe(
      `${CONFIG}sources:\n  - from: ./app/node_modules/@acme/lib\n    include: [one, two]\n`,
    );
    await p.ok('remove', 'one');
    expect([p.installed(), p.read('.skillsrc')]).toEqual([['two'], expect.stringContaining('include: [two]')]);
    await p.ok('remove', 'two');
    expect([p.installed(), p.read('.skillsrc')]).toEqual([[], `${CONFIG}sources: []\n`]);
  });

  test.each([
    ['skills: [a]  # note\n', 'skills:  # note\n  a:\n    exclude: [one]\n  b:\n    include: [three]\n'],
    ['skills:\n- a  # note\n', 'skills:\n  a:  # note\n    exclude: [one]\n  b:\n    include: [three]\n'],
    [
      'skills:\r\n    a:   # note\r\n        ref: main\r\n',
      'skills:\r\n    a:   # note\r\n        ref: main\r\n        exclude: [one]\r\n    b:\r\n      include: [three]\r\n',
    ],
    ['skills: {a: {include: [one, two]}}\n', 'skills: {a: {include: [two]}, b: {include: [three]}}\n'],
    ['skills:\n  "*":\n    exclude: b/three, four\n', 'skills:\n  "*":\n    exclude: [four, a/one]\n'],
  ])('registry skills in %j', async (before, after) => {
    const head = `registry: ${gitRegistry(skills('a/one', 'a/two', 'b/three', 'b/four')).url}${before.includes('\r') ? '\r\n' : '\n'}`;
    const p = project(head + before, { 'CLAUDE.md': '' });
    await p.ok('add', 'b/three');
    await p.ok('remove', 'one');
    expect([p.read('.skillsrc'), p.installed()]).toEqual([head + after, ['three', 'two']]);
  });

  test('whole categories come and go, even under "*" and prune: false', async () => {
    const p = await synced(gitRegistry(skills('a/one', 'b/two')), { prune: false }, at('.claude/skills/mine'));
    await p.configure(`registry: ${p.json('.skillsrc').registry}\nprune: false\nskills: "*"\n`).ok('remove', 'b');
    expect(p.installed()).toEqual(['mine', 'one']);
    await p.ok('add', 'b');
    expect(p.installed()).toEqual(['mine', 'one', 'two']);
    expect(await p.run('remove', 'mine')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('delete .claude/skills/mine'),
    });
    expect(await p.run('remove', 'oen')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did you mean "one"'),
    });
  });

  slowTest('if the sync fails, the config is as before', async () => {
    const p = await synced(gitRegistry(skills('a/one')));
    const other = new Folder().write({ ...at('clash/one'), 'broken/x/SKILL.md': '---\n', 'empty/x': '' });
    const before = p.tree();
    const attempts = [
      [3, `${new Repo().url}/nope`],
      [2, other.path('empty')],
      [2, other.path('clash'), '--skill', 'nope'],
      [1, other.path('clash')],
      [1, other.path('broken')],
      [2, 'a/nope'],
      [2, 'nope'],
      [2, 'https://me:secret@127.0.0.1/x'],
      [0, 'a/one', '--dry-run'],
    ];
    for (const [code, ...args] of attempts)
      expect([args, (await p.run('add', ...args)).code, p.tree()]).toEqual([args, code, before]);
  });

  test('--global keeps a user-wide config, and installs into the user-wide folders alone', async () => {
    const p = project(undefined, at('tools/one'));
    p.env = { CLAUDE_CONFIG_DIR: p.home.path('claude-home') };
    await p.ok('add', '--global', './tools', '--agents', 'claude,codex,windsurf');
    expect(p.home.files().filter((name) => !/^\.cache|\.local\//.test(name))).toEqual([
      '.agents/skills/one/SKILL.md',
      '.codeium/windsurf/skills/one/SKILL.md',
      '.config/skillsrc/.skillsrc',
      '.config/skillsrc/.skillsrc.lock',
      'claude-home/skills/one/SKILL.md',
    ]);
    expect([(await p.report('list', '-g')).skills.length, p.entries()]).toEqual([
      1,
      ['tools/', 'tools/one/', 'tools/one/SKILL.md'],
    ]);
    await p.ok('uninstall', '-g');
    expect(p.home.files().filter((name) => !name.startsWith('.cache'))).toEqual(['.config/skillsrc/.skillsrc']);
  });

  test.skipIf(!hasTmux)('on a terminal, add offers a picker', async () => {
    const p = project(CONFIG, at('tools/one', 'tools/two'));
    const session = terminal(p, ['add', './tools']);
    await session.answer('has 2 skills. Take them all?', 'n');
    await session.answer('Which skills?', 'Down', 'Space', 'Enter');
    expect([await session.exitCode(), p.installed()]).toEqual([0, ['two']]);
  });
});
