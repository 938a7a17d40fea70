import { createHash } from 'node:crypto';
import { statSync, utimesSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ContentHasher, hashContent } from '../../src/base/hash.js';
import { SkillLoader } from '../support/library.js';
import { Folder } from '../support/scratch.js';
import { hasShared, REPO, sharedRegistry } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, project, skill, skills, synced, until } from '../support/world.js';

const at = (files) =>
  new Folder().write(Object.fromEntries(Object.entries(files).map(([name, content]) => [`${name}/SKILL.md`, content])));
const sized = (name, bytes) => `---\nname: ${name}\ndescription: D.\n---\n${'x'.repeat(bytes)}`;
const ids = (list) => list.map(({ id }) => id);

async function loaded(folder, options = {}) {
  const loader = new SkillLoader({ paths: { repo: folder.root }, ...options });
  return Object.assign(loader, { inventory: await loader.initialize() });
}

describe('scopes', () => {
  test('user beats repo beats org, the first path wins within a scope, and equal copies are one skill', async () => {
    const version = (text) => skill('x', { body: text });
    const top = at({
      'user/x': version('user'),
      'b/x': version('b'),
      'a/x': version('a'),
      'c/x': version('a'),
      'org/deep/x': version('org'),
      'org/y': skill('y'),
      'a/y': skill('y'),
      'b/y': skill('y'),
    });
    const events = [];
    const paths = {
      user: top.path('user'),
      repo: ['c', 'b', 'missing', 'a'].map((name) => top.path(name)),
      org: [top.path('org')],
    };
    const loader = new SkillLoader({ paths, logger: { warn: (event) => events.push(event) } });
    const { skills: found, errors, shadowed } = await loader.initialize();
    expect([found.map(({ id, scope }) => `${id} ${scope}`), errors, events]).toEqual([
      ['x user', 'y repo'],
      [],
      shadowed,
    ]);
    expect(shadowed.map(({ shadowedPath }) => shadowedPath)).toEqual(
      ['a/x', 'b/x', 'org/deep/x', 'org/y'].map((name) => top.path(name, 'SKILL.md')),
    );
    expect(shadowed[0]).toMatchObject({
      event: 'skill_shadowed',
      id: 'x',
      winnerScope: 'user',
      winnerPath: top.path('user/x/SKILL.md'),
      shadowedScope: 'repo',
    });
    expect((await loader.loadSkill('x')).markdown).toBe('# x\n\nuser');
  });

  test('the order in which folders were made or are given never changes the result', async () => {
    const homes = ['a/x', 'a/n/x', 'b/x', 'b/y', 'a-b/y', 'a/Z'];
    const summary = async (made, given) => {
      const top = at(Object.fromEntries(made.map((home) => [home, skill('s', { body: home })])));
      return JSON.stringify(
        await new SkillLoader({ paths: { repo: given.map((name) => top.path(name)) } }).initialize(),
      ).replaceAll(JSON.stringify(top.root).slice(1, -1), '');
    };
    const expected = await summary(homes, ['a', 'a-b', 'b']);
    const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });
    await fc.assert(
      fc.asyncProperty(
        shuffled(homes),
        shuffled(['a', 'a-b', 'b']),
        async (made, given) => (await summary(made, given)) === expected,
      ),
      { numRuns: 40 },
    );
  });

  test('the commands show scopes and shadowing, and committed files depend on neither', async () => {
    const registry = gitRegistry({
      ...skills('a/one'),
      'skills/a/gated/SKILL.md': skill('gated', { front: 'gates: {envs: [API_KEY, OTHER_KEY]}' }),
    });
    const p = await synced(registry);
    const before = p.tree();
    p.home.write({
      '.claude/skills/one/SKILL.md': skill('one', { body: 'Mine.' }),
      '.agents/skills/bad/SKILL.md': '---\n',
    });
    p.env = { SKILLS_ORG_DIR: at({ policy: skill('policy') }).root, API_KEY: 'sk-secret' };
    const all = await p.report('list', '--all');
    expect(all.skills.map(({ name, scope, unavailableReason }) => [name, scope, unavailableReason])).toEqual([
      ['gated', 'repo', 'needs the variable OTHER_KEY'],
      ['one', 'user', undefined],
      ['policy', 'org', undefined],
    ]);
    expect((await p.ok('list', '--all')).text).toMatch(
      /\(user\) shadows \.claude\/skills\/one\/SKILL.md \(repo\)[\s\S]*bad\/SKILL.md: the front matter has no closing/,
    );
    expect((await p.ok('show', 'one')).stdout).toContain('Mine.');
    expect((await p.ok('show', 'gated')).text).not.toContain('sk-secret');
    expect([(await p.run('show', 'oen')).code, (await p.run('show', 'bad')).code]).toEqual([2, 1]);
    await p.write({ '.claude': null }).ok('sync');
    expect(p.tree()).toEqual(before);
  });
});

