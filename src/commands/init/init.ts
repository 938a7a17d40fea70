import { detectAgents } from '../../agents/layout.js';
import { AGENTS, inTableOrder, SHARED_FOLDER } from '../../agents/table.js';
import { unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { type Notice, SkillsError, warning, withoutRepeats } from '../../base/errors.js';
import { countOf, firstFew } from '../../base/text.js';
import type { SyncReport } from '../../model/report.js';
import { requireAgent } from '../../project/config/config.js';
import { addTo } from '../../project/config/edit.js';
import { readWrittenAddress } from '../../project/config/written-address.js';
import { detectStacks } from '../../project/detect/stacks.js';
import { surveyProject } from '../../project/detect/survey.js';
import { EMPTY_CONFIG, loadProject } from '../../project/load.js';
import { hasConfig, type Project, projectInWorkingFolder } from '../../project/locate.js';
import { PACKAGE_NAME, packageUse } from '../../project/package-use.js';
import { configLayers } from '../../project/presets/inherit.js';
import { parseAddress } from '../../sources/address.js';
import { withoutPersonalName } from '../../sources/address-forms.js';
import type { RunOptions } from '../../sync/options.js';
import { loadWithPresets } from '../../sync/resolve/presets.js';
import { runSync } from '../../sync/sync.js';
import { newestReleases } from '../newest-releases.js';
import { suggestPackages } from '../package-suggestions.js';
import {
  openOrigin,
  originOf,
  parseSourceArgument,
  refuseCredentials,
  type SourceLookup,
  savedKeysOf,
  sourceLookupFor,
} from '../source-argument.js';
import { FOREIGN_LOCK, type ImportedSource, importSources, readForeignLock } from './import-lock.js';

/** Something to choose, with the evidence for it if it is proposed. */
export interface Proposal {
  readonly name: string;
  readonly evidence: string | undefined;
  readonly ref?: string;
}

/** Asks the user on a terminal. Without one, whatever is proposed is accepted. */
export interface Asker {
  pick(question: string, proposals: readonly Proposal[], isRequired: boolean): Promise<readonly string[]>;
  confirm(question: string): Promise<boolean>;
}

export interface InitOptions extends RunOptions {
  readonly agents?: readonly string[];
  readonly registry?: string;
  /** The presets to inherit from. With them, no category is proposed. */
  readonly extends?: readonly string[];
  readonly ask?: Asker;
}

export interface Initialized extends SyncReport {
  readonly config: string;
  readonly categories: readonly Proposal[];
}

const DEFAULT_BUDGET = 2000;
const MIRROR_LINES = [
  '# An edit to any copy of a skill, and a skill that you write yourself, reach every agent.',
  'mirror: true',
];

async function proposeCategories(lookup: SourceLookup): Promise<{ proposals: Proposal[]; notices: readonly Notice[] }> {
  const { disk, config } = lookup.loaded;
  const { network } = lookup.access;
  const snapshot = await openOrigin(config.registry, 'newest', lookup);
  const releaseOf = await newestReleases(snapshot, lookup);
  const survey = await surveyProject(disk, network);
  const stacks = detectStacks(survey);
  const categories = unique(snapshot.contents.skills.map((skill) => skill.category)).sort();
  const proposals = categories.map((name) => {
    const manifests = stacks.find((stack) => stack.names.includes(name))?.evidence;
    const ref = releaseOf(name);
    return { name, evidence: name === 'common' ? 'any project' : manifests && firstFew(manifests, 2), ref };
  });
  return { proposals, notices: survey.notices };
}

function proposeAgents(disk: Disk, isImporting: boolean): Proposal[] {
  const signs = new Map(detectAgents(disk, false).map(({ agent, sign }) => [agent, sign]));
  // The other installer keeps its real copies in the shared folder, and links to them from the rest.
  const needsShared =
    isImporting &&
    disk.kind(SHARED_FOLDER) === 'folder' &&
    ![...signs.keys()].some((agent) => agent.folder === SHARED_FOLDER);
  return AGENTS.map((agent) => ({
    name: agent.id,
    evidence: needsShared && agent.id === 'universal' ? SHARED_FOLDER : signs.get(agent),
  }));
}

function formatConfig(
  registryLine: string,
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
    ...(hasPackage ? [`# yaml-language-server: $schema=./node_modules/${PACKAGE_NAME}/skillsrc.schema.json`] : []),
    '# The skills that coding agents get here. `skills sync` installs them; `skills update` moves to newer ones.',
    `${registryLine}agents: [${agents.join(', ')}]`,
    '',
    ...MIRROR_LINES,
    '',
    '# Categories of the registry. Each takes ref, include and exclude; `skills list --available` shows the rest.',
    'skills:',
    ...entries,
    '',
    '# Agents list skills worth this many tokens at start-up, and reach the others through AGENTS.md.',
    'context:',
    `  budget: ${DEFAULT_BUDGET}`,
    '',
  ].join('\n');
  return sources.length > 0
    ? addTo(`${text}\n# From ${FOREIGN_LOCK}.\nsources:\n`, ['sources'], JSON.parse(JSON.stringify(sources)))
    : text;
}

/** A preset as the config holds it. A local path is typed from the working folder, which for `init` is the project's. */
function presetEntryFor(written: string, lookup: SourceLookup): string {
  const { from } = readWrittenAddress(written, lookup.cwd, '--extends');
  refuseCredentials(parseAddress(from, lookup.cwd, '--extends'));
  return withoutPersonalName(written.trim());
}

