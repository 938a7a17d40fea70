import { describe, expect, test } from 'vitest';
import { runsSlowTests, slowSuite, slowTest } from '../support/slow.js';
import { gitRegistry, isWindows, project, projectOn, skill, skills, synced } from '../support/world.js';

const AGENTS = ['claude', 'codex', 'kiro'];
const FOLDERS = ['.claude/skills', '.agents/skills', '.kiro/skills'];
const copiesOf = (name, file = 'SKILL.md') => FOLDERS.map((folder) => `${folder}/${name}/${file}`);
const [CLAUDE, CODEX, KIRO] = copiesOf('review');
const UPSTREAM = 'skills/common/review/SKILL.md';
const texts = (p, paths) => [...new Set(paths.map((path) => (p.has(path) ? p.read(path) : null)))];
const codes = ({ notices }) => notices.map(({ code }) => code);

async function mirrored(config = {}, files = {}) {
  const registry = gitRegistry(skills('common/review', 'common/tdd'));
  const p = projectOn(registry, { agents: AGENTS, mirror: true, ...config }, files).commit();
  await p.ok('sync');
  return { registry, p: p.commit() };
}

function publish(registry, from, to) {
  registry.replace(UPSTREAM, from, to);
  registry.commit();
}

describe.each([['committed', {}], ...(runsSlowTests ? [['ignored', { gitignore: true }]] : [])])(
  "a source's skill, %s",
  (_, config) => {
    slowTest('an edit reaches every copy, and so do a second edit of that line and its undoing', async () => {
      const { p } = await mirrored(config);
      const original = p.read(CLAUDE);
      for (const [path, from, to] of [
        [CLAUDE, 'First', 'Mine'],
        [KIRO, 'Mine', 'Better'],
        [CODEX, 'Better', 'First'],
      ]) {
        p.replace(path, from, to);
        expect((await p.run('sync', '--check')).code).toBe(1);
        await p.ok('sync');
        expect(texts(p, copiesOf('review'))).toEqual([original.replace('First', to)]);
        await p.ok('sync', '--check');
        if (config.gitignore) expect(p.git('status', '--porcelain')).toBe('');
      }
      expect(p.git('status', '--porcelain')).toBe('');
    });

    test("edits of two copies are merged with each other and with the source's change", async () => {
      const { p, registry } = await mirrored(config);
      p.replace(CLAUDE, 'First', 'Earlier');
      await p.ok('sync');
      p.replace(CLAUDE, 'Earlier', 'By Claude');
      p.replace(KIRO, 'Third', 'By Kiro');
      publish(registry, 'Fourth', 'Published');
      await p.ok('update');
      expect(texts(p, copiesOf('review'))).toEqual([expect.stringMatching(/By Claude.*Second.*By Kiro.*Published/s)]);
    });

    test('a clash exits 1 and changes no file of the skill, until the copies are made the same', async () => {
      const { p, registry } = await mirrored(config);
      p.replace(CLAUDE, 'First', 'One');
      p.replace(CODEX, 'First', 'Other');
      p.write({ '.claude/skills/review/notes.md': 'Notes.' });
      publish(registry, 'Fourth', 'Published');
      const before = p.tree({ without: /^(?!.*\/review\/)/ });
      for (const command of [['update'], ['sync'], ['sync', '--check']]) {
        const report = await p.report(...command);
        expect([report.code, codes(report)]).toEqual([1, expect.arrayContaining(['copies_clash'])]);
      }
      expect(p.tree({ without: /^(?!.*\/review\/)/ })).toEqual(before);

      await p.write({ [CODEX]: p.read(CLAUDE) }).ok('sync');
      expect(texts(p, copiesOf('review'))).toEqual([expect.stringMatching(/One rule.*Published/s)]);
    });

    test("a dropped agent's edit is merged into the copies that stay, also while the source changes", async () => {
      const { p, registry } = await mirrored(config);
      await p.write({ '.kiro/skills/review/notes.md': 'Notes.' }).ok('sync');
      p.write({ '.kiro/skills/review/new.md': 'New.' }).replace(KIRO, 'First', 'Mine');
      publish(registry, 'Fourth', 'Published');
      p.replace('.skillsrc', /,\s*"kiro"/, '');
      await p.ok('update');
      expect([texts(p, [CLAUDE, CODEX]), p.has('.kiro/skills')]).toEqual([
        [skill('review').replace('First', 'Mine').replace('Fourth', 'Published')],
        false,
      ]);
      expect(p.read('.claude/skills/review/new.md')).toBe('New.');

      p.replace(CODEX, 'Mine', 'Last');
      p.replace('.skillsrc', /,\s*"codex"/, '');
      await p.ok('sync');
      expect([p.read(CLAUDE), (await p.report('sync')).files]).toEqual([expect.stringContaining('Last'), []]);
    });

    test('copies that are edited while their skill is deferred are merged, or clash', async () => {
      const { p } = await mirrored(config);
      for (const name of ['review', 'tdd']) {
        p.replace(`.claude/skills/${name}/SKILL.md`, 'First', 'One');
        p.replace(`.kiro/skills/${name}/SKILL.md`, name === 'tdd' ? 'First' : 'Fourth', 'Other');
      }
      p.configure({ ...p.json('.skillsrc'), context: { deferred: ['review', 'tdd'] } });
      for (const _ of [1, 2]) {
        const { code, notices } = await p.report('sync');
        expect([code, notices.filter(({ level }) => level === 'error')]).toMatchObject([
          1,
          [{ code: 'copies_clash', name: 'tdd' }],
        ]);
      }
      const remaining = p.files().filter((path) => /^\.(?!skillsrc).*review\/SKILL/.test(path));
      expect(remaining.map((path) => p.read(path))).toEqual([
        skill('review').replace('First', 'One').replace('Fourth', 'Other'),
      ]);
    });

    test('a file that is added to one copy comes and goes in all, with its run bit, unless Git ignores it', async () => {
      const { p } = await mirrored(config, { '.gitignore': '.env\n' });
      p.write({ '.kiro/skills/review/run.sh': { run: 'true\n' }, '.kiro/skills/review/.env': 'SECRET=1' });
      await p.ok('sync');
      expect([texts(p, copiesOf('review', 'run.sh')), p.has('.claude/skills/review/.env')]).toEqual([
        ['true\n'],
        false,
      ]);
      if (!isWindows) expect(p.tree()['.claude/skills/review/run.sh']).toMatch(/ 64 $/);
      const { backup } = await p.write({ '.claude/skills/review/run.sh': null }).report('sync');
      expect([texts(p, copiesOf('review', 'run.sh')), backup]).toEqual([[null], expect.anything()]);
    });
  },
);

