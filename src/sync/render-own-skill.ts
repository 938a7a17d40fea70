import type { Layout } from '../agents/layout.js';
import type { Memo } from '../base/cache/memo.js';
import { sha256 } from '../base/hash.js';
import { nameOf, parentOf, pathBelow } from '../base/paths.js';
import { ALL_CORRECTIONS } from '../model/corrections.js';
import { toValidName } from '../model/names.js';
import type { Artifact } from '../sources/artifacts.js';
import type { BlobLoader, Store, TreeEntry } from '../sources/tree.js';
import type { OwnSkill, RenderedOwnFile } from './plan/mirror/original.js';
import type { OwnFiles } from './plan/mirror/own-edits.js';
import { draftArtifact, finishDrafts } from './render/drafts.js';
import type { Placement } from './render/place.js';
import { restrictDrafts } from './render/restrictions/skill-copies.js';
import { type Inspection, inspectBundles } from './select/inspect.js';

export interface OwnRenderer {
  readonly layout: Layout;
  readonly blobs: BlobLoader;
  readonly inspections: Memo<Inspection>;
}

function artifactOf({ name, original }: OwnSkill, files: OwnFiles): Artifact {
  const contents = new Map<TreeEntry, Buffer>();
  const store: Store = {
    async read(entries, take) {
      for (const entry of entries) take(entry, contents.get(entry) as Buffer);
    },
  };
  const entries = [...files].map(([path, { bytes, executable }]) => {
    const entry: TreeEntry = { kind: 'file', id: sha256(bytes), executable, size: bytes.length, store };
    contents.set(entry, bytes);
    return [path, entry] as const;
  });
  const folder = nameOf(name);
  return {
    kind: 'skill',
    name: toValidName(folder),
    folder,
    category: parentOf(name),
    path: original,
    files: new Map(entries),
  };
}

/**
 * Renders an own skill's copies as a source's skill is rendered, which takes the select and the render stage. The
 * original is never rewritten, and only gains the files that an agent needs beside it. A string says why it cannot be read.
 */
export async function renderOwnSkill(
  skill: OwnSkill,
  files: OwnFiles,
  { layout, blobs, inspections }: OwnRenderer,
): Promise<RenderedOwnFile[] | string> {
  const artifact = artifactOf(skill, files);
  const inspection = (await inspectBundles([artifact], [], blobs, inspections)).get(artifact) as Inspection;
  if (inspection.failure) return inspection.failure.message;

  const home = skill.original.slice(0, -skill.name.length - 1);
  const folders = [...skill.folders, ...layout.roots.map(({ path }) => path).filter((path) => path === home)];
  const placement: Placement = {
    kind: 'skill',
    name: skill.name,
    category: artifact.category,
    sourceId: '',
    sourcePath: skill.original,
    folders,
    agentFiles: [],
    manualOnly: inspection.manualOnly,
  };
  // A link to a sibling leads to the sibling's copy, and any other link to the same file of the project as before.
  const targets = new Map([
    ['', ['']],
    [home, folders],
  ]);
  const context = { targets, skillsFolder: home, layout, corrections: ALL_CORRECTIONS };
  const drafts = draftArtifact({ artifact, inspection, name: artifact.name }, placement, context);
  const rendered = await finishDrafts(restrictDrafts(drafts, artifact, placement, context), blobs);
  return rendered.flatMap((file) => {
    const folder = folders.find((candidate) => file.path.startsWith(`${candidate}/${skill.name}/`));
    const innerPath = pathBelow(`${folder}/${skill.name}`, file.path);
    const content = Buffer.isBuffer(file.content) ? file.content : files.get(innerPath)?.bytes;
    return !content || (folder === home && files.has(innerPath)) ? [] : { ...file, content, innerPath };
  });
}
