import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { matchSkills } from '../../src/routing/match.js';
import { openMatchIndex } from '../../src/routing/match-index/open.js';
import { findPostings } from '../../src/routing/postings.js';
import { buildSearchIndex } from '../../src/routing/search-index.js';
import { runsSlowTests, slowTest } from '../support/slow.js';
import { environment, gitRegistry, skill, skills, synced, triggers } from '../support/world.js';

afterEach(() => vi.unstubAllEnvs());

const WORDS = ['kafka', 'migration', 'migrating', 'ledger', 'rollback', 'terraform'];
const FOLDERS = [
  ...['.claude/skills', '.agents/skills'].flatMap((root) =>
    ['review', 'deploy', 'queue', 'own'].map((name) => `${root}/${name}`),
  ),
  '~/.claude/skills/review',
];

const words = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 3 });
const skillText = fc
  .record({
    description: words,
    body: words,
    keywords: fc.option(words, { nil: undefined }),
    files: fc.constantFrom(undefined, ['*.tf'], ['**/*.sql', 'Makefile']),
    more: fc.oneof(
      { weight: 4, arbitrary: fc.constant('') },
      fc.constantFrom('\n  category: data', '\ndisable-model-invocation: true', '\napplies_to_tasks: [review]'),
    ),
  })
  .map(({ description, body, more, ...own }) =>
    skill('any', { description: description.join(' '), body: body.join(' '), front: triggers(own) + more }),
  );
const change = fc.tuple(
  fc.constantFrom(...FOLDERS),
  fc.oneof({ weight: 8, arbitrary: skillText }, fc.constantFrom(null, '---\nname: [')),
);

async function answersIn(p, usesCache) {
  for (const [name, value] of Object.entries(environment(p.home.root))) vi.stubEnv(name, value);
  vi.stubEnv('SKILLS_NO_CACHE', usesCache ? '' : '1');
  const index = await openMatchIndex({ cwd: p.root });
  const queries = [...WORDS, WORDS.join(' '), 'migratory'].map((prompt) => ({
    prompt,
    files: ['db/a.sql', 'main.tf'],
  }));
  const { skills: entries, routes } = index;
  return JSON.parse(JSON.stringify({ entries, routes, matches: queries.map((query) => matchSkills(index, query)) }));
}

slowTest('after any edits, the stored index answers as one that is built from nothing', async () => {
  const p = await synced(gitRegistry(skills('common/review', 'common/deploy', 'data/queue')), {
    agents: ['claude', 'codex'],
  });
  await answersIn(p, true);
  // The changes of all runs add up, so each run starts from another stored index.
  const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 2 }), async (changes) => {
    for (const [folder, text] of changes)
      (folder.startsWith('~') ? p.home : p).write({ [`${folder.replace('~/', '')}/SKILL.md`]: text });
    expect(await answersIn(p, true)).toEqual(await answersIn(p, false));
  });
  await fc.assert(property, { seed: 19, numRuns: runsSlowTests ? 300 : 50, endOnFailure: true });
});

test.each([
  ['a word', 'kafka', [0, 1]],
  ['two neighbouring words', 'kafka ledger', [0]],
  ['two words that only meet across fields', 'ledger kafka', []],
  ['a word that starts as an indexed one does', 'terraformi', [1]],
  ['a word that only a replaced document had', 'rollback', []],
])('the postings of %s', (_, term, documents) => {
  const document = (description, body) => ({ name: 'x', category: 'c', description, keywords: [], globs: [], body });
  const earlier = buildSearchIndex([document('rollback', ''), document('kafka ledger', 'kafka')]);
  const index = buildSearchIndex([{ category: 'c', position: 1 }, document('terraform', 'kafka')], earlier);
  const postings = findPostings(index, new Set([term, ...term.split(' ')])).get(term);
  expect(postings.map((posting) => posting.document)).toEqual(documents);
});