test("a teammate's edit that was committed without a sync is mirrored in a fresh clone", async () => {
  const { p } = await mirrored();
  p.replace(CLAUDE, 'First', 'Earlier');
  await p.ok('sync');
  p.commit().replace(CODEX, 'Earlier', 'Later');
  p.replace(KIRO, 'Fourth', 'Last');
  const clone = p.commit().clone();
  await clone.ok('sync');
  expect(texts(clone, copiesOf('review'))).toEqual([expect.stringMatching(/Later rule.*Last rule/s)]);
});

test('the same edit in every copy passes --check and --locked, and the next sync still remembers it', async () => {
  const { p } = await mirrored();
  for (const path of copiesOf('review')) p.replace(path, 'First', 'Everywhere');
  await p.ok('sync', '--check');
  await p.ok('sync', '--locked');
  await p.ok('sync');
  p.replace(KIRO, 'Everywhere', 'Again');
  await p.ok('sync');
  expect(texts(p, copiesOf('review'))).toEqual([expect.stringContaining('Again rule')]);
});

slowTest(
  'an edit that conflicts with the source holds all copies back, and --keep or --force settles all',
  async () => {
    for (const [flag, expected] of [
      ['--keep', 'Mine rule'],
      ['--force', 'Theirs rule'],
    ]) {
      const { p, registry } = await mirrored();
      p.replace(CLAUDE, 'First', 'Mine');
      publish(registry, 'First', 'Theirs');
      expect(codes(await p.report('update'))).toEqual(['conflict']);
      expect(p.read(CODEX)).toContain('First rule');
      await p.ok('sync', flag, 'review');
      expect(texts(p, copiesOf('review'))).toEqual([expect.stringContaining(expected)]);
    }
  },
);

