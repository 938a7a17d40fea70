import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { catalogue, command, mapGitHub } from '../support/marketplaces.js';
import { Folder } from '../support/scratch.js';
import { BIN, REPO } from '../support/shared.js';
import { runsSlowTests } from '../support/slow.js';
import { gitEnvironment, gitRegistry, isWindows, packageCopy, Repo, skills } from '../support/world.js';
import { codeBlocks, deadLinks, pagesOf } from './manual/pages.js';
import { runTranscript, showsOutput, withPrintedOutput } from './manual/transcript.js';
import { npm, npmSettings } from './npm.js';

const repo = new Folder(REPO);
const pages = pagesOf(repo);
const TUTORIAL = 'docs/getting-started.md';

/** The reference calls these repositories by name. The tutorial and the guides make all that they need themselves. */
function exampleRepositories() {
  const marketplace = new Repo().commit({
    '.claude-plugin/marketplace.json': catalogue(
      ['release', 'notes'].map((name) => ({ name, source: `./${name}` })),
      { name: 'acme-plugins' },
    ),
    'release/commands/tag.md': command('Tag a release.'),
    'notes/commands/draft.md': command('Draft the notes.'),
  });
  return {
    'acme/more-skills': gitRegistry(skills('docs/changelog')),
    'acme/plugins': marketplace,
    'acme/skills': gitRegistry(skills('common/security', 'common/review'), 'v1.0.0').commit(
      { 'skills/common/review/more.md': 'More.\n' },
      'v1.1.0',
    ),
  };
}

/** Packs the built command. The copy has no scripts, because npm would otherwise build it again. */
async function packInto(folder) {
  const copy = packageCopy();
  copy.write({ 'package.json': JSON.stringify({ ...copy.json('package.json'), scripts: {} }) });
  await npm(copy, 'pack', '--pack-destination', folder.root);
}

/** Gives a reader's terminal. It starts in an empty home folder, or for the reference in a synced project. */
async function terminalFor(path) {
  const home = new Folder();
  const isReference = path.startsWith('docs/reference/');
  mapGitHub({ home }, isReference ? exampleRepositories() : {});
  if (repo.read(path).includes('~/skillsrc-')) await packInto(home);
  // The tutorial installs the command itself.
  if (path !== TUTORIAL) home.write({ '.local/bin/skills': { link: BIN }, '.local/bin/skillsrc': { link: BIN } });
  const env = {
    ...gitEnvironment(home.root),
    ...npmSettings(),
    // npm's warnings are about this machine's settings, and no page shows them.
    npm_config_loglevel: 'error',
    npm_config_prefix: home.path('.local'),
    PATH: home.path('.local/bin') + delimiter + process.env.PATH,
    LC_ALL: 'C',
  };
  if (!isReference) return { cwd: home.root, env };
  home.write({ 'shop/.skillsrc': 'agents: [claude]\nskills: [common, typescript, react]\n' });
  const terminal = { cwd: home.path('shop'), env };
  await runTranscript('```console\n$ skills sync\n```', terminal);
  return terminal;
}

/** A command may fail only where the page says so: it shows an error, or it goes on to print the exit code. */
function failsUnannounced({ exitCode, printed }, next) {
  return exitCode !== 0 && !/^error: /m.test(printed) && next?.command !== 'echo $?';
}

describe.skipIf(isWindows || !runsSlowTests)('the manual', () => {
  const withCommands = pages.filter((path) => codeBlocks(repo.read(path), 'console').length > 0);

  test.each(withCommands)('the commands of %s print what it shows', async (path) => {
    const steps = await runTranscript(repo.read(path), await terminalFor(path));

    if (import.meta.env.MODE === 'docs-output') repo.write({ [path]: withPrintedOutput(repo.read(path), steps) });
    else
      for (const { command, shown, printed } of steps)
        if (!showsOutput(shown, printed)) expect.soft(printed, `$ ${command}`).toBe(shown);
    expect(steps.filter((step, index) => failsUnannounced(step, steps[index + 1]))).toEqual([]);
  });
});

test.each([
  ['one\ntwo\n', 'one\ntwo\n', true],
  ['one\n', 'one\ntwo\n', false],
  ['', 'one\n', false],
  ['one\n...\nfour\n', 'one\ntwo\nthree\nfour\n', true],
  ['one\n...\nfive\n', 'one\ntwo\nthree\nfour\n', false],
  ['a.c\n', 'abc\n', false],
  ['at 4f2a9c1\n', 'at 08fbe7c\n', true],
  ['8 skills\n', '9 skills\n', false],
])('the shown output %j against %j: %s', (shown, printed, fits) => {
  expect(showsOutput(shown, printed)).toBe(fits);
});

test('the README, the tutorial and every guide have commands that are run', () => {
  const taught = pages.filter((path) => /^README|getting-started|guides\//.test(path));
  expect(taught.length).toBeGreaterThan(11);
  expect(taught.filter((path) => codeBlocks(repo.read(path), 'console').length === 0)).toEqual([]);
  // package.test.ts runs these blocks, which build and install the package.
  const shellBlocks = pages.flatMap((path) => codeBlocks(repo.read(path), 'sh').map(() => path));
  expect(shellBlocks).toEqual(['README.md', 'README.md', TUTORIAL]);
});

test('every link leads to a file and a heading', () => {
  expect(deadLinks(repo)).toEqual([]);
  const broken = new Folder().write({ 'a.md': '# Here\n[1](#here) [2](#there) [3](b.md) `[4](c.md)`' });
  expect(deadLinks(broken, ['a.md'])).toEqual(['a.md: #there', 'a.md: b.md']);
});

test('the README lists every page of the manual', () => {
  const readme = repo.read('README.md');
  expect(pages.filter((path) => path.startsWith('docs/') && !readme.includes(`](${path})`))).toEqual([]);
});

test('every notice code in the source is in the docs', () => {
  const source = repo
    .files('src')
    .filter((path) => !path.includes('doctor'))
    .map((path) => repo.read(path))
    .join('');
  const codes = [...source.matchAll(/(?:code: |warning\(\s*)'([a-z_]+)'/g)].map(([, code]) => code);
  expect(codes.length).toBeGreaterThan(30);
  expect(codes.filter((code) => !repo.read('docs/reference/errors.md').includes(`\`${code}\``))).toEqual([]);
});
