import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BIN, REPO } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { environment, gitRegistry, packageCopy, projectOn, skills, start } from '../support/world.js';

/** A text that only each library's own code holds. */
const LIBRARIES = { git: 'allowEnvironment', yaml: 'YAMLParseError', zod: '$ZodType' };

function node(p, args, options = {}) {
  const env = { ...environment(p.home.root), SKILLS_NO_CACHE: '', ...options.env };
  return start(process.execPath, args, { ...options, cwd: p.root, env });
}

/** Gives a function that runs Node in a project, and names the libraries that the run has loaded. */
function libraryWatcher(p) {
  p.home.write({
    'list-modules.cjs': `process.on('exit', () => require('fs').writeFileSync(__dirname + '/loaded.json', JSON.stringify(Object.keys(require.cache))));`,
  });
  return async (...args) => {
    const input = '{"prompt": "review"}';
    expect((await node(p, ['--require', p.home.path('list-modules.cjs'), ...args], { input })).code).toBe(0);
    const code = p.home.json('loaded.json').map((path) => readFileSync(path, 'utf8'));
    return Object.keys(LIBRARIES).filter((name) => code.some((text) => text.includes(LIBRARIES[name])));
  };
}

slowTest('the hook finds its index ready after a sync, and takes in an edit without reading the config', async () => {
  const registry = gitRegistry(skills('common/review'));
  const p = projectOn(registry, { hooks: true, mirror: true, agents: ['claude', 'codex'] });
  const librariesOf = libraryWatcher(p);
  for (const command of ['sync', 'update']) {
    registry.append('skills/common/review/SKILL.md', 'One more rule.\n');
    registry.commit();
    await librariesOf(BIN, command);
    expect(await librariesOf(BIN, 'hook', 'claude')).toEqual([]);
    expect(await librariesOf(BIN, 'sync')).toEqual([]);
  }
  p.replace('.agents/skills/review/SKILL.md', 'Covers review', 'Covers every review');
  expect(await librariesOf(BIN, 'hook', 'claude')).toEqual(['yaml']);
  expect(await librariesOf(BIN, 'hook', 'claude')).toEqual([]);
  expect((await node(p, [BIN, 'match', '--prompt', 'review', '--json'])).stdout).toContain('Covers every review');
});

test('help, a sync with nothing to do, match and the hook load no parser and no Git library', async () => {
  const p = projectOn(gitRegistry(skills('common/review')));
  const librariesOf = libraryWatcher(p);
  expect(await librariesOf(BIN, 'sync')).toEqual(['git', 'yaml', 'zod']);
  await librariesOf(BIN, 'match', '--prompt', 'review');
  expect({
    help: await librariesOf(BIN, '--help'),
    sync: await librariesOf(BIN, 'sync'),
    match: await librariesOf(BIN, 'match', '--prompt', 'review'),
    hook: await librariesOf(BIN, 'hook', 'claude'),
  }).toEqual({ help: [], sync: [], match: [], hook: [] });
  expect(await librariesOf('-e', `require(${JSON.stringify(`${REPO}/dist/index.cjs`)})`)).not.toContain('git');
});

test("compiled code is kept neither in the user's cache nor in the shared temporary folder", async () => {
  const copy = packageCopy();
  const p = projectOn(gitRegistry(skills('common/review')));
  p.home.write({ 'tmp/.keep': '' });
  const env = { TMPDIR: p.home.path('tmp'), TEMP: p.home.path('tmp') };
  for (const command of ['sync', 'update']) {
    expect((await node(p, [copy.path('bin/skills.cjs'), command], { env })).code).toBe(0);
  }
  expect(p.home.files().filter((name) => !/^\.cache\/skillsrc\/(git\/|projects\/|next-prune$)/.test(name))).toEqual([
    'tmp/.keep',
  ]);
});
