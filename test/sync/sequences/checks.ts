import { copyFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect } from 'vitest';
import { sync } from '../../../src/index.js';
import { HIDING_TEXT } from '../../../src/installed/hiding-file.js';
import { expectNothingLost, filesOf, hasMerge, marksOf } from './marks.js';
import { excludeFileOf, personalFilesOf } from './personal.js';
import { configOf, copyFolder, LOCK } from './team.js';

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
  return { ok, codes: notices.map(({ code }) => code).sort(), names: notices.map(({ name }) => ({ name })) };
}

/** A clone with the checkout's commit, index and files. It lacks the local state, the personal files, the stashes and the reflog. */
function cloneWithSameFiles(team, personalFiles) {
  const { checkout } = team;
  const clone = team.clone('--no-checkout');
  copyFileSync(resolve(checkout.root, checkout.git('rev-parse', '--git-path', 'index')), clone.path('.git/index'));
  const leftOut = [checkout.path('.git'), checkout.path('.skillsrc.local')];
  copyFolder(checkout.root, clone.root, { filter: (path) => !leftOut.includes(path) });
  clone.write(Object.fromEntries(personalFiles.map((path) => [path, null])));
  if (existsSync(excludeFileOf(checkout))) copyFolder(excludeFileOf(checkout), clone.path('.git/info/exclude'));
  // Two copies are merged from the text that they last shared. Until that is committed, only this checkout has it.
  const packs = configOf(checkout).mirror ? ['.skillsrc.local/bases', '.skillsrc.local/bases-recent'] : [];
  for (const pack of packs.filter((path) => checkout.has(path))) clone.write({ [pack]: checkout.bytes(pack) });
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

/** The installed skills that the source still has, and that the config asks for and does not override. */
function wantedSkills(checkout, registry) {
  const config = configOf(checkout);
  const overridden = (config.custom_overrides ?? []).map((entry) => entry.split('/')[0]);
  return Object.entries(checkout.json(LOCK).skills)
    .map(([name, entry]) => ({ name, ...entry, isPinned: [name, entry.category].some((key) => config.pins?.[key]) }))
    .filter(
      ({ name, path }) =>
        !overridden.includes(name) && isWanted(config, path.replace('skills/', '')) && registry.has(path),
    );
}

/** A pinned skill has the text of its pin's commit, and nothing that the source has published since. */
function expectPinsHold({ checkout, registry, count }, before) {
  const { pins } = configOf(checkout);
  for (const { name, path, category, folders } of wantedSkills(checkout, registry).filter(({ isPinned }) => isPinned)) {
    const pinned = registry.git('show', `${pins[name] ?? pins[category]}:${path}/SKILL.md`);
    const later = marksOf('SOURCE', registry.read(`${path}/SKILL.md`)).filter((mark) => !pinned.includes(mark));
    const arrived = later.filter((mark) => !Object.values(before).join().includes(mark));
    for (const copy of folders.map((folder) => `${folder}/${name}/SKILL.md`))
      expect(
        arrived.filter((mark) => checkout.read(copy).includes(mark)),
        `${copy} stays at its pin`,
      ).toEqual([]);
    if (arrived.length > 0) count('heldChanges');
  }
}

function filesOfCopy(files, folder) {
  const inside = Object.entries(files).filter(
    ([path, text]) => path.startsWith(`${folder}/`) && !path.endsWith('_INDEX.md') && text !== HIDING_TEXT,
  );
  return Object.fromEntries(inside.map(([path, text]) => [path.slice(folder.length), text]));
}

/** Every copy of a wanted skill has the same files, and every agent's folder has the same copy of each own skill. */
function expectCopiesAgree({ checkout, registry, count }, files, notices) {
  // A cache may restore the folder of an agent that is no longer chosen.
  const chosen = configOf(checkout).agents.map((agent) => `.${agent === 'codex' ? 'agents' : agent}/skills`);
  const roots = chosen.filter((root) => `${root}/skill-index.json` in files);
  const { skills, bases = {} } = checkout.json(LOCK);
  const isOwn = (name) =>
    !skills[name] &&
    !Object.keys(bases).some((path) => path.includes(`/${name}/`)) &&
    !notices.some((notice) => notice.name === name);
  const own = Object.keys(files)
    .flatMap(
      (path) => (roots.some((root) => path.startsWith(root)) && path.match(/skills\/([^/]+)\/SKILL\.md$/)?.[1]) || [],
    )
    .filter(isOwn)
    .filter((name) => !(configOf(checkout).custom_overrides ?? []).some((entry) => entry.startsWith(name)));
  for (const { name, folders } of [
    ...wantedSkills(checkout, registry),
    ...own.map((name) => ({ name, folders: roots })),
  ]) {
    const [first, ...others] = folders.map((folder) => filesOfCopy(files, `${folder}/${name}`));
    for (const other of others) expect(other, `the copies of ${name} agree`).toEqual(first);
    if (others.length > 0 && marksOf('USER', Object.values(first).join()).length > 0)
      count(skills[name] ? 'mirroredEdits' : 'mirroredOwnSkills');
  }
}

/** Every line that the source changed is in each copy of each skill that the config asks for and does not override. */
function expectSourceChangesInstalled({ checkout, registry, excusedMarks, ownNames, count }) {
  const following = wantedSkills(checkout, registry).filter(({ name, isPinned }) => !isPinned && !ownNames.has(name));
  for (const { name, path, folders } of following) {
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
  const personalBefore = personalFilesOf(checkout);
  const clone = cloneWithSameFiles(team, personalBefore);

  const outcome = await outcomeOf(checkout, command);

  const after = filesOf(checkout);
  // `--keep` settles a conflict by leaving the source's change out.
  if (command === 'sync --keep') team.excuse();
  if (hasMerge(before, after)) team.count('merges');
  if (outcome.codes.includes('conflict')) team.count('conflicts');

  if (outcome.codes.includes('copies_clash')) team.count('clashes');

  expectNothingLost(before, after, team.mirroredMarks);
  team.noteLock();
  if (outcome.ok && configOf(checkout).mirror) expectCopiesAgree(team, after, outcome.names);
  if (outcome.ok) expectPinsHold(team, before);
  await expectSecondSyncChangesNothing(checkout);
  const cloneOutcome = await withVariable('XDG_CACHE_HOME', team.newPath(), () => outcomeOf(clone, command));
  // The clone has no personal layer, so where the checkout has one, only the files that the team shares are compared.
  const personal = [...personalBefore, ...personalFilesOf(checkout)];
  const shared = (files) => Object.fromEntries(Object.entries(files).filter(([path]) => !personal.includes(path)));
  const message = `a fresh clone gets the same result from \`${command}\``;
  expect(shared(after), message).toEqual(shared(filesOf(clone)));
  if (personal.length === 0) expect(outcome, message).toEqual(cloneOutcome);
  if (command === 'update' && outcome.ok) expectSourceChangesInstalled(team);
}
