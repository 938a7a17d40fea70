import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { match } from '../support/library.js';
import { fitsGlob, indexRows, routerOf } from '../support/links.js';
import { labelledRequests, matchAll, scoreAnswers, unrelatedRequests } from '../support/quality.js';
import { hasShared, sharedRegistry } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { frontMatterOf } from '../support/spec.js';
import { gitRegistry, project, skill, skills, synced, triggers } from '../support/world.js';

const names = async (p, ...args) => (await p.report('match', ...args)).matches.map(({ name }) => name);
const own = (all) =>
  project(
    { agents: ['claude'] },
    Object.fromEntries(
      Object.entries(all).map(([name, options]) => [`.claude/skills/${name}/SKILL.md`, skill(name, options)]),
    ),
  );

describe('files', () => {
  test('tiers, exclusions, router rows and foundations decide, and the answer says why', async () => {
    const metadata = {
      file_routing: { ts: ['ts'], tsx: ['ui'] },
      broad_globs: ['**/*.ts'],
      base_language_skills: { ts: 'language', ui: 'views' },
      foundational_composite_rules: { 'common/basics': ['language'] },
    };
    const entry = (id, more) => ({ [`skills/${id}/SKILL.md`]: skill(id.split('/')[1], { front: triggers(more) }) });
    const p = await synced(
      gitRegistry({
        'skills/metadata.json': JSON.stringify(metadata),
        ...skills('common/basics', 'common/mocks'),
        ...entry('ts/language', { files: ['**/*.ts'], exclude: ['*.d.ts'] }),
        ...entry('ts/style', { files: ['**/*.ts'] }),
        ...entry('ts/testing', { files: ['**/*.ts', '*.test.ts'], composite: ['common/mocks'] }),
        ...entry('ui/views', { files: ['**/*.ts', 'src/views/*'] }),
      }),
      {},
      { 'src/x': '' },
    );
    expect(
      (await p.report('match', 'a.test.ts', '--cwd', 'src')).matches.map(({ name, reasons }) => [name, ...reasons]),
    ).toEqual([
      ['testing', 'src/a.test.ts matches *.test.ts'],
      ['language', 'src/a.test.ts matches **/*.ts'],
      ['basics', 'language builds on it'],
      ['mocks', 'testing builds on it'],
    ]);
    expect([
      await names(p, 'a.d.ts'),
      await names(p, p.path('src/views/a.css')),
      await names(p, 'a.test.ts', '--budget', '100'),
    ]).toEqual([[], ['views'], ['testing', 'basics']]);
    expect((await p.ok('match', 'a.ts')).stdout).toMatch(
      /language +a.ts matches \*\*\/\*\.ts\n +\.claude\/skills\/language\/SKILL.md/,
    );
    expect(await match({ cwd: p.root, files: ['a.ts'] })).toEqual((await p.report('match', 'a.ts')).matches);
  });
});

describe('requests', () => {
  const all = {
    'release-notes': {
      description: 'Write release notes and changelogs. Use when tagging a version. Do not use for invoices.',
    },
    rechnungen: { description: 'Erstellt Rechnungen für Kunden mit Umsatzsteuer.' },
    migracii: { description: 'Миграции базы данных и откат схемы.' },
    deploy: { description: '本番環境へのデプロイ手順とロールバック。' },
    gated: { description: 'Trade futures on an exchange.', front: 'gates: {envs: [EXCHANGE_KEY]}' },
    scoped: {
      description: 'Benchmark allocations in hot loops.',
      front: 'applies_to_tasks: [tune]\napplies_to_languages: [go]',
    },
  };

  test('a description is enough, in any language, and an unrelated request matches nothing', async () => {
    const prompts = [
      'draft the changelog for this release',
      'Rechnung mit Umsatzsteuer erstellen',
      'как откатить миграцию базы данных',
      'デプロイをロールバックしたい',
      'send the invoices',
      'what is the first thing to see in Rome?',
      '',
    ];
    expect(await matchAll(own(all), prompts)).toEqual([
      ['release-notes'],
      ['rechnungen'],
      ['migracii'],
      ['deploy'],
      [],
      [],
      [],
    ]);
  });

  test('gates, --task, --language, scopes and fresh edits are honoured', async () => {
    const p = own(all);
    const tuning = (...flags) => names(p, '-p', 'benchmark the allocations', ...flags);
    expect([
      await tuning(),
      await tuning('--task', 'tune', '--language', 'ts', '--language', 'go'),
      await tuning('--task', 'review'),
      await tuning('--language', 'ts'),
    ]).toEqual([['scoped'], ['scoped'], [], []]);
    expect(await names(p, '-p', 'trade futures')).toEqual([]);
    p.env = { EXCHANGE_KEY: 'x' };
    expect(await names(p, '-p', 'trade futures')).toEqual(['gated']);
    p.home.write({ '.agents/skills/gated/SKILL.md': skill('gated', { description: 'Prune roses in winter.' }) });
    expect([
      await names(p, '-p', 'trade futures'),
      (await p.report('match', '-p', 'pruning roses')).matches,
    ]).toMatchObject([[], [{ scope: 'user' }]]);
  });

  test('--batch answers a bad line in its place, and wrong usage exits 2', async () => {
    const p = own(all);
    const { code, stdout } = await p.start(['match', '--batch'], {
      input: '{"files": 3}\r\n\r\nnope\n{"prompt": "release notes"}',
    });
    expect([
      code,
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).error?.code ?? 'ok'),
    ]).toEqual([1, ['usage', 'usage', 'ok']]);
    for (const args of [[], ['a', '--batch'], ['a', '--budget', 'lots']])
      expect((await p.run('match', ...args)).code).toBe(2);
  });

  test('search ranks what is not installed too', async () => {
    const p = await synced(gitRegistry(skills('a/postgres', 'b/redis')), { skills: ['a'] });
    expect((await p.report('search', 'redis')).skills).toMatchObject([{ name: 'redis', selected: false }]);
    expect([(await p.ok('search', 'postgres')).stdout, (await p.ok('search', 'zebra')).stdout]).toEqual([
      expect.stringMatching(/^\+ a\/postgres/),
      'No skill has these words.\n',
    ]);
  });
});

