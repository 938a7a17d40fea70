import { describe, expect, test } from 'vitest';
import { Folder } from '../../support/scratch.js';
import { hasShared, sharedRegistry } from '../../support/shared.js';
import { slowTest } from '../../support/slow.js';
import { hasTmux, terminal } from '../../support/terminal.js';
import { gitRegistry, project, projectOn, Repo, skill, skills, synced } from '../../support/world.js';

const npm = (...names) => JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, '1'])) });
const pubspec = (...names) =>
  `name: app\ndependencies:\n  flutter:\n    sdk: flutter\n${names.map((name) => `  ${name}: ^1.0.0\n`).join('')}`;
const NATIVE = {
  'android/app/build.gradle': "apply plugin: 'com.android.application'",
  'ios/Podfile': 'platform :ios',
};
const FLUTTER_OUT = [
  'auto-route-navigation',
  'bloc-state-management',
  'getx-navigation',
  'getx-state-management',
  'retrofit-networking',
].map((name) => `flutter-${name}`);

describe.skipIf(!hasShared)('init --yes on the standard registry', () => {
  test.each([
    [
      'Flutter',
      { 'pubspec.yaml': pubspec('flutter_riverpod', 'go_router', 'get_it'), ...NATIVE },
      'dart flutter',
      FLUTTER_OUT,
    ],
    ['React', { 'package.json': npm('react') }, 'javascript react', ['react-state-management']],
    [
      'React Native',
      { 'package.json': npm('react', 'react-native', 'zustand'), 'tsconfig.json': '{}', ...NATIVE },
      'react react-native typescript',
      ['react-native-navigation', 'react-native-navigation-v6'],
    ],
    [
      'Next.js',
      { 'package.json': npm('next', 'react', 'typescript', 'jotai'), 'src/app/page.tsx': '' },
      'nextjs react typescript',
      ['nextjs-i18n', 'nextjs-pages-router'],
    ],
    ['Vue', { 'package.json': npm('vue', 'typescript'), 'docs/package.json': npm('react') }, 'typescript', []],
    ['Svelte', { 'package.json': npm('svelte') }, 'javascript', []],
    ['Angular', { 'package.json': npm('@angular/core', 'typescript') }, 'angular typescript', []],
    [
      'NestJS',
      { 'package.json': npm('@nestjs/core', 'typescript', 'typeorm', 'pg') },
      'database nestjs typescript',
      ['database-mongodb', 'database-redis', 'nestjs-bullmq', 'nestjs-caching'],
    ],
    [
      'Go',
      {
        'go.mod':
          'module x\nrequire (\n\tgithub.com/jackc/pgx/v5 v5.5.0\n\tgo.mongodb.org/mongo-driver v1.0.0 // indirect\n)\nrequire github.com/redis/go-redis/v9 v9.0.0\n',
      },
      'database golang',
      ['database-mongodb'],
    ],
    [
      'Python',
      {
        'pyproject.toml':
          '[project]\ndependencies = ["Psycopg2_Binary>=2"]\n[tool.poetry.group.dev.dependencies]\nredis = "*"\n',
        'requirements/dev.txt': '-r base.txt\n# pymongo\n',
      },
      'database python',
      ['database-mongodb'],
    ],
    [
      'Spring Boot',
      {
        'pom.xml':
          '<project><parent><groupId>org.springframework.boot</groupId><artifactId>p</artifactId></parent><!-- <dependency><groupId>org.postgresql</groupId></dependency> --></project>',
      },
      'java spring-boot',
      [],
    ],
    [
      'Android',
      {
        'app/build.gradle.kts':
          'plugins { id("com.android.application"); kotlin("android") }\n// implementation("androidx.room:room:1")\ndependencies { implementation("com.squareup.retrofit2:retrofit:2.9") }',
        'gradle/libs.versions.toml': '[libraries]\nui = { group = "androidx.compose.ui", name = "ui" }\n',
      },
      'android kotlin',
      ['android-di', 'android-persistence'],
    ],
    [
      'iOS with pods',
      { Podfile: "platform :ios, '17'\npod 'Alamofire'\n", Gemfile: "gem 'cocoapods'" },
      'ios swift',
      [],
    ],
    [
      'iOS with packages',
      {
        'Package.swift':
          'platforms: [.iOS(.v17)], dependencies: [.package(url: "https://example.com/a/Kit.git", from: "1.0.0")]',
      },
      'ios swift',
      [],
    ],
    [
      'Laravel',
      { 'composer.json': '{"require": {"laravel/framework": "^11"}}' },
      'laravel php',
      ['laravel-background-processing'],
    ],
    [
      'Rust and Ruby',
      { 'Cargo.toml': '[dependencies]\nredis = "0.2"\n', 'web/Gemfile': "gem 'pg'\n" },
      'database',
      ['database-mongodb'],
    ],
    [
      'a monorepo',
      {
        'package.json': '{"workspaces": ["apps/*", "src/deep/er/and/*"], "devDependencies": {"typescript": "5"}}',
        '.gitignore': '/scratch/\n',
        'scratch/go.mod': 'module x',
        'apps/web/package.json': npm('next', 'react', 'next-intl'),
        'apps/web/pages/index.tsx': '',
        'src/deep/er/and/api/package.json': npm('@nestjs/core', 'bullmq', 'mongoose'),
        'apps/mobile/pubspec.yaml': pubspec('hooks_riverpod', 'go_router'),
        'node_modules/x/package.json': npm('@angular/core'),
      },
      'dart database flutter nestjs nextjs react typescript',
      [
        'database-postgresql',
        ...FLUTTER_OUT,
        'nestjs-caching',
        'nextjs-server-actions',
        'nextjs-server-components',
        'react-state-management',
      ],
    ],
  ])('%s', async (_, files, categories, leftOut) => {
    const report = await project(undefined, files).report('init', '--yes', '--registry', sharedRegistry());
    expect([report.code, report.categories.map(({ name }) => name)]).toEqual([
      0,
      ['common', ...categories.split(' ')].sort(),
    ]);
    expect(report.leftOut.map(({ name }) => name)).toEqual(leftOut);
  });

  test('a Vue project gets no React skill even when react is listed', async () => {
    const p = projectOn(sharedRegistry(), { skills: ['react', 'dart'] }, { 'package.json': npm('vue') });
    expect((await p.ok('sync')).stdout).toMatch(
      /Left out react-component-patterns.*and 5 more: package.json has vue, and no react/,
    );
    expect(p.installed().filter((name) => !name.startsWith('dart'))).toEqual([]);
  });
});

