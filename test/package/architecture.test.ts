import { expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { REPO } from '../support/shared.js';

test('every function and file that ARCHITECTURE.md names exists', () => {
  const repo = new Folder(REPO);
  const page = repo.read('ARCHITECTURE.md');
  const source = repo
    .files('src')
    .map((path) => repo.read(path))
    .join('\n');
  const functions = page.match(/(?<=`)[a-z]+[A-Z]\w+(?=`)/g);
  const files = page.match(/(?<=`)[\w/-]+\.ts(?=`)/g);
  expect(functions.length).toBeGreaterThan(20);
  expect(functions.filter((name) => !source.includes(`function ${name}`))).toEqual([]);
  expect(files.filter((path) => !repo.has(`src/${path}`) && !repo.has(path))).toEqual([]);
});
