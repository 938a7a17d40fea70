import { expect, test } from 'vitest';
import { SkillLoader } from '../../../support/library.js';
import { frontMatterOf } from '../../../support/spec.js';
import { gitRegistry, projectOn, skill, synced, triggers } from '../../../support/world.js';

const KEY = 'disable-model-invocation: true';
const POLICY = 'policy:\n  allow_implicit_invocation: false\n';
const INTERFACE = '# For the picker\ninterface:\n  display_name: "Ship"\n';
const deploying = (name, front = '') =>
  skill(name, {
    description: 'Deploys the release to production.',
    front: `${front}\n${triggers({ files: ['*.deploy'] })}`.trim(),
  });

test('a manual-only skill gets both forms, is never offered to a model, and can still be asked for', async () => {
  const registry = gitRegistry({
    'skills/ops/control/SKILL.md': deploying('control'),
    'skills/ops/by-key/SKILL.md': deploying('by-key', 'disable_model_invocation: "true"'),
    'skills/ops/by-key/agents/openai.yaml': INTERFACE,
    'skills/risky/by-policy/SKILL.md': deploying('by-policy'),
    'skills/risky/by-policy/agents/openai.yaml': POLICY,
    '.agents/workflows/by-command.md': `---\n${KEY}\n---\nShip it.\n`,
  });
  const config = { agents: ['claude', 'codex', 'gemini', 'cline'], workflows: true, context: { budget: 0 } };
  const p = projectOn(registry, config, {
    '.claude/skills/by-own-key/SKILL.md': deploying('by-own-key', KEY),
    '.claude/skills/by-own-policy/SKILL.md': deploying('by-own-policy'),
    '.claude/skills/by-own-policy/agents/openai.yaml': POLICY,
  });
  expect((await p.report('sync')).notices.map(({ message }) => message)).toEqual([
    'gemini, cline cannot keep these restrictions: manual-only (by-command, by-key, by-policy)',
  ]);

  for (const folder of [
    '.claude/skills/by-key',
    '.claude/skills/by-policy',
    '.agents/skills/by-policy',
    '.agents/skills/by-command',
  ]) {
    expect(frontMatterOf(p.read(`${folder}/SKILL.md`))['disable-model-invocation'], folder).toBe(true);
    expect(p.read(`${folder}/agents/openai.yaml`)).toContain(POLICY);
  }
  expect(p.read('.agents/skills/by-key/agents/openai.yaml')).toBe(INTERFACE + POLICY);
  expect(p.installed('.agents/skill-library')).toEqual(['control']);

  const input = JSON.stringify({ prompt: 'deploy the release to production', file_path: 'a.deploy' });
  const [hook, context, list, shown, doctor] = await Promise.all([
    p.start(['hook', 'claude'], { input }),
    p.report('context', 'a.deploy'),
    p.report('list'),
    p.ok('show', 'by-policy'),
    p.report('doctor'),
  ]);
  const generated = p.files().filter((path) => /_INDEX|skill-index|AGENTS/.test(path));
  const offered = [hook.stdout, JSON.stringify(context), ...generated, ...generated.map((path) => p.read(path))].join();
  expect([hook.stdout, context.agents[0].listing]).toEqual([expect.stringContaining('control'), 0]);
  expect(offered).not.toMatch(/by-|risky|local/);
  expect(list.skills.filter(({ manualOnly }) => !manualOnly).map(({ name }) => name)).toEqual(['control']);
  expect([list.skills.length, shown.stdout]).toEqual([6, expect.stringContaining('First rule.')]);
  expect(doctor.findings.filter(({ code }) => code === 'manual_only_unseen')).toMatchObject([
    { skill: 'by-own-policy' },
  ]);

  const loader = new SkillLoader({ paths: { repo: [p.path('.claude/skills'), p.path('.agents/skill-library')] } });
  await loader.initialize();
  expect([
    loader.findApplicable().map(({ id }) => id),
    await loader.prompt(),
    await loader.loadSkill('by-own-policy'),
  ]).toMatchObject([['control'], expect.not.stringContaining('by-'), { manualOnly: true }]);

  p.write({ '.claude/skills/by-own-policy/agents/openai.yaml': null });
  expect((await p.ok('match', 'a.deploy')).stdout).toContain('by-own-policy');
  expect((await p.report('sync')).notices.map(({ code }) => code)).toEqual(['budget_exceeded']);
});

test('the skills nested in a manual-only skill are manual-only too, and a hopeless policy file is reported', async () => {
  const registry = gitRegistry({
    'skills/ops/ship/SKILL.md': deploying('ship', KEY),
    'skills/ops/ship/agents/openai.yaml': 'Just a sentence.\n',
    'skills/ops/ship/Steps/tag/SKILL.md': skill('tag'),
    'skills/ops/ship/Steps/broken/SKILL.md': '---\nname: broken\n',
  });
  const p = projectOn(registry, { agents: ['claude', 'codex'] });
  expect((await p.report('sync')).notices).toContainEqual(
    expect.objectContaining({ code: 'policy_unreadable', message: expect.stringContaining('openai.yaml (ship)') }),
  );
  expect(p.read('.claude/skills/ship/Steps/tag/SKILL.md')).toContain(KEY);
  expect(p.read('.agents/skills/ship/Steps/tag/agents/openai.yaml')).toBe(POLICY);
  expect(p.read('.agents/skills/ship/Steps/broken/SKILL.md')).toBe('---\nname: broken\n');
});

test('an edit merges with an update in a fresh clone, though the copy has a key that its source lacks', async () => {
  const path = 'skills/ops/ship/SKILL.md';
  const registry = gitRegistry({ [path]: skill('ship'), 'skills/ops/ship/agents/openai.yaml': POLICY });
  const p = await synced(registry);
  expect(p.read('AGENTS.md')).toContain('Only the user starts the installed skills.');
  p.replace('.claude/skills/ship/SKILL.md', 'First rule.', 'My rule.');
  // The edit is in the first commit, so the project's history does not hold its base.
  const clone = p.commit().clone();
  registry.commit({ [path]: skill('ship').replace('Fourth rule.', 'New rule.') });
  await clone.ok('update');
  expect(clone.read('.claude/skills/ship/SKILL.md')).toMatch(/invocation: true[\s\S]*My rule[\s\S]*New rule/);
});
