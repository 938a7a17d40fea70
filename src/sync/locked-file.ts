import type { Layout } from '../agents/layout.js';
import { Memo } from '../base/cache/memo.js';
import { uniqueBy } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { nameOf, pathBelow } from '../base/paths.js';
import type { ArtifactKind } from '../model/artifact.js';
import { ALL_CORRECTIONS, NO_CORRECTIONS } from '../model/corrections.js';
import { isValidName } from '../model/names.js';
import { SKILL_FILE } from '../model/skill.js';
import { SPECIALISTS } from '../project/config/config.js';
import type { LoadedProject } from '../project/load.js';
import { type Lock, type LockedSkill, parseSourceKey } from '../project/lock/lock.js';
import { type Artifact, referenceArtifacts, skillArtifacts, workflowArtifacts } from '../sources/artifacts.js';
import { loadDesired } from '../sources/desired-file.js';
import { localPluginFolders } from '../sources/plugins/components.js';
import { promptNameOf } from '../sources/plugins/load.js';
import type { Snapshot } from '../sources/snapshot.js';
import type { BlobLoader } from '../sources/tree.js';
import { draftArtifact, finishDrafts } from './render/drafts.js';
import { agentFilesFor, linkTargetsOf, type Placement, placeableOf } from './render/place.js';
import { restrictDrafts } from './render/restrictions/skill-copies.js';
import { type Inspection, inspectBundles } from './select/inspect.js';
import { followReferences } from './select/references/follow.js';
import type { SelectedArtifact } from './select/select.js';

// An edit started from a file as an earlier sync rendered it. The config may have changed since then, so that file is
// rendered again from what the lock of that sync says. That takes the select and the render stage.

function kindOf({ workflow, subagent, category }: LockedSkill): ArtifactKind {
  if (workflow) return 'workflow';
  return subagent || category === SPECIALISTS ? 'subagent' : 'skill';
}

/** A part of a plugin. The catalogue that listed it may be in another source, so the lock has to say what it is. */
function pluginPart(
  skill: LockedSkill,
  pluginName: string,
  offered: Artifact | undefined,
  { tree, contents }: Snapshot,
): Artifact | undefined {
  const { path, category, source } = skill;
  const { base, lockedSeparately } = parseSourceKey(source);
  const local = lockedSeparately
    ? undefined
    : localPluginFolders(contents.marketplace).find(({ name }) => name === pluginName);
  const plugin = { name: pluginName, root: local?.root ?? base };
  const entry = tree.get(path);
  if (!entry) return offered && { ...offered, plugin };
  // A command in a subfolder has that folder in its name.
  const name = promptNameOf(/^(?:commands|agents)\/(.+)/.exec(pathBelow(plugin.root, path))?.[1] ?? nameOf(path));
  return {
    kind: kindOf(skill),
    name,
    folder: name,
    category,
    path,
    plugin,
    isSingleFile: true,
    files: new Map([[SKILL_FILE, entry]]),
  };
}

/** The artifacts of a snapshot that a lock has installed, each with its placement. */
function lockedPlacements(lock: Lock, snapshot: Snapshot, layout: Layout, disk: Disk): Map<Placement, Artifact> {
  const { contents, address } = snapshot;
  const offered = new Map(
    [...skillArtifacts(contents), ...workflowArtifacts(contents)].map((item) => [item.path, item]),
  );
  const sharedReferences = referenceArtifacts(contents);
  const roots = layout.roots.map((root) => root.path);
  const placements = new Map<Placement, Artifact>();
  const categoriesWithReferences = new Set<string>();

  for (const [name, skill] of lock.skills) {
    const { path: sourcePath, category, folders } = skill;
    if (parseSourceKey(skill.source).id !== address.id) continue;
    const found = offered.get(sourcePath);
    const artifact = skill.plugin ? pluginPart(skill, skill.plugin, found, snapshot) : found;
    if (!artifact) continue;
    const placeable = placeableOf({ ...artifact, kind: kindOf(skill) });
    const agentFiles = [ALL_CORRECTIONS, NO_CORRECTIONS]
      .flatMap((corrections) => agentFilesFor({ ...placeable, name, folders }, layout, disk, corrections))
      .filter(({ path }) => lock.files.has(path));
    const common = { category, sourceId: address.id };
    placements.set(
      { ...common, ...placeable, name, sourcePath, isSingleFile: artifact.isSingleFile, folders, agentFiles },
      artifact,
    );

    const references = artifact.isSingleFile ? undefined : sharedReferences.get(artifact.category);
    if (!references || categoriesWithReferences.has(category)) continue;
    categoriesWithReferences.add(category);
    const placement = { ...common, kind: references.kind, name: category, sourcePath: references.path };
    placements.set({ ...placement, folders: roots, agentFiles: [] }, references);
  }
  return placements;
}

