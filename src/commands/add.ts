import { SkillsError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import type { SyncReport } from '../model/report.js';
import { matchesSkill } from '../model/skill-pattern.js';
import { ALL_CATEGORIES, type SourceRequest } from '../project/config/config.js';
import { addTo, asMap, removeAt, setValue } from '../project/config/edit.js';
import { loadProject } from '../project/load.js';
import { hasConfig, nearestProject, projectInWorkingFolder } from '../project/locate.js';
import { identityOf, lockedIdentity } from '../project/lock/lock.js';
import type { SourceSkill } from '../sources/discover.js';
import { readSkillFiles } from '../sources/read-skills.js';
import { describeSnapshot, type Snapshot } from '../sources/snapshot.js';
import type { RunOptions } from '../sync/options.js';
import type { SyncPlan } from '../sync/plan/sync-plan.js';
import { runSync } from '../sync/sync.js';
import {
  openOrigin,
  originOf,
  parseSourceArgument,
  refuseCredentials,
  type SourceLookup,
  sourceLookupFor,
} from './source-argument.js';

export interface OfferedSkill {
  readonly name: string;
  readonly category: string;
  readonly description: string;
}

export interface AddOptions extends RunOptions {
  readonly skills?: readonly string[];
  readonly agents?: readonly string[];
  /** Asks which skills to take. The answer `undefined` means all of them, including those that the source adds later. */
  readonly pick?: (offered: readonly OfferedSkill[], label: string) => Promise<readonly string[] | undefined>;
}

/** The new text of the config, and the skills that it is meant to bring. */
interface Addition {
  readonly configText: string;
  readonly snapshot: Snapshot;
  readonly skills: readonly SourceSkill[];
}

function requireSkills(names: readonly string[], offered: readonly SourceSkill[], snapshot: Snapshot): SourceSkill[] {
  return names.flatMap((name) => {
    const found = offered.filter((skill) => matchesSkill(name, skill));
    if (found.length > 0) return found;
    const offeredNames = offered.map((skill) => skill.name);
    const hint = `${didYouMean(name, offeredNames)}On a terminal, leave out the name to pick from a list.`;
    throw new SkillsError('skill_not_found', `no skill "${name}" in ${describeSnapshot(snapshot)}`, hint);
  });
}

/** Makes a request that is in the config already take these skills too. Without names, it takes everything. */
function widenRequest(
  configText: string,
  request: SourceRequest,
  names: readonly string[] | undefined,
  skills: readonly SourceSkill[],
): string {
  let text = configText;
  for (const [index, pattern] of [...request.exclude.entries()].reverse()) {
    if (names && !pattern.text.includes('*') && skills.some((skill) => matchesSkill(pattern.text, skill)))
      text = removeAt(text, [...request.path, 'exclude', index]);
  }
  const { include } = request;
  const newNames = include ? (names ?? ['*']).filter((name) => !include.some((pattern) => pattern.text === name)) : [];
  return newNames.length > 0 ? addTo(text, [...request.path, 'include'], newNames) : text;
}

/** Adds `category`, `category/skill` or `skill` of the registry. The result is `undefined` if the target is none of those. */
async function addFromRegistry(
  target: string,
  lookup: SourceLookup,
  options: AddOptions,
): Promise<Addition | undefined> {
  const [, category, skill] = /^([a-z\d][\w-]*)(?:\/([\w*-]+))?$/i.exec(target) ?? [];
  if (!category) return undefined;
  const { config, configText, disk } = lookup.loaded;
  const categories = config.requests.filter(({ kind }) => kind === 'category');
  const request =
    categories.find(({ name }) => name === category) ?? categories.find(({ name }) => name === ALL_CATEGORIES);
  const snapshot = await openOrigin(request ?? config.registry, 'locked', lookup);
  const offered = snapshot.contents.skills;
  const members = offered.filter((member) => member.category === category);

  if (members.length === 0) {
    if (skill) return undefined;
    const named = offered.find(({ name }) => name === target);
    if (named) return addFromRegistry(`${named.category}/${named.name}`, lookup, options);
    if (disk.kind(target) === 'folder') return undefined;
    const known = offered.flatMap((member) => [member.category, member.name]);
    const hint = `${didYouMean(target, known)}\`skills list --available\` shows them all.`;
    throw new SkillsError(
      'category_not_found',
      `no category or skill "${target}" in ${describeSnapshot(snapshot)}`,
      hint,
    );
  }

  const asked = skill && skill !== '*' ? [skill] : options.skills;
  const skills = asked ? requireSkills(asked, members, snapshot) : members;
  const names = asked && skills.map(({ name }) => name);
  const isDisabled = config.disabled.includes(category);
  if (request && !isDisabled) {
    const patterns = names ?? (request.name === ALL_CATEGORIES ? [`${category}/*`] : undefined);
    return { configText: widenRequest(configText, request, patterns, skills), snapshot, skills };
  }
  const text = asMap(configText, ['skills']);
  const entry = names ? { include: names } : null;
  const edited = isDisabled
    ? setValue(text, ['skills', category], entry ?? {})
    : addTo(text, ['skills'], { [category]: entry });
  return { configText: edited, snapshot, skills };
}

async function askForSkills(
  snapshot: Snapshot,
  { access }: SourceLookup,
  { pick }: AddOptions,
): Promise<readonly string[] | undefined> {
  const { skills } = snapshot.contents;
  if (!pick || skills.length === 1) return undefined;
  const parsedSkills = await readSkillFiles(skills, access.blobs);
  const offered = skills.map((skill) => ({
    name: skill.name,
    category: skill.category,
    description: parsedSkills.get(skill)?.info.description ?? '',
  }));
  return pick(offered, snapshot.address.label);
}

function withRef(configText: string, request: SourceRequest, ref: string | undefined): string {
  if (ref === request.ref) return configText;
  if (request.ref) return setValue(configText, request.refPath, ref);
  return addTo(asMap(configText, request.path, 'from'), request.path, { ref });
}

async function addSource(target: string, lookup: SourceLookup, options: AddOptions): Promise<Addition> {
  const { config, configText } = lookup.loaded;
  const entry = await parseSourceArgument(target, lookup);
  const given = originOf(entry, lookup);
  refuseCredentials(given.address);
  const existing = config.requests.find(
    ({ kind, address, base }) => kind === 'source' && address.id === given.address.id && base === given.base,
  );
  const origin = existing && given.ref === undefined ? existing : given;
  const snapshot = await openOrigin(origin, 'locked', lookup);
  const offered = snapshot.contents.skills;
  if (offered.length === 0)
    throw new SkillsError(
      'skill_not_found',
      `there is no SKILL.md in ${describeSnapshot(snapshot)}`,
      'check the address.',
    );

  const names = options.skills ?? (await askForSkills(snapshot, lookup, options));
  const skills = names ? requireSkills(names, offered, snapshot) : offered;
  if (existing)
    return {
      configText: withRef(widenRequest(configText, existing, names, skills), existing, origin.ref),
      snapshot,
      skills,
    };
  const keys = Object.entries({ ...entry, include: names }).filter(([, value]) => value !== undefined);
  return { configText: addTo(configText, ['sources'], [Object.fromEntries(keys)]), snapshot, skills };
}

/** Refuses the whole change if not one of the skills that were asked for would be installed. */
function requireSomethingInstalled({ snapshot, skills }: Addition, plan: SyncPlan): void {
  const identities = new Set(skills.map(({ path }) => identityOf(snapshot.address.id, path)));
  const namesWithFiles = new Set(plan.files.filter(({ isWanted }) => isWanted).map(({ owner }) => owner?.name));
  const isInstalled = [...plan.lockAfter.skills].some(
    ([name, skill]) => identities.has(lockedIdentity(skill)) && namesWithFiles.has(name),
  );
  if (isInstalled) return;

  const problem = plan.notices.find(
    ({ level, name }) => level === 'error' && skills.some((skill) => skill.name === name),
  );
  const leftOutBecause = [...identities].map((identity) => plan.reasons.get(identity)).find(Boolean);
  const reason = problem ? `${problem.name}: ${problem.message}` : leftOutBecause;
  const hint =
    problem?.code === 'name_clash'
      ? 'add the source to .skillsrc by hand, with `rename: {old: new}`.'
      : (problem?.hint ?? (reason && 'name a skill to take it anyway, or set `detect: false`.'));
  const message = `nothing would be installed, so ${plan.project.config} is left as it was${reason ? `: ${reason}` : ''}`;
  throw new SkillsError('nothing_added', message, hint);
}

/** Adds a source, or skills of the registry, to the config and syncs. The config changes only along with the files. */
export async function add(target: string, options: AddOptions): Promise<SyncReport> {
  const project = nearestProject(options) ?? projectInWorkingFolder(options);
  const isNew = !hasConfig(project);
  if (options.agents && !isNew)
    throw new SkillsError('usage', '--agents is for a new config', `change \`agents\` in ${project.config} instead.`);
  const newConfig = `${options.agents ? addTo('', [], { agents: options.agents }) : ''}skills:\n`;
  const loaded = loadProject(project, { configText: isNew ? newConfig : undefined });
  const lookup = sourceLookupFor(loaded, options);
  const addition = (await addFromRegistry(target, lookup, options)) ?? (await addSource(target, lookup, options));

  const editConfig = (current: () => string): string => {
    if (hasConfig(project) && current() !== loaded.configText)
      throw new SkillsError('busy', `${project.config} changed in the meantime`, 'run the command again.');
    return isNew ? addition.configText.replace(/^skills:\n(?=sources)/m, '') : addition.configText;
  };
  const { report } = await runSync(project, { ...options, editConfig }, (plan) =>
    requireSomethingInstalled(addition, plan),
  );
  return report;
}
