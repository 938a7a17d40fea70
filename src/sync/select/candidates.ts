import { groupBy, unique } from '../../base/collections.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { matchesGlob } from '../../base/glob.js';
import { isGlob } from '../../base/glob-syntax.js';
import { nameOf } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { type FileScope, unionOf } from '../../model/file-scope.js';
import { matchesSkill } from '../../model/skill-pattern.js';
import { ALL_CATEGORIES, SPECIALISTS } from '../../project/config/config.js';
import type { Pattern, SourceRequest } from '../../project/config/types.js';
import { identityOf } from '../../project/lock/lock.js';
import { type Artifact, skillArtifacts, workflowArtifacts } from '../../sources/artifacts.js';
import { exactMatches, isTakenByDefault, preferredMatches } from '../../sources/discovery/matching.js';
import { describeSnapshot, type Snapshot } from '../../sources/snapshot.js';
import type { ResolvedRequest } from '../resolve/resolve-requests.js';
import type { Resolved } from '../resolve/resolve-sources.js';

/** A skill, workflow or sub-agent that the config asks for, before it has been read. */
export interface Candidate {
  readonly identity: string;
  readonly artifact: Artifact;
  readonly snapshot: Snapshot;
  readonly request: SourceRequest;
  /** The category that it is installed in, which a source's `category` may set. */
  readonly category: string;
  /** Whether `include` lists it by name, which outranks a dependency rule. */
  readonly isIncludedByName: boolean;
  /** The paths that it is limited to. */
  readonly files?: FileScope;
  /** The plugin that brings it, if the config asks for that as a whole. */
  readonly plugin?: string;
  /** The skills that declare it as a dependency, if it is installed only for them. */
  readonly neededBy?: readonly string[];
}

export interface Candidates {
  readonly candidates: readonly Candidate[];
  /** Those that an `exclude` took out. */
  readonly excluded: readonly Candidate[];
  /** Those that the request would take if their author published them. */
  readonly unpublished: readonly Candidate[];
  /** The sources in which a name under `include` matches nothing. */
  readonly incomplete: readonly Snapshot[];
  readonly notices: readonly Notice[];
  /** Those notices that say that a name matches no skill, each with the name as the config writes it. */
  readonly unmatched?: ReadonlyMap<Notice, string>;
}

/** Whether the candidate's own category asks for it, and not the `include` of another category. */
export function isRequestedByOwnCategory({ request, category }: Candidate): boolean {
  return request.name === category;
}

export function candidateOf(offered: Artifact, { request, snapshot }: Resolved<SourceRequest>): Candidate {
  const category = request.category ?? offered.keptCategory ?? offered.category;
  const isSubagent = request.kind === 'category' && category === SPECIALISTS;
  return {
    identity: identityOf(snapshot.address.id, offered.path),
    artifact: isSubagent ? { ...offered, kind: 'subagent' } : offered,
    snapshot,
    request,
    category,
    isIncludedByName: false,
    files: request.files,
  };
}

function requireCategory(name: string, where: string, snapshot: Snapshot): void {
  const categories = unique(snapshot.contents.skills.map((skill) => skill.category));
  if (isGlob(name) || categories.includes(name.toLowerCase())) return;
  const hint = `${didYouMean(name, categories)}\`skills list --available\` shows all ${categories.length}.`;
  throw new SkillsError('category_not_found', `${where}: no category "${name}" in ${describeSnapshot(snapshot)}`, hint);
}

function workflowCandidates(resolved: Resolved<SourceRequest>): Candidates {
  const { request, snapshot } = resolved;
  const offered = workflowArtifacts(snapshot.contents).map((artifact) => candidateOf(artifact, resolved));
  const matches = ({ text }: Pattern, { artifact }: Candidate): boolean =>
    matchesGlob(text.toLowerCase().replace(/\.md$/, ''), artifact.name);
  const unmatched = request.include?.filter((pattern) => !offered.some((candidate) => matches(pattern, candidate)));
  return {
    candidates: offered.filter((candidate) => request.include?.some((pattern) => matches(pattern, candidate)) ?? true),
    excluded: [],
    unpublished: [],
    incomplete: [],
    notices: (unmatched ?? []).map(({ text, where }) => ({
      level: isGlob(text) ? 'warning' : 'error',
      code: 'skill_not_found',
      message: `${where}: no workflow "${text}" in ${describeSnapshot(snapshot)}`,
      hint: didYouMean(text, snapshot.contents.workflows.keys()).trim() || undefined,
    })),
  };
}

