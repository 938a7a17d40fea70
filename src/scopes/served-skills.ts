import { basename, join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { DEFERRED_FOLDER } from '../agents/table.js';
import { groupBy, memoized, sortBy, uniqueBy, valueAt } from '../base/collections.js';
import { FieldError, SkillsError } from '../base/errors.js';
import { hasSignature, lstat } from '../base/probe.js';
import { parseJson } from '../base/text.js';
import { ownCategory, type Tier } from '../indexes/catalog.js';
import { SKILL_INDEX_FILE } from '../indexes/skill-index.js';
import { editedFirstByLock, REFUSED_LINK } from '../installed/copies.js';
import { malformedAppliesTo } from '../model/gates.js';
import { HANDLER_FILES, headerOfHandler } from './handler-folders.js';
import { readIfReadable, readSkillHeader, SCRATCH_BYTES, type SkillHeader } from './read.js';
import type { SearchFolder } from './search-folders.js';
import {
  areCopies,
  copiesOf,
  type FoundFiles,
  preferredPathOf,
  type SkillCopies,
  type SkillFile,
} from './skill-files.js';
import type { LoadError, Shadowed } from './types.js';

/** The copy of a skill that the loader serves. */
export interface LoaderEntry extends SkillFile {
  /** The body cache replaces the header when it finds that the file has changed. */
  header: SkillHeader;
  /** The tier that the skill's folder or a `skill-index.json` gives it, if either does. */
  readonly markedTier: Tier | undefined;
  /** The absolute path of its `index.ts` or `index.js`. */
  readonly handler: string | undefined;
}

/** The skills that one pass over the search folders finds. The loader, `match` and `list --all` all start from it. */
export interface ServedSkills {
  /** The skills that are served, sorted by id. */
  readonly skills: ReadonlyMap<string, LoaderEntry>;
  readonly errors: readonly LoadError[];
  readonly shadowed: readonly Shadowed[];
  /** Every file that could be read, in order of precedence. */
  readonly readable: readonly ReadableFile[];
}

export interface ReadableFile extends SkillFile {
  readonly header: SkillHeader;
  readonly hash: string;
}

const FILES_BETWEEN_PAUSES = 256;
const ERROR_REASONS = ['symlink_refused', 'unsafe_yaml', 'frontmatter_unterminated', 'io_failure'] as const;

/** A skill that a sync did not install is in the category that it declares, or else in its parent folder's. */
export function categoryOf({ locked, header, parent }: LoaderEntry): string {
  return locked?.category ?? ownCategory(header, parent);
}

/** Whether only the user may start a skill, so that it is never offered to a model. */
export function isManualOnly({ header, hasManualOnlyPolicy }: LoaderEntry): boolean {
  return header.manualOnly || hasManualOnlyPolicy;
}

function loadErrorOf({ id, searchFolder, path }: SkillFile, error: SkillsError): LoadError {
  const reason = ERROR_REASONS.find((candidate) => candidate === error.code) ?? 'schema';
  const message = reason === 'symlink_refused' && searchFolder.asScanned ? REFUSED_LINK : error.message;
  return {
    reason,
    id,
    scope: searchFolder.scope,
    path,
    message,
    ...(error instanceof FieldError && { field: error.field }),
  };
}

/** Returns a function that gives a skill's tier. Each folder's `skill-index.json` is read only once. */
function tierReader(folders: readonly SearchFolder[]): (copies: SkillCopies) => Tier | undefined {
  const indexIn = memoized((root: string) => parseJson(readIfReadable(join(root, SKILL_INDEX_FILE))?.toString() ?? ''));
  return (copies) => {
    const [{ id, searchFolder }] = copies;
    if (searchFolder.asScanned)
      return copies.every((copy) => copy.searchFolder.asScanned?.tier === 'deferred') ? 'deferred' : 'always';
    for (const { scope, root } of folders) {
      const tier = scope === searchFolder.scope && valueAt(indexIn(root), 'skills', id, 'tier');
      if (tier === 'always' || tier === 'deferred') return tier;
    }
    return copies.every((copy) => basename(copy.searchFolder.root) === basename(DEFERRED_FOLDER))
      ? 'deferred'
      : undefined;
  };
}

function handlerOf(copies: SkillCopies): string | undefined {
  return HANDLER_FILES.map((name) => preferredPathOf(copies, name)).find((path) => lstat(path)?.isFile());
}

/**
 * Throws if an `applies_to` list is malformed, but only for a caller of `SkillLoader`. The commands must serve every
 * skill that the indexes list, so they ignore such a list.
 */
export function checkHeader({ searchFolder }: SkillFile, header: SkillHeader): void {
  if (header.applicability || searchFolder.asScanned) return;
  const field = malformedAppliesTo(header.frontmatter);
  throw new FieldError('schema', field, `${field} must be a list`);
}

/** Gives the header of a file. It calls `read` unless it knows the header already. */
type HeaderOf = (file: SkillFile, read: () => SkillHeader | Promise<SkillHeader>) => SkillHeader | Promise<SkillHeader>;

/** Reuses the header of each file that has not changed since an earlier snapshot. */
export function unlessUnchangedSince(previous: ServedSkills | undefined): HeaderOf {
  const earlier = new Map(previous?.readable.map(({ target, header }) => [target, header]));
  return ({ target }, read) => {
    const header = earlier.get(target);
    return header && hasSignature(lstat(target), header.signature) ? header : read();
  };
}

async function readHeaders(
  files: readonly SkillFile[],
  headerOf: HeaderOf,
): Promise<{ readable: ReadableFile[]; errors: LoadError[] }> {
  const scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  const readable: ReadableFile[] = [];
  const errors: LoadError[] = [];
  for (const [index, file] of files.entries()) {
    if ((index + 1) % FILES_BETWEEN_PAUSES === 0) await yieldToEventLoop();
    try {
      const readHeader = (): SkillHeader | Promise<SkillHeader> =>
        file.isHandlerOnly ? headerOfHandler(file.id, file.target) : readSkillHeader(file.target, scratch);
      const header = await headerOf(file, readHeader);
      checkHeader(file, header);
      readable.push({ header, hash: header.hash, ...file });
    } catch (error) {
      if (!(error instanceof SkillsError)) throw error;
      errors.push(loadErrorOf(file, error));
    }
  }
  return { readable, errors };
}

/** The first of the files with one id is served, unless another copy of the same installed skill is edited. */
function chooseFile(first: ReadableFile, candidates: readonly ReadableFile[]): ReadableFile {
  const lock = first.searchFolder.installation?.lock;
  const copies = candidates.filter((file) => areCopies(first, file));
  return (lock && editedFirstByLock(copies, lock)[0]) ?? first;
}

/** Files with equal content in one scope are one skill, so only a file that differs counts as shadowed. */
function shadowedBy(winner: ReadableFile, candidates: readonly ReadableFile[]): Shadowed[] {
  const [, ...losers] = uniqueBy([winner, ...candidates], ({ searchFolder, hash }) => `${searchFolder.scope} ${hash}`);
  return losers.map((loser) => ({
    event: 'skill_shadowed',
    id: winner.id,
    winnerScope: winner.searchFolder.scope,
    winnerPath: winner.path,
    shadowedScope: loser.searchFolder.scope,
    shadowedPath: loser.path,
  }));
}

/** Reads the front matter of each file, and chooses a file for each id. */
export async function readServedSkills(
  folders: readonly SearchFolder[],
  found: FoundFiles,
  headerOf: HeaderOf,
): Promise<ServedSkills> {
  const { readable, errors } = await readHeaders(found.files, headerOf);
  const filesById = groupBy(found.files, ({ id }) => id);
  const tierOf = tierReader(folders);
  const entries: LoaderEntry[] = [];
  const shadowed = new Map<string, Shadowed>();
  for (const [id, candidates] of groupBy(readable, (file) => file.id)) {
    const winner = chooseFile(candidates[0], candidates);
    const copies = copiesOf(winner, filesById.get(id) ?? []);
    const hasManualOnlyPolicy = copies.some((copy) => copy.hasManualOnlyPolicy);
    entries.push({ markedTier: tierOf(copies), handler: handlerOf(copies), ...winner, hasManualOnlyPolicy });
    for (const event of shadowedBy(winner, candidates)) shadowed.set(event.shadowedPath, event);
  }
  return {
    skills: new Map(sortBy(entries, ({ id }) => id).map((entry) => [entry.id, entry])),
    errors: [...found.errors, ...errors],
    shadowed: readable.flatMap(({ path }) => shadowed.get(path) ?? []),
    readable,
  };
}
