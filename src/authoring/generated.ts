import { unique } from '../base/collections.js';
import { hashContent } from '../base/hash.js';
import { joinPath, relativePath } from '../base/paths.js';
import type { Category } from '../indexes/catalog.js';
import { categoryIndex, GENERATED_SIGN, isIndexName } from '../indexes/category-index.js';
import { MARKDOWN_MARKERS, type Markers, readBlock, withBlock } from '../indexes/managed-block.js';
import { cell, link } from '../indexes/markdown.js';
import { ROUTER_FILE } from '../indexes/router.js';
import { whenToUse } from '../indexes/wording.js';
import { SKILL_FILE } from '../model/skill.js';
import type { FileChange } from '../model/transaction.js';
import { hasConfig, projectInWorkingFolder } from '../project/locate.js';
import { type AuthoredFolder, categoryFolder } from './authored-folder.js';
import { metricsChange } from './edit-metadata.js';
import { hasGeneratedMarketplace, marketplaceChange } from './marketplace.js';

// This file plans what is generated in a registry: an index for each category, and the flat index, which lists every
// skill in its AGENTS.md. The token counts come from edit-metadata.ts, and the catalogue from marketplace.ts.

/** In a registry that is also a project, the router takes the usual markers, so the flat index gets these. */
const FLAT_MARKERS: Markers = { start: '<!-- SKILLS_FLAT_START -->', end: '<!-- SKILLS_FLAT_END -->' };
const FLAT_HEADING = '## Skills in this registry';

/** Compares by hash, so that a checkout with CRLF line ends does not count as different. */
function differs(before: Buffer | undefined, after: Buffer): boolean {
  return !before || hashContent(before) !== hashContent(after);
}

function categoryIndexChanges(authoredFolder: AuthoredFolder, category: Category): FileChange[] {
  const { disk } = authoredFolder;
  const folder = categoryFolder(authoredFolder, category);
  if (folder === undefined) return [];
  const wanted = categoryIndex(
    category,
    (skill) => `${relativePath(folder, skill.folders[0] ?? '')}/${SKILL_FILE}`,
    'people',
  );
  const existing = disk.list(folder).flatMap(({ name }) => (isIndexName(name) ? name : []));
  return unique([...wanted.keys(), ...existing]).flatMap((name): FileChange[] => {
    const path = joinPath(folder, name);
    const text = wanted.get(name);
    const before = disk.read(path);
    const isHandWritten = before !== undefined && !before.includes(GENERATED_SIGN);
    if (text === undefined) return isHandWritten ? [] : [{ path, bytes: null }];
    const bytes = Buffer.from(text);
    return differs(before, bytes) ? [{ path, bytes, backup: isHandWritten }] : [];
  });
}

export function indexChanges(authoredFolder: AuthoredFolder): FileChange[] {
  return authoredFolder.published.categories.flatMap((category) => categoryIndexChanges(authoredFolder, category));
}

function hasFlatIndex({ disk }: AuthoredFolder): boolean {
  return disk.read(ROUTER_FILE)?.includes(FLAT_HEADING) ?? false;
}

function flatIndexChange({ disk, published }: AuthoredFolder): FileChange[] {
  const path = disk.realPath(ROUTER_FILE);
  const before = disk.read(path);
  const isAlsoProject = hasConfig(projectInWorkingFolder({ cwd: disk.root }));
  const markers = isAlsoProject || before?.includes(FLAT_MARKERS.start) ? FLAT_MARKERS : MARKDOWN_MARKERS;
  const lines = published.categories.flatMap(({ skills }) =>
    skills.map(
      ({ name, folders, info }) =>
        `- ${link(name, `${folders[0]}/${SKILL_FILE}`)}: ${cell(whenToUse(info.description))}`,
    ),
  );
  const bytes = withBlock(before, [FLAT_HEADING, ...lines].join('\n'), markers, path);
  const oldBlock = before && readBlock(before, markers, path);
  const isHandWritten = oldBlock !== undefined && !oldBlock.startsWith(FLAT_HEADING);
  return differs(before, bytes) ? [{ path, bytes, backup: isHandWritten }] : [];
}

/** The flat index and the marketplace catalogue are optional. Once a registry has one, it is kept up to date. */
export function optionalIndexChanges(
  authoredFolder: AuthoredFolder,
  asked: { readonly flat?: boolean; readonly marketplace?: boolean } = {},
): FileChange[] {
  return [
    ...(asked.flat || hasFlatIndex(authoredFolder) ? flatIndexChange(authoredFolder) : []),
    ...(asked.marketplace || hasGeneratedMarketplace(authoredFolder) ? marketplaceChange(authoredFolder) : []),
  ];
}

export function allGeneratedChanges(authoredFolder: AuthoredFolder): FileChange[] {
  return [...indexChanges(authoredFolder), ...metricsChange(authoredFolder), ...optionalIndexChanges(authoredFolder)];
}
