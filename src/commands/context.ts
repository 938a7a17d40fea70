import { sum, unique } from '../base/collections.js';
import { resultOrError } from '../base/errors.js';
import { matchesGlob } from '../base/glob.js';
import { estimateTokens } from '../base/text.js';
import { INDEX_FILE } from '../indexes/category-index.js';
import { listingOf } from '../indexes/listing.js';
import { MARKDOWN_MARKERS, readBlock } from '../indexes/managed-block.js';
import { ROUTER_FILE } from '../indexes/router.js';
import { scan } from '../installed/scan.js';
import { listingTokens } from '../model/skill.js';
import { loadProject } from '../project/load.js';
import { findProject, type ProjectOptions, workingFolder } from '../project/locate.js';
import { matchSkills } from '../routing/match.js';
import { openMatchIndex } from '../routing/match-index.js';

/** Every figure is in estimated tokens. */
export interface ContextCosts {
  readonly budget: number | null;
  readonly agents: readonly {
    readonly agent: string;
    readonly skills: number;
    readonly listing: number;
    readonly router: number;
    readonly total: number;
  }[];
  readonly lookups: readonly {
    readonly file: string;
    readonly indexes: number;
    readonly skills: number;
    readonly total: number;
    readonly names: readonly string[];
  }[];
  readonly heaviest: readonly { readonly name: string; readonly tokens: number }[];
  readonly listEverything: number;
  readonly loadEverything: number;
}

export async function contextCosts(options: ProjectOptions, files: readonly string[]): Promise<ContextCosts> {
  const loaded = loadProject(findProject(options));
  const { layout, disk, config } = loaded;
  const { catalog } = scan(loaded, loaded.lock);
  const blockTokens = (path: string): number => {
    const bytes = disk.read(path);
    const block = bytes && resultOrError(() => readBlock(bytes, MARKDOWN_MARKERS, path));
    return typeof block === 'string'
      ? estimateTokens([MARKDOWN_MARKERS.start, block, MARKDOWN_MARKERS.end].join('\n'))
      : 0;
  };
  const agents = layout.roots.flatMap((root) =>
    root.agents.map(({ id, bridge }) => {
      const { skills, tokens } = listingOf(catalog, root.path);
      const router = sum(
        unique([ROUTER_FILE, bridge?.path ?? ROUTER_FILE].map((path) => disk.realPath(path))),
        blockTokens,
      );
      return { agent: id, skills, listing: tokens, router, total: tokens + router };
    }),
  );

  const library = files.length > 0 ? await openMatchIndex(options) : undefined;
  const lookups = files.flatMap((file) => {
    if (!library) return [];
    const matches = matchSkills(library, { files: [file] }, workingFolder(options));
    const routed = library.routes
      .filter(([, patterns]) => patterns.some((pattern) => matchesGlob(pattern, file)))
      .map(([category]) => category);
    const opened = unique([
      ...routed,
      ...matches.filter(({ kind }) => kind === 'direct').map(({ category }) => category),
    ]);
    const indexes = sum(opened, (category) =>
      estimateTokens(disk.read(`${layout.primary}/${category}/${INDEX_FILE}`)?.toString() ?? ''),
    );
    const skills = sum(matches, ({ tokens }) => tokens);
    return { file, indexes, skills, total: indexes + skills, names: matches.map(({ name }) => name) };
  });
  return {
    budget: config.context.budget ?? null,
    agents,
    lookups,
    heaviest: catalog.skills
      .map(({ name, info }) => ({ name, tokens: info.tokens }))
      .sort((a, b) => b.tokens - a.tokens)
      .slice(0, 5),
    listEverything: sum(catalog.skills, ({ name, info }) => listingTokens(name, info)),
    loadEverything: sum(catalog.skills, ({ info }) => info.tokens),
  };
}
