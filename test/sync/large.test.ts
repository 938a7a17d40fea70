import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, projectOn, skill, skills, synced } from '../support/world.js';

const FOLDERS = ['.claude/skills', '.agents/skills'];
const digestOf = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** More than a run keeps in memory. The names sort so that the small files are read last, and are spooled too. */
const LARGE = {
  'skills/common/assets/SKILL.md': skill('assets'),
  ...Object.fromEntries([1, 2, 3].map((n) => [`skills/common/assets/${n}.bin`, Buffer.alloc(8 << 20, `\0\r\n${n}`)])),
  'skills/common/assets/notes.md': 'A line with a Windows ending.\r\n'.repeat(50_000),
  ...skills('common/review'),
};

function expectSameFiles(p) {
  for (const [path, content] of Object.entries(LARGE))
    for (const folder of FOLDERS)
      expect(digestOf(readFileSync(p.path(path.replace('skills/common', folder))))).toBe(digestOf(content));
}

slowTest('files that do not fit in memory are installed whole, and are kept as the bases of later merges', async () => {
  const registry = gitRegistry(LARGE);
  const p = await synced(registry, { agents: ['claude', 'codex'] });
  expectSameFiles(p);
  expect(p.home.files('.cache').filter((path) => path.includes('spool'))).toEqual([]);
  expect(await p.report('sync', '--check')).toMatchObject({ ok: true, files: [] });

  p.replace('.claude/skills/review/SKILL.md', 'First', 'My');
  registry.replace('skills/common/review/SKILL.md', 'Fourth', 'Last');
  registry.write({ '.git': null }).commit();
  p.home.write({ '.cache': null });
  await p.ok('update');
  expect(p.read('.claude/skills/review/SKILL.md')).toMatch(/My rule[\s\S]*Last rule/);
});

test('they stay in memory if the cache cannot be written', async () => {
  const p = projectOn(new Folder().write({ 'skills/metadata.json': '{}', ...LARGE }).root, {
    agents: ['claude', 'codex'],
  });
  p.home.write({ '.cache': 'A file stands where the folder should be.' });
  await p.ok('sync');
  expectSameFiles(p);
});

slowTest('with hundreds of added files, those that Git ignores still stay in their own copy', async () => {
  const p = await synced(gitRegistry(skills('common/review')), { agents: ['claude', 'codex'], mirror: true });
  const added = (suffix) => Array.from({ length: 120 }, (_, n) => `.claude/skills/review/${n}${suffix}`);
  p.commit({ '.gitignore': '*.log\n' });
  p.write(Object.fromEntries([...added('.md'), ...added('.log')].map((path) => [path, 'Mine.\n'])));
  await p.ok('sync');
  const mirrored = p.files('.agents/skills/review');
  expect(mirrored.filter((path) => /\d\.md$/.test(path))).toHaveLength(120);
  expect(mirrored.filter((path) => path.endsWith('.log'))).toEqual([]);
});

slowTest(
  'hundreds of committed files that a checkout of the lock left behind are recognised, and not taken for edits',
  async () => {
    const ids = Array.from({ length: 120 }, (_, n) => `common/skill-${n}`);
    const registry = gitRegistry(skills(...ids));
    const p = (await synced(registry)).commit();
    for (const id of ids) registry.append(`skills/${id}/SKILL.md`, 'Newer.\n');
    registry.commit();
    await p.ok('update');
    p.commit().git('checkout', 'HEAD~', '--', '.skillsrc.lock');
    await p.ok('sync');
    expect(p.files('.claude/skills').filter((path) => p.read(path).includes('Newer.'))).toEqual([]);
  },
);
