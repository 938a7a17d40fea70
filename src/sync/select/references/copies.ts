import type { Memo } from '../../../base/cache/memo.js';
import { memoized, sum, unique } from '../../../base/collections.js';
import { ancestorsOf, foldPath, isWithin, joinPath, nameOf, parentOf, pathBelow } from '../../../base/paths.js';
import type { Finding } from '../../../model/audit.js';
import type { Bundle } from '../../../sources/contents.js';
import type { BlobLoader, Tree, TreeEntry } from '../../../sources/tree.js';
import { type FileFacts, type Inspection, inspectBundles } from '../inspect.js';
import type { SourceFiles } from './source-files.js';

// These bounds keep one link from bringing a whole repository into a skill.
const MAX_FOLDER_FILES = 100;
const MAX_FOLDER_BYTES = 5 * 1024 * 1024;
const MAX_ARTIFACT_FILES = 300;
const MAX_ARTIFACT_BYTES = 50 * 1024 * 1024;

/** Agents load a file of one of these names wherever it lies, as a skill or as the project's instructions. */
const LOADED_BY_AGENTS = /^(SKILL|AGENTS|CLAUDE|GEMINI)\.md$/i;
const NOT_PART_OF_FOLDER = /(^|\/)(\.|(node_modules|evals|tests?|__pycache__)\/)/;
const SCRIPT_NAME = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1)$/;

/** A file from outside an artifact's folder that has passed inspection. */
export interface Copy {
  readonly entry: TreeEntry;
  readonly facts: FileFacts;
  readonly findings: readonly Finding[];
  readonly warnings: readonly string[];
}

/** The files that one artifact takes along, and why any other that it asked for stays behind. Keys are source paths. */
export interface CopySet {
  readonly copies: Map<string, Copy>;
  /** Each reason is worded to follow "which". */
  readonly refusals: Map<string, string>;
  readonly hiddenText: Map<string, Finding>;
  readonly allowsHiddenText: boolean;
}

/** A file or a folder that an artifact refers to. */
export interface CopyRequest {
  readonly path: string;
  /** The artifact's own path in the source. */
  readonly artifactPath: string;
  readonly source: SourceFiles;
  readonly copySet: CopySet;
}

/** The files of a folder that are worth copying: no skills, hidden files or tests. */
function contentsOf(folder: string, source: SourceFiles): Tree {
  const files = [...source.below(folder)];
  const skillFolders = new Set(
    files.filter(([path]) => /^skill\.md$/i.test(nameOf(path))).map(([path]) => parentOf(path)),
  );
  const belongs = (path: string): boolean =>
    !NOT_PART_OF_FOLDER.test(pathBelow(folder, path)) &&
    !LOADED_BY_AGENTS.test(nameOf(path)) &&
    !ancestorsOf(path).some((above) => skillFolders.has(above));
  return new Map(files.filter(([path, { kind }]) => kind === 'file' && belongs(path)));
}

/** The sets of files that would satisfy a request, the fullest first, or the reason why there is none. */
function choicesFor({ path, artifactPath, source }: CopyRequest): Tree[] | string {
  const entry = source.file(path);
  if (!entry) {
    if (path === '') return 'is the whole source';
    const files = contentsOf(path, source);
    if (files.size === 0) return 'holds nothing that can be copied';
    return files.size > MAX_FOLDER_FILES ? 'is too large a folder to copy' : [withPackageFiles(files, source)];
  }
  if (entry.kind !== 'file') return entry.kind === 'link' ? 'is a link that is not followed' : 'is a submodule';
  if (LOADED_BY_AGENTS.test(nameOf(path))) return 'agents would load as instructions if it were copied';
  // A folder source may hold files such as `.env`, which must not end up in a skill that is committed.
  if (nameOf(path).startsWith('.')) return 'is a hidden file, and is not copied';
  const alone: Tree = new Map([[path, entry]]);
  const folder = parentOf(path);
  const fallbacks = [withPackageFiles(alone, source), alone];
  if (!(SCRIPT_NAME.test(path) || entry.executable) || isWithin(folder, artifactPath)) return fallbacks;
  // A script finds its helpers and data in ways that cannot be read off its text, so its folder comes along.
  const withNeighbours = new Map([...contentsOf(folder, source), ...alone]);
  return withNeighbours.size > MAX_FOLDER_FILES ? fallbacks : [withPackageFiles(withNeighbours, source), ...fallbacks];
}

