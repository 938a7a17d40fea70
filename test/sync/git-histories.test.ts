import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { slowSuite } from '../support/slow.js';
import { gitRegistry, Project, project, projectOn, skill, skills, synced } from '../support/world.js';

// The base of a merge must be right whatever Git has done to the project since the last sync.

const REVIEW = '.claude/skills/review/SKILL.md';
const SOURCE = 'skills/common/review/SKILL.md';
const TEXT = skill('review');

function publish(registry, from, to) {
  registry.replace(SOURCE, from, to);
  return registry.commit();
}

/** A committed project in which the first rule of the skill `review` is edited. */
async function withEdit(config = {}) {
  const registry = gitRegistry(skills('common/review', 'common/other'));
  const p = await synced(registry, config);
  p.replace(REVIEW, 'First', 'My');
  return { registry, p: p.commit() };
}

async function pullFromTeammate(p, work) {
  const mate = p.clone();
  await work(mate);
  p.git('pull', '-q', '--ff-only', mate.commit().root, 'main');
}

const codes = ({ code, notices }) => [code, ...notices.map((notice) => notice.code)];

slowSuite('with the skills committed', () => {
  test('an edit after a pull starts from the version that was pulled', async () => {
    const registry = gitRegistry(skills('common/review'));
    const p = (await synced(registry)).commit();
    publish(publish(registry, 'First', 'Bad'), 'Fourth rule.\n', '');
    await pullFromTeammate(p, (mate) => mate.ok('update'));
    p.append(REVIEW, 'Fourth rule.\n');
    publish(registry, 'Bad', 'First');
    await p.ok('update');
    expect(p.read(REVIEW)).toBe(TEXT);
  });

  test.each([
    ['checkout', (p) => p.git('checkout', '.')],
    ['stash', (p) => p.git('stash')],
    ['revert', (p) => p.commit().git('revert', '--no-edit', 'HEAD')],
    ['switch', (p) => p.commit().git('switch', '-c', 'older', 'HEAD~')],
  ])('an update that was undone with git %s can be made again', async (_, undo) => {
    const { registry, p } = await withEdit();
    publish(registry, 'Fourth', 'Last');
    await p.ok('update');
    undo(p);
    expect(await p.report('sync')).toMatchObject({ code: 0, files: [] });
    await p.ok('update');
    expect(p.read(REVIEW)).toBe(TEXT.replace('First', 'My').replace('Fourth', 'Last'));
  });

  test('when only the lock is checked out from an older commit, the files follow it', async () => {
    const { registry, p } = await withEdit();
    const pulling = p.clone();
    await pulling.ok('sync');
    publish(registry.write({ 'skills/common/other/SKILL.md': skill('other', { body: 'New.' }) }), 'Fourth', 'Last');
    await p.ok('update');
    p.commit();
    pulling.git('pull', '-q', '--ff-only', p.root, 'main');
    for (const checkout of [p.clone(), pulling, p]) {
      checkout.git('checkout', 'HEAD~', '--', '.skillsrc.lock');
      await checkout.ok('sync');
      expect(checkout.git('diff', 'HEAD~')).toBe('');
    }
  });

  test("when the lock is deleted, the last commit's lock says what the edits started from", async () => {
    const { registry, p } = await withEdit();
    publish(registry.write({ 'skills/common/other/SKILL.md': skill('other', { body: 'New.' }) }), 'Fourth', 'Last');
    await p.write({ '.skillsrc.lock': null, '.skillsrc.local': null }).ok('sync');
    expect(p.read(REVIEW)).toBe(TEXT.replace('First', 'My').replace('Fourth', 'Last'));
    expect(p.read('.claude/skills/other/SKILL.md')).toContain('New.');
  });

  test('an agent that was added on one branch gets the update that another branch made', async () => {
    const registry = gitRegistry(skills('common/review'));
    const p = (await synced(registry)).commit();
    const mate = p.clone();
    await p.configure({ ...p.json('.skillsrc'), agents: ['claude', 'codex'] }).ok('sync');
    publish(registry, 'First', 'Their');
    await mate.ok('update');
    p.commit().git('pull', '-q', '--no-rebase', '--no-edit', mate.commit().root, 'main');
    const clone = p.clone();
    expect(codes(await clone.report('sync', '--locked'))).toEqual([0]);
    expect(clone.read('.agents/skills/review/SKILL.md')).toBe(TEXT.replace('First', 'Their'));
  });

  test("a return to the old version in one agent's copy is an edit", async () => {
    const registry = gitRegistry(skills('common/review'));
    const p = (await synced(registry, { agents: ['claude', 'codex'] })).commit();
    publish(registry, 'First', 'Unwanted');
    await p.ok('update');
    p.write({ [REVIEW]: TEXT }).commit();
    expect([codes(await p.report('sync')), p.read(REVIEW)]).toEqual([[0, 'copies_differ', 'edited'], TEXT]);
  });

  test('a conflict in an ignored file reaches the team once the skills are committed', async () => {
    const { registry, p } = await withEdit({ gitignore: true });
    publish(registry, 'First', 'Their');
    await p.run('update');
    await p
      .commit()
      .configure({ ...p.json('.skillsrc'), gitignore: false })
      .run('sync');
    expect(codes(await p.commit().clone().report('sync', '--locked'))).toEqual([1, 'conflict']);
  });

  test('the markers that Git leaves in a skill are pointed out', async () => {
    const registry = gitRegistry(skills('common/review'));
    const p = (await synced(registry)).commit();
    p.replace(REVIEW, 'First', 'My');
    p.git('stash');
    publish(registry, 'First', 'Their');
    await p.ok('update');
    expect(() => p.commit().git('stash', 'pop')).toThrow();
    expect(codes(await p.report('sync'))).toEqual([0, 'edited', 'conflict_markers']);
  });

  test('a sparse checkout that hides a committed edit is refused, and one that hides no edit gets a warning', async () => {
    const { registry, p } = await withEdit();
    p.git('sparse-checkout', 'set', 'src');
    expect(await p.report('sync')).toMatchObject({ code: 1, error: { code: 'sparse_checkout' } });
    expect(p.has(REVIEW)).toBe(false);

    p.git('sparse-checkout', 'add', '.claude/skills');
    expect(codes(await p.report('sync', '--force'))).toEqual([0]);
    p.commit().git('sparse-checkout', 'set', 'src');
    expect(codes(await p.report('sync'))).toEqual([0, 'sparse_checkout']);
    publish(registry, 'First', 'Their');
    expect(codes(await p.report('update'))).toEqual([0, 'sparse_checkout']);
  });

  test('a line that I take out just after an update stays out', async () => {
    const registry = gitRegistry(skills('common/review'));
    const p = (await synced(registry)).commit();
    registry.commit({ [SOURCE]: `${TEXT}Unwanted.\n` });
    await p.ok('update');
    p.write({ [REVIEW]: TEXT, '.skillsrc.local': null });
    expect([codes(await p.report('sync')), p.read(REVIEW)]).toEqual([[0, 'edited'], TEXT]);
  });

  test("a teammate's return to my old version, own skill and own hook are not undone by my old record", async () => {
    const registry = gitRegistry(skills('common/review', 'common/other'));
    const p = (await synced(registry, { hooks: true })).commit();
    publish(registry, 'First', 'Unwanted');
    await pullFromTeammate(p, async (mate) => {
      await mate
        .configure({ registry: registry.url, agents: ['claude'], skills: { common: { exclude: ['other'] } } })
        .ok('update');
      mate.git('checkout', '--', REVIEW, '.claude/skills/other', '.claude/settings.json');
      await mate.ok('sync');
    });
    expect(await p.report('sync')).toMatchObject({ code: 0, files: [] });
    expect([p.read(REVIEW), p.installed(), p.has('.claude/settings.json')]).toEqual([TEXT, ['other', 'review'], true]);
  });

  test('a conflict travels with its file: through a stash, a branch and a clone, and back after an undone --keep', async () => {
    const { registry, p } = await withEdit();
    publish(registry, 'First', 'Their');
    expect(codes(await p.report('update'))).toEqual([1, 'conflict']);
    p.git('stash');
    await p.ok('sync');
    p.git('stash', 'pop');
    expect(codes(await p.report('sync', '--locked'))).toEqual([1, 'conflict']);

    p.commit().git('switch', '--detach', 'HEAD~');
    await p.ok('sync');
    p.git('switch', 'main');
    await p.ok('sync', '--keep');
    expect(p.json('.skillsrc.lock').bases).toBeUndefined();
    p.git('checkout', '.');
    expect(codes(await p.report('sync', '--check'))).toEqual([1, 'conflict']);

    const clone = p.clone('--depth=1', '--no-local');
    expect((await clone.report('status')).entries).toMatchObject([{ name: 'review', state: 'conflict' }]);
    expect((await clone.report('diff')).diffs.map(({ side }) => side)).toEqual(['yours', 'theirs']);
    clone.write({ [REVIEW]: TEXT.replace('Fourth', 'My') });
    await clone.ok('sync');
    expect(clone.read(REVIEW)).toBe(TEXT.replace('First', 'Their').replace('Fourth', 'My'));
  });

  test.each([
    ['overridden', { custom_overrides: ['review'] }],
    ['excluded', { skills: { common: { exclude: ['review'] } } }],
  ])('an edit that was %s while its source moved on is merged later, in a fresh clone', async (_, change) => {
    const { registry, p } = await withEdit();
    const config = p.json('.skillsrc');
    publish(registry, 'Fourth', 'Last');
    await p.configure({ ...config, ...change }).ok('update');
    const clone = p.commit().clone('--depth=1', '--no-local');
    await clone.ok('sync', '--locked');
    await clone.configure(config).ok('sync');
    expect(clone.read(REVIEW)).toBe(TEXT.replace('First', 'My').replace('Fourth', 'Last'));
  });

  test("--keep makes the edit of a removed skill the user's own", async () => {
    const { p } = await withEdit();
    expect(codes(await p.report('remove', 'review'))).toEqual([0, 'orphaned']);
    await p.ok('sync', '--keep', 'review');
    expect([codes(await p.report('sync', '--force')), p.installed()]).toEqual([[0], ['other', 'review']]);
  });

  test('a fresh clone finds the base of a rewritten file, although its config has changed since', async () => {
    const linking = skill('wrong-name', { body: 'See [it](../../more/other/SKILL.md).\n\nMiddle.\n\nEnd.\n' });
    const workflow = '---\ndescription: Plan.\n---\nOne.\n\nTwo.\n\nThree.\n';
    const registry = gitRegistry(
      { [SOURCE]: linking, ...skills('more/other'), '.agents/workflows/plan.md': workflow },
      'v1',
    );
    const config = (ref) => ({
      registry: registry.url,
      agents: ['claude'],
      skills: { '*': { ref } },
      workflows: true,
      workflows_ref: ref,
    });
    const p = project(config('v1'));
    await p.ok('sync');
    p.replace(REVIEW, 'Middle', 'Mine');
    p.replace('.claude/commands/plan.md', 'One', 'Mine');
    registry.commit(
      { [SOURCE]: linking.replace('End', 'Last'), '.agents/workflows/plan.md': workflow.replace('Three', 'Last') },
      'v2',
    );
    const clone = p.commit().clone();
    await clone.configure({ ...config('v2'), context: { deferred: ['other'] } }).ok('sync');
    expect(clone.read('.claude/commands/plan.md')).toMatch(/Mine[\s\S]*Last/);
    expect(clone.read(REVIEW)).toMatch(/skill-library[\s\S]*Mine[\s\S]*Last/);
  });

  test("a fresh clone finds the base for a folder source in the project's history, or says that it is unknown", async () => {
    const p = project({ agents: ['claude'], sources: ['./kit'] }, { 'kit/review/SKILL.md': TEXT });
    await p.ok('sync');
    p.commit().replace(REVIEW, 'First', 'My');
    p.commit({ 'kit/review/SKILL.md': TEXT.replace('Fourth', 'Last') });
    const [whole, shallow] = [p.clone(), p.clone('--depth=1', '--no-local')];
    await whole.ok('sync');
    expect(whole.read(REVIEW)).toBe(TEXT.replace('First', 'My').replace('Fourth', 'Last'));
    expect(await shallow.run('sync')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('started from is unknown'),
    });
    expect(shallow.read(REVIEW)).toBe(TEXT.replace('First', 'My'));
  });
});

