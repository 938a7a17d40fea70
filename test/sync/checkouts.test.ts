import { createHash } from 'node:crypto';
import { lstatSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Folder, scratch } from '../support/scratch.js';
import { gitRegistry, LOCAL, Project, project, projectOn, skill, skills, synced } from '../support/world.js';

const REVIEW = '.claude/skills/review/SKILL.md';
const SOURCE = 'skills/common/review/SKILL.md';

test('a checkout with core.autocrlf holds no edit, and updates and merges', async () => {
  const registry = gitRegistry(skills('common/review', 'common/other'));
  const clone = (await synced(registry, { agents: ['claude', 'cursor'] })).commit().clone('-c', 'core.autocrlf=true');
  expect(clone.read(REVIEW)).toContain('\r\n');
  expect(await clone.report('sync', '--check', '--strict')).toMatchObject({ code: 0, notices: [] });
  clone.replace(REVIEW, 'First', 'My');
  registry.commit({ [SOURCE]: skill('review').replace('Fourth', 'Last'), 'skills/common/other': null });
  await clone.ok('update');
  expect([clone.read(REVIEW), clone.installed()]).toEqual([
    skill('review').replace('First', 'My').replace('Fourth', 'Last').replaceAll('\n', '\r\n'),
    ['review'],
  ]);
});

test('a lock with conflict markers is resolved again, and the files of both sides are still ours', async () => {
  const registry = gitRegistry(skills('common/review'));
  const p = (await synced(registry, { gitignore: true })).commit();
  const mate = p.clone();
  registry.commit({ [SOURCE]: skill('review', { body: 'Two.' }), ...skills('common/passing') });
  await p.ok('update');
  registry.commit({ [SOURCE]: skill('review', { body: 'Three.' }), 'skills/common/passing': null });
  await mate.ok('update');
  p.commit().git('fetch', '-q', mate.commit().root);
  expect(() => p.git('-c', 'merge.conflictStyle=diff3', 'merge', 'FETCH_HEAD')).toThrow();
  expect(p.read('.skillsrc.lock')).toContain('<<<<<<<');
  registry.commit({ [SOURCE]: skill('review', { body: 'Four.' }) });

  const { notices } = await p.write({ '.skillsrc.local': null }).report('sync');
  expect(notices.map((notice) => notice.code)).toEqual(['lock_conflict']);
  expect([p.read(REVIEW), p.installed()]).toEqual([registry.read(SOURCE), ['review']]);
  expect(Object.values(p.json('.skillsrc.lock').sources)).toMatchObject([{ commit: registry.head }]);
});

test("a teammate's newer lock updates my older, ignored files, merges my edit, and leaves my folder alone", async () => {
  const registry = gitRegistry(skills('common/review', 'common/plain', 'common/old'));
  const mate = (await synced(registry, { gitignore: true })).commit();
  const p = mate.clone();
  await p.ok('sync');
  p.replace(REVIEW, 'First', 'My');
  p.write({ '.claude/skills/late/SKILL.md': skill('late', { body: 'Mine.' }) });
  registry.commit({
    [SOURCE]: skill('review').replace('Fourth', 'Last'),
    'skills/common/plain/SKILL.md': skill('plain', { body: 'New.' }),
    'skills/common/old': null,
    ...skills('common/late'),
  });
  await mate.ok('update');
  mate.commit();
  p.git('pull', '-q');
  expect((await p.report('sync')).notices.map(({ code, name }) => `${code} ${name}`)).toEqual(['folder_taken late']);
  expect(
    p.installed().map((name) =>
      p
        .read(`.claude/skills/${name}/SKILL.md`)
        .match(/Mine|New|My rule[\s\S]*Last/)?.[0]
        .slice(0, 4),
    ),
  ).toEqual(['Mine', 'New', 'My r']);
});

