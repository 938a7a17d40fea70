import * as z from 'zod/mini';
import { lazy, memoized, valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { SkillsError } from '../../base/errors.js';
import { parentOf, pathProblem } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { isValidName } from '../../model/names.js';
import type { CategoryRouting } from '../../model/routing.js';
import type { Pin } from '../../sources/tree.js';

export const LOCK_VERSION = 1;

export interface LockedSkill {
  /** A key of `sources`. */
  readonly source: string;
  /** Its folder in the source. */
  readonly path: string;
  readonly category: string;
  /** Named by `rename`, so the name goes when that does. */
  readonly renamed?: boolean;
  /** A workflow, installed as a skill for agents that have no commands. */
  readonly workflow?: boolean;
  readonly foundations?: readonly string[];
  /** The skills folders that hold a copy. */
  readonly folders: readonly string[];
}

export interface Lock {
  readonly agents: readonly string[];
  /** The settings files that hold a hook or an MCP entry of ours. */
  readonly registered: readonly string[];
  readonly sources: ReadonlyMap<string, Pin>;
  readonly categories: ReadonlyMap<string, CategoryRouting>;
  readonly skills: ReadonlyMap<string, LockedSkill>;
  /** Every installed file's path, and the hash of the source's version as we render it. */
  readonly files: ReadonlyMap<string, string>;
}

/** A lock as found on disk. */
export interface ParsedLock extends Lock {
  /** With conflict markers, the hashes on the other side. Files of either side are ours. */
  readonly otherFiles: ReadonlyMap<string, string>;
  readonly conflicted: boolean;
}

export const NO_LOCK: ParsedLock = {
  agents: [],
  registered: [],
  sources: new Map(),
  categories: new Map(),
  skills: new Map(),
  files: new Map(),
  otherFiles: new Map(),
  conflicted: false,
};

const schema = lazy(() => {
  const text = z.optional(z.string());
  const texts = z.array(z.string());
  const flag = z.optional(z.boolean());
  const name = z.string().check(z.refine(isValidName));
  const hashes = z.record(z.string(), z.string());
  return z.object({
    agents: texts,
    registered: z.optional(texts),
    sources: z.record(
      z.string(),
      z.object({
        commit: z.optional(z.string().check(z.regex(/^[\da-f]{40}$/))),
        digest: z.optional(z.string().check(z.regex(/^sha256:[\da-f]{64}$/))),
        date: text,
        branch: flag,
        package: text,
      }),
    ),
    categories: z.record(
      name,
      z.object({ suffixes: z.optional(texts), broad: z.optional(texts), base: text, version: text, updated: text }),
    ),
    skills: z.record(
      name,
      z.object({
        source: z.string(),
        path: z.string(),
        category: name,
        renamed: flag,
        workflow: flag,
        foundations: z.optional(texts),
        folders: texts,
        files: hashes,
      }),
    ),
    files: hashes,
  });
});

/** A source's id, then any ref, folder, and category that was updated apart from the others. */
export function sourceKey(id: string, ref: string | undefined, base: string, apart?: string): string {
  return `${id}${ref ? ` #${ref}` : ''}${base && ` :${base}`}${apart ? ` @${apart}` : ''}`;
}

export const sourceOfKey = memoized((key: string): Readonly<{ id: string; ref?: string; apart?: string }> => {
  const [, id = key, ref, apart] = /^(.*?)(?: #(\S+))?(?: :.*?)?(?: @([a-z\d-]+))?$/s.exec(key) ?? [];
  return { id, ref, apart };
});

/** A skill's identity across the refs and commits of its source. */
export function identityOf(sourceId: string, path: string): string {
  return `${sourceId}\n${path}`;
}

export function lockedIdentity({ source, path }: LockedSkill): string {
  return identityOf(sourceOfKey(source).id, path);
}

type Document = z.infer<ReturnType<typeof schema>>;

function validDocument(json: string, file: string): Document | SkillsError {
  const value = parseJson(json);
  const version = valueAt(value, 'version');
  if (typeof version === 'number' && version > LOCK_VERSION) {
    throw new SkillsError(
      'lock_too_new',
      `${file} has format ${version}, and this skillsrc reads up to ${LOCK_VERSION}`,
      'upgrade skillsrc.',
    );
  }
  const result = schema().safeParse(value);
  if (result.success && version === LOCK_VERSION) return result.data;
  const what =
    value === undefined ? 'is not valid JSON' : `has a bad "${result.error?.issues[0]?.path.join('.') || 'version'}"`;
  return new SkillsError(
    'lock_invalid',
    `${file} ${what}`,
    'restore it from Git, or delete it to resolve every source again.',
  );
}

function lockOf(document: Document): Lock {
  const skills = new Map<string, LockedSkill>();
  const files = new Map<string, string>();
  for (const name in document.skills) {
    const entry = document.skills[name] as Document['skills'][string];
    const { source, path, category, renamed, workflow, foundations, folders } = entry;
    skills.set(name, { source, path, category, renamed, workflow, foundations, folders });
    for (const inner in entry.files)
      for (const folder of folders) files.set(`${folder}/${name}/${inner}`, entry.files[inner] as string);
  }
  for (const [path, hash] of Object.entries(document.files)) files.set(path, hash);
  return {
    agents: document.agents,
    registered: document.registered ?? [],
    sources: new Map(Object.entries(document.sources)),
    categories: new Map(Object.entries(document.categories)),
    skills,
    files,
  };
}

const CONFLICT = /^<{7}.*\n([\s\S]*?)(?:^\|{7}.*\n[\s\S]*?)?^={7}\n([\s\S]*?)^>{7}.*\n?/gm;

export function parseLock(bytes: Buffer | undefined, file: string): ParsedLock {
  if (!bytes) return NO_LOCK;
  const json = decode(bytes).replaceAll('\r\n', '\n');
  if (!/^<{7}/m.test(json)) {
    const document = validDocument(json, file);
    if (document instanceof SkillsError) throw document;
    return { ...lockOf(document), otherFiles: new Map(), conflicted: false };
  }
  // Both sides still say which files are ours and what skills are called. Neither says which commits to keep.
  const [ours = NO_LOCK, theirs = NO_LOCK] = ['$1', '$2'].map((side) => {
    const document = validDocument(
      json
        .replace(CONFLICT, side)
        .replace(/,(?=\n\s*[}\]])/g, '')
        .replace(/(?<=["}\]])(?=\n\s*")/g, ','),
      file,
    );
    return document instanceof SkillsError ? NO_LOCK : lockOf(document);
  });
  return {
    agents: [...new Set([...ours.agents, ...theirs.agents])],
    registered: [...ours.registered, ...theirs.registered],
    sources: new Map(),
    categories: new Map([...theirs.categories, ...ours.categories]),
    skills: new Map([...theirs.skills, ...ours.skills]),
    files: new Map([...theirs.files, ...ours.files]),
    otherFiles: theirs.files,
    conflicted: true,
  };
}

/** The folder among `folders` that holds a path, if the rest of the path is safe. */
export function folderOf(path: string, folders: ReadonlySet<string>): string | undefined {
  let folder = parentOf(path);
  while (folder !== '' && !folders.has(folder)) folder = parentOf(folder);
  return folder !== '' && !pathProblem(path.slice(folder.length + 1)) ? folder : undefined;
}

/** A lock is untrusted: whatever it says of paths outside the agents' folders is dropped. */
export function confineLock(lock: ParsedLock, folders: ReadonlySet<string>): { lock: ParsedLock; dropped: string[] } {
  const dropped = new Set(
    [...lock.files.keys(), ...lock.otherFiles.keys()].filter((path) => folderOf(path, folders) === undefined),
  );
  const safe = (files: Lock['files']): Lock['files'] =>
    dropped.size === 0 ? files : new Map([...files].filter(([path]) => !dropped.has(path)));
  const skills = new Map(lock.skills);
  const isManaged = (folder: string): boolean => folders.has(folder);
  lock.skills.forEach((skill, name) => {
    if (!skill.folders.every(isManaged)) skills.set(name, { ...skill, folders: skill.folders.filter(isManaged) });
  });
  return {
    lock: { ...lock, skills, files: safe(lock.files), otherFiles: safe(lock.otherFiles) },
    dropped: [...dropped],
  };
}
