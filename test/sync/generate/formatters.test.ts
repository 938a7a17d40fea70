import { expect, test } from 'vitest';
import { REPO } from '../../support/shared.js';
import { slowTest } from '../../support/slow.js';
import { EVERY_KIND, untidyRegistry } from '../../support/untidy-registry.js';
import { environment, isWindows, project, projectOn, skill, start, synced } from '../../support/world.js';

const PROGRAMS = { prettier: 'prettier/bin/prettier.cjs', biome: '@biomejs/biome/bin/biome' };
const run = (p, name, ...args) =>
  start(process.execPath, [`${REPO}/node_modules/${PROGRAMS[name]}`, ...args], {
    cwd: p.root,
    env: environment(p.home.root),
  });
const PASSES = { code: 0 };

test('prettier --check passes after init, with its CI jobs', async () => {
  const p = project(undefined, {
    'package.json': '{ "devDependencies": { "prettier": "3", "skillsrc": "*" } }\n',
    'AGENTS.md': '# Ours\n\n- A rule\n',
  }).commit();
  await run(p, 'prettier', '--write', '.');
  await p.ok('init', '--agents', 'claude,cursor,copilot,gemini', '--ci', 'github');
  await p.ok('init', '--ci', 'gitlab');
  expect(await run(p, 'prettier', '--check', '.')).toMatchObject(PASSES);
});

slowTest("with any options, Prettier leaves what a sync writes, and still formats the user's own", async () => {
  const options = '{"useTabs": true, "singleQuote": true, "proseWrap": "always", "printWidth": 50}';
  const p = projectOn(
    untidyRegistry(),
    { ...EVERY_KIND, mirror: true, gitignore: true },
    {
      '.prettierrc': options,
      'package.json': '{"devDependencies": {"markdownlint-cli2": "*"}}',
      '.prettierignore': 'dist\n',
      '.agents/skills/mine/SKILL.md': skill('mine'),
      'AGENTS.md': '# Ours\n',
    },
  ).commit();
  await run(p, 'prettier', '--write', '.');
  const before = p.tree();
  await p.ok('sync');
  expect(await run(p, 'prettier', '--check', '.')).toMatchObject(PASSES);

  p.append('AGENTS.md', '* ours\n');
  await run(p, 'prettier', '--write', '.');
  expect(p.read('AGENTS.md')).toContain('- ours');
  await p.ok('sync', '--check', '--strict');
  const ignored = async (folder) =>
    JSON.parse((await run(p, 'prettier', '--file-info', `${folder}/skills/mine/SKILL.md`)).stdout).ignored;
  expect([await ignored('.agents'), await ignored('.claude')]).toEqual([false, true]);

  await p.write({ 'AGENTS.md': p.read('AGENTS.md').replace('\n- ours\n', '') }).ok('uninstall');
  expect(p.tree()).toEqual(before);
});

test('a sync does not undo the formatting of a formatter that it does not know of', async () => {
  const p = await synced(untidyRegistry(), { agents: ['claude', 'roo'] });
  const router = p.read('AGENTS.md');
  await run(p, 'prettier', '--write', '--prose-wrap=always', 'AGENTS.md', 'CLAUDE.md', '.roo/rules');
  expect([p.read('AGENTS.md') === router, p.has('.prettierignore')]).toEqual([false, false]);
  await p.ok('sync', '--check', '--strict');
  p.replace('AGENTS.md', '## Skills', '## Our skills');
  expect((await p.run('sync', '--check')).code).toBe(1);
});

test.each([
  ['a script', { 'package.json': '{"scripts": {"format": "npx prettier --write ."}}' }, true],
  ['a key of package.json', { 'package.json': '{"prettier": {}}' }, true],
  ['a pre-commit hook', { '.pre-commit-config.yaml': 'repos: [{hooks: [{id: prettier}]}]' }, true],
  ['a config that Git ignores', { '.prettierrc': '{}', '.gitignore': '.prettierrc' }, false],
  ['another package', { 'package.json': '{"dependencies": {"prettier-bytes": "1"}}' }, false],
])('%s shows whether Prettier is in use, for as long as it is there', async (_, files, isUsed) => {
  const p = projectOn(untidyRegistry(), {}, files).commit();
  await p.ok('sync');
  expect([p.has('.prettierignore'), p.read('AGENTS.md').includes('prettier')]).toEqual([isUsed, isUsed]);
  await p.write({ [Object.keys(files)[0]]: null }).ok('sync');
  expect([p.has('.prettierignore'), p.read('AGENTS.md').includes('prettier')]).toEqual([false, false]);
});

test("Biome's config gains an override, which follows the agents and goes without a trace", async () => {
  const config = '{\n\t// Ours.\n\t"overrides": [{ "includes": ["test/**"] }]\n}\n';
  const p = await synced(untidyRegistry(), {}, { 'biome.jsonc': config, 'ours.js': 'export const a  =  1' });
  await p.configure({ ...p.json('.skillsrc'), ...EVERY_KIND }).ok('sync');
  const router = p.read('AGENTS.md');
  expect(await run(p, 'biome', 'check', '--write', '.')).toMatchObject(PASSES);
  expect([p.read('ours.js'), p.read('AGENTS.md')]).toEqual(['export const a = 1;\n', router]);
  await p.ok('sync', '--check', '--strict');
  const report = await p.configure({ ...p.json('.skillsrc'), formatter_ignores: false }).report('sync');
  expect([p.read('biome.jsonc'), report.backup]).toEqual([config, undefined]);
});

test("an entry that the user put among ours in a formatter's list is backed up", async () => {
  const p = await synced(untidyRegistry(), {}, { 'dprint.json': '{"excludes": ["dist"]}' });
  p.replace('dprint.json', '".claude/skills/**"', '"mine", $&');
  expect([(await p.report('sync')).backup, p.json('dprint.json').excludes.at(-1)]).toEqual([
    expect.any(Object),
    'dist',
  ]);
});

slowTest('a formatter above the project is named, with lines that satisfy it', async () => {
  const top = project(undefined, { '.prettierrc': '{}\n' }).commit();
  const p = project({ registry: untidyRegistry().url, skills: '*', ...EVERY_KIND }, {}, top.path('apps/web'));
  const notice = (await p.report('sync')).notices.find(({ code }) => code === 'formatter_not_told');
  expect([notice.path, top.has('.prettierignore')]).toEqual(['../../.prettierignore', false]);
  top.write({ '.prettierignore': notice.hint.split(': ')[1].replaceAll(' ', '\n') });
  expect(await run(top, 'prettier', '--check', '.')).toMatchObject(PASSES);
  expect((await p.report('sync')).notices).toEqual([]);
  p.configure({ ...p.json('.skillsrc'), agents: ['claude', 'kiro'] });
  expect((await p.report('sync')).notices).toMatchObject([
    { hint: expect.stringContaining('apps/web/.kiro/skills/**') },
  ]);
});

test.skipIf(isWindows)(
  'an ignore file that is a link to .gitignore is left alone, or Git would lose the skills',
  async () => {
    const p = projectOn(untidyRegistry(), {}, { '.gitignore': 'dist\n', '.prettierignore': { link: '.gitignore' } });
    expect([await p.report('sync'), p.read('.gitignore')]).toMatchObject([
      { code: 0, notices: [{ code: 'formatter_not_told' }] },
      'dist\n',
    ]);
  },
);
