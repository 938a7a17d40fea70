import { withoutCategory } from '../../model/names.js';
import type { Needs } from '../../model/needs.js';
import { BUILT_IN_RULES, unmetReason } from '../../project/detect/rules.js';
import { surveyProject } from '../../project/detect/survey.js';
import type { Session } from '../session.js';
import type { ReadPick } from './select.js';

function rulesFor({ skill, info, metadata, choice, named }: ReadPick): Needs[] {
  if (named || skill.workflow) return [];
  const table = metadata.needs ?? (choice.kind === 'category' ? BUILT_IN_RULES : undefined);
  const bare = withoutCategory(skill.folder, skill.category);
  const own = info.needs ?? table?.get(`${skill.category}/${skill.folder}`) ?? table?.get(`${skill.category}/${bare}`);
  // A security skill needs no library. It still goes with its framework: React's has no place in a Vue project.
  const isSecurity = /(^|-)security(-|$)/.test(skill.folder);
  return [table?.get(skill.category), isSecurity ? undefined : own].filter((rule) => rule !== undefined);
}

/** The picks that the dependency rules leave out, with the reason. Manifests are read only if a rule could apply. */
export async function leaveOut(
  picks: readonly ReadPick[],
  { config, layout, disk, network, notices }: Session,
): Promise<Map<ReadPick, string>> {
  const ruled =
    config.detect && !layout.global
      ? picks.map((pick) => ({ pick, rules: rulesFor(pick) })).filter(({ rules }) => rules.length > 0)
      : [];
  if (ruled.length === 0) return new Map();
  const project = await surveyProject(disk, network);
  notices.push(...project.notices);
  return new Map(
    ruled.flatMap(({ pick, rules }) => {
      const reason = rules.map((rule) => unmetReason(rule, project)).find(Boolean);
      return reason ? [[pick, reason] as const] : [];
    }),
  );
}