test('a conflict that a teammate settled and committed is no conflict for me', async () => {
  const registry = gitRegistry(skills('common/review'));
  const mate = await synced(registry);
  mate.replace(REVIEW, 'First', 'Our');
  const p = mate.commit().clone();
  await p.ok('sync');
  registry.commit({ [SOURCE]: skill('review').replace('First', 'Their') });
  await mate.run('update');
  await mate.ok('sync', '--keep');
  mate.commit();
  p.git('pull', '-q');
  expect(await p.report('sync')).toMatchObject({ code: 0, files: [] });
});

test('a line that a teammate took out after an update stays out for me', async () => {
  const registry = gitRegistry(skills('common/review'));
  const mate = await synced(registry);
  const p = mate.commit().clone();
  await p.ok('sync');
  registry.commit({ [SOURCE]: `${skill('review')}Unwanted.\n` });
  await mate.ok('update');
  mate.commit({ [REVIEW]: skill('review').replace('First', 'Our') });
  p.git('pull', '-q');
  expect(await p.report('sync')).toMatchObject({ code: 0, files: [] });
});

test.each([[['.skillsrc.lock']], [['.skillsrc.lock', '.skillsrc.local']]])(
  'installed skills are taken up again with %j deleted',
  async (gone) => {
    const p = await synced(gitRegistry({ ...skills('common/review'), 'skills/common/review/notes.md': 'Notes.\n' }));
    p.append('.claude/skills/review/notes.md', 'Mine.\n');
    const before = p.tree({ without: LOCAL });
    for (const path of gone) p.write({ [path]: null });
    expect((await p.report('sync')).notices.map((notice) => notice.code)).toEqual(['edited']);
    expect(p.tree({ without: LOCAL })).toEqual(before);
  },
);

test('a project that was moved, to a path with spaces and accents, carries on with its edits and backups', async () => {
  const registry = gitRegistry({ ...skills('common/review'), 'skills/common/review/résumé notes.md': 'x' });
  const old = await synced(registry);
  old.append(REVIEW, 'Forced away.');
  const { backup } = await old.report('sync', '--force');
  old.replace(REVIEW, 'First', 'My');
  const root = `${scratch()}/mon projet café`;
  renameSync(old.root, root);
  const p = Object.assign(new Project(root), {
    home: new Folder(`${scratch()}/José Ñ`).copy(old.home.path('.local'), '.local'),
  });
  expect((await p.report('sync')).files).toEqual([]);
  registry.commit({ [SOURCE]: skill('review').replace('Fourth', 'Last') });
  await p.ok('update');
  expect([p.read(REVIEW), p.has('.claude/skills/review/résumé notes.md')]).toEqual([
    expect.stringMatching(/My rule[\s\S]*Last/),
    true,
  ]);
  expect((await p.report('restore')).backups).toMatchObject([{ reason: 'merge' }, { id: backup.id }]);
});

test.each([
  [
    {
      'AGENTS.md': 'Mine.\n',
      'CLAUDE.md': { link: 'AGENTS.md' },
      '.agents/skills/.keep': '',
      '.claude/skills': { link: '../.agents/skills' },
    },
  ],
  [{ 'CLAUDE.md': 'Mine.\n', 'AGENTS.md': { link: 'CLAUDE.md' }, '.claude/skills': { link: '../.agents/skills' } }],
])('links within the project are one file or folder, and stay links (%#)', async (files) => {
  const p = projectOn(gitRegistry(skills('common/review')), { agents: ['claude', 'codex'] }, files);
  const before = p.tree();
  await p.ok('sync');
  expect([
    p.read('CLAUDE.md').match(/SKILLS_INDEX_START|@AGENTS/g),
    p.installed(),
    lstatSync(p.path('.claude/skills')).isSymbolicLink(),
  ]).toEqual([['SKILLS_INDEX_START'], ['review'], true]);
  expect((await p.report('sync')).files).toEqual([]);
  await p.ok('uninstall');
  expect(p.tree()).toEqual(before);
});

