import { Memo } from '../../base/cache/memo.js';
import { unique } from '../../base/collections.js';
import { type Notice, SkillsError } from '../../base/errors.js';
import { isGlob } from '../../base/glob-syntax.js';
import { nameOf, withSlashes } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { firstFew } from '../../base/text.js';
import { scanSkills } from '../../installed/scan.js';
import type { SyncReport } from '../../model/report.js';
import { matchesSkill } from '../../model/skill-pattern.js';
import { ALL_CATEGORIES } from '../../project/config/config.js';
import { addTo, asMap, removeAt, setValue } from '../../project/config/edit.js';
import type { SourceRequest } from '../../project/config/types.js';
import { EMPTY_CONFIG, type LoadedProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';
import { parseSourceKey } from '../../project/lock/lock.js';
import { readPersonalLock } from '../../project/personal.js';
import { refuseIfRequired } from '../../project/policy.js';
import { isPackageAddress, withNormalPackageName } from '../../sources/packages/name.js';
import { type SourceAccess, sourceAccess } from '../../sources/snapshot.js';
import type { SyncPlan } from '../../sync/plan/sync-plan.js';
import { type ResolvedRequest, resolveRequests } from '../../sync/resolve/resolve-requests.js';
import { lockedRevisions } from '../../sync/resolve/resolve-sources.js';
import { type Candidate, findCandidates } from '../../sync/select/candidates.js';
import { assignNames, lockedNames } from '../../sync/select/naming.js';
import { selectArtifacts } from '../../sync/select/select.js';
import { type EditOptions, openConfigForEditing, rereadConfig } from '../shared/editable-config.js';
import { installedNameOf } from '../shared/installed-name.js';
import { dependentWarnings } from './dependents.js';
import { refuseImpliedPlugin, withoutPlugin } from './plugin.js';

/** One edit of the config, and the skills that it takes away. */
interface Removal {
  readonly configText: string;
  readonly skills: readonly string[];
  /** It is set if the edit removes one entry of a source, which may have more. */
  readonly sourceId?: string;
  /** It is set if the skill was installed only because these skills declare it. */
  readonly neededBy?: readonly string[];
}

function withCategoryDisabled(configText: string, category: string): string {
  return addTo(asMap(configText, ['skills']), ['skills'], { [category]: { enabled: false } });
}

function withoutRequest(request: SourceRequest, { config, configText }: LoadedProject): string {
  if (request.kind === 'workflows') return setValue(configText, request.path, false);
  if (request.kind === 'source') return removeAt(configText, request.path);
  const text = removeAt(asMap(configText, ['skills']), ['skills', request.name]);
  // Otherwise `*` would bring the category back.
  return config.requests.some(({ name }) => name === ALL_CATEGORIES) ? withCategoryDisabled(text, request.name) : text;
}

/** The shortest pattern that means this skill and none of the `others`. The parts of two plugins may have one name. */
function patternFor({ artifact }: Candidate, others: readonly Candidate[]): string {
  const { name, category, path } = artifact;
  if (!others.some((other) => other.artifact.name === name)) return name;
  const qualified = `${category}/${name}`;
  return others.some((other) => matchesSkill(qualified, other.artifact)) ? path : qualified;
}

function withSkillExcluded(skill: Candidate, others: readonly Candidate[], configText: string): string {
  const { request, artifact } = skill;
  if (request.kind === 'source')
    return addTo(asMap(configText, request.path, 'from'), [...request.path, 'exclude'], [patternFor(skill, others)]);
  const pattern = request.name === ALL_CATEGORIES ? `${artifact.category}/${artifact.name}` : artifact.name;
  return addTo(asMap(configText, ['skills']), ['skills', request.name, 'exclude'], [pattern]);
}

/** Takes a skill out of its request, in the way that leaves the config shortest. `others` are the request's other skills. */
function withoutSkill(
  skill: Candidate & { name: string },
  others: readonly Candidate[],
  loaded: LoadedProject,
): string {
  const { request, artifact } = skill;
  const { configText } = loaded;
  const isLastOfItsRequest = others.length === 0 && request.name !== ALL_CATEGORIES;
  if (isLastOfItsRequest && (request.include || request.kind !== 'category')) return withoutRequest(request, loaded);
  if (request.kind === 'workflows') {
    const otherNames = others.map((other) => other.artifact.name);
    return setValue(configText, request.path, otherNames);
  }

  const including = [...(request.include ?? []).entries()].filter(
    ([, { text }]) => matchesSkill(text, artifact) || text === skill.name,
  );
  if (including.length > 0 && including.every(([, { text }]) => !isGlob(text)))
    return including.reduceRight((text, [index]) => removeAt(text, [...request.path, 'include', index]), configText);
  return withSkillExcluded(skill, others, configText);
}

/** A package is often uninstalled before its source is removed, so its skills are taken from the lock. */
function packageRemoval(address: string, loaded: LoadedProject): Removal | undefined {
  const request = loaded.config.requests.find((other) => other.kind === 'source' && other.address.id === address);
  const skills = [...loaded.lock.skills].filter(([, { source }]) => parseSourceKey(source).id === address);
  if (!request) return undefined;
  return { configText: withoutRequest(request, loaded), skills: skills.map(([name]) => name), sourceId: address };
}

/** Whether the user means this skill, by its installed name or as `category/name`. */
function isMeant(name: string, installedName: string, inSource: Parameters<typeof matchesSkill>[1]): boolean {
  return installedName === name || (name.includes('/') && !isGlob(name) && matchesSkill(name, inSource));
}

/** The config does not name a skill that is installed as a dependency, so only an `exclude` keeps it out. */
async function dependencyRemoval(
  name: string,
  resolved: readonly ResolvedRequest[],
  loaded: LoadedProject,
  access: SourceAccess,
): Promise<Removal | undefined> {
  const isInstalled = [...loaded.lock.skills].some(([installedName, { path, category }]) =>
    isMeant(name, installedName, { name: installedName, folder: nameOf(path), category, path }),
  );
  if (!isInstalled) return undefined;
  const { skills } = await selectArtifacts({ resolved }, loaded, access, new Memo(loaded.project.root, 'inspections'));
  const skill = skills.find((selected) => selected.neededBy && isMeant(name, selected.name, selected.artifact));
  if (!skill) return undefined;
  return {
    configText: withSkillExcluded(skill, [], loaded.configText),
    skills: [skill.name],
    neededBy: skill.neededBy,
  };
}

/** A skill that its source no longer has stays installed for as long as `include` names it. */
function strandedRemoval(name: string, loaded: LoadedProject): Removal | undefined {
  const { config, configText, lock } = loaded;
  const locked = lock.skills.get(name);
  const ofItsSource = config.requests.filter(
    ({ address }) => locked && address.id === parseSourceKey(locked.source).id,
  );
  for (const request of ofItsSource) {
    const { include = [], plugins, path } = request;
    const index = include.findIndex(({ text }) => nameOf(text) === name);
    if (index === -1) continue;
    const isLast = include.length === 1 && !plugins;
    const edited = isLast ? withoutRequest(request, loaded) : removeAt(configText, [...path, 'include', index]);
    return { configText: edited, skills: [name] };
  }
  return undefined;
}

/** The next edit towards the removal of a plugin, a skill, a category or a source, if the config still asks for it. */
async function nextRemoval(name: string, loaded: LoadedProject, access: SourceAccess): Promise<Removal | undefined> {
  if (isPackageAddress(name)) return packageRemoval(withNormalPackageName(name), loaded);
  const { config, configText, lock } = loaded;
  const { resolved } = await resolveRequests(config.requests, lockedRevisions(lock), loaded, access);
  const plugin = withoutPlugin(name, resolved, loaded);
  if (plugin) return plugin;
  const { candidates } = findCandidates(resolved, config.disabledCategories, lockedNames(lock));
  const { named } = assignNames(candidates, lockedNames(lock));
  const namesOf = (isMember: (candidate: Candidate) => boolean): string[] =>
    named.filter(isMember).map((member) => member.name);

  const skill = named.find((candidate) => isMeant(name, candidate.name, candidate.artifact));
  if (skill) {
    const others = candidates.filter(
      ({ request, identity }) => request === skill.request && identity !== skill.identity,
    );
    return { configText: withoutSkill(skill, others, loaded), skills: [skill.name] };
  }
  const unselected = (await dependencyRemoval(name, resolved, loaded, access)) ?? strandedRemoval(name, loaded);
  if (unselected) return unselected;
  const request = config.requests.find(
    (other) =>
      withSlashes(other.name) === withSlashes(name) || (other.kind === 'source' && other.address.name === name),
  );
  if (request) {
    return {
      configText: withoutRequest(request, loaded),
      skills: namesOf((member) => member.request === request),
      sourceId: request.kind === 'source' ? request.address.id : undefined,
    };
  }

  const skills = namesOf((member) => member.request.name === ALL_CATEGORIES && member.category === name);
  return skills.length > 0 ? { configText: withCategoryDisabled(configText, name), skills } : undefined;
}

async function notInConfig(name: string, loaded: LoadedProject, access: SourceAccess): Promise<SkillsError> {
  const { project, lock, config } = loaded;
  if (!isPackageAddress(name))
    refuseImpliedPlugin(name, (await resolveRequests(config.requests, lockedRevisions(lock), loaded, access)).resolved);
  const isOfOtherLayer = (loaded.team?.lock ?? readPersonalLock(project, loaded.disk))?.skills.has(name);
  if (isOfOtherLayer) {
    const hint = loaded.team
      ? `\`skills disable ${name}\` switches it off for you.`
      : `\`skills remove --local ${name}\` removes it.`;
    return new SkillsError('skill_not_found', `${name} does not come from ${project.config}`, hint);
  }
  const own = scanSkills(loaded, lock).catalog.skills.find((skill) => skill.name === name);
  if (own) {
    const hint = `to remove it, delete ${lock.originals.get(name) ?? own.folders.join(' and ')}.`;
    return new SkillsError('skill_not_found', `${name} does not come from ${project.config}`, hint);
  }
  const known = [...lock.skills.keys(), ...config.requests.map((request) => request.name)];
  const hint = `${didYouMean(name, known)}\`skills list\` shows what is installed.`;
  return new SkillsError('skill_not_found', `no skill, category or source "${name}" in ${project.config}`, hint);
}

/** A config with nothing but comments would be refused as empty. */
function withSomeKey(configText: string): string {
  return /^[^#\s]/m.test(configText) ? configText : `${configText}${EMPTY_CONFIG}\n`;
}

/**
 * Whether a further edit belongs to the same removal. Several categories may each include a skill, another skill may
 * declare it, a later source may have one of the same name, and a source may have several entries.
 */
function continues(first: Removal, next: Removal): boolean {
  return (
    next.skills.join() === first.skills.join() || (next.sourceId !== undefined && next.sourceId === first.sourceId)
  );
}

function dependencyNotices({ skills: [name], neededBy }: Removal): Notice[] {
  if (!neededBy) return [];
  const message = `${name} was installed only as a dependency of ${firstFew(neededBy)}, so it is now under \`exclude\`.`;
  return [{ level: 'info', code: 'dependency_excluded', message }];
}

/** Takes plugins, skills, categories or sources out of the config, and syncs. */
export async function remove(project: Project, names: readonly string[], options: EditOptions): Promise<SyncReport> {
  const access = sourceAccess(options);
  const config = await openConfigForEditing(project, options);
  const original = config.loaded;
  let loaded = original;
  const removals: Removal[] = [];
  const notices: Notice[] = [];
  for (const written of names) {
    const isInConfig = (await nextRemoval(written, original, access)) !== undefined;
    const name = isInConfig ? written : await installedNameOf(written, options);
    if (!options.local) refuseIfRequired(name, original.config.policy, 'removed');
    const first = await nextRemoval(name, loaded, access);
    // A dependency may have gone with a skill that was named before it.
    const asBefore = first || loaded === original ? undefined : await nextRemoval(name, original, access);
    if (asBefore?.neededBy) {
      removals.push(asBefore);
      continue;
    }
    if (!first) throw await notInConfig(name, loaded, access);
    notices.push(...dependencyNotices(first));
    let removal: Removal | undefined = first;
    for (let edits = 0; edits <= original.config.requests.length && removal && continues(first, removal); edits++) {
      removals.push(removal);
      const configText = withSomeKey(removal.configText);
      loaded = { ...original, configText, config: rereadConfig(original, configText) };
      removal = await nextRemoval(name, loaded, access);
    }
  }

  // The other skills are read before the sync, while their links still lead to the removed ones.
  let warnings: Notice[] = [];
  const findWarnings = ({ lockBefore, lockAfter }: SyncPlan): void => {
    const removed = [...lockBefore.skills.keys()].filter((name) => !lockAfter.skills.has(name));
    warnings = dependentWarnings(new Set(removed), original);
  };
  const removing = unique(removals.flatMap(({ skills }) => skills));
  const { report } = await config.saveAndSync(loaded.configText, { ...options, removing }, findWarnings);
  // The sync would tell a second time of each skill that declares a removed one.
  const isRepeat = ({ needs }: Notice): boolean => needs !== undefined && warnings.some(({ name }) => name === needs);
  return { ...report, notices: [...notices, ...warnings, ...report.notices.filter((notice) => !isRepeat(notice))] };
}
