import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { insertJson, removeJson } from '../../../src/base/json-edit.js';
import { databaseRegistry } from '../../support/database-registry.js';
import { projectOn, synced } from '../../support/world.js';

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
    const p = await synced(databaseRegistry(), { agents: AGENTS, hooks: true, mcp: { enabled: true } }, settings);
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
    const p = projectOn(databaseRegistry(), { agents: ['claude', 'codex'], hooks: true, mcp: true }, files);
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
