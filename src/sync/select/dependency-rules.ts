import type { Notice } from '../../base/errors.js';
import type { Metadata } from '../../model/metadata.js';
import { withoutCategory } from '../../model/names.js';
import type { DependencyRule } from '../../model/needs.js';
import type { SkillInfo } from '../../model/skill.js';
import { BUILT_IN_RULES, unmetReason } from '../../project/detect/rules.js';
import type { ProjectSurvey } from '../../project/detect/survey.js';
import type { Candidate } from './candidates.js';

export type RuleSubject = Candidate & { readonly info: SkillInfo; readonly metadata: Metadata };

function ruleTableOf({ metadata, request }: RuleSubject): ReadonlyMap<string, DependencyRule> | undefined {
  return metadata.needs ?? (request.kind === 'category' ? BUILT_IN_RULES : undefined);
}

export function categoryRuleOf(subject: RuleSubject): DependencyRule | undefined {
  return ruleTableOf(subject)?.get(subject.artifact.category);
}

function rulesFor(subject: RuleSubject): DependencyRule[] {
  const { artifact, info, isIncludedByName } = subject;
  if (isIncludedByName || artifact.isSingleFile) return [];
  const { category, folder } = artifact;
  const table = ruleTableOf(subject);
  const ownRule =
    info.needs ?? table?.get(`${category}/${folder}`) ?? table?.get(`${category}/${withoutCategory(folder, category)}`);
  // A security skill needs no library, but it still needs its framework: React's has no place in a Vue project.
  const isSecurity = /(^|-)security(-|$)/.test(folder);
  return [categoryRuleOf(subject), isSecurity ? undefined : ownRule].filter((rule) => rule !== undefined);
}

/** The candidates for libraries that the project lacks, with the reason. Manifests are read only if a rule applies. */
export async function applyDependencyRules<T extends RuleSubject>(
  candidates: readonly T[],
  readSurvey: () => Promise<ProjectSurvey>,
): Promise<{ leftOut: Map<T, string>; notices: readonly Notice[] }> {
  const leftOut = new Map<T, string>();
  const ruled = candidates.filter((candidate) => rulesFor(candidate).length > 0);
  if (ruled.length === 0) return { leftOut, notices: [] };
  const survey = await readSurvey();
  for (const candidate of ruled) {
    const reasons = rulesFor(candidate).map((rule) => unmetReason(rule, survey));
    const reason = reasons.find(Boolean);
    if (reason) leftOut.set(candidate, reason);
  }
  return { leftOut, notices: survey.notices };
}
