import { sum, uniqueBy } from '../../base/collections.js';
import { type Notice, warning } from '../../base/errors.js';
import { pathBelow } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { InstalledFiles } from '../../installed/files.js';
import { copyHasManualOnlyPolicy } from '../../installed/manual-only.js';
import { findCopies, readSkillInfo, type ScanContext } from '../../installed/scan.js';
import type { Corrections } from '../../model/corrections.js';
import { listingTokens, SKILL_FILE } from '../../model/skill.js';
import { matchesSkillOrCategory } from '../../model/skill-pattern.js';
import type { Config, Pattern } from '../../project/config/types.js';
import type { SelectedSkill, Selection } from '../select/select.js';
import { inListingOrder } from './listing-order.js';

/** The tokens that agents spend on listing the user's own skills, and the unwanted skills that a sync will keep. */
export function tokensOfOtherSkills(
  wantedNames: ReadonlySet<string>,
  prune: boolean,
  context: ScanContext,
  installed: InstalledFiles,
  corrections: Corrections,
): number {
  const listed = findCopies(context, new Map()).filter(({ skillsFolder, folder }) => {
    const name = pathBelow(skillsFolder, folder);
    const isPruned = prune && installed.classify(`${folder}/${SKILL_FILE}`).state === 'ours';
    return skillsFolder !== context.layout.deferredFolder && !name.includes('/') && !wantedNames.has(name) && !isPruned;
  });
  return sum(
    uniqueBy(listed, ({ skillsFolder, folder }) => pathBelow(skillsFolder, folder)),
    (copy) => {
      const info = readSkillInfo(copy, context, new Map());
      if (typeof info === 'string') return 0;
      const readPolicy = (path: string): Buffer | undefined => context.disk.readIfPermitted(path);
      const isManualOnly = info.manualOnly || copyHasManualOnlyPolicy(copy.folder, undefined, readPolicy);
      if (isManualOnly && corrections.has('restrictions')) return 0;
      return listingTokens(pathBelow(copy.skillsFolder, copy.folder), info);
    },
  );
}

function matches(
  { text }: Pattern,
  { name, category, artifact, info }: SelectedSkill,
  corrections: Corrections,
): boolean {
  const declaredName = corrections.has('listing') ? info.declaredName : undefined;
  return matchesSkillOrCategory(text, { name, category, folder: artifact.folder, declaredName });
}

function unlistedCalleeNotices(
  callers: readonly SelectedSkill[],
  overBudget: ReadonlySet<SelectedSkill>,
  callees: Selection['callees'],
): Notice[] {
  const calls = callers.flatMap((caller) =>
    (callees.get(caller) ?? [])
      .filter((callee) => overBudget.has(callee))
      .map((callee) => `${caller.name} calls ${callee.name}`),
  );
  if (calls.length === 0) return [];
  const message = `\`context.budget\` has no room for some skills that others call by name: ${firstFew(calls)}`;
  return [
    warning('budget_exceeded', message, 'raise the budget, or accept it by naming them under `context.deferred`.'),
  ];
}

/** Chooses the skills that agents do not list at start-up. `otherTokens` is what they list in any case. */
export function chooseDeferred(
  listable: readonly SelectedSkill[],
  selection: Selection,
  { budget, always, deferred: neverListed }: Config['context'],
  otherTokens: () => number,
): { deferred: Set<SelectedSkill>; notices: Notice[] } {
  const { skills: selected, callees, corrections } = selection;
  // A manual-only skill takes no tokens, and could not be started if deferred. So it is deferred only if
  // `context.deferred` has its exact name.
  const staysInPlace = ({ name, inspection }: SelectedSkill): boolean =>
    inspection.manualOnly === true && corrections.has('restrictions') && !neverListed.some(({ text }) => text === name);
  const skills = listable.filter((skill) => !staysInPlace(skill));
  const notices = [...always, ...neverListed]
    .filter((pattern) => !listable.some((skill) => matches(pattern, skill, corrections)))
    .map(({ where, text }) =>
      warning('context_unused', `${where}: "${text}" matches no installed skill`, 'correct the name, or remove it.'),
    );
  const matching = (patterns: readonly Pattern[]): SelectedSkill[] =>
    skills.filter((skill) => patterns.some((pattern) => matches(pattern, skill, corrections)));
  const alwaysListed = new Set(matching(always));
  const deferredByName = new Set(matching(neverListed).filter((skill) => !alwaysListed.has(skill)));
  if (budget === undefined) return { deferred: deferredByName, notices };

  const tokensOf = (skill: SelectedSkill): number => listingTokens(skill.name, skill.info);
  let tokensLeft = budget - otherTokens() - sum(alwaysListed, tokensOf);
  if (tokensLeft < 0) {
    const message = `your own skills and \`context.always\` are ${-tokensLeft} tokens over \`context.budget\``;
    notices.push(warning('budget_exceeded', message, 'raise the budget.'));
  }
  const competing = new Set(skills.filter((skill) => !alwaysListed.has(skill) && !deferredByName.has(skill)));
  const alwaysThere = selected.filter((skill) => !competing.has(skill) && !deferredByName.has(skill));
  const overBudget = new Set<SelectedSkill>();
  const ordered = inListingOrder([...competing], alwaysThere, selection);
  for (const skill of ordered) {
    tokensLeft -= tokensOf(skill);
    if (tokensLeft < 0) overBudget.add(skill);
  }
  const deferred = new Set([...deferredByName, ...overBudget]);
  const callers = selected.filter((skill) => !deferred.has(skill));
  return { deferred, notices: [...notices, ...unlistedCalleeNotices(callers, overBudget, callees)] };
}