describe('metadata first', () => {
  test('each bad file is a typed error, and the rest load', async () => {
    const top = at({
      good: skill('good'),
      link: { link: '../good/SKILL.md' },
      tag: '---\na: !!js/function f\n---\n',
      open: '---\nname: x\n',
      list: '---\n- a\n---\n',
      shape: skill('shape', { front: 'applies_to_tasks: {a: 1}' }),
    });
    const { inventory } = await loaded(
      top.write({ 'folder/SKILL.md/x': '', loop: { link: '.' }, alias: { link: 'good' } }),
    );
    expect(ids(inventory.skills)).toEqual(['alias', 'good']);
    expect(inventory.errors.map(({ id, reason }) => `${id} ${reason}`)).toEqual([
      'folder io_failure',
      'link symlink_refused',
      'list schema',
      'open frontmatter_unterminated',
      'shape schema',
      'tag unsafe_yaml',
    ]);
  });

  test("the body's offset and size and the hash are right in every encoding, and for a long body", async () => {
    const inputs = new Folder(`${REPO}/test/inputs/skill-md`);
    const top = at({ long: skill('long', { description: 'Café.', body: 'é€\r\n'.repeat(60_000) }) }).copy(inputs.root);
    const loader = await loaded(top);
    expect(loader.getMetrics().reads).toBe(0);
    for (const { id, path, bodyOffset, bodySize, hash } of loader.inventory.skills) {
      const bytes = top.bytes(`${id}/SKILL.md`);
      const whole = await loader.loadSkill(id);
      expect(
        [
          bytes.subarray(bodyOffset).toString({ 'utf-16': 'utf16le', 'windows-1252': 'latin1' }[id]),
          bodyOffset + bodySize,
          hash,
        ],
        id,
      ).toEqual([whole.markdown, statSync(path).size, whole.hash]);
    }
    expect((await loader.loadSkill('clean')).hash).toBe(
      createHash('sha256').update(top.bytes('clean/SKILL.md')).digest('hex'),
    );
  });

  test('hashing piece by piece equals hashing the whole', () => {
    const piece = fc.array(fc.constantFrom('\r', '\n', 'a'), { minLength: 1 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const hasher = new ContentHasher();
        for (const text of pieces) hasher.update(Buffer.from(text));
        return hasher.digest() === hashContent(Buffer.from(pieces.join('')));
      }),
    );
  });

  test('wrong use is a clear error', async () => {
    expect(() => new SkillLoader({ paths: {}, maxEntries: -1 })).toThrow('maxEntries must be');
    await expect(new SkillLoader({ paths: {} }).loadSkill('x')).rejects.toThrow('not initialized');
  });
});

