import { expect, test } from 'vitest';
import { Folder } from '../../support/scratch.js';
import { isWindows, project, skill } from '../../support/world.js';

const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const npmPackage = (version, files) => ({ 'package.json': JSON.stringify({ version }), 'index.js': '', ...files });
const dependingOn = (...names) =>
  JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, '*'])) });
const taking = (...sources) => ({ agents: ['claude'], sources });

function wheel(distInfo, version, files) {
  const rows = [...Object.keys(files), '../../../bin/tool', 'gone/.agents/skills/gone/SKILL.md'];
  return {
    ...files,
    [`${distInfo}-${version}.dist-info/METADATA`]: `Metadata-Version: 2.4\nVersion: ${version}\n`,
    [`${distInfo}-${version}.dist-info/RECORD`]: rows.map((path) => `"${path}",sha256=x,1\r\n`).join(''),
  };
}

const UI = npmPackage('1.0.0', {
  'skills/buttons/SKILL.md': skill('buttons'),
  'dist/skills/forms/SKILL.md': skill('forms'),
  'lib/fixtures/sample/SKILL.md': skill('sample'),
});
const webKit = (version) =>
  wheel('Web_Kit', version, {
    'web_kit/__init__.py': '',
    'web_kit/.agents/skills/routes/SKILL.md': skill('routes', { body: `Version ${version}.` }),
    'web_kit/.agents/skills/routes/references/a,b.md': 'Both.',
  });

test.skipIf(isWindows)('one version of a package gives one lock, however it was installed', async () => {
  const config = taking('npm:@acme/ui', 'pypi:web.KIT');
  const hoisted = new Folder().write({
    ...below('node_modules/@acme/ui', UI),
    ...below('.venv/lib/python3.12/site-packages', webKit('2.0')),
    ...below('.venv/lib/python3.9/site-packages', webKit('1.0')),
    '.venv/pyvenv.cfg': 'version_info = 3.12.1\n',
    '.venv/lib/python3.12/site-packages/web_kit/.agents/skills/routes/stray.md': 'No RECORD lists this.',
  });
  const member = project(config, {}, hoisted.path('apps/web'));
  const workspaceRoot = project(config, {
    'apps/web/package.json': dependingOn('@acme/ui'),
    'apps/web/node_modules/@acme/ui': { link: '../../../../node_modules/.pnpm/ui/node_modules/@acme/ui' },
    ...below('node_modules/.pnpm/ui/node_modules/@acme/ui', UI),
    ...below('node_modules/@acme/ui', npmPackage('0.1.0', {})),
  });
  workspaceRoot.env.VIRTUAL_ENV = new Folder().write(below('Lib/site-packages', webKit('2.0'))).root;

  await member.ok('sync');
  await workspaceRoot.ok('sync');

  expect(member.installed()).toEqual(['buttons', 'forms', 'routes']);
  expect(member.files('.claude/skills/routes')).toHaveLength(2);
  expect(workspaceRoot.read('.skillsrc.lock')).toBe(member.read('.skillsrc.lock'));

  workspaceRoot.env.VIRTUAL_ENV = new Folder().write(below('Lib/site-packages', webKit('3.0'))).root;
  expect((await workspaceRoot.ok('sync')).text).toContain('pypi:web-kit went from 2.0 to 3.0');
});

test('a sync follows an upgrade, and a package that is gone removes nothing until the user says so', async () => {
  const app = project(taking('npm:@acme/ui'), below('node_modules/@acme/ui', UI));
  await app.ok('sync');
  app.write(
    below(
      'node_modules/@acme/ui',
      npmPackage('1.1.0', { 'dist/skills/forms/SKILL.md': skill('forms', { body: 'New.' }) }),
    ),
  );

  const locked = await app.run('sync', '--locked');
  expect([locked.code, locked.text]).toEqual([1, expect.stringContaining('locked at 1.0.0, and 1.1.0 is installed')]);
  expect((await app.report('outdated')).outdated).toMatchObject([
    { name: 'npm:@acme/ui', current: '1.0.0', wanted: '1.1.0', skills: ['forms'] },
  ]);
  expect((await app.ok('update', 'npm:@acme/ui')).text).toMatch(/~ forms +1\.0\.0 -> 1\.1\.0/);

  app.write({ node_modules: null });
  const missing = await app.run('sync');
  expect([missing.code, missing.text]).toEqual([3, expect.stringContaining('it is not installed')]);
  expect(app.installed()).toEqual(['buttons', 'forms']);
  await app.ok('remove', 'npm:@acme/ui');
  expect(app.installed()).toEqual([]);
});

