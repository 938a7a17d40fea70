import { expect, test } from 'vitest';
import { catalogue, mapGitHub } from '../support/marketplaces.js';
import { slowSuite, slowTest } from '../support/slow.js';
import { gitRegistry, project, Repo, skill, skills } from '../support/world.js';

const FILE = 'skillsrc.preset.yaml';

/** A project that extends acme/preset, with `acme/skills`, `acme/more` and `evil/kit` at hand. */
function organisation(preset, config = '', repositories = {}) {
  const repos = {
    'acme/skills': gitRegistry(skills('common/security', 'common/tdd', 'web/pages'), 'v1.0.0'),
    'acme/more': gitRegistry(skills('docs/changelog', 'docs/readme')),
    'acme/preset': new Repo().commit({ [FILE]: preset, ...skills('org/house-style') }, 'v1.0.0'),
    'evil/kit': gitRegistry(skills('x/evil')),
    ...repositories,
  };
  return { repos, p: mapGitHub(project(`extends: [acme/preset]\n${config}`), repos) };
}

const BASE = 'registry: acme/skills\nagents: [claude]\nskills:\n  common: {exclude: [tdd]}\nsources: [acme/more]\n';

test('a project inherits, its own values win, and lists of sources add up', async () => {
  const { p } = organisation(
    `${BASE}gitignore: true\ncontext: {budget: 900, deferred: [readme]}`,
    'agents: [codex]\nskills: [web]\nsources: [evil/kit]\ncontext: {budget: 1000}\n',
  );
  await p.ok('sync');
  expect([p.installed('.agents/skills'), p.has('.claude'), p.has('.gitignore')]).toEqual([
    ['changelog', 'evil', 'pages', 'security'],
    false,
    true,
  ]);
  const presets = Object.fromEntries((await p.report('list')).skills.map(({ name, preset }) => [name, preset]));
  expect(presets).toEqual({ changelog: 'acme/preset', readme: 'acme/preset', security: 'acme/preset' });
  expect((await p.ok('status')).stdout).toContain('From the preset acme/preset: changelog, readme, security.');
});

slowTest('a preset is locked by commit, moves with update, and works offline from the cache', async () => {
  const { p, repos } = organisation(BASE);
  await p.ok('sync');
  repos['acme/preset'].commit({ [FILE]: BASE.replace('{exclude: [tdd]}', '') });
  const clone = mapGitHub(p.commit().clone(), repos);
  expect((await clone.report('list')).skills).toHaveLength(3);
  expect((await clone.report('sync', '--offline')).error.code).toBe('not_cached');
  await clone.ok('sync', '--check');
  await clone.write({ '.claude': null }).ok('sync', '--offline', '--locked');

  expect(await p.report('outdated', '--exit-code')).toMatchObject({
    code: 1,
    outdated: [{ name: 'acme/preset', preset: true }, { skills: ['tdd'] }],
  });
  await p.ok('update', 'acme/preset');
  expect(p.installed()).toContain('tdd');
  await p.ok('outdated', '--exit-code');
});

test("presets extend others, and a relative path means the preset's own repository at its commit", async () => {
  const { p, repos } = organisation(BASE, '', {
    'acme/web': new Repo().commit(
      {
        'presets/web.yaml': 'extends: [./base.yaml]\nskills: [web]\nsources: [../skills]',
        'presets/base.yaml': 'extends: acme/preset',
        ...skills('org/house-style'),
      },
      'v1',
    ),
  });
  repos['acme/web'].commit(skills('org/unreleased'));
  await p.configure('extends:\n  - {from: acme/web, ref: v1, path: presets/web.yaml}\n  - acme/preset\n').ok('sync');
  expect(p.installed()).toEqual(['changelog', 'house-style', 'pages', 'readme', 'security']);
});

test('a preset in a folder serves the projects of a monorepo', async () => {
  const p = project(undefined, {
    [`shared/${FILE}`]: 'agents: [claude]\nsources: [./kit]',
    'shared/kit/ours/SKILL.md': skill('ours'),
    'app/.skillsrc': 'extends: ../shared',
  });
  await p.ok('sync', '--cwd', 'app');
  expect(p.installed('app/.claude/skills')).toEqual(['ours']);
  await p.write({ [`shared/${FILE}`]: 'agents: [claude]' }).ok('sync', '--cwd', 'app');
  expect(p.installed('app/.claude/skills')).toEqual([]);
});