slowSuite.each([
  ['gitignore: true', { gitignore: true }, {}],
  ["the user's own ignore rule", {}, { '.gitignore': '.claude/\n' }],
])('with the skills ignored through %s', (_, config, files) => {
  async function afterUpdate() {
    const registry = gitRegistry(skills('common/review', 'common/old'));
    const p = projectOn(registry, config, files).commit();
    await p.ok('sync');
    p.commit().replace(REVIEW, 'First', 'My');
    const cache = scratch();
    cpSync(p.path('.claude'), cache, { recursive: true });
    publish(registry.write({ 'skills/common/old': null }), 'Fourth', 'Last');
    await p.ok('update');
    return { p: p.commit(), cache };
  }
  const MERGED = TEXT.replace('First', 'My').replace('Fourth', 'Last');

  test('a restored cache of old files is brought up to date, in a fresh clone and in an old checkout', async () => {
    const { p, cache } = await afterUpdate();
    for (const checkout of [p.clone(), p]) {
      cpSync(cache, checkout.write({ '.claude': null }).path('.claude'), { recursive: true });
      await checkout.ok('sync', '--locked');
      expect([checkout.read(REVIEW), checkout.installed(), checkout.git('status', '--short')]).toEqual([
        MERGED,
        ['review'],
        '',
      ]);
    }
  });

  test('a restored file without its receipt is not taken for an edit of the locked version', async () => {
    const { p, cache } = await afterUpdate();
    for (const checkout of [p.clone(), p]) {
      cpSync(`${cache}/skills/review`, checkout.write({ '.claude': null }).path('.claude/skills/review'), {
        recursive: true,
      });
      for (const _run of [1, 2]) expect(codes(await checkout.report('sync', '--locked'))).toEqual([1, 'conflict']);
      await checkout.ok('sync', '--locked', '--force');
    }
  });

  test('the files follow the lock back and forth, and a conflict in one leaves the lock alone', async () => {
    const { p } = await afterUpdate();
    p.git('switch', '--detach', 'HEAD~');
    await p.ok('sync');
    expect([p.read(REVIEW), p.installed()]).toEqual([TEXT.replace('First', 'My'), ['old', 'review']]);
    p.replace(REVIEW, 'Fourth', 'Mine');
    p.git('switch', 'main');
    expect([codes(await p.report('sync')), p.git('status', '--short')]).toEqual([[1, 'conflict'], '']);
    await p.ok('uninstall', '--force');
    expect(p.has('.claude')).toBe(false);
  });
});

