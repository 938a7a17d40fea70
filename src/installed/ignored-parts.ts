import { groupBy } from '../base/collections.js';
import { type Notice, warning } from '../base/errors.js';
import { isWithin, nameOf, parentOf, pathBelow } from '../base/paths.js';
import { firstFew, shellWord } from '../base/text.js';
import { type Owner, skillFileOf } from './owners.js';

/** Matches paths against the `.gitignore` files that skills bring, which Git cannot read until they are written. */
async function matcherFor(
  ruleFiles: readonly string[],
  read: (path: string) => Buffer | undefined,
): Promise<(path: string) => boolean> {
  if (ruleFiles.length === 0) return () => false;
  const { default: ignore } = await import('ignore');
  const rules = ruleFiles.map((file) => ({
    folder: parentOf(file),
    matcher: ignore({ ignorecase: false }).add(read(file)?.toString() ?? ''),
  }));
  return (path) =>
    rules.some(({ folder, matcher }) => isWithin(folder, path) && matcher.ignores(pathBelow(folder, path)));
}

/** What is known of a project that commits its skills. */
export interface CommittedSkills {
  /** Every installed file. */
  readonly paths: readonly string[];
  ownerOf(path: string): Owner | undefined;
  read(path: string): Buffer | undefined;
  isTracked(path: string): boolean;
  /** Git's own answer, from the rules that are on disk now. */
  isIgnored(path: string): boolean;
}

/** Warns of the files that `git add` leaves out of a skill that is otherwise committed, since every clone then lacks them. */
export async function ignoredPartNotices({
  paths,
  ownerOf,
  read,
  isTracked,
  isIgnored,
}: CommittedSkills): Promise<Notice[]> {
  const isIgnoredBySkill = await matcherFor(
    paths.filter((path) => nameOf(path) === '.gitignore'),
    read,
  );
  const isMeantForGit = (path: string): boolean => {
    const skillFile = skillFileOf(ownerOf(path));
    return skillFile !== undefined && (!isIgnored(skillFile) || isIgnoredBySkill(skillFile));
  };
  const hidden = paths.filter(
    (path) => !isTracked(path) && (isIgnored(path) || isIgnoredBySkill(path)) && isMeantForGit(path),
  );
  return Array.from(
    groupBy(hidden, (path) => ownerOf(path)?.name),
    ([name, group]) => {
      const cause = group.every(isIgnoredBySkill) ? "the skill's own .gitignore" : 'an ignore rule';
      const message = `${cause} hides ${firstFew(group)} from Git, so a clone is incomplete and \`sync --check\` fails there`;
      const words = group.map(shellWord);
      return {
        ...warning('partly_ignored', message, `run \`git add --force ${words.join(' ')}\`, and commit.`),
        name,
        path: group[0],
        paths: group,
      };
    },
  );
}
