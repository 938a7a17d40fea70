import { expect, test } from 'vitest';
import { findProject } from '../../src/project/locate.js';
import { planAndApply } from '../../src/sync/apply/transaction.js';
import { planSync } from '../../src/sync/pipeline.js';
import { describePlan } from '../../src/sync/report/report.js';
import { gitRegistry, skill, skills, synced } from '../support/world.js';

test('a structured clone of a plan gives the same report, and can be applied', async () => {
  const registry = gitRegistry(skills('common/review', 'common/old'));
  const config = { hooks: true, gitignore: true };
  const [p, twin] = [await synced(registry, config), await synced(registry, config)];
  for (const checkout of [p, twin]) checkout.replace('.claude/skills/review/SKILL.md', 'First', 'My');
  registry.commit({
    'skills/common/review/SKILL.md': skill('review').replace('Fourth', 'Last'),
    'skills/common/old': null,
    ...skills('more/fresh'),
  });

  const project = findProject({ cwd: p.root });
  const { plan, loaded } = await planSync(project, { update: true, withVersions: true });
  const clone = structuredClone(plan);
  expect(describePlan(clone, false)).toEqual(describePlan(plan, false));
  expect(describePlan(clone, false).changes.map(({ action }) => action)).toEqual(['added', 'removed', 'changed']);

  await planAndApply(project, {}, async () => ({ disk: loaded.disk, transaction: clone.transaction }));
  await twin.ok('update');
  const without = /^\.skillsrc\.local\/id$/;
  expect(p.tree({ without })).toEqual(twin.tree({ without }));
});
