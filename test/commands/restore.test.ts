import { cpSync, renameSync, rmSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Folder, scratch } from '../support/scratch.js';
import { gitRegistry, Project, project, skill, skills, synced } from '../support/world.js';

const REVIEW = '.claude/skills/review/SKILL.md';
const EDIT = 'My own line.\n';

const registry = () => gitRegistry(skills('common/review', 'common/tests'));

/** Edits files and forces the edits away, which backs them up. */
async function backUp(p, paths = [REVIEW]) {
  for (const path of paths) p.append(path, EDIT);
  return (await p.report('sync', '--force')).backup;
}

/** Leaves only the fields that earlier versions wrote. */
function makeOld(backup) {
  const folder = new Folder(backup.folder);
  const { version, created, reason, project, files } = folder.json('backup.json');
  folder.write({ 'backup.json': JSON.stringify({ version, created, reason, project, files }) });
}

function sharingHome(p, root) {
  return Object.assign(new Project(root), { home: p.home });
}

describe('a skill that has changed since the backup', () => {
  const config = (source, rename, agents = ['claude']) => ({ agents, sources: [{ from: source.url, rename }] });

  describe.each([
    ['a backup', () => {}],
    ['a backup by an earlier version', makeOld],
  ])('%s', (_, age) => {
    test.each([
      ['added', 'review', 'ours'],
      ['changed', 'ours', 'theirs'],
      ['removed', 'ours', 'review'],
    ])('follows a rename that was %s', async (_, before, after) => {
      const source = registry();
      const renameTo = (name) => config(source, name === 'review' ? undefined : { review: name });
      const p = project(renameTo(before));
      await p.ok('sync');
      age(await backUp(p, [`.claude/skills/${before}/SKILL.md`]));
      await p.configure(renameTo(after)).ok('sync');
      const pristine = p.read(`.claude/skills/${after}/SKILL.md`);

      expect((await p.ok('restore', 'latest', after)).stdout).toContain(`${before} is now called ${after}`);

      expect(p.read(`.claude/skills/${after}/SKILL.md`)).toBe(pristine + EDIT);
      expect(p.installed()).toEqual([after, 'tests'].sort());
    });
  });

  test('two skills that swap names each get their own edit', async () => {
    const source = registry();
    const p = project(config(source, { review: 'one', tests: 'two' }));
    await p.ok('sync');
    await backUp(p, ['.claude/skills/one/SKILL.md']);
    await p.configure(config(source, { review: 'two', tests: 'one' })).ok('sync');
    expect((await p.report('restore', 'latest')).restored).toEqual(['.claude/skills/two/SKILL.md']);
  });

  test('a workflow and a sub-agent are followed to their new names', async () => {
    const source = gitRegistry({ ...skills('specialists/critic'), '.agents/workflows/plan.md': skill('plan') });
    const p = await synced(source, { agents: ['claude', 'codex'], skills: ['specialists'], workflows: true });
    await backUp(p, ['.claude/commands/plan.md', '.claude/agents/critic.md', '.codex/agents/critic.toml']);
    // Skills of the same names make both of them give way once the lock no longer holds their names.
    source.commit(skills('common/plan', 'common/critic'));
    await p.ok('uninstall');
    await p.configure({ ...p.json('.skillsrc'), skills: ['specialists', 'common'] }).ok('sync');
    const paths = [
      '.claude/agents/specialists-critic.md',
      '.claude/commands/plan-workflow.md',
      '.codex/agents/specialists-critic.toml',
    ];
    const pristine = paths.map((path) => p.read(path));

    expect((await p.report('restore', 'latest', 'critic', 'plan')).restored.sort()).toEqual(paths);
    expect(paths.map((path) => p.read(path))).toEqual(pristine.map((text) => text + EDIT));
  });

  test('a custom agent is followed to its new folder', async () => {
    const source = registry();
    const p = project(config(source, undefined, [{ id: 'bot', skills: 'bot/rules' }]));
    await p.ok('sync');
    await backUp(p, ['bot/rules/review/SKILL.md']);
    await p.configure(config(source, { review: 'ours' }, [{ id: 'bot', skills: 'bot/guides' }])).ok('sync');
    expect((await p.report('restore', 'latest')).restored).toEqual(['bot/guides/ours/SKILL.md']);
  });

  test('a user-wide skill is followed', async () => {
    const [source, p] = [registry(), project()];
    const configure = (rename) =>
      p.home.write({ '.config/skillsrc/.skillsrc': JSON.stringify(config(source, rename)) });
    configure(undefined);
    await p.ok('sync', '--global');
    p.home.append(REVIEW, EDIT);
    await p.ok('sync', '--force', '--global');
    configure({ review: 'ours' });
    await p.ok('sync', '--global');
    await p.ok('restore', 'latest', '--global');
    expect(p.home.read('.claude/skills/ours/SKILL.md')).toContain(EDIT);
  });

  test('a skill that is no longer installed comes back as your own, and one that took its name is left alone', async () => {
    const p = project(config(registry()));
    await p.ok('sync');
    const { id } = await backUp(p, [REVIEW, '.claude/skills/tests/SKILL.md']);
    await p.configure(config(gitRegistry(skills('other/review')))).ok('sync');

    expect(await p.report('restore', id)).toMatchObject({
      code: 1,
      restored: ['.claude/skills/tests/SKILL.md'],
      notices: [
        { code: 'restore_skipped', name: 'review' },
        { code: 'restore_not_installed', name: 'tests' },
      ],
    });
    await p.ok('sync');
    expect([p.read(REVIEW), p.read('.claude/skills/tests/SKILL.md')]).toEqual([skill('review'), skill('tests') + EDIT]);
  });

  test('latest takes the newest backup that holds the named skill, even if the config and the lock are broken', async () => {
    const p = await synced(registry());
    const { id } = await backUp(p);
    await backUp(p, ['.claude/skills/tests/SKILL.md']);
    p.write({ '.skillsrc': '[', '.skillsrc.lock': '{' });
    expect(await p.report('restore', 'latest', 'review')).toMatchObject({ code: 0, id, restored: [REVIEW] });
  });
});

