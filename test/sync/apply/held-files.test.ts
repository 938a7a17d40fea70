import { expect, test } from 'vitest';
import { gitRegistry, skill, skills, synced } from '../../support/world.js';

const INSTALLED = '.claude/skills/alpha/SKILL.md';

/** A project with an update waiting, in which the first renames onto the skill fail as they do on Windows. */
async function withHeldFile(failures, whileHeld = '') {
  const registry = gitRegistry(skills('common/alpha'));
  const p = await synced(registry);
  registry.commit({ 'skills/common/alpha/SKILL.md': skill('alpha').replace('First rule', 'New rule') });
  p.home.write({
    'hold.cjs': `const fs = require('node:fs');
      const { renameSync } = fs;
      let failures = ${failures};
      fs.renameSync = (from, to) => {
        if (!to.endsWith('SKILL.md') || failures-- <= 0) return renameSync(from, to);
        ${whileHeld};
        throw Object.assign(new Error('held'), { code: failures % 2 ? 'EPERM' : 'EBUSY' });
      };`,
  });
  return Object.assign(p, { nodeFlags: ['--require', p.home.path('hold.cjs')] });
}

test('a rename is repeated while another program holds the file', async () => {
  const p = await withHeldFile(3);
  await p.ok('update');
  expect(p.read(INSTALLED)).toContain('New rule');
});

test('what that program saves in the meantime is kept', async () => {
  const p = await withHeldFile(
    1,
    "fs.writeFileSync(to + '~', fs.readFileSync(to) + '\\nOur rule.\\n'); renameSync(to + '~', to)",
  );
  await p.ok('update');
  expect(p.read(INSTALLED)).toMatch(/New rule.*Our rule/s);
});
