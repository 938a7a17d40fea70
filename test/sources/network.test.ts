import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { zipSync } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { digestOf, tarGz } from '../support/archives.js';
import { Folder } from '../support/scratch.js';
import { certificate, gitBackend, proxyTo, serve } from '../support/servers.js';
import { slowSuite, slowTest } from '../support/slow.js';
import { hasTmux, terminal } from '../support/terminal.js';
import { gitRegistry, isWindows, project, projectOn, skill, skills } from '../support/world.js';

const TOKEN = 'tok-3c9f1e77';
const ARCHIVE = tarGz({
  'pack-1.0/skills/one/SKILL.md': skill('one'),
  'pack-1.0/skills/one/go.sh': { run: 'true' },
  'pack-1.0/skills/one/same.sh': { type: 'Link', linkpath: 'pack-1.0/skills/one/go.sh' },
});
let tls;

beforeAll(() => {
  tls = certificate();
});

function on(from, env = {}) {
  return Object.assign(project({ agents: ['claude'], sources: [from] }), { env: { ...tls.env, ...env } });
}

function expectNoTrace(p, result) {
  const stored = [p, p.home].flatMap((folder) =>
    folder
      .files()
      .filter((name) => name !== '.skillsrc')
      .map((name) => name + folder.read(name)),
  );
  expect(
    [result.text, ...stored].filter((text) => text.includes(TOKEN) || text.includes(btoa(`x-access-token:${TOKEN}`))),
  ).toEqual([]);
}

