import { gitBackend, serve } from '../support/servers.js';
import { project } from '../support/world.js';
import { check, compare, NODE, ratio, report, run, shown, skills } from './measure.js';
import { flatRegistry, taggedRegistry } from './registries.js';

const FOLDERS = ['.claude/skills', '.agents/skills'];
const ours = (registry) => project({ registry: registry.url, agents: ['claude', 'codex'], skills: '*' });
const installed = (count) => (p) =>
  check(
    FOLDERS.every((folder) => p.installed(folder).length === count),
    `${count} skills in both folders`,
  );
const upToDate = (_, { stdout }) => check(stdout.includes('Up to date'), 'nothing to do');

function cold(registry) {
  return {
    name: 'cold sync',
    prepare: () => ours(registry),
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
  const p = ours(registry);
  await skills(p, ['sync']);
  const again = (name, ...args) => ({ name, prepare: () => p, work: () => skills(p, args), verify: upToDate });
  const [node, ...results] = await compare([
    NODE,
    again('nothing to do', 'sync'),
    again('sync --check', 'sync', '--check'),
  ]);
  report(node.name, shown(node));
  for (const result of results) ratio(result, node, { most });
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
  for (const result of results) ratio(result, mine, result.name.endsWith('cold') && { least: 2 });
}

export const SECTIONS = {
  async small(peers) {
    console.log('281 skills into two folders');
    const registry = flatRegistry(281);
    const p = await idle(registry, 3);
    const [base, first, moved] = await compare([floor(registry), cold(registry), update(registry, p)]);
    report(base.name, shown({ ms: base.ms }));
    ratio(first, base, { most: 2 });
    ratio(moved, first, { most: 0.5 });
    if (peers) await rivals(flatRegistry(281), peers, 5);
  },

  async large() {
    console.log('2,810 skills into two folders');
    const registry = flatRegistry(2810);
    await idle(registry, 10);
    const [base, first] = await compare([floor(registry), cold(registry)], 5);
    report(base.name, shown({ ms: base.ms }));
    ratio(first, base, { most: 2 });
    report('its peak memory', '', { value: first.peak, most: 250, unit: ' MB' });
  },

  async huge() {
    console.log('20,000 skills, against 2,000');
    const [small, huge] = await compare(
      [2000, 20_000].map((count) => ({ ...cold(flatRegistry(count)), name: `cold sync of ${count}` })),
      5,
    );
    report(small.name, shown(small));
    ratio(huge, small, { most: 10 });
    report('its peak memory', '', { value: huge.peak / small.peak, most: 10 });
  },

  async tags() {
    console.log('Ten categories, from a server that adds 50 ms to each request');
    const backend = gitBackend(taggedRegistry());
    const server = await serve((request, response) => setTimeout(() => backend(request, response), 50));
    const at = (name, refOf) => {
      const categories = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`part${n}`, { ref: refOf(n) }]));
      return {
        name,
        prepare: () =>
          project({ registry: `${server.url}/acme/skills`, agents: ['claude', 'codex'], skills: categories }),
        work: (p) => skills(p, ['sync']),
        verify: installed(281),
        discard: true,
      };
    };
    const [one, ten] = await compare([at('at one tag', () => 'all'), at('at ten tags', (n) => `part${n}-v1.0.0`)]);
    report(one.name, shown(one));
    ratio(ten, one, { most: 1.5 });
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
