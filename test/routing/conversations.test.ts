import { describe, expect, test } from 'vitest';
import { databaseRegistry } from '../support/database-registry.js';
import { namedByHook } from '../support/quality.js';
import { slowTest } from '../support/slow.js';
import { gitRegistry, skills, synced } from '../support/world.js';

const EDIT = { session_id: 's', tool_input: { file_path: 'db/1.sql' } };
const PROMPT = { session_id: 's', prompt: 'add a schema migration' };
const TOLD = ['migrations'];

/** Sends events one after another, and gives the names in each answer. */
async function answers(p, agent, ...events) {
  const all = [];
  for (const event of events) all.push(await namedByHook(p, event, agent));
  return all;
}

describe("the hook's memory", () => {
  test('is apart for a sub-agent', async () => {
    const p = await synced(databaseRegistry());
    const ofSubagent = { ...EDIT, agent_id: 'sub' };
    expect(await answers(p, 'claude', ofSubagent, ofSubagent, EDIT, EDIT)).toEqual([TOLD, [], TOLD, []]);
  });

  test('lets a strong suggestion follow a weak one, but nothing follow a strong one', async () => {
    const p = await synced(databaseRegistry());
    const weak = {
      session_id: 's',
      prompt: 'does the migration look finished to you, or should someone check it',
    };
    expect(await answers(p, 'claude', weak, weak, EDIT, weak, PROMPT)).toEqual([TOLD, [], TOLD, [], []]);
  });

  test.each([
    ['claude', { hook_event_name: 'SessionStart', source: 'compact' }, TOLD],
    ['claude', { hook_event_name: 'SessionStart', source: 'resume' }, []],
    ['claude', { hook_event_name: 'PreCompact', trigger: 'auto', agent_id: 'sub' }, []],
    ['codex', { hook_event_name: 'SessionStart', source: 'clear' }, TOLD],
    ['cursor', { hook_event_name: 'preCompact', trigger: 'auto' }, TOLD],
    ['copilot', { trigger: 'auto' }, TOLD],
    ['gemini', { hook_event_name: 'PreCompress', trigger: 'manual' }, TOLD],
    ['gemini', { hook_event_name: 'PreCompress', trigger: 'auto' }, []],
  ])('of %s after %j', async (agent, event, afterwards) => {
    const p = await synced(databaseRegistry());
    expect(await answers(p, agent, EDIT, { session_id: 's', ...event }, EDIT)).toEqual([TOLD, [], afterwards]);
  });

  test('does not count what an agent drops', async () => {
    const p = await synced(databaseRegistry());
    expect(await answers(p, 'cursor', PROMPT, EDIT)).toEqual([[], TOLD]);
    // Copilot runs Claude Code's hooks beside its own, and passes on only their answer to an edit.
    p.env = { COPILOT_PROJECT_DIR: p.root };
    expect(await answers(p, 'claude', PROMPT, EDIT)).toEqual([[], TOLD]);
    expect(await answers(p, 'copilot', { sessionId: 's', toolName: 'edit', toolArgs: { path: 'db/1.sql' } })).toEqual([
      [],
    ]);
  });
});

test("the hook passes over a background task's notice, and a file outside the project", async () => {
  const p = await synced(databaseRegistry());
  const notice = { ...PROMPT, prompt: `<task-notification>${PROMPT.prompt}</task-notification>` };
  const outside = { ...EDIT, tool_input: { file_path: p.path('../elsewhere/1.sql') } };
  expect(await answers(p, 'claude', notice, outside, EDIT)).toEqual([[], [], TOLD]);
});

