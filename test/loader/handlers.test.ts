import { describe, expect, test } from 'vitest';
import { planSync, SkillLoader, sync } from '../support/library.js';
import { Folder, onCleanUp } from '../support/scratch.js';
import { slowTest } from '../support/slow.js';
import { hasTmux, terminal } from '../support/terminal.js';
import { gitRegistry, project, projectOn, skill, skills, synced, until } from '../support/world.js';

function withHandlers(handlers) {
  const manifests = Object.keys(handlers)
    .map((path) => path.split('/')[0])
    .map((name) => [`${name}/SKILL.md`, skill(name)]);
  return new Folder().write({ ...Object.fromEntries(manifests), ...handlers });
}

async function loaderOn(root) {
  const loader = new SkillLoader({ paths: { repo: root } });
  onCleanUp(() => loader.close());
  await loader.initialize();
  return loader;
}

const GREETER = {
  ...skills('a/greet'),
  'skills/a/greet/index.ts':
    "import { word } from './word.js';\nexport const handle = (args: string): string => word + args;",
  'skills/a/greet/word.ts': "export const word = 'Hi ';",
};

slowTest('only run and dispatch import a handler', async () => {
  const sign = new Folder();
  const code = `require('node:fs').writeFileSync(${JSON.stringify(sign.path('imported'))}, ''); exports.handle = () => 'ran';`;
  const p = projectOn(
    gitRegistry({ ...skills('a/one'), 'skills/a/one/index.js': code }),
    {},
    { '.claude/skills/own/SKILL.md': skill('own'), '.claude/skills/own/index.js': code },
  );
  for (const args of [
    ['sync'],
    ['index'],
    ['list'],
    ['list', '--all'],
    ['show', 'own'],
    ['match', '-p', 'own'],
    ['doctor'],
    ['status'],
  ])
    await p.ok(...args);
  const loader = await loaderOn(p.path('.claude/skills'));
  expect([(await loader.loadSkill('own')).handler, sign.has('imported')]).toEqual([
    p.path('.claude/skills/own/index.js'),
    false,
  ]);
  expect([(await p.ok('run', 'own')).stdout, sign.has('imported')]).toEqual(['ran\n', true]);
});

test('every form of handler loads, one that is broken stops no other, and each is imported once', async () => {
  const top = withHandlers({
    'named/index.ts':
      'let calls: number = 0;\nexport const commands = ["/count", { name: "tally" }];\nexport function handle(args: string) { return [args, ++calls]; }',
    'object/index.js': 'export default { word: "default", handle() { return this.word; } };',
    'common/index.js': 'module.exports = { handle: async () => "common" };',
    'waits/index.ts': 'const word = await Promise.resolve("waited");\nexport const handle = () => word;',
    'syntax/index.ts': 'export function {',
    'throws/index.js': 'throw new Error("at import");',
    'empty/index.js': 'export const other = 1;',
    'fails/index.js': 'export function handle() { throw new Error("at run"); }',
  });
  const loader = await loaderOn(
    top.write({ 'gated/SKILL.md': skill('gated', { front: 'gates: {envs: [NOPE]}' }), 'gated/index.js': 'throw 1' })
      .root,
  );
  const { loaded, failed } = await loader.loadHandlers();
  expect([loaded.map(({ id }) => id), failed.map(({ id }) => id)]).toEqual([
    ['common', 'fails', 'named', 'object', 'waits'],
    ['empty', 'syntax', 'throws'],
  ]);
  const results = [];
  for (const line of ['/count a  b', 'tally', '/object', '/common', '/waits'])
    results.push(await loader.dispatch(line));
  expect(results).toEqual([['a  b', 1], ['', 2], 'default', 'common', 'waited']);
  for (const [line, code] of [
    ['/fails', 'handler_failed'],
    ['/cuont', 'handler_not_found'],
    ['/gated', 'skill_unavailable'],
  ])
    await expect(loader.dispatch(line)).rejects.toMatchObject({ code });
});

describe('approval', () => {
  slowTest('a handler from a source runs only once that exact content is approved, on this machine', async () => {
    const registry = gitRegistry(GREETER);
    const p = await synced(registry);
    const refused = { code: 1, error: { code: 'handler_not_approved' } };
    expect(await p.report('run', 'greet')).toMatchObject(refused);
    expect((await p.ok('run', 'greet', '--approve', 'there')).stdout).toBe('Hi there\n');
    expect((await p.ok('run', 'greet', '--loud', '--', '--json')).stdout).toBe('Hi --loud --json\n');
    expect(await p.commit().clone().report('run', 'greet')).toMatchObject(refused);
    registry.commit({ 'skills/a/greet/word.ts': "export const word = 'Bye ';" });
    await p.ok('update');
    expect(await p.report('run', 'greet')).toMatchObject(refused);
    expect(await p.write({ '.skillsrc.lock': null }).report('run', 'greet')).toMatchObject(refused);
  });

  test('the library holds to it too, and so does a user-wide skill', async () => {
    const p = projectOn(gitRegistry(GREETER));
    expect([(await planSync({ cwd: p.root })).changes.length, p.entries()]).toEqual([1, ['.skillsrc']]);
    expect(await sync({ cwd: p.root })).toMatchObject({ ok: true, skills: 1 });
    const loader = await loaderOn(p.path('.claude/skills'));
    await expect(loader.dispatch('/greet')).rejects.toMatchObject({ code: 'handler_not_approved' });
    await loader.approve('greet');
    expect(await loader.dispatch('/greet you')).toBe('Hi you');

    const elsewhere = project();
    await elsewhere.ok('add', '--global', gitRegistry(GREETER).url);
    expect((await elsewhere.report('run', 'greet')).error.code).toBe('handler_not_approved');
  });

  test.skipIf(!hasTmux)('a terminal asks, and Enter alone means no', async () => {
    const p = await synced(gitRegistry(GREETER));
    for (const [key, code] of [
      ['Enter', 1],
      ['y', 0],
    ]) {
      const session = terminal(p, ['run', 'greet', 'you']);
      await session.answer('all your rights', key);
      expect([await session.exitCode(), session.screen().includes('Hi you')]).toEqual([code, code === 0]);
    }
  });
});

