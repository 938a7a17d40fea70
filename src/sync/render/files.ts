import type { Layout } from '../../agents/layout.js';
import { promptFile } from '../../agents/prompt-files.js';
import type { PromptFiles } from '../../agents/table.js';
import { memoized } from '../../base/collections.js';
import { hashContent } from '../../base/hash.js';
import { joinPath } from '../../base/paths.js';
import { shorten } from '../../base/text.js';
import { repairSkill } from '../../model/repair.js';
import { flawsOf, LONGEST_DESCRIPTION, parseSkill, SKILL_FILE } from '../../model/skill.js';
import type { Bundle } from '../../sources/discover.js';
import type { Blobs, TreeEntry } from '../../sources/tree.js';
import type { Snapshot } from '../resolve/resolve.js';
import type { Inspection } from '../select/inspect.js';
import { type Destinations, type LinkContext, linksHold, relinkMarkdown } from './relink.js';

/** A file as it should be in the project. */
export interface DesiredFile {
  readonly path: string;
  readonly hash: string;
  readonly executable: boolean;
  readonly mergeable: boolean;
  /** The bytes, or the source's entry where they equal it and need not be read unless they are written. */
  readonly content: Buffer | TreeEntry;
}

/** A skill or a category's references, and where it goes. */
export interface Placement {
  readonly bundle: Bundle & { readonly workflow?: boolean };
  readonly snapshot: Snapshot;
  readonly inspection: Inspection;
  /** Its path below each of `folders`. For a skill, that is its name. */
  readonly name: string;
  readonly folders: readonly string[];
}

export function needsRepair({ inspection, name }: Placement): boolean {
  return inspection.info !== undefined && !name.includes('/') && flawsOf(inspection.info, name).length > 0;
}

/** A file that differs from its source's entry, and so has no hash until that is read. */
interface Rewrite {
  readonly entry: TreeEntry;
  readonly finish: (source: Buffer) => DesiredFile;
}

export type Draft = DesiredFile | Rewrite;

function renderedFile(path: string, bytes: Buffer, executable = false, mergeable = true): DesiredFile {
  return { path, hash: hashContent(bytes), executable, mergeable, content: bytes };
}

function linkContext(
  { snapshot, bundle }: Placement,
  inner: string,
  place: Pick<LinkContext, 'to' | 'near' | 'travelsWith'>,
  destinations: Destinations,
  { primary, global }: Layout,
): LinkContext {
  return {
    from: bundle.workflow ? bundle.path : joinPath(bundle.path, inner),
    to: place.to,
    near: place.near,
    travelsWith: place.travelsWith,
    destinations,
    skillsFolder: snapshot.contents.skillsFolder,
    primary,
    rootPrefix: global ? '~/' : '',
  };
}

/** Every copy of a bundle's files. They equal the source's, but for repaired front matter and rewritten links. */
export function draftBundle(placement: Placement, destinations: Destinations, layout: Layout): Draft[] {
  const { bundle, inspection, name, folders } = placement;
  const flawed = needsRepair(placement);
  const repaired = memoized((source: Buffer) => repairSkill(source, name));
  const drafts: Draft[] = [];
  for (const { path: inner, hash, mergeable, links: outward } of inspection.files) {
    const entry = bundle.files.get(inner) as TreeEntry;
    const { executable } = entry;
    const repair = flawed && inner === SKILL_FILE;
    // A workflow leaves its folder behind, so any of its links may have to change.
    const links = bundle.workflow ? 'unlisted' : outward;
    const travelsWith = bundle.workflow ? undefined : bundle.path;
    for (const folder of folders) {
      const path = `${folder}/${name}/${inner}`;
      const near = folder === layout.library ? layout.primary : folder;
      const context = links && linkContext(placement, inner, { to: path, near, travelsWith }, destinations, layout);
      if (!repair && (!context || (links !== 'unlisted' && linksHold(links, context)))) {
        drafts.push({ path, hash, executable, mergeable, content: entry });
        continue;
      }
      const finish = (source: Buffer): DesiredFile => {
        const bytes = repair ? repaired(source) : source;
        return renderedFile(path, context ? relinkMarkdown(bytes, context) : bytes, executable, mergeable);
      };
      drafts.push({ entry, finish });
    }
  }
  return drafts;
}

/** A workflow or a specialist as one agent's command or sub-agent file. */
export function draftPrompt(
  placement: Placement,
  format: PromptFiles,
  path: string,
  destinations: Destinations,
  layout: Layout,
): Draft {
  const { bundle, name } = placement;
  const place = { to: path, near: format.folder, travelsWith: undefined };
  const finish = (source: Buffer): DesiredFile => {
    const { info, body } = parseSkill(source);
    const relinked = relinkMarkdown(Buffer.from(body), linkContext(placement, SKILL_FILE, place, destinations, layout));
    const description = shorten(info.description, LONGEST_DESCRIPTION);
    return renderedFile(path, Buffer.from(promptFile(format, { name, description, body: relinked.toString() })));
  };
  return { entry: bundle.files.get(SKILL_FILE) as TreeEntry, finish };
}

/** Reads, in one batch, the files that have to be rewritten. */
export async function finishDrafts(drafts: readonly Draft[], blobs: Blobs): Promise<DesiredFile[]> {
  await blobs.load(drafts.filter((draft) => 'finish' in draft).map(({ entry }) => entry));
  return drafts.map((draft) => ('finish' in draft ? draft.finish(blobs.get(draft.entry)) : draft));
}

/** Loads what is needed, and gives the way to each file's bytes. */
export async function loadDesired(files: readonly DesiredFile[], blobs: Blobs): Promise<(file: DesiredFile) => Buffer> {
  await blobs.load(
    files.map(({ content }) => content).filter((content): content is TreeEntry => !Buffer.isBuffer(content)),
  );
  return ({ content }) => (Buffer.isBuffer(content) ? content : blobs.get(content));
}
