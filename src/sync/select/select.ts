import type { Memo } from '../../base/cache/memo.js';
import { groupBy, lazy, memoized, unique, uniqueBy } from '../../base/collections.js';
import type { Notice } from '../../base/errors.js';
import { ALL_CORRECTIONS, type Corrections } from '../../model/corrections.js';
import type { Metadata } from '../../model/metadata.js';
import type { SyncReport } from '../../model/report.js';
import type { SkillInfo } from '../../model/skill.js';
import type { LoadedProject } from '../../project/load.js';
import { type Artifact, referenceArtifacts } from '../../sources/artifacts.js';
import { metadataEntries, readMetadata } from '../../sources/read-metadata.js';
import type { Snapshot, SourceAccess } from '../../sources/snapshot.js';
import type { ResolvedRequest } from '../resolve/resolve-requests.js';
import { type Candidate, type Candidates, findCandidates, isRequestedByOwnCategory } from './candidates.js';
import { type CategoryPurpose, findCategoryPurposes } from './category-purpose.js';
import { applyDependencyRules } from './dependency-rules.js';
import { type Inspection, inspectBundles } from './inspect.js';
import { assignNames, fixedName, type InstalledName, lockedNames } from './naming.js';
import { findNeededSkills, withNeededSkillNotices, withNeededSkills } from './needed-skills.js';
import { summarizePlugins } from './plugins.js';
import { findCallees } from './references/callees.js';
import { withCopiesInDigest } from './references/digest.js';
import { type Followed, followReferences } from './references/follow.js';
import type { Installing } from './references/installed.js';
import { judgeInspection, strandedNames } from './refusals.js';
import { type SeparateCommit, withSeparateCommits } from './separate-commits.js';
import { unusedPinNotices } from './unused-pins.js';
import { isInternalToRegistry, reasonToWithhold, withheldNotices } from './withheld.js';

/** An artifact of any kind that is to be installed. */
export interface SelectedArtifact {
  readonly name: string;
  readonly category: string;
  readonly artifact: Artifact;
  readonly snapshot: Snapshot;
  readonly inspection: Inspection;
}

interface ReadCandidate extends Candidate {
  readonly inspection: Inspection;
  readonly info: SkillInfo;
  /** The `metadata.json` of its source. */
  readonly metadata: Metadata;
}

/** A selected artifact that has a `SKILL.md`: a skill, a workflow or a sub-agent. */
export type SelectedSkill = ReadCandidate & InstalledName;

export interface Selection extends Required<Pick<SyncReport, 'unpublished' | 'plugins'>> {
  readonly skills: readonly SelectedSkill[];
  readonly sharedReferences: readonly SelectedArtifact[];
  /** For each category, the skill whose source decides how the category is routed. */
  readonly categoryLeads: readonly SelectedSkill[];
  readonly categoryPurposes: ReadonlyMap<string, CategoryPurpose>;
  readonly snapshots: readonly Snapshot[];
  /** What the references of an artifact need: files to copy in, and targets to point at. */
  readonly followed: ReadonlyMap<Installing, Followed>;
  /** Who calls whom. Only a budget needs to know, so it is empty without one. */
  readonly callees: ReadonlyMap<SelectedSkill, readonly SelectedSkill[]>;
  /** Why each other candidate is not installed, by its identity. */
  readonly reasons: ReadonlyMap<string, string>;
  /** The candidates that the dependency rules left out. */
  readonly leftOut: readonly { readonly name: string; readonly category: string; readonly reason: string }[];
  /** The names of artifacts whose new version cannot be used. An installed copy of one stays as it is. */
  readonly refused: ReadonlySet<string>;
  /** The corrections that the selection was made with, which the rendering must use too. */
  readonly corrections: Corrections;
  readonly notices: readonly Notice[];
}

function leadsOf(skills: readonly SelectedSkill[]): SelectedSkill[] {
  return uniqueBy([...skills.filter(isRequestedByOwnCategory), ...skills], (skill) => skill.category);
}

/** The opened sources, and the skills that come from other commits of them. */
export interface Sources {
  readonly resolved: readonly ResolvedRequest[];
  readonly separateCommits?: readonly SeparateCommit[];
}

type SelectInput = Pick<LoadedProject, 'config' | 'lock' | 'disk' | 'layout'>;

