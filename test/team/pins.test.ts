import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { catalogue } from '../support/marketplaces.js';
import { runsSlowTests, slowTest } from '../support/slow.js';
import { gitRegistry, project, projectOn, Repo, skill, skills, synced } from '../support/world.js';

const IDS = ['common/review', 'common/tdd', 'web/pages'];
const codes = ({ notices }) => notices.map(({ code }) => code);
const publish = (registry, text, tag) =>
  registry.commit(
    Object.fromEntries(IDS.map((id) => [`skills/${id}/SKILL.md`, skill(id.split('/')[1], { body: text })])),
    tag,
  );
const having = (p, text) => p.installed().filter((name) => p.read(`.claude/skills/${name}/SKILL.md`).includes(text));

const SETUPS = {
  'a wildcard': (registry) => projectOn(registry),
  categories: (registry) => projectOn(registry, { skills: ['common', 'web'] }),
  'a source': (registry) => project({ agents: ['claude'], sources: [registry.url] }),
};

describe.each(runsSlowTests ? Object.keys(SETUPS) : ['a source'])('with %s', (setup) => {
  test.each([
    ['review', ['review']],
    ['common', ['review', 'tdd']],
    ['the source', ['pages', 'review', 'tdd']],
  ])('a pin of %s holds through an update and in a fresh clone, and unpin releases it', async (target, held) => {
    const registry = publish(gitRegistry({}), 'Old.');
    const p = SETUPS[setup](registry);
    const name = target === 'the source' ? registry.url : target;
    await p.ok('sync');
    const config = p.read('.skillsrc');
    publish(registry, 'New.');
    expect((await p.report('pin', name)).changes).toEqual([]);
    await p.ok('update');
    expect(having(p, 'Old.')).toEqual(held);
    await p.ok('sync', '--check');
    const { code, outdated } = await p.report('outdated', '--exit-code');
    expect([code, outdated.every(({ pinned }) => pinned), outdated.flatMap(({ skills }) => skills).sort()]).toEqual([
      1,
      true,
      held,
    ]);

    const clone = p.commit().clone().write({ '.claude': null, '.skillsrc.lock': null });
    await clone.ok('sync');
    expect(having(clone, 'Old.')).toEqual(held);

    await p.ok('unpin', name);
    await p.ok('update');
    expect([having(p, 'Old.'), p.read('.skillsrc'), Object.keys(p.json('.skillsrc.lock').sources).length]).toEqual([
      [],
      config,
      1,
    ]);
  });

  test("update takes a skill's name, and moves that skill alone until its source moves", async () => {
    const registry = publish(gitRegistry({}), 'Old.');
    const p = SETUPS[setup](registry);
    await p.ok('sync');
    publish(registry, 'New.');
    await p.ok('update', 'tdd');
    publish(registry, 'Newest.');
    await p.write({ '.claude': null }).ok('sync', '--locked');
    expect([having(p, 'Old.'), having(p, 'New.')]).toEqual([['pages', 'review'], ['tdd']]);
    await p.ok('update');
    expect([having(p, 'Newest.').length, Object.keys(p.json('.skillsrc.lock').sources).length]).toEqual([3, 1]);
  });
});

test('a pin at a ref goes back to it, with the edit merged, and list says so', async () => {
  const registry = gitRegistry(skills(...IDS), 'v1.0.0');
  registry.replace('skills/common/review/SKILL.md', 'Fourth', 'Bad');
  const p = await synced(registry.commit());
  p.replace('.claude/skills/review/SKILL.md', 'First', 'My');
  await p.ok('pin', 'review', 'v1.0.0');
  expect(p.read('.claude/skills/review/SKILL.md')).toMatch(/My rule.*Fourth rule/s);
  expect((await p.ok('list')).stdout).toContain('(pinned at v1.0.0)');
  expect(codes(await p.report('update', 'review'))).toContain('pinned');
  await p.ok('pin', 'review', 'main');
  expect(p.read('.skillsrc')).toContain(registry.head);
});

