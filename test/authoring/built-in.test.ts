import { expect, test } from 'vitest';
import { isCollection, parseDocument, visit } from 'yaml';
import { findLedgerGaps } from '../../scripts/lib/claims/ledger.js';
import { DATABASE_DRIVERS } from '../../src/project/detect/stacks.js';
import { Folder } from '../support/scratch.js';
import { REPO } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { expectValidSkill } from '../support/spec.js';
import { Project, project } from '../support/world.js';

const repo = new Folder(REPO);
const { categories, dependency_rules: dependencyRules } = repo.json('skills/metadata.json');

slowTest('the built-in registry is valid, sized for context, and found by its own requests', async () => {
  const p = project();
  expect(await p.report('validate', '--strict', '--cwd', REPO)).toMatchObject({ code: 0, findings: [] });
  expect(await p.report('eval', '--cwd', REPO)).toMatchObject({ code: 0, withoutEvals: [] });
  for (const [name, { token_metrics: metrics }] of Object.entries(categories))
    expect([metrics.total_skills >= 4, metrics.avg_tokens_per_skill < 800], name).toEqual([true, true]);
  await p.configure({ agents: ['claude'], skills: '*', workflows: true }).ok('sync');
  expect(p.files('.claude/commands')).toEqual(['debug', 'plan', 'review'].map((name) => `.claude/commands/${name}.md`));
});

// The reference validator allows only the specification's keys, and its parser has no flow style, anchors or tags.
test("the built-in and the scaffolded skills keep to the specification's strict front matter", async () => {
  const top = project();
  await top.ok('new', '--registry', 'team', '--package', 'https://example.com/skillsrc.tgz');
  const scaffold = new Project(top.path('team'));
  await scaffold.ok('new', 'backend/retries');
  for (const folder of [repo, scaffold]) {
    for (const path of folder.files('skills').filter((name) => name.endsWith('/SKILL.md'))) {
      expect(Object.keys(expectValidSkill(folder, path)), path).toEqual(['name', 'description', 'metadata']);
      visit(parseDocument(folder.read(path).split('---')[1]), (_, node) => {
        expect(Boolean((isCollection(node) && node.flow) || node.anchor || node.tag), path).toBe(false);
      });
    }
  }
});

test.each(Object.entries(DATABASE_DRIVERS))(
  'the rule for %s has every driver that detection knows',
  (name, drivers) => {
    expect(dependencyRules[`database/${name}`]).toEqual(drivers);
  },
);

test('a statement that is added or reworded without a check is a gap in the ledger', () => {
  const root = new Folder().write({
    'skills/a/one/SKILL.md': '---\nkeywords:\n- x\n---\n- A checked rule.\n- A new rule.\n```\n- code\n```\n',
    'test/claims/a/claims.yaml':
      'run: []\nskills: {one: [{says: A checked rule, ran: x}, {says: An old rule, ran: y}]}',
  }).root;
  expect(findLedgerGaps(root, 'a')).toEqual([
    'one no longer says: An old rule',
    'one has a statement that the ledger lacks: - A new rule.',
  ]);
});

test("Angular's files find its skills, also without the suffix that its CLI no longer writes", async () => {
  const files = ['src/app/user-list/user-list.html', 'src/app/app.spec.ts'];
  const { matches } = await project().report('match', '--registry', '--cwd', REPO, ...files);
  expect(matches.map(({ name }) => name)).toEqual(expect.arrayContaining(['angular-components', 'angular-testing']));
});