/** Reads the artifacts whose files are wanted. The others only have to be known as the targets of references. */
async function inspectLocked(
  artifacts: ReadonlyMap<Placement, Artifact>,
  isWanted: (placement: Placement) => boolean,
  snapshot: Snapshot,
  { blobs, cache }: { blobs: BlobLoader; cache: Memo<Inspection> },
): Promise<Map<Placement, SelectedArtifact>> {
  const wanted = [...artifacts].flatMap(([placement, artifact]) => (isWanted(placement) ? artifact : []));
  const inspections = await inspectBundles(wanted, [], blobs, cache);
  // A call, or a path into an agent's folder, may use the name that another artifact declares in its front matter.
  const usesNames = [...inspections.values()]
    .flatMap(({ files }) => files.flatMap(({ references }) => references ?? []))
    .some(({ form }) => form === 'call' || form === 'agent-folder');
  // A plugin's sub-agent goes by its declared name, and any word of the plugin's texts may be that name.
  const isPluginAgent = ({ kind, plugin, isSingleFile }: Artifact): boolean =>
    kind === 'subagent' && plugin !== undefined && isSingleFile === true;
  const named = [...artifacts.values()].filter((artifact) => usesNames || isPluginAgent(artifact));
  const others = await inspectBundles(named, [], blobs, cache);
  return new Map(
    [...artifacts].map(([placement, artifact]) => {
      const { name, category, kind } = placement;
      const unread = { files: [], warnings: [], findings: [], info: others.get(artifact)?.info };
      const inspection = inspections.get(artifact) ?? unread;
      const declared = isPluginAgent(artifact) ? inspection.info?.declaredName : undefined;
      const sourceName = declared && isValidName(declared) ? declared : artifact.name;
      return [placement, { name, category, artifact: { ...artifact, kind, name: sourceName }, snapshot, inspection }];
    }),
  );
}

/**
 * Renders the files at these paths from a snapshot, as they are placed in a lock. A lock does not say which release
 * wrote it, so each file is given both with and without corrections. Files that the snapshot lacks are left out.
 */
export async function renderLockedFiles(
  paths: readonly string[],
  { lock, layout, snapshot }: { readonly lock: Lock; readonly layout: Layout; readonly snapshot: Snapshot },
  { disk, config, project }: Pick<LoadedProject, 'disk' | 'config' | 'project'>,
  blobs: BlobLoader,
): Promise<Buffer[]> {
  const artifacts = lockedPlacements(lock, snapshot, layout, disk);
  const placements = [...artifacts.keys()];
  const leads = uniqueBy(placements, ({ category }) => category);
  const targets = linkTargetsOf(placements, leads, layout);
  const isWanted = ({ name }: Placement): boolean => paths.some((path) => path.includes(`/${name}`));
  const readers = { blobs, cache: new Memo<Inspection>(project.root, 'inspections') };
  const selected = await inspectLocked(artifacts, isWanted, snapshot, readers);
  const { followed } = await followReferences([...selected.values()], config, readers);

  const drafts = [...selected]
    .filter(([placement, { inspection }]) => isWanted(placement) && !inspection.failure)
    .flatMap(([placement, item]) => {
      const context = { targets, skillsFolder: snapshot.contents.skillsFolder, layout };
      const placed = { ...placement, manualOnly: item.inspection.manualOnly };
      return [
        { ...context, corrections: ALL_CORRECTIONS, followed: followed.get(item) },
        { ...context, corrections: NO_CORRECTIONS },
      ].flatMap((version) => restrictDrafts(draftArtifact(item, placed, version), item.artifact, placed, version));
    });
  const wantedPaths = new Set(paths);
  const files = await finishDrafts(
    drafts.filter(({ path, mergeable }) => mergeable && wantedPaths.has(path)),
    blobs,
  );
  return files.map(await loadDesired(files, blobs));
}
