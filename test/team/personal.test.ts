import { describe, expect, test } from 'vitest';
import { catalogue, command } from '../support/marketplaces.js';
import { Folder } from '../support/scratch.js';
import { runsSlowTests, slowTest } from '../support/slow.js';
import { gitRegistry, Project, project, projectOn, Repo, skill, skills, triggers } from '../support/world.js';

const PERSONAL = '.skillsrc.local.yaml';
const codes = ({ notices }) => notices.map(({ code }) => code);
const statusOf = (p) => p.git('status', '--porcelain', '--untracked-files=all');

async function team(config = {}, files = {}) {
  const registry = gitRegistry({
    ...skills('common/tdd'),
    'skills/common/review/SKILL.md': skill('review', { front: triggers({ keywords: ['review'] }) }),
  });
  const p = projectOn(registry, { agents: ['claude', 'codex'], mirror: true, ...config }, files).commit();
  await p.ok('sync');
  return { registry, p: p.commit(), mine: gitRegistry(skills('notes/diary', 'notes/todo')) };
}

/** Runs a command that must succeed, and must leave nothing for Git to show. */
async function unseen(p, ...args) {
  const report = await p.report(...args);
  expect([report.code, statusOf(p)], JSON.stringify(report.notices ?? report.error)).toEqual([0, '']);
  return report;
}

describe.each([{}, ...(runsSlowTests ? [{ gitignore: true }, { mirror: false }] : [])])('with %j', (config) => {
  slowTest('a personal source is installed, updated and removed, and Git never sees it', async () => {
    const { p, mine } = await team(config);
    const before = p.tree({ without: /^\.skillsrc\.local/ });
    await unseen(p, 'add', '--local', mine.url, '--skill', 'diary');
    expect([p.installed(), p.installed('.agents/skills')]).toEqual(Array(2).fill(['diary', 'review', 'tdd']));
    expect((await p.report('list')).skills.find(({ name }) => name === 'diary')).toMatchObject({
      personal: true,
      source: mine.url,
      category: 'notes',
    });
    expect((await p.report('match', '--prompt', 'write my diary')).matches.map(({ name }) => name)).toEqual(['diary']);

    mine.commit({ 'skills/notes/diary/SKILL.md': skill('diary', { body: 'Newer.' }) });
    p.write({ '.claude/skills/diary/notes.md': 'Mine.' });
    for (const args of [['sync'], ['sync', '--check'], ['sync', '--locked'], ['index']]) await unseen(p, ...args);
    expect(p.read('.agents/skills/diary/SKILL.md')).not.toContain('Newer.');
    await unseen(p, 'update', 'diary');
    expect(p.read('.agents/skills/diary/SKILL.md')).toContain('Newer.');

    await p.write({ '.claude/skills/diary/notes.md': null }).ok('sync');
    await unseen(p, 'remove', '--local', 'diary');
    expect(p.tree({ without: /^\.skillsrc\.local/ })).toEqual(before);
  });
});

test("a personal command leaves the team's files alone, even where a sync would change them", async () => {
  const { p, mine } = await team();
  p.replace('.claude/skills/review/SKILL.md', 'First', 'Mine');
  const before = statusOf(p);
  await p.ok('add', '--local', mine.url, '-y');
  await p.ok('disable', 'tdd');
  expect(statusOf(p)).toBe(before);
});

test("a further agent gets the team's skills, edits and own skills, and its bridge", async () => {
  const { p } = await team({ agents: ['codex'] }, { '.agents/skills/ours/SKILL.md': skill('ours') });
  p.replace('.agents/skills/review/SKILL.md', 'First', "The team's");
  p.commit().write({ [PERSONAL]: 'agents: [claude, cursor]\n' });
  await unseen(p, 'sync');
  expect([p.installed(), p.has('.cursor/skills')]).toEqual([['ours', 'review', 'tdd'], false]);
  expect(p.read('.claude/skills/review/SKILL.md')).toContain("The team's rule");
  expect([p.read('CLAUDE.local.md'), p.read('.cursor/rules/skillsrc.mdc')]).toEqual(
    Array(2).fill(expect.stringContaining('AGENTS.md')),
  );

  p.replace('.claude/skills/ours/SKILL.md', 'First', 'Only my');
  await unseen(p, 'sync');
  await unseen(p, 'sync', '--force', 'ours');
  await unseen(p.write({ [PERSONAL]: null }), 'sync');
  expect([
    p.has('.claude'),
    p.has('.cursor'),
    p.has('CLAUDE.local.md'),
    p.has('.skillsrc.local/personal/state.json'),
  ]).toEqual(Array(4).fill(false));
  expect(p.read('.git/info/exclude')).not.toContain('skillsrc');
});

