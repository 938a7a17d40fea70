import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { beforeAll, describe, expect, test } from 'vitest';
import { databaseRegistry } from '../support/database-registry.js';
import { onCleanUp } from '../support/scratch.js';
import { BIN } from '../support/shared.js';
import { environment, gitRegistry, skill, synced } from '../support/world.js';

async function connect(p) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, 'mcp'],
      cwd: p.root,
      env: environment(p.home.root),
    }),
  );
  onCleanUp(() => client.close());
  return client;
}

describe('the MCP server', () => {
  let p;
  let client;
  const call = async (name, args = {}) => {
    const result = await client
      .callTool({ name, arguments: args })
      .catch((error) => ({ isError: true, content: [{ text: error.message }] }));
    return (result.isError ? 'ERROR ' : '') + result.content[0].text;
  };

  beforeAll(async () => {
    p = await synced(
      databaseRegistry(),
      { agents: ['gemini'], workflows: true, stats: true },
      { 'secret.txt': 'Secret.' },
    );
    client = await connect(p);
  });

  test('its tools are read-only, and answer', async () => {
    const before = p.tree({ times: true });
    const { tools } = await client.listTools();
    expect(
      tools
        .filter((tool) => tool.annotations.readOnlyHint)
        .map((tool) => tool.name)
        .sort(),
    ).toEqual([
      'get_skill',
      'get_skill_file',
      'get_workflow',
      'list_categories',
      'list_workflows',
      'load_skills_for_files',
      'load_skills_for_keywords',
    ]);
    expect(await call('load_skills_for_files', { files: ['db/1.sql'] })).toMatch(
      /^# Skill: migrations[\s\S]*First rule[\s\S]*references\/locks.md/,
    );
    expect(await call('load_skills_for_keywords', { keywords: ['schema', 'migration'], budget: 1 })).toBe(
      'These also match, and get_skill reads them: migrations',
    );
    expect(await call('load_skills_for_keywords', { keywords: 'zebra' })).toBe('No skill matches.');
    expect(await call('get_skill_file', { name: 'migrations', path: 'references/locks.md' })).toBe('Take short locks.');
    expect(await call('get_skill_file', { name: 'migrations', path: '../db/references/map.md' })).toBe('The map.');
    expect(await call('list_categories')).toBe('- db (*.sql): migrations\n- docs: changelog');
    expect([await call('list_workflows'), await call('get_workflow', { name: 'ship' })]).toEqual([
      '- ship: Ship a release',
      'Tag it.',
    ]);
    expect(p.tree({ times: true })).toEqual(before);
  });

  test('bad arguments and escaping paths are errors, and the server lives on', async () => {
    p.write({
      '.gemini/skills/migrations/door': { link: '../../../secret.txt' },
      '.gemini/skills/migrations/x.bin': Buffer.alloc(4),
    });
    const paths = [
      '../../../secret.txt',
      p.path('secret.txt'),
      'door',
      '../changelog/SKILL.md',
      '..\\..\\..\\secret.txt',
      'a\0b',
      'references',
      'x.bin',
      'nope.md',
    ];
    const calls = [
      ...paths.map((path) => ['get_skill_file', { name: 'migrations', path }]),
      ...['../../secret.txt', 'gated', 'nope', 3, ''].map((name) => ['get_skill', { name }]),
      ['get_workflow', { name: '../../secret' }],
      ['load_skills_for_files', { files: 'db/1.sql' }],
      ['load_skills_for_files', {}],
      ['no_such_tool', {}],
    ];
    for (const [name, args] of calls)
      expect(await call(name, args), JSON.stringify(args)).toMatch(/^ERROR (?![\s\S]*Secret\.)/);
    expect(await call('get_skill', { name: 'changelog' })).toContain('First rule.');
  });

  test('it sees edits and new skills at once, and its loads are counted when it ends', async () => {
    p.append('.gemini/skills/changelog/SKILL.md', 'Just added.');
    p.write({ '.gemini/skills/zebra/SKILL.md': skill('zebra') });
    expect([
      await call('get_skill', { name: 'changelog' }),
      await call('load_skills_for_keywords', { keywords: 'zebra' }),
    ]).toEqual([expect.stringContaining('Just added.'), expect.stringContaining('# Skill: zebra')]);
    await client.close();
    expect((await p.report('stats')).mostUsed).toContainEqual(expect.objectContaining({ name: 'zebra', loads: 1 }));
  });
});