describe('the cache', () => {
  test('it agrees with a simple model', async () => {
    const sizes = { a: 10, b: 20, c: 35, d: 60, e: 200 };
    const top = at(Object.fromEntries(Object.entries(sizes).map(([name, bytes]) => [name, sized(name, bytes)])));
    const agrees = async (maxMemoryBytes, maxEntries, loads) => {
      const loader = await loaded(top, { maxMemoryBytes, maxEntries });
      let [kept, cacheHits, evictions] = [[], 0, 0];
      const used = () => kept.reduce((total, name) => total + sizes[name], 0);
      for (const name of loads) {
        expect((await loader.loadSkill(name)).markdown).toHaveLength(sizes[name]);
        if (kept.includes(name)) cacheHits++;
        if (sizes[name] <= maxMemoryBytes && maxEntries !== 0) kept = [...kept.filter((other) => other !== name), name];
        for (; used() > maxMemoryBytes || kept.length > (maxEntries ?? Infinity); evictions++) kept.shift();
        expect(loader.getMetrics()).toMatchObject({
          cacheHits,
          evictions,
          memoryUsageBytes: used(),
          cachedEntries: kept.length,
        });
      }
    };
    await fc.assert(
      fc.asyncProperty(
        fc.nat(150),
        fc.option(fc.nat(4), { nil: undefined }),
        fc.array(fc.constantFrom(...Object.keys(sizes)), { maxLength: 25, size: 'max' }),
        agrees,
      ),
      { numRuns: 100 },
    );
  });

  test('a changed file is reloaded and counted, even with the same size and time', async () => {
    const top = at({ a: skill('a') });
    await sleep(50);
    const loader = await loaded(top);
    await loader.loadSkill('a');
    await loader.loadSkill('a');
    expect(loader.getMetrics()).toMatchObject({ reads: 1, cacheHitRate: 0.5 });
    const { mtime } = statSync(top.path('a/SKILL.md'));
    top.replace('a/SKILL.md', /Covers|First/g, (word) => word.toUpperCase());
    utimesSync(top.path('a/SKILL.md'), mtime, mtime);
    expect(await loader.loadSkill('a')).toMatchObject({
      markdown: expect.stringContaining('FIRST'),
      description: expect.stringContaining('COVERS'),
    });
    expect(loader.getMetrics().hashMismatches).toBe(1);
    top.write({ 'secret.md': skill('secret'), 'a/SKILL.md': { link: '../secret.md' } });
    await expect(loader.loadSkill('a')).rejects.toMatchObject({ code: 'symlink_refused' });
  });

  test('loads at once share one read, even of a body too large to keep, and entries expire', async () => {
    const loader = await loaded(at({ big: sized('big', 500), small: sized('small', 5) }), {
      maxMemoryBytes: 100,
      ttlMs: 30,
    });
    await Promise.all(Array.from({ length: 20 }, () => loader.loadSkill('big')));
    expect(loader.getMetrics()).toMatchObject({ reads: 1, memoryUsageBytes: 0 });
    await loader.loadSkill('small');
    await until(() => loader.getMetrics().memoryUsageBytes === 0);
    await loader.loadSkill('small');
    expect(loader.getMetrics().cacheMisses).toBe(3);
  });
});

describe('applicability and gates', () => {
  test('adding a language or naming a task never removes a match, and each list is fresh', async () => {
    const lists = [undefined, '"*"', '[review]', '[Go, review]', 'ts'];
    const fronts = lists.flatMap((tasks) =>
      lists.map((languages) =>
        [tasks && `applies_to_tasks: ${tasks}`, languages && `applies_to_languages: ${languages}`]
          .filter(Boolean)
          .join('\n'),
      ),
    );
    const loader = await loaded(at(Object.fromEntries(fronts.map((front, n) => [`s${n}`, skill(`s${n}`, { front })]))));
    const name = fc.constantFrom('review', 'go', 'TS', 'other');
    fc.assert(
      fc.property(fc.array(name), name, name, (languages, language, task) => {
        const before = ids(loader.findApplicable({ languages }).splice(0));
        expect(ids(loader.findApplicable({ languages: [...languages, language] }))).toEqual(
          expect.arrayContaining(before),
        );
        expect(ids(loader.findApplicable({ task, languages }))).toEqual(expect.arrayContaining(before));
      }),
    );
    expect([
      loader.findApplicable().length,
      loader.findApplicable({ task: 'review', languages: ['go'] }).length,
    ]).toEqual([4, 12]);
  });

  test.each([
    ['gates: {bins: [node], anyBins: [nope, git], envs: {anyOf: [NOPE, SET]}, config: [a.b]}', undefined],
    ['gates: {bins: [nope], envs: [SET, EMPTY]}', 'needs the program nope and the variable EMPTY'],
    ['gates: {config: [a.c]}', 'needs the setting a.c'],
    [
      'metadata: {openclaw: {os: [plan9], requires: {anyBins: [nope], env: [NOPE]}}}',
      'needs one of the systems plan9 and one of the programs nope and the variable NOPE',
    ],
  ])('%s', async (front, reason) => {
    const loader = await loaded(at({ x: skill('x', { front }) }), {
      env: { ...process.env, SET: 'secret', EMPTY: '' },
      config: { a: { b: true } },
    });
    expect([loader.inventory.skills[0].unavailableReason, loader.findApplicable().length]).toEqual([
      reason,
      reason ? 0 : 1,
    ]);
  });

  test.skipIf(!hasShared)('all 120 gated skills load, and their gates answer to the environment', async () => {
    const env = {};
    const loader = await loaded(new Folder(sharedRegistry('gated')), { env });
    expect([loader.inventory.skills.length, loader.inventory.errors]).toEqual([120, []]);
    for (const { id } of loader.inventory.skills) expect((await loader.loadSkill(id)).markdown).toMatch(/\w/);
    const gated = loader.inventory.skills.filter(({ unavailableReason }) =>
      /^needs (one of )?the variable/.test(unavailableReason),
    );
    expect(gated.length).toBeGreaterThanOrEqual(53);
    for (const name of gated.flatMap(({ unavailableReason }) => unavailableReason.match(/[A-Z][A-Z_\d]+/g)))
      env[name] = 'x';
    expect(ids(loader.findApplicable())).toEqual(expect.arrayContaining(ids(gated)));
  });

  test('the prompt lists available skills, and on request holds the bodies of those marked always', async () => {
    const registry = gitRegistry({
      ...skills('a/early', 'a/late'),
      'skills/a/off/SKILL.md': skill('off', { front: 'gates: {envs: [NOPE]}' }),
    });
    const p = await synced(registry, { context: { deferred: ['late'] } });
    const loader = await loaded(p, { paths: { repo: [p.path('.claude/skills'), p.path('.agents/skill-library')] } });
    expect(loader.inventory.skills.map(({ tier }) => tier)).toEqual(['always', 'deferred', 'always']);
    expect((await loader.prompt()).match(/^(- \w+|<skill.*)/gm)).toEqual(['- early', '- late']);
    expect((await loader.prompt({ bodies: true })).match(/<skill.*\n.*/g)).toEqual(['<skill name="early">\n# early']);
  });
});