test('a new agent gets the edit, and an agent that is dropped leaves nothing behind', async () => {
  const { p } = await mirrored({ agents: ['claude', 'codex'] });
  p.replace(CLAUDE, 'First', 'Mine');
  await p.ok('sync');
  await p.configure({ ...p.json('.skillsrc'), agents: ['codex', 'kiro', 'qwen'] }).ok('sync');
  expect(texts(p, [CODEX, KIRO, '.qwen/skills/review/SKILL.md'])).toEqual([expect.stringContaining('Mine rule')]);
  await p.configure({ ...p.json('.skillsrc'), agents: ['codex'] }).ok('sync');
  expect([p.has('.claude'), p.has('.kiro'), p.has('.qwen')]).toEqual([false, false, false]);
});

test("an edit keeps each copy's own paths, even on the line that holds one", async () => {
  const body = 'See [the command](../../../.agents/workflows/ship.md) now.\nThen stop.\n';
  const registry = gitRegistry({
    [UPSTREAM]: skill('review', { body }),
    '.agents/workflows/ship.md': '---\ndescription: Ships.\n---\nShip.\n',
  });
  const p = await synced(registry, { agents: AGENTS, mirror: true, workflows: true });
  const before = copiesOf('review').map((path) => p.read(path));
  expect(new Set(before).size).toBeGreaterThan(1);
  p.replace(CLAUDE, 'now.\nThen', 'twice.\nNever');
  await p.ok('sync');
  expect(copiesOf('review').map((path) => p.read(path))).toEqual(
    before.map((text) => text.replace('now.\nThen', 'twice.\nNever')),
  );
  await p.ok('sync', '--check');
});

test('an added file that Git brings back to a former folder follows its skill', async () => {
  const { p } = await mirrored({ agents: ['claude'], gitignore: true });
  p.configure({ ...p.json('.skillsrc'), context: { deferred: ['review'] } });
  await p.commit({ '.claude/skills/review/notes.md': 'Notes.' }).ok('sync');
  p.git('checkout', '-q', '.');
  await p.write({ '.agents/skill-library/review/notes.md': null }).ok('sync');
  expect(p.files().filter((path) => path.endsWith('notes.md'))).toEqual(['.agents/skill-library/review/notes.md']);
});

test('an overridden copy may differ on purpose', async () => {
  const { p } = await mirrored({ custom_overrides: [CLAUDE] });
  p.replace(CLAUDE, 'First', 'Only Claude');
  p.replace(CODEX, 'First', 'The others');
  await p.ok('sync');
  expect(texts(p, copiesOf('review'))).toEqual([
    expect.stringContaining('Only Claude'),
    expect.stringContaining('The others'),
  ]);
});

test('a config without the key behaves as released, and is told of it while its copies differ', async () => {
  const { p } = await mirrored({ mirror: undefined }, { '.claude/skills/ours/SKILL.md': skill('ours') });
  expect(codes(await p.report('sync'))).toEqual([]);
  p.replace(CLAUDE, 'First', 'Mine');
  const report = await p.report('sync', '--check');
  expect([report.code, codes(report), p.has('.agents/skills/ours')]).toEqual([0, ['copies_differ', 'edited'], false]);
  expect(report.notices[0].message).toContain('mirror: true');
  for (const path of [CODEX, KIRO]) p.replace(path, 'First', 'Mine');
  expect(codes(await p.report('sync'))).toEqual(['edited']);
});

test('without the key, the differing copies that --keep has left are mentioned by the next sync', async () => {
  const { p } = await mirrored({ mirror: false });
  p.replace(CLAUDE, 'First', 'One');
  p.replace(KIRO, 'First', 'Other');
  await p.configure({ ...p.json('.skillsrc'), skills: { common: { exclude: ['review'] } } }).ok('sync', '--keep');
  expect(codes(await p.report('sync'))).toEqual(['copies_differ']);
});

