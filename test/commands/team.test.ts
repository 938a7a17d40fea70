import { describe, expect, test } from 'vitest';
import { slowTest } from '../support/slow.js';
import { gitRegistry, LOCAL, projectOn, skill, skills, synced } from '../support/world.js';

const REVIEW = '.claude/skills/review/SKILL.md';
const SOURCE = 'skills/common/review/SKILL.md';

async function editedAgainst(from, to, config = {}) {
  const registry = gitRegistry(skills('common/review', 'common/other'));
  const p = await synced(registry, config);
  p.replace(REVIEW, 'First rule.', 'My rule.');
  registry.replace(SOURCE, from, to);
  return { p, registry: registry.commit() };
}

describe('see before you change', () => {
  test('status names every kind of difference, without the network or the cache', async () => {
    const registry = gitRegistry(skills('a/edited', 'a/gone', 'a/held', 'a/grown', 'a/plain'));
    const p = await synced(
      registry,
      { agents: ['claude', 'kiro'], custom_overrides: ['held'] },
      { '.claude/skills/mine/SKILL.md': skill('mine') },
    );
    p.append('.kiro/skills/edited/SKILL.md', 'Mine.');
    p.write({ '.claude/skills/gone': null, '.claude/skills/grown/notes.md': 'Mine.' });
    const before = p.tree({ times: true });
    const expected = ['edited differs', 'edited edited', 'gone missing', 'grown added', 'held overridden', 'mine own'];
    const status = await p.report('status');
    expect(status.entries.map(({ name, state }) => `${name} ${state}`)).toEqual(expected);
    expect(status).toMatchObject({ code: 0, unchanged: 1, pending: { changes: [{ name: 'gone' }] } });
    p.home.write({ '.cache': null });
    expect(await p.report('status')).toMatchObject({ entries: status.entries, pending: null });
    expect((await p.ok('status')).stdout).toMatch(/missing +gone +\.claude\/skills\/gone\/SKILL.md/);
    expect(p.tree({ times: true })).toEqual(before);
  });

  test('diff shows an edit, and what an update would write', async () => {
    const { p } = await editedAgainst('Fourth', 'Last');
    p.write({ '.claude/skills/other/logo.png': Buffer.from([0, 1]) });
    expect((await p.ok('diff', 'review')).stdout).toMatch(
      /review\/SKILL.md: your edit\n@@.*[\s\S]*\n-First rule.\n\+My rule.\n/,
    );
    expect((await p.report('diff', 'other')).diffs).toMatchObject([{ patch: 'Binary files differ' }]);
    expect((await p.ok('diff', '--update')).stdout).toContain('-Fourth rule.\n+Last rule.');
    expect(await p.run('diff', 'reveiw')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did you mean "review"'),
    });
  });
});

