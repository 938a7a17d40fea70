import { lutimesSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tarGz } from '../support/archives.js';
import { serve } from '../support/servers.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, isWindows, project, projectOn, skill, skills } from '../support/world.js';

const CACHE = '.cache/skillsrc';
const SOURCE = 'skills/common/review/SKILL.md';
const REVIEW = '.claude/skills/review/SKILL.md';

/** A registry that, like a hosted one, hands out commits and files apart. */
function registry() {
  const repo = gitRegistry(skills('common/review', 'common/deploy'));
  repo.git('config', 'uploadpack.allowFilter', 'true');
  return repo;
}

/** A synced project that remembers results even while the other tests run without them. */
async function syncedIn(home, source) {
  const p = Object.assign(projectOn(source), { env: { SKILLS_NO_CACHE: '' } });
  p.home = home ?? p.home;
  await p.ok('sync');
  return p;
}

function publish(repo, line) {
  repo.append(SOURCE, `${line}\n`);
  return repo.commit();
}

/** Makes everything in the cache look as if it had last been used this many days ago. */
function age({ home }, days) {
  const time = new Date(Date.now() - days * 24 * 3600 * 1000);
  for (const name of readdirSync(home.path(CACHE), { recursive: true }))
    lutimesSync(join(home.path(CACHE), name), time, time);
}

/** A synced project whose cached repository holds a commit in use and an older one that a prune would drop. */
async function syncedWithStaleCommit(repo) {
  const p = await syncedIn(undefined, repo);
  publish(repo, 'Second.');
  await p.ok('update');
  age(p, 31);
  await p.ok('sync');
  return p;
}

/** Installs what a lock says into a new project with the same cache, without the network. */
function syncOffline(p, lock = p.read('.skillsrc.lock')) {
  const copy = project(p.read('.skillsrc'), { '.skillsrc.lock': lock });
  return Object.assign(copy, { home: p.home }).report('sync', '--offline', '--locked');
}

const packsOf = ({ home }) => home.files(CACHE).filter((path) => path.endsWith('.pack'));

test('cache info names the place, and each source with its size', async () => {
  const repo = registry();
  const p = Object.assign(projectOn(repo), { env: { SKILLS_NO_CACHE: '' } });
  expect((await p.ok('cache', 'info')).stdout).toBe(`The cache in ${p.home.path(CACHE)} is empty.\n`);
  await p.ok('sync');
  const info = await p.report('cache');
  expect(info).toMatchObject({ folder: p.home.path(CACHE), sources: [{ source: repo.url }], projects: { count: 1 } });
  expect(info.sources[0].bytes).toBeGreaterThan(0);
  expect(info.bytes).toBeGreaterThanOrEqual(info.sources[0].bytes + info.projects.bytes);
  expect((await p.ok('cache', 'info')).stdout).toMatch(
    /\d+ kB +\d{4}-\d\d-\d\d +file:.*\n.*1 project\n.* holds \d+ kB/,
  );
});

test('cache info accounts for files that skillsrc did not put there, and prune leaves them', async () => {
  const p = project();
  p.home.write({ [`${CACHE}/other/notes`]: 'x'.repeat(3000) });
  age(p, 31);
  await p.ok('cache', 'prune');
  expect((await p.ok('cache', 'info')).stdout).toMatch(/3 kB +other files/);
});

test.each([
  [['clean'], 'has no action "clean"'],
  [['info', '--days', '3'], '--days goes only with'],
  [['prune', '--days', '0'], 'at least 1'],
  [['prune', '--days', 'week'], 'whole number'],
])('cache %j is a usage error', async (args, message) => {
  expect(await project().report('cache', ...args)).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(message) },
  });
});