describe('dependency rules', () => {
  const flutter = () => gitRegistry(skills('flutter/flutter-riverpod-state-management', 'flutter/flutter-widgets'));

  test('a skill arrives with its library, and list --available gives the reason until then', async () => {
    const p = await synced(flutter(), {}, { 'pubspec.yaml': pubspec() });
    expect((await p.report('list', '--available')).skills.map(({ reason }) => reason)).toEqual([
      'no riverpod in pubspec.yaml',
      undefined,
    ]);
    await p.ok('sync');
    p.write({ 'packages/state/pubspec.yaml': pubspec('riverpod') });
    expect((await p.ok('sync')).stdout).toContain('+ flutter-riverpod-state-management');
  });

  test.each([
    ['its category', (url) => ({ registry: url, skills: ['flutter'] }), () => ['flutter/riverpod-state-management']],
    ['every category', (url) => ({ registry: url, skills: '*' }), () => ['flutter-riverpod-state-management']],
    ['its source', (url) => ({ sources: [url] }), (url) => [url, '--skill', 'flutter-riverpod-state-management']],
  ])('add takes a skill that its rule leaves out, where the config has %s already', async (_, configOf, argsOf) => {
    const rules = { dependency_rules: { 'flutter/riverpod-state-management': { pub: ['riverpod'] } } };
    const { url } = flutter().commit({ 'skills/metadata.json': JSON.stringify(rules) });
    const p = project({ agents: ['claude'], ...configOf(url) }, { 'pubspec.yaml': pubspec() });
    await p.ok('sync');
    expect(p.installed()).toEqual(['flutter-widgets']);
    await p.ok('add', ...argsOf(url));
    await p.ok('sync', '--check');
    expect(p.installed()).toEqual(['flutter-riverpod-state-management', 'flutter-widgets']);
  });

  test.each([
    ['no manifest of that ecosystem', {}, { 'package.json': '{}' }],
    ['detect: false', { detect: false }, { 'pubspec.yaml': pubspec() }],
    [
      'its name under include',
      { skills: { flutter: { include: ['widgets', 'riverpod-state-management'] } } },
      { 'pubspec.yaml': pubspec() },
    ],
  ])('no rule applies with %s', async (_, config, files) => {
    expect((await synced(flutter(), config, files)).installed()).toHaveLength(2);
  });

  test.each([
    ['pubspec.yaml', 'a: [b'],
    ['package.json', '{'],
    ['pom.xml', '<project>'],
    ['Cargo.toml', '[['],
  ])('a broken %s is a warning', async (name, text) => {
    const p = projectOn(flutter(), {}, { [name]: text });
    expect([(await p.ok('sync')).stderr, p.installed().length]).toEqual([
      expect.stringContaining(`warning: ${name} cannot be read`),
      2,
    ]);
  });

  test('a registry states its own rules, and no rule for a library leaves out a security skill', async () => {
    const rules = {
      'a/one': { npm: ['left-*'] },
      'a/two': { npm: ['right'] },
      'a/a-security': { npm: ['right'] },
      b: { npm: ['b'], rivals: ['left-pad'] },
    };
    const registry = gitRegistry({
      ...skills('a/one', 'a/two', 'a/a-security', 'b/four'),
      'skills/a/three/SKILL.md': skill('three', { front: 'metadata: {needs: {npm: right}}' }),
      'skills/metadata.json': JSON.stringify({ dependency_rules: rules }),
    });
    expect((await synced(registry, {}, { 'package.json': npm('left-pad') })).installed()).toEqual([
      'a-security',
      'one',
    ]);
  });
});