slowTest("a pinned category's release tag stays in the config, and unpin upgrades nothing", async () => {
  const registry = publish(gitRegistry({}), 'Old.', 'v1.0.0');
  const p = await synced(registry, { skills: { common: { ref: 'v1.0.0' }, web: null } });
  await p.ok('pin', 'common');
  await p.ok('pin', 'web', '--offline');
  publish(registry, 'New.', 'v1.1.0');
  await p.ok('update');
  for (const name of ['common', 'web']) await p.ok('unpin', name);
  expect(having(p, 'New.')).toEqual([]);
  const { notices } = await p.report('update', 'tdd');
  expect([having(p, 'New.'), notices[0].message]).toEqual([
    ['review', 'tdd'],
    expect.stringContaining('all of common'),
  ]);
});

test('a pinned skill outlives its removal from the source, and goes when the config drops it', async () => {
  const registry = gitRegistry(skills(...IDS));
  const p = await synced(registry, { skills: { common: { include: ['review', 'tdd'] } } });
  await p.ok('pin', 'review');
  registry.commit({ 'skills/common/review': null });
  await p.ok('update');
  expect(p.installed()).toEqual(['review', 'tdd']);
  await p.ok('remove', 'review');
  expect([p.installed(), codes(await p.report('sync', '--check'))]).toEqual([['tdd'], ['pin_unused']]);
  await p.ok('unpin', 'review');
});

test('the commit of a skill that was updated alone leaves the lock together with that skill', async () => {
  const registry = publish(gitRegistry({}), 'Old.');
  const p = await synced(registry, { skills: ['common', 'web'] });
  publish(registry, 'New.');
  await p.ok('update', 'tdd');
  await p.ok('remove', 'common');
  expect(Object.keys(p.json('.skillsrc.lock').sources)).toHaveLength(1);
});

test('a pin outlasts a rename, and unpin takes its comment along', async () => {
  const source = publish(gitRegistry({}), 'Old.', 'v1');
  publish(source, 'New.');
  const config = `agents: [claude]\nsources: [{from: "${source.url}", rename: {review: checks}}]\n`;
  const p = project(`${config}pins:\n  review: v1  # The next one is bad.\n`);
  await p.ok('sync');
  expect([codes(await p.report('update', 'checks')), having(p, 'Old.')]).toEqual([['pinned'], ['checks']]);
  expect((await p.report('outdated')).outdated).toMatchObject([{ name: 'review', skills: ['checks'] }]);
  await p.ok('unpin', 'checks');
  expect([p.read('.skillsrc'), having(p, 'Old.')]).toEqual([config, []]);
});

test('pinning a category changes no skill, even one that was updated on its own', async () => {
  const registry = publish(gitRegistry({}), 'Old.');
  const p = await synced(registry, { skills: ['common'] });
  publish(registry, 'New.');
  await p.ok('update', 'review');
  await p.ok('pin', 'common');
  expect([having(p, 'New.'), having(p, 'Old.')]).toEqual([['review'], ['tdd']]);
  expect((await p.report('unpin', 'tdd')).error.message).toBe('tdd is pinned together with common');
});

test('a skill of a plugin, and one that is only a dependency, can be pinned', async () => {
  const files = (body) => ({
    '.claude-plugin/marketplace.json': catalogue([{ name: 'kit', source: './kit' }]),
    'kit/skills/one/SKILL.md': skill('one', { body }),
    'kit/skills/two/SKILL.md': skill('two', { body }),
    'skills/main/SKILL.md': skill('main', { body, front: 'metadata: {requires: helper}' }),
    'skills/helper/SKILL.md': skill('helper', { body }),
  });
  const source = new Repo().commit(files('Old.'));
  const p = project({ agents: ['claude'], sources: [{ from: source.url, plugins: ['kit'], include: ['main'] }] });
  await p.ok('sync');
  for (const name of ['one', 'helper']) await p.ok('pin', name);
  source.commit(files('New.'));
  await p.ok('update');
  expect([having(p, 'Old.'), having(p, 'New.')]).toEqual([
    ['helper', 'one'],
    ['main', 'two'],
  ]);
  await p.ok('sync', '--check');
});

