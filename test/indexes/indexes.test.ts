import { expect, test } from 'vitest';
import { deadLinks, indexRows, routerOf, routerRows, sectionsOf } from '../support/links.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, projectOn, skill, skills, synced, triggers } from '../support/world.js';

const TWELVE = 'claude cursor copilot codex gemini opencode cline antigravity windsurf trae roo kiro'.split(' ');
const withFiles = (name, files, more = {}) =>
  skill(name, { front: triggers({ files, keywords: [`${name} word`], ...more }) });

test('metadata decides the tiers, the routes and the foundations', async () => {
  const metadata = {
    file_routing: { _comment: 'x', kt: ['android'], '_test.go': ['common'], rs: ['absent'] },
    broad_globs: ['**/*.kt'],
    base_language_skills: { android: 'android-language' },
    foundational_composite_rules: { 'common/tdd': ['di'] },
  };
  const p = await synced(
    gitRegistry({
      'skills/metadata.json': JSON.stringify(metadata),
      'skills/android/android-language/SKILL.md': `${withFiles('android-language', ['**/*.kt'])}\n## **Priority: P0 (CRITICAL)**\n`,
      'skills/android/android-di/SKILL.md': withFiles('android-di', ['**/*.kt', '**/*Module.kt'], {
        exclude: ['**/test/**'],
      }),
      'skills/android/android-redis/SKILL.md': withFiles('android-redis', ['**/*.kt'], {
        composite: ['android/language'],
      }),
      ...skills('common/common-tdd', 'other/thing'),
    }),
  );
  expect(
    p
      .read('.claude/skills/android/_INDEX.md')
      .split('\n')
      .filter((line) => line.includes('](')),
  ).toEqual([
    '| [android-di](../android-di/SKILL.md) | `**/*Module.kt` `!**/test/**` | android-di word | common-tdd |',
    '| **[android-language](../android-language/SKILL.md)** | `**/*.kt` | android-language word |  |',
    '| [android-redis](../android-redis/SKILL.md) | android-redis word | android-language |',
  ]);
  expect(p.read('.claude/skills/other/_INDEX.md')).toContain(
    '| Skill | Keywords |\n| --- | --- |\n| [thing](../thing/SKILL.md) | Use when working on thing. |',
  );
  expect(routerRows(p)).toEqual([
    ['`*.kt`', 'android'],
    ['`*_test.go`', '[common](.claude/skills/common-tdd/SKILL.md)'],
    ['working on thing', '[other](.claude/skills/thing/SKILL.md)'],
  ]);
  expect(p.json('.claude/skills/skill-index.json')).toMatchObject({
    generated: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
    totalSkills: 5,
    alwaysLoadedCount: 5,
    deferredCount: 0,
    skills: {
      'android-di': { name: 'android-di', tier: 'always', path: 'android-di/SKILL.md', triggers: ['android-di word'] },
    },
  });
});

test('without routing keys, routes, broad globs and the base are derived', async () => {
  const p = await synced(
    gitRegistry({
      'skills/dart/language/SKILL.md': withFiles('language', ['**/*.dart']),
      'skills/dart/style/SKILL.md': withFiles('style', ['**/*.dart']),
    }),
  );
  expect(sectionsOf(p.read('.claude/skills/dart/_INDEX.md'))).toEqual({ language: 'File', style: 'Keyword' });
  expect(routerOf(p)).toContain('| `*.dart` | dart |');
});

test("index works offline, and takes in the user's own skills and edits from every folder", async () => {
  const registry = gitRegistry(skills('common/review'));
  const p = await synced(registry, { agents: ['claude', 'kiro'] });
  registry.write({ '.git': null });
  p.home.write({ '.cache': null });
  p.replace('.kiro/skills/review/SKILL.md', 'working on review', 'the moon is full');
  p.write({
    '.kiro/skills/mine/SKILL.md': withFiles('mine', ['**/*.tf']),
    '.claude/skills/team/nested/SKILL.md': skill('nested'),
    '.claude/skills/filed/SKILL.md': skill('filed', { front: 'metadata: {category: common}' }),
    '.claude/skills/broken/SKILL.md': '---\nname: broken\n',
  });
  expect((await p.ok('index')).stderr).toContain('.claude/skills/broken/SKILL.md is left out');
  expect(p.read('.claude/skills/local/_INDEX.md')).toContain('[mine](../../../.kiro/skills/mine/SKILL.md) | `**/*.tf`');
  expect(p.read('.claude/skills/common/_INDEX.md')).toMatch(/\[filed\].*\n.*the moon is full/);
  expect(routerRows(p)).toEqual([
    ['`*.tf`', '[local](.kiro/skills/mine/SKILL.md)'],
    ['working on nested', '[team](.claude/skills/team/nested/SKILL.md)'],
    ['Anything', 'common'],
  ]);
  expect(
    deadLinks(
      p,
      p.files().filter((name) => name.includes('_INDEX')),
    ),
  ).toEqual([]);

  p.write({ '.kiro/skills/mine': null });
  await p.ok('index');
  expect(p.has('.claude/skills/local')).toBe(false);
});

test('a skill added just after a sync is indexed by the next one', async () => {
  const p = await synced(gitRegistry(skills('common/review')));
  p.write({ '.claude/skills/common/late/SKILL.md': skill('late') });
  await p.ok('sync');
  expect(p.read('.claude/skills/common/_INDEX.md')).toContain('[late](../common/late/SKILL.md)');
});

