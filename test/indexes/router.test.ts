import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildCatalog } from '../../src/indexes/catalog.js';
import { buildRouter } from '../../src/indexes/router.js';
import { distinctKeywords, joinedGlobs, shortGlob } from '../../src/indexes/wording.js';
import { parseSkill } from '../../src/model/skill.js';
import { fitsGlob, indexRows, routerRows } from '../support/links.js';
import { catalogue } from '../support/marketplaces.js';
import { hasShared, sharedRegistry } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, project, skill, skills, synced, triggers } from '../support/world.js';

describe('the router', () => {
  test("says when to open a category: from `about`, a plugin, metadata.json or its skills' names", async () => {
    const registry = gitRegistry({
      'skills/metadata.json': JSON.stringify({
        categories: { billing: { description: 'Invoices.' }, ops: { description: 'Unused' } },
      }),
      ...skills(
        'billing/tax',
        'billing/refunds',
        'ops/deploys',
        'ops/alerts',
        'writing/writing-release-notes',
        'writing/tone',
      ),
    });
    const market = {
      'market/.claude-plugin/marketplace.json': catalogue([
        { name: 'data', source: './data', description: 'Pipelines and\nwarehouses' },
      ]),
      'market/data/skills/dbt/SKILL.md': skill('dbt'),
      'market/data/skills/airflow/SKILL.md': skill('airflow'),
    };
    const config = {
      skills: { billing: {}, ops: { about: 'Running production' }, writing: {} },
      sources: [{ from: './market', plugins: ['data'] }],
    };
    const p = await synced(registry, config, market);
    const rows = [
      ['Invoices', 'billing'],
      ['Pipelines and warehouses', 'data'],
      ['Running production', 'ops'],
      ['tone, release notes', 'writing'],
    ];
    expect(routerRows(p)).toEqual(rows);
    await p.write({ 'AGENTS.md': null, market: null }).ok('index');
    expect(routerRows(p)).toEqual(rows);
  });

  test('links to the only skill of a category, wherever the budget puts it', async () => {
    const p = await synced(gitRegistry(skills('docs/changelog')), { context: { budget: 0 } });
    expect(routerRows(p)).toEqual([['working on changelog', '[docs](.agents/skill-library/changelog/SKILL.md)']]);
  });

  test("keeps the team's own rows when it is full, and explains an exclusion", async () => {
    const description = 'Use when the user asks to plan a long and winding journey through some far away country.';
    const crowd = Array.from({ length: 40 }, (_, n) => [
      `skills/c${n}/skill-${n}/SKILL.md`,
      skill(`skill-${n}`, { description: description.replace('plan', `plan${n}`) }),
    ]);
    const sources = [{ from: './kit', category: 'zoo', about: 'Feeding animals', files: ['pens/', '!pens/old'] }];
    const files = { 'kit/skills/feed/SKILL.md': skill('feed'), '.claude/skills/ours/SKILL.md': skill('ours') };
    const p = await synced(gitRegistry(Object.fromEntries(crowd)), { sources }, files);
    await p.ok('index');
    const router = p.read('AGENTS.md');
    for (const text of ['Feeding animals', 'ours/SKILL.md', '| plan0 a long', 'the full list', 'A `!` takes paths out'])
      expect(router).toContain(text);
  });

  slowTest('stays within its limits, and it or the full list names every category with its words', () => {
    const category = fc.record({
      size: fc.integer({ min: 1, max: 3 }),
      hasGlobs: fc.boolean(),
      isLimited: fc.boolean(),
      words: fc.integer({ min: 0, max: 30 }),
    });
    const property = fc.property(fc.array(category, { minLength: 1, maxLength: 45, size: 'max' }), (categories) => {
      const found = categories.flatMap(({ size, hasGlobs, isLimited }, n) =>
        Array.from({ length: size }, (_, m) => {
          const name = `skill-${n}-${m}`;
          const { info } = parseSkill(
            Buffer.from(skill(name, { front: triggers({ files: hasGlobs ? [`src/*.e${n}`] : [] }) })),
          );
          return {
            name,
            category: `c${n}x`,
            folders: [`root/${name}`],
            source: 's',
            info,
            foundations: [],
            paths: isLimited ? [`apps/${n}/**`] : undefined,
          };
        }),
      );
      const routings = new Map(
        categories.map(({ words }, n) => [
          `c${n}x`,
          { about: words ? `Subject${n}z${' word'.repeat(words)}` : undefined },
        ]),
      );
      const { text, overflow = '' } = buildRouter(buildCatalog(found, routings).categories, 'root');
      const block = `<!-- SKILLS_INDEX_START -->\n${text}\n<!-- SKILLS_INDEX_END -->`;
      expect([block.split('\n').length <= 30, block.length <= 2400, text.includes('the full list')]).toEqual([
        true,
        true,
        overflow !== '',
      ]);
      for (const [n, { words }] of categories.entries())
        expect(text + overflow).toMatch(new RegExp(words ? `Subject${n}z.*c${n}x|c${n}x.*Subject${n}z` : `c${n}x`));
    });
    fc.assert(property, { seed: 16, numRuns: 60 });
  });
});

