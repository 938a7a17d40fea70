import { join } from 'node:path';
import { detectAgents } from '../../agents/layout.js';
import { AGENTS, inTableOrder, SHARED_FOLDER } from '../../agents/table.js';
import { unique } from '../../base/collections.js';
import { Disk } from '../../base/disk.js';
import { type Notice, SkillsError, warning, withoutRepeats } from '../../base/errors.js';
import { builtInRegistryFolder } from '../../base/package.js';
import { portablePath } from '../../base/paths.js';
import { countOf, firstFew } from '../../base/text.js';
import type { SyncReport } from '../../model/report.js';
import { requireAgent } from '../../project/config/config.js';
import { addTo } from '../../project/config/edit.js';
import { detectStacks } from '../../project/detect/stacks.js';
import { surveyProject } from '../../project/detect/survey.js';
import { findDependency, PACKAGE_NAME, packageFolders } from '../../project/launcher.js';
import { EMPTY_CONFIG, loadProject } from '../../project/load.js';
import { hasConfig, type Project, projectInWorkingFolder } from '../../project/locate.js';
import type { RunOptions } from '../../sync/options.js';
import { runSync } from '../../sync/sync.js';
import { newestReleases } from '../shared/newest-releases.js';
import { suggestPackages } from '../shared/package-suggestions.js';
import { originOf, parseSourceArgument, refuseCredentials, savedKeysOf } from '../shared/source-argument.js';
import { openOrigin, type SourceLookup, sourceLookupFor } from '../shared/source-lookup.js';
import { formatConfig, formatConfigWithPresets, type Proposal } from './config-text.js';
import { FOREIGN_LOCK, importSources, readForeignLock } from './import-lock.js';
import { uncoveredStackNotices } from './uncovered-stacks.js';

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
  const registry = { label: config.registry.address.label, categories };
  const builtInCategories = new Disk(builtInRegistryFolder()).list('skills').map(({ name }) => name);
  return { proposals, notices: [...survey.notices, ...uncoveredStackNotices(stacks, registry, builtInCategories)] };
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

function installHint(disk: Disk): Notice[] {
  if (findDependency(disk)) return [];
  const message =
    disk.kind('package.json') === 'file'
      ? `To give teammates and CI this tool, add it to the project: npm install --save-dev <Git URL or tarball of ${PACKAGE_NAME}>`
      : `Teammates and CI need \`${PACKAGE_NAME}\` on their PATH: npm install --global <tarball of ${PACKAGE_NAME}>`;
  return [{ level: 'info', code: 'package_missing', message }];
}

/** Where editors find the config's schema. A workspace may keep the package above the project, and Plug'n'Play hides it. */
function schemaPathFor(disk: Disk): string | undefined {
  const schema = `node_modules/${PACKAGE_NAME}/skillsrc.schema.json`;
  const holder = packageFolders(disk).find((folder) => disk.kind(join(folder, schema)) === 'file');
  if (holder) return `${portablePath(disk.root, holder) || '.'}/${schema}`;
  return disk.kind('package.json') === 'file' && !findDependency(disk) ? `./${schema}` : undefined;
}

function refuseExisting(project: Project, options: InitOptions): void {
  if (hasConfig(project))
    throw new SkillsError(
      'config_exists',
      `${project.config} exists already, and is left as it is`,
      `${options.extends ? 'write the preset under `extends` in it' : 'edit it or use `skills add`'}, then run \`skills sync\`.`,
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
    refuseExisting(project, options);
    return text;
  };
  return (await runSync(project, { ...options, editConfig, marksIndexes: true })).report;
}

/** Proposes a config from what the project shows, and writes it along with its first sync. */
export async function init(options: InitOptions): Promise<Initialized> {
  const { ask } = options;
  const project = projectInWorkingFolder(options);
  refuseExisting(project, options);
  const givenAgents = options.agents && inTableOrder(options.agents.map((name) => requireAgent(name, '--agents')));
  const registryLine = await registryLineFor(project, options);
  const choose = async (question: string, proposals: readonly Proposal[], isRequired: boolean): Promise<Proposal[]> => {
    const names = await ask?.pick(question, proposals, isRequired);
    return proposals.filter(({ name, evidence }) => names?.includes(name) ?? evidence !== undefined);
  };
  const chooseAgents = async (disk: Disk, isImporting = false): Promise<string[]> =>
    givenAgents?.map(({ id }) => id) ??
    (await choose('Which agents do you use?', proposeAgents(disk, isImporting), true)).map(({ name }) => name);

  const lookup = sourceLookupFor(loadProject(project, { configText: registryLine + EMPTY_CONFIG }), options);
  const { disk, config } = lookup.loaded;
  if (options.extends) {
    const agents = { areGiven: givenAgents !== undefined, choose: () => chooseAgents(disk) };
    const text = await formatConfigWithPresets(options.extends, registryLine, agents, lookup);
    const report = await writeAndSync(project, text, options);
    return { ...report, notices: [...report.notices, ...installHint(disk)], config: text, categories: [] };
  }
  const proposed = await proposeCategories(lookup);
  const foreign = readForeignLock(disk);
  const canImport = foreign.skills.length > 0;

  const agents = await chooseAgents(disk, canImport);
  const categories = await choose(`Which categories of ${config.registry.address.label}?`, proposed.proposals, false);
  const importQuestion = `Import the ${countOf(foreign.skills.length, 'skill')} in ${FOREIGN_LOCK}?`;
  const isImporting = canImport && ((await ask?.confirm(importQuestion)) ?? true);
  const imported = await importSources(isImporting ? foreign.skills : [], lookup);
  const text = formatConfig(registryLine, agents, categories, imported.sources, schemaPathFor(disk));

  const report = await writeAndSync(project, text, options);
  const notices = [
    ...[proposed, foreign, imported, report].flatMap((result) => result.notices),
    ...(report.skills === 0 ? [NOTHING_CHOSEN] : []),
    ...(await suggestPackages(loadProject(project, { configText: text }))),
    ...installHint(disk),
  ];
  return { ...report, notices: withoutRepeats(notices), config: text, categories };
}