describe('always and deferred', () => {
  const ranked = {
    'skills/metadata.json': '{"base_language_skills": {"a": "z-base"}}',
    ...Object.fromEntries(
      ['b-plain', 'c-plain', 'z-base'].map((name) => [
        `skills/a/${name}/SKILL.md`,
        skill(name, {
          front: triggers({ keywords: ['x'] }),
          body: '[next](../c-plain/SKILL.md) [base](../z-base/SKILL.md)\n\nRule.\n',
        }),
      ]),
    ),
    'skills/a/y-vital/SKILL.md': skill('y-vital', { front: triggers({ keywords: ['x'] }), body: '## Priority: P0' }),
    ...skills('a/x-descr'),
  };

  test('the budget goes to context.always, then base, P0 and description-only skills, and an edit moves with its skill', async () => {
    const p = await synced(gitRegistry(ranked), { agents: ['claude', 'kiro'] });
    const withContext = async (context) =>
      (await p.configure({ ...p.json('.skillsrc'), context }).ok('sync')) && p.installed();
    p.append('.kiro/skills/b-plain/SKILL.md', 'Mine.\n');
    expect(await withContext({ budget: 45 })).toEqual(['x-descr', 'y-vital', 'z-base']);
    expect(p.installed('.agents/skill-library')).toEqual(['b-plain', 'c-plain']);
    expect(p.read('.agents/skill-library/b-plain/SKILL.md')).toMatch(
      /\(\.\.\/c-plain\/SKILL.md\) \[base\]\(\.\.\/\.\.\/\.\.\/\.claude\/skills\/z-base\/SKILL.md\)[\s\S]*Mine/,
    );
    expect(p.json('.kiro/skills/skill-index.json')).toMatchObject({
      deferredCount: 2,
      skills: { 'b-plain': { tier: 'deferred', path: '../../.agents/skill-library/b-plain/SKILL.md' } },
    });
    expect((await p.report('sync', '--check')).code).toBe(0);

    expect(await withContext({ budget: 45, always: ['b-plain'], deferred: ['z-base'] })).toEqual([
      'b-plain',
      'x-descr',
      'y-vital',
    ]);
    expect(p.read('.claude/skills/b-plain/SKILL.md')).toContain('Mine.');
    p.write({ '.claude/skills/own-one/SKILL.md': skill('own-one') });
    expect(await withContext({ budget: 30 })).toEqual(['own-one', 'z-base']);
    expect(
      (await p.configure({ ...p.json('.skillsrc'), context: { budget: 0, always: ['nope'] } }).ok('sync')).stderr,
    ).toMatch(/"nope" matches no[\s\S]*tokens over/);
  });

  test.each([281, 2810])(
    'with %i skills and a budget of 2,000, start-up costs at most 2,600 tokens, and every skill is in an index',
    async (count) => {
      const generated = () =>
        gitRegistry(
          skills(...Array.from({ length: count }, (_, n) => `category-${n % Math.ceil(count / 12)}/skill-${n}`)),
        );
      const p = await synced(hasShared && count === 281 ? sharedRegistry() : generated(), {
        agents: ['universal'],
        context: { budget: 2000 },
      });
      const listing = p
        .installed('.agents/skills')
        .map((name) => `- ${name}: ${frontMatterOf(p.read(`.agents/skills/${name}/SKILL.md`)).description}\n`)
        .join('');
      const cost = Math.ceil((listing.length + routerOf(p).length) / 4);
      expect(cost).toBeGreaterThan(1800);
      expect(cost).toBeLessThanOrEqual(2600);
      expect((await p.report('context')).agents[0].total).toBeLessThanOrEqual(2600);
      const signposts = routerOf(p) + (p.has('.agents/skills/_INDEX.md') ? p.read('.agents/skills/_INDEX.md') : '');
      const indexes = p
        .files('.agents/skills')
        .filter((path) => /skills\/.+\/_INDEX/.test(path) && signposts.includes(path.split('/')[2]));
      const linked = indexes.flatMap((file) => indexRows(p, file).filter(({ path }) => p.has(path)));
      expect(linked).toHaveLength(count);
    },
  );

  test('context shows what is paid, and without a budget sync warns of a long listing', async () => {
    const p = await synced(
      gitRegistry({
        ...skills(...Array.from({ length: 200 }, (_, n) => `a/number-${n}`)),
        'skills/a/big/SKILL.md': skill('big', { front: triggers({ files: ['src/*.ts'] }), body: 'x'.repeat(4000) }),
      }),
    );
    expect((await p.ok('sync')).stderr).toMatch(/agents list 201 skills[\s\S]*context: \{budget: 2000\}/);
    expect(await p.report('context', 'src/a.ts')).toMatchObject({
      agents: [{ agent: 'claude', skills: 201 }],
      lookups: [{ names: ['big'], skills: Math.ceil(p.read('.claude/skills/big/SKILL.md').length / 4) }],
      heaviest: { 0: { name: 'big' } },
    });
    expect((await p.ok('context', 'src/a.ts')).stdout).toMatch(
      /^At start-up\n {2}claude +█{24}[\s\S]*Before an edit of a file(?![\s\S]*you save)/,
    );
  });
});

