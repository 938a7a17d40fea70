import type { Layout } from '../../agents/layout.js';
import { memoized } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import type { Notice } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import type { InstalledFiles } from '../../installed/files.js';
import type { ScanContext } from '../../installed/scan.js';
import type { Corrections } from '../../model/corrections.js';
import type { LoadedProject } from '../../project/load.js';
import type { Lock } from '../../project/lock/lock.js';
import type { DesiredFile } from '../../sources/desired-file.js';
import type { BlobLoader } from '../../sources/tree.js';
import type { SelectedArtifact, SelectedSkill, Selection } from '../select/select.js';
import { chooseDeferred, tokensOfOtherSkills } from './budget.js';
import { draftArtifact, finishDrafts, needsRepair } from './drafts.js';
import { lockEntries } from './lock-entries.js';
import {
  agentFilesFor,
  isTheSourceItself,
  linkTargetsOf,
  type Placement,
  placeableOf,
  skillsFoldersFor,
} from './place.js';
import { type Compromise, findCompromises } from './restrictions/compromises.js';
import { restrictDrafts } from './restrictions/skill-copies.js';

/** What the project should hold, whatever it holds now. */
export interface Desired extends Pick<Lock, 'sources' | 'categories' | 'skills' | 'originals'> {
  readonly files: ReadonlyMap<string, DesiredFile>;
}

export interface Rendered {
  readonly desired: Desired;
  /** The skills whose front matter is repaired on the way. */
  readonly repaired: readonly SelectedSkill[];
  readonly compromises: readonly Compromise[];
  readonly notices: readonly Notice[];
}

function place(
  selected: SelectedArtifact,
  isDeferred: boolean,
  layout: Layout,
  disk: Disk,
  corrections: Corrections,
): Placement {
  const { name, category, artifact, snapshot, inspection } = selected;
  const { path: sourcePath, isSingleFile } = artifact;
  const placeable = placeableOf(artifact);
  const skillsFolders = skillsFoldersFor(placeable, layout);
  // A sub-agent is installed as a single file, so any other files in its folder need a place too.
  const needsDeferredFolder = isDeferred || (skillsFolders.length === 0 && inspection.files.length > 1);
  const folders = needsDeferredFolder ? [layout.deferredFolder] : skillsFolders;
  const agentFiles = agentFilesFor({ name, folders, ...placeable }, layout, disk, corrections).filter(
    (file) => !isTheSourceItself(file, snapshot.address, sourcePath, disk),
  );
  const sourceId = snapshot.address.id;
  return {
    name,
    category,
    sourceId,
    sourcePath,
    isSingleFile,
    folders,
    agentFiles,
    manualOnly: inspection.manualOnly,
    ...placeable,
  };
}

/** The shared references of two sources, or those and a skill named like their category, may want the same path. */
function firstAtEachPath(
  files: readonly DesiredFile[],
  layout: Layout,
): Pick<Desired, 'files'> & { notices: Notice[] } {
  const byPath = new Map<string, DesiredFile>();
  const notices: Notice[] = [];
  for (const file of files) {
    const { path, hash } = file;
    const first = byPath.get(path);
    if (!first) byPath.set(path, file);
    else if (first.hash !== hash && isWithin(layout.primary, path)) {
      const message = `two different files would be installed at ${path}, and only the first is`;
      const hint = 'give one source another `category`, or `rename` the skill.';
      notices.push({ level: 'error', code: 'path_clash', path, message, hint });
    }
  }
  return { files: byPath, notices };
}

/** Turns the selected artifacts into the files that the project should hold. */
export async function renderDesiredFiles(
  selection: Selection,
  input: Pick<LoadedProject, 'config'> & ScanContext,
  installed: InstalledFiles,
  blobs: BlobLoader,
): Promise<Rendered> {
  const { config, layout, disk } = input;
  const { skills, sharedReferences, categoryLeads, corrections } = selection;

  const listable = skills.filter(({ artifact }) => skillsFoldersFor(placeableOf(artifact), layout).length > 0);
  const otherTokens = (): number =>
    tokensOfOtherSkills(new Set(skills.map(({ name }) => name)), config.prune, input, installed, corrections);
  const budget = layout.global ? undefined : chooseDeferred(listable, selection, config.context, otherTokens);
  const deferred: ReadonlySet<SelectedArtifact> = budget?.deferred ?? new Set();

  const artifacts = [...skills, ...sharedReferences];
  const placementOf = memoized((selected: SelectedArtifact) =>
    place(selected, deferred.has(selected), layout, disk, corrections),
  );
  // A link may cross from one ref of a source to another, so the targets are collected for each source as a whole.
  const targetsIn = memoized((sourceId: string) => {
    const placementsOf = (all: readonly SelectedArtifact[]): Placement[] =>
      all.map(placementOf).filter((placement) => placement.sourceId === sourceId);
    return linkTargetsOf(placementsOf(artifacts), placementsOf(categoryLeads), layout);
  });
  const drafts = artifacts.flatMap((selected) => {
    const { address, contents } = selected.snapshot;
    const followed = selection.followed.get(selected);
    const context = {
      targets: targetsIn(address.id),
      skillsFolder: contents.skillsFolder,
      layout,
      corrections,
      followed,
    };
    const placement = placementOf(selected);
    return restrictDrafts(draftArtifact(selected, placement, context), selected.artifact, placement, context);
  });

  const { files, notices } = firstAtEachPath(await finishDrafts(drafts, blobs), layout);
  return {
    desired: { ...lockEntries(selection, (skill) => placementOf(skill).folders), originals: new Map(), files },
    // A workflow's front matter was never meant for a skill, so its repair is not worth a notice.
    repaired: skills.filter(
      (skill) => skill.artifact.kind !== 'workflow' && placementOf(skill).folders.length > 0 && needsRepair(skill),
    ),
    compromises: corrections.has('restrictions') ? await findCompromises(skills, placementOf, layout, blobs) : [],
    notices: [...(budget?.notices ?? []), ...notices],
  };
}
