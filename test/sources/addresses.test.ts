import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readSettings } from '../../src/project/config/config.js';
import { readConfigFile } from '../../src/project/config/file.js';
import { setRef } from '../../src/project/config/set-ref.js';
import { parseAddress } from '../../src/sources/address.js';
import { readingsOf } from '../../src/sources/address-forms.js';
import { Folder } from '../support/scratch.js';
import { gitBackend, serve } from '../support/servers.js';
import { project, Repo, skill, skills } from '../support/world.js';

const AZURE = 'https://dev.azure.com/acme/proj/_git/kit';
const requestIn = (text) => readSettings(readConfigFile(text, '.skillsrc'), new Folder().root).requests[0];
const configWith = (source) => `sources:\n  - ${JSON.stringify(source)}\n`;

test.each([
  ['acme/kit#v1', 'https://github.com/acme/kit', 'v1', ''],
  ['acme/kit@release/1', 'https://github.com/acme/kit', 'release/1', ''],
  ['acme/kit#kit@1.0', 'https://github.com/acme/kit', 'kit@1.0', ''],
  ['github:acme/kit/skills/one/SKILL.md#v1', 'https://github.com/acme/kit', 'v1', 'skills/one'],
  ['github.com/acme/kit/tree/main/a%20b', 'https://github.com/acme/kit', 'main', 'a b'],
  ['https://www.github.com/acme/kit.zip', 'https://www.github.com/acme/kit.zip', undefined, ''],
  ['git@example.com:acme/kit.git#v1', 'git@example.com:acme/kit', 'v1', ''],
  [`${AZURE}?path=/skills/one&version=GBfeature%2Fx&_a=contents`, AZURE, 'feature/x', 'skills/one'],
  [`${AZURE}?version=GTv1&path=%2Fone%2FSKILL.md`, AZURE, 'v1', 'one'],
  [`${AZURE}?path=/&version=GC0123abc`, AZURE, '0123abc', ''],
  ['https://me@bitbucket.org/acme/kit.git', 'https://bitbucket.org/acme/kit', undefined, ''],
  ['https://bitbucket.org/acme/kit/src/main/skills/', 'https://bitbucket.org/acme/kit', 'main', 'skills'],
  ['bitbucket.org/acme/kit/src/0123abc/one/SKILL.md?at=a%2Fb', 'https://bitbucket.org/acme/kit', 'a/b', 'one'],
  [
    'https://example.com/projects/AC/repos/kit/browse/one?at=refs%2Fheads%2Fx',
    'https://example.com/scm/ac/kit',
    'x',
    'one',
  ],
  ['https://example.com/a/b/tree/c', 'https://example.com/a/b/tree/c', undefined, ''],
  ['https://example.com/a.zip#part', 'https://example.com/a.zip', undefined, ''],
  [
    'https://example.com/docs/.well-known/skills/',
    'https://example.com/docs/.well-known/skills/index.json',
    undefined,
    '',
  ],
  ['./c#/skills', './c#/skills', undefined, ''],
])('from: %s', (from, id, ref, base) => {
  expect(requestIn(configWith(from))).toMatchObject({ address: { id }, ref, base });
});

test('keys win over the address, which may name neither a skill nor a path that escapes', () => {
  expect(requestIn(configWith({ from: 'acme/kit/a#v1', ref: 'v2', path: 'b' }))).toMatchObject({
    ref: 'v2',
    base: 'b',
  });
  expect(() => requestIn(configWith('acme/kit#v1@one'))).toThrow('cannot name a skill');
  expect(() => requestIn(configWith('acme/kit/../../../x'))).toThrow('escapes');
});

test.each(['sources:\n  - acme/kit/a#v1\n', 'sources: [{from: "acme/kit/a@v1"}]\n'])(
  'a ref moves out of %j',
  (text) => {
    expect(parse(setRef(text, requestIn(text), 'v2')).sources).toEqual([{ from: 'acme/kit', ref: 'v2', path: 'a' }]);
  },
);

test.each([
  ['acme/kit/a@one', { path: 'a', skill: 'one' }],
  ['acme/kit#v1@one', { ref: 'v1', skill: 'one' }],
  ['acme/kit@one#v1', { ref: 'v1', skill: 'one' }],
  ['acme/kit@v1@one', { ref: 'v1', skill: 'one' }],
])('if no ref has that name, %s names a skill', (text, reading) => {
  expect(readingsOf(text)[1]).toEqual({ from: 'acme/kit', ...reading });
});

