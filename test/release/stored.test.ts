import { describe, expect, test } from 'vitest';
import { SkillLoader } from '../support/library.js';
import { runsSlowTests, slowTest } from '../support/slow.js';
import { frozenRelease, Machine, RELEASES, unpackFixture } from './fixtures.js';

// freeze.ts tells how each fixture came about. In all of them the user has edited `review`, is in conflict with the
// source over `testing`, has overridden `security` before the source changed it, and has edited `legacy`, which the
// source then removed. An edit of `forms` is only in a backup.

const skillFile = (name) => `.claude/skills/${name}/SKILL.md`;
const noticesOf = (report) => [...new Set(report.notices.map(({ code, name }) => `${code} ${name}`))].sort();
const errorsOf = (report) => noticesOf({ notices: report.notices.filter(({ level }) => level === 'error') });

const PROJECTS = [
  { fixture: 'project', place: 'in Git' },
  { fixture: 'project', place: 'outside Git' },
  { fixture: 'ignored', place: 'in Git' },
  { fixture: 'ignored', place: 'outside Git' },
].filter(({ fixture, place }) => runsSlowTests || (fixture === 'project' && place === 'in Git'));
const USER_WIDE = { fixture: 'user-wide', place: 'outside Git' };

describe.each(runsSlowTests ? RELEASES : RELEASES.slice(-1))('what release %s stored', (release) => {
  const { read, registries } = frozenRelease(release);
  const isFirstRelease = release === '0.1.0';

  /** Gives the machine, the folder that holds the agents' folders, and a way to run commands on that install. */
  function open({ fixture, place }) {
    const machine = unpackFixture(read(fixture)).useRegistry(registries.atFreeze);
    if (place === 'in Git') machine.commit();
    const global = fixture === 'user-wide';
    return {
      machine,
      root: global ? machine.home : machine,
      lock: global ? '.config/skillsrc/.skillsrc.lock' : '.skillsrc.lock',
      config: global ? '.config/skillsrc/.skillsrc' : '.skillsrc',
      run: (...args) => machine.report(...args, ...(global ? ['--global'] : [])),
    };
  }

  test('names a commit of the registry that these tests rebuild', () => {
    expect(read('project').project['.skillsrc.lock']).toContain(registries.atFreeze.head);
  });

  describe.each([...PROJECTS, USER_WIDE])('$fixture, $place', (setup) => {
    test('a sync leaves the lock and the skills as they are, and still reports the edits and the conflict', async () => {
      const { root, lock, run } = open(setup);
      const paths = [lock, ...root.files().filter((path) => /^\.(claude|agents)\/.*SKILL\.md$/.test(path))];
      const contents = () => Object.fromEntries(paths.map((path) => [path, root.read(path)]));
      const before = contents();
      // Git does not ignore the removed skill's edit. Once that is committed, a lock that has no base for it makes it an own skill.
      const isLegacyOwn = !isFirstRelease && setup.fixture === 'ignored' && setup.place === 'in Git';
      const expectedNotices = ['edited review', ...(isLegacyOwn ? [] : ['orphaned legacy'])];

      for (const flags of [['--locked'], [], ['--locked']]) {
        const report = await run('sync', ...flags);

        expect(report.error).toBeUndefined();
        expect([report.code, report.changes, errorsOf(report)]).toEqual([1, [], ['conflict testing']]);
        expect(noticesOf(report)).toEqual(expect.arrayContaining(expectedNotices));
        expect(contents()).toEqual(before);
      }
    });

    test('a later update merges with the edit, and leaves the conflict, the override and the removed skill', async () => {
      const { machine, root, run } = open(setup);
      const untouched = () => ['testing', 'security', 'legacy'].map((name) => root.read(skillFile(name)));
      const before = untouched();
      machine.useRegistry(registries.later);

      const report = await run('update');

      expect(root.read(skillFile('review'))).toMatch(/First rule, from version 3\.[\s\S]*Fourth rule, edited\./);
      expect(root.read(skillFile('forms'))).toContain('First rule, from version 3.');
      expect([errorsOf(report), untouched()]).toEqual([['conflict testing'], before]);
    });

    test('--keep settles the conflict for good', async () => {
      const { root, run } = open(setup);
      const mine = root.read(skillFile('testing'));

      expect((await run('sync', '--keep', 'testing')).code).toBe(0);

      expect([(await run('sync', '--locked')).code, root.read(skillFile('testing'))]).toEqual([0, mine]);
    });

    test('--force settles the conflict, after a backup', async () => {
      const { root, run } = open(setup);
      const mine = root.read(skillFile('testing'));

      const { code, backup } = await run('sync', '--force', 'testing');

      expect([code, root.read(skillFile('testing'))]).toEqual([
        0,
        registries.atFreeze.read('skills/common/testing/SKILL.md'),
      ]);
      await run('restore', backup.id);
      expect(root.read(skillFile('testing'))).toBe(mine);
    });

    // The lock no longer names the version that this edit started from. Only the release's own records hold it.
    test('the stored base merges an edit whose conflicting line is taken back', async () => {
      const { root, run } = open(setup);
      for (const path of root.files().filter((name) => name.endsWith('skills/testing/SKILL.md')))
        root.write({ [path]: root.read(path).replace('First rule, edited.', 'First rule.') });

      expect((await run('sync')).code).toBe(0);

      expect(root.read(skillFile('testing'))).toMatch(/First rule, from version 2\.[\s\S]*Fourth rule, edited\./);
    });

    test('an override that is lifted keeps its edit', async () => {
      const { root, config, run } = open(setup);
      root.replace(config, 'custom_overrides: [security]\n', '');

      expect(errorsOf(await run('sync'))).toEqual(['conflict testing']);

      expect(root.read(skillFile('security'))).toContain('Fourth rule, edited.');
      // The release took a committed edit to have started from the locked version, so it caught up only outside Git.
      if (setup.place === 'outside Git') expect(root.read(skillFile('security'))).toContain('from version 2');
    });

    test('the backup is listed, and restores', async () => {
      const { root, run } = open(setup);

      const { backups } = await run('restore');
      expect(backups).toMatchObject([{ reason: '--force', files: expect.arrayContaining([skillFile('forms')]) }]);

      expect((await run('restore', backups[0].id)).code).toBe(0);
      expect(root.read(skillFile('forms'))).toContain('which only the backup holds');
    });

    test('uninstall removes what the release wrote, and nothing that the user wrote', async () => {
      const { root, lock, run } = open(setup);

      expect((await run('uninstall')).code).toBe(0);

      const isProject = setup !== USER_WIDE;
      const kept = ['legacy', ...(isProject ? ['mine'] : []), 'review', 'security', 'testing'];
      expect(root.files('.claude/skills')).toEqual(kept.map(skillFile));
      expect([lock, '.claude/agents/scout.md', '.codex/agents/scout.toml'].filter((path) => root.has(path))).toEqual(
        [],
      );
      if (!isProject) return;
      expect(['.claude/commands/plan.md', '.codex/hooks.json', 'CLAUDE.md'].filter((path) => root.has(path))).toEqual(
        [],
      );
      expect(root.json('.claude/settings.json')).toEqual({ model: 'ours' });
      expect(root.json('.mcp.json')).toEqual({ mcpServers: { ours: { command: 'our-server' } } });
      expect(root.read('.codex/config.toml')).toBe('# Our settings.\nmodel = "ours"\n');
      expect(root.read('AGENTS.md')).toBe('# Our project\n\nUse tabs.\n');
    });
  });

  describe.each(PROJECTS)('$fixture, $place', (setup) => {
    test('a sync recognises the hook and MCP entries, and removes them once they are switched off', async () => {
      const { machine, run } = open(setup);
      const settings = ['.claude/settings.json', '.codex/hooks.json', '.mcp.json', '.codex/config.toml'];
      const contents = () => settings.filter((path) => machine.has(path)).map((path) => machine.read(path));
      const before = contents();

      await run('sync');
      // The first release's hooks gain the start of a conversation and, since the fixture keeps statistics, the reading of a skill.
      const isAdded = ([event, { matcher }]) => event === 'SessionStart' || ['Skill|Read', 'Bash'].includes(matcher);
      const entriesIn = (text) =>
        Object.entries(JSON.parse(text).hooks).flatMap(([event, groups]) => groups.map((group) => [event, group]));
      for (const position of isFirstRelease ? [0, 1] : []) {
        const entries = entriesIn(contents()[position]);
        expect([entries.filter((entry) => !isAdded(entry)), entries.filter(isAdded).length]).toEqual([
          entriesIn(before[position].replaceAll('|| exit 0', () => "; exit 0 ; '& exit 0 & rem'")),
          2,
        ]);
      }
      const firstUnchanged = isFirstRelease ? 2 : 0;
      expect(contents().slice(firstUnchanged)).toEqual(before.slice(firstUnchanged));

      machine.replace('.skillsrc', 'hooks: true\nmcp: {enabled: true}\n', '');
      await run('sync');
      expect(contents().map((text) => [/ours/.test(text), /skillsrc/i.test(text)])).toEqual(
        Array(3).fill([true, false]),
      );
    });

    if (isFirstRelease)
      test('--check names the upgrade as the cause of the new router, until a sync has written it', async () => {
        const { run } = open(setup);
        const causes = async () =>
          (await run('sync', '--check')).notices.filter(({ code }) => code === 'lock_predates_upgrade');

        expect(await causes()).toContainEqual(
          expect.objectContaining({ message: expect.stringMatching(/since the upgrade.*AGENTS\.md.*_INDEX\.md/) }),
        );
        await run('sync');
        expect(await causes()).toEqual([]);
      });

    test('the statistics database gains the views, and keeps its counts', async () => {
      const { machine } = open(setup);
      const database = machine.home.path(machine.home.files().find((path) => path.endsWith('.sqlite')));
      const loader = new SkillLoader({ skillsBasePath: machine.path('.claude/skills'), database });
      await loader.initialize();

      const loaded = await loader.readStatistics('recently_loaded_skills');
      const categories = await loader.readStatistics('skills_by_category');
      await loader.close();

      expect(loaded.map(({ load_count }) => load_count).sort()).toEqual([1, 1, 2]);
      expect(loaded).toContainEqual(
        expect.objectContaining({ id: 'review', load_count: 2, category: expect.any(String) }),
      );
      expect(categories.reduce((total, { load_count }) => total + load_count, 0)).toBe(4);
    });

    slowTest('the statistics go on counting, and the approval holds for the approved code only', async () => {
      const { machine, run } = open(setup);

      await run('show', 'review');
      expect(await run('stats')).toMatchObject({
        mostUsed: [{ name: 'review', loads: 3 }, { loads: 1 }, { loads: 1 }],
        notices: [],
      });

      expect(await run('run', 'greet', 'Ada')).toMatchObject({ code: 0, result: 'Hello, Ada' });
      for (const folder of ['.claude', '.agents']) machine.append(`${folder}/skills/greet/index.js`, '// Changed.\n');
      expect((await run('run', 'greet', 'Ada')).error.code).toBe('handler_not_approved');
    });
  });

  test.each(['project', 'ignored'])(
    'a fresh clone of the %s fixture installs with `sync --locked`',
    async (fixture) => {
      const { machine } = open({ fixture, place: 'in Git' });
      const clone = new Machine().useRegistry(registries.later);
      clone.git('clone', '-q', machine.root, '.');

      // Later releases keep a committed conflict in the lock, so that every clone reports it.
      const conflicts = !isFirstRelease && fixture === 'project' ? ['conflict testing'] : [];
      const report = await clone.report('sync', '--locked');
      expect([report.code, errorsOf(report)]).toEqual([conflicts.length, conflicts]);

      expect(clone.read('.skillsrc.lock')).toBe(machine.read('.skillsrc.lock'));
      expect(clone.read(skillFile('forms'))).toBe(machine.read(skillFile('forms')));
      expect(clone.read(skillFile('security'))).toContain('Fourth rule, edited.');
    },
  );
});
