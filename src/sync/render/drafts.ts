import { DESTINATIONS } from '../../agents/destinations.js';
import { memoized } from '../../base/collections.js';
import { hashContent } from '../../base/hash.js';
import { repairFileOfSkill } from '../../model/front-matter/repair.js';
import { flawsOf, SKILL_FILE } from '../../model/skill.js';
import type { DesiredFile } from '../../sources/desired-file.js';
import type { BlobLoader, TreeEntry } from '../../sources/tree.js';
import type { SelectedArtifact } from '../select/select.js';
import { foldersForCopies, linksInCopy, type RenderContext, referencesInFile, renderAgentFile } from './files.js';
import { copyFolderOf, type Placement } from './place.js';
import { linksStayValid, relinkMarkdown } from './relink.js';
import { repointReferences } from './repoint.js';

/** A file that differs from its source's entry, and so has no hash until that entry has been read. */
interface Rewrite extends Omit<DesiredFile, 'hash' | 'content'> {
  readonly entry: TreeEntry;
  readonly rewrite: (source: Buffer) => Buffer;
}

/** Most files equal their source's, and are known without being read. */
export type Draft = DesiredFile | Rewrite;

type Drafted = Pick<SelectedArtifact, 'artifact' | 'inspection' | 'name'>;

export function needsRepair({ artifact, inspection, name }: Drafted): boolean {
  const isSkillFolder = DESTINATIONS[artifact.kind].subfolder === undefined;
  return isSkillFolder && inspection.info !== undefined && flawsOf(inspection.info, name).length > 0;
}

/** The files from outside an artifact's folder that come along with it. */
function draftCopiedFiles(placement: Placement, context: RenderContext): Draft[] {
  return (context.followed?.copies ?? []).flatMap(({ path: innerPath, sourcePath, entry, hash, mergeable }) =>
    foldersForCopies(placement, context.layout).map((folder): Draft => {
      const links = { ...linksInCopy(placement, folder, innerPath, context), from: sourcePath, movesWith: undefined };
      const references = referencesInFile(placement, innerPath, links, context);
      const file = { path: links.to, executable: entry.executable, mergeable };
      if (!references) return { ...file, hash, content: entry };
      return { ...file, entry, rewrite: (source) => repointReferences(source, references) };
    }),
  );
}

/** Drafts every file of an artifact: its copies, the files copied in from outside it, and the agents' own formats. */
export function draftArtifact(selected: Drafted, placement: Placement, context: RenderContext): Draft[] {
  const { artifact, inspection, name } = selected;
  const isFlawed = needsRepair(selected);
  const drafts = draftCopiedFiles(placement, context);

  for (const { path: innerPath, hash, mergeable, flaws, links: outwardLinks } of inspection.files) {
    const entry = artifact.files.get(innerPath) as TreeEntry;
    const { executable } = entry;
    const repair = innerPath === SKILL_FILE ? isFlawed : flaws !== undefined;
    const repaired =
      repair && memoized((source: Buffer) => repairFileOfSkill(source, innerPath, name, context.corrections));
    const hasReferences = context.followed?.targets.has(innerPath) === true;
    const links = artifact.isSingleFile || hasReferences ? 'unlisted' : outwardLinks;
    for (const folder of placement.folders) {
      const path = `${copyFolderOf(placement, folder)}/${innerPath}`;
      const linkContext = links && linksInCopy(placement, folder, innerPath, context);
      const keepsLinks = !linkContext || (links !== 'unlisted' && linksStayValid(links, linkContext));
      if (keepsLinks && !repair) {
        drafts.push({ path, hash, executable, mergeable, content: entry });
        continue;
      }
      const rewrite = (source: Buffer): Buffer => {
        const bytes = repaired ? repaired(source) : source;
        if (!linkContext) return bytes;
        const references = referencesInFile(placement, innerPath, linkContext, context);
        return references ? repointReferences(bytes, references) : relinkMarkdown(bytes, linkContext);
      };
      drafts.push({ path, executable, mergeable, entry, rewrite });
    }
  }

  for (const agentFile of placement.agentFiles) {
    drafts.push({
      path: agentFile.path,
      executable: false,
      mergeable: true,
      entry: artifact.files.get(SKILL_FILE) as TreeEntry,
      rewrite: (source) => renderAgentFile(source, placement, agentFile, context),
    });
  }
  return drafts;
}

/** Reads the files that have to be rewritten in one batch, and rewrites them. */
export async function finishDrafts(drafts: readonly Draft[], blobs: BlobLoader): Promise<DesiredFile[]> {
  await blobs.load(drafts.flatMap((draft) => ('entry' in draft ? draft.entry : [])));
  return drafts.map((draft) => {
    if (!('entry' in draft)) return draft;
    const { path, executable, mergeable, entry, rewrite } = draft;
    const content = rewrite(blobs.get(entry));
    return { path, hash: hashContent(content), executable, mergeable, content, renderedFrom: entry };
  });
}
