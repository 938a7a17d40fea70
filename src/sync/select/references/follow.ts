import type { Memo } from '../../../base/cache/memo.js';
import { memoized, unique, uniqueBy } from '../../../base/collections.js';
import { type Notice, warning } from '../../../base/errors.js';
import { ancestorsOf, foldPath, isWithin, joinPath, nameOf, parentOf, pathBelow } from '../../../base/paths.js';
import type { Finding } from '../../../model/audit.js';
import { freeName } from '../../../model/names.js';
import type { DeadReference, ReferenceReport } from '../../../model/references/dead.js';
import { keyOfReference } from '../../../model/references/reference.js';
import type { RenamedParts } from '../../../model/references/renamed.js';
import type { Config } from '../../../project/config/types.js';
import type { BlobLoader, TreeEntry } from '../../../sources/tree.js';
import type { FileFacts, Inspection } from '../inspect.js';
import { isCalledInText, mayBeNoCall } from './calls.js';
import { type CopySet, collectCopies } from './copies.js';
import { type Installing, installedIndexOf } from './installed.js';
import { readBareNames } from './renamed-parts.js';
import { pluginOf, sourceFilesOf } from './source-files.js';
import { isFoundByPlace, ownFilesOf, type ReferringFile, type Trace, type Tracer, traceReferences } from './trace.js';

/** The subfolder of an artifact that holds the files that were copied in. */
const COPIES_FOLDER = '_source';
/** How many references in a row are followed, from an artifact's own file through copied ones. */
const MAX_DEPTH = 4;
/** A repository's front pages link to everything in it, so their links bring in no further files. */
const FRONT_PAGE = /^(readme|contributing|changelog|index)\b/i;

/** Where a reference is to point. */
export type Target =
  /** A path of the source that is installed as a part of some artifact. */
  | { readonly kind: 'installed'; readonly path: string; readonly omitted?: string }
  /** A path in the artifact that holds the reference. */
  | { readonly kind: 'copy'; readonly path: string; readonly omitted?: string }
  | { readonly kind: 'name'; readonly name: string };

/** A file from outside an artifact's folder. Its `path` is the one that it has in the artifact. */
export interface CopiedFile extends FileFacts {
  readonly sourcePath: string;
  readonly entry: TreeEntry;
}

/** What the references of one artifact need. */
export interface Followed extends ReferenceReport {
  readonly copies: readonly CopiedFile[];
  /** The audit's findings in the copies. */
  readonly findings: readonly Finding[];
  /** For each file of the artifact, the targets of its references by `keyOfReference`. */
  readonly targets: ReadonlyMap<string, ReadonlyMap<string, Target>>;
}

interface Readers {
  readonly blobs: BlobLoader;
  readonly cache: Memo<Inspection>;
}

/** The state of following one artifact's references. */
interface Walk {
  readonly tracer: Tracer;
  readonly copySet: CopySet;
  readonly traces: Trace[];
  /** The copies whose references are among the traces. */
  readonly traced: Set<string>;
  readonly renamedParts: RenamedParts | undefined;
}

function isCopied(path: string, { copies }: CopySet): boolean {
  return copies.has(path) || [...copies.keys()].some((copied) => isWithin(path, copied));
}

function isFrontPage({ path, innerPath }: ReferringFile, { artifact }: Tracer): boolean {
  return innerPath === undefined && FRONT_PAGE.test(nameOf(path)) && isWithin(parentOf(path), artifact.path);
}

/** Copies what the traces ask for, then what the copies ask for, and so on. Each round is one batch for all artifacts. */
async function copyInRounds(walks: readonly Walk[], { blobs, cache }: Readers): Promise<void> {
  let latest = walks.map((walk) => ({ walk, traces: walk.traces }));
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const requests = latest.flatMap(({ walk: { tracer, copySet }, traces }) => {
      const paths = traces.flatMap(({ file, need }) =>
        need.kind === 'copy' && !isFrontPage(file, tracer) ? need.path : [],
      );
      return unique(paths).map((path) => ({
        path,
        artifactPath: tracer.artifact.path,
        source: tracer.source,
        copySet,
      }));
    });
    if (requests.length === 0) return;
    await collectCopies(requests, blobs, cache);
    latest = walks.map((walk) => {
      const files = [...walk.copySet.copies]
        .filter(([path]) => !walk.traced.has(path))
        .map(([path, { entry, facts }]) => ({ path, entry, references: facts.references ?? [] }));
      const traces = traceReferences(files, walk.tracer);
      for (const { path } of files) walk.traced.add(path);
      for (const trace of traces) walk.traces.push(trace);
      return { walk, traces };
    });
  }
}

/** Copies keep their places relative to each other, counted from the plugin's root if all of them are in it. */
function copyPlacer({ tracer: { artifact, pluginRoot }, copySet }: Walk): (sourcePath: string) => string {
  const base = [...copySet.copies.keys()].every((path) => isWithin(pluginRoot, path)) ? pluginRoot : '';
  const ownNames = new Set([...artifact.files.keys()].map((path) => foldPath(ancestorsOf(path).at(-1) ?? path)));
  const folder = freeName(COPIES_FOLDER, (name) => ownNames.has(name));
  return (sourcePath) => joinPath(folder, pathBelow(base, sourcePath));
}

