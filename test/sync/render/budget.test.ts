import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withCalleesFirst } from '../../../src/sync/render/call-order.js';
import { catalogue, command } from '../../support/marketplaces.js';
import { gitRegistry, project, skill, synced } from '../../support/world.js';

// Listing one of these skills costs between 100 and 105 tokens, so a budget of 210 holds two of them.
const sized = (name, options = {}) => skill(name, { description: 'x'.repeat(395), ...options });
const FILLERS = { 'kit/skills/apple/SKILL.md': sized('apple'), 'kit/skills/berry/SKILL.md': sized('berry') };
const withBudget = (files, context, source = {}) =>
  project({ agents: ['claude'], sources: [{ from: './kit', ...source }], context }, { ...FILLERS, ...files });
const warningsIn = ({ notices }) => notices.filter(({ level }) => level === 'warning').map(({ message }) => message);

describe('a budget', () => {
  test('lists the skill that a manual-only skill calls, but not one whose name only looks like a call', async () => {
    const body = 'Run a `/zest` session. Then GET /yam from the server.';
    const p = withBudget(
      {
        'kit/skills/start/SKILL.md': sized('start', { front: 'disable-model-invocation: true', body }),
        'kit/skills/yam/SKILL.md': sized('yam'),
        'kit/skills/zest/SKILL.md': sized('zest'),
      },
      { budget: 210 },
    );

    expect([warningsIn(await p.report('sync')), p.installed()]).toEqual([[], ['apple', 'start', 'zest']]);
  });

  test("lists what a plugin's command calls, and names the calls that it has no room for", async () => {
    const files = {
      'kit/.claude-plugin/marketplace.json': catalogue([{ name: 'kit', source: './' }]),
      'kit/commands/ship.md': command('Load kit:yam first.'),
      'kit/skills/yam/SKILL.md': sized('yam', { body: 'Use the `zest` skill.' }),
      'kit/skills/zest/SKILL.md': sized('zest'),
    };
    const [roomy, tight, accepted] = [{ budget: 210 }, { budget: 110 }, { budget: 110, deferred: ['yam'] }].map(
      (context) => withBudget(files, context, { plugins: ['kit'] }),
    );

    const warnings = await Promise.all([roomy, tight, accepted].map(async (p) => warningsIn(await p.report('sync'))));

    expect([roomy.installed(), tight.installed(), accepted.installed()]).toEqual([
      ['yam', 'zest'],
      ['zest'],
      ['apple'],
    ]);
    expect(warnings).toEqual([[], [expect.stringMatching(/no room.*: ship calls yam$/)], []]);
  });

  test('takes a declared name under `always` and `deferred`', async () => {
    const p = withBudget(
      { 'kit/skills/apple/SKILL.md': sized('apple-sdk'), 'kit/skills/zest/SKILL.md': sized('zest-sdk') },
      { budget: 210, always: ['zest-sdk'], deferred: ['apple-sdk'] },
    );

    await p.ok('sync');

    expect(p.installed()).toEqual(['berry', 'zest']);
  });
});

describe('the first places', () => {
  const inRegistry = (category, names, options) =>
    names.map((name) => [`skills/${category}/${name}/SKILL.md`, sized(name, options)]);
  const vital = inRegistry('base', ['vital-a', 'vital-b', 'vital-c'], { body: '## Priority: P0' });

  test("go to the team's folder, then to skills asked for by name, then to a set's entry", async () => {
    const registry = gitRegistry(
      Object.fromEntries([
        ...vital,
        ...inRegistry('extra', ['wanted']),
        ...inRegistry('tools', ['hammer', 'using-tools']),
      ]),
    );
    const config = { skills: { base: {}, extra: { include: ['wanted'] }, tools: {} }, sources: ['./kit'] };
    const listed = async (budget) =>
      (
        await synced(registry, { ...config, context: { budget } }, { 'kit/skills/zest/SKILL.md': sized('zest') })
      ).installed();
    expect(await Promise.all([105, 210, 315, 420].map(listed))).toEqual([
      ['zest'],
      ['wanted', 'zest'],
      ['using-tools', 'wanted', 'zest'],
      ['using-tools', 'vital-a', 'wanted', 'zest'],
    ]);
  });

  test('go to the skill that calls most of its set, ahead of those that it calls', async () => {
    const body = 'Use the `plan` skill, then the `build` skill, then the `ship` skill.';
    const registry = gitRegistry(
      Object.fromEntries([
        ...vital,
        ...inRegistry('flow', ['plan', 'build', 'ship']),
        ...inRegistry('flow', ['welcome'], { body }),
      ]),
    );
    expect((await synced(registry, { context: { budget: 105 } })).installed()).toEqual(['welcome']);
  });

  test('stay as they are when a skill is added, but for the one that it displaces', async () => {
    const others = ['x', 'y', 'z'].flatMap((set) => inRegistry(set, [`${set}-2`, `${set}-3`, `${set}-4`]));
    const listed = async (added) =>
      (await synced(gitRegistry(Object.fromEntries([...others, ...added])), { context: { budget: 525 } })).installed();
    const additions = [[], inRegistry('x', ['x-1']), inRegistry('a', ['a-1']), inRegistry('x', ['x-9'])];
    expect(await Promise.all(additions.map(listed))).toEqual([
      ['x-2', 'x-3', 'y-2', 'y-3', 'z-2'],
      ['x-1', 'x-2', 'y-2', 'y-3', 'z-2'],
      ['a-1', 'x-2', 'x-3', 'y-2', 'z-2'],
      ['x-2', 'x-3', 'y-2', 'y-3', 'z-2'],
    ]);
  });
});

describe('withCalleesFirst', () => {
  test.each([
    ['no calls', {}, 'abcd'],
    ['a call', { b: 'd' }, 'adbc'],
    ["an outsider's calls", { x: 'dc' }, 'dcab'],
    ['a circle', { a: 'b', b: 'a' }, 'bacd'],
    ['a call of an outsider', { a: 'x' }, 'abcd'],
  ])('%s', (_, calls, expected) => {
    expect(withCalleesFirst([...'abcd'], ['x'], (name) => [...(calls[name] ?? '')]).join('')).toBe(expected);
  });

  test('gives every item once, and after all that it calls if there is no circle', () => {
    const items = [0, 1, 2, 3, 4, 5, 6, 7];
    const property = fc.property(
      fc.shuffledSubarray(items, { minLength: items.length }),
      fc.tuple(...items.map((item) => fc.shuffledSubarray(items.slice(0, item)))),
      (ranked, calls) => {
        const ordered = withCalleesFirst(ranked, [], (item) => calls[item]);
        expect(ordered.toSorted()).toEqual(items);
        for (const [place, item] of ordered.entries())
          expect(ordered.slice(0, place)).toEqual(expect.arrayContaining(calls[item]));
      },
    );
    fc.assert(property, { seed: 14 });
  });

  test('orders a chain as long as the largest source', () => {
    const chain = Array.from({ length: 20_000 }, (_, index) => index);
    expect(withCalleesFirst(chain, [], (index) => [index + 1])).toEqual(chain.toReversed());
  });
});
