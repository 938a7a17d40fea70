import { isRecord, unique, valueAt } from '../../base/collections.js';
import { nameOf } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { BlobLoader, Tree, TreeEntry } from '../tree.js';
import { filesAt, namedCommands, type PluginFolder } from './components.js';
import { pathInside } from './location.js';
import { jsonOf } from './marketplace.js';

/** The parts of a plugin that run code or change an agent's behaviour at all times. `paths` are their usual places. */
const OTHER_PARTS = [
  { label: 'hooks', key: 'hooks', paths: ['hooks/hooks.json', 'hooks.json'] },
  { label: 'MCP servers', key: 'mcpServers', paths: ['.mcp.json', 'mcp.json'] },
  { label: 'language servers', key: 'lspServers', paths: ['.lsp.json'] },
  { label: 'rules', key: 'rules', paths: ['rules'] },
  { label: 'output styles', key: 'outputStyles', paths: ['output-styles'] },
  { label: 'workflow scripts', key: 'workflows', paths: ['workflows'] },
  { label: 'monitors', key: 'monitors', paths: ['monitors'] },
  { label: 'programs for the PATH', key: 'bin', paths: ['bin'] },
  { label: 'settings', key: 'userConfig', paths: [] },
] as const;
type OtherPart = (typeof OTHER_PARTS)[number];

/** What the manifests say about a part, as objects that they hold themselves and as the files that they name. */
function definitionsOf(
  { key, paths }: OtherPart,
  { root, manifests }: PluginFolder,
  tree: Tree,
): { inline: unknown[]; files: string[] } {
  const values = manifests.flatMap((manifest) => manifest[key] ?? []);
  const named = values.filter((value) => typeof value === 'string');
  const files = [...paths, ...named]
    .flatMap((path) => pathInside(root, path) ?? [])
    .flatMap((path) => filesAt(path, tree));
  return { inline: values.filter(isRecord), files: unique(files) };
}

/** The files that must be loaded before `describeOtherParts` is called. */
export function otherPartEntries(folder: PluginFolder, tree: Tree): TreeEntry[] {
  return OTHER_PARTS.flatMap((part) => definitionsOf(part, folder, tree).files)
    .filter((path) => path.endsWith('.json'))
    .map((path) => tree.get(path) as TreeEntry);
}

/** A phrase for each kind of part that is never installed, such as "hooks (SessionStart)". */
export function describeOtherParts(folder: PluginFolder, tree: Tree, blobs: BlobLoader): string[] {
  const inlineCommands = namedCommands(folder).flatMap(({ name, path }) => (path === undefined ? name : []));
  const phrases = OTHER_PARTS.flatMap((part) => {
    const { inline, files } = definitionsOf(part, folder, tree);
    const namesIn = (json: unknown): string[] => {
      const byName = valueAt(json, part.key) ?? json;
      return isRecord(byName) ? Object.keys(byName) : [];
    };
    const namesInFile = (path: string): string[] => {
      const entry = tree.get(path) as TreeEntry;
      const json = path.endsWith('.json') && entry.kind === 'file' ? jsonOf(entry, blobs) : undefined;
      return json === undefined ? [nameOf(path)] : namesIn(json);
    };
    const names = unique([...inline.flatMap(namesIn), ...files.flatMap(namesInFile)]);
    return names.length > 0 ? `${part.label} (${firstFew(names, 5)})` : [];
  });
  return inlineCommands.length > 0
    ? [...phrases, `workflows without a file (${firstFew(inlineCommands, 5)})`]
    : phrases;
}
