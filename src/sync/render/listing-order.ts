import { compare, groupBy } from '../../base/collections.js';
import { withoutCategory } from '../../model/names.js';
import { routingOf } from '../../model/routing.js';
import type { SelectedSkill, Selection } from '../select/select.js';
import { withCalleesFirst } from './call-order.js';

// This file decides who gets a place in an agent's list of skills first, when the budget has no room for all.

/** The names that authors give to the skill which introduces a set, beside the set's own name. */
const ENTRY_NAME = /^(overview|getting-started|start-here|index|router)$/;
/** A skill that nothing calls is its set's entry if it calls this many of the others, and at least half of them. */
const MIN_CALLS_OF_ENTRY = 3;

/** A lower rank is listed first. */
function rankOf({ info, name, category, artifact, metadata }: SelectedSkill): number {
  if (artifact.kind === 'workflow') return -1;
  if (routingOf(category, [{ name, category, folder: artifact.folder }], metadata).base === name) return 0;
  if (info.priority === 0) return 1;
  // No index has triggers for such a skill, so it gains the most from being listed with its description.
  const { files, keywords, paths = [] } = info.triggers;
  if (keywords.length === 0 && files.every((glob) => paths.includes(glob))) return 2;
  return 3 + (info.priority ?? 9);
}

/** Within a rank the categories take turns, so that the first in the alphabet does not use up the budget. */
function byRank(skills: readonly SelectedSkill[]): SelectedSkill[] {
  const turns = new Map<string, number>();
  return skills
    .toSorted((a, b) => compare(a.name, b.name))
    .map((skill) => {
      const rank = rankOf(skill);
      const turn = (turns.get(`${rank} ${skill.category}`) ?? 0) + 1;
      turns.set(`${rank} ${skill.category}`, turn);
      return { skill, rank, turn };
    })
    .sort((a, b) => a.rank - b.rank || a.turn - b.turn)
    .map(({ skill }) => skill);
}

function isNamedAsEntry({ artifact, category, plugin, snapshot }: SelectedSkill): boolean {
  const setNames = [category, artifact.category, artifact.plugin?.name, plugin, snapshot.address.name];
  return (
    ENTRY_NAME.test(withoutCategory(artifact.name, category)) ||
    setNames.includes(artifact.name.replace(/^(using|use)-/, ''))
  );
}

/** The skills that lead an agent to the others of their category. */
function entrySkills({ skills, callees }: Selection): Set<SelectedSkill> {
  const called = new Set([...callees.values()].flat());
  const sets = groupBy(
    skills.filter(({ artifact }) => artifact.kind === 'skill'),
    ({ category }) => category,
  );
  const entries = [...sets.values()].flatMap((set) =>
    set.filter((skill) => {
      const calls = callees.get(skill)?.filter(({ category }) => category === skill.category).length ?? 0;
      const leadsToMost = !called.has(skill) && calls >= Math.max(MIN_CALLS_OF_ENTRY, (set.length - 1) / 2);
      return set.length > 1 && (isNamedAsEntry(skill) || leadsToMost);
    }),
  );
  return new Set(entries);
}

/** A folder of the project under `sources` holds the team's own skills. A registry is a catalogue, wherever it lies. */
function isFromLocalFolder({ request }: SelectedSkill): boolean {
  return request.kind === 'source' && request.address.kind === 'folder';
}

/**
 * Orders the skills that compete for the budget. `listedAnyway` are the artifacts that do not compete, but may call those
 * that do. An agent can call a skill by its name only if it lists that skill.
 */
export function inListingOrder(
  competing: readonly SelectedSkill[],
  listedAnyway: readonly SelectedSkill[],
  selection: Selection,
): SelectedSkill[] {
  const calleesOf = (caller: SelectedSkill): readonly SelectedSkill[] => selection.callees.get(caller) ?? [];
  const entries = entrySkills(selection);
  const claims = selection.corrections.has('listing')
    ? [
        isFromLocalFolder,
        (skill: SelectedSkill) => skill.isIncludedByName,
        (skill: SelectedSkill) => entries.has(skill),
      ]
    : [];
  const byClaim = groupBy(competing, (skill) => claims.findIndex((hasClaim) => hasClaim(skill)));
  const ordered: SelectedSkill[] = [];
  for (const claim of [...claims.keys(), -1])
    ordered.push(...withCalleesFirst(byRank(byClaim.get(claim) ?? []), [...listedAnyway, ...ordered], calleesOf));
  return ordered;
}
