import { structuredPatch } from 'diff';
import { groupBy, sortBy, unique, uniqueBy } from '../../base/collections.js';
import { type Notice, SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { isWithin, joinPath, parentOf, pathBelow } from '../../base/paths.js';
import { firstFew, isBinary } from '../../base/text.js';
import { findAddedFiles } from '../../installed/added-files.js';
import { installedFiles } from '../../installed/files.js';
import { findPrivateFiles } from '../../installed/own-skills.js';
import { skillFileOf, skillFolderOf } from '../../installed/owners.js';
import { type Records, readRecords } from '../../installed/records.js';
import { carryEdit } from '../../model/carry-edit.js';
import { bytesWrittenBy } from '../../model/transaction.js';
import { type LoadedProject, loadProject } from '../../project/load.js';
import type { Project } from '../../project/locate.js';
import { parseSourceKey } from '../../project/lock/lock.js';
import { loadPersonalLayer } from '../../project/personal.js';
import type { RunOptions } from '../../sync/options.js';
import { mergeText } from '../../sync/plan/merge.js';
import type { PlannedFile } from '../../sync/plan/planned-file.js';
import type { FileVersions, SyncPlan } from '../../sync/plan/sync-plan.js';
import { planForDiff } from './diff.js';

export interface Patch {
  /** The source in whose repository the patch applies. It is `null` if there are no edits. */
  readonly source: string | null;
  readonly patch: Buffer;
  /** An error for each edit that the patch lacks. */
  readonly notices: readonly Notice[];
}

/** A file of a source, as it is there and as the user's edit would make it. */
interface SourceEdit {
  readonly name: string;
  readonly source: string;
  readonly path: string;
  readonly before: Buffer | undefined;
  /** It is absent if the user has deleted the file. */
  readonly after: Buffer | undefined;
  readonly executable?: boolean;
}

function notInPatch(name: string, path: string, reason: string): Notice {
  return {
    level: 'error',
    code: 'patch_incomplete',
    name,
    path,
    message: `${path} is not in the patch, since ${reason}`,
    hint: `\`skills diff ${name}\` shows the edit, which you can pass on by hand.`,
  };
}

/** The user's text on top of the source's present version. It is absent where the two conflict. */
function editedText(
  { outcome, change, base: baseHash }: PlannedFile,
  { base, mine, theirs }: FileVersions,
): Buffer | undefined {
  if (outcome === 'conflict' || !theirs || !mine) return undefined;
  if (change?.bytes) return bytesWrittenBy(change);
  const isCurrent = baseHash === hashContent(Buffer.from(theirs));
  return isCurrent ? Buffer.from(mine) : base && mergeText(Buffer.from(base), Buffer.from(mine), Buffer.from(theirs));
}

function editsOfInstalled({ files, versions, lockAfter }: SyncPlan): (SourceEdit | Notice)[] {
  return files.flatMap((file) => {
    const { path, owner, outcome } = file;
    const { source, theirs, ...others } = versions?.get(path) ?? {};
    const isEdit = ['edited', 'merged', 'conflict', 'overridden'].includes(outcome);
    if (!isEdit || !owner || !theirs || lockAfter.originals.has(owner.name)) return [];
    if (!source) return notInPatch(owner.name, path, 'its source has no such file');
    const edited = editedText(file, { ...others, theirs });
    if (!edited) return notInPatch(owner.name, path, "the edit conflicts with the source's present version");
    const before = Buffer.from(source.bytes);
    return {
      name: owner.name,
      source: source.label,
      path: source.path,
      before,
      after: carryEdit(Buffer.from(theirs), edited, before),
    };
  });
}

/** The files of a skill's own folder that were installed here and are gone, as long as no sync has put them back. */
function editsOfDeleted(
  { files, versions }: SyncPlan,
  { lock, disk }: LoadedProject,
  { written }: Records,
): SourceEdit[] {
  return files.flatMap(({ path, owner, isNew }) => {
    const { source } = versions?.get(path) ?? {};
    const skill = owner && lock.skills.get(owner.name);
    if (!isNew || !owner || !skill || !source || !written.has(path) || !isWithin(skill.path, source.path)) return [];
    if (disk.hashAt(skillFileOf(owner) ?? path) === undefined) return [];
    const { label, bytes, executable } = source;
    return {
      name: owner.name,
      source: label,
      path: source.path,
      before: Buffer.from(bytes),
      after: undefined,
      executable,
    };
  });
}

async function editsOfAdded(loaded: LoadedProject, { written }: Records): Promise<SourceEdit[]> {
  const { lock, config, disk } = loaded;
  const installed = installedFiles(loaded, written);
  const added = findAddedFiles(loaded, installed).flatMap(({ name, path }) => {
    const owner = installed.ownerOf(path);
    return owner && disk.hashAt(path) ? { name, path, folder: skillFolderOf(owner) } : [];
  });
  const privateFiles = await findPrivateFiles(added, loaded);
  return added.flatMap(({ name, path, folder }) => {
    const own = lock.skills.get(name);
    const skill = own ?? [...lock.skills.values()].find(({ category }) => category === name);
    if (!skill || skill.workflow || skill.subagent || privateFiles.has(path)) return [];
    const { id } = parseSourceKey(skill.source);
    const source = config.requests.find(({ address }) => address.id === id)?.address.label ?? id;
    const file = disk.file(path);
    const inSource = joinPath(own ? skill.path : parentOf(skill.path), pathBelow(folder, path));
    return {
      name,
      source,
      path: inSource,
      before: undefined,
      after: disk.read(path) as Buffer,
      executable: typeof file !== 'string' && file.executable,
    };
  });
}

/** Joins the edits that several copies make to one file of the source. */
function joinCopies([first, ...others]: readonly [SourceEdit, ...SourceEdit[]]): SourceEdit | Notice {
  const { name, path, before } = first;
  // A deletion gives way to an edit of another copy.
  const [text, ...otherTexts] = uniqueBy(
    [first, ...others].flatMap(({ after }) => after ?? []),
    hashContent,
  );
  const after = otherTexts.reduce(
    (merged: Buffer | undefined, next) => merged && before && mergeText(before, merged, next),
    text,
  );
  if (text && !after) return notInPatch(name, path, 'its copies are edited in ways that clash');
  return [before, after].some((bytes) => bytes && isBinary(bytes))
    ? notInPatch(name, path, 'it is not UTF-8 text')
    : { ...first, after };
}

/** One file's part of a patch. Its text is Latin-1, which keeps every byte as it is. */
function formatEdit({ path, before, after, executable }: SourceEdit): string {
  const { hunks } = structuredPatch('', '', before?.toString('latin1') ?? '', after?.toString('latin1') ?? '', '', '', {
    context: 3,
  });
  if (before && after && hunks.length === 0) return '';
  const name = Buffer.from(path).toString('latin1');
  // Git counts a range without lines from the line before it.
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const lines = [
    `diff --git a/${name} b/${name}`,
    ...(before && after ? [] : [`${before ? 'deleted' : 'new'} file mode ${executable ? '100755' : '100644'}`]),
    ...(hunks.length > 0
      ? [before ? `--- a/${name}` : '--- /dev/null', after ? `+++ b/${name}` : '+++ /dev/null']
      : []),
    ...hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]),
  ];
  return `${lines.join('\n')}\n`;
}