test('each of the twelve agents gets its bridge', async () => {
  const p = await synced(gitRegistry(skills('common/review')), { agents: TWELVE });
  const bridges = {
    'CLAUDE.md': /^@AGENTS.md$/m,
    'GEMINI.md': /^@\.\/AGENTS.md$/m,
    '.cursor/rules/skillsrc.mdc': /^---\n.*\nalwaysApply: true\n---/,
    '.github/instructions/skillsrc.instructions.md': /^---\napplyTo: "\*\*"\n---/,
    '.agents/rules/skillsrc.md': /^---\ntrigger: always_on\n---/,
    '.windsurf/rules/skillsrc.md': /^---\ntrigger: always_on\n---/,
    '.trae/rules/skillsrc.md': /^---\nalwaysApply: true\n---/,
    '.roo/rules/skillsrc.md': /AGENTS.md/,
    '.kiro/steering/skillsrc.md': /^---\ninclusion: always\n---/,
  };
  for (const [path, pattern] of Object.entries(bridges)) expect(p.read(path)).toMatch(pattern);
});

test('text outside the markers stays byte for byte', async () => {
  const before = Buffer.from('Caf\xe9\r\nWe use `<!-- SKILLS_INDEX_START -->`.\r\n', 'latin1');
  const after = Buffer.from('\r\n\r\ntrailing  ');
  const block = Buffer.from('<!-- SKILLS_INDEX_START -->\r\nold\r\n<!-- SKILLS_INDEX_END -->');
  const p = await synced(
    gitRegistry(skills('common/review')),
    {},
    { 'AGENTS.md': Buffer.concat([before, block, after]) },
  );
  const bytes = p.bytes('AGENTS.md');
  expect([bytes.subarray(0, before.length), bytes.subarray(-after.length)]).toEqual([before, after]);
  expect(routerOf(p)).toContain('## Skills\r\n');
});

test.each(['```\nnever closed\n', '```\ncode\n`````\n'])(
  'a code fence in the file never hides or doubles the block (%#)',
  async (text) => {
    const p = await synced(gitRegistry(skills('common/review')), {}, { 'AGENTS.md': text });
    p.append('AGENTS.md', '\n```\nmore\n```\n');
    expect((await p.report('sync')).files).toEqual([]);
  },
);

test.each(['START', 'END', 'END START', 'START END START END'])(
  'markers in the order %s are an error, and nothing is written',
  async (order) => {
    const text = order
      .split(' ')
      .map((word) => `<!-- SKILLS_INDEX_${word} -->\n`)
      .join('Mine.\n');
    const p = projectOn(gitRegistry(skills('common/review')), {}, { 'AGENTS.md': text });
    expect(await p.report('sync')).toMatchObject({
      code: 1,
      error: { code: 'markers_damaged', message: expect.stringContaining('AGENTS.md:1') },
    });
    expect([p.entries().sort(), p.read('AGENTS.md')]).toEqual([['.skillsrc', 'AGENTS.md'], text]);
  },
);

test("an edited index is backed up before it is rebuilt, and an index of the user's is never replaced", async () => {
  const p = await synced(gitRegistry(skills('common/review')));
  p.append('.claude/skills/common/_INDEX.md', 'A note.');
  const { backup } = await p.report('sync');
  expect(p.home.files().some((name) => name.includes(backup.id) && p.home.read(name).includes('A note.'))).toBe(true);
  p.append('.claude/skills/common/_INDEX.md', 'Kept.');
  await p.configure({ ...p.json('.skillsrc'), custom_overrides: ['common/_INDEX.md'] }).ok('sync');
  expect(p.read('.claude/skills/common/_INDEX.md')).toContain('Kept.');
  p.configure({ ...p.json('.skillsrc'), custom_overrides: [] }).write({
    '.claude/skills/common/_INDEX.md': 'All mine.',
  });
  expect([(await p.run('sync')).code, p.read('.claude/skills/common/_INDEX.md')]).toEqual([1, 'All mine.']);
});

slowTest(
  'with 230 categories the router stays small, a large index is split, and every skill can be reached',
  async () => {
    const ids = [
      ...Array.from({ length: 229 }, (_, n) => `category-number-${n}/skill-${n}`),
      ...Array.from({ length: 2581 }, (_, n) => `big/big-${n}`),
    ];
    const files = Object.fromEntries(
      ids.map((id, n) => [`skills/${id}/SKILL.md`, withFiles(id.split('/')[1], n < 300 ? [`src/*.e${n}`] : [])]),
    );
    const p = await synced(gitRegistry(files));
    expect(routerOf(p).split('\n').length).toBeLessThanOrEqual(30);
    expect(routerOf(p).length / 4).toBeLessThanOrEqual(600);

    const reached = new Set(['AGENTS.md']);
    for (const file of reached) {
      if (file.endsWith('SKILL.md')) continue;
      if (file !== '.claude/skills/_INDEX.md') expect(p.read(file).split('\n').length).toBeLessThanOrEqual(61);
      for (const [, target] of p.read(file).matchAll(/\]\((.*?)\)/g))
        reached.add(new URL(target, `file:///${file}`).pathname.slice(1));
      for (const { path } of indexRows(p, file)) reached.add(path);
    }
    expect([...reached].filter((file) => file.endsWith('SKILL.md') && p.has(file))).toHaveLength(2810);
  },
);

test("an index inside the user's own skill stays, though a bridge lies in a folder of the same name", async () => {
  const index = '<!-- AUTO-GENERATED from SKILL.md -->\nMine.\n';
  const own = { '.cursor/skills/rules/SKILL.md': skill('rules'), '.cursor/skills/rules/_INDEX.md': index };
  const p = await synced(gitRegistry(skills('common/review')), { agents: ['cursor'] }, own);
  await p.ok('update');
  expect(p.read('.cursor/skills/rules/_INDEX.md')).toBe(index);
});