describe('a dense index', () => {
  test('states its folders and its shared foundations once', async () => {
    const entry = (name, more) => [`skills/web/${name}/SKILL.md`, skill(name, { front: triggers(more) })];
    const registry = gitRegistry(
      Object.fromEntries([
        entry('basics', { keywords: ['naming'] }),
        entry('forms', { keywords: ['forms', 'input', 'text input'], composite: ['web/basics', 'web/tests'] }),
        entry('tests', { files: ['**/*.spec.ts', '**/*.test.ts'], exclude: ['**/*.d.ts'], composite: ['web/basics'] }),
        entry('theme', {}),
      ]),
    );
    const p = await synced(registry, { context: { deferred: ['forms'] } });
    expect(
      p
        .read('.claude/skills/web/_INDEX.md')
        .split('\n')
        .filter((line) => !/^(\| (Skill|---) |<!--|$)/.test(line)),
    ).toEqual([
      '# web skills',
      'Path: `../<name>/SKILL.md`, or with ^ `../../../.agents/skill-library/<name>/SKILL.md`',
      'Also read each +skill. 1=basics',
      '## File Match',
      '| tests | `*.{spec,test}.ts` `!*.d.ts` | +1 |',
      '## Keyword Match',
      '| basics | naming |',
      '| forms^ | input +1+tests |',
      '| theme | Use when working on theme. |',
    ]);
  });

  test.skipIf(!hasShared)(
    'keeps four standard categories within 2,400 tokens, all of which `context` counts',
    async () => {
      const categories = ['typescript', 'react', 'nextjs', 'common'];
      const p = await synced(sharedRegistry(), { skills: categories, context: { budget: 2000 } });
      const files = categories.map((name) => `.claude/skills/${name}/_INDEX.md`);
      const tokens = files.reduce((total, file) => total + Math.ceil(p.read(file).length / 4), 0);
      expect(tokens).toBeLessThanOrEqual(2400);
      const found = files.flatMap((file) => indexRows(p, file)).filter(({ path }) => p.has(path));
      expect(found.map(({ name }) => name).sort()).toEqual(
        (await p.report('list')).skills.map(({ name }) => name).sort(),
      );
      expect((await p.report('context', 'src/App.tsx')).lookups).toMatchObject([{ indexes: tokens }]);
    },
  );

  test('its shorter globs fit the same paths', () => {
    const word = fc.constantFrom('a', 'b', 'spec');
    const glob = fc
      .tuple(fc.constantFrom('', '**/', 'a/', 'b/**/'), fc.oneof(word, fc.constantFrom('*', '{a,b}')), word)
      .map(([folder, stem, end]) => `${folder}${stem}.${end}`);
    const path = fc
      .tuple(fc.constantFrom('', 'a/', 'b/a/'), word, word)
      .map(([folder, stem, end]) => `${folder}${stem}.${end}`);
    const property = fc.property(fc.array(glob, { maxLength: 6 }), path, (globs, file) => {
      const fits = (all) => all.some((one) => fitsGlob(one, file));
      expect(fits(joinedGlobs(globs.map(shortGlob)))).toBe(fits(globs));
    });
    fc.assert(property, { seed: 16, numRuns: 1000 });
  });

  test('keeps the keywords that add something', () => {
    expect(distinctKeywords(['API design', 'rest', 'rest api', 'paging'], 'common-api-design')).toEqual([
      'rest',
      'paging',
    ]);
  });
});

describe('context', () => {
  const long = Object.fromEntries(
    ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [
      `kit/skills/${name}/SKILL.md`,
      skill(name, { description: 'word '.repeat(80) }),
    ]),
  );

  test("counts the router twice for Copilot where Claude Code's bridge imports it", async () => {
    const routersOf = async (agents) => {
      const p = project({ agents, sources: ['./kit'] }, long);
      await p.ok('sync');
      return Object.fromEntries((await p.report('context')).agents.map(({ agent, router }) => [agent, router]));
    };
    const [apart, beside] = await Promise.all(
      [
        ['copilot', 'codex'],
        ['copilot', 'codex', 'claude'],
      ].map(routersOf),
    );
    expect(beside.copilot).toBe(apart.copilot + apart.codex);
  });

  test('knows that Codex lists names only, and shows a saving only where there is one', async () => {
    const p = project({ agents: ['claude', 'codex'], sources: ['./kit'], context: { budget: 110 } }, long);
    await p.ok('sync');
    const [claude, codex] = ['claude', 'codex'].map(async (id) =>
      (await p.report('context')).agents.find(({ agent }) => agent === id),
    );
    expect([await claude, await codex]).toMatchObject([
      { skills: 1, listing: 102, listEverything: 612 },
      { skills: 1, listing: 7, listEverything: 42 },
    ]);
    const { stdout } = await p.ok('context');
    expect([/claude.*you save \d+%/.test(stdout), /codex.*saves nothing/.test(stdout)]).toEqual([true, true]);
  });
});
