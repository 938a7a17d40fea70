import { expect, test } from 'vitest';
import { gitBackends, serve } from '../support/servers.js';
import { slowTest } from '../support/slow.js';
import { hasTmux, terminal } from '../support/terminal.js';
import { project, Repo, skills, until } from '../support/world.js';

const NAMES = ['one', 'two', 'three'];

/** Serves repositories as /<name>/skills. Requests for the `held` ones get no answer until `release` names them. */
async function holdingServer(held) {
  const repos = {};
  const backends = gitBackends(repos);
  const [asked, released] = [new Set(), new Set()];
  const server = await serve(async (request, response) => {
    const name = request.url.split('/')[1];
    asked.add(name);
    await until(() => released.has(name) || !held.includes(name));
    backends(request, response);
  });
  const urlOf = (name) => `${server.url}/${name}/skills`;
  for (const name of NAMES) {
    repos[name] = new Repo().commit({
      ...skills(`${name}-skill`),
      '.claude-plugin/plugin.json': JSON.stringify({ name }),
      'skillsrc.preset.yaml': JSON.stringify({ sources: [urlOf(name)] }),
    });
  }
  const plugins = NAMES.map((name) => ({ name, source: { source: 'url', url: urlOf(name) } }));
  repos.market = new Repo().commit({ '.claude-plugin/marketplace.json': JSON.stringify({ name: 'market', plugins }) });
  return { repos, urlOf, asked, release: (name) => released.add(name) };
}

const CONFIGS = [
  ['sources', (urlOf) => ({ sources: NAMES.map(urlOf) })],
  ['plugins', (urlOf) => ({ sources: [{ from: urlOf('market'), plugins: NAMES }] })],
  ['presets', (urlOf) => ({ extends: NAMES.map(urlOf) })],
];

test.each(CONFIGS)('%s are all asked for before any has answered', async (_, configOf) => {
  const { urlOf, asked, release } = await holdingServer(NAMES);
  const p = project({ agents: ['claude'], ...configOf(urlOf) });
  const sync = p.ok('sync');
  await until(() => NAMES.every((name) => asked.has(name)), 'a request for each repository');
  NAMES.forEach(release);
  await sync;
  expect(p.installed()).toEqual(['one-skill', 'three-skill', 'two-skill']);
});

test.skipIf(!hasTmux).each(CONFIGS)('a terminal shows which of the %s are left', async (_, configOf) => {
  const { urlOf, release } = await holdingServer(NAMES);
  const run = terminal(project({ agents: ['claude'], ...configOf(urlOf) }), ['sync']);
  await run.waitFor(`Fetching ${urlOf('one')} (3 sources left)`);
  release('one');
  await run.waitFor(`Fetching ${urlOf('two')} (2 sources left)`);
  release('three');
  await until(() => run.screen().includes(`Fetching ${urlOf('two')}\n`), run.screen);
  release('two');
  expect(await run.exitCode()).toBe(0);
  expect(run.screen()).not.toContain('Fetching');
});

slowTest('without a terminal, a long wait gets one plain line on stderr', async () => {
  const { urlOf, release } = await holdingServer(['two', 'three']);
  const sync = project({ agents: ['claude'], sources: NAMES.map(urlOf) }).start(['sync']);
  await until(() => sync.soFar().includes('Fetching'));
  NAMES.forEach(release);
  expect(await sync).toMatchObject({ code: 0, stderr: `Fetching ${urlOf('two')} (2 sources left)\n` });
});

test('a preset that the project denies is never fetched, and one that an earlier preset denies is refused', async () => {
  const { repos, urlOf, asked } = await holdingServer([]);
  const refusal = { error: { code: 'policy_refused' } };
  expect(await project({ extends: NAMES.map(urlOf), policy: { deny: [urlOf('two')] } }).report('sync')).toMatchObject(
    refusal,
  );
  expect(asked).not.toContain('two');

  repos.one.commit({ 'skillsrc.preset.yaml': JSON.stringify({ policy: { deny: [urlOf('two')] } }) });
  repos.two.commit({ 'skillsrc.preset.yaml': null });
  expect(await project({ extends: NAMES.map(urlOf) }).report('sync')).toMatchObject(refusal);
});