describe('Copilot', () => {
  test('gets a hook file of its own, and answers in its own shape', async () => {
    const p = await synced(databaseRegistry(), { agents: ['copilot'], hooks: true });
    const { version, hooks } = p.json('.github/hooks/skillsrc.json');
    expect([version, Object.keys(hooks).sort(), hooks.userPromptSubmitted]).toEqual([
      1,
      ['postToolUse', 'preCompact', 'sessionStart', 'userPromptSubmitted'],
      [{ type: 'command', command: expect.stringMatching(/^skillsrc hook copilot /), timeoutSec: 10 }],
    ]);
    const { stdout } = await p.start(['hook', 'copilot'], {
      input: JSON.stringify({ sessionId: 'a', prompt: PROMPT.prompt }),
    });
    expect(JSON.parse(stdout)).toEqual({ additionalContext: expect.stringContaining('migrations/SKILL.md') });
    const using = (toolName, toolArgs) => ({ toolName, toolArgs });
    expect(
      await answers(
        p,
        'copilot',
        using('create', '{"path": "db/1.sql"}'),
        using('apply_patch', '*** Begin Patch\n*** Add File: db/2.sql\n+x'),
        using('view', { path: 'db/1.sql' }),
      ),
    ).toEqual([TOLD, TOLD, []]);

    await p.configure({ ...p.json('.skillsrc'), hooks: false }).ok('sync');
    expect(p.has('.github/hooks')).toBe(false);
  });
});

describe('with `stats: true`', () => {
  const AGENTS = ['claude', 'codex', 'copilot', 'cursor', 'gemini'];
  const registry = () => gitRegistry(skills('a/used', 'a/idle', 'a/kept', 'a/hidden'));
  const OPENINGS = [
    ['claude', { tool_name: 'Skill', tool_input: { skill: 'used' } }],
    ['claude', { tool_name: 'Read', tool_input: { file_path: 'C:\\p\\.claude\\skills\\used\\SKILL.md' } }],
    [
      'codex',
      {
        tool_name: 'Bash',
        tool_input: { command: "sed -n '1,99p' '.agents/skills/used/SKILL.md' && git add a/idle/SKILL.md" },
      },
    ],
    ['copilot', { toolName: 'skill', toolArgs: { skill: 'used' } }],
    ['gemini', { tool_name: 'activate_skill', tool_input: { name: 'used' } }],
  ];

  slowTest(
    'the hook counts the skills that agents open, and `stats` proposes to defer the other listed ones',
    async () => {
      const context = { always: ['kept'], deferred: ['hidden'] };
      const p = await synced(
        registry(),
        { stats: true, hooks: true, context },
        { '.claude/skills/mine/SKILL.md': '# Mine\n\nText.\n' },
      );
      expect((await p.report('stats')).toDefer).toEqual([]);
      for (const [agent, event] of OPENINGS) expect(await namedByHook(p, event, agent)).toEqual([]);
      expect(await p.report('stats')).toMatchObject({
        loads: 5,
        mostUsed: [{ name: 'used', loads: 5 }],
        toDefer: [{ name: 'idle' }],
      });
      expect((await p.ok('stats')).stdout).toContain('deferred: [idle]');
    },
  );

  test('and only then: the entries for reading come and go with the key, and nothing is stored without it', async () => {
    const p = await synced(registry(), { agents: AGENTS, hooks: true });
    const files = p.json('.skillsrc.lock').registered.map((key) => key.replace('hooks ', ''));
    const texts = () => files.map((file) => p.read(file));
    const before = texts();
    await namedByHook(p, OPENINGS[0][1]);
    expect(p.home.files().filter((path) => path.includes('statistics'))).toEqual([]);

    await p.configure({ ...p.json('.skillsrc'), stats: true }).ok('sync');
    expect(
      texts().filter((text) => /"(Skill\|Read|Bash|skill\|view|Read|activate_skill\|read_file)"/.test(text)),
    ).toHaveLength(5);
    await p.ok('sync', '--check');
    const { backup } = await p.configure({ ...p.json('.skillsrc'), stats: false }).report('sync');
    expect([texts(), Boolean(backup)]).toEqual([before, false]);
  });
});
