import { expect, test } from 'vitest';
import { ignoreRules } from '../../../src/project/detect/ignore-rules.js';
import { Repo } from '../../support/world.js';

const PATHS = ['f.json', 'a/f.json', 'a/g.txt', 'a/b/f.json', 'a/b/c/f.json', 'b/f.json', 'B2/f.json', '#x/f.json'];

test.each([
  { '': 'b' },
  { '': '/b/\r\n*.txt  \r\n' },
  { '': '\ufeffb2\n\\#x' },
  { '': '*\n!*/\n!*.txt' },
  { '': '/*\n!/a\n/a/*\n!/a/b' },
  { '': 'a\n!a/f.json' },
  { '': 'a/**\n!a/f.json' },
  { '': 'a/**/\n' },
  { '': '**/b/*\n!**/c' },
  { '': 'f.json/\n[z-a]\n[\n\\\n(a|b)\n{a,b}\n!' },
  { '': 'b', a: '!b' },
  { '': 'b\nc', a: '!b', 'a/b': '*.txt' },
  { '': '*.json', 'a/b': '!/f.json' },
  { a: '/f.json\nb/c' },
  { '': '!/b', exclude: 'b' },
  { a: '!b/', exclude: 'b\n*.txt' },
])('the rules %j ignore what Git ignores', ({ exclude = '', ...gitignores }) => {
  const repo = new Repo();
  repo.git('init', '-q');
  repo.write({
    ...Object.fromEntries(PATHS.map((path) => [path, ''])),
    ...Object.fromEntries(Object.entries(gitignores).map(([folder, text]) => [`./${folder}/.gitignore`, text])),
    '.git/info/exclude': exclude,
  });
  const keptByGit = repo.git('-c', 'core.ignoreCase=false', 'ls-files', '--others', '--exclude-standard').split('\n');
  const isIgnored = ignoreRules({
    gitignoreIn: (folder) => gitignores[folder] ?? '',
    excludes: [exclude],
    ignoreCase: false,
  });
  expect(PATHS.filter((path) => !isIgnored(path, false))).toEqual(PATHS.filter((path) => keptByGit.includes(path)));
});