test('skills that are neither committed nor ignored stay with the local record when the lock is pulled', async () => {
  const registry = gitRegistry(skills('common/review'));
  const p = projectOn(registry).commit();
  await p.ok('sync');
  p.replace(REVIEW, 'First', 'My');
  const mate = project(p.read('.skillsrc'));
  publish(registry, 'Fourth', 'Last');
  await mate.ok('sync');
  await p.write({ '.skillsrc.lock': mate.read('.skillsrc.lock') }).ok('sync');
  expect(p.read(REVIEW)).toBe(TEXT.replace('First', 'My').replace('Fourth', 'Last'));
});

test('outside Git, an edit under a lock that was replaced has no known base', async () => {
  const registry = gitRegistry(skills('common/review'));
  const p = await synced(registry);
  p.replace(REVIEW, 'First', 'My');
  const mate = await synced(publish(registry, 'Fourth', 'Last'));
  p.write({ '.skillsrc.lock': mate.read('.skillsrc.lock') });
  expect([codes(await p.report('sync')), p.read(REVIEW)]).toEqual([[1, 'conflict'], TEXT.replace('First', 'My')]);
  await p.ok('sync', '--keep');
  expect(codes(await p.report('sync'))).toEqual([0, 'edited']);
});

test('a project in a subfolder of a worktree asks the right repository', async () => {
  const registry = gitRegistry(skills('common/review'));
  const repository = new Project().commit();
  repository.git('worktree', 'add', '-q', 'tree');
  const p = new Project(repository.path('tree/app')).configure({
    registry: registry.url,
    agents: ['claude'],
    skills: '*',
  });
  await p.ok('sync');
  p.replace(REVIEW, 'First', 'My');
  p.git('add', '.');
  publish(registry, 'Fourth', 'Last');
  await p.ok('update');
  p.git('checkout', '.');
  await p.ok('update');
  expect(p.read(REVIEW)).toMatch(/My rule[\s\S]*Last rule/);
});

test.each([
  ['in place', {}],
  ['on its way to another folder', { context: { budget: 0 } }],
])('an edit that is merged %s is backed up first', async (_, change) => {
  const { registry, p } = await withEdit();
  publish(registry, 'Fourth', 'Last');
  const { backup } = await p.configure({ ...p.json('.skillsrc'), ...change }).report('update');
  expect((await p.report('restore')).backups).toMatchObject([{ id: backup.id, reason: 'merge', files: [REVIEW] }]);
  expect(new Project(backup.folder).read(`files/${REVIEW}`)).toBe(TEXT.replace('First', 'My'));
});
