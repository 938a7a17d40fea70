import { beforeAll, describe, expect, test } from 'vitest';
import { parseMetadata } from '../../src/model/metadata.js';
import { parseSkill } from '../../src/model/skill.js';
import { Folder } from '../support/scratch.js';
import { hasShared, REPO, sharedRegistry } from '../support/shared.js';
import { expectValidSkill } from '../support/spec.js';
import { gitRegistry, project, projectOn, skill, skills, synced, triggers } from '../support/world.js';

const inputs = new Folder(`${REPO}/test/inputs`);

describe('SKILL.md as people write it', () => {
  let p;
  let report;

  beforeAll(async () => {
    p = project({ sources: [inputs.path('skill-md')], agents: ['claude'] });
    report = await p.report('sync');
  });

  test.each(Object.entries(inputs.json('skill-md/expected.json')))('%s', (name, expected) => {
    const path = `.claude/skills/${name}/SKILL.md`;
    if (expected.error) {
      expect([report.code, report.notices.find((notice) => notice.name === name)?.code, p.has(path)]).toEqual([
        1,
        expected.error,
        false,
      ]);
      return;
    }
    const front = expectValidSkill(p, path);
    expect(p.read(path)).toContain('List the changes that a user would notice.');
    for (const bytes of [inputs.bytes(`skill-md/${name}/SKILL.md`), p.bytes(path)]) {
      const { info } = parseSkill(bytes);
      for (const key of ['files', 'keywords'].filter((key) => expected[key]))
        expect(info.triggers[key]).toEqual(expected[key]);
      if (expected.description)
        expect([info.description, front.description.trim()]).toEqual([expected.description, expected.description]);
    }
    if (expected.bytes) expect(p.bytes(path)).toEqual(inputs.bytes(`skill-md/${name}/SKILL.md`));
    if (name === 'long-description')
      expect(inputs.read(`skill-md/${name}/SKILL.md`)).toContain(`${front.description} `);
  });

  test('repairs are reported, and text from a description stays text', async () => {
    expect(
      report.notices
        .filter((notice) => notice.code === 'repaired')
        .map((notice) => notice.message)
        .join(),
    ).toMatch(/bom: a byte order mark/);
    expect(p.read('.claude/skills/comment-first/SKILL.md')).toContain('<!-- Licensed under MIT -->');
    expect(p.read('.claude/skills/skill-md/_INDEX.md')).toContain(
      '| Pick major \\| minor \\| patch &lt;!-- SKILLS_INDEX_END --> |',
    );
    expect((await p.report('sync')).files).toEqual([]);
  });
});

describe('.skillsrc as people write it', () => {
  const names = ['best-practices', 'language', 'security', 'tooling'].map((name) => `typescript/typescript-${name}`);
  const standIn = [
    ...names,
    'dart/dart-best-practices',
    'dart/dart-language',
    'dart/dart-tooling',
    'react/react-hooks',
  ];

  test.each(Object.entries(inputs.json('skillsrc/expected.json')))('%s', async (name, expected) => {
    const registry = hasShared ? sharedRegistry() : new Folder().write(skills(...standIn)).root;
    const encoding = name === 'utf-16' ? 'utf16le' : 'utf8';
    const p = project(undefined, {
      '.skillsrc': Buffer.from(
        inputs.bytes(`skillsrc/${name}.yaml`).toString(encoding).replace('REGISTRY', registry),
        encoding,
      ),
    });
    const { code, stderr } = await p.run('sync');
    if (expected.refuses) {
      expect([code, stderr, p.entries()]).toEqual([
        2,
        expect.stringMatching(new RegExp(`\\.skillsrc:\\d+[\\s\\S]*${expected.refuses}`)),
        ['.skillsrc'],
      ]);
    } else
      expect([code, p.installed(), stderr]).toEqual([
        0,
        expected.installs,
        expected.warns ? expect.stringContaining(expected.warns) : '',
      ]);
  });

  test('an empty list of agents means the detected ones', async () => {
    const p = project('agents: []\nsources: [./kit]\n', {
      '.kiro/steering/a.md': 'A.',
      'kit/one/SKILL.md': skill('one'),
    });
    expect([(await p.report('sync')).agents, p.installed('.kiro/skills')]).toEqual([['kiro'], ['one']]);
  });

  test('.skillsrc.yaml is found too, and an unknown key is only a warning', async () => {
    const p = project(undefined, {
      '.skillsrc.yaml': 'skills:\u00a0react\nagents: claude, kiro\nfavourite_colour: blue\n',
    });
    expect((await p.ok('sync')).stderr).toContain('.skillsrc.yaml:3:1: unknown key "favourite_colour"');
    expect(p.installed('.kiro/skills')).toContain('react-hooks');
  });
});

