import { chmodSync, readFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, isWindows, projectOn, skill, skills, synced } from '../support/world.js';

// What one run leaves for the next must only ever save time.

const REVIEW = '.claude/skills/review/SKILL.md';
const SOURCE = 'skills/common/review/SKILL.md';

const NOTES = '.claude/skills/review/references/notes.md';
const REMEMBERED = '.cache/skillsrc/projects';
const FILES = { ...skills('common/review'), 'skills/common/review/references/notes.md': 'Notes.\n' };

/** A project that uses the cache even while the other tests run without it. */
function cachingProject(registry) {
  return Object.assign(projectOn(registry), { env: { SKILLS_NO_CACHE: '' } });
}

async function checkWithAndWithoutCache(p) {
  const cached = await p.report('sync', '--check', '--strict');
  p.env = { SKILLS_NO_CACHE: '1' };
  return [cached, await p.report('sync', '--check', '--strict')];
}

function replaceWithLink(p, folder) {
  renameSync(p.path(folder), p.path('elsewhere'));
  p.write({ [folder]: { link: p.path('elsewhere') } });
}

describe.skipIf(isWindows).each([
  ['that wrote the files', 1],
  ['that had nothing to do', 2],
])('after a sync %s, the cache does not change the answer when', (_, syncs) => {
  test.each([
    ['a folder inside a skill becomes a link', (p) => replaceWithLink(p, '.claude/skills/review/references')],
    ["a skill's folder becomes a link", (p) => replaceWithLink(p, '.claude/skills/review')],
    [
      'a folder becomes a file',
      (p) => p.write({ '.claude/skills/review/references': null }).write({ '.claude/skills/review/references': '' }),
    ],
    ['a file is added to a skill', (p) => p.write({ '.claude/skills/review/references/run.sh': 'echo' })],
    ['a file becomes executable', (p) => chmodSync(p.path(NOTES), 0o755)],
    ['only the line ends of AGENTS.md change', (p) => p.replace('AGENTS.md', /\n/, '\r\n')],
  ])('%s', async (_, change) => {
    const p = cachingProject(gitRegistry(FILES));
    await p.ok('sync');
    if (syncs === 2) {
      p.home.write({ [REMEMBERED]: null });
      await sleep(30);
      await p.ok('sync');
    }
    change(p);
    const [cached, uncached] = await checkWithAndWithoutCache(p);
    expect(cached).toEqual(uncached);
  });
});

test('a file of a source folder that was over the size limit is installed once it has shrunk', async () => {
  const source = new Folder().write({ ...FILES, 'skills/common/review/big.bin': Buffer.alloc(51 * 1024 * 1024) });
  const p = cachingProject(source.root);
  await p.run('sync');
  source.write({ 'skills/common/review/big.bin': 'Small.' });
  await p.ok('sync');
  expect(p.read('.claude/skills/review/big.bin')).toBe('Small.');
});

test('a damaged cache file is ignored, even if it is still JSON', async () => {
  const p = cachingProject(gitRegistry(FILES));
  const answers = async () => [await p.report('sync'), await p.report('match', '--prompt', 'review')];
  await p.ok('sync');
  const before = await answers();
  expect(p.home.files(REMEMBERED).length).toBeGreaterThan(2);
  for (const name of p.home.files(REMEMBERED)) {
    const text = readFileSync(p.home.path(name), 'latin1');
    const damaged = text.replaceAll('Covers review', 'Covers dinner').replace('"skills":1', '"skills":7');
    p.home.write({ [name]: Buffer.from(damaged, 'latin1') });
  }
  expect(await answers()).toEqual(before);
});

test('SKILLS_NO_CACHE remembers no result, and the hook still names a skill once in a conversation', async () => {
  const p = Object.assign(projectOn(gitRegistry(FILES)), { env: { SKILLS_NO_CACHE: '1' } });
  await p.ok('sync');
  const input = JSON.stringify({ prompt: 'use the review skill', session_id: 'one' });
  const first = await p.start(['hook', 'claude'], { input });
  expect(p.home.files(REMEMBERED)).toEqual([]);
  p.home.write({ '.cache': null });
  const second = await p.start(['hook', 'claude'], { input });
  expect([first.stdout, second.stdout]).toEqual([expect.stringContaining('review'), '']);
});

slowTest('merge bases outlast many small updates, with neither the cache nor the old commits', async () => {
  const ids = ['review', ...'abcdefghijkl'].map((name) => `common/${name}`);
  const registry = gitRegistry(skills(...ids));
  const p = await synced(registry);
  const packs = new Set();
  for (const id of ids.slice(0, 6)) {
    registry.replace(`skills/${id}/SKILL.md`, 'Second', 'Newer');
    registry.commit();
    await p.ok('update');
    packs.add(p.has('.skillsrc.local/bases-recent'));
  }
  expect(packs).toEqual(new Set([true, false]));

  const names = ids.map((id) => id.slice('common/'.length));
  for (const name of names) {
    p.replace(`.claude/skills/${name}/SKILL.md`, 'First', 'My');
    registry.replace(`skills/common/${name}/SKILL.md`, 'Fourth', 'Last');
  }
  registry.write({ '.git': null }).commit();
  p.home.write({ '.cache': null });
  await p.ok('update');
  expect(names.map((name) => p.read(`.claude/skills/${name}/SKILL.md`))).toEqual(
    names.map((name) => registry.read(`skills/common/${name}/SKILL.md`).replace('First', 'My')),
  );
});

test('an unchanged skill is linked again when the skill that it links to moves', async () => {
  const linking = skill('review', { body: 'See [the other](../other/SKILL.md).\n' });
  const p = await synced(gitRegistry({ [SOURCE]: linking, ...skills('common/other') }));
  const config = p.json('.skillsrc');
  expect(p.read(REVIEW)).toBe(linking);
  await p.configure({ ...config, context: { deferred: ['other'] } }).ok('sync');
  expect(p.read(REVIEW)).toContain('(../../../.agents/skill-library/other/SKILL.md)');
  await p.configure(config).ok('sync');
  expect(p.read(REVIEW)).toBe(linking);
});

test('a lock that was sound at the last sync is checked again once it changes', async () => {
  const p = await synced(gitRegistry(skills('common/review')));
  p.replace('.skillsrc.lock', '"category": "common"', '"category": "../../"');
  for (const command of ['sync', 'update'])
    expect(await p.report(command)).toMatchObject({ code: 2, error: { code: 'lock_invalid' } });
});