test.each([
  ['me', false],
  ['first.last%40example.com', false],
  ['ghp_short', true],
  [`glpat-${'x'.repeat(20)}`, true],
  ['0123456789abcdef0123456789abcdef01234567', true],
])('the user name %s is a token: %s', (name, isToken) => {
  const { credentials, location, label } = parseAddress(`https://${name}@example.com/acme/kit`, '', 'here');
  expect([credentials !== undefined, location, label]).toEqual([isToken, 'https://example.com/acme/kit', location]);
});

describe('add', () => {
  function projectWithKit(...urls) {
    const kit = new Repo().commit(skills('one', 'two', 'three'));
    kit.git('branch', 'three');
    const p = project('agents: [claude]\nskills: []\n');
    const aliases = urls.map((url) => `insteadOf = ${url}\n`).join('');
    p.home.write({ '.gitconfig': `[protocol "https"]\nallow = never\n[url "${kit.url}"]\n${aliases}` });
    return p;
  }
  const sourcesOf = (p) => parse(p.read('.skillsrc')).sources;

  test('@x is a ref if there is one, or else a skill, or else an error that names both', async () => {
    const p = projectWithKit('https://github.com/acme/kit');
    expect((await p.report('add', 'acme/kit@tow')).error).toMatchObject({
      code: 'ref_not_found',
      message: expect.stringContaining('no skill "tow"'),
      hint: 'did you mean "two"?',
    });
    await p.ok('add', 'acme/kit@one');
    expect([sourcesOf(p), p.installed()]).toEqual([[{ from: 'acme/kit', include: ['one'] }], ['one']]);
    await p.ok('add', 'acme/kit@three', '--skill', 'two');
    expect(sourcesOf(p)).toEqual([{ from: 'acme/kit', include: ['one', 'two'], ref: 'three' }]);
  });

  test("a page gives its ref and folder, a person's name is not saved, and a token is refused unprinted", async () => {
    const p = projectWithKit(AZURE, 'https://bitbucket.org/acme/kit');
    await p.ok('add', `${AZURE.replace('//', '//acme@')}?path=/skills/one&version=GBmain`);
    await p.ok('add', 'https://me@bitbucket.org/acme/kit/src/three/skills/two/');
    const refused = await p.run('add', 'https://ghp_secret@github.com/acme/kit');
    expect([refused.code, refused.text.includes('ghp_secret')]).toEqual([2, false]);
    expect(sourcesOf(p)).toEqual([
      { from: AZURE.replace('//', '//acme@'), ref: 'main', path: 'skills/one' },
      { from: 'https://bitbucket.org/acme/kit', ref: 'three', path: 'skills/two' },
    ]);
  });
});

test.each(['a token', 'a credential helper', 'nothing else'])('a lone user name signs in beside %s', async (kind) => {
  const backend = gitBackend(new Repo().commit(skills('one')));
  const accepted = { 'a token': 'x-access-token:secret', 'a credential helper': 'me:secret', 'nothing else': 'me:' }[
    kind
  ];
  const server = await serve((request, response) => {
    if (request.headers.authorization === `Basic ${btoa(accepted)}`) return backend(request, response);
    response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  const p = project({ agents: ['claude'], sources: [`http://me@${server.host}/acme/skills`] });
  if (kind === 'a token') p.env = { SKILLS_TOKEN: 'secret', SKILLS_TOKEN_HOST: server.host };
  if (kind === 'a credential helper') {
    const stored = `http://other:wrong@${server.host}\nhttp://me:secret@${server.host}\n`;
    p.home.write({ '.gitconfig': '[credential]\nhelper = store\n', '.git-credentials': stored });
  }
  await p.ok('sync');
  expect([p.installed(), p.read('.skillsrc.lock').includes('me@')]).toEqual([['one'], false]);
});

test("a site's bare address also finds the index of draft 0.1", async () => {
  const pages = {
    '/.well-known/skills/index.json': JSON.stringify({ skills: [{ name: 'one', files: ['SKILL.md'] }] }),
    '/.well-known/skills/one/SKILL.md': skill('one'),
  };
  const server = await serve(({ url }, response) => response.writeHead(pages[url] ? 200 : 404).end(pages[url]));
  const p = project();
  await p.ok('add', server.url, '--agents', 'claude');
  expect(p.installed()).toEqual(['one']);
});
