import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SkillLoader } from '../support/library.js';
import { Folder } from '../support/scratch.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, isWindows, project, skill, skills, synced, triggers } from '../support/world.js';

const CLAUDE = '.claude/skills';
const SHARED = '.agents/skills';
const LIBRARY = '.agents/skill-library';

/** Every version matches the same file, so that one `match` returns all the skills. */
const version = (name, description, front = '') =>
  skill(name, { description, front: front + triggers({ files: ['every.file'] }) });

const registry = () => gitRegistry({ 'skills/a/alpha/SKILL.md': version('alpha', 'Original.') });
const twoAgents = (config = {}) => synced(registry(), { agents: ['claude', 'codex'], ...config });

const pick = (rows, ...keys) => rows.map((row) => keys.map((key) => row[key])).sort((a, b) => a[0].localeCompare(b[0]));

/** Checks that `list`, `list --all`, `match` and `show` agree, and returns each skill's name, path and description. */
async function agreedSkills(p) {
  const listed = (await p.report('list')).skills;
  const keys = ['name', 'path', 'description', 'tier', 'category', 'tokens'];
  expect(pick((await p.report('list', '--all')).skills, ...keys)).toEqual(pick(listed, ...keys));
  expect(pick((await p.report('match', 'every.file')).matches, ...keys)).toEqual(pick(listed, ...keys));
  for (const { name, path, description, tier } of listed)
    expect(await p.report('show', name)).toMatchObject({ path, description, tier });
  return pick(listed, 'name', 'path', 'description').map((row) => row.join(' ').replace('/SKILL.md', ''));
}

async function loadedByLibrary(p, ...folders) {
  const loader = new SkillLoader({ paths: { repo: folders.map((folder) => p.path(folder)) } });
  return (await loader.initialize()).skills.map(({ id, description }) => `${id} ${description}`);
}

describe('the choice among copies', () => {
  test.each([
    ['an edit in the first copy', { [SHARED]: 'Edited.' }, SHARED, 'Edited.'],
    ['an edit in the second copy', { [CLAUDE]: 'Edited.' }, CLAUDE, 'Edited.'],
    ['two different edits', { [CLAUDE]: 'One.', [SHARED]: 'Two.' }, SHARED, 'Two.'],
    ['an own copy in the library', { [LIBRARY]: 'Stray.' }, SHARED, 'Original.'],
  ])('every command, the index and the library agree on %s', async (_, descriptions, folder, expected) => {
    const p = await twoAgents();
    await p.ok('match', 'every.file');
    for (const [root, text] of Object.entries(descriptions))
      p.write({ [`${root}/alpha/SKILL.md`]: version('alpha', text) });

    expect(await agreedSkills(p)).toEqual([`alpha ${folder}/alpha ${expected}`]);
    expect(await loadedByLibrary(p, CLAUDE, SHARED)).toEqual([`alpha ${expected}`]);
    const hook = await p.start(['hook', 'claude'], { input: '{"tool_input": {"file_path": "every.file"}}' });
    expect(hook.stdout).toContain(`(${folder}/alpha/SKILL.md): ${expected}`);
    await p.ok('index');
    expect(p.json(`${CLAUDE}/skill-index.json`).skills.alpha.fullDescription).toBe(expected);
  });

  test('a copy that cannot be parsed gives way to a good one, with a warning', async () => {
    const p = (await twoAgents()).write({ [`${SHARED}/alpha/SKILL.md`]: '---\nname: alpha\n' });
    expect(await agreedSkills(p)).toEqual([`alpha ${CLAUDE}/alpha Original.`]);
    expect((await p.ok('show', 'alpha')).stderr).toContain(`${SHARED}/alpha/SKILL.md is passed over`);
  });

  test.skipIf(isWindows || process.getuid?.() === 0)('so does a copy that the system refuses to read', async () => {
    const p = await twoAgents();
    chmodSync(p.path(`${SHARED}/alpha/SKILL.md`), 0);
    expect(await agreedSkills(p)).toEqual([`alpha ${CLAUDE}/alpha Original.`]);
    expect((await p.report('doctor')).findings).toMatchObject([{ code: 'unreadable', skill: 'alpha' }]);
  });

  slowTest('a deferred skill stops being deferred once an agent has a copy of it', async () => {
    const p = await twoAgents({ context: { deferred: ['alpha'] } });
    expect(await agreedSkills(p)).toEqual([`alpha ${LIBRARY}/alpha Original.`]);
    p.write({ [`${CLAUDE}/alpha/SKILL.md`]: version('alpha', 'Mine.') });
    expect(await agreedSkills(p)).toEqual([`alpha ${CLAUDE}/alpha Mine.`]);
    expect((await p.report('show', 'alpha')).tier).toBe('always');
  });

  test('a handler that is edited in one copy is the one that runs', async () => {
    const files = { ...skills('a/greet'), 'skills/a/greet/index.js': "export const handle = () => 'original';" };
    const p = await synced(gitRegistry(files), { agents: ['claude', 'codex'] });
    p.replace(`${CLAUDE}/greet/index.js`, 'original', 'edited');
    expect((await p.ok('run', 'greet', '--approve')).stdout).toBe('edited\n');
  });

  test('an edit of a user-wide skill is seen from any project, with its category and source', async () => {
    const p = project({ agents: ['claude'] });
    p.home.write({
      '.config/skillsrc/.skillsrc': JSON.stringify({
        registry: registry().url,
        agents: ['claude', 'codex'],
        skills: '*',
      }),
    });
    await p.ok('sync', '--global');
    await p.ok('match', 'every.file');
    p.home.replace(`${CLAUDE}/alpha/SKILL.md`, 'Original', 'Edited');

    const [{ path, ...listed }] = (await p.report('list', '--global')).skills;
    expect([path, listed]).toMatchObject([`${CLAUDE}/alpha/SKILL.md`, { description: 'Edited.', category: 'a' }]);
    expect((await p.report('list', '--all')).skills).toMatchObject([{ ...listed, scope: 'user' }]);
    expect((await p.report('list', '--all', '--global')).skills).toMatchObject([{ ...listed, path }]);
    expect((await p.report('match', 'every.file')).matches).toMatchObject([{ description: 'Edited.', category: 'a' }]);
    expect((await p.report('show', 'alpha')).description).toBe('Edited.');

    p.home.write({ '.config/skillsrc/.skillsrc': 'skills: [' });
    expect((await p.run('show', 'alpha')).code).toBe(0);
  });
});

