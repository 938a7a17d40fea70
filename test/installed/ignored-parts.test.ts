import { expect, test } from 'vitest';
import { gitRegistry, projectOn, skills } from '../support/world.js';

function registryWith(files) {
  const registry = gitRegistry({ ...skills('common/alpha'), 'skills/common/alpha/lib/schema.json': '{}' });
  return registry.commit(files);
}

const codesOf = ({ notices }) => notices.map(({ code }) => code);

test.each([
  ["the skill's own .gitignore", { 'skills/common/alpha/.gitignore': '*.json\n' }, {}],
  ['an ignore rule', {}, { '.gitignore': 'lib/\n' }],
])('a file that %s hides is named from the first sync on, until it is added', async (cause, ofSkill, ofProject) => {
  const p = projectOn(registryWith(ofSkill), {}, ofProject).commit();
  const [notice] = (await p.report('sync')).notices;
  expect(notice).toMatchObject({ code: 'partly_ignored', name: 'alpha', message: expect.stringContaining(cause) });
  expect((await p.report('doctor')).findings).toMatchObject([{ code: 'partly_ignored' }]);
  expect(codesOf(await p.commit().clone().report('sync', '--check'))).toEqual(['partly_ignored', 'drift']);

  p.git(...notice.hint.match(/`git (.*)`/)[1].split(' '));
  expect([codesOf(await p.report('sync')), (await p.report('doctor')).findings]).toEqual([[], []]);
  await p.commit().clone().ok('sync', '--check');
});

test.each([
  ['commits only the lock', { gitignore: true }, {}],
  ['ignores the whole folder', {}, { '.gitignore': '.claude\n' }],
])('a project that %s gets no such warning', async (_, config, files) => {
  const p = projectOn(registryWith({ 'skills/common/alpha/.gitignore': '*.json\n' }), config, files).commit();
  expect(codesOf(await p.report('sync'))).toEqual([]);
});
