import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { digestOf, tarGz } from '../support/archives.js';
import { serve } from '../support/servers.js';
import { isWindows, project, skill } from '../support/world.js';

const UNIX = 3;
const withMode = (text, mode) => [Buffer.from(text), { os: UNIX, attrs: (mode << 16) >>> 0 }];
const zipOf = (name) => Buffer.from(zipSync({ [`${name}/SKILL.md`]: Buffer.from(skill(name)) }));

test('a .zip behind a URL is installed with its run bits and links, and is pinned by its digest', async () => {
  const zip = zipSync({
    'pack-1.0/skills/one/SKILL.md': Buffer.from(skill('one')),
    'pack-1.0/skills/one/go.sh': withMode('true', 0o100755),
    'pack-1.0/skills/one/same.sh': withMode('go.sh', 0o120777),
    'pack-1.0\\skills\\two\\SKILL.md': Buffer.from(skill('two')),
    '__MACOSX/pack-1.0/._skills': Buffer.from('attributes'),
  });
  const server = await serve((_, response) => response.end(zip));
  const p = project();
  await p.ok('add', `${server.url}/Pack.ZIP`, '--agents', 'claude');
  expect([p.installed(), p.read('.claude/skills/one/same.sh')]).toEqual([['one', 'two'], 'true']);
  expect(isWindows || statSync(p.path('.claude/skills/one/go.sh')).mode & 0o100).toBeTruthy();
  expect(p.read('.skillsrc.lock')).toContain(digestOf(zip));
});

test('a sync follows an archive on this machine, and --locked notices that it changed', async () => {
  const files = { 'vendor/a.zip': zipOf('one'), 'b.tar.gz': tarGz({ 'SKILL.md': skill('b') }), 'c.zip': zipOf('c') };
  const p = project(undefined, files);
  p.configure({ agents: ['claude'], sources: ['./b.tar.gz', pathToFileURL(p.path('c.zip')).href] });
  await p.ok('add', 'vendor/a.zip');
  expect([p.installed(), p.read('.skillsrc')]).toEqual([['b', 'c', 'one'], expect.stringContaining('./vendor/a.zip')]);

  p.write({ 'vendor/a.zip': zipOf('two') });
  expect((await p.run('sync', '--locked')).code).toBe(1);
  await p.ok('sync');
  expect(p.installed()).toEqual(['b', 'c', 'two']);
});

/** A zip file whose directory states another unpacked size for its only member. */
function withStatedSize(size) {
  const zip = zipOf('one');
  zip.writeUInt32LE(size, zip.indexOf('PK\x01\x02', 0, 'latin1') + 24);
  return zip;
}

test.each([
  ['a path that escapes', Buffer.from(zipSync({ '../x/SKILL.md': Buffer.from(skill('x')) })), '../x'],
  ['a size past the limit', withStatedSize(2 ** 31), 'over the limit'],
  ['more bytes than it states', withStatedSize(10), 'cannot be read as an archive'],
  ['a missing end', zipOf('one').subarray(0, 60), 'cannot be read as an archive'],
])('a .zip with %s is refused whole', async (_, zip, reason) => {
  const p = project({ agents: ['claude'], sources: ['./pack.zip'] }, { 'pack.zip': zip });
  expect((await p.report('sync')).error).toMatchObject({
    code: 'source_refused',
    message: expect.stringContaining(reason),
  });
  expect(p.entries()).toEqual(['.skillsrc', 'pack.zip']);
});

test('a .skill file is a zip, and any other loose file is refused in place of the folder around it', async () => {
  const files = {
    'downloads/one.skill': zipOf('one'),
    'downloads/notes.txt': 'Notes.',
    'downloads/other/SKILL.md': skill('other'),
  };
  const p = project({ agents: ['claude'] }, files);
  expect((await p.report('add', './downloads/notes.txt')).error.code).toBe('source_invalid');
  await p.ok('add', './downloads/one.skill');
  expect(p.installed()).toEqual(['one']);
});

test("a .skill file among a release's downloads is an archive, and no repository", async () => {
  const server = await serve((_, response) => response.end(zipOf('one')));
  const p = project({ agents: ['claude'] });
  await p.ok('add', `${server.url}/acme/skills/releases/download/v1/one.skill`);
  await p.ok('sync', '--locked');
  expect(p.installed()).toEqual(['one']);
});
