import { expect, test } from 'vitest';
import { gitRegistry, projectOn, skill, skills } from '../../support/world.js';

const LINK = 'See [tdd](../../common/common-tdd/SKILL.md).\n\nKeep.\n\nFirst rule.\n';

/** A project as the agent-skills-standard tool leaves it. The registry has moved on by one commit since. */
function legacyProject() {
  const registry = gitRegistry({
    ...skills('common/common-tdd', 'common/common-aged', 'ts/ts-held', 'php/php-dropped', 'php/php-loved'),
    'skills/ts/ts-language/SKILL.md': skill('ts-language', { body: LINK }),
    'skills/ts/references/map.md': '[language](../ts-language/SKILL.md)',
  });
  const p = projectOn(registry, {
    agents: ['cursor', 'openai', 'claude'],
    skills: { common: { ref: 'main' }, ts: { ref: 'main' } },
    custom_overrides: ['.cursor/skills/ts/ts-held/SKILL.md'],
  });
  for (const root of ['.cursor/skills', '.codex/skills', '.claude/skills']) {
    p.copy(registry.path('skills'), root).write({
      [`${root}/metadata.json`]: null,
      [`${root}/ts/_INDEX.md`]: '<!-- AUTO-GENERATED from SKILL.md frontmatters -->\nOld.',
    });
  }
  p.write({
    'AGENTS.md': 'Mine.\n<!-- SKILLS_INDEX_START -->\nThe old index.\n<!-- SKILLS_INDEX_END -->\nAlso mine.\n',
    '.cursor/rules/agent-skill-standard-rule.mdc': 'The old bridge.',
    '.cursor/rules/ours.mdc': 'Ours.',
    '.claude/skills/ts/our-style/SKILL.md': skill('our-style'),
    '.claude/skills/ts/ts-language/notes.md': 'My notes.',
    '.cursor/skills/ts/ts-held/SKILL.md': skill('ts-held', { body: 'Overridden.' }),
  });
  p.replace('.claude/skills/ts/ts-language/SKILL.md', 'First rule.', 'My rule.');
  p.append('.claude/skills/php/php-loved/SKILL.md', 'Loved.');
  registry.commit({ 'skills/common/common-aged/SKILL.md': skill('common-aged', { body: 'Newer.' }) });
  return p;
}

test('the first sync moves a nested layout to ours, and loses nothing', async () => {
  const p = legacyProject();
  const before = Object.fromEntries(p.files().map((name) => [name, p.read(name)]));
  const { code, backup, notices } = await p.report('sync');
  expect([code, notices.map((notice) => notice.code)]).toEqual([0, ['copies_differ', 'orphaned', 'migrated']]);

  const flat = ['common-aged', 'common-tdd', 'ts-held', 'ts-language'];
  expect([p.installed(), p.installed('.agents/skills'), p.has('.codex'), p.has('.cursor/skills')]).toEqual([
    flat,
    flat,
    false,
    false,
  ]);
  expect(p.files().filter((name) => /skills\/[^/]+\/[^/]+\/SKILL/.test(name))).toEqual([
    '.claude/skills/php/php-loved/SKILL.md',
    '.claude/skills/ts/our-style/SKILL.md',
  ]);
  expect(p.files('.cursor')).toEqual(['.cursor/rules/ours.mdc', '.cursor/rules/skillsrc.mdc']);
  expect(p.read('.claude/skills/ts-language/SKILL.md')).toContain(
    'See [tdd](../common-tdd/SKILL.md).\n\nKeep.\n\nMy rule.',
  );
  expect(p.read('.agents/skills/ts-language/SKILL.md')).toContain('First rule.');
  expect(p.read('.claude/skills/ts-language/notes.md')).toBe('My notes.');
  expect(p.read('.agents/skills/ts-held/SKILL.md')).toContain('Overridden.');
  expect(p.read('.claude/skills/common-aged/SKILL.md')).toContain('Newer.');
  expect(p.read('.claude/skills/ts/references/map.md')).toBe('[language](../../ts-language/SKILL.md)');
  expect(p.read('.claude/skills/ts/_INDEX.md')).toContain('[our-style]');
  expect(p.read('AGENTS.md')).toMatch(/^Mine.\n<!-- SKILLS_INDEX_START -->\n## Skills[\s\S]*END -->\nAlso mine.\n$/);
  expect(await p.report('sync', '--check')).toMatchObject({ code: 0, files: [] });

  await p.ok('restore', backup.id);
  for (const [name, text] of Object.entries(before)) expect(p.read(name), name).toBe(text);
});

test('an edit that cannot be merged still moves with its skill', async () => {
  const p = legacyProject();
  p.replace('.claude/skills/ts/ts-language/SKILL.md', 'See [tdd]', 'Do see [tdd]');
  expect((await p.report('sync')).notices).toContainEqual(
    expect.objectContaining({ code: 'conflict', name: 'ts-language' }),
  );
  expect([p.read('.claude/skills/ts-language/SKILL.md'), p.has('.claude/skills/ts/ts-language')]).toEqual([
    expect.stringContaining('Do see'),
    false,
  ]);
});