/** Reads and checks the candidates, and names those that can be installed. */
async function selectAmong(
  { candidates, excluded, unpublished, incomplete, notices: candidateNotices }: Candidates,
  { resolved, separateCommits = [] }: Sources,
  { config, lock, disk, layout }: SelectInput,
  { blobs, network }: SourceAccess,
  inspectionCache: Memo<Inspection>,
  corrections: Corrections,
): Promise<Selection> {
  const usedSeparateCommits = separateCommits.filter(
    (hold) => hold.staysLocked || candidates.some(({ snapshot }) => snapshot === hold.snapshot),
  );
  const opened = [...resolved.flatMap((source) => [source, ...source.plugins]), ...usedSeparateCommits];
  const snapshots = unique(opened.map(({ snapshot }) => snapshot));
  const locked = lockedNames(lock);
  const notices = [...candidateNotices];
  const reasons = new Map(excluded.map(({ identity }) => [identity, 'excluded in .skillsrc']));

  const referencesIn = memoized(({ contents }: Snapshot) => referenceArtifacts(contents));
  const referencesOf = ({ snapshot, artifact }: Candidate): Artifact | undefined =>
    artifact.isSingleFile ? undefined : referencesIn(snapshot).get(artifact.category);
  const artifacts = unique([
    ...candidates.map(({ artifact }) => artifact),
    ...candidates.flatMap((candidate) => referencesOf(candidate) ?? []),
  ]);
  const inspections = await inspectBundles(artifacts, metadataEntries(snapshots), blobs, inspectionCache, corrections);
  const metadata = new Map(snapshots.map((snapshot) => [snapshot, readMetadata(snapshot, blobs)]));
  for (const result of metadata.values()) notices.push(...result.notices);

  const refused = new Set(strandedNames(resolved, incomplete, lock));
  const refusalOf = (name: string, artifact: Artifact, snapshot: Snapshot): string | undefined => {
    const inspection = inspections.get(artifact) as Inspection;
    const { refusal, notices: findings } = judgeInspection(
      { name, artifact, snapshot, inspection },
      config.allowHidden,
    );
    notices.push(...findings);
    if (refusal !== undefined) refused.add(name);
    return refusal;
  };
  const isInternal = (candidate: Candidate): boolean =>
    isInternalToRegistry(candidate, inspections.get(candidate.artifact)?.info);
  const withheld = [...unpublished, ...candidates.filter(isInternal)];
  for (const candidate of withheld) reasons.set(candidate.identity, reasonToWithhold(candidate));
  const usable = candidates.flatMap((candidate): ReadCandidate[] => {
    const { artifact, snapshot, identity } = candidate;
    if (isInternal(candidate)) return [];
    const refusal = refusalOf(fixedName(candidate, locked) ?? artifact.name, artifact, snapshot);
    if (refusal !== undefined) reasons.set(identity, refusal);
    const inspection = inspections.get(artifact) as Inspection;
    if (refusal !== undefined || !inspection.info) return [];
    return [
      { inspection, info: inspection.info, metadata: metadata.get(snapshot)?.metadata as Metadata, ...candidate },
    ];
  });

  const isRequired = (candidate: Candidate): boolean =>
    config.policy.require.some(({ text }) => text === (fixedName(candidate, locked) ?? candidate.artifact.name));
  const detects = config.detect && !layout.global;
  const survey = lazy(async () => (await import('../../project/detect/survey.js')).surveyProject(disk, network));
  const ruled = detects ? usable.filter((candidate) => !isRequired(candidate)) : [];
  const rules = await applyDependencyRules(ruled, survey);
  notices.push(...rules.notices);
  for (const [{ identity }, reason] of rules.leftOut) reasons.set(identity, reason);

  const { named: skills, clashes } = assignNames(
    usable.filter((candidate) => !rules.leftOut.has(candidate)),
    locked,
  );
  for (const [{ identity }, notice] of clashes) {
    reasons.set(identity, 'an earlier source has a skill of this name');
    notices.push(notice);
  }

  // Each source gives a category the shared references of the commit that its leading skill comes from.
  const leadsInEachSource = [...groupBy(skills, ({ snapshot }) => snapshot.address.id).values()].flatMap(leadsOf);
  const sharedReferences = leadsInEachSource.flatMap((lead): SelectedArtifact[] => {
    const { category, snapshot } = lead;
    const artifact = referencesOf(lead);
    if (!artifact || refusalOf(category, artifact, snapshot) !== undefined) return [];
    return [{ name: category, category, artifact, snapshot, inspection: inspections.get(artifact) as Inspection }];
  });

  const { followed, notices: referenceNotices } = await followReferences(
    corrections.has('references') ? [...skills, ...sharedReferences] : [],
    config,
    { blobs, cache: inspectionCache },
  );
  notices.push(...referenceNotices);
  const needsCallees = config.context.budget !== undefined && corrections.has('listing');
  const callees = await findCallees(needsCallees ? skills : [], blobs);

  const leftOut = [...rules.leftOut].map(([{ artifact, category }, reason]) => ({
    name: artifact.name,
    category,
    reason,
  }));
  const { plugins, notices: pluginNotices } = summarizePlugins(resolved, skills);
  notices.push(...pluginNotices, ...withheldNotices(withheld, skills, lock), ...unusedPinNotices(config, skills));
  return {
    plugins,
    unpublished: withheld.map((candidate) => ({
      name: candidate.artifact.name,
      source: candidate.snapshot.address.label,
      reason: reasonToWithhold(candidate),
    })),
    skills,
    sharedReferences,
    categoryLeads: leadsOf(skills),
    categoryPurposes: await findCategoryPurposes(skills, {
      resolved,
      survey: detects && corrections.has('routing') ? survey : undefined,
      readsSources: corrections.has('routing'),
    }),
    snapshots: snapshots.map((snapshot) => withCopiesInDigest(snapshot, followed)),
    followed,
    callees,
    reasons,
    leftOut,
    refused,
    corrections,
    notices,
  };
}

/** Decides which artifacts of the resolved sources are installed, and under which names. */
export async function selectArtifacts(
  sources: Sources,
  input: SelectInput,
  access: SourceAccess,
  inspectionCache: Memo<Inspection>,
  corrections: Corrections = ALL_CORRECTIONS,
): Promise<Selection> {
  const { config, lock } = input;
  const { resolved, separateCommits = [] } = sources;
  const asked = findCandidates(resolved, config.disabledCategories, lockedNames(lock));
  const select = (candidates: Candidates): Promise<Selection> =>
    selectAmong(withSeparateCommits(candidates, separateCommits), sources, input, access, inspectionCache, corrections);
  const direct = await select(asked);
  if (!corrections.has('dependencies') || !direct.skills.some(({ info }) => info.requires)) return direct;

  // Only a skill that is installed brings its dependencies, so they are known only once the others have been selected.
  const needed = await findNeededSkills(direct.skills, { resolved, config, asked, blobs: access.blobs });
  const selection = needed.candidates.length > 0 ? await select(withNeededSkills(asked, needed)) : direct;
  return { ...selection, notices: withNeededSkillNotices(selection.notices, needed) };
}
