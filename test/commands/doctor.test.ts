import { describe, expect, test } from 'vitest';
import { gitRegistry, project, skill, skills, synced } from '../support/world.js';

describe('doctor', () => {
  const found = async (p, ...args) =>
    (await p.report('doctor', ...args)).findings.map(
      ({ code, skill, fix }) => fix && [code, skill].filter(Boolean).join(' '),
    );

  test('a fresh sync is healthy, and each cause in a skill is named with its fix', async () => {
    const p = await synced(gitRegistry(skills('common/review', 'common/gone')));
    expect((await p.ok('doctor')).stdout).toBe('No problems in 2 skills.\n');
    const own = {
      'a-bom/SKILL.md': `\ufeff${skill('a-bom')}`,
      'b-colon/SKILL.md': skill('b-colon', { description: 'Use when: x' }),
      'c-long/SKILL.md': skill('c-long', { description: 'word '.repeat(300) }),
      'd-name/SKILL.md': skill('other'),
      'e-link/SKILL.md': { link: '../../../elsewhere.md' },
      'f/nested/SKILL.md': skill('nested'),
      'g-open/SKILL.md': '---\n',
      'h-case/skill.md': skill('h-case'),
      gone: null,
    };
    p.write({
      'elsewhere.md': skill('e-link'),
      ...Object.fromEntries(Object.entries(own).map(([path, content]) => [`.claude/skills/${path}`, content])),
    });
    expect(await found(p)).toEqual([
      'encoding a-bom',
      'invalid_yaml b-colon',
      'long_description c-long',
      'name_mismatch d-name',
      'symlink e-link',
      'nested nested',
      'unreadable g-open',
      'missing gone',
      'file_name h-case',
    ]);
    expect(await p.run('doctor', 'a-bom')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/byte order mark, so Codex and Gemini skip it.*\n {2}fix: .*\n1 problem/),
    });
    expect((await p.run('doctor', 'nope')).code).toBe(2);
  });

  test('so is each cause in the project', async () => {
    const many = Array.from({ length: 200 }, (_, n) => `common/number-${n}`);
    const p = await synced(gitRegistry(skills(...many)), { agents: ['claude', 'cursor', 'codex'] });
    p.write({
      'AGENTS.md': `${'Words. '.repeat(5000)}\n${p.read('AGENTS.md')}`,
      'CLAUDE.md': 'Mine.',
      '.gitignore': '.claude\n*.lock\n',
      '.cursor/skills/mine/SKILL.md': skill('mine'),
      '.agents/skills/mine/SKILL.md': skill('mine'),
    });
    expect(await found(p.commit())).toEqual([
      'double_listing mine',
      'unseen mine',
      'router_too_late',
      'bridge_missing',
      'ignored',
      'listing_too_large',
    ]);
    expect(await found(project())).toEqual(['config_missing']);
  });
});