test.each(['.claude/skills', 'AGENTS.md', '.skillsrc.local', '.skillsrc.lock'])(
  '%s as a link to outside the project is refused',
  async (path) => {
    const outside = new Folder().write({ 'folder/x': '' });
    const p = projectOn(
      gitRegistry(skills('common/review')),
      {},
      { [path]: { link: outside.path(/md|lock/.test(path) ? 'file' : 'folder') } },
    );
    expect(await p.report('sync')).toMatchObject({ code: 1, error: { code: 'path_unsafe' } });
    expect(outside.files()).toEqual(['folder/x']);
  },
);

test("a lock's paths cannot make sync write or delete outside the agents' folders", async () => {
  const outer = new Folder().write({ 'victim.txt': 'x' });
  const p = project(
    { registry: gitRegistry(skills('common/review')).url, agents: ['claude'], skills: '*' },
    { 'src/app.ts': 'x', '.github/workflows/ci.yml': 'x' },
    outer.path('project'),
  );
  await p.ok('sync');
  p.write({ '.claude/skills/door': { link: '../../src' }, '.roo/skills': { link: '../src' } });
  const before = outer.tree({ without: /skillsrc/ });
  const hash = createHash('sha256').update('x').digest('hex');
  const lock = p.json('.skillsrc.lock');
  const paths = [
    '../victim.txt',
    outer.path('victim.txt'),
    'src/app.ts',
    '.claude/skills/../../src/app.ts',
    '.github/workflows/ci.yml',
    '.claude/skills/door/app.ts',
    '.roo/skills/app.ts',
  ];
  lock.files = Object.fromEntries(paths.map((path) => [path, hash]));
  lock.skills.review.files['../../../src/app.ts'] = hash;
  lock.skills.src = { ...lock.skills.review, path: 'elsewhere', folders: ['.'], files: { 'app.ts': hash } };
  for (const command of [['sync', '--force'], ['index']]) {
    await p.write({ '.skillsrc.lock': JSON.stringify(lock) }).ok(...command);
    expect(outer.tree({ without: /skillsrc/ })).toEqual(before);
  }
  await p.ok('uninstall', '--force');
  expect([outer.has('victim.txt'), p.has('src/app.ts'), p.has('.github/workflows/ci.yml')]).toEqual([true, true, true]);
});

test.each([
  ['lock_too_new', (lock) => lock.replace('"version": 1', '"version": 2')],
  ['lock_invalid', (lock) => lock.slice(0, 50)],
  ['lock_invalid', (lock) => lock.replace('"review": {', '"../../x": {')],
  ['lock_invalid', (lock) => lock.replace(/"commit": "\w+"/, '"commit": "--upload-pack=x"')],
])('a lock that gives %s is refused, untouched (%#)', async (code, spoil) => {
  const p = await synced(gitRegistry(skills('common/review')));
  const before = p.write({ '.skillsrc.lock': spoil(p.read('.skillsrc.lock')) }).tree();
  expect([await p.report('sync'), p.tree()]).toMatchObject([{ code: 2, error: { code } }, before]);
});

test('a tool that is older than the locked built-in registry asks to be upgraded', async () => {
  const p = project({ agents: ['claude'], skills: ['react'] });
  await p.ok('sync');
  p.replace('.skillsrc.lock', /"package": ".*"/, '"package": "99.0.0"');
  expect(await p.report('sync')).toMatchObject({ code: 2, error: { code: 'tool_too_old' } });
  p.replace('.skillsrc.lock', '99.0.0', '0.0.1');
  expect((await p.ok('sync')).stdout).toContain('the lock follows it');
});

test('a locked commit that the server no longer has is named', async () => {
  const registry = gitRegistry(skills('common/review'));
  const p = (await synced(registry)).commit();
  registry.write({ '.git': null }).commit(skills('common/other'));
  expect(await p.clone().report('sync')).toMatchObject({
    code: 3,
    error: { code: 'source_changed', hint: expect.stringContaining('skills update') },
  });
});
