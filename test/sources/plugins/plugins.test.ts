import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { catalogue, command, mapGitHub, subagent } from '../../support/marketplaces.js';
import { slowTest } from '../../support/slow.js';
import { hasTmux, terminal } from '../../support/terminal.js';
import { project, Repo, skill } from '../../support/world.js';

const RELEASE = {
  'plugins/release/.claude-plugin/plugin.json': JSON.stringify({ name: 'release', dependencies: ['notes'] }),
  'plugins/release/skills/tagging/SKILL.md': skill('tagging'),
  'plugins/release/skills/tagging/agents/grader.md': subagent('grader'),
  'plugins/release/commands/tagging.md': command('Tag a release.'),
  'plugins/release/commands/help.md': command('Explain releases.'),
  'plugins/release/commands/git/push.md': command('Push.'),
  'plugins/release/commands/README.md': 'Not a command.',
  'plugins/release/agents/checker.agent.md': subagent('release-checker'),
  'plugins/release/hooks/hooks.json': JSON.stringify({ hooks: { SessionStart: [] } }),
  'plugins/release/.mcp.json': JSON.stringify({ mcpServers: { tracker: { command: 'tracker' } } }),
  'plugins/release/rules/style.mdc': 'Be brief.',
  'plugins/notes/skills/changelog/SKILL.md': skill('changelog'),
  'plugins/notes/commands/git/push.md': command('Push the notes.'),
  'plugins/other/skills/unrelated/SKILL.md': skill('unrelated'),
};
const LOCAL_ENTRIES = ['release', 'notes', 'other'].map((name) => ({ name, source: `./plugins/${name}` }));

function market(entries = [], more = {}) {
  return new Repo().commit({
    ...RELEASE,
    '.claude-plugin/marketplace.json': catalogue([...LOCAL_ENTRIES, ...entries], more),
  });
}

