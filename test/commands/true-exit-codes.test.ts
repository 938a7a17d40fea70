import { describe, expect, test } from 'vitest';
import { gitRegistry, projectOn, skills, synced } from '../support/world.js';

const SETTINGS = '.claude/settings.json';

describe('a settings file that cannot be edited', () => {
  test.each([[['uninstall']], [['sync']]])('fails %j, which finishes once the file is mended', async (command) => {
    const p = await synced(gitRegistry(skills('common/review')), { hooks: true });
    const settings = p.read(SETTINGS);
    p.configure({ ...p.json('.skillsrc'), hooks: false }).append(SETTINGS, 'oops');
    expect(await p.report(...command)).toMatchObject({ code: 1, ok: false, notices: [{ code: 'settings_unusable' }] });

    const clone = p.commit({ [SETTINGS]: settings }).clone();
    for (const checkout of [p, clone]) {
      await checkout.ok(...command);
      expect([checkout.has(SETTINGS), checkout.has('.skillsrc.lock')]).toEqual([false, command[0] === 'sync']);
    }
  });
});

test('uninstall removes a hook although the lock and the local state are gone', async () => {
  const p = await synced(gitRegistry(skills('common/review')), { hooks: true });
  await p.write({ '.skillsrc.lock': null, '.skillsrc.local': null }).ok('uninstall');
  expect(p.has(SETTINGS)).toBe(false);
});

describe('--check --strict', () => {
  const registry = () => gitRegistry({ ...skills('common/review'), 'skills/common/references/a.md': 'Shared.' });

  test.each([
    ['.claude/skills/review/setup.sh', {}],
    ['.claude/skills/review/deep/_INDEX.md', {}],
    ['.claude/skills/common/references/more.md', {}],
    ['.agents/skill-library/review/setup.sh', { context: { budget: 0 } }],
    ['.claude/skills/review/setup.sh', { gitignore: true }],
  ])('counts the added file %s (%j), unless it is an override', async (path, config) => {
    const p = (await synced(registry(), config)).write({ [path]: 'echo hi' });
    await p.ok('sync', '--check');
    expect(await p.report('sync', '--check', '--strict')).toMatchObject({
      code: 1,
      notices: [{ code: 'file_added', path }],
    });
    await p.configure({ ...p.json('.skillsrc'), custom_overrides: [path] }).ok('sync', '--check', '--strict');
  });

  test('passes over an ignored file in a committed skill, but not in an ignored one', async () => {
    const p = projectOn(registry(), {}, { '.gitignore': '*.pyc\n' });
    await p.ok('sync');
    await p
      .commit()
      .write({ '.claude/skills/review/x.pyc': '', '.claude/skills/review/.DS_Store': '' })
      .ok('sync', '--check', '--strict');
    p.write({ '.gitignore': '.claude\n' }).git('rm', '-rq', '--cached', '.claude');
    expect((await p.run('sync', '--check', '--strict')).code).toBe(1);
  });
});
