import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { beforeAll, describe, expect, test } from 'vitest';
import { insertJson, removeJson } from '../../src/base/json-edit.js';
import { onCleanUp } from '../support/scratch.js';
import { BIN, REPO } from '../support/shared.js';
import {
  environment,
  gitRegistry,
  isWindows,
  project,
  projectOn,
  skill,
  skills,
  start,
  synced,
  triggers,
} from '../support/world.js';

const registry = () =>
  gitRegistry({
    'skills/db/migrations/SKILL.md': skill('migrations', {
      front: triggers({ files: ['db/*.sql'], keywords: ['schema migration'] }),
    }),
    'skills/db/migrations/references/locks.md': 'Take short locks.',
    'skills/db/references/map.md': 'The map.',
    'skills/db/gated/SKILL.md': skill('gated', { front: 'gates: {envs: [NOPE]}' }),
    '.agents/workflows/ship.md': '---\ndescription: Ship a release\n---\nTag it.\n',
    ...skills('docs/changelog'),
  });

describe('the hook', () => {
  const ask = async (p, agent, event) => {
    const { code, stdout, stderr } = await p.start(['hook', agent], {
      input: typeof event === 'string' ? event : JSON.stringify(event),
    });
    expect([code, stderr]).toEqual([0, '']);
    return stdout && JSON.parse(stdout);
  };

  test("it names skills in each agent's own shape, once per conversation", async () => {
    const p = await synced(registry());
    const text = expect.stringContaining('- migrations (.claude/skills/migrations/SKILL.md): Covers migrations');
    const shaped = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: text } });
    const edit = { tool_input: { file_path: p.path('db/1.sql') } };
    expect(await ask(p, 'claude', { session_id: 'a', prompt: 'add a schema migration' })).toEqual(
      shaped('UserPromptSubmit'),
    );
    expect(await ask(p, 'claude', { session_id: 'a', ...edit })).toBe('');
    expect(await ask(p, 'claude', { session_id: 'b', ...edit })).toEqual(shaped('PreToolUse'));
    expect(await ask(p, 'gemini', { session_id: 'c', prompt: 'add a schema migration' })).toEqual(
      shaped('BeforeAgent'),
    );
    expect(
      await ask(p, 'codex', {
        session_id: 'd',
        tool_input: { command: '*** Begin Patch\n*** Add File: db/2.sql\n+x' },
      }),
    ).toEqual(shaped('PostToolUse'));
    expect(await ask(p, 'cursor', { conversation_id: 'e', ...edit })).toEqual({ additional_context: text });
  });

  test('it stays within the size limit, and never fails or waits', async () => {
    const many = Array.from({ length: 150 }, (_, n) => [
      `.claude/skills/s${n}/SKILL.md`,
      skill(`s${n}`, { description: 'word '.repeat(60), front: triggers({ files: ['a.ts'] }) }),
    ]);
    const p = project({ agents: ['claude'] }, Object.fromEntries(many));
    const { length } = (await ask(p, 'claude', { tool_input: { file_path: 'a.ts' } })).hookSpecificOutput
      .additionalContext;
    expect(length > 5000 && length <= 10_000).toBe(true);
    for (const input of ['', 'not json', '[]', '{"prompt": 3}', '{"prompt": "s1", "cwd": "/no/such/folder"}'])
      expect(await ask(p, 'claude', input)).toBe('');
    expect([await ask(p, 'nobody', {}), await ask(p.configure('skills: ['), 'claude', { prompt: 's1' })]).toEqual([
      '',
      '',
    ]);
    expect((await p.start(['hook', 'claude'], { input: null })).code).toBe(0);
  });

  test.skipIf(isWindows).each([[{}], [{ 'package.json': '{"devDependencies": {"skillsrc": "*"}}' }]])(
    'the registered command exits 0 where the package is not installed (%#)',
    async (files) => {
      const p = await synced(registry(), { hooks: true }, files);
      const { command } = p.json('.claude/settings.json').hooks.UserPromptSubmit[0].hooks[0];
      const run = () =>
        start('sh', ['-c', command], {
          cwd: p.root,
          env: { ...environment(p.home.root), PATH: `${p.path('bin')}:${process.env.PATH}` },
          input: '{"prompt": "add a schema migration"}',
        });
      expect(await run()).toMatchObject({ code: 0, stdout: '' });
      p.write(files['package.json'] ? { 'node_modules/skillsrc': { link: REPO } } : { 'bin/skillsrc': { link: BIN } });
      expect((await run()).stdout).toContain('migrations');
    },
  );
});