describe('hot reload', () => {
  test.each([
    [
      'index.ts',
      "import { word } from '../../lib/word.ts';\nexport const handle = () => word;",
      'lib/word.ts',
      'export const word = "WORD";',
    ],
    [
      'index.js',
      "import { word } from './word.js';\nexport const handle = () => word;",
      'skills/x/word.js',
      'export const word = "WORD";',
    ],
    [
      'index.js',
      "const { word } = require('./word.cjs');\nexports.handle = () => word;",
      'skills/x/word.cjs',
      'exports.word = "WORD";',
    ],
  ])('%s follows its own imports, and keeps its last good version (%#)', async (name, code, imported, template) => {
    const top = new Folder().write({
      'skills/x/SKILL.md': skill('x'),
      [`skills/x/${name}`]: code,
      [imported]: template.replace('WORD', 'one'),
    });
    const loader = await loaderOn(top.path('skills'));
    expect(await loader.dispatch('/x')).toBe('one');
    const events = [];
    const watcher = await loader.watch((event) => events.push(event));
    for (const [content, event, result] of [
      [template.replace('WORD', 'two'), 'handler_reloaded', 'two'],
      ['throw new Error("oops")', 'handler_reload_failed', 'two'],
      [template.replace('WORD', 'three'), 'handler_reloaded', 'three'],
    ]) {
      top.write({ [imported]: content });
      await until(() => events.length > 0, event);
      expect([events.splice(0), await loader.dispatch('/x')]).toMatchObject([
        [{ event, ...(event.includes('failed') && { message: expect.stringContaining('oops') }) }],
        result,
      ]);
    }
    top.write({ [`skills/x/${name}`]: null });
    await until(() =>
      loader.dispatch('/x').then(
        () => false,
        (error) => error.code === 'handler_not_found',
      ),
    );
    await watcher.close();
  });

  test('index --watch keeps the indexes fresh, and sync --watch follows a local registry through a bad config', async () => {
    const p = project(
      { registry: './vendor', agents: ['claude'], skills: '*' },
      { 'vendor/skills/a/one/SKILL.md': skill('one') },
    );
    for (const [command, change, sign] of [
      ['sync', 'vendor/skills/a/two/SKILL.md', '[two]'],
      ['index', '.claude/skills/a/three/SKILL.md', '[three]'],
    ]) {
      const running = p.start([command, '--watch']);
      onCleanUp(() => running.child.kill());
      await until(() => running.soFar().includes('Watching'), running.soFar);
      if (command === 'sync') {
        const config = p.read('.skillsrc');
        p.configure('skills: [');
        await until(() => running.soFar().includes('config_invalid'), running.soFar);
        p.configure(config);
      }
      p.write({ [change]: skill(change.split('/').at(-2)) });
      await until(() => p.read('.claude/skills/a/_INDEX.md').includes(sign), running.soFar);
      running.child.kill('SIGINT');
      await running;
    }
    expect((await p.run('sync', '--watch', '--force')).code).toBe(2);
  });
});

describe('a folder with only a handler', () => {
  const HANDLER = 'export const handle = (args) => "Hi " + args;';

  test('is a skill, unless it only groups skills or holds other code', async () => {
    const folder = new Folder().write({
      'index.ts': HANDLER,
      'greet/index.ts': HANDLER,
      'greet/parts/index.ts': HANDLER,
      'group/index.js': HANDLER,
      'group/inner/SKILL.md': skill('inner'),
      'helpers/index.ts': 'export const sum = 1;',
      'other/inner/index.ts': HANDLER,
    });
    const loader = await loaderOn(folder.root);
    expect((await loader.initialize()).skills.map(({ id, path }) => [id, path])).toEqual([
      ['greet', folder.path('greet/index.ts')],
      ['inner', folder.path('group/inner/SKILL.md')],
    ]);
    expect(await loader.dispatch('/greet Ada')).toBe('Hi Ada');
    expect((await loader.loadSkill('greet')).markdown).toBe('');
    expect(await loader.prompt({ bodies: true })).not.toContain('export');
  });

  test("runs with `skills run`, but needs approval if it is a source's file", async () => {
    const registry = gitRegistry({ ...skills('a/tool'), 'skills/a/tool/scripts/index.js': HANDLER });
    const p = await synced(registry, {}, { '.claude/skills/greet/index.ts': HANDLER });
    expect((await p.ok('run', 'greet', 'Ada')).stdout).toBe('Hi Ada\n');
    p.write({ '.claude/skills/tool/SKILL.md': null });
    expect((await p.report('run', 'scripts')).error.code).toBe('handler_not_approved');
  });
});