describe('for CI', () => {
  test('--check writes nothing, and fails on drift in installed and generated files', async () => {
    const p = projectOn(gitRegistry(skills('common/review')));
    expect([(await p.run('sync', '--check')).code, p.entries()]).toEqual([1, ['.skillsrc']]);
    await p.ok('sync');
    const clone = p.commit().clone();
    await clone.ok('sync', '--check');
    expect(clone.has('.skillsrc.local')).toBe(false);
    for (const path of [REVIEW, 'CLAUDE.md', '.claude/skills/common/_INDEX.md', '.skillsrc.lock']) {
      clone.write({ [path]: null });
      expect(await clone.report('sync', '--check')).toMatchObject({ code: 1, files: [{ path }] });
      clone.git('checkout', '.');
    }
  });

  test('a kept edit is drift only under --strict, and not even then if it is an override', async () => {
    const { p, registry } = await editedAgainst('Fourth', 'Last');
    await p.ok('sync');
    await p.ok('sync', '--check');
    expect((await p.run('sync', '--check', '--strict')).code).toBe(1);
    p.configure({ registry: registry.url, skills: '*', custom_overrides: ['review'] });
    await p.ok('sync', '--check', '--strict');
  });

  test('with gitignore: true only the lock is committed, and own skills and overrides stay tracked', async () => {
    const registry = gitRegistry({
      ...skills('common/review', 'common/other', 'more/extra'),
      'skills/common/other/a [1].md': 'x',
    });
    const config = { skills: ['common'], gitignore: true, custom_overrides: ['other/SKILL.md'] };
    const p = await synced(registry, config, { '.gitignore': 'dist', '.claude/skills/mine/SKILL.md': skill('mine') });
    expect(p.commit().git('ls-files').split('\n')).toEqual([
      '.claude/skills/mine/SKILL.md',
      '.claude/skills/other/SKILL.md',
      '.gitignore',
      '.skillsrc',
      '.skillsrc.lock',
      'AGENTS.md',
      'CLAUDE.md',
    ]);
    const clone = p.clone();
    expect(await p.write({ '.claude/skills/review/notes.md': 'Mine.' }).git('status', '--short')).toContain('review/');
    await clone.ok('sync', '--locked');
    expect([clone.installed(), clone.git('status', '--short')]).toEqual([['mine', 'other', 'review'], '']);

    clone.configure({ ...clone.json('.skillsrc'), skills: '*' });
    const before = clone.tree();
    expect(await clone.run('sync', '--locked')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('would change for extra'),
    });
    expect(clone.tree()).toEqual(before);
    await clone.configure({ ...clone.json('.skillsrc'), gitignore: false }).ok('sync');
    expect(clone.read('.gitignore')).toBe('dist');
  });

  test('--offline uses the cache, and says what it lacks', async () => {
    const registry = gitRegistry(skills('common/review'));
    const [p, commit] = [await synced(registry), registry.head.slice(0, 7)];
    registry.write({ '.git': null });
    const second = Object.assign(projectOn(registry), { home: p.home });
    await second.ok('sync', '--offline');
    expect(second.installed()).toEqual(['review']);
    expect(await p.commit().clone().report('sync', '--offline')).toMatchObject({
      code: 3,
      error: { code: 'not_cached', message: expect.stringContaining(commit) },
    });
  });
});

describe('updates', () => {
  const release = (registry, tag, body) =>
    registry.commit({ 'skills/react/hooks/SKILL.md': skill('hooks', { body }) }, tag);

  slowTest('a tag moves to the newest release of its category, and to a new major only with --major', async () => {
    const registry = gitRegistry(skills('react/hooks', 'react/old', 'vue/pinia'), 'react-v1.2.0');
    const config = `# Ours.\r\nregistry: ${registry.url}\r\nagents:   [claude]\r\nskills:\r\n    react:\r\n        ref: 'react-v1.2.0'   # pinned\r\n`;
    const p = projectOn(registry).configure(config);
    await p.ok('sync');
    registry.write({ 'skills/react/old': null, ...skills('react/fresh') });
    for (const tag of ['react-v1.9.0', 'react-v1.10.0', 'react-v1.11.0-beta.1', 'react-native-v1.50.0', 'react-v2.0.0'])
      release(registry, tag, tag);

    expect((await p.report('outdated')).outdated).toEqual([
      {
        name: 'react',
        current: 'react-v1.2.0',
        wanted: 'react-v1.10.0',
        latest: 'react-v2.0.0',
        skills: ['fresh', 'hooks', 'old'],
      },
    ]);
    expect((await p.ok('outdated')).stdout).toMatch(/react +react-v1.2.0 +react-v1.10.0 +react-v2.0.0/);
    const { stdout } = await p.ok('update', '--report', 'report.md');
    expect(stdout).toMatch(/~ hooks +react-v1.2.0 -> react-v1.10.0[\s\S]*react-v2.0.0 is a new major version/);
    expect(p.read('.skillsrc')).toBe(config.replace('1.2.0', '1.10.0'));
    const tokens = (text) => Math.ceil(text.length / 4);
    const report = p.read('report.md');
    expect(report).toContain('| `react` | `react-v1.2.0` | `react-v1.10.0` |');
    expect(report).toMatch(
      new RegExp(
        `Added \\(1\\)[^#]*\`fresh\` \\| \\+${tokens(skill('fresh'))}[^#]*### Changed \\(1\\)[^#]*### Removed \\(1\\)[^#]*\`old\` \\| -${tokens(skill('old'))}`,
      ),
    );

    await p.ok('update', '--major');
    expect(p.read('.claude/skills/hooks/SKILL.md')).toContain('react-v2.0.0');
    expect((await p.ok('outdated')).stdout).toBe('Everything is up to date.\n');
  });

  test.each([['*'], [['react', 'vue']]])(
    'with skills: %j, updating one category leaves the other at its commit',
    async (chosen) => {
      const registry = gitRegistry(skills('react/hooks', 'vue/pinia'));
      const p = await synced(registry, { skills: chosen, gitignore: true });
      release(registry.write({ 'skills/vue/pinia/SKILL.md': skill('pinia', { body: 'Newer.' }) }), undefined, 'Newer.');
      const newer = (at) =>
        ['hooks', 'pinia'].filter((name) => at.read(`.claude/skills/${name}/SKILL.md`).includes('Newer.'));
      await p.ok('update', 'react');
      const clone = p.commit().clone();
      expect((await clone.report('index')).error.code).toBe('not_synced');
      await clone.ok('sync', '--locked');
      expect([newer(p), newer(clone)]).toEqual([['hooks'], ['hooks']]);
      expect((await p.report('outdated')).outdated.map((row) => row.name)).toEqual(['vue']);
      await p.ok('update');
      expect([newer(p), Object.keys(p.json('.skillsrc.lock').sources).length]).toEqual([['hooks', 'pinia'], 1]);
      expect(await p.run('update', 'raect')).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('did you mean "react"'),
      });
    },
  );
});

