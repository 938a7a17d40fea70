import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { SkillLoader } from '../support/library.js';
import { Folder, onCleanUp } from '../support/scratch.js';
import { REPO } from '../support/shared.js';
import { environment, gitRegistry, project, skill, skills, start, synced, triggers } from '../support/world.js';

// The loader as a program that builds an agent uses it: its defaults, matching, and what it tells about itself.

const sized = (name, bytes) => `---\nname: ${name}\ndescription: D.\n---\n${'x'.repeat(bytes)}`;

async function loaderOn(files, options = {}) {
  const loader = new SkillLoader({ skillsBasePath: new Folder().write(files).root, ...options });
  onCleanUp(() => loader.close());
  return Object.assign(loader, { inventory: await loader.initialize() });
}

/** Runs a program in a project's folder, since the defaults depend on the working folder. */
function runProgram(p, code) {
  const program = `import { createRequire } from 'node:module';
    const { SkillLoader } = createRequire(import.meta.url)(${JSON.stringify(`${REPO}/dist/index.cjs`)}); ${code}`;
  return start(process.execPath, ['--input-type=module', '-e', program], {
    cwd: p.root,
    env: environment(p.home.root),
  });
}

test("without options it serves a project's skills, and a deferred one loads when its triggers fit", async () => {
  const registry = gitRegistry({
    ...skills('a/early'),
    'skills/a/late/SKILL.md': skill('late', { front: triggers({ files: ['infra/**'], keywords: ['terraform'] }) }),
  });
  const p = await synced(registry, { context: { deferred: ['late'] } });
  const { stdout } = await runProgram(
    p,
    `const loader = new SkillLoader();
     await loader.initialize();
     for (const query of [{ files: ['infra/main.tf'] }, { prompt: 'plan this terraform change' }, { prompt: 'zebra' }])
       for (const { id, tier } of await loader.match(query)) console.log(tier, (await loader.loadSkill(id)).markdown.split('\\n')[0]);`,
  );
  expect(stdout).toBe('deferred # late\ndeferred # late\n');
});

test("match uses the loader's own gates, leaves out manual-only skills, and follows changes", async () => {
  const folder = new Folder().write({
    'deploy/SKILL.md': skill('deploy', { front: 'gates: {envs: [ONLY_IN_THE_LOADER], config: [on]}' }),
    'deploy-off/SKILL.md': skill('deploy-off', { front: 'gates: {envs: [PATH]}' }),
    'deploy-manual/SKILL.md': skill('deploy-manual', { front: 'disable-model-invocation: true' }),
  });
  const loader = await loaderOn(
    {},
    { skillsBasePath: folder.root, env: { ONLY_IN_THE_LOADER: '1' }, config: { on: true } },
  );
  const matched = async (prompt) => (await loader.match({ prompt })).map(({ id }) => id);
  expect([await matched('deploy'), await matched('roses')]).toEqual([['deploy'], []]);
  folder.write({ 'roses/SKILL.md': skill('roses') });
  await loader.initialize();
  expect(await matched('roses')).toEqual(['roses']);
});

test('the prompt holds the body of each skill whose tier is always, with or without an index', async () => {
  const index = JSON.stringify({ skills: { late: { tier: 'deferred' } } });
  const loader = await loaderOn({
    'own/SKILL.md': skill('own'),
    'late/SKILL.md': skill('late'),
    'skill-index.json': index,
  });
  expect(loader.inventory.skills.map(({ id, tier }) => `${id} ${tier}`)).toEqual(['late deferred', 'own always']);
  expect((await loader.prompt({ bodies: true })).match(/<skill name.*/g)).toEqual(['<skill name="own">']);
});

test.each([
  [{ skillBasePath: 'a' }, 'no option "skillBasePath"', 'did you mean "skillsBasePath"?'],
  [{ paths: { project: 'a' } }, 'no scope "project"', 'user, repo and org'],
  [{ paths: ['a'] }, 'paths must be an object'],
  [{ paths: { repo: [1] } }, 'repo must be a path'],
  [{ debug: 'false' }, "debug must be true or false, not 'false'"],
  ['.claude/skills', 'an object of options', 'skillsBasePath'],
])('the options %j are refused', (options, message, hint = 'correct the value') => {
  expect(() => new SkillLoader(options)).toThrow(
    expect.objectContaining({
      code: 'usage',
      message: expect.stringContaining(message),
      hint: hint && expect.stringContaining(hint),
    }),
  );
});

test.each([
  ['redis cache', 'match takes an object'],
  [{ promt: 'redis' }, 'no query field "promt"'],
  [{ files: 'a.ts' }, 'files must be a list of strings'],
])('the query %j is refused', async (query, message) => {
  await expect((await loaderOn({})).match(query)).rejects.toThrow(message);
});