slowSuite('Git behind a password', () => {
  const privateServer = () => serve(gitBackend(gitRegistry(skills('a/one')), { password: TOKEN }), tls);

  test('a token goes to its own host, and is never stored, shown or put on a command line', async () => {
    const server = await privateServer();
    const trace = new Folder().path('trace');
    const p = on(`${server.url}/acme/skills`, {
      SKILLS_TOKEN: TOKEN,
      SKILLS_TOKEN_HOST: server.host,
      GIT_TRACE: trace,
    });
    p.home.write({ '.gitconfig': '[credential]\nhelper = store\n' });
    expectNoTrace(p, await p.ok('sync', '--verbose'));
    expect([p.installed(), readFileSync(trace, 'utf8').includes(TOKEN)]).toEqual([['one'], false]);
  });

  test('a token for another host is not sent, and nothing waits for a password', async () => {
    const server = await privateServer();
    const p = on(`${server.url}/acme/skills`, {
      GITHUB_TOKEN: TOKEN,
      GITLAB_TOKEN: TOKEN,
      SKILLS_TOKEN: TOKEN,
      SKILLS_TOKEN_HOST: '127.0.0.1:1',
    });
    expect(await p.report('sync')).toMatchObject({
      code: 3,
      error: { code: 'source_unauthorized', hint: expect.stringContaining('credential helper') },
    });
    expect(server.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test("the user's credential helper works, and so does a password in the URL, which is kept out of the lock", async () => {
    const server = await privateServer();
    const helped = on(`${server.url}/acme/skills`);
    helped.home.write({
      '.gitconfig': '[credential]\nhelper = store\n',
      '.git-credentials': `https://me:${TOKEN}@${server.host}\n`,
    });
    await helped.ok('sync');
    const inline = on(`https://me:${TOKEN}@${server.host}/acme/skills`);
    expectNoTrace(inline, await inline.ok('sync'));
    expect(inline.read('.skillsrc.lock')).toBe(helped.read('.skillsrc.lock'));
  });

  test.skipIf(!hasTmux)('on a terminal, Git may ask for it', async () => {
    const server = await serve(gitBackend(gitRegistry(skills('a/one')), { password: TOKEN, filter: false }), tls);
    const session = terminal(on(`${server.url}/acme/skills`), ['sync']);
    await session.answer('Username for', 'me', 'Enter');
    await session.answer('Password for', TOKEN, 'Enter');
    expect(await session.exitCode()).toBe(0);
  });

  test.skipIf(isWindows)("ssh and scp-style URLs go through the user's own ssh command and agent", async () => {
    const registry = gitRegistry(skills('a/one'));
    const tools = new Folder().write({
      ssh: {
        run: '#!/bin/sh\n[ "$SSH_AUTH_SOCK" = /my/agent ] || exit 255\nfor last; do :; done\nexec sh -c "$last"\n',
      },
    });
    for (const url of [`git@localhost:${registry.root}`, `ssh://git@localhost${registry.root}`]) {
      const p = Object.assign(projectOn(url), {
        env: { GIT_SSH_COMMAND: tools.path('ssh'), SSH_AUTH_SOCK: '/my/agent' },
      });
      await p.ok('sync');
      expect(p.installed()).toEqual(['one']);
    }
  });
});

describe.each([
  ['Git', '/acme/skills'],
  ['an archive', '/pack.tar.gz'],
])('%s over HTTPS', (kind, path) => {
  const content = () =>
    kind === 'Git' ? gitBackend(gitRegistry(skills('a/one'))) : (_, response) => response.end(ARCHIVE);

  test.each([
    ['neither', 0],
    ['the second', 3],
    // Git does not follow a redirect that comes after a password.
    ['the first', kind === 'Git' ? 3 : 0],
  ])('a redirect to a second origin never takes the token along, where %s asks for one', async (asker, code) => {
    const guarded = (name, handler) => (request, response) => {
      if (asker !== name || request.headers.authorization) return handler(request, response);
      response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end();
    };
    const second = await serve(guarded('the second', content()), tls);
    const first = await serve(
      guarded('the first', (request, response) =>
        response.writeHead(302, { location: second.url + request.url }).end(),
      ),
      tls,
    );
    const p = on(first.url + path, { SKILLS_TOKEN: TOKEN, SKILLS_TOKEN_HOST: first.host });
    const result = await p.run('sync');
    expectNoTrace(p, result);
    expect([result.code, new Set(second.requests.map(({ headers }) => headers.authorization))]).toEqual([
      code,
      new Set([undefined]),
    ]);
  });

  test.each(['http://', ''])('it goes through a proxy whose address starts with %j', async (scheme) => {
    const proxy = await proxyTo((await serve(content(), tls)).port);
    await on(`https://skills.test${path}`, { HTTPS_PROXY: proxy.url.replace('http://', scheme) }).ok('sync');
    expect(proxy.tunnels).toContain('skills.test:443');
  });

  test('an unknown certificate is refused', async () => {
    const p = Object.assign(on((await serve(content(), tls)).url + path), { env: {} });
    expect(await p.run('sync')).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/certificate.*GIT_SSL_CAINFO.*NODE_EXTRA_CA_CERTS/s),
    });
  });

  slowTest('401, 403, 404 and 429 each get their own hint', async () => {
    const errors = [];
    for (const status of [401, 403, 404, 429]) {
      const server = await serve(
        (_, response) => response.writeHead(status, status === 429 ? { 'retry-after': '3600' } : {}).end(),
        tls,
      );
      const p = on(server.url + path);
      const { code, error } = await p.report('sync');
      expect([code, p.entries()]).toEqual([3, ['.skillsrc']]);
      errors.push(error);
    }
    expect(errors.map((error) => error.code)).toEqual([
      'source_unauthorized',
      'source_forbidden',
      'source_not_found',
      'source_rate_limited',
    ]);
    expect(new Set(errors.map((error) => error.hint)).size).toBe(4);
  });

  slowTest('a server that never answers runs into the time-out', async () => {
    const p = on((await serve(() => {}, tls)).url + path, { SKILLS_TIMEOUT: '1' });
    expect(await p.report('sync')).toMatchObject({ code: 3, error: { code: 'source_timeout' } });
  });

  test('a body that is always cut off fails, and leaves nothing', async () => {
    const server = await serve(
      (_, response) =>
        response
          .writeHead(200, { 'content-length': ARCHIVE.length })
          .write(ARCHIVE.subarray(0, 50), () => response.destroy()),
      tls,
    );
    const p = on(server.url + path);
    expect([(await p.run('sync')).code, p.entries(), p.home.files('.cache/skillsrc/downloads')]).toEqual([
      3,
      ['.skillsrc'],
      [],
    ]);
    expect(server.requests.length).toBeLessThanOrEqual(3);
  });
});