/** Node reads the nearest `package.json` to learn whether a `.js` file is a module, so that comes along with one. */
function withPackageFiles(files: Tree, source: SourceFiles): Tree {
  const scripts = [...files.keys()].filter((path) => path.endsWith('.js'));
  const packageFiles = scripts.flatMap((script) => {
    const candidates = [...ancestorsOf(script), ''].map((folder) => joinPath(folder, 'package.json'));
    const path = candidates.find((candidate) => source.file(candidate)?.kind === 'file');
    return path === undefined ? [] : [[path, source.file(path) as TreeEntry] as const];
  });
  return new Map([...files, ...packageFiles]);
}

function sizeOf(entries: Iterable<TreeEntry>): number {
  return sum(entries, ({ size = 0 }) => size);
}

/** Picks the files for each request within the bounds. Their sizes are measured in one batch. */
async function chooseFiles(requests: readonly CopyRequest[], blobs: BlobLoader): Promise<Map<CopySet, Tree>> {
  const options = requests.map((request) => ({ ...request, choices: choicesFor(request) }));
  await blobs.measure(
    options.flatMap(({ choices }) => (typeof choices === 'string' ? [] : [...(choices[0]?.values() ?? [])])),
  );
  const chosen = new Map<CopySet, Tree>();
  for (const { path, copySet, choices } of options) {
    if (typeof choices === 'string') {
      copySet.refusals.set(path, choices);
      continue;
    }
    const earlier = chosen.get(copySet) ?? new Map<string, TreeEntry>();
    const taken = [...copySet.copies].map(([copied, { entry }]) => [copied, entry] as const);
    const fitting = choices.find((files) => {
      const all = new Map([...taken, ...earlier, ...files]);
      const isSmall = files.size === 1 || sizeOf(files.values()) <= MAX_FOLDER_BYTES;
      return isSmall && all.size <= MAX_ARTIFACT_FILES && sizeOf(all.values()) <= MAX_ARTIFACT_BYTES;
    });
    if (fitting) chosen.set(copySet, new Map([...earlier, ...fitting]));
    else copySet.refusals.set(path, 'is past the limit on what is copied into one skill');
  }
  return chosen;
}

function admit(path: string, entry: TreeEntry, inspection: Inspection, copySet: CopySet): void {
  const { files, findings, warnings, failure } = inspection;
  const hidden = copySet.allowsHiddenText ? undefined : findings.find(({ rule }) => rule === 'hidden-text');
  const namesake = [...copySet.copies.keys()].find((other) => foldPath(other) === foldPath(path));
  if (failure) copySet.refusals.set(path, `cannot be copied: ${failure.message}`);
  else if (namesake) copySet.refusals.set(path, `is one name with ${namesake} on a case-insensitive disk`);
  else if (hidden) {
    copySet.refusals.set(path, 'holds hidden text');
    copySet.hiddenText.set(path, hidden);
  } else copySet.copies.set(path, { entry, facts: files[0] as FileFacts, findings, warnings });
}

/** Inspects the requested files like any other file, and adds each to its set as a copy or as a refusal. */
export async function collectCopies(
  requests: readonly CopyRequest[],
  blobs: BlobLoader,
  cache: Memo<Inspection>,
): Promise<void> {
  const chosen = await chooseFiles(requests, blobs);
  // Each file is a bundle of its own, so that a bad one spoils no other, and all artifacts share its inspection.
  const bundleOf = memoized((entry: TreeEntry) =>
    memoized((path: string): Bundle => ({ path: '', files: new Map([[path, entry]]) })),
  );
  const files = [...chosen].flatMap(([copySet, tree]) =>
    [...tree]
      .filter(([path]) => !copySet.copies.has(path))
      .map(([path, entry]) => ({ copySet, path, entry, bundle: bundleOf(entry)(path) })),
  );
  const inspections = await inspectBundles(unique(files.map(({ bundle }) => bundle)), [], blobs, cache);
  for (const { path, entry, bundle, copySet } of files)
    admit(path, entry, inspections.get(bundle) as Inspection, copySet);
}
