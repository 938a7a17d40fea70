import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { catalogue, command, mapGitHub } from '../support/marketplaces.js';
import { Folder } from '../support/scratch.js';
import { BIN, REPO } from '../support/shared.js';
import { runsSlowTests } from '../support/slow.js';
import { gitEnvironment, gitRegistry, isWindows, project, Repo, skills, start } from '../support/world.js';

// Every `sh` block of a guide runs as written, in order, in a synced project. package.test.ts runs the README's.

const repo = new Folder(REPO);
const blocksOf = (page, language) =>
  [...repo.read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\``, 'gm'))].map(([, code]) => code);
const guides = repo.files('docs').filter((page) => page.endsWith('.md') && blocksOf(page, 'sh').length > 0);

test.skipIf(isWindows || !runsSlowTests).each(guides)('the commands of %s work', async (page) => {
  const p = project('agents: [claude]\nskills: [common, typescript, react]\n');
  const registry = gitRegistry(skills('common/security', 'common/review'), 'v1.0.0').commit(
    { 'skills/common/review/more.md': 'More.\n' },
    'v1.1.0',
  );
  const [preset] = blocksOf('docs/presets.md', 'yaml');
  const presets = new Repo()
    .commit({ 'skillsrc.preset.yaml': preset }, 'v3.0.0')
    .commit({ 'skillsrc.preset.yaml': preset.replace('v1.0.0', 'v1.1.0') }, 'v3.1.0');
  const marketplace = new Repo().commit({
    '.claude-plugin/marketplace.json': catalogue(
      ['release', 'notes'].map((name) => ({ name, source: `./${name}` })),
      { name: 'acme-plugins' },
    ),
    'release/commands/tag.md': command('Tag a release.'),
    'notes/commands/draft.md': command('Draft the notes.'),
  });
  mapGitHub(p, {
    'acme/more-skills': gitRegistry(skills('docs/changelog')),
    'acme/plugins': marketplace,
    'acme/skills': registry,
    'acme/preset': presets,
  });
  p.home.write({ 'bin/skills': { link: BIN } });
  await p.ok('sync');
  const env = { ...gitEnvironment(p.home.root), PATH: p.home.path('bin') + delimiter + process.env.PATH };
  const { code, text } = await start('bash', ['-exc', blocksOf(page, 'sh').join('')], { cwd: p.root, env });
  expect(code, text).toBe(0);
});

test('every notice code in the source is in the docs', () => {
  const source = repo
    .files('src')
    .filter((path) => !path.includes('doctor'))
    .map((path) => repo.read(path))
    .join('');
  const codes = [...source.matchAll(/(?:code: |warning\(\s*)'([a-z_]+)'/g)].map(([, code]) => code);
  expect(codes.length).toBeGreaterThan(30);
  expect(codes.filter((code) => !repo.read('docs/errors.md').includes(`\`${code}\``))).toEqual([]);
});