slowSuite('archives', () => {
  test('content is pinned by digest, ETags spare a download, and a signed query is never stored', async () => {
    let body = ARCHIVE;
    const statuses = [];
    const server = await serve((request, response) => {
      statuses.push(request.headers['if-none-match'] === digestOf(body) ? 304 : 200);
      response.writeHead(statuses.at(-1), { etag: digestOf(body) }).end(statuses.at(-1) === 200 ? body : undefined);
    });
    const p = on(`${server.url}/pack.tar.gz?signature=${TOKEN}`);
    expectNoTrace(p, await p.ok('sync'));
    expect([p.read('.skillsrc.lock').includes(digestOf(ARCHIVE)), p.read('.claude/skills/one/same.sh')]).toEqual([
      true,
      'true',
    ]);
    expect(isWindows || statSync(p.path('.claude/skills/one/go.sh')).mode & 0o100).toBeTruthy();
    await p.write({ '.claude': null }).ok('sync', '--offline');
    await p.ok('update');
    expect(statuses).toEqual([200, 304]);

    body = tarGz({ 'two/SKILL.md': skill('two') });
    const clone = p.commit().clone();
    expect(await clone.report('sync')).toMatchObject({ code: 3, error: { code: 'source_changed' } });
    await clone.ok('update');
    expect(clone.installed()).toEqual(['two']);
  });

  test('429, 503 and a cut-off body are tried again, after Retry-After', async () => {
    for (const fault of [
      (response) => response.writeHead(429, { 'retry-after': '1' }).end(),
      (response) => response.writeHead(503).end(),
      (response) => response.write('x', () => response.destroy()),
    ]) {
      const server = await serve((_, response) =>
        server.requests.length === 1 ? fault(response) : response.end(ARCHIVE),
      );
      await on(`${server.url}/pack.tgz`).ok('sync');
      expect(server.requests).toHaveLength(2);
    }
  });

  test('plain HTTP off loopback, a downgrade, a redirect loop and a web page are refused', async () => {
    expect(await on('http://skills.test/pack.tar.gz').report('sync')).toMatchObject({
      code: 2,
      error: { code: 'source_invalid' },
    });
    const plain = await serve((_, response) => response.end('<html>'));
    const server = await serve(
      (request, response) =>
        response.writeHead(302, { location: request.url.includes('loop') ? request.url : plain.url }).end(),
      tls,
    );
    expect([(await on(`${server.url}/down.tgz`).run('sync')).stderr, plain.requests]).toEqual([
      expect.stringContaining('not HTTPS'),
      [],
    ]);
    expect((await on(`${server.url}/loop.tgz`).run('sync')).stderr).toContain('over 5 redirects');
    expect((await on(`${plain.url}/page.tgz`).run('sync')).stderr).toContain('cannot be read as an archive');
  });

  test.each(['github', 'gitlab'])('without Git, %s gives the same lock and files', async (forge) => {
    const registry = gitRegistry({ ...skills('a/one', 'b/two'), 'skills/a/one/go.sh': { run: 'true' } }, 'v1').commit(
      skills('a/later', 'b/newer'),
    );
    const backend = gitBackend(registry, { password: TOKEN });
    const api =
      forge === 'github'
        ? /^\/api\/v3\/repos\/acme\/skills\/tarball\/(\w+)$/
        : /^\/api\/v4\/projects\/acme%2Fskills\/repository\/archive.tar.gz\?sha=(\w+)$/;
    const server = await serve((request, response) => {
      const commit = request.headers.authorization === `Bearer ${TOKEN}` && request.url.match(api)?.[1];
      if (!commit) return backend(request, response);
      response.end(
        execFileSync('git', ['archive', '--format=tar.gz', '--prefix=skills-x/', commit], { cwd: registry.root }),
      );
    }, tls);
    const env = {
      ...tls.env,
      ...(forge === 'github'
        ? { GITHUB_SERVER_URL: server.url, GITHUB_TOKEN: TOKEN }
        : { CI_SERVER_URL: server.url, GITLAB_TOKEN: TOKEN }),
    };
    const [withGit, without] = [{}, { PATH: new Folder().root }].map((more) =>
      Object.assign(projectOn(`${server.url}/acme/skills`, { skills: { a: { ref: 'v1' }, b: null } }), {
        env: { ...env, ...more },
      }),
    );
    await withGit.ok('sync');
    expectNoTrace(without, await without.ok('sync'));
    await without.write({ '.claude': null }).ok('sync', '--offline');
    expect([without.installed(), without.tree()]).toEqual([['newer', 'one', 'two'], withGit.tree()]);
    expect((await without.report('outdated')).outdated).toEqual([]);
    expect(await without.configure({ registry: registry.url, skills: '*' }).report('sync')).toMatchObject({
      code: 3,
      error: { code: 'git_missing' },
    });
  });
});

