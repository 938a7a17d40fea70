import type { Agent, PromptFiles } from '../../agents/table.js';
import { compare, sum, uniqueBy } from '../../base/collections.js';
import { warning } from '../../base/errors.js';
import { pathBelow } from '../../base/paths.js';
import { findCopies, infoOf } from '../../installed/scan.js';
import { routingOf } from '../../model/routing.js';
import { listingTokens, SKILL_FILE } from '../../model/skill.js';
import { type Pattern, SPECIALISTS } from '../../project/config/config.js';
import { ownershipOf } from '../ownership.js';
import { matchesSkill } from '../select/candidates.js';
import type { ChosenSkill } from '../select/select.js';
import type { Session } from '../session.js';

/** The format in which an agent takes this as a command or a sub-agent. Without one, it takes it as a skill. */
export function promptFormat(
  { skill, category, choice }: ChosenSkill,
  agent: Agent,
  { layout }: Session,
): PromptFiles | undefined {
  if (layout.global) return undefined;
  return skill.workflow
    ? agent.workflows
    : category === SPECIALISTS && choice.kind === 'category'
      ? agent.subagents
      : undefined;
}

/** What agents list whatever we do: the user's own skills, and those that stay although they are not wanted. */
function fixedCost(wanted: ReadonlySet<string>, session: Session): number {
  const { config, layout, disk } = session;
  const { written, isOverridden } = ownershipOf(session);
  const others = findCopies(session, new Map()).filter(({ root, home, hash }) => {
    const path = `${home}/${SKILL_FILE}`;
    const isPruned =
      config.prune && written.get(path)?.hashes.includes(hash) && !isOverridden(path) && disk.file(path) !== 'link';
    return (
      root !== layout.library && !pathBelow(root, home).includes('/') && !wanted.has(pathBelow(root, home)) && !isPruned
    );
  });
  return sum(
    uniqueBy(others, ({ root, home }) => pathBelow(root, home)),
    (copy) => {
      const info = infoOf(copy, session, new Map());
      return typeof info === 'string' ? 0 : listingTokens(pathBelow(copy.root, copy.home), info);
    },
  );
}

function matching(patterns: readonly Pattern[], skills: readonly ChosenSkill[], session: Session): Set<ChosenSkill> {
  return new Set(
    patterns.flatMap(({ text, where }) => {
      const found = skills.filter(
        ({ name, category, skill }) =>
          text === category || matchesSkill(text, { name, category, folder: skill.folder }),
      );
      if (found.length === 0)
        session.notices.push(warning('context_unused', `${where}: "${text}" matches no installed skill`));
      return found;
    }),
  );
}

/** Lower goes first. Without a router, only its description can bring up a skill that has no triggers. */
function rankOf(chosen: ChosenSkill): number {
  const { info, name, category, skill, metadata } = chosen;
  if (routingOf(category, [{ name, category, folder: skill.folder }], metadata).base === name) return 0;
  if (info.priority === 0) return 1;
  return info.triggers.files.length + info.triggers.keywords.length === 0 ? 2 : 3 + (info.priority ?? 9);
}

/** The skills that agents do not list. It depends on nothing but the config, the sources and the user's own skills. */
function deferredSkills(
  skills: readonly ChosenSkill[],
  wanted: ReadonlySet<string>,
  session: Session,
): Set<ChosenSkill> {
  const { budget, always, deferred } = session.config.context;
  if (session.layout.global) return new Set();
  const pinned = matching(always, skills, session);
  const result = new Set([...matching(deferred, skills, session)].filter((skill) => !pinned.has(skill)));
  if (budget === undefined) return result;

  const cost = (skill: ChosenSkill): number => listingTokens(skill.name, skill.info);
  let room = budget - fixedCost(wanted, session) - sum(pinned, cost);
  if (room < 0)
    session.notices.push(
      warning(
        'budget_exceeded',
        `your own skills and \`context.always\` are ${-room} tokens over \`context.budget\``,
        'raise the budget.',
      ),
    );
  // Within a rank the categories take turns, so that the first in the alphabet does not use up the budget.
  const turns = new Map<string, number>();
  const ranked = skills
    .filter((skill) => !pinned.has(skill) && !result.has(skill))
    .sort((a, b) => compare(a.name, b.name))
    .map((skill) => {
      const rank = skill.skill.workflow ? -1 : rankOf(skill);
      const turn = (turns.get(`${rank} ${skill.category}`) ?? 0) + 1;
      turns.set(`${rank} ${skill.category}`, turn);
      return { skill, rank, turn };
    })
    .sort((a, b) => a.rank - b.rank || a.turn - b.turn);
  for (const { skill } of ranked) {
    room -= cost(skill);
    if (room < 0) result.add(skill);
  }
  return result;
}

/** The skills folders that each skill goes into. */
export function placeSkills(skills: readonly ChosenSkill[], session: Session): Map<ChosenSkill, string[]> {
  const { roots, library } = session.layout;
  const listing = new Map(
    skills.map((skill) => [
      skill,
      roots
        .filter((root) => root.agents.some((agent) => !promptFormat(skill, agent, session)))
        .map((root) => root.path),
    ]),
  );
  const deferred = deferredSkills(
    skills.filter((skill) => listing.get(skill)?.length),
    new Set(skills.map((skill) => skill.name)),
    session,
  );
  // A sub-agent is a single file, so any other files of its skill need a place too.
  const inLibrary = (skill: ChosenSkill, folders: readonly string[]): boolean =>
    deferred.has(skill) || (folders.length === 0 && skill.inspection.files.length > 1);
  return new Map([...listing].map(([skill, folders]) => [skill, inLibrary(skill, folders) ? [library] : folders]));
}