function isNotice(item: SourceEdit | Notice): item is Notice {
  return 'level' in item;
}

/** The user's edits as a patch for their source's repository. `written` names one skill, or one source. */
export async function patch(project: Project, written: string | undefined, options: RunOptions): Promise<Patch> {
  const loaded = loadProject(project);
  const isSource = loaded.config.requests.some(({ address }) => address.label === written);
  const { plans, only, basis } = await planForDiff(project, isSource ? undefined : written, options);
  const all: (SourceEdit | Notice)[] = [];
  for (const plan of plans) {
    const layer = plan.project.personal ? loadPersonalLayer(loaded) : basis.loaded;
    const records = plan.project.personal ? await readRecords(layer) : basis.records;
    all.push(
      ...editsOfInstalled(plan),
      ...editsOfDeleted(plan, layer, records),
      ...(await editsOfAdded(layer, records)),
    );
  }
  const chosen = all.filter(
    (item) => (only === undefined || item.name === only) && (!isSource || isNotice(item) || item.source === written),
  );

  const found = chosen.filter((item): item is SourceEdit => !isNotice(item));
  const sources = unique(
    found.filter(({ before, after }) => !after || !before?.equals(after)).map(({ source }) => source),
  );
  if (sources.length > 1) {
    const message = `a patch is for one repository, and you have edited skills of ${firstFew(sources)}`;
    throw new SkillsError('usage', message, `name a skill or a source, as in \`skills diff --patch ${sources[0]}\`.`);
  }
  const joined = sortBy(
    groupBy(found, ({ source, path }) => `${source}\n${path}`),
    ([key]) => key,
  ).map(([, copies]) => joinCopies(copies));
  const text = joined.flatMap((item) => (isNotice(item) ? [] : formatEdit(item))).join('');
  return {
    source: sources[0] ?? null,
    patch: Buffer.from(text, 'latin1'),
    notices: [...chosen, ...joined].filter(isNotice),
  };
}
