import { readFileSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { closedPort, gitDaemon } from '../support/servers.js';
import { REPO } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, isWindows, LOCAL, project, projectOn, Repo, skill, skills, synced } from '../support/world.js';

const REVIEW = '.claude/skills/review/SKILL.md';

describe('sources', () => {
  test('the built-in registry needs no source, and .skillsrc.example is valid as it stands', async () => {
    const p = project(readFileSync(`${REPO}/.skillsrc.example`, 'utf8'));
    expect((await p.ok('sync')).stderr).toBe('');
    expect(p.installed()).toEqual(expect.arrayContaining(['typescript-language', 'common-code-review']));
    expect(p.files().filter((name) => name.includes('/evals/') || p.read(name).includes('npx skills'))).toEqual([
      '.skillsrc',
    ]);
  });

  test('a folder is read afresh, and the lock follows it', async () => {
    const p = project(
      { registry: './vendor', agents: ['claude'], skills: ['common'] },
      { 'vendor/skills/common/review/SKILL.md': skill('review') },
    );
    await p.ok('sync');
    p.append('vendor/skills/common/review/SKILL.md', 'Fifth rule.\n');
    expect(await p.report('sync', '--locked')).toMatchObject({ code: 1, error: { code: 'lock_outdated' } });
    expect((await p.ok('sync')).stdout).toContain('./vendor has changed');
    expect(p.read(REVIEW)).toContain('Fifth rule.');
  });

  test('a project that is its own source does not get its installed skills offered back', async () => {
    const p = project({ sources: ['./'], agents: ['claude'] }, { 'team/review/SKILL.md': skill('review') });
    await p.ok('sync');
    p.write({ 'team/review': null, 'team/audit/SKILL.md': skill('audit') });
    await p.ok('sync');
    expect(p.installed()).toEqual(['audit']);
  });

  test.each([
    ['./.claude/skills', { '.claude/skills/mine/SKILL.md': skill('mine') }],
    ['./skills', { ...skills('mine'), '.claude/skills': { link: '../skills' } }],
    ['./', { ...skills('a/mine'), 'skills/metadata.json': '{}', '.claude/skills': { link: '../skills' } }],
  ])('%s is refused as a source where sync installs into it', async (from, files) => {
    const p = project({ sources: [from], agents: ['claude'] }, files);
    const before = p.tree();
    expect([await p.report('sync'), p.tree()]).toMatchObject([{ code: 2, error: { code: 'source_invalid' } }, before]);
  });

  test('a project that is one skill settles', async () => {
    const p = project({ sources: ['./'], agents: ['claude'] }, { 'SKILL.md': skill('project') });
    await p.ok('sync');
    p.home.write({ '.cache': null });
    await p.ok('sync', '--check');
  });

  test("two sources' references for one category are both installed, and a clash is reported", async () => {
    const files = {
      'x/web/one/SKILL.md': skill('one'),
      'x/web/references/a.md': 'A.',
      'y/web/two/SKILL.md': skill('two'),
      'y/web/references/b.md': 'B.',
    };
    const p = project({ sources: ['./x', './y'], agents: ['claude'] }, files);
    await p.ok('sync');
    expect(p.files('.claude/skills/web/references')).toHaveLength(2);
    expect(await p.write({ 'y/web/references/a.md': 'Other.' }).report('sync')).toMatchObject({
      code: 1,
      notices: { 0: { code: 'path_clash' } },
    });
  });

  test('a ref on a folder reads that commit if it is a repository, and is otherwise ignored with a warning', async () => {
    const registry = gitRegistry(skills('common/review'), 'v1').commit(skills('common/later'));
    const config = { skills: { common: { ref: 'v1' } } };
    expect((await synced(registry.root, config)).installed()).toEqual(['review']);
    const plain = projectOn(new Repo().write(skills('common/review')).root, config);
    expect((await plain.ok('sync')).stderr).toContain('"v1" is ignored');
  });

  test('each category gets the files of its own tag, branch or commit', async () => {
    const at = (text) =>
      Object.fromEntries(
        ['a/one', 'b/two', 'c/three', 'd/four'].map((id) => [
          `skills/${id}/SKILL.md`,
          skill(id.slice(2), { body: text }),
        ]),
      );
    const registry = gitRegistry(at('first'), 'a-v1.0.0').commit(at('second'), 'b-v2.0.0').commit(at('third'));
    const short = registry.head.slice(0, 9);
    registry.commit(at('fourth'));
    const p = await synced(registry, {
      skills: { a: { ref: 'a-v1.0.0' }, b: { ref: 'b-v2.0.0' }, c: { ref: short }, d: { ref: 'main' } },
    });
    const bodies = ['one', 'two', 'three', 'four'].map((name) =>
      p.read(`.claude/skills/${name}/SKILL.md`).split('\n').at(-1),
    );
    expect(bodies).toEqual(['first', 'second', 'third', 'fourth']);
  });

  test('a ref that YAML would read as a number keeps its spelling', async () => {
    const registry = gitRegistry(skills('common/review'), '1.10');
    const p = project(`registry: ${registry.url}\nagents: claude\nprune: yes\nskills:\n  common:\n    ref: 1.10\n`);
    await p.ok('sync');
    expect(p.installed()).toEqual(['review']);
  });

  test('a second sync changes no file and needs no network, and a fresh clone gets the locked bytes', async () => {
    const registry = gitRegistry(skills('common/review'));
    const daemon = await gitDaemon(registry);
    const p = await synced(daemon.url, { gitignore: true });
    const locked = registry.head.slice(0, 7);
    registry.commit({ 'skills/common/review/SKILL.md': skill('review', { body: 'Moved on.' }) });
    const clone = p.commit().clone();
    expect((await clone.ok('sync')).stdout).toContain(`at ${locked}; \`skills update\``);
    expect(clone.tree({ without: LOCAL })).toEqual(p.tree({ without: LOCAL }));

    daemon.stop();
    const before = p.tree({ times: true });
    await p.ok('sync');
    p.home.write({ '.cache/skillsrc/projects': null });
    await p.ok('sync');
    expect(p.tree({ times: true })).toEqual(before);
  });

  test('an unreachable registry exits 3, and a missing ref exits 2, each leaving the project as it was', async () => {
    const unreachable = projectOn(`git://127.0.0.1:${await closedPort()}/skills`);
    expect(await unreachable.run('sync')).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/cannot fetch git:.*Connection refused/),
    });
    expect(unreachable.entries()).toEqual(['.skillsrc']);

    const registry = gitRegistry(skills('common/review'), 'common-v1.0.0');
    const p = await synced(registry);
    p.configure(`registry: ${registry.url}\nskills:\n  common:\n    ref: comon-v1.0.0\n`);
    const before = p.tree({ times: true });
    const { code, stderr } = await p.run('sync');
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(
        /\.skillsrc:4:5: no branch, tag or commit "comon-v1.0.0"[\s\S]*did you mean "common-v1.0.0"/,
      ),
    ]);
    expect(p.tree({ times: true })).toEqual(before);
  });

  test("a Git hook's variables do not redirect the cache into the user's repository", async () => {
    const p = projectOn(gitRegistry(skills('common/review'))).commit();
    p.env = {
      GIT_DIR: p.path('.git'),
      GIT_INDEX_FILE: p.path('.git/index'),
      GIT_WORK_TREE: p.root,
      EDITOR: 'vi',
      GIT_CONFIG_PARAMETERS: "'core.pager=cat'",
    };
    await p.ok('sync');
    expect([p.installed(), p.git('for-each-ref', '--format=%(refname)')]).toEqual([['review'], 'refs/heads/main']);
  });
});

