import fc from 'fast-check';
import { expect } from 'vitest';
import { sync } from '../../../src/index.js';
import { Folder } from '../../support/scratch.js';
import { gitRegistry, project, Repo, skills } from '../../support/world.js';
import { runAndCheck, withVariable } from './checks.js';
import { EVERYDAY_ROUNDS, rounds } from './steps.js';
import { copyFolder, Team } from './team.js';

const isLong = import.meta.env.MODE === 'long';

/** The number of sequences in each of the test files, which run side by side. */
const RUNS = isLong ? Number(process.env.SEQUENCES ?? 350) : 10;
export const TIMEOUT = isLong ? 3_600_000 : 300_000;

/** What the sequences must reach, or the checks would prove little. A short run is held to the common events only. */
const COMMON_EVENTS = ['merges', 'conflicts', 'pulls', 'undos', 'deliveredChanges', 'personalSteps'];
const MIRROR_EVENTS = ['mirroredEdits', 'mirroredOwnSkills', 'clashes', 'deletedOriginals'];
const RARE_EVENTS = [
  'poppedStashes',
  'branchSwitches',
  'worktreeSwitches',
  'restoredCiCaches',
  'pins',
  'unpins',
  'skillUpdates',
  'heldChanges',
];

/** Makes a synced and committed project once, with its cache. Each sequence starts from a copy of the two. */
async function startingPoint(registry, { config = {}, files = {} }) {
  const checkout = project(
    { registry: registry.url, agents: ['claude', 'cursor'], skills: '*', ...config },
    { 'AGENTS.md': 'USER-0.\n', ...files },
  );
  const cache = new Folder();
  checkout.git('init', '-q', '-b', 'main', '--template=');
  await withVariable('XDG_CACHE_HOME', cache.root, () => sync({ cwd: checkout.root }));
  checkout.commit().git('branch', 'feature');
  return { checkout, cache };
}

/** Gives a function that plays one sequence from one of the `setups`, which it takes by name. */
export async function sequencePlayer(setups, count) {
  const registry = gitRegistry(skills('a/stay', 'a/one', 'a/two', 'b/remain', 'b/three'));
  const personalSource = gitRegistry(skills('p/private'));
  const firstCommit = registry.head;
  const starts = {};
  for (const [name, setup] of Object.entries(setups)) starts[name] = await startingPoint(registry, setup);

  return async (setup, sequence) => {
    const temporary = new Folder();
    registry.git('reset', '-q', '--hard', firstCommit);
    copyFolder(starts[setup].checkout.root, temporary.path('project'));
    copyFolder(starts[setup].cache.root, temporary.path('cache'));
    const team = new Team({
      registry,
      personalSource,
      checkout: new Repo(temporary.path('project')),
      temporary,
      count,
    });
    await withVariable('XDG_CACHE_HOME', temporary.path('cache'), async () => {
      for (const { steps, command } of sequence) {
        for (const step of steps) await team.take(step);
        await runAndCheck(team, command);
      }
    });
    temporary.write({ '.': null });
  };
}

/** Plays random sequences from the `setups`. Each `shard` plays its own, and the `SEED` variable chooses others. */
export async function playRandomSequences(shard, setups) {
  const mirrorEvents = Object.values(setups).some(({ config }) => config?.mirror) ? MIRROR_EVENTS : [];
  const counts = Object.fromEntries([...COMMON_EVENTS, ...RARE_EVENTS, ...mirrorEvents].map((event) => [event, 0]));
  const play = await sequencePlayer(setups, (event) => counts[event]++);

  // fast-check's bias towards small values would make many sequences too short to reach a merge.
  await fc.assert(fc.asyncProperty(fc.constantFrom(...Object.keys(setups)), rounds, play), {
    examples: [[Object.keys(setups)[0], EVERYDAY_ROUNDS]],
    numRuns: RUNS + 1,
    seed: fc.readConfigureGlobal().seed + shard,
    unbiased: true,
  });

  if (isLong) console.log(`${RUNS} sequences reached`, counts);
  const required = isLong ? Object.keys(counts) : [...COMMON_EVENTS, ...mirrorEvents.slice(0, 2)];
  expect(
    required.filter((event) => counts[event] === 0),
    'the sequences reach every kind of event',
  ).toEqual([]);
}