describe.skipIf(!hasShared)('on the standard registry', () => {
  let everything;

  beforeAll(async () => {
    everything = await synced(sharedRegistry(), { agents: ['universal'] });
  });

  test('the held-out requests find their skills', async () => {
    const requests = labelledRequests('held-out');
    const { first, topThree, wrongly } = scoreAnswers(
      requests,
      await matchAll(
        everything,
        requests.map(({ prompt }) => prompt),
      ),
    );
    expect(first).toBeGreaterThanOrEqual(0.72);
    expect(topThree).toBeGreaterThanOrEqual(0.88);
    expect(wrongly).toBeLessThanOrEqual(0.12);
  });

  slowTest('the hook is silent for at least 90 of 100 everyday requests', async () => {
    const outputs = [];
    for (const prompt of unrelatedRequests())
      outputs.push((await everything.start(['hook', 'claude'], { input: JSON.stringify({ prompt }) })).text);
    expect(outputs).toHaveLength(100);
    expect(outputs.filter((text) => text === '').length).toBeGreaterThanOrEqual(90);
    expect(
      (await everything.start(['hook', 'claude'], { input: '{"prompt": "useEffect cleanup in a React hook"}' })).stdout,
    ).toContain('react-hooks');
  });

  test('a plain file has few matches, and match agrees with the generated indexes for any path', async () => {
    const p = await synced(sharedRegistry(), {
      skills: ['typescript', 'react', 'nextjs', 'nestjs', 'angular', 'common'],
    });
    const direct = async (path) =>
      (await match({ cwd: p.root, files: [path] }))
        .filter(({ kind }) => kind === 'direct')
        .map(({ name }) => name)
        .sort();
    expect((await direct('src/util.ts')).length).toBeLessThanOrEqual(6);

    const rows = p
      .files('.claude/skills')
      .filter((path) => path.endsWith('_INDEX.md'))
      .flatMap((file) => indexRows(p, file));
    const filled = fc
      .tuple(
        fc.constantFrom(...rows.flatMap(({ globs }) => globs)),
        fc.constantFrom('src', 'a/.b', 'app'),
        fc.constantFrom('x', 'x.spec', 'x.ts'),
      )
      .map(([glob, folder, name]) =>
        glob
          .replaceAll('**', folder)
          .replaceAll('*', name)
          .replace(/\{(\w+).*?\}/g, '$1'),
      );
    const invented = fc
      .array(
        fc.constantFrom(
          'src',
          'app',
          'pages',
          'routes',
          'a.ts',
          'a.tsx',
          'a.service.ts',
          'page.tsx',
          'package.json',
          'a.go',
        ),
        { minLength: 1, maxLength: 4 },
      )
      .map((parts) => parts.join('/'));
    await fc.assert(
      fc.asyncProperty(fc.oneof(filled, invented), async (path) => {
        expect(await direct(path)).toEqual(
          rows
            .filter(({ globs }) => globs.some((glob) => fitsGlob(glob, path)))
            .map(({ name }) => name)
            .sort(),
        );
      }),
    );
  });
});