test('statistics that cannot be read give an error with a code', async () => {
  const loader = await loaderOn({}, { database: new Folder().write({ 'folder/a': '' }).path('folder') });
  await expect(loader.readStatistics('largest_skills')).rejects.toMatchObject({ code: 'io_failure' });
});

test('a schema error names its field', async () => {
  const { inventory } = await loaderOn({
    'a/SKILL.md': skill('a', { front: 'applies_to_languages: {go: 1}' }),
    'b/SKILL.md': '---\nname: b\n---\n',
  });
  expect(inventory.errors.map(({ reason, field, message }) => [reason, field, message.includes(field)])).toEqual([
    ['schema', 'applies_to_languages', true],
    ['schema', 'description', true],
  ]);
});

describe('the cache', () => {
  const FILES = { 'a/SKILL.md': sized('a', 600), 'b/SKILL.md': sized('b', 500) };

  test('reports its use of memory, and each eviction', async () => {
    const events = [];
    const loader = await loaderOn(FILES, {
      maxMemoryBytes: 1000,
      ttlMs: 60_000,
      logger: (event) => events.push(event),
    });
    for (const id of ['a', 'a', 'b']) await loader.loadSkill(id);
    expect(loader.getCacheStatistics()).toMatchObject({
      cacheHits: 1,
      evictions: 1,
      maxMemoryBytes: 1000,
      memoryUtilization: 0.5,
    });
    await loader.close();
    expect(events).toEqual([{ event: 'skill_evicted', id: 'a', reason: 'full', bytes: 600 }]);
  });

  test('reports a body that has expired', async () => {
    const events = [];
    const loader = await loaderOn(FILES, { ttlMs: 1, logger: { info: (event) => events.push(event) } });
    await loader.loadSkill('a');
    await sleep(20);
    expect([loader.getCacheStatistics().memoryUtilization, events]).toEqual([
      0,
      [expect.objectContaining({ id: 'a', reason: 'expired' })],
    ]);
  });
});

describe('statistics', () => {
  test('debug prints on standard error, and a database in memory leaves no file', async () => {
    const p = project(undefined, { '.claude/skills/a/SKILL.md': skill('a') });
    const before = [p.tree(), p.home.tree()];
    const { stdout, stderr } = await runProgram(
      p,
      `const loader = new SkillLoader({ debug: true, database: ':memory:' });
       await loader.initialize();
       for (const _ of [1, 2]) {
         await loader.loadSkill('a');
         console.log((await loader.readStatistics('recently_loaded_skills'))[0].load_count);
       }
       await loader.close();`,
    );
    expect([stdout, p.tree(), p.home.tree()]).toEqual(['1\n2\n', ...before]);
    expect(stderr).toMatch(
      /^skillsrc: initialized .*\nskillsrc: skill_loaded .*false}\nskillsrc: skill_loaded .*true}\n$/,
    );
  });

  test('the views answer in SQL, and the last day leaves out older figures', async () => {
    const path = new Folder().path('stats.db');
    const files = {
      'web/a/SKILL.md': sized('a', 10),
      'web/b/SKILL.md': sized('b', 900),
      'data/c/SKILL.md': sized('c', 50),
    };
    const loader = await loaderOn(files, { database: path });
    for (const id of ['a', 'a', 'a', 'c']) await loader.loadSkill(id);
    await expect(loader.readStatistics('skills; DROP TABLE skills')).rejects.toThrow('there is no view');
    await loader.close();

    const database = new (createRequire(import.meta.url)('node-sqlite3-wasm').Database)(path);
    onCleanUp(() => database.close());
    database.run('INSERT INTO cache_stats VALUES (?, 100, 0, 7, 1)', [
      new Date(Date.now() - 25 * 3600_000).toISOString(),
    ]);
    const rows = (view) => database.all(`SELECT * FROM ${view}`);
    expect(rows('latest_cache_stats')).toMatchObject([{ hits: 2, misses: 2, hit_rate: 0.5, memory_bytes: 60 }]);
    expect(rows('last_day_cache_stats')).toMatchObject([{ hits: 2, misses: 2, evictions: 0 }]);
    expect(
      rows('recently_loaded_skills')
        .map(({ id }) => id)
        .sort(),
    ).toEqual(['a', 'c']);
    expect(rows('largest_skills').map(({ id }) => id)).toEqual(['b', 'c', 'a']);
    expect(rows('skills_by_category')).toMatchObject([
      { category: 'data', skills: 1, load_count: 1 },
      { category: 'web', skills: 2, load_count: 3 },
    ]);
  });
});
