import { describe, expect, test } from 'vitest';
import { slowTest } from '../../support/slow.js';
import { project, Repo, skill } from '../../support/world.js';

const at = (...folders) =>
  Object.fromEntries(
    folders.map((folder) => [
      `${folder}/SKILL.md`,
      skill(folder.split('/').at(-1), { body: `From ${folder.replaceAll('/', ' ')}.` }),
    ]),
  );
const withSources = (...sources) => project({ agents: ['claude'], sources });
const reasonsIn = ({ skills }) =>
  Object.fromEntries(skills.filter(({ reason }) => reason).map(({ path, reason }) => [path, reason]));

describe('what a source publishes', () => {
  slowTest("a manifest's list is the default, and a skill outside it is installed only while it is named", async () => {
    const source = new Repo().commit({
      ...at('skills/work/review', 'skills/work/plan', 'skills/drafts/idea'),
      '.claude-plugin/plugin.json': JSON.stringify({
        name: 'kit',
        skills: ['./skills/work/review', './skills/work/plan/'],
      }),
    });
    const p = withSources(source.url);

    expect((await p.ok('sync')).stdout).toMatch(/Left out 1 skill that .* does not publish/);
    expect(p.installed()).toEqual(['plan', 'review']);
    await p.ok('add', 'drafts/idea');
    expect(p.installed()).toEqual(['idea', 'plan', 'review']);
    await p.ok('remove', 'idea');
    expect(p.installed()).toEqual(['plan', 'review']);

    // The author withdraws a skill that the lock holds.
    source.commit({ '.claude-plugin/plugin.json': JSON.stringify({ name: 'kit', skills: ['./skills/work/plan'] }) });
    await p.ok('update');
    expect(p.installed()).toEqual(['plan', 'review']);
    source.git('mv', 'skills/work', 'skills/deprecated');
    source.commit();
    await p.ok('update');
    await p.ok('sync', '--check');
    expect(p.json('.skillsrc.lock').skills).toMatchObject({
      plan: { path: 'skills/deprecated/plan', category: 'work' },
      review: { path: 'skills/deprecated/review', category: 'work' },
    });
    await p.ok('remove', 'plan');
    expect([p.installed(), (await p.ok('sync')).stderr]).toEqual([['review'], '']);
  });

  test('without a manifest each skill that is left out has its reason, and the original keeps its name', async () => {
    const source = new Repo().commit({
      ...at(
        'skills/review',
        'docs/ja/skills/review',
        'packages/old/skills/review',
        'template',
        'tests/sample',
        '.claude/skills/triage',
      ),
      ...at('releases/v2.3/.claude/skills/look', 'releases/v10.0/skills/look'),
      'skills/release/SKILL.md': skill('release', { front: 'metadata:\n  internal: true' }),
    });
    const p = withSources({ from: source.url, include: ['*', 'tests/*'] });

    await p.ok('sync');

    expect(p.installed()).toEqual(['look', 'old-review', 'review', 'sample']);
    expect(p.read('.claude/skills/review/SKILL.md')).toContain('From skills review.');
    expect(p.read('.claude/skills/look/SKILL.md')).toContain('v10.0');
    expect(reasonsIn(await p.report('list', '--available'))).toMatchObject({
      'docs/ja/skills/review': 'it is a translation',
      template: 'it is a template',
      '.claude/skills/triage': "it is for the repository's own maintainers",
      'releases/v2.3/.claude/skills/look': 'it is not from the newest stable release',
      'skills/release': 'it is marked internal',
    });
  });

  test("a registry's internal skill is left out of its category", async () => {
    const registry = new Repo().commit({
      ...at('skills/web/forms'),
      'skills/web/release/SKILL.md': skill('release', { front: 'metadata:\n  internal: true' }),
      'skills/metadata.json': '{}',
    });
    const p = project({ agents: ['claude'], registry: registry.url, skills: ['web'] });
    expect((await p.report('sync')).unpublished).toMatchObject([{ name: 'release' }]);
    expect(p.installed()).toEqual(['forms']);
  });

  test('a skill at the root neither hides nor holds those under skills/, and a submodule is named', async () => {
    const source = new Repo().commit({
      ...at('skills/review'),
      ...at('tests/fixtures/broken'),
      'SKILL.md': skill('overview'),
      'notes.md': 'Notes.',
    });
    const other = new Repo().commit({
      ...at('skills/own'),
      '.gitmodules': '[submodule "v"]\n\tpath = vendor/kit\n\turl = https://example.com/kit.git\n',
    });
    other.git('update-index', '--add', '--cacheinfo', `160000,${source.head},vendor/kit`);
    other.git('commit', '-qm', 'Add a submodule');
    const p = withSources(source.url, other.url);

    const { text } = await p.ok('sync');

    expect(p.installed()).toEqual(['overview', 'own', 'review']);
    expect(p.files('.claude/skills/overview')).toEqual([
      '.claude/skills/overview/SKILL.md',
      '.claude/skills/overview/notes.md',
    ]);
    expect(text).toContain(`skills add https://example.com/kit.git#${source.head}`);
  });
});

