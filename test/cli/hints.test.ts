import ts from 'typescript';
import { expect, test } from 'vitest';
import { GENERAL_HINTS } from '../../src/base/errors.js';
import { Folder } from '../support/scratch.js';
import { REPO } from '../support/shared.js';
import { project, skill } from '../support/world.js';

/** Gives the code and the hint of each `new SkillsError(...)` in a file, as they are written. */
function errorsIn(path, text) {
  const errors = [];
  const visit = (node) => {
    if (ts.isNewExpression(node) && node.expression.getText() === 'SkillsError') {
      const [code, , hint] = node.arguments.map((argument) => argument.getText());
      errors.push({ path, code: code.replaceAll("'", ''), hint });
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true));
  return errors;
}

test('every error in the source has a hint of its own, or a code with a general one', () => {
  const repo = new Folder(REPO);
  const errors = repo.files('src').flatMap((path) => errorsIn(path, repo.read(path)));
  expect(errors.length).toBeGreaterThan(150);
  expect(errors.filter(({ code, hint = 'undefined' }) => hint === 'undefined' && !GENERAL_HINTS[code])).toEqual([]);
});

test.each([
  ['sync --watch --check', 'without --watch'],
  ['init --strict', '--ci github'],
  ['match --prompt x --limit many', '--limit 10'],
  ['add acme/skills#-x', 'cannot start with'],
  ['cache info --days 3', 'add `prune`'],
  ['update --keep review', 'skills sync --keep'],
  ['restore review', 'skills restore latest review'],
  ['add debug', 'workflows: [debug]'],
  ['validate my-skill', 'give the path'],
])('`skills %s` says what to do instead', async (line, advice) => {
  const { code, error } = await project('skills: [common]').report(...line.split(' '));
  expect([code, error.hint]).toEqual([2, expect.stringContaining(advice)]);
});

test('a dotted key and a doubled key in the config each get their own advice', async () => {
  const { notices } = await project('agents: [claude]\ncontext.always: [a]').report('sync');
  expect(notices[0].hint).toBe('write `always:` on an indented line below `context:`.');
  expect((await project('hooks: true\nhooks: true').report('sync')).error.hint).toBe('keep only one of the two.');
});

test('`match` and `doctor` say why a request finds nothing', async () => {
  const deploy = skill('deploy', { front: 'disable-model-invocation: true' });
  const p = project({ agents: ['claude'] }, { '.claude/skills/deploy/SKILL.md': deploy });
  await p.ok('sync');
  expect((await p.ok('match', 'roll this out')).stdout).toContain('--prompt');
  expect((await p.ok('match', 'src/app.ts')).stdout).toBe('No skill matches.\n');
  expect((await p.ok('doctor', 'deploy')).stdout).toMatch(/Manual-only.*: deploy/);
});
