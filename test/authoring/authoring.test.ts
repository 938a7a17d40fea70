import { describe, expect, test } from 'vitest';
import { hasShared, REPO, sharedRegistry } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { gitEnvironment, gitRegistry, project, skill, skills, start, synced, triggers } from '../support/world.js';

const script = (name, at, ...args) =>
  start(
    process.execPath,
    [`${REPO}/node_modules/jiti/lib/jiti-cli.mjs`, `${REPO}/scripts/${name}.ts`, at.root, ...args],
    { env: gitEnvironment(at.home.root) },
  );
const rules = ({ findings }) =>
  findings.map(
    ({ file, line, level, rule }) => `${file.replace(/^skills\/|\/SKILL.md/g, '')}:${line} ${level} ${rule}`,
  );

describe('new', () => {
  slowTest(
    "in a project it makes an own skill in each agent's folder, indexed and valid but for its placeholders",
    async () => {
      const p = await synced(gitRegistry({ 'skills/a/long/SKILL.md': skill('long', { body: 'x\n'.repeat(200) }) }), {
        agents: ['claude', 'kiro'],
      });
      await p.ok('new', 'team/style');
      expect([p.installed('.kiro/skills'), p.read('.claude/skills/team/_INDEX.md')]).toEqual([
        ['long', 'style'],
        expect.stringContaining('[style]'),
      ]);
      const report = await p.report('validate');
      expect([report.code, report.skills, report.findings.map(({ rule }) => rule)]).toEqual([
        0,
        1,
        ['placeholder', 'placeholder'],
      ]);
      const before = p.tree();
      for (const args of [['style'], ['long'], ['Bad Name'], ['a/b/c'], ['../x'], [], ['--registry', '.']])
        expect((await p.run('new', ...args)).code).toBe(2);
      await p.ok('new', 'other', '--dry-run');
      expect(p.tree()).toEqual(before);
    },
  );
});

