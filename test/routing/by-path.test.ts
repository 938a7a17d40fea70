import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isInScope, readingsOf } from '../../src/model/file-scope.js';
import { frameworkOf, workspacesUsing } from '../../src/project/detect/workspaces.js';
import { match } from '../support/library.js';
import { categoriesFor, routerRows } from '../support/links.js';
import { namedByHook } from '../support/quality.js';
import { hasShared, sharedRegistry } from '../support/shared.js';
import { gitRegistry, project, projectOn, skill, synced, triggers } from '../support/world.js';

const manifest = (...names) => JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, '*'])) });
const MONOREPO = {
  'package.json': JSON.stringify({ workspaces: ['apps/*'], devDependencies: { typescript: '*' } }),
  'apps/web/package.json': manifest('next', 'react'),
  'apps/web/app/page.tsx': '',
  'apps/mobile/package.json': manifest('expo', 'react-native', 'react'),
  'apps/api/package.json': manifest('@nestjs/core'),
};
const names = async (p, ...args) => (await p.report('match', ...args)).matches.map(({ name }) => name).sort();
const withGlobs = (id, ...files) => ({
  [`skills/${id}/SKILL.md`]: skill(id.split('/')[1], { front: triggers({ files }) }),
});
const registry = () =>
  gitRegistry({
    ...withGlobs('nextjs/pages', 'app/**/page.tsx'),
    ...withGlobs('nextjs/layouts', 'layout.tsx'),
    ...withGlobs('nestjs/services', '*.service.ts'),
    ...withGlobs('nestjs/modules', '*.module.ts'),
  });

describe('a monorepo', () => {
  test("routes a framework's category to its workspaces, where its globs start, and follows a new workspace", async () => {
    const p = await synced(registry(), {}, MONOREPO);
    expect(routerRows(p)).toEqual([
      ['`apps/api/**`', 'nestjs'],
      ['`apps/web/**`', 'nextjs'],
    ]);
    const files = [
      'apps/web/app/shop/page.tsx',
      'apps/mobile/app/shop/page.tsx',
      'apps/web/a.service.ts',
      'apps/api/a.service.ts',
    ];
    expect(await Promise.all(files.map((file) => names(p, file)))).toEqual([['pages'], [], [], ['services']]);

    await p.write({ 'apps/admin/package.json': manifest('next') }).ok('sync');
    expect(await names(p, 'apps/admin/app/page.tsx')).toEqual(['pages']);
  });

  test('finds a declared workspace whose name is that of a build folder, or looks like a glob', async () => {
    const apps = {
      'apps/build/package.json': manifest('next'),
      'apps/[tenant]/package.json': manifest('next'),
      'apps/mobile/dist/package.json': manifest('next'),
    };
    const p = await synced(registry(), {}, { ...MONOREPO, ...apps });
    const folders = ['apps/build', 'apps/[tenant]', 'apps/t', 'apps/mobile/dist'];
    const matched = await Promise.all(folders.map((folder) => names(p, `${folder}/app/page.tsx`)));
    expect(matched).toEqual([['pages'], ['pages'], [], []]);
  });

  test('`files` replaces the workspaces, and `detect: false` switches them off', async () => {
    const byHand = await synced(registry(), { skills: { nextjs: { files: 'apps/mobile' } } }, MONOREPO);
    expect([await names(byHand, 'apps/mobile/app/page.tsx'), await names(byHand, 'apps/web/app/page.tsx')]).toEqual([
      ['pages'],
      [],
    ]);
    expect(await names(await synced(registry(), { detect: false }, MONOREPO), 'apps/mobile/layout.tsx')).toEqual([
      'layouts',
    ]);
  });

  test("an earlier release's lock, which has no workspaces, passes --locked with a warning", async () => {
    const p = await synced(registry(), { detect: false }, MONOREPO);
    const lock = p.read('.skillsrc.lock');
    const { code, notices } = await p.configure({ ...p.json('.skillsrc'), detect: true }).report('sync', '--locked');
    expect([code, p.read('.skillsrc.lock')]).toEqual([0, lock]);
    expect(notices).toMatchObject([{ code: 'lock_predates_upgrade', message: expect.stringContaining('workspaces') }]);
  });

  test.skipIf(!hasShared)(
    "gives each app's files only its own frameworks, and match agrees with the router for any path",
    async () => {
      const skills = ['typescript', 'react', 'nextjs', 'react-native', 'nestjs', 'database', 'common'];
      const p = await synced(
        sharedRegistry(),
        { skills },
        { ...MONOREPO, 'apps/api/package.json': manifest('@nestjs/core', 'pg', 'redis') },
      );
      const matched = async (path) => {
        const direct = (await match({ cwd: p.root, files: [path] })).filter(({ kind }) => kind === 'direct');
        return [...new Set(direct.map(({ category }) => category))].sort();
      };
      const frameworksOf = async (path) => (await matched(path)).filter((name) => /react|js$/.test(name));
      expect(await frameworksOf('apps/web/app/page.tsx')).toEqual(['nextjs', 'react']);
      expect(await frameworksOf('apps/mobile/app/components/HomeScreen.tsx')).toEqual(['react', 'react-native']);
      expect(await frameworksOf('apps/api/src/app.module.ts')).toEqual(['nestjs']);

      const paths = fc.tuple(
        fc.constantFrom('', 'apps/web/', 'apps/mobile/', 'apps/api/', 'packages/ui/', 'apps/webby/'),
        fc.constantFrom('', 'src/', 'app/', 'src/features/', 'migrations/', 'tests/'),
        fc.constantFrom(
          'page.tsx',
          'a.service.ts',
          'a.entity.ts',
          'package.json',
          'tsconfig.json',
          'a.css',
          'a.sql',
          'a.test.ts',
        ),
      );
      const agrees = fc.asyncProperty(paths, async (parts) => {
        expect(categoriesFor(p, parts.join(''))).toEqual(expect.arrayContaining(await matched(parts.join(''))));
      });
      await fc.assert(agrees, { seed: 16, numRuns: 200 });
    },
  );
});

