import { gitBackends, serve } from '../support/servers.js';
import { project, Repo } from '../support/world.js';
import { check, compare, installed, ratio, report, shown, skills, upToDate } from './measure.js';
import { filesOf, flatRegistry, manySkills, taggedRegistry } from './registries.js';

const AGENTS = ['claude', 'codex'];
const SKILLS_IN_EACH = 5;
const UPDATES = Number(process.env.UPDATES ?? 500);

/** Serves each repository as /<its name>/skills, and adds a delay to every request. More can be added to `repos` later. */
async function slowServer(repos, delayMs) {
  const backends = gitBackends(repos);
  const server = await serve((request, response) => setTimeout(() => backends(request, response), delayMs));
  return (name) => `${server.url}/${name}/skills`;
}

/** Compares ten of something with one, for a cold sync and for an update that finds nothing new. */
async function tenAgainstOne(what, configOf) {
  const create = (count) => project({ agents: AGENTS, ...configOf(count) });
  const cold = (count) => ({
    name: `cold sync of ${count} ${what}`,
    prepare: () => create(count),
    work: (p) => skills(p, ['sync']),
    verify: installed(count * SKILLS_IN_EACH),
    discard: true,
  });
  const update = async (count) => {
    const p = create(count);
    await skills(p, ['sync']);
    return { name: `update of ${count}`, prepare: () => p, work: () => skills(p, ['update']), verify: upToDate };
  };
  for (const contenders of [
    [cold(1), cold(10)],
    [await update(1), await update(10)],
  ]) {
    const [one, ten] = await compare(contenders);
    report(one.name, shown(one));
    ratio(ten, one, { most: 2 });
  }
}

export const SECTIONS = {
  async tags() {
    console.log('Ten categories, from a server that adds 50 ms to each request');
    const urlOf = await slowServer({ acme: taggedRegistry() }, 50);
    const at = (name, refOf) => {
      const categories = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`part${n}`, { ref: refOf(n) }]));
      return {
        name,
        prepare: () => project({ registry: urlOf('acme'), agents: AGENTS, skills: categories }),
        work: (p) => skills(p, ['sync']),
        verify: installed(281),
        discard: true,
      };
    };
    const [one, ten] = await compare([at('at one tag', () => 'all'), at('at ten tags', (n) => `part${n}-v1.0.0`)]);
    report(one.name, shown(one));
    ratio(ten, one, { most: 1.5 });
  },

  async sources() {
    console.log(`Ten repositories of ${SKILLS_IN_EACH} skills, from a server that adds 100 ms to each request`);
    const list = manySkills(10 * SKILLS_IN_EACH);
    const names = Array.from({ length: 10 }, (_, n) => `team${n}`);
    const repos = {};
    const urlOf = await slowServer(repos, 100);
    for (const [n, name] of names.entries()) {
      repos[name] = new Repo().commit({
        '.claude-plugin/plugin.json': JSON.stringify({ name }),
        ...filesOf(list.slice(n * SKILLS_IN_EACH, (n + 1) * SKILLS_IN_EACH), (skill) => `skills/${skill.name}`),
      });
      repos[`preset${n}`] = new Repo().commit({
        'skillsrc.preset.yaml': JSON.stringify({ sources: [{ from: urlOf(name) }] }),
      });
    }
    const plugins = names.map((name) => ({ name, source: { source: 'url', url: urlOf(name) } }));
    repos.market = new Repo().commit({
      '.claude-plugin/marketplace.json': JSON.stringify({ name: 'market', owner: { name: 'Acme' }, plugins }),
    });

    await tenAgainstOne('sources', (count) => ({
      sources: names.slice(0, count).map((name) => ({ from: urlOf(name) })),
    }));
    await tenAgainstOne('plugins', (count) => ({
      sources: [{ from: urlOf('market'), plugins: names.slice(0, count) }],
    }));
    await tenAgainstOne('presets', (count) => ({
      extends: names.slice(0, count).map((_, n) => urlOf(`preset${n}`)),
    }));
  },

  async history() {
    console.log(`A source of 30 skills that has been updated ${UPDATES} times`);
    const create = async () => {
      const registry = flatRegistry(30);
      // As on a hosted server, the files are then fetched apart from the commit, which makes two packs for each update.
      registry.git('config', 'uploadpack.allowFilter', 'true');
      const p = project({ registry: registry.url, agents: AGENTS, skills: '*' });
      await skills(p, ['sync']);
      return Object.assign(p, { registry, updates: 0 });
    };
    const withNewCommit = (p) => {
      const { name } = p.registry.list[p.updates++ % p.registry.list.length];
      p.registry.append(`skills/${name}/SKILL.md`, `Change ${p.updates}.\n`);
      p.registry.commit();
      return p;
    };
    const work = (p) => skills(p, ['update']);
    const verify = (p) => check(p.read('.skillsrc.lock').includes(p.registry.head), 'the newest commit is locked');
    const aged = await create();
    while (aged.updates < UPDATES - 2) await work(withNewCommit(aged));
    // Twenty rounds take in the updates that merge the cache's packs.
    const [first, last] = await compare(
      [
        { name: 'the first update', prepare: async () => withNewCommit(await create()), work, verify, discard: true },
        { name: `update ${UPDATES} and the next 19`, prepare: () => withNewCommit(aged), work, verify },
      ],
      20,
    );
    report(first.name, shown(first));
    ratio(last, first, { most: 1.2 });
    ratio({ name: 'the same, as means', ms: last.mean }, { ms: first.mean }, { most: 1.2 });
    report('packs in its cache', String(aged.home.files('.cache').filter((path) => path.endsWith('.pack')).length));
  },
};