test.each([
  [['pin', 'reveiw'], '"review"'],
  [['pin', 'review', 'nowhere'], 'no branch, tag or commit'],
  [['pin', 'review', 'empty'], 'there is no "review"'],
  [['pin', 'local'], 'no commit to pin'],
  [['unpin', 'review'], 'is not pinned'],
  [['update', 'reveiw'], '"review"'],
])('%j is refused, and nothing changes', async (args, message) => {
  const registry = gitRegistry(skills('common/tdd'), 'empty').commit(skills(...IDS));
  const p = await synced(registry, { sources: ['./kit'] }, { 'kit/local/SKILL.md': skill('local') });
  const before = p.tree();
  const { code, text } = await p.run(...args);
  expect([code, text, p.tree()]).toEqual([2, expect.stringContaining(message), before]);
});

test('outdated shows a commit under ref that is behind its branch', async () => {
  const registry = gitRegistry(skills(...IDS));
  const p = project({ agents: ['claude'], sources: [{ from: registry.url, ref: registry.head }] });
  await p.ok('sync');
  await p.ok('outdated', '--exit-code');
  publish(registry, 'New.');
  expect((await p.ok('outdated')).stdout).toContain('(pinned)');
});

test.each([['common'], ['common/review']])("add %s takes the category's newest release", async (target) => {
  const registry = publish(publish(gitRegistry({}), 'Old.', 'common-v1.0.0'), 'Released.', 'common-v1.2.0');
  const p = projectOn(publish(registry, 'Draft.'), { skills: {} });
  await p.ok('add', target);
  expect([having(p, 'Released.'), p.read('.skillsrc')]).toEqual([
    p.installed(),
    expect.stringContaining('ref: common-v1.2.0'),
  ]);
});

describe('diff --patch', () => {
  async function applied(p, source, ...args) {
    source.home.write({ 'fix.patch': (await p.ok('diff', '--patch', ...args)).stdout });
    source.git('apply', source.home.path('fix.patch'));
    return source
      .git('status', '--porcelain', '--untracked-files=all')
      .split('\n')
      .map((line) => line.trim());
  }

  test("joins the copies' edits, keeps the source's line ends and missing last newline, and adds new files", async () => {
    const text = skill('review').trimEnd().replaceAll('\n', '\r\n');
    const source = new Repo().commit({ 'my skills/é/review/SKILL.md': text });
    const p = project({ agents: ['claude', 'codex'], sources: [source.url] });
    await p.ok('sync');
    p.write({
      '.claude/skills/review/SKILL.md': skill('review').trimEnd().replace('First', 'Één'),
      '.claude/skills/review/run.sh': { run: 'true\n' },
    });
    p.replace('.agents/skills/review/SKILL.md', 'Fourth', 'Last');
    expect(await applied(p, source)).toHaveLength(2);
    expect([source.read('my skills/é/review/SKILL.md'), source.read('my skills/é/review/run.sh')]).toEqual([
      text.replace('First', 'Één').replace('Fourth', 'Last'),
      'true\n',
    ]);
  });

  test("turns the edit of a command in an agent's own format into one of its source", async () => {
    const text = '---\ndescription: Ships.\nallowed-tools: Read\n---\nShip $ARGUMENTS.\nThen rest.\n';
    const registry = gitRegistry({ ...skills('common/tdd'), '.agents/workflows/ship.md': text });
    const p = await synced(registry, { agents: ['gemini'], workflows: true });
    p.replace('.gemini/commands/ship.toml', 'Then rest.', 'Then tell the team.');
    await applied(p, registry);
    expect(registry.read('.agents/workflows/ship.md')).toBe(text.replace('rest', 'tell the team'));
  });

  test('follows a link to the file that holds the text, and deletes what the user has deleted', async () => {
    const source = gitRegistry({
      ...skills('a/one'),
      'shared/rules.md': 'Rule.\n',
      'skills/a/one/rules.md': { link: '../../../shared/rules.md' },
      'skills/a/one/old.sh': { run: 'true\n' },
    });
    const p = await synced(source, { agents: ['claude', 'codex'] });
    p.write({ '.claude/skills/one/old.sh': null, '.claude/skills/one/rules.md': 'Better rule.\n' });
    expect(await applied(p, source)).toEqual(['M shared/rules.md', 'D skills/a/one/old.sh']);
    p.write({ '.claude': null, '.agents': null });
    expect((await p.ok('diff', '--patch')).stdout).toBe('');
  });

  test('is for one source, and names what it has to leave out', async () => {
    const [one, two] = [gitRegistry(skills('a/one')), gitRegistry(skills('b/two'))];
    const p = project({ agents: ['claude'], sources: [one.url, two.url] });
    await p.ok('sync');
    expect((await p.ok('diff', '--patch')).stdout).toBe('');
    for (const name of ['one', 'two']) p.replace(`.claude/skills/${name}/SKILL.md`, 'First', 'My');
    expect((await p.run('diff', '--patch')).code).toBe(2);
    expect(await applied(p, two, two.url)).toEqual(['M skills/b/two/SKILL.md']);

    one.replace('skills/a/one/SKILL.md', 'First', 'Their');
    one.commit();
    await p.write({ '.claude/skills/one/logo.png': '\0' }).run('update');
    const report = await p.report('diff', '--patch', 'one');
    expect([report.code, report.patch, codes(report)]).toEqual([1, '', ['patch_incomplete', 'patch_incomplete']]);
  });
});

