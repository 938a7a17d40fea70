import { unique, valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { resultOrError, SkillsError } from '../../base/errors.js';
import { parseJson, toLf } from '../../base/text.js';
import type { Revision } from '../../sources/tree.js';
import { LOCK_VERSION, type Lock, type LockedSkill, NO_LOCK, type ParsedLock } from './lock.js';
import { type LockDocument, lockSchema, sourcesSchema } from './schema.js';

/** A hunk as Git writes it. The groups are our side and their side; a base between the two is skipped. */
const CONFLICT_HUNK = /^<{7}.*\n([\s\S]*?)(?:^\|{7}.*\n[\s\S]*?)?^={7,}\n([\s\S]*?)^>{7}.*\n?/gm;

function validate(json: string, file: string): LockDocument | SkillsError {
  const value = parseJson(json);
  const version = valueAt(value, 'version');
  if (typeof version === 'number' && version > LOCK_VERSION) {
    const message = `${file} has format ${version}, and this skillsrc reads up to ${LOCK_VERSION}`;
    throw new SkillsError('lock_too_new', message, 'upgrade skillsrc.');
  }
  const result = lockSchema.safeParse(value);
  if (result.success && version === LOCK_VERSION) return result.data;
  const badKey = result.error?.issues[0]?.path.join('.') || 'version';
  return new SkillsError(
    'lock_invalid',
    value === undefined ? `${file} is not valid JSON` : `${file} has a bad "${badKey}"`,
    'restore it from Git, or delete it to resolve every source again.',
  );
}

function lockOf(document: LockDocument): Lock {
  const skills = new Map<string, LockedSkill>();
  const files = new Map<string, string>();
  for (const [name, { files: hashes, ...skill }] of Object.entries(document.skills)) {
    skills.set(name, skill);
    for (const [innerPath, hash] of Object.entries(hashes))
      for (const folder of skill.folders) files.set(`${folder}/${name}/${innerPath}`, hash);
  }
  for (const [path, hash] of Object.entries(document.files)) files.set(path, hash);
  return {
    agents: document.agents,
    registered: document.registered ?? [],
    presets: new Map(Object.entries(document.presets ?? {})),
    sources: new Map(Object.entries(document.sources)),
    categories: new Map(Object.entries(document.categories)),
    skills,
    files,
    bases: new Map(Object.entries(document.bases ?? {})),
    originals: new Map(Object.entries(document.originals ?? {})),
    mirrored: new Map(Object.entries(document.mirrored ?? {})),
  };
}

/** Git merges lines, so one side of a merged file may have a comma too many or too few at the end of a line. */
function withCommasMended(json: string): string {
  return json.replace(/,(?=\n\s*[}\]])/g, '').replace(/(?<=["}\]]|true)(?=\n\s*")/g, ',');
}

/** A side that is not a sound lock as a whole may still say which commits it has. */
function parseSide(side: string, file: string): Lock {
  const json = withCommasMended(side);
  const document = validate(json, file);
  if (!(document instanceof SkillsError)) return lockOf(document);
  const section = /^ {2}"sources": (\{[\s\S]*?^ {2}\})/m.exec(json)?.[1] ?? '';
  return { ...NO_LOCK, sources: new Map(Object.entries(sourcesSchema.safeParse(parseJson(section)).data ?? {})) };
}

/** The revisions that both sides have, and those of sources that only one side knows. */
function agreedRevisions<T extends Revision>(
  ours: ReadonlyMap<string, T>,
  theirs: ReadonlyMap<string, T>,
): Map<string, T> {
  const isAgreed = ([key, revision]: [string, Revision]): boolean => {
    const other = theirs.get(key) ?? revision;
    return other.commit === revision.commit && other.digest === revision.digest;
  };
  return new Map([...new Map([...theirs, ...ours])].filter(isAgreed));
}

function joinSides(ours: Lock, theirs: Lock): ParsedLock {
  return {
    agents: unique([...ours.agents, ...theirs.agents]),
    registered: unique([...ours.registered, ...theirs.registered]),
    presets: agreedRevisions(ours.presets, theirs.presets),
    sources: agreedRevisions(ours.sources, theirs.sources),
    categories: new Map([...theirs.categories, ...ours.categories]),
    skills: new Map([...theirs.skills, ...ours.skills]),
    files: new Map([...theirs.files, ...ours.files]),
    bases: new Map([...theirs.bases, ...ours.bases]),
    originals: new Map([...theirs.originals, ...ours.originals]),
    mirrored: new Map([...theirs.mirrored, ...ours.mirrored]),
    conflictSides: [ours, theirs],
  };
}

/** Reads a lock, which may have Git's conflict markers. `file` is what errors call it. */
export function parseLock(bytes: Buffer | undefined, file: string): ParsedLock {
  if (!bytes) return NO_LOCK;
  const json = toLf(decode(bytes));
  if (/^<{7}/m.test(json))
    return joinSides(
      parseSide(json.replace(CONFLICT_HUNK, '$1'), file),
      parseSide(json.replace(CONFLICT_HUNK, '$2'), file),
    );
  const document = validate(json, file);
  if (document instanceof SkillsError) throw document;
  return lockOf(document);
}

/** Reads a copy or a past version of the lock. One that cannot be read is treated as absent. */
export function parseLockCopy(bytes: Buffer | undefined): Lock | undefined {
  const lock = bytes && resultOrError(() => parseLock(bytes, 'the lock'));
  return lock instanceof SkillsError ? undefined : lock;
}