describe('`files` and `about` on a source', () => {
  const subjects = ['navigation', 'notifications', 'camera', 'updates'];
  const kit = (names) => Object.fromEntries(names.map((name) => [`expo/skills/${name}/SKILL.md`, skill(name)]));
  const setUp = async (names, ...entries) => {
    const sources = entries.map((entry) => ({ from: './expo', ...entry }));
    const p = project({ agents: ['claude'], sources }, { ...kit(names), 'apps/mobile/a.ts': '', 'apps/web/a.ts': '' });
    await p.ok('sync');
    return p;
  };

  test('limit its skills in the router, the index, match and the hook', async () => {
    const p = await setUp(subjects, { files: ['./apps/mobile/', '!apps/mobile/vendor'], about: 'Expo | <b>apps</b>' });
    expect(routerRows(p)).toEqual([['`apps/mobile/**` `!apps/mobile/vendor`: Expo \\| &lt;b>apps&lt;/b>', 'expo']]);
    expect(p.read('.claude/skills/expo/_INDEX.md')).toContain('only for `apps/mobile/**` `!apps/mobile/vendor`.');
    const asking = (...files) => names(p, ...files, '-p', 'set up the camera');
    expect([
      await asking(),
      await asking('apps/mobile/a.ts'),
      await asking('apps/web/a.ts'),
      await asking('apps/mobile/vendor/a.ts'),
    ]).toEqual([['camera'], ['camera'], [], []]);
    expect(await names(p, 'apps/mobile/a.ts')).toEqual([]);
    const from = (folder) => namedByHook(p, { prompt: 'set up the camera', cwd: p.path(folder) });
    expect([await from('apps/mobile'), await from('apps/web'), await from('apps')]).toEqual([
      ['camera'],
      [],
      ['camera'],
    ]);
  });

  test('trigger a few skills that have no triggers, and add up where a skill is asked for twice', async () => {
    const p = await setUp(['camera'], { files: ['apps/mobile/**'] }, { files: ['*.native.ts'] });
    const editing = (file_path) => namedByHook(p, { tool_input: { file_path } });
    expect([
      await editing('apps/mobile/a.ts'),
      await editing('lib/a.native.ts'),
      await editing('apps/web/a.ts'),
    ]).toEqual([['camera'], ['camera'], []]);
  });

  test('a leading slash ties a name to the root', async () => {
    const p = await setUp(['camera'], { files: ['/apps', './docs'] });
    expect([await names(p, 'apps/a.ts'), await names(p, 'lib/apps/a.ts')]).toEqual([['camera'], []]);
    expect(await namedByHook(p, { prompt: 'set up the camera', cwd: p.path('apps/web') })).toEqual(['camera']);
    expect((await p.report('doctor')).warnings).toMatchObject([{ message: expect.stringContaining('no docs') }]);
  });

  test('slips of the pen get a message that leads to the fix', async () => {
    const p = project({}, kit(['camera']));
    const syncWith = (text) => p.write({ '.skillsrc': `agents: [claude]\nsources:\n${text}\n` }).report('sync');
    const { error } = await syncWith('  - from: ./expo\n    files: *.tf');
    expect(error.message).toBe('.skillsrc:4: text that starts with "*" needs quotes');
    const { notices } = await syncWith('  - {from: ./expo, about: Photos, videos and sound, globs: a/}\nabout: us');
    expect(notices.map(({ message, hint }) => hint ?? message)).toEqual([
      'indent it below one.',
      'between braces, a text with a comma needs quotes.',
      'did you mean "files"?',
    ]);
  });

  test('a path that leaves the project is refused, and doctor names a folder that is not there', async () => {
    const refused = await projectOn(registry(), { skills: { nextjs: { files: ['../web/**'] } } }).report('sync');
    expect(refused.error).toMatchObject({ code: 'config_invalid', message: expect.stringContaining('leads out of') });
    const p = await setUp(subjects, { files: ['apps/moblie/**', 'apps/web/**', '*.tsx'] });
    expect((await p.report('doctor')).warnings).toMatchObject([
      { code: 'files_unmatched', message: expect.stringContaining('no apps/moblie') },
    ]);
  });
});

