import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { sum, valueAt } from '../base/collections.js';
import { decode, encodeLike } from '../base/encoding.js';
import { hashContent } from '../base/hash.js';
import { joinPath, nameOf, relativePath } from '../base/paths.js';
import { lineEndOf } from '../base/text.js';
import type { Category } from '../indexes/catalog.js';
import { categoryIndex, GENERATED_NOTE, isIndexName, whenToUse } from '../indexes/category-index.js';
import { MARKDOWN_MARKERS, type Markers, readBlock, withBlock } from '../indexes/managed-block.js';
import { cell, link } from '../indexes/markdown.js';
import { ROUTER_FILE } from '../indexes/router.js';
import { parseLenientJson } from '../model/metadata.js';
import { toValidName } from '../model/names.js';
import { SKILL_FILE } from '../model/skill.js';
import { type FileChange, onlyFiles } from '../model/transaction.js';
import type { Backup } from '../project/backups.js';
import { hasConfig, projectHere } from '../project/locate.js';
import { planAndApply } from '../sync/apply/transaction.js';
import { openWorkspace, type Workspace } from './workspace.js';

// What is generated in a registry: its indexes, its flat index and its token metrics.

/** In a repository that is a project too, the router has the usual markers. */
const FLAT_MARKERS: Markers = { start: '<!-- SKILLS_FLAT_START -->', end: '<!-- SKILLS_FLAT_END -->' };
const FLAT_HEADING = '## Skills in this registry';

export function categoryFolder({ offer }: Workspace, { skills }: Category): string {
  return joinPath(
    offer.skillsFolder,
    relativePath(offer.skillsFolder, skills[0]?.folders[0] ?? '').split('/')[0] ?? '',
  );
}

function differs(before: Buffer | undefined, after: Buffer): boolean {
  return !before || hashContent(before) !== hashContent(after);
}

export function indexChanges(workspace: Workspace): FileChange[] {
  const { disk, catalog } = workspace;
  return catalog.categories.flatMap((category) => {
    const folder = categoryFolder(workspace, category);
    if (category.skills.some((skill) => skill.folders[0] === folder)) return [];
    const wanted = categoryIndex(category, (skill) => `${relativePath(folder, skill.folders[0] ?? '')}/${SKILL_FILE}`);
    const present = disk
      .list(folder)
      .map(({ name }) => name)
      .filter(isIndexName);
    return [...new Set([...wanted.keys(), ...present])].flatMap((name): FileChange[] => {
      const [path, text] = [joinPath(folder, name), wanted.get(name)];
      const before = disk.read(path);
      const backup = before !== undefined && !before.includes(GENERATED_NOTE);
      if (text === undefined) return backup ? [] : [{ path, bytes: null }];
      return differs(before, Buffer.from(text)) ? [{ path, bytes: Buffer.from(text), backup }] : [];
    });
  });
}

export function hasFlatIndex({ disk }: Workspace): boolean {
  return disk.read(ROUTER_FILE)?.includes(FLAT_HEADING) ?? false;
}

export function flatIndexChange({ disk, catalog }: Workspace): FileChange[] {
  const path = disk.realPath(ROUTER_FILE);
  const before = disk.read(path);
  const markers =
    hasConfig(projectHere({ cwd: disk.root })) || before?.includes(FLAT_MARKERS.start)
      ? FLAT_MARKERS
      : MARKDOWN_MARKERS;
  const lines = catalog.categories.flatMap(({ skills }) =>
    skills.map(
      ({ name, folders, info }) =>
        `- ${link(name, `${folders[0]}/${SKILL_FILE}`)}: ${cell(whenToUse(info.description))}`,
    ),
  );
  const bytes = withBlock(before, [FLAT_HEADING, ...lines].join('\n'), markers, path);
  const replaced = before && readBlock(before, markers, path);
  return differs(before, bytes)
    ? [{ path, bytes, backup: replaced !== undefined && !replaced.startsWith(FLAT_HEADING) }]
    : [];
}

export function tokenMetricsOf({ skills }: Category): Record<string, number | string> {
  const total = sum(skills, ({ info }) => info.tokens);
  const largest = skills.reduce((most, skill) => (skill.info.tokens > most.info.tokens ? skill : most));
  return {
    total_skills: skills.length,
    total_tokens: total,
    avg_tokens_per_skill: Math.round(total / skills.length),
    largest_skill: `${nameOf(largest.folders[0] ?? '')} (${largest.info.tokens} tokens)`,
  };
}

/** A category's entry in `metadata.json`, under whatever spelling it has there. */
export function categoryEntry({ disk, offer, metadata }: Workspace, category: string): { key: string; entry: unknown } {
  const key = [...metadata.releases.keys()].find((name) => toValidName(name) === category) ?? category;
  return {
    key,
    entry:
      offer.metadata && valueAt(parseLenientJson(disk.read(offer.metadata.path) ?? Buffer.alloc(0)), 'categories', key),
  };
}

/** Sets fields of categories in `metadata.json`, and keeps its comments and indentation. */
export function metadataChange(
  workspace: Workspace,
  fields: ReadonlyMap<string, Record<string, unknown>>,
): FileChange[] {
  const path = workspace.offer.metadata?.path;
  if (workspace.metadataError) throw workspace.metadataError;
  if (path === undefined) return [];
  const original = workspace.disk.read(path);
  const before = decode(original ?? Buffer.alloc(0));
  const indent = /^[ \t]+(?=")/m.exec(before)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, eol: lineEndOf(before) };
  let text = before;
  for (const [category, values] of fields) {
    const { key, entry } = categoryEntry(workspace, category);
    for (const [name, value] of Object.entries(values)) {
      if (!isDeepStrictEqual(valueAt(entry, name), value))
        text = applyEdits(text, modify(text, ['categories', key, name], value, { formattingOptions }));
    }
  }
  return text === before ? [] : [{ path, bytes: encodeLike(original, text, path) }];
}

export function metricsChange(
  workspace: Workspace,
  categories: readonly Category[] = workspace.catalog.categories,
): FileChange[] {
  return metadataChange(
    workspace,
    new Map(categories.map((category) => [category.name, { token_metrics: tokenMetricsOf(category) }])),
  );
}

export function everythingGenerated(workspace: Workspace): FileChange[] {
  return [
    ...indexChanges(workspace),
    ...metricsChange(workspace),
    ...(hasFlatIndex(workspace) ? flatIndexChange(workspace) : []),
  ];
}

/** Applies changes to a folder of skills, as safely as a sync would. */
export async function changeWorkspace(
  root: string,
  changesOf: (workspace: Workspace) => FileChange[],
  dryRun = false,
  skip?: ReadonlySet<string>,
): Promise<{ files: { action: 'write' | 'delete'; path: string }[]; backup: Backup | undefined }> {
  const { prepared, backup } = await planAndApply(projectHere({ cwd: root }), { dryRun }, async () => {
    const workspace = await openWorkspace(root, skip);
    return { disk: workspace.disk, transaction: onlyFiles(changesOf(workspace), 'registry maintenance') };
  });
  return {
    files: prepared.transaction.files.map(({ path, bytes }) => ({ action: bytes ? 'write' : 'delete', path })),
    backup,
  };
}
