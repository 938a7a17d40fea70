import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { onCleanUp } from '../support/scratch.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, project, projectOn, skill, skills } from '../support/world.js';

describe('the start of a conversation', () => {
  const SKILL = '.claude/skills/review/SKILL.md';
  async function start(p, agent = 'claude', event = 'SessionStart') {
    const { code, stdout } = await p.start(['hook', agent], { input: JSON.stringify({ hook_event_name: event }) });
    expect(code).toBe(0);
    return stdout && JSON.parse(stdout);
  }
  async function team(config = {}) {
    const registry = gitRegistry(skills('common/review'));
    const p = projectOn(registry, { gitignore: true, hooks: true, ...config }).commit();
    await p.ok('sync');
    return { registry, p: p.commit() };
  }

  slowTest(
    'installs the skills of a new clone and of a pull, and is silent when they are in place or edited',
    async () => {
      const { p, registry } = await team();
      const clone = p.clone();
      expect((await start(clone)).hookSpecificOutput).toMatchObject({
        hookEventName: 'SessionStart',
        reloadSkills: true,
      });
      expect([clone.read(SKILL), clone.git('status', '--porcelain'), await start(clone)]).toEqual([
        skill('review'),
        '',
        '',
      ]);
      clone.replace(SKILL, 'First', 'My');
      expect(await start(clone)).toBe('');

      registry.commit({ 'skills/common/review/SKILL.md': skill('review').replace('Fourth', 'Last') });
      await p.ok('update');
      clone.git('pull', '-q', p.commit().root, 'main');
      expect((await start(clone, 'cursor', 'sessionStart')).additional_context).toContain('just been installed');
      expect(clone.read(SKILL)).toMatch(/My rule.*Last rule/s);
    },
  );

  test('never changes the lock, tells the agent why it failed, and does nothing without hooks', async () => {
    const clone = (await team()).p.clone();
    clone.configure({ ...clone.json('.skillsrc'), agents: ['claude', 'codex'] });
    expect((await start(clone)).hookSpecificOutput.additionalContext).toMatch(/failed: \.skillsrc\.lock would change/);
    expect([await start(clone.configure({ ...clone.json('.skillsrc'), hooks: false })), clone.has(SKILL)]).toEqual([
      '',
      false,
    ]);
  });

  slowTest('answers while a server that says nothing still holds the sync', async () => {
    const sockets = [];
    const server = createServer((socket) => sockets.push(socket));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onCleanUp(() => server.close());
    const { p, registry } = await team();
    const clone = p.clone();
    clone.home.write({
      '.gitconfig': `[url "http://127.0.0.1:${server.address().port}/r"]\ninsteadOf = ${registry.url}\n`,
    });
    expect((await start(clone)).hookSpecificOutput.additionalContext).toContain('being installed now');
    expect(sockets.filter(({ destroyed }) => !destroyed)).toHaveLength(1);
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  test.each([true, false])(
    "is added to an earlier release's hook, but not by --locked (gitignore: %s)",
    async (gitignore) => {
      const { p } = await team({ gitignore });
      const { SessionStart: _, ...hooks } = p.json('.claude/settings.json').hooks;
      await p.commit({ '.claude/settings.json': JSON.stringify({ hooks }) }).ok('sync', '--locked');
      const check = await p.report('sync', '--check');
      expect([p.git('status', '--porcelain'), check.code, check.notices.map((notice) => notice.code)]).toEqual([
        '',
        1,
        ['lock_predates_upgrade', 'drift'],
      ]);
      await p.ok('sync');
      expect('SessionStart' in p.json('.claude/settings.json').hooks).toBe(true);
    },
  );
});

test.each([true, false])(
  'sync --recursive covers nested configs, and goes on after one that fails (in Git: %s)',
  async (isInGit) => {
    const config = JSON.stringify({
      registry: gitRegistry(skills('common/review')).url,
      agents: ['claude'],
      skills: '*',
    });
    const p = project(undefined, {
      'apps/a/.skillsrc': config,
      'apps/b/.skillsrc.yaml': config,
      'node_modules/x/.skillsrc': 'broken: [',
    });
    if (isInGit) p.commit({ '.gitignore': 'build/\n', 'build/.skillsrc': 'broken: [' });
    const outcome = async (...flags) => {
      const { code, projects } = await p.report('sync', '--recursive', ...flags);
      return [code, ...projects.map(({ path, ok }) => `${path} ${ok}`)];
    };
    expect(await outcome('--check')).toEqual([1, 'apps/a false', 'apps/b false']);
    p.write({ '.skillsrc': 'broken: [' });
    expect(await outcome()).toEqual([2, '. false', 'apps/a true', 'apps/b true']);
    expect((await p.run('sync', '-r')).stderr).toContain('1 of 3 projects failed: .');
    await p.configure(config).ok('sync', '--recursive');
    expect(await outcome('--check', '--cwd', 'apps')).toEqual([0, '.. true', 'a true', 'b true']);
  },
);

test("init marks the indexes as generated, and not the skills' own text", async () => {
  const p = project(undefined, { '.gitattributes': '*.png binary\n' }).commit();
  await p.ok('init', '--yes', '--agents', 'claude,codex');
  const folded = p.files().filter((path) => p.git('check-attr', 'linguist-generated', path).endsWith(': set'));
  expect(folded).toEqual(
    ['.agents', '.claude'].flatMap((folder) => [
      `${folder}/skills/common/_INDEX.md`,
      `${folder}/skills/skill-index.json`,
    ]),
  );
  await p.ok('uninstall');
  expect(p.read('.gitattributes')).toBe('*.png binary\n');
});
