import { delimiter, dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOOKS } from '../../../src/agents/hooks.js';
import { hookCommands } from '../../../src/sync/generate/command-lines.js';
import { databaseRegistry } from '../../support/database-registry.js';
import { editEvent, hookCommandOf, MCP_HANDSHAKE } from '../../support/registered.js';
import { BIN, REPO } from '../../support/shared.js';
import { runsSlowTests } from '../../support/slow.js';
import { environment, isWindows, project, start, synced } from '../../support/world.js';

const AGENTS = Object.keys(HOOKS);
const DEPENDS = { 'package.json': '{"devDependencies": {"skillsrc": "*"}}' };
const INSTALLED = { 'node_modules/skillsrc': { link: REPO } };
const ONLY_NODE = [dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);

test('no hook command holds what one of the shells would expand or refuse', () => {
  for (const [agent, hooks] of Object.entries(HOOKS)) {
    const { 'on-path': onPath, 'own-copy': ownCopy, 'yarn-copy': yarnCopy } = hookCommands(agent, hooks);
    for (const command of [onPath, ownCopy, yarnCopy]) expect(command).not.toMatch(/[$`%!\\|<>^#]|&&/);
  }
});

test('the hook ignores the words that cmd hands on to it', async () => {
  const p = await synced(databaseRegistry());
  const { stdout } = await p.start(['hook', 'codex', ';', 'exit', '0', ';', "'"], { input: editEvent('db/1.sql') });
  expect(stdout).toContain('migrations');
});

describe.skipIf(isWindows || !runsSlowTests)('the registered commands', () => {
  const runHook = (p, agent, cwd, env = {}) =>
    start('/bin/sh', ['-c', hookCommandOf(p, agent)], {
      cwd,
      env: { ...environment(p.home.root), PATH: ONLY_NODE, ...env },
      input: editEvent(p.path('db/1.sql')),
    });

  test.each([
    ['at the root', '.', DEPENDS],
    ['in a workspace whose root has the dependency', 'apps/web', DEPENDS],
    ['with Yarn and node_modules', '.', { ...DEPENDS, 'yarn.lock': '' }],
  ])('start from a subfolder %s, and succeed in silence before the install', async (_, folder, files) => {
    const top = project(undefined, files).commit();
    const p = project(
      { registry: databaseRegistry().url, skills: '*', agents: AGENTS, hooks: true, mcp: true },
      { 'db/1.sql': '' },
      top.path(folder),
    );
    await p.ok('sync');
    for (const agent of AGENTS) expect(await runHook(p, agent, p.path('db'))).toMatchObject({ code: 0, text: '' });
    expect((await p.report('doctor')).findings).toMatchObject([{ code: 'command_fails' }, { code: 'command_fails' }]);

    top.write(INSTALLED);
    for (const agent of AGENTS)
      expect(await runHook(p, agent, p.path('db'))).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('migrations'),
      });
    const { command, args } = p.json('.mcp.json').mcpServers.skillsrc;
    const server = await start(command, args, {
      cwd: p.path('db'),
      env: environment(p.home.root),
      input: MCP_HANDSHAKE,
    });
    expect(server.stdout).toContain('serverInfo');
    expect(await p.report('doctor')).toMatchObject({ code: 0, warnings: [] });
  });

  test("Claude Code's hook finds the package after the agent has left the project", async () => {
    const p = await synced(databaseRegistry(), { hooks: true }, { ...DEPENDS, ...INSTALLED });
    const command = hookCommandOf(p, 'claude').replace('hook claude', '--version');
    const env = { PATH: ONLY_NODE, CLAUDE_PROJECT_DIR: p.root };
    expect((await start('/bin/sh', ['-c', command], { cwd: p.home.root, env })).stdout).toMatch(/^\d+\./);
  });

  test('from the PATH, they succeed without the program, and Cursor can append its event', async () => {
    const p = await synced(databaseRegistry(), { agents: AGENTS, hooks: true });
    for (const agent of AGENTS) expect(await runHook(p, agent, p.root)).toMatchObject({ code: 0, stdout: '' });
    p.home.write({ 'bin/skillsrc': { link: BIN }, 'node_modules/.bin/skillsrc': { link: BIN } });
    const withFolder = (folder) => ({ PATH: p.home.path(folder) + delimiter + ONLY_NODE });
    const withEvent = `${hookCommandOf(p, 'cursor')} <<'EOF'\n${editEvent(p.path('db/1.sql'))}\nEOF`;
    const answer = await start('/bin/sh', ['-c', withEvent], {
      cwd: p.root,
      env: { ...environment(p.home.root), ...withFolder('bin') },
    });
    expect(answer.stdout).toContain('migrations');

    // `npx` puts such a folder on the PATH of `doctor`, and not on an agent's.
    expect((await Object.assign(p, { env: withFolder('node_modules/.bin') }).report('doctor')).code).toBe(1);
    expect((await Object.assign(p, { env: withFolder('bin') }).report('doctor')).code).toBe(0);
  });

  test("doctor never runs a command of the user's, and names an entry that is gone", async () => {
    const p = await synced(databaseRegistry(), { hooks: true, mcp: true });
    p.replace('.claude/settings.json', /skillsrc hook/g, 'touch ran; skillsrc hook');
    const { findings, warnings } = await p.write({ '.mcp.json': '{}' }).report('doctor');
    expect([findings, warnings, p.has('ran')]).toMatchObject([
      [{ code: 'command_missing' }],
      [{ code: 'command_not_tried' }],
      false,
    ]);
  });
});

test("the release's entries are upgraded in place, held by --locked, and named by --check", async () => {
  const p = await synced(
    databaseRegistry(),
    { agents: ['claude', 'codex', 'opencode'], hooks: true, mcp: true },
    DEPENDS,
  );
  const files = ['.claude/settings.json', '.codex/hooks.json', '.mcp.json', '.codex/config.toml', 'opencode.json'];
  const current = files.map((path) => p.read(path));
  const path = 'node_modules/skillsrc/bin/skills.cjs';
  p.replace(files[0], /"node -e .*"/g, () =>
    JSON.stringify(`node "\${CLAUDE_PROJECT_DIR:-.}/${path}" hook claude || exit 0`),
  );
  p.replace(files[1], /"node -e .*"/g, `"node ${path} hook codex || exit 0"`);
  for (const file of files.slice(2)) p.replace(file, /"-e",\s*"require.*?",\s*"skillsrc"/, `"${path}"`);

  const { code, notices } = await p.report('sync', '--check');
  expect([code, notices.map((notice) => notice.code)]).toEqual([1, ['lock_predates_upgrade', 'drift']]);
  for (const file of files) expect(notices[0].message).toContain(file);
  expect(await p.report('sync', '--locked')).toMatchObject({ code: 0, files: [] });
  await p.ok('sync');
  expect(files.map((file) => p.read(file))).toEqual(current);
});
