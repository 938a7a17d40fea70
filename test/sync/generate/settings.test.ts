import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { Disk } from '../../../src/base/disk.js';
import { registrationFile } from '../../../src/sync/generate/registrations.js';
import { planSettings } from '../../../src/sync/generate/settings.js';
import { databaseRegistry } from '../../support/database-registry.js';
import { Folder } from '../../support/scratch.js';
import { isWindows, projectOn, synced } from '../../support/world.js';

test('uninstall names an entry that no sync has recorded, and leaves it', async () => {
  const files = { '.mcp.json': '{"mcpServers": {"skillsrc": {"command": "skillsrc", "args": ["mcp"]}}}' };
  const p = await synced(databaseRegistry(), {}, files);
  expect(await p.report('uninstall')).toMatchObject({ code: 0, notices: [{ code: 'entry_kept', path: '.mcp.json' }] });
  expect(p.read('.mcp.json')).toBe(files['.mcp.json']);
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
    ).toEqual([
      'PreToolUse,SessionStart,UserPromptSubmit',
      'PostToolUse,SessionStart,UserPromptSubmit',
      'AfterTool,BeforeAgent,PreCompress,SessionStart',
      'postToolUse,preCompact,sessionStart',
    ]);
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
});

const OWN_COPY = { 'package.json': '{"devDependencies": {"skillsrc": "*"}}' };
const TOML = 'mcp .codex/config.toml';
const MCP = 'mcp .mcp.json';
const OPENCODE = 'mcp opencode.json';
const HOOKS = 'hooks .claude/settings.json';
const FLAT_HOOKS = 'hooks .cursor/hooks.json';

/** Plans the settings of a real folder, and writes the result into it. */
function settle(folder, wanted, former = wanted) {
  const plan = planSettings(new Disk(folder.root), wanted, former);
  for (const { path, bytes } of plan.changes) folder.write({ [path]: bytes });
  return plan;
}

/** A folder in which the user has edited the file that a first sync wrote. */
function edited(key, from, to, eol = '\n') {
  const folder = new Folder();
  const file = registrationFile(key);
  settle(folder, [key]);
  const text = folder.read(file).replace(from, to);
  expect(text).not.toBe(folder.read(file));
  return { folder: folder.write({ [file]: text.replaceAll('\n', eol) }), file };
}

function parseSettings(file, text) {
  if (file.endsWith('.toml')) return parseToml(text);
  const errors = [];
  const value = parseJsonc(text, errors);
  expect(errors).toEqual([]);
  return value;
}