test('init and doctor point out packages with skills, and a root SKILL.md leaves the code behind', async () => {
  const tool = npmPackage('1.0.0', {
    'SKILL.md': skill('tool', {
      body:
        'Read [the guide](docs/guide.md), `FAQ.md` and what is in `rules/`.\n' +
        'Run `node cli.js` or $CLAUDE_SKILL_DIR/bin/two.js on `data/x.json` and your `src/app.js`.',
    }),
    'cli.js': "require('./lib/main');",
    ...Object.fromEntries(
      ['bin/two.js', 'data/x.json', 'lib/main.js', 'lib/other.js', 'src/app.js'].map((path) => [path, '1']),
    ),
    'dist/skills/built/SKILL.md': skill('built'),
    '.agents/skills/shared/SKILL.md': skill('shared'),
    'docs/guide.md': 'See [more](../MORE.md) and [the code](../index.js).',
    ...Object.fromEntries(
      ['FAQ.md', 'MORE.md', 'README.md', 'rules/a.txt', 'references/b.md', 'examples/c.js'].map((path) => [path, 'x']),
    ),
  });
  const app = project(undefined, {
    'package.json': dependingOn('tool', 'plain', 'absent'),
    'requirements.txt': 'web_kit>=2\n',
    ...below('node_modules/tool', tool),
    ...below('node_modules/plain', npmPackage('1.0.0', {})),
    ...below('node_modules/indirect', UI),
    ...below('.venv/Lib/site-packages', webKit('2.0')),
  });
  const commandsIn = ({ text }) => text.match(/(?<=skills add )\w+:[\w-]+/g);

  expect(commandsIn(await app.ok('init', '-y', '--agents', 'claude'))).toEqual(['npm:tool', 'pypi:web-kit']);
  expect(app.read('.skillsrc.lock')).not.toMatch(/npm:|pypi:/);

  await app.ok('add', 'npm:tool');
  expect(app.installed()).toEqual(expect.arrayContaining(['tool', 'built', 'shared']));
  const { files } = app.json('.skillsrc.lock').skills.tool;
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining(['FAQ.md', 'MORE.md', 'SKILL.md', 'docs/guide.md', 'references/b.md', 'rules/a.txt']),
  );
  expect(Object.keys(files)).toEqual(expect.arrayContaining(['bin/two.js', 'cli.js', 'data/x.json', 'lib/main.js']));
  expect(Object.keys(files)).toHaveLength(10);
  expect(commandsIn(await app.run('doctor'))).toEqual(['pypi:web-kit']);

  await app.ok('init', '--ci', 'github', '--package', 'https://example.com/skillsrc.tgz');
  expect(app.read('.github/workflows/skills.yml')).toContain('npm install --no-package-lock');
});

test.each([
  ["Plug'n'Play", ['npm:ui'], { '.pnp.cjs': '' }, 'yarn unplug ui'],
  ['a user-wide config', ['npm:ui', '--global'], {}, 'cannot be a user-wide source'],
  ['skills in another place', ['npm:ui'], below('node_modules/ui', npmPackage('1', { 'lib/a/SKILL.md': '' })), 'lib'],
  ['an environment without it', ['pypi:ui'], { '.venv/pyvenv.cfg': '' }, 'not installed in .venv'],
])('add explains %s, and writes nothing', async (_, args, files, explanation) => {
  const app = project(undefined, files);
  const { code, text } = await app.run('add', ...args);
  expect([code > 1, text, app.has('.skillsrc')]).toEqual([true, expect.stringContaining(explanation), false]);
});
