import { describe, expect, test } from 'vitest';
import { BIN, REPO } from '../support/shared.js';
import { environment, gitRegistry, packageCopy, projectOn, skill, skills, start, synced } from '../support/world.js';

// What one run leaves for the next must only ever save time.

const REVIEW = '.claude/skills/review/SKILL.md';
const SOURCE = 'skills/common/review/SKILL.md';

/** Coverage is off for these runs, since it needs Node's own loader. */
function node(p, ...args) {
  return start(process.execPath, args, { cwd: p.root, env: { ...environment(p.home.root), NODE_V8_COVERAGE: '' } });
}

describe('compiled code', () => {
  const spoil = (folder, names) => {
    for (const name of names)
      folder.write({ [name]: folder.bytes(name).fill(7, Math.min(200, folder.bytes(name).length)) });
  };

  test("the build's serves an update; damaged, it gives way to the user's, and that to none", async () => {
    const copy = packageCopy();
    const p = projectOn(gitRegistry(skills('common/review')));
    const update = async () => expect((await node(p, copy.path('bin/skills.cjs'), 'update')).code).toBe(0);
    const saved = () => p.home.files('.cache/skillsrc/code');

    await update();
    await update();
    expect(saved()).toEqual([]);
    expect(copy.files('dist/code').filter((name) => copy.bytes(name).includes(REPO))).toEqual([]);

    spoil(copy, copy.files('dist/code'));
    await update();
    const before = p.home.tree({ times: true, without: /git|projects/ });
    await update();
    expect([saved().length > 5, p.home.tree({ times: true, without: /git|projects/ })]).toEqual([true, before]);

    spoil(p.home, saved());
    await update();
  });
});

test("help, a sync with nothing to do, match and the library's loader load no Git library", async () => {
  const p = await synced(gitRegistry(skills('common/review')));
  await p.ok('match', '--prompt', 'review');
  p.home.write({
    'watch.cjs': `const fs = require('fs'), { readFileSync } = fs;
      fs.readFileSync = (path, options) => {
        const content = readFileSync(path, options);
        if (/dist.*cjs$/.test(path) && content.includes('allowEnvironment')) console.log('LOADED GIT');
        return content;
      };`,
  });
  const loadsGit = async (...args) => {
    const { code, stdout } = await node(p, '--require', p.home.path('watch.cjs'), ...args);
    return code === 0 ? stdout.includes('LOADED GIT') : code;
  };
  expect({
    help: await loadsGit(BIN, '--help'),
    sync: await loadsGit(BIN, 'sync'),
    match: await loadsGit(BIN, 'match', '--prompt', 'review'),
    library: await loadsGit('-e', `require(${JSON.stringify(`${REPO}/dist/index.cjs`)})`),
    update: await loadsGit(BIN, 'update'),
  }).toEqual({ help: false, sync: false, match: false, library: false, update: true });
});

test('merge bases outlast many small updates, with neither the cache nor the old commits', async () => {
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
