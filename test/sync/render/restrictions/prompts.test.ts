import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { frontMatterOf } from '../../../support/spec.js';
import { gitRegistry, project, projectOn, skill } from '../../../support/world.js';

const HOOKS = 'hooks:\n  Stop: [{command: ./run.sh}]';
const registryOfPrompts = () =>
  gitRegistry({
    'skills/specialists/scout/SKILL.md': skill('scout', {
      front: `tools: Read, Grep, TaskList\nmodel: GPT-5\nskills: [maps]\npermissionMode: bypassPermissions\n${HOOKS}`,
      body: `Print \${file} and \${a.b}.\n`,
    }),
    '.agents/workflows/ship.md': `---\ndescription: Ships.\nargument-hint: [tag] [note]\n${HOOKS}\n---\nShip $ARGUMENTS.\n`,
    '.agents/workflows/plan.md': 'Plan $ARGUMENTS.\n',
  });
const messagesOf = ({ notices }) => notices.map(({ message }) => message);

test('commands and sub-agents keep their settings, and only the run that installs them says what is lost', async () => {
  const registry = registryOfPrompts();
  const agents = ['claude', 'copilot', 'codex', 'gemini'];
  const p = projectOn(registry, { agents, workflows: true });
  expect(messagesOf(await p.report('sync')).filter((message) => !/^\S+\.md:/.test(message))).toEqual([
    'claude, gemini cannot keep these restrictions: the model (scout)',
    'codex cannot keep these restrictions: limits on tools (scout); the model (scout)',
    'dropped keys that would give an agent more rights: permissionMode (scout); hooks (scout, ship)',
    'Left out tools that have no counterpart in copilot, gemini: TaskList (scout).',
    'In gemini, /plan is /plan.workflow, because a built-in command has the name.',
  ]);
  const { description, ...scout } = frontMatterOf(p.read('.claude/agents/scout.md'));
  expect(scout).toEqual({ name: 'scout', tools: 'Read, Grep, TaskList', skills: ['maps'] });
  expect(parseToml(p.read('.codex/agents/scout.toml'))).toMatchObject({ description, sandbox_mode: 'read-only' });
  expect(p.read('.github/prompts/ship.prompt.md')).toBe(
    `---\ndescription: Ships.\nargument-hint: "[tag] [note]"\n---\n\nShip \${input:arguments}.\n`,
  );
  expect(p.read('.gemini/agents/scout.md')).toContain(`Print \${ file } and \${a.b}.`);
  expect(p.files('.gemini/commands')).toEqual(['.gemini/commands/plan.workflow.toml']);
  expect(p.files().filter((path) => /^(?!\.skillsrc)/.test(path) && /run\.sh|bypass/.test(p.read(path)))).toEqual([]);
  expect(messagesOf(await p.report('sync'))).toEqual([]);

  // Cline shares Codex's folder, where the sub-agent now becomes a skill. Codex's losses were told before.
  p.configure({ registry: registry.url, agents: [...agents, 'cline'], skills: '*', workflows: ['ship'] });
  expect(messagesOf(await p.report('sync'))).toContain(
    'cline cannot keep these restrictions: limits on tools (scout); the model (scout)',
  );
  expect([p.read('.agents/skills/scout/SKILL.md'), p.has('.gemini/commands')]).toEqual([
    expect.not.stringMatching(/hooks|bypass/),
    false,
  ]);
});

test('a command explains its placeholders only to the agents that leave them, and the audit names its file', async () => {
  const registry = gitRegistry({
    '.agents/workflows/tag.md': '---\ndescription: Tags.\n---\nTag $1 at !`git log -1`.\n',
  });
  const agents = ['claude', 'opencode', 'copilot', 'gemini', 'kiro'];
  const p = projectOn(registry, { agents, skills: [], workflows: true });
  expect(messagesOf(await p.report('sync'))).toEqual([
    expect.stringMatching(/^\.agents\/workflows\/tag\.md:4: a command/),
  ]);
  expect(p.read('.claude/commands/tag.md') + p.read('.opencode/commands/tag.md')).not.toContain('>');
  expect(p.read('.github/prompts/tag.prompt.md')).toContain(`> The arguments are: \${input:arguments}\n`);
  expect(p.read('.gemini/commands/tag.toml')).toMatch(/are: \{\{args\}\}\n.*Run each.*\n\nTag \$1 at !`git log -1`/);
  expect(p.read('.kiro/skills/tag/SKILL.md')).toMatch(/---\n\n> Below, `\$1`.*\n.*Run each.*\n\nTag/);
});

test('user-wide, a sub-agent is a skill for Claude Code, without its hooks or a model that would fail', async () => {
  const p = project();
  p.home.write({
    '.config/skillsrc/.skillsrc': JSON.stringify({
      registry: registryOfPrompts().url,
      agents: ['claude'],
      skills: '*',
    }),
  });
  expect(messagesOf(await p.report('sync', '--global'))).toContain(
    'claude cannot keep these restrictions: limits on tools (scout); the model (scout)',
  );
  expect(Object.keys(frontMatterOf(p.home.read('.claude/skills/scout/SKILL.md')))).toEqual([
    'name',
    'description',
    'tools',
    'skills',
  ]);
});
