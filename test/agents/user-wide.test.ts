import { expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { gitRegistry, project, skills } from '../support/world.js';

test.each([
  ['opencode', 'XDG_CONFIG_HOME', 'opencode/skills'],
  ['opencode', 'OPENCODE_CONFIG_DIR', 'skills'],
  ['copilot', 'COPILOT_HOME', 'skills'],
  ['gemini', 'GEMINI_CLI_HOME', '.gemini/skills'],
  ['crush', 'CRUSH_SKILLS_DIR', '.'],
])("%s's user-wide skills follow %s", async (agent, variable, folder) => {
  const moved = new Folder();
  const p = Object.assign(project(), { env: { [variable]: moved.root } });
  await p.ok('add', '--global', gitRegistry(skills('common/alpha')).url, '--agents', agent);
  expect([moved.has(`${folder}/alpha/SKILL.md`), p.home.files().filter((path) => path.endsWith('SKILL.md'))]).toEqual([
    true,
    [],
  ]);
  await p.ok('uninstall', '--global');
  expect(moved.has(`${folder}/alpha`)).toBe(false);
});

test('a moved Copilot no longer reads the shared folder, so the next sync gives it a copy of its own', async () => {
  const p = project();
  await p.ok('add', '--global', gitRegistry(skills('common/alpha')).url, '--agents', 'copilot,codex');
  expect(p.home.has('.copilot')).toBe(false);
  await Object.assign(p, { env: { COPILOT_HOME: '~/work' } }).ok('sync', '--global');
  expect(['work', '.agents'].map((folder) => p.home.has(`${folder}/skills/alpha/SKILL.md`))).toEqual([true, true]);
});
