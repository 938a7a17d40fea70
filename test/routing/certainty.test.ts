import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { fitLogistic } from '../../scripts/lib/fit/logistic.js';
import { ownWordsOf } from '../../src/routing/certainty/own-words.js';
import { withAbbreviations } from '../../src/routing/search-index.js';
import { namedByHook, readRouting, scoreTyped } from '../support/quality.js';
import { hasShared, REPO, SHARED, sharedRegistry } from '../support/shared.js';
import { slowTest } from '../support/slow.js';
import { project, synced } from '../support/world.js';

test.each([
  ['a code block', 'Explain this\n```ts\nconst cache = 1;\n```\nplease', 'Explain this please'],
  [
    'a URL, a path and a file',
    'Compare https://example.com/auth with src/auth/login.ts and @docs/api and tests.md',
    'Compare with and and',
  ],
  ['a library, and two words with a slash', 'Use Next.js with async/await', 'Use Next.js with async/await'],
  [
    'a log and a quoted answer',
    'Look:\n12:01 [db] pool=4 wait=9ms\n> I added an index\nWhy so slow?',
    'Look: Why so slow?',
  ],
  ['a pasted failure', 'Look\n```\nTypeError: x is undefined\n```', 'Look\ndebug error'],
])("a person's own words, in a prompt with %s", (_, prompt, text) => {
  expect(ownWordsOf(prompt).text).toBe(text);
});

test('a long prompt is judged by its start and its end, and quoted words are kept apart', () => {
  const { text, prose } = ownWordsOf(
    `Rename \`git\` in runDebug. ${'word '.repeat(200)} middle ${'word '.repeat(200)} Finish.`,
  );
  expect([/^Rename `git`.*Finish\.$/s.test(text), /middle/.test(text), /git|Debug/.test(prose)]).toEqual([
    true,
    false,
    false,
  ]);
});

test("a keyword's initials count only if the skill's text has them in capitals", () => {
  expect(withAbbreviations(['dependency injection', 'user input', 'go'], 'Use DI, and guide the ui.')).toEqual([
    'dependency injection',
    'user input',
    'go',
    'DI',
  ]);
});

test('the fit recovers the weights that its samples were made with', () => {
  const samples = [-2, -1, 0, 1, 2].flatMap((x) =>
    [0, 10].flatMap((y) => {
      const share = 1 / (1 + Math.exp(1 - 2 * x + 0.1 * y));
      return [true, false].map((isPositive) => ({
        values: [x, y],
        isPositive,
        weight: 1e5 * (isPositive ? share : 1 - share),
      }));
    }),
  );
  const { bias, coefficients } = fitLogistic(samples);
  expect([bias, ...coefficients]).toEqual([expect.closeTo(-1), expect.closeTo(2), expect.closeTo(-0.1)]);
});

test('with the built-in registry, the hook answers a request and not small talk, and match says how likely it is', async () => {
  const p = project({ agents: ['claude'], skills: ['common', 'typescript', 'react'] });
  await p.ok('sync');
  const prompts = ['great, go ahead', 'no, the other one', 'can you make it blue instead', 'my useEffect runs twice'];
  expect(await Promise.all(prompts.map((prompt) => namedByHook(p, { prompt })))).toEqual([[], [], [], ['react-hooks']]);
  const [best] = (await p.report('match', '-p', prompts[3])).matches;
  expect([best.name, best.certainty > 0.5 && best.certainty <= 1]).toEqual(['react-hooks', true]);
});

describe.skipIf(!hasShared)('on the public data', () => {
  slowTest('the hook says nothing to small talk, even among 281 skills', async () => {
    const p = await synced(sharedRegistry());
    for (const prompt of [
      'great, go ahead',
      'looks good, push it',
      'no, the other one',
      'can you make it blue instead',
    ])
      expect(await namedByHook(p, { prompt })).toEqual([]);
  });

  slowTest(
    'the weights are those that the script fits, and they meet the figures on conversations left out',
    () => {
      const args = [`${REPO}/node_modules/jiti/lib/jiti-cli.mjs`, 'scripts/fit.ts', SHARED, '--check'];
      const output = execFileSync(process.execPath, args, { cwd: REPO }).toString();
      const [, onlyWrong, needsMet] = /leaving out conversations +([\d.]+)% +([\d.]+)%/.exec(output).map(Number);
      expect([onlyWrong <= 15, needsMet >= 55]).toEqual([true, true]);
    },
    300_000,
  );

  slowTest(
    'the built hook meets them on a third of the typed prompts',
    async () => {
      const { onlyWrong, needsMet } = await scoreTyped(
        readRouting('typed.jsonl').filter((_, index) => index % 3 === 0),
      );
      expect(onlyWrong).toBeLessThanOrEqual(0.15);
      expect(needsMet).toBeGreaterThanOrEqual(0.55);
    },
    300_000,
  );
});
