import { describe, expect, test } from 'vitest';
import { databaseRegistry } from '../support/database-registry.js';
import { BIN, REPO } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { environment, isWindows, project, skill, start, synced, triggers } from '../support/world.js';

describe('the hook', () => {
  const ask = async (p, agent, event) => {
    const { code, stdout, stderr } = await p.start(['hook', agent], {
      input: typeof event === 'string' ? event : JSON.stringify(event),
    });
    expect([code, stderr]).toEqual([0, '']);
    return stdout && JSON.parse(stdout);
  };

  test("it names skills in each agent's own shape, once per conversation", async () => {
    const p = await synced(databaseRegistry());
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

  slowTest('it stays within the size limit, and never fails or waits', async () => {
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
      const p = await synced(databaseRegistry(), { hooks: true }, files);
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
