import { AGENTS } from '../../agents/table.js';
import { unique } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { type Notice, warning } from '../../base/errors.js';
import { pathProblem } from '../../base/paths.js';
import { estimateTokens, firstFew } from '../../base/text.js';
import type { Catalog } from '../../indexes/catalog.js';
import { MARKDOWN_MARKERS } from '../../indexes/managed-block.js';
import { buildRouter, hasEarlierRouter, ROUTER_FILE } from '../../indexes/router.js';
import type { Records } from '../../installed/records.js';
import type { SyncReport } from '../../model/report.js';
import type { FileChange } from '../../model/transaction.js';
import type { LoadedProject } from '../../project/load.js';
import type { Lock } from '../../project/lock/lock.js';
import { type Block, bridgeBlock, commentBlock, planBlocks } from './blocks.js';
import { findProtection, ignoreFileBlocks, planExclusionLists } from './formatters/formatters.js';
import { ignoreRuleFor } from './formatters/protected-paths.js';
import { guarded } from './formatters/table.js';
import { buildIndexFiles, type IndexFile } from './index-files.js';
import { findExistingIndexes, type GeneratedFiles, type IndexesInput, planIndexes } from './indexes.js';
import { registrationFile } from './registrations.js';
import type { SettingsOptions, SettingsPlan, UpgradeMode } from './settings.js';

/** What the generated files describe. */
export interface ToGenerate {
  readonly catalog: Catalog;
  /** The skills that the router describes, if they are not quite those of the indexes. */
  readonly routerCatalog?: Catalog;
  readonly lock: Pick<Lock, 'sources' | 'categories' | 'files'>;
  /** The hook and MCP entries that the agents' settings should hold. */
  readonly registrations: readonly string[];
  readonly upgradeMode?: UpgradeMode;
  /** Whether to mark the indexes as generated in `.gitattributes`. */
  readonly marksIndexes?: boolean;
  isOverridden(path: string): boolean;
}

export interface Generated extends GeneratedFiles {
  /** The changes that must be made before any installed file is written. */
  readonly firstChanges?: readonly FileChange[];
  readonly router: SyncReport['router'];
  /** The hook and MCP entries that exist afterwards, including any that could not be removed. */
  readonly registered: readonly string[];
}

const MAX_NAMED_FILES = 10;

type GenerateInput = IndexesInput & Pick<LoadedProject, 'project' | 'gitIgnores'> & { readonly records: Records };

/** The router and the chosen agents' bridges, and the removal of the bridges of agents that were chosen before. */
function routerBlocks(
  router: string | undefined,
  guard: (text: string) => string,
  { layout, lock, state, records }: GenerateInput,
): Block[] {
  const { locks, tracked, localStateCounts } = records;
  const wasChosenHere = (id: string, bridgePath: string): boolean =>
    locks.some(({ agents }) => agents.includes(id)) || (localStateCounts && state.generated.has(bridgePath));
  // The lock is the only record of a committed bridge.
  const formerAgents = AGENTS.filter(
    ({ id, bridge }) =>
      lock.agents.includes(id) || (bridge && !tracked?.has(bridge.path) && wasChosenHere(id, bridge.path)),
  );
  const bridges = unique([...layout.agents, ...formerAgents]).flatMap((agent) =>
    agent.bridge ? bridgeBlock(agent.bridge, router !== undefined && layout.agents.includes(agent)) : [],
  );
  const customBridges = state.bridges.filter((path) => !pathProblem(path)).map((path) => bridgeBlock({ path }, false));
  return [
    { path: ROUTER_FILE, markers: MARKDOWN_MARKERS, body: router },
    ...bridges.map((block) => ({ ...block, body: block.body && guard(block.body) })),
    ...customBridges,
  ];
}

/** Files are ignored one by one, so that an override, or a file that the user adds to a skill, stays tracked. */
function gitignoreBlocks(
  installation: ToGenerate | undefined,
  indexPaths: Iterable<string>,
  { config, disk }: GenerateInput,
): Block[] {
  if (!installation || !config.gitignore) return commentBlock('.gitignore', [], disk);
  const installed = [...installation.lock.files.keys()].filter((path) => !installation.isOverridden(path));
  return commentBlock('.gitignore', [...installed, ...indexPaths].sort().map(ignoreRuleFor), disk);
}

/** The patterns fit the folder of any agent, so the block is written once and is then the user's to keep or delete. */
const GENERATED_FILES = ['**/skills/skill-index.json', '**/skills/_INDEX.md', '**/skills/*/_INDEX*.md'];