describe('which project a backup belongs to', () => {
  test('a project that moves to another disk keeps its backups, and a newcomer at its old path gets none', async () => {
    const source = registry();
    const old = await synced(source);
    const { id } = await backUp(old);
    const moved = sharingHome(old, scratch());
    cpSync(old.root, moved.root, { recursive: true });
    rmSync(old.root, { recursive: true });
    const newcomer = sharingHome(old, old.root).configure(moved.read('.skillsrc'));
    await newcomer.ok('sync');

    expect((await moved.report('restore')).backups).toMatchObject([{ id, origin: 'this-project' }]);
    expect(await moved.report('restore', 'latest')).toMatchObject({ id, restored: [REVIEW], notices: [] });
    // Without creation times, two folders at one path cannot be told apart.
    const { birthtimeMs, ctimeMs } = statSync(newcomer.root);
    if (birthtimeMs > 0 && birthtimeMs !== ctimeMs) expect((await newcomer.run('restore', 'latest')).code).toBe(2);
  });

  test.each([
    ['a backup', () => {}],
    ['a backup by an earlier version', makeOld],
  ])('latest does not take %s of a deleted project, but its id does', async (_, age) => {
    const source = registry();
    const [deleted, p] = [await synced(source), await synced(source)];
    p.home = deleted.home;
    const backup = await backUp(deleted);
    age(backup);
    rmSync(deleted.root, { recursive: true });

    expect(await p.run('restore', 'latest')).toMatchObject({ code: 2, stderr: expect.stringContaining(backup.id) });
    expect((await p.ok('restore')).stdout).toContain(`in a project that was in ${deleted.root}`);
    expect((await p.ok('restore', backup.id)).stderr).toContain('may not be this one');
    expect(p.read(REVIEW)).toContain(EDIT);
  });

  test('a newer backup shows where a moved project was, so that an older one is followed too', async () => {
    const old = await synced(registry());
    const first = await backUp(old);
    makeOld(first);
    await backUp(old, ['.claude/skills/tests/SKILL.md']);
    const root = `${scratch()}/moved`;
    renameSync(old.root, root);
    expect(await sharingHome(old, root).report('restore', 'latest', 'review')).toMatchObject({ code: 0, id: first.id });
  });

  test('a copy of a project has backups of its own, and is warned when it restores those of the original', async () => {
    const original = await synced(registry());
    const first = await backUp(original);
    const copy = sharingHome(original, scratch());
    cpSync(original.root, copy.root, { recursive: true });

    expect((await copy.report('restore')).backups).toEqual([]);
    expect((await copy.ok('restore', first.id)).stderr).toContain(`is of the project in ${original.root}`);
    expect([copy.read(REVIEW), original.read(REVIEW)]).toEqual([skill('review') + EDIT, skill('review')]);
    rmSync(copy.root, { recursive: true });
    expect((await original.report('restore', 'latest')).id).toBe(first.id);
  });

  test('uninstall leaves no id behind, and its backup is still the latest', async () => {
    const p = await synced(registry());
    p.append(REVIEW, EDIT);
    await p.ok('uninstall', '--force');
    expect(p.files()).toEqual(['.skillsrc']);
    await p.ok('restore', 'latest');
    expect([p.files(), p.read(REVIEW)]).toEqual([[REVIEW, '.skillsrc'], skill('review') + EDIT]);
  });
});

test('a damaged backup gives a clear error and changes nothing', async () => {
  const p = await synced(registry());
  const { id, folder } = await backUp(p);
  const backup = new Folder(folder);
  const manifest = backup.json('backup.json');
  const before = p.tree();
  for (const [change, message] of [
    [{ files: [1] }, 'is damaged'],
    [{ version: 2 }, 'a newer skillsrc'],
    [{ files: [REVIEW, 'lost.md'] }, 'has lost its copy of lost.md'],
    [{ files: ['../outside.md'] }, 'escapes its folder'],
  ]) {
    backup.write({ 'backup.json': JSON.stringify({ ...manifest, ...change }) });
    expect((await p.run('restore', id)).stderr).toContain(message);
  }
  expect(p.tree()).toEqual(before);
});