function installHint(disk: Disk): Notice[] {
  const use = packageUse(disk);
  const message =
    use === 'lacks'
      ? `To give teammates and CI this tool, add it to the project: npm install --save-dev <Git URL or tarball of ${PACKAGE_NAME}>`
      : `Teammates and CI need \`${PACKAGE_NAME}\` on their PATH: npm install --global <tarball of ${PACKAGE_NAME}>`;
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

/** The line of the config that names the registry, which is empty for the built-in one. */
async function registryLineFor(project: Project, options: InitOptions): Promise<string> {
  if (!options.registry) return '';
  const lookup = sourceLookupFor(loadProject(project, { configText: EMPTY_CONFIG }), options);
  const entry = await parseSourceArgument(options.registry, lookup, { findsSkill: false });
  if (entry.ref || entry.path) {
    const hint = 'each category gets its own `ref` in .skillsrc.';
    throw new SkillsError('usage', '--registry takes a repository, without a ref or a path', hint);
  }
  refuseCredentials(originOf(entry, lookup).address);
  return addTo('', [], { registry: savedKeysOf(entry).from });
}

const NOTHING_CHOSEN = warning(
  'nothing_chosen',
  'no category fits this project, so no skill is installed',
  '`skills list --available` shows them, and `skills add <category>` adds one.',
);

async function writeAndSync(project: Project, text: string, options: InitOptions): Promise<SyncReport> {
  const editConfig = (): string => {
    refuseExisting(project);
    return text;
  };
  return (await runSync(project, { ...options, editConfig, marksIndexes: true })).report;
}

/** Writes a config that leaves to its presets all that they decide. */
async function initFromPresets(
  project: Project,
  presets: readonly string[],
  registryLine: string,
  chooseAgents: (disk: Disk) => Promise<string[]>,
  options: InitOptions,
): Promise<Initialized> {
  const lookup = sourceLookupFor(loadProject(project, { configText: EMPTY_CONFIG }), options);
  const entries = presets.map((preset) => presetEntryFor(preset, lookup));
  const head = `# This project gets the skills of these presets. \`skills add\` adds its own, and \`skills update\` moves to newer ones.\n${addTo('', [], { extends: entries })}${registryLine}`;
  const { loaded } = await loadWithPresets(project, lookup.access, { configText: head });
  const isInherited = (key: 'agents' | 'mirror'): boolean =>
    configLayers(project, head, loaded.presets).layers.some(({ file }) => (file.raw[key] ?? undefined) !== undefined);
  const agents =
    options.agents || !isInherited('agents') ? [`agents: [${(await chooseAgents(loaded.disk)).join(', ')}]`] : [];
  const text =
    head + [...agents, ...(isInherited('mirror') ? [] : ['', ...MIRROR_LINES])].map((line) => `${line}\n`).join('');
  const report = await writeAndSync(project, text, options);
  return { ...report, notices: [...report.notices, ...installHint(loaded.disk)], config: text, categories: [] };
}

/** Proposes a config from what the project shows, and writes it along with its first sync. */
export async function init(options: InitOptions): Promise<Initialized> {
  const { ask } = options;
  const project = projectInWorkingFolder(options);
  refuseExisting(project);
  const givenAgents = options.agents && inTableOrder(options.agents.map((name) => requireAgent(name, '--agents')));
  const registryLine = await registryLineFor(project, options);
  const choose = async (question: string, proposals: readonly Proposal[], isRequired: boolean): Promise<Proposal[]> => {
    const names = await ask?.pick(question, proposals, isRequired);
    return proposals.filter(({ name, evidence }) => names?.includes(name) ?? evidence !== undefined);
  };
  const chooseAgents = async (disk: Disk, isImporting = false): Promise<string[]> =>
    givenAgents?.map(({ id }) => id) ??
    (await choose('Which agents do you use?', proposeAgents(disk, isImporting), true)).map(({ name }) => name);
  if (options.extends) return initFromPresets(project, options.extends, registryLine, chooseAgents, options);

  const lookup = sourceLookupFor(loadProject(project, { configText: registryLine + EMPTY_CONFIG }), options);
  const { disk, config } = lookup.loaded;
  const proposed = await proposeCategories(lookup);
  const foreign = readForeignLock(disk);
  const canImport = foreign.skills.length > 0;

  const agents = await chooseAgents(disk, canImport);
  const categories = await choose(`Which categories of ${config.registry.address.label}?`, proposed.proposals, false);
  const importQuestion = `Import the ${countOf(foreign.skills.length, 'skill')} in ${FOREIGN_LOCK}?`;
  const isImporting = canImport && ((await ask?.confirm(importQuestion)) ?? true);
  const imported = await importSources(isImporting ? foreign.skills : [], lookup);
  const text = formatConfig(registryLine, agents, categories, imported.sources, packageUse(disk) !== 'no-manifest');

  const report = await writeAndSync(project, text, options);
  const notices = [
    ...[proposed, foreign, imported, report].flatMap((result) => result.notices),
    ...(report.skills === 0 ? [NOTHING_CHOSEN] : []),
    ...(await suggestPackages(loadProject(project, { configText: text }))),
    ...installHint(disk),
  ];
  return { ...report, notices: withoutRepeats(notices), config: text, categories };
}
