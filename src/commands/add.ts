import { SkillsError } from '../base/errors.js';
import { didYouMean } from '../base/suggest.js';
import type { SyncReport } from '../model/report.js';
import { ALL, type SourceRequest } from '../project/config/config.js';
import { addTo, asMap, removeAt, setValue } from '../project/config/edit.js';
import { hasConfig, nearestProject, projectHere } from '../project/locate.js';
import { identityOf } from '../project/lock/lock.js';
import type { SourceSkill } from '../sources/discover.js';
import type { RunOptions } from '../sync/options.js';
import type { Plan } from '../sync/plan.js';
import { describeSnapshot, resolveOne, type Snapshot } from '../sync/resolve/resolve.js';
import { matchesSkill } from '../sync/select/candidates.js';
import { openSession, type Session } from '../sync/session.js';
import { runSync } from '../sync/sync.js';
import { readManifests } from './list-available.js';
import { originOf, readPasted, refuseCredentials } from './source-argument.js';

export interface Offered {
  readonly name: string;
  readonly category: string;
  readonly description: string;
}

export interface AddOptions extends RunOptions {
  readonly skills?: readonly string[];
  readonly agents?: readonly string[];
  /** Asks which skills to take. `undefined` is all of them, now and later. */
  readonly pick?: (offered: readonly Offered[], label: string) => Promise<readonly string[] | undefined>;
}

interface Addition {
  readonly text: string;
  readonly snapshot: Snapshot;
  readonly skills: readonly SourceSkill[];
}

function requireSkills(names: readonly string[], among: readonly SourceSkill[], snapshot: Snapshot): SourceSkill[] {
  return names.flatMap((name) => {
    const found = among.filter((skill) => matchesSkill(name, skill));
    if (found.length > 0) return found;
    const hint = `${didYouMean(
      name,
      among.map((skill) => skill.name),
    )}On a terminal, leave out the name to pick from a list.`;
    throw new SkillsError('skill_not_found', `no skill "${name}" in ${describeSnapshot(snapshot)}`, hint);
  });
}

/** Makes a choice that is already in the config take these skills too. Without names, it takes everything. */
function widen(
  text: string,
  choice: SourceRequest,
  names: readonly string[] | undefined,
  skills: readonly SourceSkill[],
): string {
  let edited = text;
  for (const [index, pattern] of [...choice.exclude.entries()].reverse()) {
    if (names && !pattern.text.includes('*') && skills.some((skill) => matchesSkill(pattern.text, skill)))
      edited = removeAt(edited, [...choice.path, 'exclude', index]);
  }
  if (!choice.include) return edited;
  const fresh = (names ?? ['*']).filter((name) => !choice.include?.some((pattern) => pattern.text === name));
  return fresh.length > 0 ? addTo(edited, [...choice.path, 'include'], fresh) : edited;
}

async function fromRegistry(target: string, session: Session, options: AddOptions): Promise<Addition | undefined> {
  const [, category, skill] = /^([a-z\d][\w-]*)(?:\/([\w*-]+))?$/i.exec(target) ?? [];
  if (!category) return undefined;
  const { config, configText } = session;
  const categories = config.requests.filter((choice) => choice.kind === 'category');
  const choice = categories.find(({ name }) => name === category) ?? categories.find(({ name }) => name === ALL);
  const origin = choice ?? config.registry;
  const snapshot = await resolveOne(session, origin, 'locked');
  const members = snapshot.contents.skills.filter((member) => member.category === category);
  if (members.length === 0 && skill) return undefined;
  if (members.length === 0) {
    const named = snapshot.contents.skills.find(({ name }) => name === category);
    if (named) return fromRegistry(`${named.category}/${named.name}`, session, options);
    if (session.disk.kind(target) === 'folder') return undefined;
    const known = snapshot.contents.skills.flatMap((offered) => [offered.category, offered.name]);
    throw new SkillsError(
      'category_not_found',
      `no category or skill "${category}" in ${describeSnapshot(snapshot)}`,
      `${didYouMean(category, known)}\`skills list --available\` shows them all.`,
    );
  }
  const asked = skill && skill !== '*' ? [skill] : options.skills;
  const skills = asked ? requireSkills(asked, members, snapshot) : members;
  const names = asked && skills.map(({ name }) => name);
  if (choice && !config.disabled.includes(category))
    return {
      text: widen(configText, choice, names ?? (choice.name === ALL ? [`${category}/*`] : undefined), skills),
      snapshot,
      skills,
    };
  const text = asMap(configText, ['skills']);
  const entry = names ? { include: names } : null;
  return {
    text: config.disabled.includes(category)
      ? setValue(text, ['skills', category], entry ?? {})
      : addTo(text, ['skills'], { [category]: entry }),
    snapshot,
    skills,
  };
}

