import { cpSync } from 'node:fs';
import { parse } from 'yaml';
import { SkillsError } from '../../../src/base/errors.js';
import { pin, unpin } from '../../../src/commands/pin.js';
import { sync } from '../../../src/index.js';
import { findProject } from '../../../src/project/locate.js';
import { Folder } from '../../support/scratch.js';
import { Repo, skill, skills } from '../../support/world.js';
import { expectNothingLost, filesOf, placesOfMarks } from './marks.js';
import { PersonalSteps, personalFilesOf } from './personal.js';

export const LOCK = '.skillsrc.lock';
const AGENT_FOLDERS = ['.agents', '.claude', '.cursor', '.gemini'];
const EDITABLE_FILE = /^\.\w+\/skill(s|-library)\/\w+\/(SKILL|notes|extra)\.md$/;

export const copyFolder = (from, to, options = {}) => cpSync(from, to, { recursive: true, ...options });

export const configOf = (checkout) => parse(checkout.read('.skillsrc'));

function appendToLine(folder, path, linesFromEnd, text) {
  const lines = folder.read(path).split('\n');
  lines[lines.length - 1 - (linesFromEnd % lines.length)] += ` ${text}`;
  folder.write({ [path]: lines.join('\n') });
}

function commitAll(repo) {
  if (repo.git('status', '--porcelain') !== '') repo.commit();
}

/** Runs a Git command, and says whether it worked. One that Git refuses, or that meets a conflict, is taken back. */
function tryGit(repo, ...args) {
  try {
    repo.git(...args);
    return true;
  } catch {
    repo.git('reset', '-q', '--merge');
    return false;
  }
}

/** A registry, a user's checkouts of one project, and the steps that change them. A step's `do` names its method. */
export class Team {
  /** The checkout that the user works in now. */
  checkout;
  #otherWorktree;
  #ciCache;
  #marks = 0;
  #folders = 0;
  #syncedLocks = new Set();

  /** The source's marks up to this number may be missing from an installed copy. Each `excuse` says why. */
  excusedMarks = 0;
  /** The names under which the user has written a skill. If a pull locks a source's skill there, the user's text counts as its edit. */
  ownNames = new Set();
  /** The places of the marks that a sync has mirrored. */
  mirroredMarks = new Map();

  /** `temporary` holds all the folders of one sequence, and `count` is told what the sequence has reached. */
  constructor({ registry, personalSource, checkout, temporary, count }) {
    Object.assign(this, { registry, personalSource, checkout, temporary, count });
    this.personal = new PersonalSteps(this, (checkout, path, line) =>
      appendToLine(checkout, path, line, this.newMark('USER')),
    );
    this.noteLock();
    this.saveCiCache();
  }

  newPath() {
    return this.temporary.path(String(this.#folders++));
  }

  /** Clones the user's checkout at its present commit. */
  clone(...flags) {
    const clone = new Repo(this.newPath());
    clone.git('clone', '-q', '--template=', ...flags, this.checkout.root, '.');
    return clone;
  }

  noteLock(checkout = this.checkout) {
    this.#syncedLocks.add(checkout.read(LOCK));
    this.noteMirrored(checkout);
  }

  noteMirrored(checkout) {
    if (!configOf(checkout).mirror) return;
    for (const [mark, places] of placesOfMarks(filesOf(checkout)))
      if (places.length > 1) this.mirroredMarks.set(mark, [...(this.mirroredMarks.get(mark) ?? []), ...places]);
  }

  excuse() {
    this.excusedMarks = this.#marks;
  }

  async take(step, checkout = this.checkout) {
    await (step.do in this ? this[step.do](step, checkout) : this.personal.take(step, checkout));
    // Git has merged two locks line by line. The result may name a version that some of its copies never had.
    if (!this.#syncedLocks.has(this.checkout.read(LOCK))) this.excuse();
  }

  newMark(author) {
    return `${author}-${++this.#marks}.`;
  }

  // What a user or a teammate does in a checkout.

  #editableFiles(checkout) {
    const personal = personalFilesOf(checkout);
    return checkout.files().filter((path) => EDITABLE_FILE.test(path) && !personal.includes(path));
  }

  edit({ id, file, line }, checkout) {
    const editable = this.#editableFiles(checkout);
    const ofSkill = editable.filter((path) => path.includes(`/${id.split('/')[1]}/`));
    const paths = ofSkill.length > 0 ? ofSkill : editable;
    if (paths.length > 0) appendToLine(checkout, paths[file % paths.length], line, this.newMark('USER'));
  }

  addFile({ file, name }, checkout) {
    const paths = this.#editableFiles(checkout);
    const path = paths[file % paths.length]?.replace(/[^/]*$/, name);
    if (path && !checkout.has(path)) checkout.write({ [path]: this.newMark('USER') });
  }

  addOwnSkill({ folder, name }, checkout) {
    const path = `${folder}/skills/${name}/SKILL.md`;
    const body = `${'\n'.repeat(8)}${this.newMark('USER')}`;
    if (checkout.has(path)) return;
    checkout.write({ [path]: skill(name, { body }) });
    this.ownNames.add(name);
  }

  deleteOwnSkill({ file }, checkout) {
    const originals = Object.values(parse(checkout.read(LOCK)).originals ?? {});
    if (originals.length === 0) return;
    checkout.write({ [originals[file % originals.length]]: null });
    this.count('deletedOriginals');
  }

  configure({ changes }, checkout) {
    checkout.write({ '.skillsrc': JSON.stringify(Object.assign(configOf(checkout), ...changes), null, 2) });
  }

  /** A sync in the middle of a round gets only the cheapest check, which leaves time for longer histories. */
  async #run(checkout, command) {
    const before = filesOf(checkout);
    await command({ cwd: checkout.root });
    expectNothingLost(before, filesOf(checkout), this.mirroredMarks);
    this.noteLock(checkout);
  }

  sync({ options }, checkout) {
    return this.#run(checkout, (place) => sync({ ...place, ...options }));
  }

  /** Runs a command on a name that may not be installed or pinned at this point, which is then refused as wrong usage. */
  async #runOnName(checkout, event, command) {
    try {
      await this.#run(checkout, command);
      this.count(event);
    } catch (error) {
      if (!(error instanceof SkillsError) || !['usage', 'skill_not_found', 'not_synced'].includes(error.code))
        throw error;
    }
  }