test("a personal plugin's command is hidden too, in a project below the repository's root and in a worktree", async () => {
  const market = new Repo().commit({
    '.claude-plugin/marketplace.json': catalogue([{ name: 'kit', source: './kit' }]),
    'kit/commands/ship.md': command('Ship.'),
  });
  const repo = project(undefined, { 'apps/[web]/.skillsrc': 'agents: [claude]\n' }).commit();
  await repo.ok('sync', '--cwd', 'apps/[web]');
  const worktree = new Project();
  repo.commit().git('worktree', 'add', '-q', worktree.root);
  await unseen(repo, 'add', '--local', market.url, '--plugin', 'kit', '--cwd', 'apps/[web]');
  await unseen(worktree, 'add', '--local', 'common', '--cwd', 'apps/[web]');
  expect([repo.has('apps/[web]/.claude/commands/ship.md'), statusOf(repo)]).toEqual([true, '']);
});

slowTest('the team takes over a personal skill, whether it is added here or arrives with a pull', async () => {
  const { p, mine } = await team();
  const teammate = p.clone();
  await p.ok('add', '--local', mine.url, '-y');
  await teammate.ok('add', mine.url, '--skill', 'todo');
  p.git('pull', '-q', teammate.commit().root, 'main');
  await unseen(p, 'sync');
  await p.ok('add', mine.url, '--skill', 'diary');
  expect(statusOf(p)).toContain('?? .claude/skills/diary/SKILL.md');
  await unseen(p.commit().write({ [PERSONAL]: null }), 'sync');
  expect(p.installed()).toEqual(['diary', 'review', 'tdd', 'todo']);
});