describe('a whole plugin', () => {
  slowTest(
    'arrives with its commands, sub-agents and dependencies, and without its hooks, servers and rules',
    async () => {
      const p = mapGitHub(project({ agents: ['claude', 'codex'] }), { 'acme/market': market() });

      const { stdout } = await p.ok('add', 'acme/market', '--plugin', 'release');

      expect(p.installed()).toEqual(['changelog', 'tagging']);
      expect([...p.files('.claude/commands'), ...p.files('.claude/agents'), ...p.files('.codex')]).toEqual([
        '.claude/commands/git-push.md',
        '.claude/commands/notes-git-push.md',
        '.claude/commands/release-help.md',
        '.claude/commands/tagging-command.md',
        '.claude/agents/release-checker.md',
        '.codex/agents/release-checker.toml',
      ]);
      expect(p.installed('.agents/skills')).toContain('git-push');
      expect(stdout).toContain('Not installed: hooks (SessionStart), MCP servers (tracker), rules (style.mdc).');
      expect(stdout).toContain('Plugin notes, which release needs: 1 skill, 1 workflow.');
      expect([p.has('.mcp.json'), p.has('.claude/settings.json')]).toEqual([false, false]);

      expect((await p.ok('remove', 'release-checker')).stdout).toContain('- release-checker (sub-agent)');
      await p.ok('add', 'release-checker');
      expect((await p.report('show', 'release-checker')).markdown).toContain('Be release-checker.');
      expect((await p.report('list')).plugins).toContainEqual({
        name: 'notes',
        skills: ['changelog'],
        commands: ['notes-git-push'],
        subagents: [],
      });

      await p.ok('remove', 'notes-git-push');
      expect(p.files('.claude/commands').filter((path) => path.includes('push'))).toEqual([
        '.claude/commands/git-push.md',
      ]);
      await p.ok('add', 'notes-git-push');
      expect(p.has('.claude/commands/notes-git-push.md')).toBe(true);

      await p.ok('add', 'other@market');
      expect((await p.report('remove', 'notes')).error.message).toBe('the plugin release needs the plugin notes');
      await p.ok('remove', 'release');
      expect([p.installed(), p.files('.claude/commands'), p.files('.claude/agents')]).toEqual([['unrelated'], [], []]);
    },
  );

  test('in another repository is read at its sha, is locked, and moves only with an update', async () => {
    const pinned = new Repo().commit({
      'kit/skills/lint/SKILL.md': skill('lint'),
      'kit/commands/fix.md': command('Fix.'),
    });
    const sha = pinned.head;
    pinned.commit({
      'kit/skills/lint/later.md': 'Later.',
      'kit/commands/fix.md': command('Fix.').replace('description: Fix.', 'description: Mend.'),
    });
    const floating = new Repo().commit({ 'SKILL.md': skill('solo') });
    const entries = (commit) => [
      { name: 'linting', source: { source: 'git-subdir', url: 'acme/pinned', path: 'kit', ref: 'main', sha: commit } },
      { name: 'floating', source: { source: 'github', repo: 'acme/floating' } },
    ];
    const source = market(entries(sha), { renames: { lints: 'linting' } });
    const repositories = { 'acme/market': source, 'acme/pinned': pinned, 'acme/floating': floating };
    const p = mapGitHub(
      project({ agents: ['claude'], sources: [{ from: 'acme/market', plugins: ['lints', 'floating'] }] }),
      repositories,
    );

    expect((await p.report('sync')).notices.map(({ code }) => code)).toContain('plugin_renamed');
    expect([p.installed(), p.has('.claude/skills/lint/later.md'), p.has('.claude/skills/linting/_INDEX.md')]).toEqual([
      ['lint', 'solo'],
      false,
      true,
    ]);
    expect(Object.values(p.json('.skillsrc.lock').sources).map(({ commit }) => commit)).toEqual([
      floating.head,
      source.head,
      sha,
    ]);

    p.append('.claude/commands/fix.md', '\nMine.\n');
    p.commit();
    floating.commit({ 'later.md': 'Later.' });
    source.commit({
      '.claude-plugin/marketplace.json': catalogue(entries(pinned.head), { renames: { lints: 'linting' } }),
    });
    const teammate = mapGitHub(p.clone(), repositories);
    expect((await teammate.report('sync', '--locked')).changes).toEqual([]);
    await teammate.ok('update');
    expect([teammate.has('.claude/skills/lint/later.md'), teammate.has('.claude/skills/solo/later.md')]).toEqual([
      true,
      true,
    ]);
    expect(teammate.read('.claude/commands/fix.md')).toMatch(/Mend\.[\s\S]*Mine\./);
  });

  test("each vendor's catalogue and manifest is read", async () => {
    const json = JSON.stringify;
    const p = project(
      {
        agents: ['claude'],
        sources: ['codex', 'cursor', 'copilot', 'portable', 'loose'].map((name) => ({
          from: `./${name}`,
          plugins: ['*'],
        })),
      },
      {
        'codex/.agents/plugins/marketplace.json': catalogue([
          { name: 'a', source: { source: 'local', path: './p/a' } },
          { name: 'root', source: { source: 'url', url: './' } },
        ]),
        'codex/p/a/.codex-plugin/plugin.json': json({ name: 'a', skills: './extra/' }),
        'codex/p/a/extra/from-codex/SKILL.md': skill('from-codex'),
        'codex/skills/from-codex-root/SKILL.md': skill('from-codex-root'),
        'cursor/.cursor-plugin/marketplace.json': catalogue([{ name: 'B', source: 'b' }, 7, { source: './b' }], {
          metadata: { pluginRoot: 'p' },
        }),
        'cursor/p/b/.cursor-plugin/plugin.json': json({
          name: 'b',
          commands: { ask: { source: './prompts/question.txt' }, inline: { content: 'Hi.' } },
        }),
        'cursor/p/b/prompts/question.txt': command('Ask.'),
        'cursor/p/b/commands/unlisted.md': command('Unlisted.'),
        'copilot/.github/plugin/marketplace.json': catalogue([{ name: 'c', source: 'p/c' }]),
        'copilot/p/c/plugin.json': json({
          name: 'c',
          extensions: { 'com.example': { skills: ['./skills/from-copilot/'], agents: ['./agents/helper.md'] } },
        }),
        'copilot/skills/from-copilot/SKILL.md': skill('from-copilot'),
        'copilot/skills/of-no-plugin/SKILL.md': skill('of-no-plugin'),
        'copilot/agents/helper.agent.md': subagent('Helpful Helper'),
        'portable/plugin.json': json({ name: 'd' }),
        'portable/commands/README.md': 'No commands yet.',
        'portable/from-portable/SKILL.md': skill('from-portable'),
        'loose/.claude-plugin/marketplace.json': catalogue([
          { name: 'e', source: './', strict: false, skills: ['./skills/from-entry'] },
        ]),
        'loose/.claude-plugin/plugin.json': json({ name: 'e', skills: ['./skills/from-manifest'] }),
        'loose/skills/from-entry/SKILL.md': skill('from-entry'),
        'loose/skills/from-manifest/SKILL.md': skill('from-manifest'),
      },
    );

    expect((await p.ok('sync')).stdout).toContain('Not installed: workflows without a file (inline).');

    expect(p.installed()).toEqual(['from-codex', 'from-codex-root', 'from-copilot', 'from-entry', 'from-portable']);
    expect([...p.files('.claude/commands'), ...p.files('.claude/agents')]).toEqual([
      '.claude/commands/ask.md',
      '.claude/agents/helper.md',
    ]);
  });

  test('a source that is taken without plugins says what they would add, and keeps its skills when one is added', async () => {
    const p = mapGitHub(project({ agents: ['claude'] }), { 'acme/market': market() });

    expect((await p.ok('add', 'acme/market', '-y')).stdout).toContain(
      'acme/market also has 4 commands and 1 sub-agent.',
    );
    await p.ok('add', 'notes@market');

    expect([p.installed(), p.files('.claude/commands')]).toEqual([
      ['changelog', 'tagging', 'unrelated'],
      ['.claude/commands/git-push.md'],
    ]);
  });
});