describe('statistics', () => {
  const { Database } = createRequire(import.meta.url)('node-sqlite3-wasm');
  const databaseOf = (p) => p.home.files().find((name) => name.endsWith('.sqlite'));

  slowTest('they are off until stats: true, and then count loads from processes that run at once', async () => {
    const p = await synced(gitRegistry(skills('a/one', 'a/two')));
    await p.ok('show', 'one');
    expect([(await p.ok('stats')).stdout, databaseOf(p)]).toEqual([expect.stringContaining('not counted'), undefined]);
    p.configure({ ...p.json('.skillsrc'), stats: true });
    await Promise.all(Array.from({ length: 6 }, () => p.ok('show', 'one')));
    expect(await p.report('stats')).toMatchObject({
      loads: 6,
      mostUsed: [{ name: 'one', loads: 6 }],
      neverUsed: ['two'],
      largest: [{ bytes: skill('one').length }, {}],
    });
    expect((await p.ok('stats')).stdout).toMatch(/one +6 [\s\S]*Never used: two/);

    p.home.write({ [databaseOf(p)]: 'Not a database, but long enough to be read as one.'.repeat(30) });
    await p.ok('show', 'two');
    expect([
      (await p.report('stats')).mostUsed.map(({ name }) => name),
      p.home.has(`${databaseOf(p)}.damaged`),
    ]).toEqual([['two'], true]);
  });

  test('the schema is versioned, and a newer one is left untouched', async () => {
    const top = at({ a: skill('a') });
    const events = [];
    const use = async () => {
      const loader = await loaded(top, { database: top.path('stats.db'), logger: (event) => events.push(event.event) });
      for (const id of ['a', 'a']) await loader.loadSkill(id);
      await loader.close();
    };
    await use();
    const database = new Database(top.path('stats.db'));
    expect([
      database.get('PRAGMA user_version'),
      database.get('SELECT load_count FROM skills'),
      database.get('SELECT hits, misses FROM cache_stats'),
    ]).toEqual([{ user_version: 1 }, { load_count: 2 }, { hits: 1, misses: 1 }]);
    database.exec('PRAGMA user_version = 2');
    database.close();
    const before = top.tree();
    await use();
    expect([events, top.tree()]).toEqual([['database_failed'], before]);
  });
});

test('watch picks up added, changed and removed skills, in a folder that did not exist yet', async () => {
  const top = project();
  const loader = await loaded(top, { paths: { repo: top.path('later/skills') } });
  const events = [];
  await loader.watch(({ event, id }) => events.push(`${event} ${id}`));
  for (const [content, event] of [
    [skill('a'), 'skill_added a'],
    [skill('a', { body: 'New.' }), 'skill_changed a'],
    [null, 'skill_removed a'],
  ]) {
    top.write({ 'later/skills/a/SKILL.md': content });
    await until(() => events.includes(event), event);
  }
  await loader.close();
  expect(loader.findApplicable()).toEqual([]);
});