test('the server serves whichever copy of a skill, a reference or a workflow the user has edited', async () => {
  const p = await synced(databaseRegistry(), { agents: ['claude', 'kiro', 'gemini'], workflows: true });
  p.append('.claude/skills/changelog/SKILL.md', 'My rule.');
  p.append('.claude/skills/migrations/references/locks.md', ' Mine.');
  p.append('.claude/skills/db/references/map.md', ' Mine.');
  p.replace('.gemini/commands/ship.toml', 'Tag it.', 'Sign it.');
  const client = await connect(p);
  const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text;

  expect(await call('get_skill', { name: 'changelog' })).toContain('My rule.');
  expect(await call('get_skill_file', { name: 'migrations', path: 'references/locks.md' })).toBe(
    'Take short locks. Mine.',
  );
  expect(await call('get_skill_file', { name: 'migrations', path: '../db/references/map.md' })).toBe('The map. Mine.');
  expect(await call('get_workflow', { name: 'ship' })).toBe('Sign it.');
});

test('the server offers no manual-only skill or workflow, but reads one by its name', async () => {
  const front = 'disable-model-invocation: true';
  const registry = gitRegistry({
    'skills/ops/deploy/SKILL.md': skill('deploy', { front }),
    '.agents/workflows/ship.md': `---\n${front}\n---\nShip it.`,
  });
  const client = await connect(await synced(registry, { agents: ['gemini'], workflows: true }));
  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;

  const offers = [
    await call('list_categories'),
    await call('list_workflows'),
    await call('load_skills_for_keywords', { keywords: 'deploy' }),
  ];
  expect(offers.join()).not.toMatch(/deploy|ship/);
  expect(await call('get_skill', { name: 'deploy' })).toContain('First rule.');
  expect(await call('get_workflow', { name: 'ship' })).toBe('Ship it.');
});

test('the server reads a skill and its files by the name that the source declares', async () => {
  const registry = gitRegistry({ 'skills/ops/chat/SKILL.md': skill('chat-sdk'), 'skills/ops/chat/api.md': 'The API.' });
  const client = await connect(await synced(registry));
  const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text;

  expect(await call('get_skill', { name: 'chat-sdk' })).toContain('First rule.');
  expect(await call('get_skill_file', { name: 'chat-sdk', path: 'api.md' })).toBe('The API.');
  expect(await call('get_skill', { name: 'chat-kit' })).toContain('no skill is called "chat-kit"');
});

test('a skill that the user switches off while the server runs is neither listed nor served', async () => {
  const p = await synced(
    gitRegistry({ 'skills/a/review/SKILL.md': skill('review'), 'skills/a/tdd/SKILL.md': skill('tdd') }),
  );
  const client = await connect(p);
  const answers = async () => {
    const calls = [
      ['list_categories'],
      ['get_skill', { name: 'review' }],
      ['load_skills_for_keywords', { keywords: 'review' }],
    ];
    const results = await Promise.all(calls.map(([name, args = {}]) => client.callTool({ name, arguments: args })));
    return results.map(({ content }) => content[0].text.split('\n')[0]);
  };
  expect(await answers()).toEqual(['- a: review, tdd', '# Skill: review', '# Skill: review']);
  await p.ok('disable', 'review');
  expect(await answers()).toEqual(['- a: tdd', 'the user has switched review off', 'No skill matches.']);
});
