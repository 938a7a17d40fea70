import { describe, expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { gitRegistry, isWindows, projectOn, skills } from '../support/world.js';

const EDITED = '.claude/skills/review/SKILL.md';
const NO_XDG = { XDG_CACHE_HOME: undefined, XDG_STATE_HOME: undefined, XDG_CONFIG_HOME: undefined };
const EVENT = JSON.stringify({ prompt: 'use the review skill', session_id: 'one' });

// The tests cannot become a user that the system has no record of, so Node is made to fail as it would for one.
const NO_USER_RECORD = `require('os').homedir = () => {
  throw Object.assign(new Error('uv_os_homedir returned ENOENT'), { code: 'ERR_SYSTEM_ERROR' });
};`;

const HOMES = {
  'is unset, for a user without a record': (p) => {
    p.nodeFlags = ['--require', p.home.write({ 'no-record.cjs': NO_USER_RECORD }).path('no-record.cjs')];
    return { ...NO_XDG, HOME: undefined };
  },
  'is empty': () => ({ ...NO_XDG, HOME: '' }),
  'and the XDG variables are relative': () => ({
    HOME: 'h',
    XDG_CACHE_HOME: 'c',
    XDG_STATE_HOME: 's',
    XDG_CONFIG_HOME: 'x',
  }),
  // A file in the way stops root too, which permissions would not.
  'cannot be written': (p) => ({ ...NO_XDG, HOME: p.home.write({ file: '' }).path('file/home') }),
};

describe.skipIf(isWindows).each(Object.keys(HOMES))('when HOME %s', (state) => {
  const failure = (variable, codeIfUnwritable) => ({
    code: 1,
    error: {
      code: state === 'cannot be written' ? codeIfUnwritable : 'home_missing',
      hint: expect.stringContaining(variable),
    },
  });

  function homelessProject(registry) {
    const p = projectOn(registry);
    p.env = HOMES[state](p);
    return p;
  }

  test('help works, and a command that needs a folder says which variable to set and writes nothing', async () => {
    const registry = gitRegistry(skills('common/review'));
    const p = homelessProject(registry);
    await p.ok('--help');
    await p.ok('--version');
    expect(await p.report('sync')).toMatchObject(failure('HOME or XDG_CACHE_HOME', 'io_failure'));
    expect(await p.report('add', '--global', registry.root, '--yes')).toMatchObject(failure('HOME', 'write_failed'));
    expect(p.entries()).toEqual(['.skillsrc']);

    p.env.XDG_CACHE_HOME = p.home.path('cache');
    await p.ok('sync');
  });

  test('a source folder syncs and the hook answers, but no edit is replaced without its backup', async () => {
    const p = homelessProject(new Folder().write(skills('common/review')).root);
    await p.ok('sync');
    p.append(EDITED, 'Mine.\n');
    const before = p.tree();
    expect(await p.start(['hook', 'claude'], { input: EVENT })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(EDITED),
      stderr: '',
    });
    expect(await p.report('sync', '--force')).toMatchObject(failure('HOME or XDG_STATE_HOME', 'write_failed'));
    expect(p.tree()).toEqual(before);
    expect(Object.keys(before).filter((name) => !/^(\.claude|\.skillsrc|\.git|[A-Z]+\.md)/.test(name))).toEqual([]);
  });
});

test.skipIf(isWindows)('a home folder that does not exist yet is made', async () => {
  const p = projectOn(gitRegistry(skills('common/review')));
  p.env = { ...NO_XDG, HOME: p.home.path('new') };
  await p.ok('sync');
  expect(p.home.files('new')).not.toEqual([]);
});
