import { join } from 'node:path';
import { project, skill, synced } from '../support/world.js';
import { check, compare, NODE, ratio, report, run, shown, skills } from './measure.js';
import { filesOf, flatRegistry, manySkills } from './registries.js';

const child = async (p, job, ...flags) =>
  JSON.parse(
    (await run(p, process.execPath, [...flags, join(import.meta.dirname, 'loader-child.cjs'), job, p.root])).stdout,
  );

export const SECTIONS = {
  async loader() {
    console.log('The loader');
    const [few, many] = [500, 5000].map((count) =>
      Object.assign(
        project(
          undefined,
          filesOf(manySkills(count), ({ name }) => name),
        ),
        { count },
      ),
    );
    const [node, small, large] = await compare([
      NODE,
      ...[few, many].map((p) => ({
        name: `initialize ${p.count} skills`,
        prepare: () => p,
        work: () => child(p, 'initialize'),
        verify: (_, found) => check(found === p.count, 'every skill'),
      })),
    ]);
    report(node.name, shown(node));
    ratio(small, node, { most: 8 });
    ratio({ ...large, name: `${large.name} (to 500)` }, small, { most: 12 });
    const { hit, miss, hits, share, evictions } = await child(few, 'loads');
    check(hits === 500 && evictions > 0, 'hits and evictions');
    report('a hit', '', { value: hit, most: 1, unit: ' ms' });
    report('a miss', '', { value: miss, most: 5, unit: ' ms' });
    report('most of the budget used in 100,000 loads', '', { value: share, most: 1 });
    const { kilobytes, bodySize } = await child(
      project(undefined, {
        'small/a/SKILL.md': skill('a'),
        'big/b/SKILL.md': skill('b', { body: 'A line of text.\n'.repeat(6_553_600) }),
      }),
      'memory',
      '--expose-gc',
    );
    check(bodySize > 100e6, 'a body of 100 MB');
    report('live memory to index a 100 MB body', '', { value: kilobytes, most: 256, unit: ' KB' });
  },

  async match() {
    for (const [count, most] of [
      [281, 5],
      [2810, 10],
    ]) {
      console.log(`Matching among ${count} skills`);
      const registry = flatRegistry(count);
      const p = await synced(registry, { agents: ['claude', 'codex'], hooks: true });
      const prompt = 'my useEffect hook runs twice in React';
      const verify = (_, { stdout }) => check(stdout.includes('react-hooks'), 'react-hooks is named');
      const hookAfter = (name, change) => ({
        name,
        prepare: async () => {
          await change();
          return p;
        },
        work: () => skills(p, ['hook', 'claude'], { input: JSON.stringify({ prompt }) }),
        verify,
      });
      const [updated, edited] = [registry.list[7].name, registry.list[8].name];
      const update = () => {
        registry.append(`skills/${updated}/SKILL.md`, 'One more line.\n');
        registry.commit();
        return skills(p, ['update']);
      };
      let added = 0;
      const addSkill = () => p.write({ [`.claude/skills/own-${++added}/SKILL.md`]: skill(`own-${added}`) });
      const [node, ...results] = await compare([
        NODE,
        hookAfter('the hook, after a sync', update),
        hookAfter('after an edit to one skill', () => p.append(`.claude/skills/${edited}/SKILL.md`, 'One more.\n')),
        hookAfter('with nothing changed', () => {}),
        { name: 'match', prepare: () => p, work: () => skills(p, ['match', 'src/App.tsx', '-p', prompt]), verify },
        hookAfter('the hook, after a skill is added by hand', addSkill),
      ]);
      report(node.name, shown(node));
      for (const result of results) ratio(result, node, result !== results.at(-1) && { most });
    }
  },
};