describe('init', () => {
  test('it writes a commented config with evidence and release tags, syncs, and never overwrites it', async () => {
    const metadata = JSON.stringify({ categories: { react: { version: '1.2.0', tag_prefix: 'r' } } });
    const registry = gitRegistry(
      { ...skills('react/hooks', 'common/review', 'vue/pinia'), 'skills/metadata.json': metadata },
      'r1.2.0',
    );
    const p = project(undefined, { 'package.json': npm('react'), '.cursor/x': '' });
    expect((await p.ok('init', '--dry-run', '--registry', registry.url)).stdout).toContain('Would write');
    expect(p.has('.skillsrc')).toBe(false);
    const { stdout } = await p.ok('init', '--yes', '--registry', registry.url);
    expect(stdout).toMatch(/react: package.json, at r1.2.0[\s\S]*npm install --save-dev/);
    const config = p.read('.skillsrc');
    expect(config).toMatch(
      /agents: \[cursor\][\s\S]*skills:\n {2}common: # any project\n {2}react: # package.json\n {4}ref: r1.2.0\n[\s\S]*budget: 2000/,
    );
    expect(p.installed('.cursor/skills')).toEqual(['hooks', 'review']);
    expect([await p.report('init', '--yes'), p.read('.skillsrc')]).toMatchObject([
      { code: 2, error: { code: 'config_exists' } },
      config,
    ]);
  });

  test('it warns of a broken manifest, and of settings that no chosen agent can take', async () => {
    const p = project(undefined, { 'package.json': 'not json' });
    expect((await p.ok('init', '--yes')).stderr).toContain('package.json cannot be read');
    p.append('.skillsrc', 'hooks: true\n');
    expect((await p.ok('sync')).stderr).toContain('`hooks` has no effect');
  });

  test('bad flags and an unreachable registry write nothing', async () => {
    const p = project();
    for (const [code, ...args] of [
      [2, '--agents', 'cluade'],
      [3, '--registry', './nope'],
      [2, '--ci', 'x'],
      [2, '--package', 'x'],
      [2, '--registry', 'a/b@main'],
      [2, '--ci', 'github'],
      [2, '--strict'],
    ]) {
      expect([(await p.run('init', ...args)).code, p.entries()]).toEqual([code, []]);
    }
    await p.ok(
      'init',
      '--agents',
      'Claude-Code,kiro',
      '--ci',
      'gitlab',
      '--package',
      'https://example.com/skillsrc.tgz',
    );
    expect([p.installed('.kiro/skills').length > 0, p.has('.gitlab/skills.yml')]).toEqual([true, true]);
  });

  test("it imports the other installer's lock, and takes up the copies and links that it left", async () => {
    const source = new Repo().commit({ 'skills/short/SKILL.md': skill('acme-short'), ...skills('plain', 'unwanted') });
    const entry = { source: source.url, sourceType: 'git' };
    const lock = {
      version: 1,
      skills: {
        'acme-short': entry,
        plain: { ...entry, skillPath: 'skills/plain/SKILL.md' },
        gone: entry,
        lost: { source: new Folder().path('x'), sourceType: 'local' },
      },
    };
    const p = project(undefined, {
      'skills-lock.json': JSON.stringify(lock),
      '.agents/skills/plain/SKILL.md': skill('plain'),
      '.claude/skills/plain': { link: '../../.agents/skills/plain' },
    });
    const { stdout, stderr } = await p.ok('init', '--yes');
    expect(stderr.match(/warning: skills-lock.json/g)).toHaveLength(2);
    expect(stdout).toContain('Imported short, plain of');
    expect(p.read('.skillsrc')).toContain(
      `sources:\n  - from: ${source.url}\n    include: [short, plain]\n    rename:\n      short: acme-short\n`,
    );
    expect(p.installed('.agents/skills').filter((name) => !name.startsWith('common'))).toEqual(['acme-short', 'plain']);
  });

  test("one sync is enough after the copy that the other installer's link leads to is deleted", async () => {
    const source = new Repo().commit(skills('plain'));
    const p = project(undefined, {
      'skills-lock.json': JSON.stringify({ version: 1, skills: { plain: { source: source.url, sourceType: 'git' } } }),
      '.agents/skills/plain/SKILL.md': skill('plain', { body: 'Changed.' }),
      '.claude/skills/plain': { link: '../../.agents/skills/plain' },
    });
    expect((await p.run('init', '--yes', '--agents', 'claude,codex')).code).toBe(1);
    await p.write({ '.agents/skills/plain': null }).ok('sync');
    await p.ok('sync', '--check');
  });
});

