import { groupBy, unique } from '../../base/collections.js';
import { type Notice, warning } from '../../base/errors.js';
import { countOf, firstFew } from '../../base/text.js';
import { BROKEN_SOURCE_FIX, type DeadReference } from '../../model/references/dead.js';
import type { SyncPlan } from '../plan/sync-plan.js';

/** Up to this many skills get a warning each. More are summed up in one. */
const MAX_SEPARATE_WARNINGS = 4;

/** Joins the commands that differ only in their last option, as in `skills add x --skill a --skill b`. */
export function joinCommands(commands: readonly string[]): string[] {
  const parts = unique(commands).map((command) => /^(.*?)( --\w+ \S+)?$/.exec(command) as RegExpExecArray);
  return [...groupBy(parts, ([, start]) => start)].map(
    ([start, group]) => start + group.map(([, , option]) => option ?? '').join(''),
  );
}

function hintFor(dead: readonly DeadReference[], doctor: string): string {
  const commands = joinCommands(dead.flatMap(({ command }) => command ?? [])).map((command) => `\`${command}\``);
  const details = `\`${doctor}\` says where and why.`;
  return commands.length > 0 ? `${firstFew(commands)} installs what is missing. ${details}` : details;
}

function noticeOfOne(name: string, dead: readonly DeadReference[]): Notice {
  const targets = unique(dead.map(({ written }) => written));
  const message =
    targets.length === 1
      ? `it refers to ${targets[0]}, which ${dead[0]?.reason}`
      : `${targets.length} of its references lead nowhere: ${firstFew(targets, 4)}`;
  return { ...warning('dead_reference', message, hintFor(dead, `skills doctor ${name}`)), name };
}

/** Warns of the references that lead nowhere in the artifacts that a run installs or changes. */
export function deadReferenceNotices(
  { news, warnsOfBrokenSources }: SyncPlan,
  arriving: ReadonlySet<string>,
): Notice[] {
  // Every teammate's first sync would repeat a fault that only the source's maintainers can mend.
  const isWorthWarning = ({ fix }: DeadReference): boolean => warnsOfBrokenSources || fix !== BROKEN_SOURCE_FIX;
  const affected = [...news.references]
    .map(([name, { dead }]) => ({ name, dead: dead.filter(isWorthWarning) }))
    .filter(({ name, dead }) => dead.length > 0 && arriving.has(name));
  if (affected.length <= MAX_SEPARATE_WARNINGS) return affected.map(({ name, dead }) => noticeOfOne(name, dead));
  const dead = affected.flatMap((artifact) => artifact.dead);
  const message = `${countOf(dead.length, 'reference')} in ${firstFew(affected.map(({ name }) => name))} lead nowhere`;
  return [warning('dead_reference', message, hintFor(dead, 'skills doctor'))];
}