describe.each(['\n', '\r\n'])('what the user adds to our entry, with the line end %j', (eol) => {
  // An addition either stays when our entry goes, or goes with it after a backup.
  test.each([
    ['a key', TOML, /args = .*/, '$&\nMINE = 45', 'goes'],
    ['a key after the end marker', TOML, /$/, 'MINE = 45\n', 'goes'],
    ['a sub-table', TOML, /args = .*/, '$&\n[mcp_servers.skillsrc.env]\nMINE = "1"', 'goes'],
    ['a sub-table outside the markers', TOML, /$/, '[a]\n[mcp_servers."skillsrc".env]\nMINE = "1"\n', 'goes'],
    ['a string that looks like TOML', TOML, /command = /, "MINE = '''\n[a]\ncommand = \"x\"\n'''\n$&", 'goes'],
    ['a comment after a value', TOML, /command = .*/, '$& # MINE', 'goes'],
    ['a comment among the arguments', TOML, '["mcp"]', '[ # MINE\n  "mcp",\n]', 'goes'],
    [
      'a key, in an inline table',
      TOML,
      /.*/s,
      '[mcp_servers]\nskillsrc = {command = "skillsrc", args = ["mcp"], MINE = 1}',
      'goes',
    ],
    ['a comment on its own line', TOML, /args = /, '# MINE\n$&', 'stays'],
    ['another table between the markers', TOML, /args = .*/, '$&\n[mcp_servers.MINE]\ncommand = "x"', 'stays'],
    ['a key', MCP, '"command"', '"env": {"MINE": "1"}, $&', 'goes'],
    ['a comment', MCP, '"command"', '/* MINE */ $&', 'goes'],
    ['a comment among the arguments', MCP, '"mcp"', '$& // MINE, really', 'goes'],
    ['a comment above it', MCP, '"skillsrc": {', '// MINE\n    $&', 'stays'],
    ['a comment after it', MCP, '\n    }', '$& // MINE, really', 'stays'],
    ['a key', OPENCODE, '"type"', '"MINE": true, $&', 'goes'],
    ['a changed timeout', HOOKS, '"timeout": 10', '"timeout": 30', 'goes'],
    ['a changed matcher', HOOKS, 'Edit|Write', 'MINE', 'goes'],
    ['a key of the group', HOOKS, '"matcher"', '"MINE": 1, $&', 'goes'],
    ['a comment', HOOKS, '"timeout": 10', '$& // MINE', 'goes'],
    ['a hook before ours in the group', HOOKS, '"hooks": [', '$&{"type": "command", "command": "MINE"},', 'stays'],
    ['a hook after ours in the group', HOOKS, /10\s*\}/, '$&, {"type": "command", "command": "MINE"}', 'stays'],
    [
      'a copy for another event',
      HOOKS,
      '"hooks": {',
      `$&"MINE": [{"hooks": [{"command": "skillsrc hook claude ; exit 0 ; '& exit 0 & rem'"}]}],`,
      'copied',
    ],
    ['a key', FLAT_HOOKS, '"timeout"', '"MINE": true, $&', 'goes'],
  ])('%s in %s', (_, key, from, to, fate) => {
    const { folder, file } = edited(key, from, to, eol);
    const text = folder.read(file);
    expect(settle(folder, [key])).toEqual({ changes: [], unremoved: [], notices: [] });

    settle(folder.write(OWN_COPY), [key]);
    const switched = JSON.stringify(parseSettings(file, folder.read(file)));
    expect(switched).toContain('skills.cjs');
    expect(switched).not.toMatch(/["']skillsrc hook|"command":\[?"skillsrc"/);
    settle(folder.write({ 'package.json': null }), [key]);
    expect(folder.read(file)).toBe(text);

    const { changes, notices } = settle(folder, [], [key]);
    const left = folder.has(file) ? folder.read(file) : '';
    if (left) parseSettings(file, left);
    expect(left).not.toMatch(/skillsrc/i);
    expect([changes[0].backup, notices]).toEqual([fate !== 'stays', []]);
    if (fate !== 'copied') expect(left.includes('MINE')).toBe(fate === 'stays');
  });
});

test.each([TOML, MCP, OPENCODE, HOOKS, FLAT_HOOKS])('%s is the same after a switch as when it is new', (key) => {
  const [old, fresh] = [new Folder(), new Folder().write(OWN_COPY)];
  const file = registrationFile(key);
  settle(old, [key]);
  settle(old.write(OWN_COPY), [key]);
  settle(fresh, [key]);
  expect(old.read(file)).toBe(fresh.read(file));
  expect(settle(old, [], [key]).changes).toEqual([{ path: file, bytes: null, backup: false }]);
});

test.each([
  [TOML, '["mcp"]', '["mcp", "--verbose"]', ['entry_kept']],
  [TOML, '"skillsrc"', '"mine"', []],
  [MCP, '"command": "skillsrc"', '"command": "/opt/bin/skills"', ['entry_kept']],
  [MCP, '"command": "skillsrc"', '"command": "mine"', []],
  [HOOKS, /skillsrc hook/g, 'npx skillsrc@1 hook', ['entry_kept']],
  [FLAT_HOOKS, /node -e .*\\"/g, 'skillsrc hook cursor', ['entry_kept']],
])("in %s, a command that the user changed (%s to %s) is the user's", (key, from, to, codes) => {
  const { folder } = edited(key, from, to);
  expect(settle(folder.write(OWN_COPY), [key])).toEqual({ changes: [], unremoved: [], notices: [] });
  const { changes, unremoved, notices } = settle(folder, [], [key]);
  expect([changes, unremoved, notices.map(({ code }) => code)]).toEqual([[], [], codes]);
});

test("the user's text between the markers stays when our table is written again", () => {
  const { folder, file } = edited(TOML, /^(?=[[ca])/gm, '# ');
  settle(folder, [TOML]);
  expect(folder.read(file)).toContain('# command = "skillsrc"');
  expect(parseToml(folder.read(file)).mcp_servers.skillsrc.command).toBe('skillsrc');
});

test("our block gives way to the user's table of the same name", () => {
  const own = '[mcp_servers.skillsrc]\ncommand = "mine"\n';
  const { folder, file } = edited(TOML, /$/, own);
  settle(folder, [TOML]);
  expect(folder.read(file)).toBe(own);
});

test('an entry in opencode.json is found after the user adds an opencode.jsonc', () => {
  const folder = new Folder();
  settle(folder, [OPENCODE]);
  expect(settle(folder.write({ 'opencode.jsonc': '{}' }), [OPENCODE]).changes).toEqual([]);
  settle(folder, [], [OPENCODE]);
  expect(folder.files()).toEqual(['opencode.jsonc']);
});

test.skipIf(isWindows)('an entry stays in a file that two agents share while one of them wants it', () => {
  const folder = new Folder().write({ '.mcp.json': '{}', '.cursor/mcp.json': { link: '../.mcp.json' } });
  settle(folder, [MCP, 'mcp .cursor/mcp.json']);
  expect(settle(folder, [MCP], ['mcp .cursor/mcp.json']).changes).toEqual([]);
});

test.each([
  ['windows-1252', (text) => Buffer.from(text, 'latin1')],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('a settings file in %s keeps its bytes', (_, save) => {
  const folder = new Folder().write({ '.mcp.json': save('{"name": "café"}') });
  settle(folder, [MCP]);
  expect(folder.bytes('.mcp.json').includes(save('café').subarray(2))).toBe(true);
  settle(folder, [], [MCP]);
  expect(folder.bytes('.mcp.json')).toEqual(save('{"name": "café"}'));
});

test.each([
  [HOOKS, (text) => `${text}oops`, 'not a JSON object'],
  [HOOKS, (text) => text.replace('{', '{"hooks": {},'), '"hooks" twice'],
  [MCP, (text) => Buffer.from(`\xef\xbb\xbf// \xff\n${text}`, 'latin1'), 'not valid utf-8'],
  [TOML, (text) => `${text}oops`, 'line 6 is not valid TOML'],
  [TOML, (text) => text.replace('# SKILLSRC_END', ''), 'markers are damaged'],
  [TOML, (text) => Buffer.from(`\ufeff${text}`, 'utf16le'), 'UTF-16'],
])('%s stays on record while its file cannot be edited (%#)', (key, damage, reason) => {
  const folder = new Folder();
  const path = registrationFile(key);
  settle(folder, [key]);
  expect(settle(folder.write({ [path]: damage(folder.read(path)) }), [], [key])).toEqual({
    changes: [],
    unremoved: [key],
    notices: [
      {
        level: 'error',
        code: 'settings_unusable',
        path,
        message: expect.stringContaining(reason),
        hint: expect.any(String),
      },
    ],
  });
});

test("an uninstall backs up the user's keys that go with our entry", async () => {
  const p = await synced(databaseRegistry(), { agents: ['codex'], mcp: true });
  const text = p.read('.codex/config.toml').replace(/args = .*/, '$&\nstartup_timeout_sec = 45');
  await p.write({ '.codex/config.toml': text }).ok('sync');
  const { code, backup } = await p.report('uninstall');
  expect([code, p.has('.codex/config.toml')]).toEqual([0, false]);
  await p.ok('restore', backup.id);
  expect(p.read('.codex/config.toml')).toBe(text);
});

test('a TOML table named __proto__ is only data', () => {
  const folder = new Folder().write({ '.codex/config.toml': '[__proto__]\npolluted = true\n' });
  expect(settle(folder, [TOML]).changes).toHaveLength(1);
  expect({}.polluted).toBeUndefined();
});