slowTest(
  'a personal skill stays hidden against a `!` rule, and does not hide the same skill in another worktree',
  async () => {
    const { p, mine } = await team({}, { '.gitignore': '.claude/*\n!.claude/skills\n!.claude/skills/**\n' });
    mine.commit({ 'skills/notes/references/style.md': 'Style.', 'skills/notes/todo/.gitignore': 'out\n' });
    await unseen(p, 'add', '--local', mine.url, '--skill', 'diary');
    expect((await p.report('doctor')).findings).toEqual([]);
    const worktree = new Project();
    p.git('worktree', 'add', '-q', worktree.root);
    await worktree.ok('add', mine.url, '--skill', 'diary');
    expect(statusOf(worktree)).toContain('?? .agents/skills/diary/SKILL.md');

    // A skill with a .gitignore of its own has to be hidden by a rule, which the project's rule outranks.
    expect(codes(await p.report('add', '--local', mine.url, '--skill', 'todo'))).toContain('personal_incomplete');
    expect([p.read('.agents/skills/todo/.gitignore'), statusOf(p)]).toEqual([
      'out\n',
      expect.not.stringContaining('.agents'),
    ]);

    await worktree.ok('disable', 'tdd');
    p.git('worktree', 'remove', '--force', worktree.root);
    await p.ok('sync');
    expect(p.read('.git/info/exclude').match(/# Start/g)).toHaveLength(1);
  },
);

slowTest('an edited personal skill stays hidden after its removal, and doctor finds no fault in that', async () => {
  const { p, mine } = await team();
  await p.ok('add', '--local', mine.url, '-y');
  p.replace('.claude/skills/diary/SKILL.md', 'First', 'My');
  for (const args of [['remove', '--local', 'diary'], ['doctor'], ['sync', '--keep', 'diary'], ['doctor']])
    await unseen(p, ...args);
  expect(p.read('.agents/skills/diary/SKILL.md')).toContain('My rule');
});

test("a personal skill moves with its edit when the team's agents change folders, and stays hidden", async () => {
  const { p, mine } = await team({ agents: ['cursor'] });
  await p.ok('add', '--local', mine.url, '-y');
  p.replace('.cursor/skills/diary/SKILL.md', 'First', 'My');
  await p.configure({ ...p.json('.skillsrc'), agents: ['cursor', 'codex'] }).ok('sync');
  expect([p.read('.agents/skills/diary/SKILL.md'), p.has('.cursor/skills/diary'), statusOf(p)]).toEqual([
    expect.stringContaining('My rule'),
    false,
    expect.not.stringContaining('diary'),
  ]);
});

slowTest('an edit of a personal skill outlives a pull that brings the same skill', async () => {
  const { p, mine } = await team();
  const [teammate, SPARE] = [p.clone(), '.skillsrc.local/personal/edits/.claude/skills/diary/SKILL.md'];
  await p.ok('add', '--local', mine.url, '--skill', 'diary');
  p.replace('.claude/skills/diary/SKILL.md', 'First', 'My');
  await unseen(p, 'sync');
  await teammate.ok('add', mine.url, '--skill', 'diary');
  p.git('pull', '-q', teammate.commit().root, 'main');
  const { notices } = await unseen(p, 'sync');
  expect([notices.map(({ hint }) => hint), p.read(SPARE), p.has('.claude/skills/diary/.gitignore')]).toEqual([
    expect.arrayContaining([expect.stringContaining(SPARE)]),
    expect.stringContaining('My rule'),
    false,
  ]);

  // The team's removal succeeds, and the personal skill comes back once that is committed.
  expect(codes(await p.report('remove', 'diary'))).toContain('folder_taken');
  await p.ok('sync');
  await unseen(p.commit(), 'sync');
  expect(p.installed()).toContain('diary');
});

test("a personal skill cannot take the name of one of the team's", async () => {
  const { p } = await team({}, { '.claude/skills/ours/SKILL.md': skill('ours') });
  for (const name of ['review', 'ours']) {
    const other = gitRegistry({ [`skills/x/${name}/SKILL.md`]: skill(name, { body: 'Other.' }) });
    expect([(await p.run('add', '--local', other.url, '-y')).code, statusOf(p), p.has(PERSONAL)]).toEqual([
      1,
      '',
      false,
    ]);
  }
});

describe('a skill that Git ignores', () => {
  const SECRET = '.claude/skills/secret/SKILL.md';

  test('reaches no committed file, and does not move the budget', async () => {
    const { p } = await team({ context: { budget: 40 } });
    p.write({
      [SECRET]: skill('secret', { description: 'Long. '.repeat(50) }),
      '.git/info/exclude': '.claude/skills/secret\n',
    });
    for (const args of [['sync'], ['index'], ['sync', '--check']]) await unseen(p, ...args);
    expect(p.read('.agents/skills/secret/SKILL.md')).toBe(p.read(SECRET));
    p.replace('.agents/skills/secret/SKILL.md', 'First', 'Mine');
    await unseen(p, 'sync');
    expect(p.read(SECRET)).toContain('Mine rule');
  });

  test("becomes the team's as soon as it is no longer ignored, although no file of the project has changed", async () => {
    const { p } = await team({ agents: ['claude'], mirror: false });
    await unseen(p.write({ [SECRET]: skill('secret'), '.git/info/exclude': 'secret\n' }), 'sync');
    await unseen(p, 'sync');
    await p.write({ '.git/info/exclude': '' }).ok('sync');
    expect(p.read('.claude/skills/skill-index.json')).toContain('secret');
  });

  test("never passes for a copy of the team's own skill of the same name", async () => {
    const { p } = await team();
    p.write({ [SECRET]: skill('secret', { body: 'Private.' }), '.git/info/exclude': '/.claude/skills/secret\n' });
    p.commit({ '.agents/skills/secret/SKILL.md': skill('secret') });
    for (const _ of [1, 2]) expect(codes(await p.report('sync'))).toContain('folder_taken');
    expect([p.read('.agents/skills/secret/SKILL.md'), p.read(SECRET)]).toEqual([
      skill('secret'),
      skill('secret', { body: 'Private.' }),
    ]);
  });

  test("brings its personal copies along when it becomes the team's", async () => {
    const { p } = await team();
    await unseen(p.write({ [SECRET]: skill('secret'), '.git/info/exclude': '/.claude/skills/secret\n' }), 'sync');
    p.replace(SECRET, 'First', 'Ready');
    p.replace('.git/info/exclude', '/.claude/skills/secret\n', '');
    await p.ok('sync');
    expect([p.read('.agents/skills/secret/SKILL.md'), statusOf(p)]).toEqual([
      p.read(SECRET),
      expect.stringContaining('?? .agents/skills/secret/SKILL.md'),
    ]);
  });

  test('and that --keep makes your own reaches no committed file, even in that run', async () => {
    const { p } = await team({ agents: ['claude'], mirror: false }, { '.gitignore': '.claude/\n' });
    p.replace('.claude/skills/review/SKILL.md', 'First', 'My');
    await p.configure({ ...p.json('.skillsrc'), skills: { common: { exclude: ['review'] } } }).ok('sync', '--keep');
    await unseen(p.commit(), 'sync');
  });

  test('and that is edited does not change the router', async () => {
    const registry = gitRegistry({
      'skills/web/pages/SKILL.md': skill('pages', { front: triggers({ files: ['pages/*.tsx'] }) }),
    });
    const p = projectOn(registry, { gitignore: true }).commit();
    await p.ok('sync');
    expect(p.read('AGENTS.md')).toContain('*.tsx');
    p.commit().replace('.claude/skills/pages/SKILL.md', '*.tsx', '*.vue');
    await unseen(p, 'sync');
    expect(p.read('AGENTS.md')).not.toContain('*.vue');
  });
});

describe('disable', () => {
  const SETTINGS = '.claude/settings.local.json';
  const COPILOT = '.github/copilot/settings.local.json';
  const CODEX = '.codex/config.toml';
  const suggested = async (p) => {
    const { stdout } = await p.start(['hook', 'claude'], { input: '{"prompt": "please review this"}' });
    return [stdout.includes('review'), (await p.report('match', '--prompt', 'review')).matches.length];
  };

  slowTest(
    "tells Claude Code, Codex and Copilot, names the agents that cannot be told, and enable gives back the user's files",
    async () => {
      const { p } = await team({ agents: ['claude', 'codex', 'copilot', 'gemini'] }, { '.gitignore': `${SETTINGS}\n` });
      const [settings, toml] = ['{\n  // Mine.\n  "model": "opus"\n}\n', 'model = "x"\n\n[tui]\ntheme = "y"\n'];
      p.write({ [SETTINGS]: settings }).home.write({ [CODEX]: toml });
      expect(await suggested(p)).toEqual([true, 1]);

      const { notices } = await unseen(p, 'disable', 'review', 'tdd');
      expect(notices.find(({ code }) => code === 'not_told').message).toMatch(/^gemini will still list/);
      expect(p.read(SETTINGS)).toContain('"review": "off"');
      expect(p.home.read(CODEX)).toContain(
        `[[skills.config]]\npath = ${JSON.stringify(p.path('.agents/skills/review/SKILL.md'))}\nenabled = false`,
      );
      expect(p.json(COPILOT).disabledSkills.sort()).toEqual(['review', 'tdd']);
      expect(await suggested(p)).toEqual([false, 0]);
      expect((await p.report('status')).origins).toEqual(['review', 'tdd'].map((name) => ({ name, disabled: true })));

      await unseen(p, 'enable', 'review');
      await unseen(p, 'enable', 'tdd');
      expect([p.read(SETTINGS), p.home.read(CODEX), await suggested(p)]).toEqual([settings, toml, [true, 1]]);
      expect(p.has(COPILOT)).toBe(false);
    },
  );

  test('works when it is written by hand, and uninstall takes it back', async () => {
    const { p, mine } = await team();
    await unseen(p.write({ [PERSONAL]: `disabled: review\nsources: ["${mine.url}"]\n` }), 'sync');
    expect(p.json(SETTINGS)).toEqual({ skillOverrides: { review: 'off' } });
    await p.ok('uninstall');
    expect([p.files(), p.home.has(CODEX)]).toEqual([['.skillsrc', PERSONAL], false]);
  });

  test('leaves a settings file that Git tracks or that is broken, and says so', async () => {
    const { p } = await team({}, { [SETTINGS]: '{}\n' });
    p.home.write({ [CODEX]: 'not toml [' });
    const { notices } = await unseen(p, 'disable', 'review');
    expect(notices.filter(({ code }) => code === 'not_told').map(({ name }) => name)).toEqual(['claude', 'codex']);
    expect(p.home.read(CODEX)).toBe('not toml [');
  });

  test('takes category/name, is known to doctor, and warns of a name that matches nothing', async () => {
    const { p } = await team();
    await unseen(p, 'disable', 'common/review');
    expect((await p.report('doctor', 'review')).warnings).toMatchObject([{ code: 'switched_off' }]);
    const { notices } = await unseen(p.write({ [PERSONAL]: 'disabled: [common/tdd, reveiw]' }), 'sync');
    expect(notices).toMatchObject([{ code: 'switch_unused', hint: expect.stringContaining('"review"') }]);
  });

  test('refuses a name that is not installed', async () => {
    const { p } = await team();
    const { code, error } = await p.report('disable', 'reveiw');
    expect([code, error.hint, p.has(PERSONAL)]).toEqual([2, expect.stringContaining('"review"'), false]);
  });
});

test.each([
  ['hooks: true', "the whole team's setting"],
  ['disable: [x]', 'unknown key'],
  ['sources: 3', 'must be a list'],
])('a personal file with `%s` is refused by sync, and ignored by --check', async (text, message) => {
  const { p } = await team();
  p.write({ [PERSONAL]: text });
  expect(await p.report('sync')).toMatchObject({ code: 2, error: { message: expect.stringContaining(message) } });
  expect(codes(await p.report('sync', '--check'))).toEqual([]);
});

test('two Claude profiles each keep their user-wide skills, edits and updates', async () => {
  const registry = gitRegistry(skills('common/review'));
  const p = project();
  const work = new Folder(p.home.path('.claude-work'));
  const inProfile = (folder, ...args) =>
    Object.assign(p, { env: folder ? { CLAUDE_CONFIG_DIR: folder.root } : {} }).ok(...args, '-g');
  await inProfile(work, 'add', registry.url, '-y', '--agents', 'claude');
  work.replace('skills/review/SKILL.md', 'First', 'At work');
  await inProfile(undefined, 'sync');
  expect(p.home.read('.claude/skills/review/SKILL.md')).toBe(skill('review'));
  await inProfile(work, 'sync', '--check');

  registry.replace('skills/common/review/SKILL.md', 'Fourth', 'Published');
  registry.commit();
  await inProfile(undefined, 'update');
  expect(work.read('skills/review/SKILL.md')).not.toContain('Published');
  await inProfile(work, 'sync');
  expect(work.read('skills/review/SKILL.md')).toMatch(/At work.*Published/s);
  expect(p.home.read('.claude/skills/review/SKILL.md')).toMatch(/First rule.*Published/s);
});

slowTest('`show` finds a personal workflow, and a personal skill as plugin:name', async () => {
  const { p } = await team({ agents: ['claude'] });
  const market = new Repo().commit({
    '.claude-plugin/marketplace.json': catalogue([{ name: 'kit', source: './kit' }]),
    'kit/commands/go.md': command('Go on.'),
    'kit/skills/diary/SKILL.md': skill('diary'),
  });
  await unseen(p, 'add', '--local', market.url, '--plugin', 'kit');
  expect([(await p.report('show', 'go')).name, (await p.report('show', 'kit:diary')).name]).toEqual(['go', 'diary']);
});

slowTest("the user's own rules in .git/info/exclude keep their bytes and line ends", async () => {
  const { p } = await team();
  const rules = Buffer.from('caf\xe9.txt\r\n', 'latin1');
  p.write({ '.git/info/exclude': rules });
  await unseen(p, 'disable', 'tdd');
  expect(p.bytes('.git/info/exclude').subarray(0, rules.length)).toEqual(rules);
  await unseen(p, 'enable', 'tdd');
});
