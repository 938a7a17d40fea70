import { mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Folder, scratch } from '../../support/scratch.js';
import { slowTest } from '../../support/slow.js';
import { gitRegistry, isWindows, Project, projectOn, Repo, skills } from '../../support/world.js';

const npm = (...names) => JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, '1'])) });
const VUE = npm('vue');
const CONFIG = { agents: ['claude'], skills: ['react', 'vue'] };

/** A folder source inside the project, so that only detection needs Git. */
const KIT = {
  '.skillsrc': JSON.stringify({ registry: './.kit', ...CONFIG }),
  '.kit/skills/metadata.json': '{}',
  ...Object.fromEntries(
    Object.entries(skills('react/react-hooks', 'vue/vue-pinia')).map(([path, text]) => [`.kit/${path}`, text]),
  ),
  'package.json': npm('react'),
};

function reactProject(files = {}) {
  return new Project().commit({ ...KIT, ...files });
}

async function seesVue(p, ...args) {
  await p.ok('sync', ...args);
  expect(p.installed()).toContain('react-hooks');
  return p.installed().includes('vue-pinia');
}

describe('ignored files', () => {
  test.each([
    ['an ignored file', { '.gitignore': 'web/package.json' }, false],
    ['a nested .gitignore', { 'web/.gitignore': '*' }, false],
    ['a negation', { '.gitignore': 'w*\n!web' }, true],
    ['a nested negation', { '.gitignore': '/*/package.json', 'web/.gitignore': '!package.json' }, true],
  ])('outside Git: %s', async (_, files, expected) => {
    expect(await seesVue(new Project().write({ ...KIT, ...files, 'web/package.json': VUE }))).toBe(expected);
  });

  slowTest('each sync notices a change to what Git ignores or tracks', async () => {
    const p = reactProject().write({ 'web/package.json': VUE });
    const steps = [
      [() => {}, true],
      [() => p.write({ '.git/info/exclude': 'web' }), false],
      [() => p.git('add', '-f', 'web'), true],
      [() => p.git('rm', '-rq', '--cached', 'web'), false],
      [() => p.write({ '.git/info/exclude': '' }), true],
      [() => p.home.write({ '.config/git/ignore': 'web/' }), false],
      [() => p.home.write({ '.gitconfig': '[core]\nexcludesFile = ~/mine\n[include]\npath = more' }), true],
      [() => p.home.write({ mine: 'WEB', more: '[core]\nignoreCase = true' }), false],
      [() => p.write({ '.gitignore': '!/web' }), true],
      [() => p.write({ 'web/.gitignore': '*.json' }), false],
    ];
    for (const [change, expected] of steps) {
      change();
      expect(await seesVue(p), String(change)).toBe(expected);
    }
  });

  test('a project in a subfolder of a linked worktree follows the ignore files above it', async () => {
    const files = Object.fromEntries(Object.entries(KIT).map(([path, text]) => [`apps/shop/${path}`, text]));
    const main = new Repo().commit({ ...files, '.gitignore': '/apps/shop/one', 'apps/.gitignore': 'two' });
    main.write({ '.git/info/exclude': 'three' });
    const worktree = scratch();
    main.git('worktree', 'add', '-q', worktree);
    const p = new Project(`${worktree}/apps/shop`);
    p.write({ 'one/package.json': VUE, 'two/package.json': VUE, 'three/package.json': VUE });
    expect(await seesVue(p)).toBe(false);
    main.write({ '.git/info/exclude': '' });
    expect(await seesVue(p)).toBe(true);
  });

  test('a project that the repository around it ignores altogether stands by itself', async () => {
    const dotfiles = new Repo().commit().write({ '.gitignore': '*' });
    const p = new Project(dotfiles.path('shop')).write({ ...KIT, '.gitignore': 'web', 'web/package.json': VUE });
    expect(await seesVue(p)).toBe(false);
  });

  test.skipIf(isWindows)('without Git, the ignore files still count and a sparse checkout drops nothing', async () => {
    const p = reactProject({ '.gitignore': 'one' });
    p.write({ '.git/info/exclude': 'two', 'one/package.json': VUE, 'two/package.json': VUE });
    p.env = { PATH: new Folder().root };
    expect(await seesVue(p)).toBe(false);
    p.git('sparse-checkout', 'set', '.kit', '.claude');
    expect((await p.ok('sync')).stderr).toContain('Git cannot list the files outside this sparse checkout');
    expect(p.installed()).toContain('vue-pinia');
  });

  test('an empty or ignored app/ folder does not bring its skill', async () => {
    const registry = gitRegistry(skills('nextjs/nextjs-server-actions', 'nextjs/nextjs-caching'));
    const p = projectOn(registry).commit({ 'package.json': npm('next'), '.gitignore': '*.log' });
    mkdirSync(p.path('app/empty'), { recursive: true });
    await p.write({ 'src/app/debug.log': '' }).ok('sync');
    expect(p.installed()).toEqual(['nextjs-caching']);
    await p.write({ 'app/empty/page.tsx': '' }).ok('sync');
    expect(p.installed()).toEqual(['nextjs-caching', 'nextjs-server-actions']);
  });

  test('init does not take an ignored tsconfig.json for TypeScript', async () => {
    const registry = gitRegistry(skills('typescript/types', 'javascript/modules'));
    const p = new Project().commit({ 'package.json': '{}', '.gitignore': 'tsconfig.json', 'tsconfig.json': '{}' });
    await p.ok('init', '--yes', '--agents', 'claude', '--registry', registry.url);
    expect(p.installed()).toEqual(['modules']);
  });
});

