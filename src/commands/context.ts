import { findAgent } from '../agents/table.js';
import { sum, unique } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { resultOrError } from '../base/errors.js';
import { estimateTokens } from '../base/text.js';
import type { Catalog } from '../indexes/catalog.js';
import { INDEX_FILE, isIndexName } from '../indexes/category-index.js';
import { listingOf, listingTokensForAgent } from '../indexes/listing.js';
import { MARKDOWN_MARKERS, readBlock } from '../indexes/managed-block.js';
import { ROUTER_FILE } from '../indexes/router.js';
import { scanReadable } from '../installed/scan.js';
import { listingTokens } from '../model/skill.js';
import { type LoadedProject, loadProject } from '../project/load.js';
import { findProject, type ProjectOptions, workingFolder } from '../project/locate.js';
import { pathInProject, routesFor } from '../routing/file-hits.js';
import { matchSkills } from '../routing/match.js';
import { openMatchIndex } from '../routing/match-index/open.js';

/** What an agent reads before its first request. */
interface StartUpCost {
  readonly agent: string;
  /** The number of skills that the agent lists. */
  readonly skills: number;
  readonly listing: number;
  readonly router: number;
  readonly total: number;
  /** What it would list if no skill were deferred. It would then need no router. */
  readonly listEverything: number;
}

/** What an agent reads when it follows the router for one file. */
interface LookupCost {
  readonly file: string;
  readonly indexes: number;
  readonly skills: number;
  readonly total: number;
  readonly names: readonly string[];
}

/** Every cost is in estimated tokens. */
export interface ContextCosts {
  readonly budget: number | null;
  readonly agents: readonly StartUpCost[];
  readonly lookups: readonly LookupCost[];
  readonly heaviest: readonly { readonly name: string; readonly tokens: number }[];
  readonly listEverything: number;
  readonly loadEverything: number;
}

type Context = Pick<LoadedProject, 'disk' | 'layout'>;

const MAX_HEAVIEST = 5;

function managedBlockTokens(disk: Disk, path: string): number {
  const bytes = disk.read(path);
  const block = bytes && resultOrError(() => readBlock(bytes, MARKDOWN_MARKERS, path));
  if (typeof block !== 'string') return 0;
  return estimateTokens([MARKDOWN_MARKERS.start, block, MARKDOWN_MARKERS.end].join('\n'));
}

/** The tokens of the router's second copy, if another agent's bridge imports it. */
function repeatedRouterTokens(disk: Disk, otherAgent: string | undefined): number {
  const bridge = otherAgent && findAgent(otherAgent)?.bridge;
  return bridge && managedBlockTokens(disk, bridge.path) > 0 ? managedBlockTokens(disk, ROUTER_FILE) : 0;
}

function startUpCosts(catalog: Catalog, { disk, layout }: Context): StartUpCost[] {
  const deferred = catalog.forModel.skills.filter(({ tier }) => tier === 'deferred');
  return layout.roots.flatMap((root) =>
    root.agents.map(({ id, bridge, listsNamesOnly, followsBridgeOf }) => {
      const { skills, tokens: listing } = listingOf(catalog, root.path, listsNamesOnly);
      const listEverything =
        listing + sum(deferred, ({ name, info }) => listingTokensForAgent(name, info, listsNamesOnly));
      // The bridge may be a link to the router's file, which the agent then reads only once.
      const files = unique([ROUTER_FILE, bridge?.path ?? ROUTER_FILE].map((path) => disk.realPath(path)));
      const router = sum(files, (path) => managedBlockTokens(disk, path)) + repeatedRouterTokens(disk, followsBridgeOf);
      return { agent: id, skills, listing, router, total: listing + router, listEverything };
    }),
  );
}

/** The tokens of a category's index. Where that is split, they include the parts which hold the matching skills. */
function indexTokens(disk: Disk, folder: string, matching: readonly string[]): number {
  const pages = disk.list(folder).filter(({ name }) => isIndexName(name));
  return sum(pages, ({ name: page }) => {
    const text = disk.read(`${folder}/${page}`)?.toString() ?? '';
    const words = new Set(text.match(/[\w-]+/g));
    const isContents = !text.includes('\n## ');
    return page === INDEX_FILE || isContents || matching.some((name) => words.has(name)) ? estimateTokens(text) : 0;
  });
}

async function lookupCosts(
  files: readonly string[],
  options: ProjectOptions,
  { disk, layout }: Context,
): Promise<LookupCost[]> {
  if (files.length === 0) return [];
  const index = await openMatchIndex(options);
  const folder = workingFolder(options);
  // The router sends an agent to the full list of categories for whatever it has no room for.
  const fullList = estimateTokens(disk.read(`${layout.primary}/${INDEX_FILE}`)?.toString() ?? '');
  return files.map((file) => {
    const matches = matchSkills(index, { files: [file] }, folder);
    const direct = matches.filter(({ kind }) => kind === 'direct').map(({ name }) => name);
    const routes = routesFor(index, pathInProject(index.root, folder, file)).filter(({ isDirect }) => !isDirect);
    const indexes =
      fullList + sum(routes, ({ category }) => indexTokens(disk, `${layout.primary}/${category}`, direct));
    const skills = sum(matches, ({ tokens }) => tokens);
    return { file, indexes, skills, total: indexes + skills, names: matches.map(({ name }) => name) };
  });
}

export async function contextCosts(options: ProjectOptions, files: readonly string[]): Promise<ContextCosts> {
  const loaded = loadProject(findProject(options));
  const { catalog } = scanReadable(loaded, loaded.lock);
  return {
    budget: loaded.config.context.budget ?? null,
    agents: startUpCosts(catalog, loaded),
    lookups: await lookupCosts(files, options, loaded),
    heaviest: catalog.forModel.skills
      .map(({ name, info }) => ({ name, tokens: info.tokens }))
      .sort((a, b) => b.tokens - a.tokens)
      .slice(0, MAX_HEAVIEST),
    listEverything: sum(catalog.forModel.skills, ({ name, info }) => listingTokens(name, info)),
    loadEverything: sum(catalog.forModel.skills, ({ info }) => info.tokens),
  };
}
