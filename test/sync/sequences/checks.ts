import { copyFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect } from 'vitest';
import { sync } from '../../../src/index.js';
import { expectNothingLost, filesOf, hasMerge, marksOf } from './marks.js';
import { copyFolder, LOCK } from './team.js';

// The user's commands run in this process, on real files and real Git, so that a thousand sequences take minutes.

const OPTIONS = { sync: {}, update: { update: true }, 'sync --keep': { keep: true } };

export async function withVariable(name, value, work) {
  const before = process.env[name];
  process.env[name] = value;
  try {
    return await work();
  } finally {
    if (before === undefined) delete process.env[name];
    else process.env[name] = before;
  }
}

/** What a command tells the user, without the wording. No step gives it a reason to throw, so that fails the test. */
async function outcomeOf(checkout, command) {
  const { ok, notices } = await sync({ cwd: checkout.root, ...OPTIONS[command] });
  return { ok, codes: notices.map(({ code }) => code).sort() };
}

/** A clone with the checkout's commit, index and files. It lacks the local state, the stashes and the reflog. */
function cloneWithSameFiles(team) {
  const { checkout } = team;
  const clone = team.clone('--no-checkout');
  copyFileSync(resolve(checkout.root, checkout.git('rev-parse', '--git-path', 'index')), clone.path('.git/index'));
  const leftOut = [checkout.path('.git'), checkout.path('.skillsrc.local')];
  copyFolder(checkout.root, clone.root, { filter: (path) => !leftOut.includes(path) });
  return clone;
}

async function expectSecondSyncChangesNothing(checkout) {
  const before = checkout.tree({ times: true });
  const cached = await outcomeOf(checkout, 'sync');
  // A remembered result could hide that the pipeline itself would do something.
  const computed = await withVariable('SKILLS_NO_CACHE', '1', () => outcomeOf(checkout, 'sync'));
  expect(checkout.tree({ times: true }), 'a second sync changes nothing').toEqual(before);
  expect(cached, 'a second sync says the same without its caches').toEqual(computed);
}

function isWanted(config, id) {
  if (config.skills === '*') return true;
  return Array.isArray(config.skills) ? config.skills.includes(id.split('/')[0]) : id !== 'a/one';
}

/** Every line that the source changed is in each copy of each skill that the config asks for and does not override. */
function expectSourceChangesInstalled({ checkout, registry, excusedMarks, count }) {
  const config = checkout.json('.skillsrc');
  const overridden = (config.custom_overrides ?? []).map((entry) => entry.split('/')[0]);
  for (const [name, { path, folders }] of Object.entries(checkout.json(LOCK).skills)) {
    if (overridden.includes(name) || !isWanted(config, path.replace('skills/', '')) || !registry.has(path)) continue;
    const published = marksOf('SOURCE', registry.read(`${path}/SKILL.md`));
    const due = published.filter((mark) => Number(/\d+/.exec(mark)) > excusedMarks);
    for (const copy of folders.map((folder) => `${folder}/${name}/SKILL.md`)) {
      const missing = due.filter((mark) => !checkout.read(copy).includes(mark));
      expect(missing, `the source's changes are in ${copy}`).toEqual([]);
    }
    if (due.length > 0) count('deliveredChanges');
  }
}

/** Runs one of the user's commands, and checks every property of it. */
export async function runAndCheck(team, command) {
  const { checkout } = team;
  const before = filesOf(checkout);
  const clone = cloneWithSameFiles(team);

  const outcome = await outcomeOf(checkout, command);

  const after = filesOf(checkout);
  team.noteLock();
  // `--keep` settles a conflict by leaving the source's change out.
  if (command === 'sync --keep') team.excuse();
  if (hasMerge(before, after)) team.count('merges');
  if (outcome.codes.includes('conflict')) team.count('conflicts');

  expectNothingLost(before, after);
  await expectSecondSyncChangesNothing(checkout);
  const cloneOutcome = await withVariable('XDG_CACHE_HOME', team.newPath(), () => outcomeOf(clone, command));
  expect({ ...outcome, files: after }, `a fresh clone gets the same result from \`${command}\``).toEqual({
    ...cloneOutcome,
    files: filesOf(clone),
  });
  if (command === 'update' && outcome.ok) expectSourceChangesInstalled(team);
}