describe('installing', () => {
  test('a skill is copied whole, with binary files and run bits, without evals', async () => {
    const image = Buffer.from([0x89, 0, 13, 10, 0xff, 13, 10]);
    const registry = gitRegistry({
      ...skills('common/review'),
      'skills/common/review/logo.png': image,
      'skills/common/review/scripts/run.sh': { run: '#!/bin/sh\n' },
      'skills/common/review/evals/evals.json': '{}',
      'skills/common/references/map.md': 'Shared.',
      'skills/common/_INDEX.md': "The registry's own.",
    });
    const p = await synced(registry);
    expect(p.files('.claude/skills').map((name) => name.slice(15))).toEqual([
      'common/_INDEX.md',
      'common/references/map.md',
      'review/SKILL.md',
      'review/logo.png',
      'review/scripts/run.sh',
      'skill-index.json',
    ]);
    expect(p.bytes('.claude/skills/review/logo.png')).toEqual(image);
    expect(isWindows || statSync(p.path('.claude/skills/review/scripts/run.sh')).mode & 0o100).toBeTruthy();
  });

  test('agents are detected once, and then kept in the lock', async () => {
    const p = await synced(
      gitRegistry(skills('common/review')),
      { agents: undefined },
      { 'CLAUDE.md': 'Mine.\n', '.kiro/x': '' },
    );
    p.write({ '.cursor/x': '' });
    expect((await p.report('sync')).agents).toEqual(['claude', 'kiro']);
    expect((await projectOn(gitRegistry(skills('a/b')), { agents: undefined }).report('sync')).agents).toEqual([
      'universal',
    ]);
  });

  test('agents that read .agents/skills use it when it is written anyway', async () => {
    const p = await synced(gitRegistry(skills('common/review')), {
      agents: ['claude', 'cursor', 'codex', 'gemini', 'trae'],
    });
    expect(p.files().filter((name) => name.endsWith('SKILL.md'))).toEqual(
      ['.agents', '.claude', '.trae'].map((top) => `${top}/skills/review/SKILL.md`),
    );
    expect(p.read('AGENTS.md')).toContain('`.agents/skills/<category>/_INDEX.md`');
  });

  test('ambiguous folder names get their category, and a later arrival renames nothing', async () => {
    const registry = gitRegistry(
      skills(
        'dart/language',
        'java/language',
        'react/dart',
        'android/navigation',
        'android/android-navigation',
        'ios/navigation',
        'go/go',
        'go/tooling',
      ),
    );
    const p = await synced(registry, { skills: ['dart', 'react', 'android', 'go'] });
    const names = ['android-navigation', 'android-navigation-2', 'dart-language', 'go', 'react-dart', 'tooling'];
    expect(p.installed()).toEqual(names);
    expect(p.read('.claude/skills/dart-language/SKILL.md')).toBe(
      skill('language').replace('name: language', 'name: dart-language'),
    );
    registry.commit(skills('dart/tooling'));
    await p.ok('update');
    expect(p.installed()).toEqual([...names, 'dart-tooling'].sort());
  });

  test('links that leave a skill follow their targets, and others stay', async () => {
    const body =
      '[a](../../b/two/SKILL.md#top) [b](../references/map.md) `<SKILLS>/b/two/notes/x.md` [c](notes.md) [d](../../gone/x.md) ../../src/app.ts\n[e]: ../../b/two/';
    const registry = gitRegistry({
      ...skills('b/two'),
      'skills/a/one/SKILL.md': skill('one', { body }),
      'skills/a/references/map.md': '[up](../one/SKILL.md)',
    });
    const p = await synced(registry);
    expect(p.read('.claude/skills/one/SKILL.md')).toContain(
      '[a](../two/SKILL.md#top) [b](../a/references/map.md) `.claude/skills/two/notes/x.md` [c](notes.md) [d](../../gone/x.md) ../../src/app.ts\n[e]: ../two/',
    );
    expect(p.read('.claude/skills/a/references/map.md')).toBe('[up](../../one/SKILL.md)');
  });

  test('include is an allow-list with globs, exclude comes last, and a name that matches nothing is reported', async () => {
    const registry = gitRegistry(skills('a/a-one', 'a/a-two', 'a/a-three', 'b/b-one', 'b/b-two', 'c/c-one'));
    const p = projectOn(registry, {
      skills: { a: { include: ['t*', 'b/*', 'a-tow'], exclude: ['three', 'b/two'] }, c: { include: [] } },
    });
    const { code, stderr } = await p.run('sync');
    expect([code, p.installed()]).toEqual([1, ['a-two', 'b-one']]);
    expect(stderr).toMatch(/"a-tow" matches no skill[\s\S]*did you mean "a-two"/);
  });

  test('--dry-run shows the plan and writes nothing', async () => {
    const p = projectOn(gitRegistry(skills('common/review')));
    const planned = await p.report('sync', '--dry-run');
    expect(p.entries()).toEqual(['.skillsrc']);
    expect(planned.changes).toEqual([{ action: 'added', type: 'skill', name: 'review', category: 'common' }]);
    expect((await p.report('sync')).files).toEqual(planned.files);
  });
});