function pluginCandidates({ request, plugins }: ResolvedRequest): Candidate[] {
  return plugins.flatMap(({ plugin, snapshot, artifacts }) =>
    artifacts.map((artifact) => ({ ...candidateOf(artifact, { request, snapshot }), plugin: plugin.name })),
  );
}

/** Follows an `include` of the form `folder/name` to the one skill of that name, if the lock shows that it was found before. */
function followMove(
  { text }: Pattern,
  among: readonly Candidate[],
  lockedNames: ReadonlyMap<string, string>,
): Candidate | undefined {
  const [only, ...others] = among.filter(
    ({ artifact }) => artifact.folder === nameOf(text) && isTakenByDefault(artifact),
  );
  if (!only || others.length > 0) return undefined;
  const sourcePrefix = identityOf(only.snapshot.address.id, '');
  const wasInstalled = [...lockedNames.keys()].some(
    (identity) => identity.startsWith(sourcePrefix) && nameOf(identity.slice(sourcePrefix.length)) === nameOf(text),
  );
  return wasInstalled ? only : undefined;
}

/** `declaredCategories` have entries of their own in the config, so `*` does not cover them. */
function skillCandidates(
  resolved: ResolvedRequest,
  declaredCategories: readonly string[],
  lockedNames: ReadonlyMap<string, string>,
): Candidates {
  const { request, snapshot } = resolved;
  const isRegistry = request.kind === 'category';
  if (isRegistry) requireCategory(request.name, request.where, snapshot);
  const offered = skillArtifacts(snapshot.contents).map((artifact) => candidateOf(artifact, resolved));
  const coversCategory = (category: string): boolean =>
    request.name === ALL_CATEGORIES ? !declaredCategories.includes(category) : category === request.name;
  const inScope = isRegistry ? offered.filter(({ category }) => coversCategory(category)) : offered;
  const fromPlugins = pluginCandidates(resolved);
  const notices: Notice[] = [];
  const unmatched = new Map<Notice, string>();
  const reportUnmatched = ({ text }: Pattern, notice: Notice): void => {
    notices.push(notice);
    unmatched.set(notice, text);
  };

  const matching = ({ text }: Pattern, among: readonly Candidate[]): Candidate[] => {
    const found = among.filter(
      ({ artifact, identity }) =>
        matchesSkill(text, artifact) ||
        text === lockedNames.get(identity) ||
        text === request.rename.get(artifact.name),
    );
    return isRegistry ? found : exactMatches(text, found, ({ artifact }) => artifact);
  };
  const noMatch = ({ text, where }: Pattern): Pick<Notice, 'message' | 'hint'> => {
    const names = inScope.map(({ artifact }) => artifact.name);
    return {
      message: `${where}: "${text}" matches no skill in ${describeSnapshot(snapshot)}`,
      hint: `${didYouMean(text, names)}\`skills list --available\` shows them all.`,
    };
  };

  const included = request.include?.flatMap((pattern) => {
    const [category = '', ...rest] = pattern.text.split('/');
    const namesCategory = rest.length > 0;
    if (namesCategory && isRegistry) requireCategory(category, pattern.where, snapshot);
    const among = namesCategory ? offered : inScope;
    const matches = matching(pattern, among);
    const isIncludedByName = !isGlob(pattern.text);
    const moved = matches.length === 0 && isIncludedByName ? followMove(pattern, among, lockedNames) : undefined;
    if (moved) {
      const message = `${pattern.where}: "${pattern.text}" has moved to ${moved.artifact.path}`;
      notices.push(warning('skill_moved', message, `write "${moved.artifact.name}" instead.`));
    }
    const found = moved ? [moved] : preferredMatches(matches, ({ artifact }) => artifact);
    if (found.length === 0 && !snapshot.isFolderGone) {
      const { message, hint } = noMatch(pattern);
      const wasInstalled = isIncludedByName && [...lockedNames.values()].includes(nameOf(pattern.text));
      const ways = wasInstalled
        ? ` It stays installed until you write its new name there, or \`skills remove\` it.`
        : '';
      reportUnmatched(pattern, {
        level: isIncludedByName ? 'error' : 'warning',
        code: 'skill_not_found',
        message,
        hint: hint + ways,
      });
    }
    return found.map((candidate) => ({ ...candidate, isIncludedByName }));
  });
  const byDefault = request.plugins ? [] : inScope.filter(({ artifact }) => isTakenByDefault(artifact));
  const wanted = [...fromPlugins, ...(included ?? byDefault)];
  const asksForAll = request.include?.some(({ text }) => text === '*') ?? !request.plugins;
  const unpublished = asksForAll ? inScope.filter(({ artifact }) => !isTakenByDefault(artifact)) : [];
  const known = [...offered, ...fromPlugins];
  const excluded = new Set(request.exclude.flatMap((pattern) => matching(pattern, wanted)));

  for (const pattern of request.exclude) {
    if (matching(pattern, known).length === 0)
      reportUnmatched(pattern, { level: 'warning', code: 'exclude_unused', where: pattern.where, ...noMatch(pattern) });
  }
  for (const oldName of request.rename.keys()) {
    if (!known.some(({ artifact }) => matchesSkill(oldName, artifact)))
      notices.push(
        warning(
          'rename_unused',
          `${request.where}: no skill "${oldName}" to rename in ${request.name}`,
          'correct the name, or remove it from `rename`.',
        ),
      );
  }
  if (offered.length === 0 && !request.plugins && !snapshot.isFolderGone) {
    const message = `${request.where}: there is no SKILL.md in ${describeSnapshot(snapshot)}`;
    notices.push({ level: 'error', code: 'source_empty', message, hint: 'check the address, `ref` and `path`.' });
  }
  return {
    candidates: wanted.filter((candidate) => !excluded.has(candidate)),
    excluded: [...excluded],
    unpublished,
    incomplete: notices.some(({ code, level }) => code === 'skill_not_found' && level === 'error') ? [snapshot] : [],
    notices,
    unmatched,
  };
}