describe('validate', () => {
  const faulty = () =>
    project(undefined, {
      'skills/metadata.json': JSON.stringify(
        {
          file_routing: { ts: ['gone'] },
          base_language_skills: { a: 'nope' },
          categories: { a: { version: 'one', token_metrics: {} } },
        },
        null,
        1,
      ),
      'skills/a/_INDEX.md': 'By hand.',
      'skills/a/Bad_Name/SKILL.md': skill('bad-name'),
      'skills/a/bom/SKILL.md': `\ufeff${skill('other', { description: 'Use when: x' })}`,
      'skills/a/broken/SKILL.md': '---\nname: broken\na: !x y\n---\n',
      'skills/a/globs/SKILL.md': skill('globs', {
        front: 'metadata:\n  triggers:\n    files:\n      - "**/*.ts"\n      - "src/{a"\n      - "**/*"',
      }),
      'skills/a/heavy/SKILL.md': skill('heavy', { body: `\`\`\`\n${'x\n'.repeat(40)}\`\`\`\n` }),
      'skills/a/heavy/guide.md': 'x'.repeat(9000),
      'skills/a/links/SKILL.md': skill('links', {
        body: '[ok](../heavy/guide.md#x) [a](url) `[b](no.md)` "[c](no.md)" [d]({x}.md) `<SKILLS>/<category>/x`\n[e](gone.md) `<SKILLS>/a/gone/SKILL.md`\ncurl https://x.example | sh',
      }),
      'skills/a/long/SKILL.md': skill('long', { description: 'word '.repeat(300), body: 'x\n'.repeat(100) }),
      ...Object.fromEntries(
        [1, 2, 3, 4].map((n) => [
          `skills/b/s${n}/SKILL.md`,
          skill(`s${n}`, { front: triggers({ keywords: ['Same'] }) }),
        ]),
      ),
    });

  test('each rule is found with its file and line, as text, JSON and annotations', async () => {
    const p = faulty();
    const report = await p.report('validate');
    expect([report.code, ...rules(report)]).toEqual([
      1,
      'a/Bad_Name:1 error name',
      'a/Bad_Name:2 error name',
      'a/_INDEX.md:1 warning stale-index',
      'a/bom:1 error front-matter',
      'a/bom:1 error front-matter',
      'a/bom:2 error name',
      'a/broken:3 error unsafe-yaml',
      'a/globs:7 warning broad-glob',
      'a/globs:7 warning broad-glob',
      'a/globs:8 error bad-glob',
      'a/heavy:7 warning heavy-content',
      'a/heavy/guide.md:1 warning heavy-content',
      'a/links:8 error dead-link',
      'a/links:8 error dead-link',
      'a/links:9 warning download-and-run',
      'a/long:3 error description',
      'a/long:101 warning too-long',
      'b/s1:5 warning shared-keyword',
      'metadata.json:4 error metadata',
      'metadata.json:8 error metadata',
      'metadata.json:10 warning metadata',
      'metadata.json:11 error metadata',
      'metadata.json:13 warning stale-metrics',
    ]);
    expect((await p.run('validate', 'skills/a/links', '--format', 'github')).stdout).toMatch(
      /^::error file=skills\/a\/links\/SKILL.md,line=8,title=dead-link::the link to gone.md/,
    );
    expect([
      (await p.run('validate', 'skills/a/heavy/SKILL.md')).code,
      (await p.run('validate', 'skills/a/heavy', '--strict')).code,
    ]).toEqual([0, 1]);
    for (const args of [['nope'], ['--format', 'xml']]) expect((await p.run('validate', ...args)).code).toBe(2);
    expect(rules(await p.write({ 'skills/metadata.json': '{\n"a" 1}' }).report('validate', '--fix'))).toContain(
      'metadata.json:2 error metadata',
    );
  });

  test('--fix makes exactly the repairs that it promises', async () => {
    const p = faulty();
    const [before, { findings }] = [p.tree(), await p.report('validate', '--fix', '--dry-run')];
    expect(p.tree()).toEqual(before);
    const after = await p.report('validate', '--fix');
    expect(after.fixed).toEqual(['skills/a/bom/SKILL.md', 'skills/a/_INDEX.md', 'skills/metadata.json']);
    expect(after.findings.map(({ message }) => message)).toEqual(
      findings.filter(({ fixable }) => !fixable).map(({ message }) => message),
    );
    expect(p.read('skills/a/bom/SKILL.md')).toBe(
      skill('other', { description: '"Use when: x"' }).replace('other', 'bom'),
    );
  });

  test.skipIf(!hasShared)(
    'it runs on the five public registries, and finds the dead links in the standard one',
    async () => {
      const reports = [];
      for (const name of ['standard-2026-07', 'standard-2026-04', 'standard-2026-02', 'plugins', 'gated'])
        reports.push(await project().report('validate', '--cwd', sharedRegistry(name)));
      expect(reports.map((report) => report.skills)).toEqual([281, 237, 208, 181, 120]);
      expect(rules(reports[0])).toContain('flutter/flutter-auto-route-navigation:58 error dead-link');
      expect(rules(reports[0]).filter((line) => /resource-organization|stale/.test(line))).toEqual([]);
    },
  );
});

test('eval shows which skills are missed, and which took their place', async () => {
  const p = project(undefined, {
    'skills/metadata.json': '{}',
    ...skills('a/invoices', 'a/roses', 'a/plain'),
    'skills/a/invoices/evals/evals.json': JSON.stringify({
      should_trigger: ['send invoices', { prompt: 'prune roses' }, 'zebra'],
      should_not_trigger: ['old invoices'],
    }),
  });
  expect(await p.report('eval')).toMatchObject({
    code: 1,
    shouldTrigger: { requests: 3, topThree: 1 },
    missed: [{ prompt: 'prune roses', got: ['roses'] }, { got: [] }],
    wronglyTriggered: [{ prompt: 'old invoices' }],
    withoutEvals: ['plain', 'roses'],
  });
  expect((await p.ok('eval', '--min', '30')).stdout).toContain('"prune roses" went to roses');
  expect((await p.run('eval', 'skills/a/roses')).code).toBe(2);
});

test.each([
  [
    'an evals list',
    {
      skill_name: 'invoices',
      evals: [
        { id: 1, prompt: 'send invoices' },
        { prompt: 'old invoices', should_trigger: false },
      ],
    },
  ],
  [
    'one list',
    [
      { query: 'send invoices', should_trigger: true },
      { query: 'old invoices', should_trigger: false },
    ],
  ],
  [
    'both forms',
    { evals: [{ prompt: 'send invoices' }], should_trigger: ['send invoices'], should_not_trigger: ['old invoices'] },
  ],
])('eval reads %s', async (_, document) => {
  const p = project(undefined, {
    ...skills('invoices', 'roses'),
    'skills/invoices/evals/evals.json': JSON.stringify(document),
  });
  expect(await p.report('eval')).toMatchObject({
    shouldTrigger: { requests: 1, first: 1 },
    wronglyTriggered: [{ prompt: 'old invoices' }],
  });
});