describe('ownership', () => {
  test('update replaces and prunes what it wrote, stale files inside a skill included', async () => {
    const registry = gitRegistry({
      ...skills('common/review', 'common/old'),
      'skills/common/review/refs/stale.md': 'x',
      'skills/common/review/swap': 'file',
      'skills/common/review/back/x': 'x',
    });
    const p = await synced(registry, {}, { '.claude/skills/mine/SKILL.md': skill('mine') });
    p.write({ '.claude/skills/review/notes.md': 'Mine.' });
    registry.write({ 'skills/common/review/swap': null, 'skills/common/review/back': null });
    registry.commit({
      'skills/common/old': null,
      'skills/common/review/refs': null,
      'skills/common/review/swap/inner.md': 'folder',
      'skills/common/review/back': 'file',
    });
    expect((await p.ok('sync', '--update')).stdout).toMatch(/- old\n {2}~ review +\w{7} -> \w{7}/);
    expect(
      p
        .entries('.claude/skills/review')
        .map((name) => name.slice(22))
        .sort(),
    ).toEqual(['SKILL.md', 'back', 'notes.md', 'swap/', 'swap/inner.md']);
    expect([p.installed(), p.has('.claude/skills/old')]).toEqual([['mine', 'review'], false]);
  });

  test('an edit is kept and reported, and a deleted file comes back', async () => {
    const p = await synced(gitRegistry(skills('common/review', 'common/other')));
    p.append(REVIEW, 'Ask for a second reviewer.');
    p.write({ '.claude/skills/other': null });
    expect((await p.ok('sync')).stderr).toContain('review: kept your edit');
    expect([p.read(REVIEW), p.installed()]).toEqual([expect.stringContaining('second reviewer'), ['other', 'review']]);
  });

  test('an edit of the same size, made at once after a sync, is seen', async () => {
    const p = await synced(gitRegistry(skills('common/review')));
    await p.ok('sync');
    const { mtime } = statSync(p.path(REVIEW));
    p.replace(REVIEW, 'First', 'Worst');
    utimesSync(p.path(REVIEW), mtime, mtime);
    expect((await p.ok('sync')).stderr).toContain('kept your edit');
  });

  test('an edited skill survives its removal from the registry, whole', async () => {
    const registry = gitRegistry({
      ...skills('common/review', 'common/other'),
      'skills/common/review/list.md': 'List.',
    });
    const p = await synced(registry);
    p.append(REVIEW, 'Ask for a second reviewer.');
    registry.commit({ 'skills/common/review': null });
    await p.ok('update');
    expect([p.read(REVIEW), p.has('.claude/skills/review/list.md')]).toEqual([
      expect.stringContaining('second reviewer'),
      true,
    ]);
    expect((await p.report('sync', '--check')).files).toEqual([]);
  });

  test.each([
    'review',
    'review/SKILL.md',
    '.claude/skills/review/',
    '.claude/skills/common/review/SKILL.md',
    'common/review',
  ])('custom_overrides: %s protects the file, even from --force', async (entry) => {
    const registry = gitRegistry(skills('common/review', 'common/review-two'));
    const p = await synced(registry, { custom_overrides: [entry] });
    registry.commit(
      Object.fromEntries(
        ['review', 'review-two'].map((name) => [`skills/common/${name}/SKILL.md`, skill(name, { body: 'New.' })]),
      ),
    );
    await p.ok('update', '--force');
    expect([p.read(REVIEW), p.read('.claude/skills/review-two/SKILL.md')]).toEqual([
      skill('review'),
      skill('review-two', { body: 'New.' }),
    ]);
  });

  test('prune: false keeps what is no longer wanted, until it is switched on', async () => {
    const registry = gitRegistry(skills('a/one', 'b/two'));
    const p = await synced(registry);
    p.configure({ registry: registry.url, skills: ['a'], prune: false });
    await p.ok('sync');
    expect(p.read('.claude/skills/b/_INDEX.md')).toContain('[two]');
    p.write({ '.skillsrc.local': null }).configure({ registry: registry.url, skills: ['a'] });
    await p.ok('sync');
    expect([p.installed(), p.has('.claude/skills/b')]).toEqual([['one'], false]);
  });

  test("a folder of the user's with a wanted name is never taken over", async () => {
    const mine = { [REVIEW]: skill('review', { body: 'Mine.' }), '.claude/skills/notes/todo.txt': 'Mine too.' };
    const p = projectOn(
      gitRegistry({ ...skills('common/review', 'common/notes'), 'skills/common/review/more.md': 'x' }),
      { agents: ['claude', 'kiro'] },
      mine,
    );
    for (const flags of [[], ['--force'], []]) {
      expect(await p.run('sync', ...flags)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('.claude/skills/review, which is yours'),
      });
    }
    expect(
      [...p.files('.claude/skills/review'), ...p.files('.claude/skills/notes')].map((name) => [name, p.read(name)]),
    ).toEqual(Object.entries(mine));
    expect(p.installed('.kiro/skills')).toEqual(['notes', 'review']);
  });
});