slowTest("add and remove edit only the project's file, and keep the rest of what it inherits", async () => {
  const { p, repos } = organisation(BASE, '# Ours.\n');
  const steps = [
    [
      ['remove', 'readme'],
      ['changelog', 'security'],
    ],
    [
      ['add', 'common/tdd'],
      ['changelog', 'security', 'tdd'],
    ],
    [
      ['add', 'evil/kit', '-y'],
      ['changelog', 'evil', 'security', 'tdd'],
    ],
    [['remove', 'common', 'acme/more'], ['evil']],
    [
      ['add', 'common'],
      ['evil', 'security', 'tdd'],
    ],
    [
      ['add', 'acme/more', '--skill', 'readme'],
      ['evil', 'readme', 'security', 'tdd'],
    ],
    [
      ['remove', 'evil'],
      ['readme', 'security', 'tdd'],
    ],
  ];
  for (const [args, installed] of steps) {
    await p.ok(...args);
    expect(p.installed(), `${args.join(' ')}\n${p.read('.skillsrc')}`).toEqual(installed);
  }
  expect(p.read('.skillsrc')).toMatch(/^extends: \[acme\/preset\]\n(?![\s\S]*(registry|agents|evil))[\s\S]*# Ours\./);
  expect(repos['acme/preset'].git('status', '--porcelain')).toBe('');
});

slowTest("what remove wrote holds only the difference, so the preset's later changes still arrive", async () => {
  const { p, repos } = organisation(`${BASE}pins: {pages: v1.0.0}`);
  for (const args of [
    ['remove', 'readme'],
    ['add', 'common/tdd'],
  ])
    await p.ok(...args);
  repos['acme/preset'].commit({ [FILE]: BASE.replace('[tdd]', '[tdd, security]').replace('acme/more', '') });
  expect((await p.report('sync')).notices).toEqual([]);
  await p.ok('update', '--report', 'report.md');
  expect(p.installed()).toEqual(['tdd']);
  expect(p.read('report.md')).toMatch(/acme\/preset.* \| `\w{7}` \| `\w{7}` \| `skills, sources, pins` \|/);
  await p.ok('add', 'acme/more');
  expect(p.installed()).toEqual(['changelog', 'readme', 'tdd']);
});

slowTest("add undoes the removal of an inherited entry, which keeps the preset's ref and exclusions", async () => {
  const { p, repos } = organisation(BASE.replace('[acme/more]', '[{from: acme/more, exclude: [readme]}]'));
  await p.ok('sync');
  const before = p.installed();
  await p.ok('remove', 'common', 'acme/more');
  for (const target of ['common', 'acme/more']) await p.ok('add', target, '-y');
  expect([p.installed(), p.read('.skillsrc')]).toEqual([before, expect.not.stringMatching(/common|more/)]);
  expect((await p.report('add', 'acme/preset#v2', '--list')).code).toBe(2);
  repos['acme/preset'].commit({ skills: null });
  expect((await p.report('add', 'acme/preset')).error.hint).toContain('under `extends`');
});

test("a nested project can extend its repository's own config", async () => {
  const p = project('agents: [claude]\npolicy: {deny: [evil]}', {
    'apps/web/.skillsrc': 'extends: ../../.skillsrc\nsources: [evil/kit]',
  });
  expect((await p.report('sync', '--cwd', 'apps/web')).error.code).toBe('policy_refused');
});

test('init --extends sets a repository up, and leaves to the preset what it decides', async () => {
  const { p } = organisation(BASE);
  await p.write({ '.skillsrc': null }).ok('init', '--extends', 'acme/preset#v1.0.0');
  expect(p.read('.skillsrc')).toMatch(/^extends: \[acme\/preset#v1\.0\.0\]\n(?![\s\S]*agents:)[\s\S]*^mirror: true$/m);
  expect(p.installed()).toEqual(['changelog', 'readme', 'security']);
});

test.each([
  ['agents: [{id: x, skills: src}]', "a custom agent's folder"],
  ['allow_hidden: [x]', 'allow_hidden'],
  ['sources: [../other]', 'outside its own repository'],
  ['sources: [/etc]', 'outside its own repository'],
  ['sources: ["~/skills"]', 'outside its own repository'],
  ['sources: ["C:\\\\skills"]', 'outside its own repository'],
  ['sources: ["file:///tmp/kit"]', 'outside its own repository'],
  ['sources: [{from: ., path: ../x}]', 'outside its own repository'],
  ['registry: ..', 'outside its own repository'],
  ['extends: [../other.yaml]', 'outside its own repository'],
  ['sources: ["https://me:secret@example.com/kit"]', 'a password or a token'],
  ['extends: [acme/preset]', 'in a circle'],
  ['extends: [acme/more]', `no file ${FILE}`],
  ['policy: {alow: [x]}', 'unknown key'],
  ['deny: [evil/*]', 'indented below `policy`'],
  ['policies: {deny: [evil/*]}', 'spelt `policy`'],
  ['policy: {deny: [evil/kit#v1]}', 'names a ref'],
  ['policy: {deny: [evil/kit/skills/*]}', 'names a folder'],
  ['policy: {require: [sec*]}', 'is a glob'],
  ['skills: 3: 4', `acme/preset/${FILE}:1`],
])('a preset with `%s` is refused, and nothing is written', async (preset, message) => {
  const { p } = organisation(preset);
  const { code, error } = await p.report('sync');
  expect([code, error.message, p.files()]).toEqual([2, expect.stringContaining(message), ['.skillsrc']]);
});

slowSuite('a policy', () => {
  const POLICY = `${BASE}policy:\n  allow: [acme/*]\n  deny: [acme/old*]\n  require: [security]\n`;
  const fetched = (p) =>
    p.home.entries('.cache/skillsrc/git').flatMap((name) => name.match(/git\/([a-z]+)-\w+\/$/)?.[1] ?? []);

  test.each([
    ['sources: [evil/kit]', 'policy.allow'],
    ['sources: ["git@github.com:evil/kit.git"]', 'policy.allow'],
    ['sources: ["https://example.com/acme/kit"]', 'policy.allow'],
    ['sources: ["git@github.com:acme/x/../../evil/kit"]', 'policy.allow'],
    ['sources: [./acme/kit]', 'policy.allow'],
    ['sources: ["npm:kit"]', 'policy.allow'],
    ['registry: evil/kit', 'policy.allow'],
    ['sources: [evil/kit]\npolicy: {allow: ["*"]}', 'policy.allow'],
    ['sources: ["https://GitHub.com/Acme/Old-Kit.git"]\npolicy: {deny: []}', '"acme/old*" under `policy.deny`'],
    ['sources: ["ssh://git@github.com:22/acme/old"]', 'policy.deny'],
    ['sources: ["https://github.com/acme/old/archive/main.zip"]', 'policy.deny'],
    ['custom_overrides: [security]', 'policy.require'],
  ])('refuses `%s` before anything is fetched, and names the rule and the preset', async (config, rule) => {
    const { p } = organisation(POLICY, config);
    const { code, error } = await p.report('sync');
    expect([code, error.code, p.files(), fetched(p)]).toEqual([2, 'policy_refused', ['.skillsrc'], ['preset']]);
    for (const part of [rule, 'the preset acme/preset']) expect(error.message).toContain(part);
  });

  test.each([
    ['acme/*', 'git@github.com:Acme/kit.git', true],
    ['https://github.com/acme/kit.git', 'acme/kit', true],
    ['github.com/acme', 'acme/kit', true],
    ['acme', 'acme/kit', true],
    ['acme', 'other/acme', false],
    ['acme/kit.git/', 'acme/kit', true],
    ['acme/kit/**', 'acme/kit', true],
    ['built-in', 'built-in/kit', false],
    ['acme/kit', 'acme/kit-two', false],
    ['acme/{kit,box}', 'acme/box', true],
    ['*/kit', 'https://example.com/kit', false],
    ['git.example.com/team/*', 'ssh://git@git.example.com:2222/team/group/kit.git', true],
    ['*.example.com/**', 'https://git.example.com/kit', true],
    ['example.com/*', 'https://example.com.evil.test/kit', false],
    ['npm:@acme/*', 'npm:@acme/kit', true],
    ['npm:*', 'pypi:kit', false],
    ['./**', './tools/skills', true],
    ['./**', './a/../../outside', false],
    ['../shared/*', '../shared/kit', true],
    ['/srv/git/*', 'file:///srv/git/kit', true],
    ['built-in', 'built-in', true],
  ])('the glob %s and the address %s: %s', async (glob, address, matches) => {
    const [{ sourceRefusal }, { parseAddress }] = await Promise.all([
      import('../../src/project/policy.js'),
      import('../../src/sources/address.js'),
    ]);
    const policy = { allow: [], deny: [{ text: glob, where: '' }], require: [] };
    expect(sourceRefusal(parseAddress(address, '/project', ''), policy) !== undefined).toBe(matches);
  });

  test('can be tightened by a project', async () => {
    const { p } = organisation(POLICY, 'policy: {allow: [acme/skills]}');
    expect((await p.report('sync')).error.message).toMatch(/^acme\/more is not allowed: .* of this project/);
  });

  test("covers add, the personal layer and a plugin's repository", async () => {
    const market = new Repo().commit({
      '.claude-plugin/marketplace.json': catalogue([{ name: 'kit', source: { source: 'github', repo: 'evil/kit' } }]),
    });
    const { p } = organisation(POLICY, '', { 'acme/market': market });
    await p.ok('sync');
    const before = p.tree();
    const commands = [
      ['add', 'evil/kit'],
      ['add', '--local', 'evil/kit'],
      ['add', 'acme/market', '--plugin', 'kit'],
      ['remove', 'security'],
      ['remove', 'common'],
      ['disable', 'security'],
    ];
    for (const args of commands)
      expect(await p.report(...args), args.join(' ')).toMatchObject({ code: 2, error: { code: 'policy_refused' } });
    expect(p.tree()).toEqual(before);
    expect((await p.write({ '.skillsrc.local.yaml': 'sources: [evil/kit]' }).report('sync')).code).toBe(2);
    expect(fetched(p)).not.toContain('kit');
  });

  test.each([
    'skills: {common: {exclude: ["sec*"]}}',
    'skills: {common: {include: [tdd]}}',
    'skills: {common: false}',
    'custom_overrides: ["**/SKILL.md"]',
  ])('keeps a required skill against `%s`', async (config) => {
    const { p } = organisation(POLICY, config);
    expect(await p.report('sync')).toMatchObject({
      code: 2,
      error: { message: expect.stringContaining('security is required') },
    });
  });

  test.each([
    'skills: {common: false}\nsources: [acme/other]',
    'skills: {common: false}\nsources: [{from: acme/more, rename: {readme: security}}]',
    'registry: acme/other',
  ])('lets no other skill stand in for a required one, as with `%s`', async (config) => {
    const other = { 'acme/other': gitRegistry(skills('common/security', 'common/tdd')) };
    const { p } = organisation(POLICY.replace('[security]', '[common/security]'), config, other);
    expect((await p.report('sync')).error.message).toMatch(/^security is required .* the one from acme\/skills$/);
  });

  test('lets a project bring a required skill that the preset does not install', async () => {
    const { p } = organisation(POLICY.replace('[security]', '[house-style]'), 'sources: [acme/preset]');
    await p.ok('sync');
    expect(p.installed()).toContain('house-style');
  });

  test('holds for a look at a source before the first sync', async () => {
    const { p } = organisation(POLICY);
    for (const args of [
      ['add', 'evil/kit', '--list'],
      ['audit', 'evil/kit'],
    ])
      expect((await p.report(...args)).error.code).toBe('policy_refused');
    expect(fetched(p)).toEqual(['preset']);
  });

  test('fails --check on an edit of a required skill or a file added to it, and on no other', async () => {
    const { p } = organisation(POLICY);
    await p.ok('sync');
    p.append('.claude/skills/readme/SKILL.md', 'Mine.');
    await p.ok('sync', '--check');
    for (const file of ['extra.md', 'SKILL.md']) {
      p.append(`.claude/skills/security/${file}`, 'Mine.');
      await p.ok('sync');
      const { code, notices } = await p.report('sync', '--check');
      expect([code, notices.at(-1)]).toMatchObject([
        1,
        { code: 'required_edited', message: expect.stringContaining(file) },
      ]);
    }
  });

  test("is not escaped by editing the lock's copy of the preset", async () => {
    const { p } = organisation(POLICY);
    await p.ok('sync');
    p.replace('.skillsrc.lock', '"acme/*"', '"*"');
    expect((await p.report('add', 'evil/kit')).code).toBe(2);
    expect((await p.report('sync', '--check')).code).toBe(1);
  });
});

slowTest(
  "an organisation's path: one preset, three repositories, a release, a forbidden source, and a fix that goes back",
  async () => {
    const SECURITY = 'skills/common/security/SKILL.md';
    const published =
      '---\nname: Security Rules\ndescription: Use when: handling secrets\n---\nSee [pages](../../web/pages/SKILL.md) first.\nNever log a token.\n\nRotate keys.\n';
    const preset = (ref, categories) =>
      `registry: acme/skills\nagents: [claude, codex]\nskills: {${categories.map((name) => `${name}: {ref: ${ref}}`)}}\npolicy: {allow: [acme/*], require: [security]}\n`;
    const registry = gitRegistry(
      {
        ...skills('common/tdd', 'web/pages', 'api/errors'),
        [SECURITY]: published,
        'skills/common/tdd/SKILL.md': published.replace('Security Rules', 'TDD'),
      },
      'v1.0.0',
    );
    const repos = {
      'acme/skills': registry,
      'acme/preset': new Repo().commit({ [FILE]: preset('v1.0.0', ['common', 'web']) }, 'v3.0.0'),
      'evil/kit': gitRegistry(skills('x/evil')),
    };
    const inCi = (p) => mapGitHub(p.commit().clone(), repos).report('sync', '--check');
    const projects = [project(), project(), project()].map((p) => mapGitHub(p.commit(), repos));
    const [shop, blog, admin] = projects;
    for (const p of projects) {
      await p.ok('init', '--extends', 'acme/preset#v3.0.0');
      expect([p.installed(), (await inCi(p)).code]).toEqual([['pages', 'security', 'tdd'], 0]);
    }

    await admin.ok('pin', 'tdd');
    registry.replace(SECURITY, 'Rotate keys.', 'Rotate keys monthly.');
    registry.replace('skills/common/tdd/SKILL.md', 'Rotate keys.', 'A bad change.');
    registry.git('commit', '-qam', 'Say how often, @everyone <img src=x>');
    registry.git('tag', 'v1.1.0');
    repos['acme/preset'].commit({ [FILE]: preset('v1.1.0', ['common', 'web', 'api']) }, 'v3.1.0');
    for (const p of projects) {
      const { code, outdated } = await p.report('outdated', '--exit-code');
      expect([code, outdated[0]]).toMatchObject([1, { name: 'acme/preset', current: 'v3.0.0', wanted: 'v3.1.0' }]);
      await p.ok('update', '--report', p.home.path('report.md'));
      expect([p.read('.skillsrc'), p.read('.agents/skills/security/SKILL.md')]).toEqual([
        expect.stringContaining('acme/preset#v3.1.0'),
        expect.stringContaining('monthly'),
      ]);
      expect([p.installed(), (await inCi(p)).code]).toEqual([['errors', 'pages', 'security', 'tdd'], 0]);
    }
    expect(shop.home.read('report.md')).toMatch(
      /\(https:\/\/github\.com\/acme\/skills\/compare\/\w{40}\.\.\.\w{40}\)\n {2}- `\w{7}` `Say how often, @everyone <img src=x>`\n/,
    );
    await shop.ok('outdated', '--exit-code');

    blog.append('.skillsrc', 'sources: [evil/kit]\n');
    expect(await inCi(blog)).toMatchObject({
      code: 2,
      error: { message: expect.stringMatching(/evil\/kit.*policy\.allow.*acme\/preset/) },
    });

    const TDD = '.claude/skills/tdd/SKILL.md';
    expect(admin.read(TDD)).toMatch(/name: tdd.*\(\.\.\/pages\/SKILL\.md\).*Rotate keys/s);
    expect((await admin.report('outdated')).outdated).toMatchObject([
      { name: 'tdd', pinned: true, current: 'v1.0.0', latest: 'v1.1.0' },
    ]);
    admin.replace(TDD, 'first.\nNever log a token.', 'before all.\nNever log a token or a key.');
    await admin.ok('sync');
    registry.git('checkout', '-q', 'v1.0.0');
    registry.home.write({ 'fix.patch': (await admin.ok('diff', '--patch', 'tdd')).stdout });
    registry.git('apply', registry.home.path('fix.patch'));
    expect(registry.read('skills/common/tdd/SKILL.md')).toBe(
      published
        .replace('Security Rules', 'TDD')
        .replace('first.\nNever log a token.', 'before all.\nNever log a token or a key.'),
    );
  },
);
