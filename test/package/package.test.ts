import { execFileSync, spawnSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { Folder } from '../support/scratch.js';
import { REPO } from '../support/shared.js';
import { slowSuite, slowTest } from '../support/slow.js';
import { environment, gitEnvironment, isWindows, project, Repo, start } from '../support/world.js';
import { codeBlocks, deadLinks } from './manual/pages.js';
import { npm, npmSettings } from './npm.js';

async function installAndSync(spec) {
  const p = project(
    { agents: ['claude'], skills: ['typescript'] },
    { 'package.json': '{"private": true, "type": "module"}' },
  );
  await npm(p, 'install', '--save-dev', spec);
  const result = await start('npx', ['--no', 'skills', 'sync'], {
    cwd: p.root,
    env: environment(p.home.root),
    shell: isWindows,
  });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('+ typescript-language') });
  return p;
}

slowSuite('the package, outside the checkout', () => {
  let source;
  let tarball;

  beforeAll(async () => {
    const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: REPO })
      .toString()
      .split('\0');
    const checkout = new Folder(REPO);
    source = new Repo().commit(
      Object.fromEntries(
        listed.filter((name) => name && checkout.has(name)).map((name) => [name, checkout.bytes(name)]),
      ),
    );
    const folder = new Folder();
    const [packed] = JSON.parse(await npm(folder, 'pack', '--json', `git+${source.url}`));
    tarball = { path: folder.path(packed.filename), files: packed.files.map((file) => file.path) };
  }, 300_000);

  test("the tarball holds the built-in registry and no scripts, syncs, and runs the docs' example", async () => {
    expect(tarball.files).toEqual(
      expect.arrayContaining(['dist/registry/skills/metadata.json', 'dist/cli.cjs', '.skillsrc.example']),
    );
    expect(tarball.files.filter((name) => /^(scripts|src|test|skills)\/|\/evals\//.test(name))).toEqual([]);
    const p = await installAndSync(tarball.path);
    const installed = new Folder(p.path('node_modules/skillsrc'));
    expect(installed.files('docs')).toEqual(source.files('docs'));
    expect(deadLinks(installed)).toEqual([]);
    const { packages } = source.json('package-lock.json');
    expect(p.json('node_modules/skillsrc/dist/bundled-libraries.cdx.json').components).toEqual(
      expect.arrayContaining(
        ['commander', 'undici', 'yaml'].map((name) =>
          expect.objectContaining({ name, version: packages[`node_modules/${name}`].version }),
        ),
      ),
    );

    const checkout = new Folder(REPO);
    const compiler = { strict: true, module: 'nodenext', target: 'es2022', types: [], skipLibCheck: false };
    p.write({
      'example.ts': checkout.read('docs/reference/library.md').match(/```ts\n([\s\S]*?)```/)[1],
      'tsconfig.json': JSON.stringify({ compilerOptions: compiler }),
    });
    const node = (...args) => start(process.execPath, args, { cwd: p.root, env: environment(p.home.root) });
    expect(await node(checkout.path('node_modules/typescript/bin/tsc'))).toMatchObject({ code: 0, text: '' });
    expect(await node('example.js')).toMatchObject({ code: 0, stdout: expect.stringContaining('typescript-language') });

    const before = [p.tree({ without: /^node_modules/ }), p.home.tree()];
    const imported = await node(
      '--input-type=module',
      '-e',
      "process.stdout; const hooks = process.listenerCount('exit'); console.log(Object.keys(await import('skillsrc')).filter((name) => !/^default$|exports/.test(name)).join(), process.listenerCount('exit') > hooks)",
    );
    expect([imported.text, p.tree({ without: /^node_modules/ }), p.home.tree()]).toEqual([
      'SkillLoader,SkillsError,match,planSync,sync false\n',
      ...before,
    ]);

    p.write({
      '.claude/skills/hi/SKILL.md': 'Says hi.',
      '.claude/skills/hi/index.ts': 'export const handle = (name: string) => name;',
    }).configure({ agents: ['claude'], skills: ['typescript'], stats: true });
    expect((await node('node_modules/skillsrc/bin/skills.cjs', 'run', 'hi', 'there')).text).toBe('there\n');
    expect(p.home.files().some((name) => name.endsWith('.sqlite'))).toBe(true);
  });

  test.skipIf(isWindows)("a maintainer's whole path needs only the tarball", { timeout: 300_000 }, async () => {
    const tools = new Folder();
    await npm(tools, 'install', '--prefix', tools.root, tarball.path);
    const skills = async (at, ...args) => {
      const command = tools.path('node_modules/.bin/skillsrc');
      return start(command, args, { cwd: at.root, env: gitEnvironment(at.home.root) });
    };
    const succeeds = async (at, ...args) => {
      const { code, text } = await skills(at, ...args);
      expect(code, text).toBe(0);
      return text;
    };
    const top = new Repo();
    await succeeds(top, 'new', '--registry', 'team');
    const registry = new Repo(top.path('team'));
    const writeSkill = async (name, description) => {
      await succeeds(registry, 'new', `backend/${name}`, '--description', description);
      expect(await skills(registry, 'validate', '--strict')).toMatchObject({
        code: 1,
        text: expect.stringContaining('[placeholder]'),
      });
      const file = `skills/backend/${name}/SKILL.md`;
      registry.write({
        [file]: registry.read(file).replace(/<!--[\s\S]*-->/, 'A rule.'),
        [`skills/backend/${name}/evals/evals.json`]: JSON.stringify({ evals: [{ prompt: description }] }),
      });
      await succeeds(registry, 'validate', '--strict', '--fix');
    };
    await writeSkill('api-errors', 'Shape errors: use when an endpoint fails.');
    expect(await succeeds(registry, 'match', '--prompt', 'my endpoint fails')).toContain('api-errors');
    expect(await succeeds(registry, 'show', 'api-errors')).toContain('A rule.');
    await succeeds(registry, 'index', '--registry', '--marketplace');
    expect(await succeeds(registry.commit(), 'release')).toContain('first release -> backend-v1.0.0');

    // The job's steps run in a clone, on a runner that has nothing but Node and npm.
    const runner = new Repo();
    runner.git('clone', '-q', registry.url, '.');
    const workflow = '.github/workflows/registry.yml';
    const steps = parse(runner.read(workflow)).jobs.validate.steps.flatMap(({ run }) => run ?? []);
    const env = { ...gitEnvironment(runner.home.root), ...npmSettings() };
    expect(await start('bash', ['-ec', steps.join('')], { cwd: runner.root, env })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2 skills: 0 errors, 0 warnings.'),
    });
    if (spawnSync('actionlint', ['-version']).status === 0)
      expect(await start('actionlint', [workflow], { cwd: runner.root })).toMatchObject({ code: 0 });

    const p = project({ registry: registry.url, agents: ['claude'], skills: { backend: { ref: 'backend-v1.0.0' } } });
    await succeeds(p, 'sync');
    await writeSkill('retries', 'Retry failed calls with a backoff.');
    expect(await succeeds(registry.commit(), 'release')).toContain('backend-v1.0.0 -> backend-v1.1.0');
    await succeeds(p, 'update');
    expect([p.installed(), p.json('.skillsrc').skills.backend.ref]).toEqual([
      ['api-errors', 'retries'],
      'backend-v1.1.0',
    ]);
    expect(registry.read('skills/backend/CHANGELOG.md')).toMatch(/## 1\.1\.0 .*\n\n- Added `retries`/);
    expect(registry.json('.claude-plugin/marketplace.json').plugins[0]).toMatchObject({
      name: 'backend',
      version: '1.1.0',
    });
  });

  // The README's second line, `npm test`, is what is running now.
  slowTest.skipIf(isWindows)(
    "the README's commands work, on a fresh clone and from a git+file URL",
    { timeout: 600_000 },
    async () => {
      const [tryIt, useIt] = codeBlocks(source.read('README.md'), 'sh');
      const [pack] = codeBlocks(source.read('docs/getting-started.md'), 'sh');
      const shell = (p, script) =>
        start('bash', ['-ec', script], {
          cwd: p.root,
          env: { ...environment(p.home.root), ...npmSettings(), TMPDIR: p.home.root },
        });
      const clone = project();
      clone.git('clone', '-q', source.root, '.');
      expect(await shell(clone, tryIt.split('\n')[0])).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('SKILLS_INDEX_START'),
      });
      expect(await shell(clone, pack)).toMatchObject({ code: 0 });
      expect(clone.home.has(`skillsrc-${source.json('package.json').version}.tgz`)).toBe(true);

      const p = project(undefined, { 'package.json': '{"private": true}', 'tsconfig.json': '{}' });
      expect(
        await shell(p, useIt.replace('/path/to/skillsrc', source.root).replaceAll('npx ', 'npx --no ')),
      ).toMatchObject({ code: 0, stdout: expect.stringContaining('Up to date') });
      expect([
        p.installed('.agents/skills').includes('typescript-language'),
        p.has('node_modules/.bin/skillsrc'),
      ]).toEqual([true, true]);
    },
  );
});