describe('registration', () => {
  const AGENTS = ['claude', 'cursor', 'copilot', 'codex', 'gemini', 'opencode', 'roo'];
  const settings = {
    '.claude/settings.json':
      '{\r\n\t// Ours.\r\n\t"hooks": { "PreToolUse": [ {"hooks": [{"type": "command", "command": "lint"}]} ] }, /* end */\r\n}',
    '.mcp.json': '{"mcpServers": {}}',
    '.gemini/settings.json': '{}\n',
    '.codex/config.toml': '# Ours.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"',
    'opencode.jsonc': '{\n    "theme": "dark" // please\n}\n',
  };

  test.each([
    ['switched off', ['sync']],
    ['uninstalled', ['uninstall']],
  ])('entries are added, and when %s the files are as they were', async (_, command) => {
    const p = await synced(registry(), { agents: AGENTS, hooks: true, mcp: { enabled: true } }, settings);
    const read = (path) => parseJsonc(p.read(path), [], { allowTrailingComma: true });
    const server = { command: 'skillsrc', args: ['mcp'] };
    for (const path of ['.mcp.json', '.cursor/mcp.json', '.gemini/settings.json', '.roo/mcp.json'])
      expect(read(path).mcpServers.skillsrc).toEqual(server);
    expect([
      read('.vscode/mcp.json').servers.skillsrc,
      read('opencode.jsonc').mcp.skillsrc,
      parseToml(p.read('.codex/config.toml')).mcp_servers,
    ]).toMatchObject([server, { type: 'local', command: ['skillsrc', 'mcp'] }, { skillsrc: server, other: {} }]);
    expect(
      ['.claude/settings.json', '.codex/hooks.json', '.gemini/settings.json', '.cursor/hooks.json'].map((path) =>
        Object.keys(read(path).hooks).sort().join(),
      ),
    ).toEqual(['PreToolUse,UserPromptSubmit', 'PostToolUse,UserPromptSubmit', 'AfterTool,BeforeAgent', 'postToolUse']);
    expect((await p.write({ '.skillsrc.local': null }).report('sync')).files).toEqual([]);

    await p.write({ 'package.json': '{"devDependencies": {"skillsrc": "*"}}' }).ok('sync');
    expect([
      read('.mcp.json').mcpServers.skillsrc.command,
      read('.claude/settings.json').hooks.PreToolUse.length,
    ]).toEqual(['node', 2]);
    await p.configure({ ...p.json('.skillsrc'), hooks: false, mcp: false }).ok(...command);
    expect(
      Object.fromEntries(
        p
          .files()
          .filter((path) => /(settings|mcp|hooks|config|opencode)\.(jsonc?|toml)$/.test(path))
          .map((path) => [path, p.read(path)]),
      ),
    ).toEqual(settings);
  });

  test("an entry of the user's own stays, and a broken file is reported and left", async () => {
    const files = {
      '.mcp.json': '{"mcpServers": {"skillsrc": {"command": "mine"}}}',
      '.claude/settings.json': '{"hooks": ',
      '.codex/hooks.json': '{"hooks": []}',
      '.codex/config.toml': 'mcp_servers = {}',
    };
    const p = projectOn(registry(), { agents: ['claude', 'codex'], hooks: true, mcp: true }, files);
    const { code, notices } = await p.report('sync');
    expect([code, notices.map(({ path }) => path)]).toEqual([1, Object.keys(files).slice(1)]);
    await p.run('uninstall');
    for (const [path, text] of Object.entries(files)) expect(p.read(path)).toBe(text);
  });

  test('in any JSON, an insertion means what it should, and its removal restores the text', () => {
    const inner = fc.dictionary(fc.constantFrom('list', 'x'), fc.array(fc.nat(9), { maxLength: 2 }), {
      noNullPrototype: true,
    });
    const document = fc.dictionary(fc.constantFrom('hooks', 'other'), inner, { noNullPrototype: true });
    fc.assert(
      fc.property(document, fc.constantFrom(0, 2, '\t'), (value, indent) => {
        const text = JSON.stringify(value, null, indent);
        const added = insertJson(text, ['hooks', 'list', 0], { a: 1 });
        expect(JSON.parse(added)).toEqual({
          ...value,
          hooks: { ...value.hooks, list: [{ a: 1 }, ...(value.hooks?.list ?? [])] },
        });
        expect(removeJson(added, ['hooks', 'list', 0])).toBe(text);
      }),
    );
    expect(removeJson('{\n  "a": 1, // one\n  "b": 2\n}', ['b'])).toMatch(/^\{\n {2}"a": 1 \/\/ one\n\s*\}$/);
  });
});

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
    p = await synced(registry(), { agents: ['gemini'], workflows: true, stats: true }, { 'secret.txt': 'Secret.' });
    client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [BIN, 'mcp'],
        cwd: p.root,
        env: environment(p.home.root),
      }),
    );
    onCleanUp(() => client.close());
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
