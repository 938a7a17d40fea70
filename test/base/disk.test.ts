import { chmodSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ProbeTable, probeSections } from '../../src/base/cache/probe-table.js';
import { Disk, FOLDERS } from '../../src/base/disk.js';
import { Folder } from '../support/scratch.js';
import { isWindows } from '../support/world.js';

const storedTable = (probes) =>
  new ProbeTable(
    probeSections(probes).map((section) => Buffer.concat([...section].map((chunk) => Buffer.from(chunk)))),
  );

function sample() {
  return new Folder().write({
    'a/b/file.md': 'one\ntwo\n',
    'a/Notes.MD': '',
    'a/link': { link: 'b/file.md' },
    loop: { link: 'loop' },
  });
}

function turnIntoLink(folder) {
  renameSync(folder.path('a/b'), folder.path('moved'));
  folder.write({ 'a/b': { link: '../moved' } });
}

describe.skipIf(isWindows)('Disk', () => {
  test.each([
    [undefined, ['Notes.MD', 'b', 'link']],
    [FOLDERS, ['b']],
    [{ kinds: ['file', 'link'] }, ['Notes.MD', 'link']],
    [{ name: /\.md$/i }, ['Notes.MD']],
    [{ kinds: ['folder'], name: /\.md$/i }, []],
  ])('lists with the filter %o', (filter, names) => {
    expect(new Disk(sample().root).list('a', filter).map(({ name }) => name)).toEqual(names);
  });

  test.each([
    ['a folder above a file becomes a link', (disk) => disk.fileWithoutLinks('a/b/file.md'), turnIntoLink],
    ['an obstacle appears', (disk) => disk.obstacle('a/b'), turnIntoLink],
    ['a missing folder appears', (disk) => disk.isVacant('c/d'), (folder) => folder.write({ 'c/d/e': '' })],
    ['a size changes', (disk) => disk.size('a/b/file.md'), (folder) => folder.append('a/b/file.md', 'x')],
    [
      'only line ends change',
      (disk) => disk.read('a/b/file.md'),
      (folder) => folder.replace('a/b/file.md', /\n/g, '\r\n'),
    ],
    ['a run bit changes', (disk) => disk.file('a/b/file.md'), (folder) => chmodSync(folder.path('a/b/file.md'), 0o755)],
    ["a link's target changes", (disk) => disk.file('a/link'), (folder) => folder.append('a/b/file.md', 'x')],
    [
      "a link's text changes",
      (disk) => disk.linkTarget('a/link'),
      (folder) => folder.write({ 'a/link': { link: '../a/b/file.md' } }),
    ],
    ['a listed entry changes its kind', (disk) => disk.list('a'), turnIntoLink],
    [
      'a read that failed would succeed',
      (disk) => expect(() => disk.realPath('loop')).toThrow(),
      (folder) => folder.write({ loop: { link: 'a' } }),
    ],
  ])('stored probes notice that %s', async (_, read, change) => {
    const folder = sample();
    // Only a file that is older than a tick of the clock gets a signature, and signatures are under test too.
    await sleep(30);
    const disk = new Disk(folder.root);
    read(disk);
    const stored = storedTable(disk.probes());
    const before = [...stored.changed()];
    change(folder);
    expect([before.length, [...stored.changed()].length > 0]).toEqual([0, true]);
  });

  test('an entry that the filter leaves out may come and go', () => {
    const folder = sample();
    const disk = new Disk(folder.root);
    disk.list('a', FOLDERS);
    folder.write({ 'a/new.md': '' });
    expect(disk.isUnchanged()).toBe(true);
  });
});
