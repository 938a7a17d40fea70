import { expect, test } from 'vitest';
import { EVERY_KIND, untidyRegistry } from '../support/untidy-registry.js';
import { projectOn, start } from '../support/world.js';
import { inPackage, TOOLS_PATH } from './tools.js';

// Prettier and Biome are among the project's own dependencies, so `npm test` covers them.

const dependingOn = (name) => ({ 'package.json': JSON.stringify({ devDependencies: { [name]: '*' } }) });
const plugins = ['markdown', 'json'].map((name) => inPackage('@dprint', name, 'plugin.wasm'));
const ALL_MARKDOWN = '"**/*.md" ".*/**/*.md"';

const TOOLS = {
  oxfmt: [dependingOn('oxfmt'), 'oxfmt --check .', 'oxfmt .'],
  dprint: [{ 'dprint.json': JSON.stringify({ plugins }) }, 'dprint check', 'dprint fmt'],
  markdownlint: [dependingOn('markdownlint-cli'), 'markdownlint --dot .', 'markdownlint --dot --fix .'],
  'markdownlint-cli2': [
    dependingOn('markdownlint-cli2'),
    `markdownlint-cli2 ${ALL_MARKDOWN}`,
    `markdownlint-cli2 --fix ${ALL_MARKDOWN}`,
  ],
};
const ALL = Object.values(TOOLS);

test.each([
  ...Object.entries(TOOLS).map(([name, tool]) => [name, tool[0], [tool]]),
  [
    'dprint and both linters together',
    { ...TOOLS.dprint[0], '.markdownlint.json': '{}', ...TOOLS['markdownlint-cli2'][0] },
    ALL.slice(1),
  ],
])('%s: the check passes after a sync, and the fix changes nothing', async (_, files, tools) => {
  const p = projectOn(untidyRegistry(), EVERY_KIND, { ...files, 'README.md': '# Ours\n' }).commit();
  const run = (line) => start('sh', ['-c', line], { cwd: p.root, env: { HOME: p.home.root, PATH: TOOLS_PATH } });
  for (const [, , fix] of tools) await run(fix);
  await p.ok('sync');
  const synced = p.tree();
  for (const [, check, fix] of tools) {
    const { code, text } = await run(check);
    expect(code, text).toBe(0);
    await run(fix);
  }
  expect(p.tree()).toEqual(synced);

  await p.configure({ ...p.json('.skillsrc'), formatter_ignores: false }).ok('sync');
  for (const [, check] of tools) expect((await run(check)).code).not.toBe(0);
});