function gitattributesBlocks(installation: ToGenerate | undefined, { disk }: GenerateInput): Block[] {
  if (installation && !installation.marksIndexes) return [];
  const patterns = installation ? GENERATED_FILES : [];
  return commentBlock(
    '.gitattributes',
    patterns.map((pattern) => `${pattern} linguist-generated gitlab-generated`),
    disk,
  );
}

/** The JSON and TOML editors are loaded only for a project that has or had a hook or an MCP entry. */
async function planRegistrations(
  disk: Disk,
  wanted: readonly string[],
  former: readonly string[],
  options: SettingsOptions,
): Promise<SettingsPlan> {
  if (wanted.length === 0 && former.length === 0) return { changes: [], unremoved: [], notices: [] };
  return (await import('./settings.js')).planSettings(disk, wanted, former, options);
}

/** If release 0.1.0 wrote the router, warns a dry or `--locked` run that the upgrade causes these changes. */
function upgradeNotices(changes: readonly FileChange[], installation: ToGenerate | undefined, disk: Disk): Notice[] {
  const isChecking = installation?.upgradeMode === 'upgrade-and-warn' || installation?.upgradeMode === 'warn-only';
  if (!isChecking || !hasEarlierRouter(disk.read(ROUTER_FILE)?.toString() ?? '')) return [];
  const paths = changes.map(({ path }) => path).filter((path) => disk.kind(path) !== 'missing' || !path.includes('/'));
  const message = `since the upgrade from skillsrc 0.1.0, the router and the indexes are written differently, which changes ${firstFew(paths, MAX_NAMED_FILES)}`;
  return [
    { ...warning('lock_predates_upgrade', message, 'run `skills sync` and commit the result.'), path: ROUTER_FILE },
  ];
}

function sizeOf(router: string): SyncReport['router'] {
  const block = [MARKDOWN_MARKERS.start, router, MARKDOWN_MARKERS.end].join('\n');
  return { lines: block.split('\n').length, tokens: estimateTokens(block) };
}

/** Plans the indexes, the router, the bridges and the settings. Without an installation, all of them are removed. */
export async function generateFiles(installation: ToGenerate | undefined, input: GenerateInput): Promise<Generated> {
  const { layout, disk, lock, state, records } = input;
  const inProject = layout.global ? undefined : installation;
  const hasSkills = Boolean(inProject?.catalog.skills.length);
  const protection = inProject && (await findProtection(inProject, input));
  const guard = (text: string): string => guarded(text, protection?.uses.map(({ formatter }) => formatter) ?? []);
  const router =
    inProject &&
    buildRouter((inProject.routerCatalog ?? inProject.catalog).forModel.categories, layout.primary, hasSkills, guard);

  const wantedIndexes =
    inProject && hasSkills
      ? buildIndexFiles(inProject.catalog.forModel, layout, inProject.lock, router?.overflow)
      : new Map<string, IndexFile>();
  const skillFolders = new Set(installation?.catalog.skills.flatMap((skill) => skill.folders));
  const indexPaths = unique([...wantedIndexes.keys(), ...findExistingIndexes(input, records, skillFolders)]).filter(
    (path) => !installation?.lock.files.has(path),
  );
  const indexes = planIndexes(indexPaths, wantedIndexes, input);

  const wantedBlocks = layout.global
    ? []
    : [
        ...routerBlocks(router?.text, guard, input),
        ...gitignoreBlocks(installation, indexes.hashes.keys(), input),
        ...gitattributesBlocks(installation, input),
        ...ignoreFileBlocks(protection, disk),
      ];
  const blocks = planBlocks(wantedBlocks, state.generated, disk);
  const lists = layout.global ? undefined : await planExclusionLists(protection, input);
  const written = [indexes, blocks, ...(lists ? [lists] : [])];
  const changes = written.flatMap((part) => part.changes);

  const registrations = installation?.registrations ?? [];
  const registeredHere = [...state.generated.keys()].filter((key) => {
    const file = registrationFile(key);
    return file !== undefined && !records.tracked?.has(file);
  });
  const settings = await planRegistrations(disk, registrations, [...lock.registered, ...registeredHere], {
    upgradeMode: installation?.upgradeMode,
    countsLoads: input.config.stats,
  });
  const registered = unique([...registrations, ...settings.unremoved]);

  return {
    changes: [...changes, ...settings.changes],
    hashes: new Map([...written.flatMap((part) => [...part.hashes]), ...registered.map((key) => [key, ''] as const)]),
    notices: [
      ...indexes.notices,
      ...(lists?.notices ?? []),
      ...upgradeNotices([...blocks.changes, ...(lists?.changes ?? []), ...indexes.changes], installation, disk),
      ...settings.notices,
    ],
    router: router && sizeOf(router.text),
    registered,
  };
}