slowSuite('an own skill', () => {
  const [ORIGINAL, COPY, OTHER_COPY] = copiesOf('ours');
  const OWN = { [ORIGINAL]: skill('ours'), '.claude/skills/ours/references/more.md': 'More.\n' };

  test.each([{}, { gitignore: true }, { prune: false }])(
    'reaches every agent, takes edits back, and goes with its original: %j',
    async (config) => {
      const { p } = await mirrored(config, OWN);
      expect(texts(p, copiesOf('ours', 'references/more.md'))).toEqual(['More.\n']);
      p.replace(ORIGINAL, 'First', 'In the original');
      p.replace(COPY, 'Fourth', 'In a copy');
      p.write({ '.kiro/skills/ours/references/more.md': null, '.kiro/skills/ours/references/renamed.md': 'More.\n' });
      expect((await p.run('sync', '--check')).code).toBe(1);
      await p.ok('sync');
      expect(texts(p, copiesOf('ours'))).toEqual([expect.stringMatching(/In the original.*In a copy/s)]);
      expect(p.files('.claude/skills/ours')).toEqual([ORIGINAL, '.claude/skills/ours/references/renamed.md']);
      await p.ok('sync', '--check', '--strict');

      const clone = p.commit().clone();
      await clone.ok('sync', '--locked');
      expect([clone.read(OTHER_COPY), clone.git('status', '--porcelain')]).toEqual([p.read(ORIGINAL), '']);

      const { backup } = await p.write({ '.claude/skills/ours': null }).report('sync');
      expect([texts(p, copiesOf('ours')), backup]).toEqual([[null], expect.anything()]);
    },
  );

  test('is repaired and translated in its copies, and stays as it was written', async () => {
    const written =
      '---\nname: Our Skill\ndescription: Use when: shipping\ndisable-model-invocation: true\n---\nSee [docs](../../../README.md).\n';
    const agents = ['claude', 'codex', { id: 'deep', skills: 'tools/agent/skills' }];
    const { p } = await mirrored({ agents }, { [ORIGINAL]: written, 'README.md': '' });
    expect(p.read(COPY)).toMatch(/^name: ours\ndescription: "Use when: shipping"/m);
    expect(p.read('.agents/skills/ours/agents/openai.yaml')).toContain('allow_implicit_invocation: false');
    expect(p.read('tools/agent/skills/ours/SKILL.md')).toContain('(../../../../README.md)');

    p.replace('tools/agent/skills/ours/SKILL.md', 'See [docs]', 'Read [docs]');
    p.replace(COPY, 'disable-model-invocation: true\n', '');
    await p.ok('sync');
    expect(p.read(ORIGINAL)).toBe(written.replace('See', 'Read').replace('disable-model-invocation: true\n', ''));
    expect(p.files().filter((path) => path.endsWith('openai.yaml'))).toEqual([]);
  });

  test('that clashes with a copy changes nothing, and --force lets the original win', async () => {
    const { p } = await mirrored({}, OWN);
    p.replace(ORIGINAL, 'First', 'One');
    p.replace(COPY, 'First', 'Other');
    const before = p.tree({ without: /^\.skillsrc\.local/ });
    const report = await p.report('sync');
    expect([report.code, codes(report), p.tree({ without: /^\.skillsrc\.local/ })]).toEqual([
      1,
      ['copies_clash'],
      before,
    ]);
    await p.ok('sync', '--force', 'ours');
    expect(texts(p, copiesOf('ours'))).toEqual([expect.stringContaining('One rule')]);
  });

  test('settles a clash when the unrepaired original is copied over its copy', async () => {
    const { p } = await mirrored({}, { [ORIGINAL]: skill('Our Skill') });
    p.replace(ORIGINAL, 'First', 'One');
    p.replace(COPY, 'First', 'Other');
    await p.write({ [COPY]: p.read(ORIGINAL) }).ok('sync');
    expect(texts(p, [COPY, OTHER_COPY])).toEqual([expect.stringMatching(/name: ours.*One rule/s)]);
  });

  test('that was copied by hand is merged from the last commit in which the copies agreed, and is otherwise a clash', async () => {
    const { p } = await mirrored({ mirror: false }, { [ORIGINAL]: skill('ours'), [COPY]: skill('ours') });
    p.replace(COPY, 'First', 'Newer');
    p.commit().write({
      '.claude/skills/twice/SKILL.md': skill('twice'),
      '.kiro/skills/twice/SKILL.md': skill('twice', { body: 'Other.' }),
    });
    const report = await p.configure({ ...p.json('.skillsrc'), mirror: true }).report('sync');
    expect(texts(p, copiesOf('ours'))).toEqual([expect.stringContaining('Newer rule')]);
    expect([report.notices, p.has('.agents/skills/twice')]).toMatchObject([
      [{ code: 'copies_clash', name: 'twice' }],
      false,
    ]);
  });

  test('keeps its name against a source that gains a skill of that name', async () => {
    const { p, registry } = await mirrored({}, { [ORIGINAL]: skill('ours', { body: 'Our text.' }) });
    registry.commit(skills('common/ours'));
    expect(codes(await p.report('update'))).toEqual(['folder_taken']);
    expect(texts(p, copiesOf('ours'))).toEqual([expect.stringContaining('Our text.')]);
  });

  test("becomes a source's skill if that arrives with the very same files", async () => {
    const { p, registry } = await mirrored({}, { [ORIGINAL]: skill('ours') });
    registry.commit(skills('common/ours'));
    await p.ok('update');
    expect(p.json('.skillsrc.lock').originals).toBeUndefined();
    await p.commit().clone().ok('sync', '--check', '--strict');
    registry.commit({ 'skills/common/ours/SKILL.md': skill('ours', { body: 'Newer.' }) });
    await p.ok('update');
    expect(texts(p, copiesOf('ours'))).toEqual([expect.stringContaining('Newer.')]);
  });

  test("is said to be replaced if a source's skill arrives once its original is gone", async () => {
    const { p, registry } = await mirrored({}, { [ORIGINAL]: skill('ours', { body: 'Our text.' }) });
    registry.commit(skills('common/ours'));
    const { changes, backup } = await p.write({ '.claude/skills/ours': null }).report('update');
    expect([changes[0].detail, backup]).toEqual(["now the source's skill, in place of yours", expect.any(Object)]);
  });

  test("stays an own skill if it has a file that the source's skill lacks", async () => {
    const { p, registry } = await mirrored({}, { [ORIGINAL]: skill('ours'), '.claude/skills/ours/notes.md': 'Mine.' });
    registry.commit(skills('common/ours'));
    expect(codes(await p.report('update'))).toEqual(['folder_taken']);
  });

  test("lives on in a copy if its agent is dropped together with that agent's folder", async () => {
    const { p } = await mirrored({}, OWN);
    await p
      .write({ '.claude': null })
      .configure({ ...p.json('.skillsrc'), agents: ['codex', 'kiro'] })
      .ok('sync');
    expect([texts(p, [COPY, OTHER_COPY]), p.json('.skillsrc.lock').originals]).toEqual([
      [skill('ours')],
      { ours: '.agents/skills/ours' },
    ]);
    await p.ok('sync', '--check');
  });

  test("takes the edit of a dropped agent's copy", async () => {
    const { p } = await mirrored({}, { '.claude/skills/ours/SKILL.md': skill('ours') });
    p.write({ '.kiro/skills/ours/new.md': 'New.' }).replace('.kiro/skills/ours/SKILL.md', 'First', 'Mine');
    p.replace('.skillsrc', /,\s*"kiro"/, '');
    await p.ok('sync');
    expect(texts(p, copiesOf('ours'))).toEqual([skill('ours').replace('First', 'Mine'), null]);
    expect(texts(p, copiesOf('ours', 'new.md'))).toEqual(['New.', null]);
  });

  test('that is nested is complete after one sync', async () => {
    const { p } = await mirrored({}, { '.kiro/skills/team/ours/SKILL.md': skill('ours') });
    await p.ok('sync', '--check');
    expect(texts(p, copiesOf('team/ours'))).toEqual([skill('ours')]);
  });

  test('takes no secret from a copy that Git ignores, and diff shows a clash', async () => {
    const files = { '.claude/skills/ours/SKILL.md': skill('ours'), '.gitignore': '.env\n' };
    const { p } = await mirrored({ gitignore: true }, files);
    await p.write({ '.kiro/skills/ours/.env': 'KEY=1', '.kiro/skills/ours/notes.md': 'Notes.' }).ok('sync');
    expect(['.env', 'notes.md'].map((file) => p.has(`.claude/skills/ours/${file}`))).toEqual([false, true]);
    expect((await p.report('doctor')).findings).toEqual([]);

    p.replace('.claude/skills/ours/SKILL.md', 'First', 'One');
    p.replace('.kiro/skills/ours/SKILL.md', 'First', 'Other');
    expect((await p.run('diff', 'ours')).stdout).toMatch(/-One rule.*\+Other rule/s);
  });

  test('that cannot be read is an error, and keeps its last good copies', async () => {
    const { p } = await mirrored({}, OWN);
    const report = await p.write({ [ORIGINAL]: '---\nname: ours\n' }).report('sync');
    expect([report.code, codes(report), p.read(COPY)]).toEqual([
      1,
      expect.arrayContaining(['not_mirrored']),
      skill('ours'),
    ]);
  });

  test.skipIf(isWindows)(
    'that is linked from another folder is left so, and one behind a link takes edits there',
    async () => {
      const { p } = await mirrored(
        {},
        {
          '.agents/skills/linked/SKILL.md': skill('linked'),
          '.claude/skills/linked': { link: '../../.agents/skills/linked' },
          'docs/ours/SKILL.md': skill('ours'),
          '.claude/skills/ours': { link: '../../docs/ours' },
        },
      );
      expect([p.tree()['.claude/skills/linked'], p.has('.kiro/skills/linked/SKILL.md')]).toEqual([
        '../../.agents/skills/linked',
        true,
      ]);
      p.replace(COPY, 'First', 'Mine');
      await p.ok('sync');
      expect(texts(p, ['docs/ours/SKILL.md', ...copiesOf('ours')])).toEqual([expect.stringContaining('Mine rule')]);
    },
  );

  test.skipIf(isWindows)(
    'reads and writes through no link into .git, an ignored file or the project itself',
    async () => {
      const { p } = await mirrored(
        {},
        {
          ...OWN,
          '.gitignore': '.env\n',
          '.env': 'SECRET=1',
          'SKILL.md': skill('whole'),
          '.claude/skills/whole': { link: '../..' },
          '.claude/skills/ours/git.txt': { link: '../../../.git/config' },
          '.claude/skills/ours/env.txt': { link: '../../../.env' },
        },
      );
      expect([p.files('.agents/skills/ours'), p.has('.agents/skills/whole')]).toEqual([
        [COPY, '.agents/skills/ours/references/more.md'],
        false,
      ]);
      const config = p.read('.git/config');
      await p
        .write({ '.agents/skills/ours/git.txt': '[alias]\n', '.agents/skills/ours/env.txt': 'OTHER=1' })
        .run('sync');
      expect([p.read('.git/config'), p.read('.env')]).toEqual([config, 'SECRET=1']);
    },
  );

  test('that a removed skill becomes with --keep is mirrored in the same run', async () => {
    const { p, registry } = await mirrored();
    p.replace(CLAUDE, 'First', 'Mine');
    registry.commit({ 'skills/common/review': null });
    await p.ok('update');
    await p.ok('sync', '--keep', 'review');
    expect(texts(p, copiesOf('review'))).toEqual([expect.stringContaining('Mine rule')]);
    await p.ok('sync', '--check');
  });

  test('is written once by new, and uninstall leaves only the original', async () => {
    const p = project().commit();
    await p.ok('init', '--yes', '--agents', 'claude,codex');
    expect((await p.report('new', 'ours')).files).toEqual([ORIGINAL]);
    p.append(ORIGINAL, 'Tag first.\n');
    await p.ok('sync');
    expect(p.read(COPY)).toContain('Tag first.');
    expect((await p.report('status')).entries).toEqual([
      { name: 'ours', state: 'own', paths: ['.agents/skills/ours', '.claude/skills/ours'] },
    ]);
    await p.ok('doctor');
    await p.ok('uninstall');
    expect(p.files()).toEqual([ORIGINAL, '.skillsrc']);
  });
});