/** Applies categories, `include` and `exclude`. `lockedNames` are the installed names by identity. */
export function findCandidates(
  resolved: readonly ResolvedRequest[],
  disabledCategories: readonly string[],
  lockedNames: ReadonlyMap<string, string>,
): Candidates {
  const declaredCategories = [
    ...disabledCategories,
    ...resolved.filter(({ request }) => request.kind === 'category').map(({ request }) => request.name),
  ];
  const parts = resolved.map((item) =>
    item.request.kind === 'workflows'
      ? workflowCandidates(item)
      : skillCandidates(item, declaredCategories, lockedNames),
  );
  const byIdentity = groupBy(
    parts.flatMap((part) => part.candidates),
    (candidate) => candidate.identity,
  );
  return {
    unmatched: new Map(parts.flatMap(({ unmatched = [] }) => [...unmatched])),
    // A skill that is asked for twice comes from the ref of its own category.
    candidates: [...byIdentity.values()].map((repeats) => ({
      ...(repeats.find(isRequestedByOwnCategory) ?? repeats[0]),
      isIncludedByName: repeats.some((candidate) => candidate.isIncludedByName),
      files: unionOf(repeats.map((candidate) => candidate.files)),
    })),
    excluded: parts.flatMap((part) => part.excluded),
    unpublished: parts.flatMap((part) => part.unpublished).filter(({ identity }) => !byIdentity.has(identity)),
    incomplete: parts.flatMap((part) => part.incomplete),
    notices: parts.flatMap((part) => part.notices),
  };
}
