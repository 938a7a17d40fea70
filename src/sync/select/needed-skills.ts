import { lazy, memoized, unique } from '../../base/collections.js';
import { type Notice, warning } from '../../base/errors.js';
import { isGlob } from '../../base/glob-syntax.js';
import { nameOf } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import type { Requirement } from '../../model/requires.js';
import type { SkillInfo } from '../../model/skill.js';
import { matchesSkill } from '../../model/skill-pattern.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import type { Config, SourceRequest } from '../../project/config/types.js';
import { identityOf } from '../../project/lock/lock.js';
import type { SourceSkill } from '../../sources/contents.js';
import { readSkillFiles } from '../../sources/read-skills.js';
import { Siblings, skillFolderNames, skillsOfWholeSource } from '../../sources/siblings.js';
import { describeSnapshot, type Snapshot } from '../../sources/snapshot.js';
import type { BlobLoader } from '../../sources/tree.js';
import type { Resolved } from '../resolve/resolve-sources.js';
import { type Candidate, type Candidates, candidateOf } from './candidates.js';

/** A skill that is being installed, and so brings what it declares. */
type Dependent = Candidate & { readonly name: string; readonly info: SkillInfo };

export interface RequirementSearch {
  readonly resolved: readonly Resolved<SourceRequest>[];
  readonly config: Config;
  /** The candidates that the config asks for and excludes. */
  readonly asked: Candidates;
  readonly blobs: BlobLoader;
}

export interface NeededSkills {
  /** The skills that would not be installed if no other needed them. */
  readonly candidates: readonly Candidate[];
  /** The excluded dependencies' places in the config. */
  readonly exclusions: readonly string[];
  readonly notices: readonly Notice[];
}

/** The place in the config that keeps a skill out, if there is one. A short name means a skill only in its own category. */
export function exclusionOf(skill: SourceSkill, sourceId: string, config: Config): string | undefined {
  if (sourceId === config.registry.address.id && config.disabledCategories.includes(skill.category))
    return `the disabled category ${skill.category}`;
  const excludes = (request: SourceRequest, text: string): boolean => {
    const isOwnCategory = request.kind === 'category' && [skill.category, ALL_CATEGORIES].includes(request.name);
    if (isOwnCategory || text.includes('/')) return matchesSkill(text, skill);
    if (isGlob(text)) return request.kind === 'source' && matchesSkill(text, skill);
    return [skill.name, skill.folder, skill.declaredName, request.rename.get(skill.name)].includes(text);
  };
  const pattern = config.requests
    .filter(({ address }) => address.id === sourceId)
    .flatMap((request) => request.exclude.filter(({ text }) => excludes(request, text)))[0];
  return pattern?.where;
}

/** The whole source is read only for a name that the snapshot lacks, and that is likely to be a skill's. */
function requirementFinder(
  snapshot: Snapshot,
  blobs: BlobLoader,
): (requirement: Requirement, from: SourceSkill) => Promise<SourceSkill | undefined> {
  const nearby = new Siblings(snapshot.contents.skills);
  const folderNames = lazy(() => skillFolderNames(snapshot));
  let everywhere: Siblings | undefined;
  return async (requirement, from) => {
    const found = nearby.required(requirement, from);
    const isRegistry = snapshot.contents.metadata !== undefined;
    if (found || !(requirement.isCertain || isRegistry || folderNames().has(nameOf(requirement.name)))) return found;
    everywhere ??= new Siblings(await skillsOfWholeSource(snapshot, blobs));
    return everywhere.required(requirement, from);
  };
}

/** A skill of a category that the config names comes from that category's ref, and any other from its dependent's. */
function candidateFor(skill: SourceSkill, dependent: Dependent, { resolved }: RequirementSearch): Candidate {
  const categories = resolved.filter(({ request }) => request.kind === 'category');
  const home =
    categories.find(({ request }) => request.name === skill.category) ??
    categories.find(({ request }) => request.name === ALL_CATEGORIES);
  const atHome = home?.snapshot.contents.skills.find(({ path }) => path === skill.path);
  if (home && atHome && dependent.request.kind === 'category') return candidateOf({ ...atHome, kind: 'skill' }, home);
  return candidateOf({ ...skill, kind: 'skill' }, dependent);
}