describe('the command line', () => {
  test('it finds .skillsrc from a subfolder and through --cwd, and --quiet prints nothing', async () => {
    const p = projectOn(gitRegistry(skills('common/review')), {}, { 'src/deep/x': '' });
    expect(await project().run('sync', '--cwd', p.path('src/deep'), '--quiet')).toMatchObject({ code: 0, text: '' });
    const { skills: listed } = await p.report('list');
    expect(listed).toEqual([
      {
        name: 'review',
        category: 'common',
        description: expect.stringContaining('Covers review'),
        path: REVIEW,
        tier: 'always',
        source: expect.stringMatching(/^file:/),
        tokens: Math.ceil(skill('review').length / 4),
      },
    ]);
    expect((await p.ok('list')).stdout).toMatch(/^common\n {2}review {2}Covers review/);
  });

  test('list --available says why a skill is not selected, even when a category is misspelt', async () => {
    const p = projectOn(gitRegistry(skills('a/one', 'a/two', 'b/three')), {
      skills: { a: { exclude: ['two'] }, oops: null },
    });
    const { skills: offered } = await p.report('list', '--available');
    expect(offered.map(({ name, selected, reason }) => [name, selected, reason])).toEqual([
      ['one', true, undefined],
      ['two', false, 'excluded in .skillsrc'],
      ['three', false, 'its category is not in .skillsrc'],
    ]);
    expect((await project().ok('list', '--available')).stdout).toContain('typescript-language');
  });

  test('wrong usage exits 2 with a suggestion, as JSON too, and a stack trace only with --verbose', async () => {
    const p = project();
    expect(await p.run('snyc')).toMatchObject({ code: 2, stderr: expect.stringContaining('did you mean sync?') });
    expect(await p.report('sync', '--nope')).toMatchObject({ code: 2, error: { code: 'usage' } });
    expect(await p.report('sync')).toMatchObject({
      code: 2,
      error: { code: 'config_missing', hint: expect.stringContaining('skills init') },
    });
    expect((await p.run('sync')).stderr).not.toContain('    at ');
    expect((await p.run('sync', '--verbose')).stderr).toContain('    at ');
    expect((await p.ok('help', 'sync')).stdout).toContain('Examples:');
    expect((await p.ok()).stdout).toContain('Every day:');
  });

  test.each([
    ['', /is empty/],
    ['skills: [a\n', /\.skillsrc:\d+: /],
    ['skills: [common]\nskills: [react]\n', /:2: the key "skills" is there twice/],
    ['skills: [common]\nprune: sometimes\n', /:2:1: "prune" must be true or false/],
    ['skills:\n  common:\n    include: {a: b}\n', /:3:5: "skills.common.include" must be a list of names/],
    ['skills: [common]\nexclude: [x]\n', /"exclude" belongs under a category/],
    ['registry: just-a-word\n', /not in a known form/],
  ])('a bad config is refused with its place: %j', async (config, message) => {
    const p = project(config);
    expect(await p.run('sync')).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(p.entries()).toEqual(['.skillsrc']);
  });
});

slowTest('a long report reaches a reader that is slow to take it', async () => {
  const ids = Array.from({ length: 1500 }, (_, n) => `common/a-skill-with-quite-a-long-name-${n}`);
  const p = projectOn(new Repo().write(skills(...ids)).root);
  const running = p.start(['sync', '--dry-run', '--json']);
  running.child.stdout.once('data', () => {
    running.child.stdout.pause();
    setTimeout(() => running.child.stdout.resume(), 300);
  });
  expect(JSON.parse((await running).stdout).changes).toHaveLength(1500);
});