describe('edits survive updates', () => {
  test('changes to different lines are merged, and the result is still an edit', async () => {
    const { p, registry } = await editedAgainst('Fourth', 'Last');
    expect((await p.ok('update')).stdout).toContain('merged with your edit');
    registry.replace(SOURCE, 'Third', 'Middle');
    registry.commit();
    await p.ok('update');
    expect(p.read(REVIEW)).toContain('My rule.\n\nSecond rule.\n\nMiddle rule.\n\nLast rule.\n');
    registry.commit({ 'skills/common/review': null });
    await p.ok('update');
    expect(p.read(REVIEW)).toContain('My rule.');
  });

  test('a fresh clone merges a committed edit, although it has no merge base of its own', async () => {
    const clone = (await editedAgainst('Fourth', 'Last')).p.commit().clone();
    await clone.ok('update');
    expect(clone.read(REVIEW)).toMatch(/My rule[\s\S]*Last rule/);
  });

  slowTest('a conflict leaves the file alone, and is remembered until --keep settles it', async () => {
    const { p } = await editedAgainst('First', 'Their');
    const mine = p.read(REVIEW);
    expect(await p.run('update')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/conflict[\s\S]*skills diff review[\s\S]*--keep review/),
    });
    p.commit();
    for (const args of [['sync'], ['sync', '--check'], ['status'], ['update']])
      expect((await p.run(...args)).code).toBe(1);
    expect((await p.report('diff')).diffs.map(({ side, patch }) => [side, patch.match(/^\+.*/m)[0]])).toEqual([
      ['yours', '+My rule.'],
      ['theirs', '+Their rule.'],
    ]);
    await p.ok('sync', '--keep', 'review');
    await p.ok('sync');
    expect(p.read(REVIEW)).toBe(mine);
  });

  test('a merge that would give broken front matter is a conflict', async () => {
    const registry = gitRegistry({ [SOURCE]: skill('review', { front: 'a: 1\nb: 2\nc: 3' }) });
    const p = await synced(registry);
    p.replace(REVIEW, 'a: 1', 'license: MIT\na: 1');
    registry.replace(SOURCE, 'c: 3', 'c: 3\nlicense: ISC');
    registry.commit();
    expect([(await p.run('update')).code, p.read(REVIEW).includes('ISC')]).toEqual([1, false]);
  });

  test("--force takes the source's version after a backup, and restore brings the edit back", async () => {
    const { p, registry } = await editedAgainst('First', 'Their');
    const mine = p.read(REVIEW);
    p.append('.claude/skills/other/SKILL.md', 'Stays.');
    await p.run('update');
    const { backup } = await p.report('sync', '--force', 'review');
    expect([p.read(REVIEW), p.read('.claude/skills/other/SKILL.md')]).toEqual([
      registry.read(SOURCE),
      expect.stringContaining('Stays.'),
    ]);
    expect((await p.ok('restore')).stdout).toMatch(new RegExp(`${backup.id} +--force +${REVIEW}`));
    p.append(REVIEW, 'Later.');
    await p.ok('restore', backup.id, 'review');
    await p.ok('sync');
    expect(p.read(REVIEW)).toBe(mine);
    await p.ok('restore', 'latest');
    expect(p.read(REVIEW)).toContain('Later.');
    for (const args of [
      ['restore', 'nope'],
      ['restore', backup.id, 'other'],
      ['sync', '--force', 'nope'],
      ['sync', '--force', '--keep'],
    ])
      expect((await p.run(...args)).code).toBe(2);
  });

  test('a backup goes to where its skill is now, and status tells of a skill that sync cannot install', async () => {
    const { p } = await editedAgainst('Fourth', 'Last');
    await p.ok('sync', '--force');
    await p.configure({ ...p.json('.skillsrc'), context: { budget: 0 } }).ok('sync');
    await p.ok('restore', 'latest');
    expect([p.read('.agents/skill-library/review/SKILL.md'), p.has(REVIEW)]).toEqual([
      expect.stringContaining('My rule'),
      false,
    ]);
    await p.ok('uninstall');
    expect(await p.run('status')).toMatchObject({ code: 1, stderr: expect.stringContaining('which is yours') });
  });

  test('an edit and an added file move when their agent changes folder', async () => {
    const registry = gitRegistry(skills('common/review'));
    const p = await synced(registry, { agents: ['cursor'] });
    p.append('.cursor/skills/review/SKILL.md', 'Mine.');
    p.write({ '.cursor/skills/review/notes.md': 'Notes.' }).configure({
      registry: registry.url,
      agents: ['cursor', 'codex'],
      skills: '*',
    });
    await p.ok('sync');
    expect([
      p.has('.cursor/skills'),
      p.read('.agents/skills/review/SKILL.md'),
      p.read('.agents/skills/review/notes.md'),
    ]).toEqual([false, `${skill('review')}Mine.`, 'Notes.']);
    expect((await p.report('sync')).notices).toMatchObject([{ code: 'edited' }]);
  });
});

