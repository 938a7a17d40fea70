import { SkillsError } from '../base/errors.js';
import { isGlob } from '../base/glob-syntax.js';
import { didYouMean } from '../base/suggest.js';
import { scan } from '../installed/scan.js';
import type { SyncReport } from '../model/report.js';
import { ALL, type SourceRequest } from '../project/config/config.js';
import { addTo, asMap, removeAt, setValue } from '../project/config/edit.js';
import type { Project } from '../project/locate.js';
import type { RunOptions } from '../sync/options.js';
import { resolveOrigins } from '../sync/resolve/resolve.js';
import { matchesSkill, type Pick, select } from '../sync/select/candidates.js';
import { lockedNames, nameSkills } from '../sync/select/naming.js';
import { openSession, type Session } from '../sync/session.js';
import { runSync } from '../sync/sync.js';

function withoutChoice(text: string, choice: SourceRequest, { config }: Session): string {
  if (choice.kind === 'workflows') return setValue(text, choice.path, false);
  if (choice.kind === 'source') return removeAt(text, choice.path);
  const edited = removeAt(asMap(text, ['skills']), ['skills', choice.name]);
  return config.requests.some(({ name }) => name === ALL)
    ? addTo(edited, ['skills'], { [choice.name]: { enabled: false } })
    : edited;
}

/** Takes a skill out of one choice, in the way that leaves the config shortest. */
function withoutSkill(
  text: string,
  pick: Pick & { name: string },
  siblings: readonly Pick[],
  session: Session,
): string {
  const { choice, skill } = pick;
  if (siblings.length === 0 && choice.name !== ALL && (choice.include || choice.kind !== 'category'))
    return withoutChoice(text, choice, session);
  if (choice.kind === 'workflows')
    return setValue(
      text,
      choice.path,
      siblings.map((other) => other.skill.name),
    );
  const including = (choice.include ?? []).flatMap((pattern, index) =>
    matchesSkill(pattern.text, skill) || pattern.text === pick.name ? { pattern, index } : [],
  );
  if (including.length > 0 && including.every(({ pattern }) => !isGlob(pattern.text))) {
    return including.reduceRight((edited, { index }) => removeAt(edited, [...choice.path, 'include', index]), text);
  }
  if (choice.kind === 'source')
    return addTo(asMap(text, choice.path, 'from'), [...choice.path, 'exclude'], [skill.name]);
  return addTo(
    asMap(text, ['skills']),
    ['skills', choice.name, 'exclude'],
    [choice.name === ALL ? `${skill.category}/${skill.name}` : skill.name],
  );
}

/** One edit towards the removal of a skill, a category or a source, and the skills that it takes away. */
async function nextEdit(name: string, session: Session): Promise<{ text: string; skills: string[] } | undefined> {
  const { config, configText: text } = session;
  const snapshotOf = await resolveOrigins(session, config.requests, () => false);
  const locked = lockedNames(session.lock);
  const { picks } = select(config.requests, config.disabled, snapshotOf, locked);
  const { named } = nameSkills(picks, locked);
  const pick = named.find(
    (candidate) =>
      candidate.name === name || (name.includes('/') && !isGlob(name) && matchesSkill(name, candidate.skill)),
  );
  if (pick)
    return {
      text: withoutSkill(
        text,
        pick,
        picks.filter(({ choice, skill }) => choice === pick.choice && skill !== pick.skill),
        session,
      ),
      skills: [pick.name],
    };
  const choice = config.requests.find(
    (candidate) => candidate.name === name || (candidate.kind === 'source' && candidate.address.name === name),
  );
  if (choice)
    return {
      text: withoutChoice(text, choice, session),
      skills: named.filter((candidate) => candidate.choice === choice).map((candidate) => candidate.name),
    };
  const members = named
    .filter((candidate) => candidate.choice.name === ALL && candidate.category === name)
    .map((member) => member.name);
  return members.length > 0
    ? { text: addTo(asMap(text, ['skills']), ['skills'], { [name]: { enabled: false } }), skills: members }
    : undefined;
}

function notInConfig(name: string, session: Session): SkillsError {
  const own = scan(session, session.lock).catalog.skills.find((skill) => skill.name === name);
  if (own)
    return new SkillsError(
      'skill_not_found',
      `${name} does not come from ${session.project.config}`,
      `to remove it, delete ${own.folders.join(' and ')}.`,
    );
  const known = [...session.lock.skills.keys(), ...session.config.requests.map((choice) => choice.name)];
  return new SkillsError(
    'skill_not_found',
    `no skill, category or source "${name}" in ${session.project.config}`,
    `${didYouMean(name, known)}\`skills list\` shows what is installed.`,
  );
}

/** Takes skills, categories or sources out of the config, and syncs. */
export async function remove(project: Project, names: readonly string[], options: RunOptions): Promise<SyncReport> {
  const first = openSession(project, options);
  let session = first;
  const removing: string[] = [];
  for (const name of names) {
    let step = await nextEdit(name, session);
    if (!step) throw notInConfig(name, session);
    // Several categories may each include the skill, and a later source may have one of the same name.
    for (let rounds = first.config.requests.length; step && rounds > 0; rounds--) {
      const { text, skills }: { text: string; skills: string[] } = step;
      removing.push(...skills);
      session = openSession(project, options, () => (/^[^#\s]/m.test(text) ? text : `${text}skills: []\n`));
      const next: typeof step | undefined = await nextEdit(name, session);
      step = next?.skills.join() === skills.join() ? next : undefined;
    }
  }
  const edit = (current: () => string): string => {
    if (current() !== first.configText)
      throw new SkillsError('busy', `${project.config} changed in the meantime`, 'run the command again.');
    return session.configText;
  };
  return (await runSync(project, { ...options, removing }, { edit })).report;
}