test("the update report lists only the commits that touch the project's skills, as text that cannot break out", async () => {
  const registry = gitRegistry(skills(...IDS));
  const p = await synced(registry, { skills: ['common'] });
  for (const [id, subject] of [
    ['common/tdd', 'Fix `x` ](http://evil) \u001b[31m@all'],
    ['web/pages', 'Unrelated'],
  ]) {
    registry.append(`skills/${id}/SKILL.md`, 'More.');
    registry.git('commit', '-qam', subject);
  }
  await p.ok('update', '--report', 'report.md');
  expect(p.read('report.md').match(/^ {2}- .*/gm)).toEqual([
    expect.stringMatching(/^ {2}- `\w{7}` (`+) ?Fix .x. \]\(http:\/\/evil\) \[31m@all ?\1$/),
  ]);
});

slowTest.each(['review', 'common/review'])(
  'a pinned skill that `include` calls %s stays once its source drops it',
  async (name) => {
    const registry = publish(gitRegistry({}), 'Old.');
    const p = await synced(registry, { skills: { common: { include: [name, 'tdd'] } } });
    await p.ok('pin', 'review');
    registry.commit({ 'skills/common/review': null });
    await p.ok('update');
    expect(p.installed()).toEqual(['review', 'tdd']);
  },
);

slowTest('`show` prints a workflow at the version that its source is pinned to', async () => {
  const market = new Repo().commit(
    { '.claude-plugin/marketplace.json': catalogue([{ name: 'kit', source: './kit' }]), 'kit/commands/go.md': 'Old.' },
    'v1',
  );
  market.commit({ 'kit/commands/go.md': 'New.' });
  const p = project({ agents: ['claude'], sources: [{ from: market.url, plugins: ['kit'] }] });
  await p.ok('sync');
  await p.ok('pin', market.url, 'v1');
  expect((await p.report('show', 'go')).markdown).toContain('Old.');
});

describe('a folder with #ref', () => {
  test('is that ref of the repository in the folder, on the command line and in the config', async () => {
    const p = project({ agents: ['claude'] });
    publish(publish(new Repo(p.path('kit')), 'Old.', 'v1'), 'New.');
    await p.ok('add', './kit#v1', '--skill', 'review');
    expect([having(p, 'Old.'), parse(p.read('.skillsrc')).sources[0]]).toMatchObject([
      ['review'],
      { from: './kit', ref: 'v1' },
    ]);
    await p.configure({ agents: ['claude'], sources: ['./kit#v1'] }).ok('sync');
    expect(having(p, 'Old.')).toEqual(['pages', 'review', 'tdd']);
  });

  test('is a plain folder if one has that name', async () => {
    const p = project({ agents: ['claude'] }, { 'c#tools/linq/SKILL.md': skill('linq') });
    await p.ok('add', './c#tools', '--yes');
    expect(p.installed()).toEqual(['linq']);
  });
});