describe('metadata.json as people write it', () => {
  const json = '{"file_routing": {"zz": ["a"]}}';
  const files = {
    'skills/a/one/SKILL.md': skill('one', { front: triggers({ files: ['src/*.derived'] }) }),
    'skills/a/two/SKILL.md': skill('two'),
  };

  test.each([
    ['a byte order mark', `\ufeff${json}`],
    ['UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le')],
    ['comments and trailing commas', '{\n// Routes\n"file_routing": {"zz": ["a",],},}'],
    ['a string for a list, and a glob for a suffix', '{"file_routing": {"*.zz": "A"}}'],
    ['a key in another spelling', '{"fileRouting": {".zz": ["a"]}}'],
    [
      'other keys of the wrong shape',
      '{"file_routing": {"zz": ["a"], "x": {}}, "categories": [], "base_language_skills": {"a": []}, "broad_globs": null}',
    ],
  ])('%s', async (_, content) => {
    expect((await synced(gitRegistry({ ...files, 'skills/metadata.json': content }))).read('AGENTS.md')).toContain(
      '| `*.zz` `src/*.derived` | a |',
    );
  });

  test.each([
    ['2026/01/31', '2026-01-31', ''],
    ['01/02/2026', null, 'write it as'],
  ])('the date %s gives %s', async (written, generated, warning) => {
    const p = projectOn(
      new Folder().write({
        ...files,
        'skills/metadata.json': JSON.stringify({ categories: { a: { last_updated: written } } }),
      }).root,
    );
    expect([(await p.ok('sync')).stderr, p.json('.claude/skills/skill-index.json').generated]).toEqual([
      warning && expect.stringContaining(warning),
      generated,
    ]);
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', 'line 3'],
    ['[]', 'not a JSON object'],
    ['', 'line 1'],
    ['['.repeat(100_000), 'nests too deep'],
  ])('a broken one is named, and the skills still install (%#)', async (content, reason) => {
    const p = projectOn(gitRegistry({ ...files, 'skills/metadata.json': content }));
    expect(await p.run('sync')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(new RegExp(`skills/metadata.json in .*${reason}`)),
    });
    expect(p.read('AGENTS.md')).toContain('| `*.derived` | a |');
  });
});

test('a skill that breaks in an update stays as it was installed', async () => {
  const registry = gitRegistry(skills('a/one', 'a/two'));
  const p = await synced(registry);
  registry.commit({
    'skills/a/one/SKILL.md': '---\nname: one\n',
    'skills/a/two/SKILL.md': skill('two', { body: 'Newer.' }),
  });
  expect(await p.run('update')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('one: not installed: skills/a/one'),
  });
  expect([p.read('.claude/skills/one/SKILL.md'), p.read('.claude/skills/two/SKILL.md')]).toEqual([
    skill('one'),
    skill('two', { body: 'Newer.' }),
  ]);
});

test.each(['.skillsrc', 'registry/skills/a/one/SKILL.md', 'registry/skills/metadata.json'])(
  '%s in UTF-16 without a byte order mark is refused by name',
  async (path) => {
    const p = project(
      { registry: './registry', agents: ['claude'], skills: '*' },
      { 'registry/skills/a/one/SKILL.md': skill('one'), 'registry/skills/metadata.json': '{}' },
    );
    const { code, stderr } = await p.write({ [path]: Buffer.from(p.read(path), 'utf16le') }).run('sync');
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining('UTF-16 without a byte order mark')]);
  },
);

describe.each([
  ['windows-1252', (text) => Buffer.from(text, 'latin1')],
  ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('a file in %s keeps every other byte', (_, save) => {
  test('when `remove` edits .skillsrc', async () => {
    const config = (more) => `# Café\r\nagents: [claude]\r\nskills:\r\n${more}  typescript:\r\n`;
    const p = project(undefined, { '.skillsrc': save(config('  react:\r\n')) });
    await p.ok('remove', 'react');
    expect(p.bytes('.skillsrc')).toEqual(save(config('')));
  });

  test('when `new` edits metadata.json', async () => {
    const start = '{"note":"café",   "categories": {"a":{"version":"1.0.0"}';
    const p = project(undefined, { ...skills('a/one'), 'skills/metadata.json': save(`${start}}}`) });
    await p.ok('new', 'b/two');
    const added = p.bytes('skills/metadata.json');
    expect(added.subarray(0, save(start).length - 2)).toEqual(save(start).subarray(0, -2));
    expect(parseMetadata(added).releases.get('b')).toMatchObject({ tagPrefix: 'b-v' });
  });
});
