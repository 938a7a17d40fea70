import { detectAgents } from '../../agents/layout.js';
import { AGENTS, inTableOrder, SHARED_FOLDER } from '../../agents/table.js';
import { unique } from '../../base/collections.js';
import { type Notice, SkillsError, warning, withoutRepeats } from '../../base/errors.js';
import { countOf, firstFew } from '../../base/text.js';
import type { SyncReport } from '../../model/report.js';
import { knownAgent } from '../../project/config/config.js';
import { addTo } from '../../project/config/edit.js';
import { detectStacks } from '../../project/detect/stacks.js';
import { surveyProject } from '../../project/detect/survey.js';
import { hasConfig, type Project, projectHere } from '../../project/locate.js';
import { PACKAGE, packageUse } from '../../project/package-use.js';
import { listRefs } from '../../sources/open.js';
import { metadataEntries, readMetadata } from '../../sources/read-metadata.js';
import { releasesOf } from '../../sources/releases.js';
import type { RunOptions } from '../../sync/options.js';
import { resolveOne } from '../../sync/resolve/resolve.js';
import { openSession, type Session } from '../../sync/session.js';
import { runSync } from '../../sync/sync.js';
import { readPasted, refuseCredentials } from '../source-argument.js';
import { FOREIGN_LOCK, type ImportedSource, importSources, readForeignLock } from './import-lock.js';

/** Something to choose, with the evidence for it if it is proposed. */
export interface Proposal {
  readonly name: string;
  readonly evidence: string | undefined;
  readonly ref?: string;
}

/** Only a terminal can ask. Without one, whatever is proposed is accepted. */
export interface Asker {
  pick(question: string, proposals: readonly Proposal[]): Promise<readonly string[]>;
  confirm(question: string): Promise<boolean>;
}

export interface InitOptions extends RunOptions {
  readonly agents?: readonly string[];
  readonly registry?: string;
  readonly ask?: Asker;
}

export interface Initialized extends SyncReport {
  readonly config: string;
  readonly categories: readonly Proposal[];
}

const BUDGET = 2000;

async function proposeCategories(session: Session): Promise<Proposal[]> {
  const { registry } = session.config;
  const snapshot = await resolveOne(session, registry, 'newest');
  await session.blobs.load(metadataEntries([snapshot]));
  const { releases } = readMetadata(snapshot, session);
  const refs = session.network.offline ? undefined : await listRefs(registry.address, session.disk, session.network);
  const project = await surveyProject(session.disk, session.network);
  const stacks = detectStacks(project);
  // The sync will say again whatever the registry gave cause for.
  session.notices.splice(0, Infinity, ...project.notices);
  return unique(snapshot.contents.skills.map((skill) => skill.category))
    .sort()
    .map((name) => {
      const manifests = stacks.find((stack) => stack.names.includes(name))?.evidence;
      const { tagPrefix = `${name}-v`, version } = releases.get(name) ?? {};
      const ref =
        refs && (refs.tags.has(tagPrefix + version) ? tagPrefix + version : releasesOf(tagPrefix, refs)[0]?.tag);
      return { name, evidence: name === 'common' ? 'any project' : manifests && firstFew(manifests, 2), ref };
    });
}

function proposeAgents(session: Session, importing: boolean): Proposal[] {
  const signs = new Map(detectAgents(session.disk, false).map(({ agent, sign }) => [agent, sign]));
  // The other installer keeps its real copies in the shared folder, and links to them from the rest.
  const needsShared =
    importing &&
    session.disk.kind(SHARED_FOLDER) === 'folder' &&
    ![...signs.keys()].some((agent) => agent.folder === SHARED_FOLDER);
  return AGENTS.map((agent) => ({
    name: agent.id,
    evidence: needsShared && agent.id === 'universal' ? SHARED_FOLDER : signs.get(agent),
  }));
}