describe('uninstall', () => {
  test.each(['Mine.\n', 'No line end', '', '\ufeffCRLF\r\n\r\n', 'Long. '.repeat(9000)])(
    'it leaves the project as it began (AGENTS.md %#)',
    async (text) => {
      const own = {
        'AGENTS.md': text,
        'CLAUDE.md': '# Notes\n',
        '.gitignore': 'dist\n',
        '.claude/skills/mine/SKILL.md': skill('mine'),
        '.kiro/x': '',
      };
      const p = projectOn(
        gitRegistry({ ...skills('common/review'), 'skills/common/references/a.md': 'x' }),
        { agents: ['claude', 'cursor', 'gemini', 'kiro'], gitignore: true },
        own,
      );
      const before = p.write({ '.kiro/x': null }).tree();
      await p.ok('sync');
      expect(p.bytes('AGENTS.md').indexOf('SKILLS_INDEX_END')).toBeLessThan(32 * 1024);
      const installed = p.tree();
      await p.ok('uninstall', '--dry-run');
      expect(p.tree()).toEqual(installed);
      await p.ok('uninstall');
      expect(p.tree()).toEqual(before);
    },
  );

  test('it keeps an edit unless forced, and works from the lock alone', async () => {
    const { p } = await editedAgainst('First', 'Their');
    const clone = p.commit().clone();
    expect((await clone.ok('uninstall')).stderr).toContain('kept your edit');
    expect(clone.files()).toEqual([REVIEW, '.skillsrc']);
    expect(await p.report('uninstall', '--force')).toMatchObject({ backup: { id: expect.any(String) } });
    expect(Object.keys(p.tree({ without: LOCAL }))).toEqual(['.skillsrc']);
  });
});