  pin({ name }, checkout) {
    return this.#runOnName(checkout, 'pins', (place) => pin(findProject(place), name, undefined, place));
  }

  unpin({ name }, checkout) {
    return this.#runOnName(checkout, 'unpins', (place) => unpin(findProject(place), name, place));
  }

  updateSkill({ name }, checkout) {
    return this.#runOnName(checkout, 'skillUpdates', (place) => sync({ ...place, update: [name] }));
  }

  // What the source's author publishes.

  changeSourceLine({ id, line }) {
    if (!this.registry.has(`skills/${id}`)) this.registry.write(skills(id));
    appendToLine(this.registry, `skills/${id}/SKILL.md`, line, this.newMark('SOURCE'));
    this.registry.commit();
  }

  toggleSourceSkill({ id }) {
    this.registry.commit(this.registry.has(`skills/${id}`) ? { [`skills/${id}`]: null } : skills(id));
  }

  toggleSourceFile({ id }) {
    const path = `skills/${id}/extra.md`;
    if (!this.registry.has(`skills/${id}`)) this.registry.write(skills(id));
    this.registry.commit({ [path]: this.registry.has(path) ? null : `${this.newMark('SOURCE')}\n` });
  }

  // What the user does with Git.

  commit() {
    commitAll(this.checkout);
  }

  /** A teammate starts from the user's last commit, and the user pulls the result. */
  async pull({ teammate, myChanges }) {
    const clone = this.clone();
    for (const step of teammate) await this.take(step, clone);
    if (clone.git('status', '--porcelain') === '') return;
    clone.commit();

    if (myChanges === 'commit') this.commit();
    const isStashed = myChanges === 'stash' && this.checkout.git('stash').startsWith('Saved');
    if (tryGit(this.checkout, 'pull', '-q', '--no-rebase', '--no-edit', clone.root, 'HEAD')) this.count('pulls');
    if (isStashed) this.popStash();
  }

  /** Runs a Git command that takes changes back. It counts as an undo if it takes back a sync's change of the lock. */
  #undo(...args) {
    const lock = this.checkout.read(LOCK);
    tryGit(this.checkout, ...args);
    if (this.checkout.read(LOCK) !== lock) this.count('undos');
  }

  discardChanges() {
    this.#undo('checkout', '-q', '.');
  }

  stash() {
    this.#undo('stash', '-q');
  }

  revert({ commitsBack }) {
    this.commit();
    // The first commit is left out, since it holds the config.
    const commits = this.checkout.git('rev-list', '--min-parents=1', '--max-parents=1', 'HEAD').split('\n');
    if (commits[commitsBack]) this.#undo('revert', '--no-edit', commits[commitsBack]);
  }

  popStash() {
    if (tryGit(this.checkout, 'stash', 'pop', '-q')) this.count('poppedStashes');
  }

  switchBranch({ commitFirst }) {
    if (commitFirst) this.commit();
    const other = this.checkout.git('branch', '--show-current') === 'feature' ? 'main' : 'feature';
    if (tryGit(this.checkout, 'switch', '-q', other)) this.count('branchSwitches');
  }

  switchWorktree() {
    if (!this.#otherWorktree) {
      this.#otherWorktree = new Repo(this.newPath());
      this.checkout.git('worktree', 'add', '-q', '-b', 'second-worktree', this.#otherWorktree.root);
    }
    [this.checkout, this.#otherWorktree] = [this.#otherWorktree, this.checkout];
    this.count('worktreeSwitches');
  }

  saveCiCache() {
    this.#ciCache = new Folder(this.newPath());
    for (const name of AGENT_FOLDERS.filter((folder) => this.checkout.has(folder)))
      copyFolder(this.checkout.path(name), this.#ciCache.path(name));
  }

  /** As in a CI job, the agents' folders start with only their tracked files, and the cache is unpacked over them. */
  restoreCiCache() {
    const before = filesOf(this.checkout);
    this.checkout.git('clean', '-qfdx', '--', ...AGENT_FOLDERS);
    copyFolder(this.#ciCache.root, this.checkout.root);
    // Old text over a skill that Git does not ignore is an edit like any other, and may take back a source's change.
    const after = filesOf(this.checkout);
    const notIgnored = this.checkout.git('ls-files', '--cached', '--others', '--exclude-standard', '*/SKILL.md');
    if (notIgnored.split('\n').some((path) => before[path] !== after[path])) this.excuse();
    this.count('restoredCiCaches');
  }
}