describe('every checkout of a commit gives the same lock', () => {
  async function monorepo(files = {}) {
    const registry = gitRegistry(
      skills('vue/vue-pinia', 'svelte/svelte-runes', 'nextjs/nextjs-server-actions', 'nextjs/nextjs-pages-router'),
    );
    const p = projectOn(registry, { gitignore: true }).commit({
      'package.json': npm('react'),
      'apps/admin/package.json': VUE,
      'apps/shop/package.json': npm('next'),
      'apps/shop/app/cart/page.tsx': 'cart',
      'tools/README.md': 'tools',
      ...files,
    });
    p.git('config', 'uploadpack.allowFilter', 'true');
    await p.ok('sync');
    expect(p.installed()).toEqual(['nextjs-server-actions', 'vue-pinia']);
    return p.commit();
  }

  test.each([
    ['a cone', ['tools']],
    ['a sparse index', ['--sparse-index', 'apps/shop']],
    ['patterns that leave out the root manifest and .gitignore', ['--no-cone', '/.skillsrc*', '/tools']],
  ])('a sparse checkout with %s', async (_, args) => {
    const origin = await monorepo({ '.gitignore': 'scratch\n' });
    const p = origin.clone();
    p.git('sparse-checkout', 'set', ...args);
    await p.write({ 'scratch/package.json': npm('svelte') }).ok('sync', '--locked');
    expect(p.installed()).toEqual(origin.installed());
  });

  test.skipIf(isWindows)('a sparse checkout follows a manifest that is a link', async () => {
    const origin = await monorepo({ 'apps/admin/package.json': { link: '../../meta/a.json' }, 'meta/a.json': VUE });
    const p = origin.clone();
    for (const cone of ['tools', 'apps']) {
      p.git('sparse-checkout', 'set', cone);
      expect((await p.ok('sync', '--locked')).stderr).toBe('');
    }
  });

  slowTest('a blobless clone downloads the manifests, and fails without changing anything if it cannot', async () => {
    const origin = await monorepo();
    const p = Object.assign(new Project(), { home: origin.home });
    p.git('clone', '-q', '--filter=blob:none', '--sparse', origin.url, '.');
    const before = p.tree();
    expect(await p.run('sync', '--offline')).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/apps\/admin\/package.json.*has not downloaded[\s\S]*without --offline/),
    });
    p.git('remote', 'set-url', 'origin', `${origin.url}-gone`);
    expect(await p.run('sync')).toMatchObject({ code: 3, stderr: expect.stringContaining('git fetch origin') });
    expect(p.tree()).toEqual(before);

    p.git('remote', 'set-url', 'origin', origin.url);
    await p.ok('sync', '--locked');
    await p.write({ '.claude': null }).ok('sync', '--locked', '--offline');
    expect(p.installed()).toEqual(origin.installed());
  });

  test('a submodule does not count, initialised or not, and nor does a worktree inside the project', async () => {
    const library = new Repo().commit({ 'package.json': VUE });
    const origin = reactProject();
    origin.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.url, 'library');
    library.git('worktree', 'add', '-q', origin.path('feature'));
    expect(await seesVue(origin)).toBe(false);
    expect(await seesVue(origin.write({ feature: null }).commit().clone(), '--locked')).toBe(false);
  });
});
