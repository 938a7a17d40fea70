import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { SkillsError } from '../../../src/base/errors.js';
import { add } from '../../../src/commands/add/add.js';
import { disable, enable } from '../../../src/commands/disable.js';
import { remove } from '../../../src/commands/remove/remove.js';
import { HIDING_TEXT } from '../../../src/installed/hiding-file.js';
import { findProject } from '../../../src/project/locate.js';
import { skill } from '../../support/world.js';

const PERSONAL = '.skillsrc.local.yaml';

export const excludeFileOf = (checkout) =>
  resolve(checkout.root, checkout.git('rev-parse', '--git-path', 'info/exclude'));

/** The files that only this clone's own ignore rules hide, and those in the folders that hide themselves. */
export function personalFilesOf(checkout) {
  const rules = excludeFileOf(checkout);
  if (!existsSync(rules)) return [];
  const folders = checkout
    .files()
    .filter((path) => path.endsWith('/.gitignore') && checkout.read(path) === HIDING_TEXT);
  const patterns = [`--exclude-from=${rules}`, ...folders.map((path) => `--exclude=/${dirname(path)}/`)];
  return checkout
    .git('ls-files', '--others', '--ignored', ...patterns)
    .split('\n')
    .filter(Boolean);
}

/** All that Git shows of a checkout. The diff is in it, since a status would hide a further change to a modified file. */
const statusOf = (checkout) => [checkout.git('status', '--porcelain', '--untracked-files=all'), checkout.git('diff')];

/** What one person does for themselves. Each step is checked to leave `git status` as it was. */
export class PersonalSteps {
  constructor(team, editLine) {
    Object.assign(this, { team, editLine });
  }

  async take(step, checkout) {
    const before = statusOf(checkout);
    try {
      await this[step.do](step, checkout, { cwd: checkout.root, local: true });
      this.team.count('personalSteps');
      this.team.noteMirrored(checkout);
    } catch (error) {
      if (!(error instanceof SkillsError) || !['skill_not_found', 'nothing_added'].includes(error.code)) throw error;
    }
    expect(statusOf(checkout), `${step.do} leaves git status as it was`).toEqual(before);
  }

  addPersonalSource(_, __, options) {
    return add(this.team.personalSource.url, options);
  }

  removePersonalSource(_, __, options) {
    return remove(findProject(options), ['private'], options);
  }

  disable({ name }, _, options) {
    return disable(findProject(options), [name], options);
  }

  enable({ name }, _, options) {
    return enable(findProject(options), [name], options);
  }

  /** The file is edited by hand. Switching on a skill that is on already then syncs the personal layer alone. */
  choosePersonalAgents({ agents }, checkout, options) {
    const config = (checkout.has(PERSONAL) && parse(checkout.read(PERSONAL))) || {};
    checkout.write({ [PERSONAL]: stringify({ ...config, agents }) });
    return enable(findProject(options), [], options);
  }

  addIgnoredSkill(_, checkout) {
    const folder = '.claude/skills/secret';
    if (checkout.has(folder)) return;
    mkdirSync(dirname(excludeFileOf(checkout)), { recursive: true });
    appendFileSync(excludeFileOf(checkout), `/${folder}/\n`);
    checkout.write({
      [`${folder}/SKILL.md`]: skill('secret', { body: `${'\n'.repeat(8)}${this.team.newMark('USER')}` }),
    });
  }

  editPersonalSkill({ file, line }, checkout) {
    const paths = personalFilesOf(checkout).filter((path) => /\/(private|secret)\/SKILL\.md$/.test(path));
    if (paths.length > 0) this.editLine(checkout, paths[file % paths.length], line);
  }
}
