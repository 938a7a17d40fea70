import { groupBy, uniqueBy } from '../../../base/collections.js';
import type { Disk } from '../../../base/disk.js';
import type { Notice } from '../../../base/errors.js';
import { hashContent } from '../../../base/hash.js';
import { skillFileOf } from '../../../installed/owners.js';
import { UNKNOWN_BASE } from '../../../installed/ownership.js';
import { carryEdit } from '../../../model/carry-edit.js';
import { bytesWrittenBy } from '../../../model/transaction.js';
import { type DesiredFile, loadDesired } from '../../../sources/desired-file.js';
import type { BlobLoader } from '../../../sources/tree.js';
import { mergeFile } from '../merge.js';
import type { PlannedFile } from '../planned-file.js';
import { clashNotice } from './clash.js';
import { changesIn, type FileCopy, type FileGroup } from './groups.js';

// Each copy has been planned by itself, against its source. This module changes those plans so that the copies agree.

export interface MirroredCopies {
  readonly files: readonly PlannedFile[];
  /** The hash of each edited or added file whose copies agree. */
  readonly agreed: ReadonlyMap<string, string>;
  /** The bytes behind those hashes, which a later merge of two copies starts from. */
  readonly agreedBytes: ReadonlyMap<string, Buffer>;
  readonly notices: readonly Notice[];
}

interface Versions {
  readonly disk: Disk;
  /** Earlier versions by hash. */
  readonly earlier: ReadonlyMap<string, Buffer>;
  bytesOf(file: DesiredFile): Buffer;
}

type Decision =
  /** Every copy gets this content, which is written as the copy `from` has it. */
  | { readonly kind: 'content'; readonly bytes: Buffer; readonly from: FileCopy }
  | { readonly kind: 'delete' }
  | { readonly kind: 'leave' }
  /** An edit conflicts with the source, so no copy moves on until that is settled. */
  | { readonly kind: 'wait' }
  | { readonly kind: 'clash'; readonly copies: readonly FileCopy[]; readonly isStartKnown: boolean };

function contentOf({ foundAt }: FileCopy, { disk }: Versions): Buffer {
  return disk.readOrEmpty(foundAt);
}

function baseOf({ base, wanted }: FileCopy, { earlier, bytesOf }: Versions): Buffer | undefined {
  return wanted && base === wanted.hash ? bytesOf(wanted) : earlier.get(base ?? '');
}

/** Merges the edits of several copies with each other, and then with whatever the source has changed. */
function mergeCopies(copies: readonly [FileCopy, ...FileCopy[]], agreedOnEdit: boolean, versions: Versions): Decision {
  const [first, ...others] = copies;
  const base = baseOf(first, versions);
  const start = agreedOnEdit ? versions.earlier.get(first.agreed ?? '') : base;
  let merged: Buffer | undefined = contentOf(first, versions);
  for (const other of others) {
    const otherBase = other.base === first.base ? undefined : baseOf(other, versions);
    const content =
      base && otherBase ? carryEdit(otherBase, contentOf(other, versions), base) : contentOf(other, versions);
    if (!merged || hashContent(content) !== hashContent(merged))
      merged = merged && start && mergeFile(first.path, start, merged, content);
  }
  const takesSourceChange =
    first.isLeaving || copies.some(({ planned }) => planned?.outcome === 'merged' || planned?.outcome === 'written');
  if (merged && first.wanted && takesSourceChange && first.base !== first.wanted.hash)
    merged = base && mergeFile(first.path, base, merged, versions.bytesOf(first.wanted));
  return merged
    ? { kind: 'content', bytes: merged, from: first }
    : { kind: 'clash', copies, isStartKnown: start !== undefined || !first.base };
}

function decide(group: FileGroup, versions: Versions): Decision {
  const { changed, holders, agreedOnEdit } = changesIn(group);
  // A deletion gives way to an edit, since that loses nothing.
  if (changed.length === 0 && agreedOnEdit && group.some(({ isDeleted }) => isDeleted)) return { kind: 'delete' };
  // A file that the source has dropped may stay under `prune: false`, and a new copy then needs it too.
  const unchanged = holders[0] ?? group.find(({ hash, wanted }) => hash !== undefined && !wanted);
  const [first = unchanged, ...others] = uniqueBy(changed, ({ hash }) => hash);
  if (!first) return { kind: 'leave' };
  if ([first, ...others].some(({ planned }) => planned?.outcome === 'conflict')) return { kind: 'wait' };
  if (others.length > 0 || first.isLeaving) return mergeCopies([first, ...others], agreedOnEdit, versions);
  return { kind: 'content', bytes: bytesWrittenBy(first.planned?.change) ?? contentOf(first, versions), from: first };
}

