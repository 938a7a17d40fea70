import { project, Repo } from '../support/world.js';
import {
  check,
  compare,
  FOLDERS,
  installed,
  NODE,
  QUICK_RUNS,
  ratio,
  report,
  run,
  shown,
  skills,
  upToDate,
} from './measure.js';
import { flatRegistry } from './registries.js';

const ours = (registry, config = {}) =>
  project({ registry: registry.url, agents: ['claude', 'codex'], skills: '*', ...config });
/** Node 22.8 and later keep the compiled code between runs. */
const MOST_FLOORS = Number.parseInt(process.versions.node, 10) > 20 ? 2 : 2.25;

/** The settings that make a sync do the most: a preset in a repository of its own, mirroring and hooks. */
function allFeatures() {
  const preset = new Repo().commit({ 'skillsrc.preset.yaml': 'policy: {deny: [untrusted/*]}\n' });
  return { extends: [preset.url], mirror: true, hooks: true };
}

function cold(registry, config = undefined) {
  return {
    name: config ? 'with a preset, mirroring and hooks' : 'cold sync',
    prepare: () => ours(registry, config),
    work: (p) => skills(p, ['sync']),
    verify: installed(registry.list.length),
    discard: true,
  };
}

function floor(registry) {
  const work = async (p) => {
    await NODE.work(p);
    await run(p, 'git', ['clone', '-q', '--depth', '1', registry.url, 'clone']);
    for (const folder of FOLDERS) await run(p, 'cp', ['-r', 'clone/skills', folder]);
  };
  return {
    name: 'floor: node -e 0, git clone, two cp -r',
    prepare: () => project(undefined, { '.claude/x': '', '.agents/x': '' }),
    work,
    verify: installed(registry.list.length),
    discard: true,
  };
}

async function idle(registry, most) {
  const [p, full] = [ours(registry), ours(registry, allFeatures())];
  full.git('init', '-q');
  for (const each of [p, full]) await skills(each, ['sync']);
  const again = (name, on, ...args) => ({ name, prepare: () => on, work: () => skills(on, args), verify: upToDate });
  const [node, ...results] = await compare(
    [
      NODE,
      again('nothing to do', p, 'sync'),
      again('with a preset, mirroring and hooks', full, 'sync'),
      again('sync --check, with those too', full, 'sync', '--check'),
    ],
    QUICK_RUNS,
  );
  report(node.name, shown(node));
  for (const result of results) ratio(result, node, !result.name.includes('--check') && { most });
  return p;
}

function update(registry, p) {
  const { name } = registry.list[7];
  let before;
  const prepare = () => {
    registry.append(`skills/${name}/SKILL.md`, 'One more line.\n');
    registry.commit();
    before = p.tree({ times: true });
    return p;
  };
  const verify = () => {
    const written = Object.entries(p.tree({ times: true }))
      .filter(([path, content]) => content !== before[path])
      .map(([path]) => path);
    check(
      written
        .filter((path) => !/^\.skillsrc\.lo|_INDEX|skill-index/.test(path))
        .sort()
        .join() ===
        FOLDERS.map((folder) => `${folder}/${name}/SKILL.md`)
          .sort()
          .join(),
      `only ${name} is written`,
    );
  };
  return { name: 'update, one skill changed (to a cold sync)', prepare, work: () => skills(p, ['update']), verify };
}

async function rivals(registry, peers, runs) {
  const contenders = peers(registry.url).flatMap(({ name, create, work }) => {
    let p;
    const verify = installed(registry.list.length);
    const fresh = () => {
      p = create();
      return p;
    };
    return [
      { name: `${name}, cold`, prepare: fresh, work, verify },
      { name: `${name}, again`, prepare: () => p, work, verify, discard: true },
    ];
  });
  const [mine, ...results] = await compare([cold(registry), ...contenders], runs);
  report(mine.name, shown(mine));
  for (const result of results) ratio(result, mine, result.name.endsWith('cold') && { least: 3.5 });
}

export const SECTIONS = {
  async small(peers) {
    console.log('281 skills into two folders');
    const registry = flatRegistry(281);
    const p = await idle(registry, 2.3);
    const [base, first, full, moved] = await compare([
      floor(registry),
      cold(registry),
      cold(registry, allFeatures()),
      update(registry, p),
    ]);
    report(base.name, shown({ ms: base.ms }));
    ratio(first, base, { most: MOST_FLOORS });
    ratio(full, base);
    ratio(moved, first);
    if (peers) await rivals(flatRegistry(281), peers, 5);
  },

  async large() {
    console.log('2,810 skills into two folders');
    const registry = flatRegistry(2810);
    await idle(registry, 10);
    const [base, first] = await compare([floor(registry), cold(registry)], 5);
    report(base.name, shown({ ms: base.ms }));
    ratio(first, base);
  },

  async edited() {
    for (const count of [281, 2810]) {
      console.log(`${count} skills, each with an edit in one of its two copies`);
      const registry = flatRegistry(count);
      const inspections = [];
      for (const mirror of [false, true]) {
        const p = ours(registry, { mirror });
        await skills(p, ['sync']);
        for (const { name } of registry.list) p.append(`${FOLDERS[0]}/${name}/SKILL.md`, '\nOne more rule.\n');
        const inspecting = (command, mark) => ({
          name: mirror ? `${command}, with mirroring` : command,
          prepare: () => p,
          work: () => skills(p, [command, '--json']),
          verify: (_, { stdout }) => check(stdout.split(mark).length > count, 'every edit is shown'),
        });
        inspections.push(inspecting('diff', '+One more rule.'), inspecting('status', '"edited"'));
      }
      const [first, ...results] = await compare([cold(registry), ...inspections], 5);
      report(first.name, shown(first));
      for (const result of results) ratio(result, first, { most: 2 });
    }
  },

  async huge() {
    console.log('20,000 skills, against 2,000');
    const registries = [2000, 20_000].map(flatRegistry);
    const [small, huge] = await compare(
      registries.map((registry) => ({ ...cold(registry), name: `cold sync of ${registry.list.length}` })),
      3,
    );
    report(small.name, shown(small));
    ratio(huge, small, { most: 10 });
    report('its peak memory', '', { value: huge.peak, most: 500, unit: ' MB' });
    const p = ours(registries[1], allFeatures());
    const then = (name, command) => ({
      name,
      prepare: () => p,
      work: () => skills(p, [command]),
      verify: installed(20_000),
    });
    const peaks = await compare(
      [then('with a preset, mirroring and hooks', 'sync'), then('an update of that', 'update')],
      0,
    );
    for (const { name, peak } of peaks) report(name, '', { value: peak, unit: ' MB' });
  },

  async start() {
    console.log('Start-up');
    const p = project();
    const [node, ...results] = await compare([
      NODE,
      ...['--help', '--version'].map((flag) => ({
        name: flag,
        prepare: () => p,
        work: () => skills(p, [flag]),
        verify: (_, { stdout }) => check(/Usage|^\d/.test(stdout), flag),
      })),
    ]);
    report(node.name, shown(node));
    for (const result of results) ratio(result, node, { most: 2.5 });
  },
};
