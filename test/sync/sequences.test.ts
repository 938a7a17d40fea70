import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/locate.js';
import { unchangedReport } from '../../src/sync/stamp.js';
import { runSync } from '../../src/sync/sync.js';
import { gitRegistry, project, skill, skills } from '../support/world.js';

// The model is the list of marks that the user has written. Every one must be in the project at all times.
// The pipeline runs in this process, on real files and real Git, so that a thousand sequences take minutes.

const RUNS = import.meta.env.MODE === 'long' ? 1000 : 25;
const IDS = ['a/one', 'a/two', 'b/three', 'b/four'];
const AGENTS = [['claude'], ['cursor'], ['claude', 'cursor'], ['cursor', 'codex'], ['claude', 'gemini', 'cline']];
const pick = (items, n) => items[n % items.length];
const n = fc.nat(1000);

const step = fc.oneof(
  { weight: 2, arbitrary: fc.record({ do: fc.constant('sync') }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant('update') }) },
  { weight: 4, arbitrary: fc.record({ do: fc.constant('edit'), file: n, line: n }) },
  fc.record({ do: fc.constant('addFile'), file: n, name: fc.constantFrom('notes.md', 'extra.md') }),
  fc.record({
    do: fc.constant('addOwn'),
    root: fc.constantFrom('.claude', '.cursor', '.agents'),
    name: fc.constantFrom('mine', 'four', 'two', 'a'),
  }),
  {
    weight: 3,
    arbitrary: fc.record({
      do: fc.constant('configure'),
      change: fc.record(
        {
          agents: fc.constantFrom(...AGENTS),
          skills: fc.constantFrom('*', ['a'], { a: { exclude: ['one'] }, b: null }),
          prune: fc.boolean(),
          gitignore: fc.boolean(),
          custom_overrides: fc.constantFrom([], ['one'], ['two/SKILL.md']),
          context: fc.constantFrom(null, { budget: 0 }, { budget: 30 }),
        },
        { requiredKeys: [] },
      ),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      do: fc.constant('publish'),
      id: fc.constantFrom(...IDS),
      how: fc.constantFrom('line', 'line', 'toggle', 'file'),
      line: n,
    }),
  },
  fc.record({ do: fc.constant('pull') }),
);

async function sync(p, options = {}) {
  const found = findProject({ cwd: p.root });
  return unchangedReport(found, options) ?? (await runSync(found, options)).report;
}

function changeLine(folder, file, line, text) {
  const lines = folder.read(file).split('\n');
  lines[lines.length - 1 - (line % Math.min(lines.length, 8))] += ` ${text}`;
  folder.write({ [file]: lines.join('\n') });
}

async function play(steps) {
  const registry = gitRegistry(skills('a/stay', 'b/remain', ...IDS.slice(0, 3)));
  const p = project(
    { registry: registry.url, agents: ['claude', 'cursor'], skills: '*' },
    { 'AGENTS.md': 'MARK-0.\n' },
  );
  const marks = ['MARK-0.'];
  const mark = () => marks[marks.push(`MARK-${marks.length}.`) - 1];
  const skillFiles = () => p.files().filter((name) => /^\.\w+\/skill.*\/(SKILL|notes|extra)\.md$/.test(name));
  const settle = async (options) => {
    await sync(p, options);
    const before = p.tree({ times: true });
    const quick = await sync(p);
    const thorough = (await runSync(findProject({ cwd: p.root }), {})).report;
    expect(p.tree({ times: true })).toEqual(before);
    expect(JSON.stringify(quick)).toBe(JSON.stringify(thorough));
  };
  const actions = {
    sync: () => settle(),
    update: () => settle({ update: true }),
    edit: ({ file, line }) => changeLine(p, pick(skillFiles(), file), line, mark()),
    addFile: ({ file, name }) => {
      const path = pick(skillFiles(), file).replace(/[^/]*$/, name);
      if (!p.has(path)) p.write({ [path]: mark() });
    },
    addOwn: ({ root, name }) => {
      const path = `${root}/skills/${name}/SKILL.md`;
      if (!p.has(path)) p.write({ [path]: skill(name, { body: `${'\n'.repeat(8)}${mark()}` }) });
    },
    configure: ({ change }) => p.configure({ ...p.json('.skillsrc'), ...change }),
    publish: ({ id, how, line }, index) => {
      const folder = `skills/${id}`;
      if (!registry.has(folder)) registry.write(skills(id));
      else if (how === 'toggle') registry.write({ [folder]: null });
      else if (how === 'file')
        registry.write({ [`${folder}/extra.md`]: registry.has(`${folder}/extra.md`) ? null : `Extra ${index}.\n` });
      else changeLine(registry, `${folder}/SKILL.md`, line, `v${index}`);
      registry.commit();
    },
    pull: async () => {
      const mate = project(p.read('.skillsrc'), { '.skillsrc.lock': p.read('.skillsrc.lock') });
      await sync(mate, { update: true });
      p.write({ '.skillsrc.lock': mate.read('.skillsrc.lock') });
    },
  };
  for (const [index, next] of [{ do: 'sync' }, ...steps, { do: 'update' }].entries()) {
    await actions[next.do](next, index);
    const everything = p
      .files()
      .filter((name) => !name.startsWith('.skillsrc'))
      .map((name) => p.read(name))
      .join('\n');
    expect(marks.filter((text) => !everything.includes(text))).toEqual([]);
    expect(everything).not.toContain('<<<<<<<');
  }
  for (const folder of [p, registry]) folder.write({ '.': null });
}

test('in any sequence, no byte that a user wrote is lost, and a second sync changes nothing', {
  timeout: RUNS * 10_000,
}, async () => {
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 14, size: 'max' }), play), {
    numRuns: RUNS,
  });
});