describe.skipIf(!hasTmux)('on a terminal', () => {
  const files = { 'package.json': npm('react', 'typescript'), 'CLAUDE.md': '' };

  test('the proposals show their evidence, and can be changed', async () => {
    const p = project(undefined, { ...files, 'skills-lock.json': '{"skills": {"x": {"source": "./x"}}}' });
    const session = terminal(p, ['init']);
    await session.answer('Which agents', 'Down', 'Space', 'Enter');
    await session.waitFor('react (package.json)');
    await session.answer('Which categories', 'Space', 'Enter');
    await session.answer('Import the 1 skill', 'n');
    expect(await session.exitCode()).toBe(0);
    expect(p.read('.skillsrc')).toMatch(/agents: \[claude, cursor\][\s\S]*skills:\n {2}react: .*\n {2}typescript: /);
    expect(session.screen('-e')).toContain('\x1b[32m+');
  });

  test.each(['C-c', 'Escape'])('cancelling half-way with %s writes nothing', async (key) => {
    const p = project(undefined, files);
    const before = p.tree();
    const session = terminal(p, ['init']);
    await session.answer('Which agents', 'Enter');
    await session.answer('Which categories', key);
    expect([await session.exitCode(), p.tree()]).toEqual([1, before]);
  });

  test('under CI nothing is asked, and NO_COLOR leaves out colour', async () => {
    for (const [env, ...args] of [[{ CI: 'true' }], [{ NO_COLOR: '1' }, '--yes']]) {
      const session = terminal(Object.assign(project(undefined, files), { env }), ['init', ...args]);
      expect([await session.exitCode(), session.screen('-e').includes('\x1b[3')]).toEqual([0, false]);
    }
  });
});

describe('init --yes on the built-in registry', () => {
  const pom = (group, artifact) =>
    `<project><dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId></dependency></project>`;
  const STORES = ['database-mongodb', 'database-postgresql', 'database-redis'];

  slowTest.each([
    ['pom.xml', pom('org.postgresql', 'postgresql'), 'postgresql'],
    ['package.json', npm('@vercel/postgres'), 'postgresql'],
    ['Cargo.toml', '[dependencies]\nsqlx = { version = "0.8", features = ["postgres"] }\n', 'postgresql'],
    ['Gemfile', "gem 'mongoid'\n", 'mongodb'],
    ['composer.json', '{"require": {"predis/predis": "2"}}', 'redis'],
    ['pubspec.yaml', pubspec('postgres'), 'postgresql'],
    ['Package.swift', '.package(url: "https://example.com/RediStack.git", from: "1.0.0")', 'redis'],
    ['requirements.txt', 'django-redis\n', 'redis'],
    ['go.mod', 'module a\nrequire go.mongodb.org/mongo-driver v1.0.0\n', 'mongodb'],
  ])('%s gets the skill of its own database only', async (manifest, text, database) => {
    const p = project(undefined, { [manifest]: text });
    await p.ok('init', '--yes', '--agents', 'claude');
    const { skills: listed } = await p.report('list');
    expect(listed.map(({ name }) => name).filter((name) => STORES.includes(name))).toEqual([`database-${database}`]);
  });

  test('it proposes the categories of each stack, and names the stacks that have none', async () => {
    const p = project(undefined, {
      'api/requirements.txt': 'Django>=6\nfastapi[standard]\n',
      'app/pubspec.yaml': pubspec(),
      'tools/Gemfile': "gem 'rake'\n",
      'core/Cargo.toml': '[package]\nname = "core"\n',
    });
    const { categories, notices } = await p.report('init', '--yes', '--agents', 'claude', '--dry-run');
    expect(categories.map(({ name }) => name)).toEqual(['common', 'django', 'fastapi', 'python', 'rust']);
    expect(notices.filter(({ code }) => code === 'stack_not_covered').map(({ message }) => message)).toEqual([
      expect.stringMatching(/uses dart and flutter, .* `skills add flutter\/\S+ --list`/),
      'This project uses ruby, for which the built-in registry has no category.',
    ]);
  });

  test("another registry's gap that the built-in one fills leads there", async () => {
    const p = project(undefined, { 'go.mod': 'module a\n' });
    const { stdout } = await p.ok(
      'init',
      '--yes',
      '--agents',
      'claude',
      '--registry',
      gitRegistry(skills('common/review')).url,
    );
    expect(stdout).toMatch(/uses golang, .* `skills add built-in --list`/);
  });
});