function resultOf(walk: Walk, blobs: BlobLoader): Followed {
  const { copySet } = walk;
  const placeOf = copyPlacer(walk);
  const targets = new Map<string, Map<string, Target>>();
  const dead: DeadReference[] = [];
  const repointed = new Set<string>();
  const isMeant = ({ reference, file }: Trace): boolean =>
    !mayBeNoCall(reference) || isCalledInText(reference, file, blobs);
  for (const trace of walk.traces.filter(isMeant)) {
    const { need, reference } = trace;
    const { written } = reference;
    const file = trace.file.innerPath ?? placeOf(trace.file.path);
    if (need.kind === 'dead') dead.push({ file, written, reason: need.reason, command: need.command, fix: need.fix });
    else if (need.kind === 'copy' && (copySet.refusals.has(need.path) || !isCopied(need.path, copySet)))
      dead.push({ file, written, reason: copySet.refusals.get(need.path) ?? 'is too far from the skill to be copied' });
    else if (need.kind === 'copy' && need.isAmbiguous) {
      const reason = `is a file of its plugin, unless it means one of yours. The plugin's is copied to ${placeOf(need.path)}`;
      dead.push({
        file,
        written,
        reason,
        fix: "where the text means the plugin's file, point the installed file at the copy",
      });
    } else if (!isFoundByPlace(reference)) {
      if (need.kind === 'installed' && need.missing)
        dead.push({ file, written, ...need.missing, ownPath: pathBelow(walk.tracer.artifact.path, need.path) });
      repointed.add(written);
      const target = need.kind === 'copy' ? { ...need, path: placeOf(need.path) } : need;
      targets.set(file, (targets.get(file) ?? new Map()).set(keyOfReference(reference), target));
    }
  }
  const copies = [...copySet.copies];
  return {
    copies: copies.map(([sourcePath, { entry, facts }]) => ({
      ...facts,
      path: placeOf(sourcePath),
      sourcePath,
      entry,
    })),
    findings: copies.flatMap(([path, { findings }]) =>
      findings.map((finding) => ({ ...finding, file: placeOf(path) })),
    ),
    targets,
    repointed: [...repointed],
    renamedParts: walk.renamedParts,
    dead: uniqueBy(dead, ({ file, written }) => `${file}\n${written}`),
  };
}

function noticesOf({ tracer, copySet }: Walk): Notice[] {
  const { name } = tracer.item;
  const hint = `if you trust it, add ${name} to \`allow_hidden\` in .skillsrc.`;
  return [
    ...[...copySet.copies.values()].flatMap(({ warnings }) =>
      warnings.map((text) => ({ ...warning('file_skipped', text), name })),
    ),
    ...[...copySet.hiddenText].map(([path, finding]): Notice => {
      const message = `not copied in: ${path}:${finding.line} holds ${finding.message}`;
      return { level: 'error', code: 'hidden_text', name, message, hint };
    }),
  ];
}

/**
 * Follows the references of everything that is being installed. It finds the files to copy in, the target of each
 * reference, and the references that lead nowhere. An artifact whose references need nothing is not in the result.
 */
export async function followReferences(
  all: readonly Installing[],
  config: Pick<Config, 'allowHidden' | 'registry'>,
  readers: Readers,
): Promise<{ followed: Map<Installing, Followed>; notices: Notice[] }> {
  const installed = installedIndexOf(all);
  const sourceOf = memoized(sourceFilesOf);
  const bareNames = await readBareNames(all, readers.blobs);
  const walks = all.flatMap((item): Walk[] => {
    const files = ownFilesOf({ item }, bareNames.get(item));
    if (files.length === 0) return [];
    const { artifact, snapshot } = item;
    const tracer: Tracer = {
      item,
      artifact,
      installed,
      source: sourceOf(snapshot),
      pluginRoot: pluginOf(artifact, snapshot).root,
      isRegistry: snapshot.address.id === config.registry.address.id,
      folderDeclaring: (name) =>
        installed.knownAs(name).find((other) => other.snapshot === snapshot && !other.artifact.isSingleFile)?.artifact
          .path,
    };
    const traces = traceReferences(files, tracer);
    if (traces.length === 0) return [];
    const allowsHiddenText = config.allowHidden.includes(item.name);
    const copySet = { copies: new Map(), refusals: new Map(), hiddenText: new Map(), allowsHiddenText };
    return [{ tracer, traces, copySet, traced: new Set(), renamedParts: bareNames.get(item)?.parts }];
  });
  await copyInRounds(walks, readers);
  const unclear = walks.flatMap(({ traces }) => traces.filter(({ reference }) => mayBeNoCall(reference)));
  await readers.blobs.load(unclear.map(({ file }) => file.entry));
  return {
    followed: new Map(walks.map((walk) => [walk.tracer.item, resultOf(walk, readers.blobs)])),
    notices: walks.flatMap(noticesOf),
  };
}