describe('cache prune', () => {
  slowTest('drops an old commit, keeps the one in use, and leaves a cache that still updates', async () => {
    const repo = registry();
    const p = await syncedIn(undefined, repo);
    const oldLock = p.read('.skillsrc.lock');
    publish(repo, 'Second.');
    await p.ok('update');
    expect(await p.report('cache', 'prune')).toMatchObject({ sources: [], commits: [], projects: 0, bytes: 0 });

    age(p, 31);
    // This sync has nothing to do and opens no source, yet it shows that the project's commit is in use.
    await p.ok('sync');
    const before = p.home.tree();
    expect(await p.report('cache', 'prune', '--dry-run')).toMatchObject({
      dryRun: true,
      commits: [{ source: repo.url, count: 1 }],
    });
    expect(await p.report('cache', 'prune', '--days', '40')).toMatchObject({ commits: [] });
    expect(p.home.tree()).toEqual(before);
    expect((await p.ok('cache', 'prune')).stdout).toMatch(/^ {2}- 1 old commit of file:.*\nPruning freed \d+ kB\.\n$/);

    expect(packsOf(p)).toHaveLength(1);
    expect(await syncOffline(p)).toMatchObject({ ok: true });
    expect(await syncOffline(p, oldLock)).toMatchObject({ error: { code: 'not_cached' } });
    publish(repo, 'Third.');
    await p.ok('update');
    expect(p.read(REVIEW)).toContain('Third.');
    // A cache that Git had found damaged would have been made anew, with only the last fetch in it.
    expect(packsOf(p)).toHaveLength(3);
    await p.write({ '.skillsrc.lock': oldLock, '.claude': null }).ok('sync');
    expect(p.read(REVIEW)).not.toContain('Second.');
  });

  slowTest('drops unused sources and downloads whole, and the results of projects that are gone', async () => {
    const [used, unused] = [registry(), registry()];
    const server = await serve((_, response) => response.end(tarGz({ 'skills/one/SKILL.md': skill('one') })));
    const active = await syncedIn(undefined, used);
    const idle = await syncedIn(active.home, unused);
    await idle.ok('add', `${server.url}/pack.tar.gz`, '--all');
    age(active, 31);
    await active.ok('sync');
    (await syncedIn(active.home, used)).write({ '.skillsrc': null });

    const pruned = await active.report('cache', 'prune');
    expect(pruned).toMatchObject({ sources: [unused.url], commits: [], downloads: 1, projects: 2 });
    expect(await active.report('cache', 'info')).toMatchObject({
      sources: [{ source: used.url }],
      downloads: { count: 0, bytes: 0 },
      projects: { count: 1 },
    });
    await idle.write({ '.claude': null }).ok('sync');
    expect(idle.installed()).toEqual(['deploy', 'one', 'review']);
  });

  test.skipIf(isWindows).each([
    ['pack-objects', ['cache', 'prune']],
    ['fetch', ['update']],
  ])('keeps a repository when a full disk stops git %s', async (gitCommand, args) => {
    const repo = registry();
    const p = await syncedWithStaleCommit(repo);
    publish(repo, 'Third.');
    const failingGit = `#!/bin/sh
case " $* " in *" ${gitCommand} "*) echo 'fatal: write error: No space left on device' >&2; exit 128 ;; esac
PATH="\${PATH#*:}" exec git "$@"
`;
    p.home.write({ 'bin/git': { run: failingGit } });
    p.env.PATH = `${p.home.path('bin')}:${process.env.PATH}`;
    expect(await p.report(...args)).toMatchObject({
      code: 1,
      error: { code: 'write_failed', hint: expect.stringContaining('free space') },
    });
    expect(await syncOffline(p)).toMatchObject({ code: 0, skills: 2 });
  });

  test('removes a damaged repository instead of failing', async () => {
    const repo = registry();
    const p = await syncedWithStaleCommit(repo);
    for (const pack of packsOf(p)) p.home.write({ [pack]: null }).write({ [pack]: 'Not a pack.' });
    await p.ok('cache', 'prune');
    await p.write({ '.claude': null }).ok('sync');
    expect(p.installed()).toEqual(['deploy', 'review']);
  });

  slowTest('is safe while syncs read the very commits and downloads that it drops', async () => {
    const repo = registry();
    const server = await serve((_, response) => response.end(tarGz({ 'skills/one/SKILL.md': skill('one') })));
    const first = await syncedIn(undefined, repo);
    await first.ok('add', `${server.url}/pack.tar.gz`, '--all');
    const locks = [first.read('.skillsrc.lock')];
    publish(repo, 'Second.');
    await first.ok('update');
    locks.push(first.read('.skillsrc.lock'));

    for (let round = 0; round < 8; round++) {
      age(first, 31);
      const copies = locks.map((lock) =>
        Object.assign(project(first.read('.skillsrc'), { '.skillsrc.lock': lock }), { home: first.home }),
      );
      const prunes = [0, 60].map(async (delay) => {
        await new Promise((resolve) => setTimeout(resolve, delay + 40 * round));
        return first.ok('cache', 'prune');
      });
      await Promise.all([...copies.map((copy) => copy.ok('sync', '--locked')), ...prunes]);
      expect(copies.map((copy) => [copy.installed().length, copy.read(REVIEW).includes('Second.')])).toEqual([
        [3, false],
        [3, true],
      ]);
    }
  });
});

slowTest('a sync prunes once that is due, and spares what any project on the machine needs', async () => {
  const [kept, abandoned] = [registry(), registry()];
  const idle = await syncedIn(undefined, kept);
  const { home } = idle;
  (await syncedIn(home, abandoned)).write({ '.skillsrc': null });
  age(idle, 100);
  const sourcesAfterASync = async () => {
    await syncedIn(home, registry());
    return (await idle.report('cache', 'info')).sources.map(({ source }) => source);
  };
  expect(await sourcesAfterASync()).toContain(abandoned.url);
  home.write({ [`${CACHE}/next-prune`]: new Date(Date.now() - 1000).toISOString() });
  expect(await sourcesAfterASync()).not.toContain(abandoned.url);
  expect(await syncOffline(idle)).toMatchObject({ ok: true });
});

slowTest("a source's packs are merged as updates add them, and no commit is lost", async () => {
  const repo = registry();
  const p = await syncedIn(undefined, repo);
  const firstLock = p.read('.skillsrc.lock');
  const counts = [];
  for (let update = 0; update < 24; update++) {
    publish(repo, `Change ${update}.`);
    await p.ok('update');
    counts.push(packsOf(p).length);
  }
  expect(Math.max(...counts)).toBeLessThanOrEqual(20);
  expect(Math.min(...counts)).toBeLessThanOrEqual(3);
  expect(await syncOffline(p, firstLock)).toMatchObject({ ok: true });
});