test.each([
  ['a list', 'paths: ["infra/**/*.tf", "!infra/old/**"]', ['alpha'], []],
  ['one string', 'paths: "infra/**/*.{tf,hcl}, docs/**"', ['alpha'], ['alpha']],
  ['a whole extension', 'paths:\n  - "**/*.tf"', ['alpha'], ['alpha']],
  ['a plain folder', 'paths: infra/net', ['alpha'], []],
  ['a folder at any depth', 'paths: [infra, "!old"]', ['alpha'], []],
  ['a folder with its slash', 'paths: infra/', ['alpha'], ['alpha']],
  ['a glob that we refuse', 'paths: ["*a*b*c*d*e*f*.tf"]', [], []],
])("Claude Code's `paths` is a file trigger: %s", async (_, front, current, old) => {
  const p = await synced(
    gitRegistry({ 'skills/ops/alpha/SKILL.md': skill('alpha', { front }), 'skills/ops/beta/SKILL.md': skill('beta') }),
  );
  expect([await names(p, 'infra/net/main.tf'), await names(p, 'infra/old/main.tf')]).toEqual([current, old]);
  if (current.length > 0) expect(categoriesFor(p, 'infra/net/main.tf')).toEqual(['ops']);
  // The other skill has no glob, so a task must still lead to the category.
  expect(routerRows(p)).toContainEqual(['alpha, beta', 'ops']);
});

test.each([
  ['one app at the root', { '': ['next'] }, undefined],
  ['no app', { a: ['express'] }, undefined],
  ['two apps', { '': [], a: ['next'], b: ['expo'], c: ['next'] }, ['a/**', 'c/**']],
  ['another framework inside the app', { '': ['next'], api: ['@nestjs/core'], lib: ['zod'] }, ['**', '!api/**']],
  ['a hoisted dependency', { '': ['next'], web: ['next'] }, ['**', 'web/**']],
  ['nesting', { a: ['next'], 'a/b': ['vue'], 'a/b/c': ['next'], 'a/b/d': ['vue'] }, ['a/**', '!a/b/**', 'a/b/c/**']],
])('the workspaces of Next.js, with %s', (_, workspaces, expected) => {
  const manifests = Object.entries(workspaces).map(([folder, packages]) => ({
    path: `${folder && `${folder}/`}package.json`,
    ecosystem: 'npm',
    packages,
  }));
  const using = (...unreadable) =>
    workspacesUsing(frameworkOf('nextjs'), { manifests, unreadableEcosystems: new Set(unreadable) });
  expect([using(), using('npm')]).toEqual([expected, undefined]);
});

test.each([
  [['apps/web/**'], 'apps/web/app/a.ts', true, 'app/a.ts'],
  [['apps/web/**'], 'apps/webby/a.ts', false, undefined],
  [['apps/*'], 'apps/web/app/a.ts', true, 'app/a.ts'],
  [['apps/web/**/*.ts'], 'apps/web/app/a.ts', true, 'app/a.ts'],
  [['apps/(shop)/**'], 'apps/(shop)/a.ts', true, 'a.ts'],
  [['**', '!api/**'], 'api/a.ts', false, undefined],
  [['*.sql'], 'db/1.sql', true, undefined],
])('the scope %j and the path %s', (scope, path, isIn, fromFolder) => {
  expect([isInScope(scope, path), readingsOf(path, scope)[1]]).toEqual([isIn, fromFolder]);
});