describe('the walk', () => {
  const own = (...folders) =>
    Object.fromEntries(folders.map((folder) => [`${folder}/SKILL.md`, version(folder.split('/').at(-1), 'Own.')]));
  const ownInClaude = (...folders) => own(...folders.map((folder) => `${CLAUDE}/${folder}`));

  slowTest('nested skills have the same names everywhere', async () => {
    const p = project(
      { agents: ['claude'] },
      ownInClaude('top', 'one/top', 'one/twin', 'two/twin', '1/2/3/4/5/6/7/deep'),
    );
    expect(await agreedSkills(p)).toEqual([
      `deep ${CLAUDE}/1/2/3/4/5/6/7/deep Own.`,
      `one-top ${CLAUDE}/one/top Own.`,
      `top ${CLAUDE}/top Own.`,
      `twin ${CLAUDE}/one/twin Own.`,
      `two-twin ${CLAUDE}/two/twin Own.`,
    ]);
    expect(await loadedByLibrary(p, CLAUDE)).toEqual(
      ['deep', 'one-top', 'top', 'twin', 'two-twin'].map((id) => `${id} Own.`),
    );
    expect((await p.report('doctor', 'two-twin')).findings[0]).toMatchObject({
      code: 'nested',
      fix: `move its folder to ${CLAUDE}/two-twin`,
    });
  });

  test('what is not an installed skill is passed over by all', async () => {
    const hidden = [
      '.trash/old',
      '.skillsrc-installed/x',
      'node_modules/x',
      'db/references/example',
      'real/inner',
      '1/2/3/4/5/6/7/8/deep',
    ];
    const p = project({ agents: ['claude'] }, { ...ownInClaude('real', ...hidden), ...own(CLAUDE) });
    expect(await agreedSkills(p)).toEqual([`real ${CLAUDE}/real Own.`]);
    expect(await loadedByLibrary(p, CLAUDE)).toEqual(['real Own.']);
  });

  test("outside an agent's folder, the library also searches dot folders and takes a skill's own folder", async () => {
    const folder = new Folder().write(own('skills/.curated/one', 'skills/.skillsrc-installed/x', 'two'));
    expect(await loadedByLibrary(folder, 'skills', 'two')).toEqual(['one Own.', 'two Own.']);
  });

  test('linked folders are followed, but never in a circle or to skills that are found anyway', async () => {
    const p = project(
      { agents: ['claude'] },
      {
        ...own('kept/single', 'team/first', `${SHARED}/shared`),
        [`${CLAUDE}/single`]: { link: '../../kept/single' },
        [`${CLAUDE}/team`]: { link: '../../team' },
        [`${CLAUDE}/team-again`]: { link: '../../team' },
        [`${CLAUDE}/everything`]: { link: `../../${SHARED}` },
        [`${CLAUDE}/up`]: { link: '../..' },
        [`${CLAUDE}/dangling`]: { link: 'nowhere' },
        [`${CLAUDE}/self`]: { link: 'self' },
        'team/loop': { link: '.' },
      },
    );
    expect(await agreedSkills(p)).toEqual([
      `first ${CLAUDE}/team/first Own.`,
      `shared ${SHARED}/shared Own.`,
      `single ${CLAUDE}/single Own.`,
    ]);
  });

  test('a linked SKILL.md is followed only to Markdown inside the project', async () => {
    const outside = new Folder().write({ 'notes.md': version('outside', 'Secret.') });
    const p = project(
      { agents: ['claude'] },
      {
        'docs/guide.md': version('inside', 'Guide.'),
        '.env': 'Secret.',
        [`${CLAUDE}/inside/SKILL.md`]: { link: '../../../docs/guide.md' },
        [`${CLAUDE}/outside/SKILL.md`]: { link: outside.path('notes.md') },
        [`${CLAUDE}/variables/SKILL.md`]: { link: '../../../.env' },
      },
    );
    expect(await agreedSkills(p)).toEqual([`inside ${CLAUDE}/inside Guide.`]);
    p.replace('docs/guide.md', 'Guide', 'Changed');
    expect((await p.report('match', 'every.file')).matches[0].description).toBe('Changed.');
    expect((await p.report('list')).notices.map(({ path }) => path)).toEqual([
      `${CLAUDE}/outside`,
      `${CLAUDE}/variables`,
    ]);
    expect(await p.run('show', 'outside')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('symlink_refused'),
    });
  });

  test('token counts agree for any text, and a malformed applies_to list hides a skill from no command', async () => {
    const wide = version('wide', '日本語の説明。'.repeat(9)).replaceAll('\n', '\r\n');
    const p = project(
      { agents: ['claude'] },
      {
        [`${CLAUDE}/wide/SKILL.md`]: Buffer.from(`\ufeff${wide}`, 'utf16le'),
        [`${CLAUDE}/shape/SKILL.md`]: version('shape', 'Odd.', 'applies_to_tasks: {a: 1}\n'),
      },
    );
    expect(await agreedSkills(p)).toHaveLength(2);
  });
});