function missingWarning({ name, snapshot }: Dependent, missing: string): Notice {
  const names = snapshot.contents.skills.map((skill) => skill.name);
  const message = `needs "${missing}", which is no skill of ${describeSnapshot(snapshot)}`;
  const hint = `${didYouMean(missing, names)}If another source has it, add it from there.`;
  return { ...warning('dependency_missing', message, hint), name };
}

function excludedWarning({ name }: Dependent, skill: SourceSkill, exclusion: string): Notice {
  const message = `needs ${skill.name}, which is excluded by ${exclusion}`;
  return {
    ...warning('dependency_excluded', message, `\`skills add ${skill.name}\` brings it back.`),
    name,
    needs: skill.name,
  };
}

/** A skill that cannot be read needs nothing. The selection reports it. */
async function asDependents(candidates: readonly Candidate[], blobs: BlobLoader): Promise<Dependent[]> {
  const parsed = await readSkillFiles(
    candidates.map(({ artifact }) => artifact),
    blobs,
  );
  return candidates.flatMap((candidate) => {
    const info = parsed.get(candidate.artifact)?.info;
    return info?.requires ? { ...candidate, name: candidate.artifact.name, info } : [];
  });
}

/** Follows the declared dependencies of the selected skills, and then theirs. A circle ends where it closes. */
export async function findNeededSkills(
  selected: readonly Dependent[],
  search: RequirementSearch,
): Promise<NeededSkills> {
  const { asked, config, blobs } = search;
  const selectedIdentities = new Set(selected.map(({ identity }) => identity));
  const selectedNames = new Set(selected.map(({ name }) => name));
  const finderFor = memoized((snapshot: Snapshot) => requirementFinder(snapshot, blobs));
  const required = new Map<string, Candidate>();
  const exclusions: string[] = [];
  const notices: Notice[] = [];

  const follow = async (dependent: Dependent, requirement: Requirement): Promise<void> => {
    const { snapshot, artifact, name } = dependent;
    const skill = await finderFor(snapshot)(requirement, artifact);
    if (!skill) {
      const isMissing = requirement.isCertain && !selectedNames.has(requirement.name);
      if (isMissing) notices.push(missingWarning(dependent, requirement.name));
      return;
    }
    const identity = identityOf(snapshot.address.id, skill.path);
    if (selectedIdentities.has(identity) || identity === dependent.identity) return;
    const isExcluded = asked.excluded.some((other) => other.identity === identity);
    const exclusion = exclusionOf(skill, snapshot.address.id, config) ?? (isExcluded ? 'the config' : undefined);
    if (exclusion) {
      exclusions.push(exclusion);
      notices.push(excludedWarning(dependent, skill, exclusion));
      return;
    }
    const candidate = required.get(identity) ?? candidateFor(skill, dependent, search);
    const neededBy = unique([...(candidate.neededBy ?? []), name]);
    required.set(identity, { ...candidate, isIncludedByName: true, neededBy });
  };

  for (let dependents = selected; dependents.length > 0; ) {
    const knownCount = required.size;
    for (const dependent of dependents)
      for (const requirement of dependent.info.requires ?? []) await follow(dependent, requirement);
    dependents = await asDependents([...required.values()].slice(knownCount), blobs);
  }
  return { candidates: [...required.values()], exclusions, notices };
}

/** Adds the needed skills to what the config asks for. Each counts as included by name. */
export function withNeededSkills(asked: Candidates, needed: NeededSkills): Candidates {
  const byIdentity = new Map(needed.candidates.map((candidate) => [candidate.identity, candidate]));
  const askedIdentities = new Set(asked.candidates.map(({ identity }) => identity));
  const upgraded = asked.candidates.map((candidate) => {
    const neededBy = byIdentity.get(candidate.identity)?.neededBy;
    return neededBy ? { ...candidate, isIncludedByName: true, neededBy } : candidate;
  });
  return {
    ...asked,
    candidates: [...upgraded, ...needed.candidates.filter(({ identity }) => !askedIdentities.has(identity))],
    unpublished: asked.unpublished.filter(({ identity }) => !byIdentity.has(identity)),
  };
}

/**
 * Adds the notices about dependencies, and drops the `exclude_unused` warning of any `exclude` that keeps a dependency
 * out.
 */
export function withNeededSkillNotices(notices: readonly Notice[], needed: NeededSkills): Notice[] {
  const isMistaken = ({ code, where = '' }: Notice): boolean =>
    code === 'exclude_unused' && needed.exclusions.includes(where);
  return [...notices.filter((notice) => !isMistaken(notice)), ...needed.notices];
}