describe('looking first', () => {
  slowTest('--list, show and search read a source and write nothing, and add takes what search prints', async () => {
    const remote = { name: 'far', description: 'Far away tagging.', source: { source: 'github', repo: 'acme/absent' } };
    const p = mapGitHub(project(), { 'acme/market': market([remote]) });

    const [offer, shown, found] = await Promise.all([
      p.report('add', 'acme/market', '--list'),
      p.report('show', 'release-checker', '--from', 'acme/market'),
      p.report('search', '--from', 'acme/market', 'tagging'),
    ]);

    expect(offer.plugins.map(({ name, repository, tokens }) => [name, repository, tokens > 0])).toEqual([
      ['release', undefined, true],
      ['notes', undefined, true],
      ['other', undefined, true],
      ['far', 'acme/absent', false],
    ]);
    expect(offer.skills.map(({ name, tokens }) => [name, tokens > 0])).toEqual([
      ['changelog', true],
      ['unrelated', true],
      ['tagging', true],
    ]);
    expect(shown.markdown).toContain('Be release-checker.');
    expect([found.plugins[0].add, p.entries()]).toEqual([['far@acme/market'], []]);

    await p.ok('add', ...found.skills[0].add, '--agents', 'claude');
    const [other] = (await p.report('search', 'unrelated')).skills;
    await p.ok('add', ...other.add);
    expect(p.installed()).toEqual(['tagging', 'unrelated']);
  });

  test.skipIf(!hasTmux)('the picker groups skills under their plugins, and is searched by typing', async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].map((letter) => `filler-${letter}`);
    const p = mapGitHub(project({ agents: ['claude'] }), {
      'acme/market': market(names.map((name) => ({ name, source: './plugins/other' }))),
    });
    const session = terminal(p, ['add', 'acme/market']);

    await session.waitFor('release / tagging');
    await session.answer('Which plugins or skills', 'notes');
    await session.answer('2 matches', 'Tab', 'Enter');

    expect([await session.exitCode(), p.installed(), p.files('.claude/commands')]).toEqual([
      0,
      ['changelog'],
      ['.claude/commands/git-push.md'],
    ]);
  });
});

test("`remove plugin@marketplace` leaves another marketplace's plugin of that name", async () => {
  const marketplace = (name) => ({
    [`${name}/.claude-plugin/marketplace.json`]: catalogue([{ name: 'kit', source: './kit' }], { name }),
    [`${name}/kit/skills/from-${name}/SKILL.md`]: skill(`from-${name}`),
  });
  const sources = ['./first', './second'].map((from) => ({ from, plugins: ['kit'] }));
  const p = project({ agents: ['claude'], sources }, { ...marketplace('first'), ...marketplace('second') });
  await p.ok('sync');
  await p.ok('remove', 'kit@second');
  expect([p.installed(), parse(p.read('.skillsrc')).sources]).toEqual([['from-first'], [sources[0]]]);
});