describe('sites', () => {
  const SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
  const site = (pages) =>
    serve((request, response) =>
      pages[request.url] ? response.end(pages[request.url]) : response.writeHead(404).end(),
    );

  slowTest('an index with digests gives Markdown, tar and zip skills, and a bad entry stops no other', async () => {
    const pages = {
      '/.well-known/agent-skills/one/SKILL.md': skill('one'),
      '/two.tar.gz': tarGz({ 'SKILL.md': skill('two'), 'notes/a.md': 'A.' }),
      '/three.zip': zipSync({ 'SKILL.md': Buffer.from(skill('three')), 'b.md': Buffer.from('B.') }),
      '/escape.zip': zipSync({ 'SKILL.md': Buffer.from(skill('escape')), '../x': Buffer.from('x') }),
      '/reach.tar.gz': tarGz({
        'SKILL.md': skill('reach'),
        x: { type: 'SymbolicLink', linkpath: '../two/notes/a.md' },
      }),
    };
    const archive = (name, url) => ({ name, type: 'archive', url, digest: digestOf(pages[url]) });
    const entries = [
      { name: 'one', type: 'skill-md', url: 'one/SKILL.md', digest: digestOf(skill('one')) },
      ...[
        archive('two', '/two.tar.gz'),
        archive('three', '/three.zip'),
        archive('escape', '/escape.zip'),
        archive('reach', '/reach.tar.gz'),
      ],
      { name: 'forged', type: 'skill-md', url: 'one/SKILL.md', digest: digestOf('other') },
      { name: '../up', type: 'skill-md', url: 'one/SKILL.md', digest: digestOf(skill('one')) },
    ];
    const publish = (list, $schema = SCHEMA) =>
      Object.assign(pages, { '/.well-known/agent-skills/index.json': JSON.stringify({ $schema, skills: list }) });
    const p = on((await site(publish(entries))).url);
    expect(await p.run('sync')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(
        /"..\/up"[\s\S]*escape cannot be read[\s\S]*forged does not match[\s\S]*x is a link/,
      ),
    });
    expect([p.installed(), p.read('.claude/skills/two/notes/a.md'), p.read('.claude/skills/three/b.md')]).toEqual([
      ['one', 'reach', 'three', 'two'],
      'A.',
      'B.',
    ]);
    expect(p.files('.claude/skills/reach')).toEqual(['.claude/skills/reach/SKILL.md']);

    publish(entries.slice(0, 2));
    expect(await p.commit().clone().report('sync')).toMatchObject({ code: 3, error: { code: 'source_changed' } });
    await p.ok('update');
    await p.write({ '.claude': null }).ok('sync', '--offline');
    expect(p.installed()).toEqual(['one', 'two']);
    publish([], 'https://example.com/9.json');
    expect((await p.run('update')).stderr).toContain('unknown format');
  });

  test('the older index, which lists files, is pinned by their content', async () => {
    const pages = {
      '/.well-known/skills/index.json': JSON.stringify({ skills: [{ name: 'one', files: ['SKILL.md', 'a b.md'] }] }),
      '/.well-known/skills/one/SKILL.md': skill('one'),
      '/.well-known/skills/one/a%20b.md': 'A.',
    };
    const p = on(`${(await site(pages)).url}/.well-known/skills/index.json`);
    await p.ok('sync');
    pages['/.well-known/skills/one/a%20b.md'] = 'Swapped.';
    expect([p.read('.claude/skills/one/a b.md'), (await p.commit().clone().run('sync')).code]).toEqual(['A.', 3]);
  });
});