function withContent(
  copy: FileCopy,
  { bytes: content, from }: Decision & { kind: 'content' },
  versions: Versions,
): { file: PlannedFile; bytes: Buffer } {
  const { path, owner, wanted, planned, foundAt } = copy;
  const { disk, bytesOf } = versions;
  const isRenderedAlike = !wanted || !from.wanted || wanted.hash === from.wanted.hash;
  const bytes = isRenderedAlike ? content : carryEdit(bytesOf(from.wanted), content, bytesOf(wanted));
  const [hash, actual] = [hashContent(bytes), disk.hashAt(path)];
  const base = wanted?.hash ?? from.planned?.base;
  const isEdit = hash !== wanted?.hash;
  const common = {
    path,
    owner,
    base,
    from: planned?.from,
    isWanted: wanted !== undefined,
    isNew: actual === undefined,
  };
  const staysAs = wanted ? 'edited' : from.planned?.outcome === 'orphaned' ? 'orphaned' : 'retained';
  if (hash === actual) {
    const isAsPlanned = planned && (planned.change ? planned.change.hash === hash : planned.outcome !== 'conflict');
    return { bytes, file: isAsPlanned ? planned : { ...common, outcome: isEdit ? staysAs : 'unchanged' } };
  }
  if (planned?.change?.hash === hash) return { bytes, file: planned };

  const donor = disk.fileWithoutLinks(from.foundAt);
  const executable = wanted?.executable || (typeof donor !== 'string' && donor.executable);
  const backup = actual !== undefined && (foundAt !== path || actual !== copy.base);
  const file: PlannedFile = {
    ...common,
    outcome: isEdit ? staysAs : 'written',
    isMirrored: true,
    change: { path, bytes, hash, executable, backup },
    pending: { hash, base: base ?? UNKNOWN_BASE },
  };
  return { bytes, file };
}

function deleted({ path, owner, hash, planned }: FileCopy): PlannedFile[] {
  if (hash === undefined || planned?.from) return [];
  const change = { path, bytes: null, backup: true };
  return [{ path, owner, outcome: 'deleted', isNew: false, isWanted: false, isMirrored: true, change }];
}

/** Deletes a file whose edit the other copies now have. If it is a `SKILL.md`, the files kept beside it are deleted too. */
function departed(copy: FileCopy, plannedFiles: readonly PlannedFile[]): PlannedFile[] {
  const isSpared = ({ owner, outcome, change }: PlannedFile): boolean =>
    outcome === 'retained' && !change && skillFileOf(owner) === copy.path;
  return [...deleted(copy), ...plannedFiles.filter(isSpared).flatMap(({ path }) => deleted({ ...copy, path }))];
}

/** Leaves a file as it is, at the version that it started from. A file that moves with its skill still moves. */
function leftAsItIs(file: PlannedFile, base: string | undefined): PlannedFile {
  const { path, owner, isNew, isWanted, outcome, from, replacesEdit } = file;
  if (!file.change || !isWanted || isNew || from !== undefined || replacesEdit || base === undefined) return file;
  return { path, owner, isNew, isWanted, base, outcome: outcome === 'written' ? 'unchanged' : 'edited' };
}

/** Plans the same content for all copies of each file. A skill whose copies clash stays as it is, in all its files. */
export async function mirrorCopies(
  groups: readonly FileGroup[],
  plannedFiles: readonly PlannedFile[],
  { disk, earlier, baseAt }: Omit<Versions, 'bytesOf'> & { baseAt(path: string): string | undefined },
  blobs: BlobLoader,
): Promise<MirroredCopies> {
  const bytesOf = await loadDesired(
    groups.flat().flatMap(({ wanted }) => wanted ?? []),
    blobs,
  );
  const versions = { disk, earlier, bytesOf };
  const files = new Map(plannedFiles.map((file) => [file.path, file]));
  const [agreed, agreedBytes, notices] = [new Map<string, string>(), new Map<string, Buffer>(), [] as Notice[]];
  const leaveUnchanged = (paths: readonly string[]): void => {
    for (const file of paths.flatMap((path) => files.get(path) ?? []))
      files.set(file.path, leftAsItIs(file, baseAt(file.path)));
  };

  for (const [name, ofSkill] of groupBy(groups, ([{ owner }]) => owner.name)) {
    const decisions = ofSkill.map((group) => ({ group, decision: decide(group, versions) }));
    const clashes = decisions.flatMap(({ decision }) => (decision.kind === 'clash' ? decision : []));
    for (const { copies, isStartKnown } of clashes)
      notices.push(
        clashNotice(
          name,
          copies.map(({ path }) => path),
          isStartKnown,
        ),
      );
    if (clashes.length > 0)
      leaveUnchanged(plannedFiles.filter(({ owner }) => owner?.name === name).map(({ path }) => path));

    for (const { group, decision } of decisions) {
      if (clashes.length > 0 || decision.kind === 'wait') {
        leaveUnchanged(group.map(({ path }) => path));
        for (const { path, agreed: hash, hash: actual, isDeleted } of group)
          if (hash && (actual || isDeleted)) agreed.set(path, hash);
      } else if (decision.kind === 'delete') {
        for (const file of group.flatMap(deleted)) files.set(file.path, file);
      } else if (decision.kind === 'content') {
        const leaving = group.filter(({ isLeaving }) => isLeaving);
        for (const file of leaving.flatMap((copy) => departed(copy, plannedFiles))) files.set(file.path, file);
        for (const copy of group.filter(({ isLeaving }) => !isLeaving)) {
          const { file, bytes } = withContent(copy, decision, versions);
          if (file.change || copy.planned) files.set(copy.path, file);
          const hash = hashContent(bytes);
          if (hash === file.base || group.length - leaving.length === 1) continue;
          agreed.set(copy.path, hash);
          agreedBytes.set(hash, bytes);
        }
      }
    }
  }
  return { files: [...files.values()], agreed, agreedBytes, notices };
}