async function fromSource(target: string, session: Session, options: AddOptions): Promise<Addition> {
  const entry = await readPasted(target, session);
  const origin = originOf(entry, session);
  refuseCredentials(origin.address);
  const existing = session.config.requests.find(
    ({ kind, address, base }) => kind === 'source' && address.id === origin.address.id && base === origin.base,
  );
  const at = existing && origin.ref === undefined ? existing : origin;
  const snapshot = await resolveOne(session, at, 'locked');
  const offered = snapshot.contents.skills;
  if (offered.length === 0)
    throw new SkillsError(
      'skill_not_found',
      `there is no SKILL.md in ${describeSnapshot(snapshot)}`,
      'check the address.',
    );
  let names = options.skills;
  if (!names && options.pick && offered.length > 1) {
    const manifests = await readManifests(offered, session);
    names = await options.pick(
      offered.map((skill) => ({
        name: skill.name,
        category: skill.category,
        description: manifests.get(skill)?.info.description ?? '',
      })),
      origin.address.label,
    );
  }
  const skills = names ? requireSkills(names, offered, snapshot) : offered;
  if (!existing)
    return {
      text: addTo(session.configText, ['sources'], [JSON.parse(JSON.stringify({ ...entry, include: names }))]),
      snapshot,
      skills,
    };
  const text = widen(session.configText, existing, names, skills);
  if (at.ref === existing.ref) return { text, snapshot, skills };
  return {
    text: existing.ref
      ? setValue(text, existing.refPath, at.ref)
      : addTo(asMap(text, existing.path, 'from'), existing.path, { ref: at.ref }),
    snapshot,
    skills,
  };
}

/** Refuses the whole change if not one of the skills asked for would be installed. */
function requireArrival({ snapshot, skills }: Addition, { desired, session, chosen }: Plan): void {
  const paths = new Set(skills.map((skill) => skill.path));
  const asked = desired.placed.filter(
    (placed) => placed.snapshot.origin.address.id === snapshot.origin.address.id && paths.has(placed.skill.path),
  );
  if (asked.some(({ name, folders }) => folders.length === 0 || desired.skills.get(name)?.folders.length)) return;
  const problem = session.notices.find(
    ({ level, name }) => level === 'error' && skills.some((skill) => skill.name === name),
  );
  const reason = problem
    ? `${problem.name}: ${problem.message}`
    : skills.map(({ path }) => chosen.reasons.get(identityOf(snapshot.origin.address.id, path))).find(Boolean);
  const hint =
    problem?.code === 'name_clash'
      ? 'add the source to .skillsrc by hand, with `rename: {old: new}`.'
      : (problem?.hint ?? (reason && 'name a skill to take it anyway, or set `detect: false`.'));
  throw new SkillsError(
    'nothing_added',
    `nothing would be installed, so ${session.project.config} is left as it was${reason ? `: ${reason}` : ''}`,
    hint,
  );
}

/** Adds a source, or skills of the registry, to the config and syncs. The config changes only along with the files. */
export async function add(target: string, options: AddOptions): Promise<SyncReport> {
  const project = nearestProject(options) ?? projectHere(options);
  const isNew = !hasConfig(project);
  if (options.agents && !isNew)
    throw new SkillsError('usage', '--agents is for a new config', `change \`agents\` in ${project.config} instead.`);
  const start = `${options.agents ? addTo('', [], { agents: options.agents }) : ''}skills:\n`;
  const session = openSession(project, options, isNew ? () => start : undefined);
  const addition = (await fromRegistry(target, session, options)) ?? (await fromSource(target, session, options));
  const edit = (current: () => string): string => {
    if (hasConfig(project) && current() !== session.configText)
      throw new SkillsError('busy', `${project.config} changed in the meantime`, 'run the command again.');
    return isNew ? addition.text.replace(/^skills:\n(?=sources)/m, '') : addition.text;
  };
  return (await runSync(project, options, { edit, approve: (plan) => requireArrival(addition, plan) })).report;
}
