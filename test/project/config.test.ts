import { expect, test } from 'vitest';
import { configSchema } from '../../src/project/config/schema.js';
import { project, skills } from '../support/world.js';

const REGISTRY = { 'kit/skills/metadata.json': '{}' };
for (const [path, text] of Object.entries(skills('web/react-hooks', 'web/react-state', 'web/tdd', 'web/forms')))
  REGISTRY[`kit/${path}`] = text;
const projectWith = (lines) => project(`registry: ./kit\nagents: [claude]\n${lines}\n`, REGISTRY);

test('every key that takes false also takes `no`', async () => {
  const switches = Object.keys(configSchema.shape).filter(
    (key) => configSchema.safeParse({ [key]: false }).success && !configSchema.safeParse({ [key]: 'text' }).success,
  );
  expect(switches).toContain('formatter_ignores');
  expect(await projectWith(switches.map((key) => `${key}: no`).join('\n')).report('sync')).toMatchObject({ code: 0 });
});

test('a command that edits a list with commas keeps a glob with braces whole', async () => {
  const p = projectWith('skills:\n  web:\n    exclude: react-{hooks,state}, tdd');
  await p.ok('add', 'web/tdd');
  expect(p.installed()).toEqual(['forms', 'tdd']);
});

test.each(['custom_overrides', 'allow_hidden'])('a refused glob under %s is reported at its line', async (key) => {
  const { error } = await projectWith(`${key}: ["${'a*'.repeat(9)}"]`).report('sync');
  expect(error.message).toMatch(/^\.skillsrc:3:/);
});

test.each([
  [
    'first',
    '  web: {include: [tdd], files: [apps/old/**]}\n  "*": {include: [web/tdd], files: [apps/**, "!apps/old/**"]}',
  ],
  [
    'second',
    '  "*": {include: [web/tdd], files: [apps/**, "!apps/old/**"]}\n  web: {include: [tdd], files: [apps/old/**]}',
  ],
])('a skill that two entries ask for applies to a path that only the %s one names', async (_, entries) => {
  const p = projectWith(`skills:\n${entries}`);
  await p.ok('sync');
  expect((await p.report('match', 'apps/old/a.ts')).matches.map(({ name }) => name)).toEqual(['tdd']);
});