describe('names', () => {
  test('a skill answers to its declared name in every command, and its category is named after the owner', async () => {
    const p = project(
      { agents: ['claude'] },
      { 'acme/skills/chat/SKILL.md': skill('chat-sdk'), ...at('acme/skills/other') },
    );
    const file = '.claude/skills/chat/SKILL.md';

    await p.ok('add', './acme/skills', '--skill', 'chat-sdk');
    expect([p.installed(), p.has('.claude/skills/acme/_INDEX.md'), p.has('.claude/skills/skills')]).toEqual([
      ['chat'],
      true,
      false,
    ]);
    expect((await p.report('show', 'chat-sdk')).path).toBe(file);
    expect((await p.report('doctor', 'chat-sdk')).skills).toBe(1);
    expect((await p.report('run', 'chat-sdk', '--approve')).error.message).toBe('chat has no handler');
    p.append(file, 'Mine.\n');
    expect((await p.ok('diff', 'chat-sdk')).stdout).toContain('+Mine.');
    await p.ok('sync', '--force', 'chat-sdk');
    await p.ok('remove', 'chat-sdk');
    expect(p.installed()).toEqual([]);
  });
});

describe('a skill that moved in its source', () => {
  test('stays under a name that `include` no longer finds, until the config lets it go', async () => {
    const source = new Repo().commit(at('skills/postgres', 'skills/steady'));
    const p = withSources({ from: source.url, include: ['postgres', 'steady'] });
    await p.ok('sync');
    source.git('mv', 'skills/postgres', 'skills/pg-design');
    source.commit({ 'skills/pg-design/SKILL.md': skill('pg-design'), 'skills/steady/new.md': 'New.' });

    const { code, stderr } = await p.run('update');

    expect([code, stderr]).toEqual([1, expect.stringContaining('It stays installed')]);
    expect([p.installed(), p.has('.claude/skills/steady/new.md')]).toEqual([['postgres', 'steady'], true]);
    await p.ok('remove', 'postgres');
    expect(p.installed()).toEqual(['steady']);
  });

  test('is suggested where a new `path` names only its last folder', async () => {
    const p = withSources({ from: new Repo().commit(at('skills/pdf')).url, path: 'pdf' });
    expect((await p.report('sync')).error.hint).toBe('did you mean the folder "skills/pdf"?');
  });

  test('is followed, or stays if it is gone, and the other skills are updated', async () => {
    const source = new Repo().commit(at('skills/a/moved', 'skills/a/listed', 'skills/gone', 'skills/steady'));
    const p = withSources(
      { from: source.url, path: 'skills/a/moved' },
      { from: source.url, path: 'skills/gone' },
      { from: source.url, include: ['skills/a/listed', 'steady'] },
    );
    await p.ok('sync');
    source.git('mv', 'skills/a', 'skills/b');
    source.git('rm', '-qr', 'skills/gone');
    source.commit({ 'skills/steady/new.md': 'New.', 'skills/b/moved/new.md': 'New.' });

    const report = await p.report('update');

    expect(
      report.notices
        .filter(({ level }) => level !== 'info')
        .map(({ code }) => code)
        .sort(),
    ).toEqual(['skill_moved', 'skill_moved', 'skill_not_found']);
    expect([report.code, p.installed()]).toEqual([1, ['gone', 'listed', 'moved', 'steady']]);
    expect([p.has('.claude/skills/steady/new.md'), p.has('.claude/skills/moved/new.md')]).toEqual([true, true]);
    expect((await p.report('sync')).changes).toEqual([]);
  });
});
