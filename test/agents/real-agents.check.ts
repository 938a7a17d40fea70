import { execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { hasShared, REPO, sharedRegistry } from '../support/shared.js';
import { project, start } from '../support/world.js';

// Asks six real agents what they see, logged out and without a network. Linux only: it needs `unshare`.

const PACKAGES = {
  '@anthropic-ai/claude-code': '2.1.328',
  '@openai/codex': '0.169.0',
  '@google/gemini-cli': '0.61.0',
  'opencode-ai': '1.18.33',
  '@github/copilot': '1.0.102',
  cline: '3.0.65',
};
const tools = new Folder(join(tmpdir(), 'skillsrc-agents'));
const binary = (path) => tools.path('node_modules', path.replace('ARCH', `linux-${process.arch}`));
const node22 = process.env.NODE22 ?? process.execPath;

/** Output goes to a file, since some agents exit before a pipe is drained. */
async function ask(p, program, ...args) {
  const env = { HOME: p.home.root, PATH: `${dirname(node22)}:/usr/bin:/bin`, GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  await start(
    'unshare',
    ['-Urn', 'timeout', '90', 'sh', '-c', '"$@" > "$HOME/answer"', 'sh', binary(program), ...args],
    { cwd: p.root, env },
  );
  return p.home.read('answer');
}

const CLAUDE = '@anthropic-ai/claude-code-ARCH/claude';
const namesIn = (json) => JSON.parse(json).map(({ name }) => name);

async function claudeEvents(p, prompt = 'hi') {
  const text = await ask(p, CLAUDE, '-p', prompt, '--output-format', 'stream-json', '--verbose');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

const claudeInit = async (p) => (await claudeEvents(p)).find(({ subtype }) => subtype === 'init');

const LISTS = {
  claude: async (p) => (await claudeInit(p)).skills,
  codex: async (p) =>
    [
      ...(await ask(p, '.bin/codex', 'debug', 'prompt-input', 'hi')).matchAll(/\\n- ([\w-]+): (?:(?!\\n).)*?\(file: /g),
    ].map((match) => match[1]),
  gemini: async (p) => (await ask(p, '.bin/gemini', 'skills', 'list')).match(/^[\w-]+(?= \[Enabled\])/gm),
  opencode: async (p) => namesIn(await ask(p, 'opencode-ARCH/bin/opencode', 'debug', 'skill')),
  copilot: async (p) => namesIn(await ask(p, '@github/copilot-ARCH/copilot', 'skill', 'list', '--json')),
  cline: async (p) => namesIn(await ask(p, '@cline/cli-ARCH/bin/cline', 'config', 'skills', '--json')),
};
const SIX = Object.keys(LISTS);

/** 40 real skills, and the 24 awkward ones that can be installed. */
async function setUp(agents, more = {}, files = {}) {
  const sources = [
    { from: join(REPO, 'test/inputs/skill-md'), exclude: ['unterminated', 'custom-tag', 'list-as-front-matter'] },
  ];
  const p = project(
    {
      registry: sharedRegistry(),
      agents,
      skills: ['nextjs', 'react', 'golang', 'dart'],
      detect: false,
      sources,
      ...more,
    },
    files,
  ).commit();
  await p.ok('sync');
  const { skills } = await p.report('list');
  return Object.assign(p, {
    tier: (wanted) =>
      skills
        .filter(({ tier }) => tier === wanted)
        .map(({ name }) => name)
        .sort(),
  });
}

// Claude Code ends front matter at the first "---", even inside quotes. It loads such a skill without its description,
// and shows it in /context but not on its init line. The file is valid, and has to be installed unchanged.
const DASHES = 'dashes-in-description';

async function expectListed(p, agent) {
  const ours = (names) => names.filter((name) => [...p.tier('always'), ...p.tier('deferred')].includes(name)).sort();
  expect(ours(await LISTS[agent](p))).toEqual(p.tier('always').filter((name) => agent !== 'claude' || name !== DASHES));
  if (agent === 'claude')
    expect(ours((await ask(p, CLAUDE, '-p', '/context')).match(/(?<=^\| )[\w-]+(?= \| Project)/gm))).toEqual(
      p.tier('always'),
    );
}

beforeAll(() => {
  if (!hasShared) throw new Error('This check needs ../shared.');
  if (Number.parseInt(execFileSync(node22, ['-p', 'process.versions.node']), 10) < 22)
    throw new Error('Some agents need Node 22. Set NODE22 to its path.');
  tools.write({ 'package.json': JSON.stringify({ dependencies: PACKAGES }) });
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: tools.root,
    env: { ...process.env, HOME: process.env.REAL_HOME },
  });
}, 900_000);

describe.each(SIX)('%s', (agent) => {
  test.each([
    ['alone', [agent]],
    ['among all six', SIX],
  ])('lists each of 64 skills once, %s', async (_, agents) => {
    const p = await setUp(agents);
    expect(p.tier('always')).toHaveLength(64);
    await expectListed(p, agent);
  });

  test('lists no deferred skill', async () => {
    const p = await setUp(SIX, { context: { budget: 600 } });
    expect(p.tier('deferred').length).toBeGreaterThan(40);
    await expectListed(p, agent);
  });
});

describe('Claude Code', () => {
  test('loads the router through its bridge, and lists the workflows and sub-agents', async () => {
    const p = await setUp(['claude'], { skills: ['dart', 'specialists'], workflows: true });
    expect(await ask(p, CLAUDE, '-p', '/context')).toMatch(/CLAUDE\.md \|.*\n.*AGENTS\.md \| \d+/);
    const { slash_commands: commands, agents } = await claudeInit(p);
    const stems = (folder) => p.files(folder).map((path) => path.slice(folder.length + 1, -3));
    expect([stems('.claude/commands').length, stems('.claude/agents').length]).toEqual([26, 16]);
    expect([commands, agents]).toEqual([
      expect.arrayContaining(stems('.claude/commands')),
      expect.arrayContaining(stems('.claude/agents')),
    ]);
  });

  test("receives the hook's text, and connects to the MCP server", async () => {
    const files = { 'package.json': '{"devDependencies": {"skillsrc": "*"}}', 'node_modules/skillsrc': { link: REPO } };
    const p = await setUp(['claude'], { hooks: true, mcp: { enabled: true }, context: { budget: 0 } }, files);
    const events = await claudeEvents(p, 'My useEffect hook runs twice in React');
    const transcript = p.home
      .files('.claude/projects')
      .map((path) => p.home.read(path))
      .join('');
    expect(transcript).toMatch(
      /hook_additional_context.*react-hooks \(\.agents\/skill-library\/react-hooks\/SKILL\.md\)/,
    );
    const init = events.find(({ subtype }) => subtype === 'init');
    expect(init.mcp_servers).toMatchObject([{ name: 'skillsrc', status: 'connected' }]);
    expect(init.tools).toContain('mcp__skillsrc__load_skills_for_files');
  });
});