function configText(
  head: string,
  agents: readonly string[],
  categories: readonly Proposal[],
  sources: readonly ImportedSource[],
  hasPackage: boolean,
): string {
  const entries = categories.flatMap(({ name, evidence, ref }) => [
    `  ${name}:${evidence ? ` # ${evidence.replace(/\s/g, ' ')}` : ''}`,
    ...(ref ? [`    ref: ${JSON.stringify(ref).replace(/^"([a-z][\w./-]*)"$/i, '$1')}`] : []),
  ]);
  const text = [
    ...(hasPackage ? [`# yaml-language-server: $schema=./node_modules/${PACKAGE}/skillsrc.schema.json`] : []),
    '# The skills that coding agents get here. `skills sync` installs them; `skills update` moves to newer ones.',
    `${head}agents: [${agents.join(', ')}]`,
    '',
    '# Categories of the registry. Each takes ref, include and exclude; `skills list --available` shows the rest.',
    'skills:',
    ...entries,
    '',
    '# Agents list skills worth this many tokens at start-up, and reach the others through AGENTS.md.',
    'context:',
    `  budget: ${BUDGET}`,
    '',
  ].join('\n');
  return sources.length > 0
    ? addTo(`${text}\n# From ${FOREIGN_LOCK}.\nsources:\n`, ['sources'], JSON.parse(JSON.stringify(sources)))
    : text;
}

function installHint(session: Session): Notice[] {
  const use = packageUse(session.disk);
  const message =
    use === 'lacks'
      ? `To give teammates and CI this tool, add it to the project: npm install --save-dev <Git URL or tarball of ${PACKAGE}>`
      : `Teammates and CI need \`${PACKAGE}\` on their PATH: npm install --global <tarball of ${PACKAGE}>`;
  return use === 'depends' ? [] : [{ level: 'info', code: 'package_missing', message }];
}

function refuseExisting(project: Project): void {
  if (hasConfig(project))
    throw new SkillsError(
      'config_exists',
      `${project.config} exists already, and is left as it is`,
      'edit it or use `skills add`, then run `skills sync`.',
    );
}

/** Proposes a config from what the project shows, and writes it along with its first sync. */
export async function init(options: InitOptions): Promise<Initialized> {
  const project = projectHere(options);
  refuseExisting(project);
  const given =
    options.agents && inTableOrder(options.agents.map((name) => knownAgent(name, '--agents'))).map((agent) => agent.id);
  const registry =
    options.registry &&
    (await readPasted(
      options.registry,
      openSession(project, options, () => 'skills: []'),
    ));
  if (registry && (registry.ref || registry.path))
    throw new SkillsError(
      'usage',
      '--registry takes a repository, without a ref or a path',
      'each category gets its own `ref` in .skillsrc.',
    );
  const head = registry ? addTo('', [], { registry: registry.from }) : '';
  const session = openSession(project, options, () => `${head}skills: []`);
  refuseCredentials(session.config.registry.address);
  const offered = await proposeCategories(session);
  const foreign = readForeignLock(session);

  const choose = async (question: string, proposals: readonly Proposal[]): Promise<Proposal[]> => {
    const names = await options.ask?.pick(question, proposals);
    return proposals.filter(({ name, evidence }) => names?.includes(name) ?? evidence !== undefined);
  };
  const agents =
    given ??
    (await choose('Which agents do you use?', proposeAgents(session, foreign.length > 0))).map(({ name }) => name);
  const categories = await choose(`Which categories of ${session.config.registry.address.label}?`, offered);
  const importing =
    foreign.length > 0 &&
    ((await options.ask?.confirm(`Import the ${countOf(foreign.length, 'skill')} in ${FOREIGN_LOCK}?`)) ?? true);
  const text = configText(
    head,
    agents,
    categories,
    importing ? await importSources(foreign, session) : [],
    packageUse(session.disk) !== 'no-manifest',
  );

  const edit = (): string => {
    refuseExisting(project);
    return text;
  };
  const { report } = await runSync(project, options, { edit });
  const nothing =
    report.skills > 0
      ? []
      : [
          warning(
            'nothing_chosen',
            'no category fits this project, so no skill is installed',
            '`skills list --available` shows them, and `skills add <category>` adds one.',
          ),
        ];
  return {
    ...report,
    notices: withoutRepeats([...session.notices, ...report.notices, ...nothing, ...installHint(session)]),
    config: text,
    categories,
  };
}
