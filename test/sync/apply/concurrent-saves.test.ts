import { expect, test } from 'vitest';
import { gitRegistry, skill, skills, synced } from '../../support/world.js';

// An editor may save a file at any moment of a sync. These tests make the save happen inside a chosen system call.

const pathOf = (name, file = 'SKILL.md') => `.claude/skills/${name}/${file}`;
const NEWER = (name) => skill(name).replace('First', 'Their');

/** Runs an update that appends to `file` just before the first `fs[call]` with an argument that ends in `ending`. */
async function updateWithSave(file, call, ending) {
  const registry = gitRegistry(skills('a/early', 'a/review', 'a/gone'));
  const p = await synced(registry, {}, { 'AGENTS.md': 'Mine.\n' });
  registry.commit({
    'skills/a/early/SKILL.md': NEWER('early'),
    'skills/a/review/SKILL.md': NEWER('review'),
    'skills/a/review/notes.md': 'Theirs.\n',
    'skills/a/gone': null,
    ...skills('b/fresh'),
  });
  p.home.write({
    'save.cjs': `const fs = require('fs'), original = fs.${call};
      let saved = false;
      fs.${call} = (...args) => {
        if (!saved && args.some((arg) => String(arg).replaceAll('\\\\', '/').endsWith(${JSON.stringify(ending)}))) {
          saved = true;
          fs.mkdirSync(require('path').dirname(${JSON.stringify(file)}), { recursive: true });
          fs.appendFileSync(${JSON.stringify(file)}, 'Typed.\\n');
        }
        return original(...args);
      };`,
  });
  p.nodeFlags = ['--require', p.home.path('save.cjs')];
  const report = await p.report('update');
  p.nodeFlags = [];
  return { p, report };
}

test.each([
  ['while the update is staged', 'mkdirSync', '/staging'],
  ['while another file is renamed', 'renameSync', pathOf('early')],
  ['just before its own rename', 'renameSync', pathOf('review')],
])('a file that is saved %s is merged', async (_, call, ending) => {
  const { p, report } = await updateWithSave(pathOf('review'), call, ending);
  expect([report.code, p.read(pathOf('review')), p.read(pathOf('early'))]).toEqual([
    0,
    `${NEWER('review')}Typed.\n`,
    NEWER('early'),
  ]);
  expect(report.changes.map(({ name }) => name)).toEqual(['early', 'fresh', 'gone', 'review']);
  expect(await p.report('sync')).toMatchObject({ code: 0, files: [] });
});

test.each([
  ['just before it is deleted', pathOf('gone'), 'unlinkSync', pathOf('gone')],
  ['where a new file is to go', pathOf('review', 'notes.md'), 'renameSync', pathOf('early')],
  ['where a new folder is to go', pathOf('fresh'), 'renameSync', pathOf('early')],
  ['around the router', 'AGENTS.md', 'renameSync', 'AGENTS.md'],
])('text that is saved %s is kept', async (_, file, call, ending) => {
  const { p } = await updateWithSave(file, call, ending);
  expect([p.read(file), p.read(pathOf('early'))]).toEqual([expect.stringContaining('Typed.'), NEWER('early')]);
});