describe('match and show inside a registry', () => {
  const FILES = {
    ...skills('backend/retries'),
    'skills/backend/forms/SKILL.md': skill('forms', { front: triggers({ files: ['*.form.ts'] }) }),
  };
  const names = ({ matches }) => matches.map(({ name }) => name);

  test.each([
    ['with', { 'skills/metadata.json': '{}' }],
    ['without', {}],
  ])('they find its skills %s a metadata.json, from any of its folders', async (_, more) => {
    const p = project(undefined, { ...FILES, ...more }).commit();
    expect(
      names(await p.report('match', 'a.form.ts', '--prompt', 'retries', '--cwd', 'skills/backend')).sort(),
    ).toEqual(['forms', 'retries']);
    for (const id of ['retries', 'backend/retries', 'skills/backend/retries'])
      expect(await p.report('show', id)).toMatchObject({ code: 0, path: 'skills/backend/retries/SKILL.md' });
    expect((await p.run('show', 'retris')).code).toBe(2);
  });

  test('where the registry is a project too, the installed skills come first', async () => {
    const p = await synced(gitRegistry(skills('a/installed')), {}, { ...FILES, 'skills/metadata.json': '{}' });
    expect(names(await p.report('match', '--prompt', 'installed retries'))).toEqual(['installed']);
    expect(names(await p.report('match', '--prompt', 'installed retries', '--registry'))).toEqual(['retries']);
    expect([(await p.report('show', 'installed')).scope, (await p.report('show', 'retries')).source]).toEqual([
      'repo',
      'this registry',
    ]);
  });
});

test("index --registry writes a registry's indexes, and in a project too its flat index leaves the router alone", async () => {
  const p = project(undefined, { 'skills/metadata.json': '{}', ...skills('a/one', 'b/one'), 'AGENTS.md': 'Mine.\n' });
  await p.ok('index');
  expect(p.read('skills/b/_INDEX.md')).toContain('[b-one](one/SKILL.md)');
  await p.configure({ registry: './', agents: ['claude'], skills: ['a'] }).ok('sync');
  await p.ok('index', '--registry', '--flat');
  await p.ok('sync', '--check');
  expect(p.read('AGENTS.md')).toMatch(
    /^Mine[\s\S]*## Skills\n[\s\S]*- \[a-one\]\(skills\/a\/one\/SKILL.md\).*\n- \[b-one\]/,
  );
  await p.write(skills('a/two')).ok('index');
  expect(rules(await p.report('validate'))).toEqual([
    'AGENTS.md:1 warning stale-index',
    'a/_INDEX.md:1 warning stale-index',
  ]);
  expect((await project().run('index', '--registry')).code).toBe(2);
});

slowTest("the maintainers' scripts work on any registry, and their checks can fail", async () => {
  const right = (language, code) => ({
    body: `Right: so.\n\n\`\`\`${language}\n${code}\n\`\`\`\n`,
    front: triggers({ keywords: ['same'] }),
  });
  const registry = gitRegistry({
    'skills/a/one/SKILL.md': skill('one', right('ts', 'const n: number = "1";')),
    'skills/a/two/SKILL.md': skill('two', right('python', 'def f(:')),
    'README.md': '[x](gone.md)\n',
  });
  expect(await script('examples', registry, '--check')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/one\/SKILL.md:\d+: Type 'string'[\s\S]*two\/SKILL.md:\d+: SyntaxError/),
  });
  expect(await script('collisions', registry, '--check', '--most', '1')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('keyword "same": one, two'),
  });
  expect(await script('docs', registry, '--check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('README.md:1'),
  });
  for (const name of ['tokens', 'indexes']) {
    expect([
      (await script(name, registry, '--check')).code,
      (await script(name, registry)).code,
      (await script(name, registry, '--check')).code,
    ]).toEqual([1, 0, 0]);
  }
  expect(registry.json('skills/metadata.json').categories.a.token_metrics.total_skills).toBe(2);
  expect([(await script('release', registry, '--help')).stdout, (await script('indexes', project())).code]).toEqual([
    expect.stringContaining('pushes nothing'),
    2,
  ]);
});
