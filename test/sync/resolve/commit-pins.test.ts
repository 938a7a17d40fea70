import { expect, test } from 'vitest';
import { gitRegistry, skill, skills, synced } from '../../support/world.js';

const REVIEW = '.claude/skills/review/SKILL.md';
const UNREVIEWED = { 'skills/common/review/SKILL.md': skill('review', { body: 'Unreviewed.' }) };

test.each([40, 7])('a lock cannot override a commit that the config names with %i digits', async (length) => {
  const registry = gitRegistry(skills('common/review'));
  const [pinned, other] = [registry.head.slice(0, length), registry.commit(UNREVIEWED).head];
  const p = await synced(registry, { skills: { common: { ref: other } } });
  p.replace('.skillsrc', other, pinned);
  p.replace('.skillsrc.lock', new RegExp(`#${other}`, 'g'), `#${pinned}`);

  expect(await p.report('sync', '--locked')).toMatchObject({ code: 1, error: { code: 'lock_outdated' } });
  await p.ok('sync');
  expect(p.read(REVIEW)).toBe(skill('review'));
});

test('a branch that is spelt like a commit id stays at its locked commit', async () => {
  const registry = gitRegistry(skills('common/review'));
  registry.git('switch', '-c', '20260101');
  const p = await synced(registry, { skills: { common: { ref: '20260101' } } });
  registry.commit(UNREVIEWED);
  await p.commit().clone().ok('sync', '--check');
  await p.ok('update');
  expect(p.read(REVIEW)).toContain('Unreviewed.');
});
