import { createHash } from 'node:crypto';
import { unique } from '../../base/collections.js';
import { FOLDERS } from '../../base/disk.js';
import { SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { LIMITS } from '../../base/limits.js';
import { isWithin, joinPath, nameOf, parentOf, pathBelow } from '../../base/paths.js';
import { toLf } from '../../base/text.js';
import { INDEX_FILE } from '../../indexes/category-index.js';
import { withoutCategory } from '../../model/names.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { FileChange } from '../../model/transaction.js';
import { GitSource } from '../../sources/git/source.js';
import type { TreeEntry } from '../../sources/tree.js';
import { looksGenerated } from '../generate/indexes.js';
import type { MergeBases } from '../merge-bases.js';
import type { Written } from '../observe.js';
import type { Desired } from '../render/render.js';
import type { Snapshot } from '../resolve/resolve.js';
import type { Chosen } from '../select/select.js';
import type { Session } from '../session.js';
import type { FormerHome } from './moves.js';

// The agent-skills-standard tool copies a registry's files as they are into <category>/<skill>/ and keeps no lock.
// Here its files get the records that it never made, and the ordinary plan does the rest.

export interface Legacy {
  readonly written: ReadonlyMap<string, Written>;
  readonly homes: readonly FormerHome[];
  /** Its bridges and indexes. */
  readonly leftovers: readonly FileChange[];
  isLegacy(path: string): boolean;
}

/** An installed folder, and the registry's folder that it was copied from. */
interface Copy {
  readonly home: string;
  readonly folder: string;
  readonly snapshot: Snapshot;
  readonly sourcePath: string;
  readonly name?: string;
}

const BRIDGE = { kinds: ['file'], name: /^agent-skill-standard-rule\./ } as const;
const BRIDGE_FOLDERS = ['.agent/rules', '.claude/rules', '.codex/rules', '.gemini/rules', '.opencode/rules'];

function findCopies({ disk, layout }: Session, chosen: Chosen, desired: Desired): Copy[] {
  const folders = unique(
    layout.agents
      .flatMap((agent) => [agent.folder, ...(agent.formerFolders ?? [])])
      .map((folder) => disk.realPath(folder)),
  );
  const nested = folders
    .filter((folder) => !folder.startsWith('..') && disk.obstacle(folder) === undefined)
    .flatMap((folder) => disk.list(folder, FOLDERS).map(({ name }) => ({ folder, category: name })))
    .filter(
      ({ folder, category }) =>
        disk.file(`${folder}/${category}/${SKILL_FILE}`) === 'missing' || desired.categories.has(category),
    );
  if (nested.length === 0) return [];
  const key = (category: string, folder: string): string => `${category}/${withoutCategory(folder, category)}`;
  const offered = new Map<string, Omit<Copy, 'home' | 'folder'>>();
  for (const snapshot of chosen.snapshots.filter(({ contents: offer }) => offer.metadata)) {
    for (const skill of snapshot.contents.skills)
      offered.set(key(skill.category, skill.folder), { snapshot, sourcePath: skill.path });
    for (const [category, { path }] of snapshot.contents.references)
      offered.set(key(category, 'references'), { snapshot, sourcePath: path });
  }
  for (const { skill, snapshot, name, choice } of desired.placed) {
    if (choice.kind !== 'category') continue;
    for (const id of [key(skill.category, skill.folder), `${skill.category}/${skill.folder}`])
      offered.set(id, { snapshot, sourcePath: skill.path, name });
  }
  for (const { category, bundle, snapshot } of chosen.references)
    offered.set(key(category, 'references'), { snapshot, sourcePath: bundle.path });
  return nested.flatMap(({ folder, category }) =>
    disk.list(`${folder}/${category}`, FOLDERS).flatMap(({ name }) => {
      const origin = offered.get(`${category}/${name}`) ?? offered.get(key(category, name));
      return origin ? { ...origin, folder, home: `${folder}/${category}/${name}` } : [];
    }),
  );
}

function gitBlobIds(bytes: Buffer): string[] {
  const id = (content: Buffer): string =>
    createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
  return [id(bytes), id(Buffer.from(toLf(bytes.toString('latin1')), 'latin1'))];
}

/** The blobs that a registry ever held, to tell an old version of a file from an edit. */
async function pastBlobs(snapshots: readonly Snapshot[]): Promise<Set<string>> {
  const stores = unique(snapshots.map(({ tree }) => tree.values().next().value?.store)).filter(
    (store) => store instanceof GitSource,
  );
  const histories = stores.map((store) =>
    store.history().catch((error: unknown) => {
      // Without the history, whatever differs counts as an edit.
      if (error instanceof SkillsError) return [];
      throw error;
    }),
  );
  return new Set((await Promise.all(histories)).flatMap((ids) => [...ids]));
}

function findLeftovers({ disk, layout }: Session, copies: readonly Copy[]): FileChange[] {
  const rules = unique([
    ...BRIDGE_FOLDERS,
    ...layout.agents.flatMap((agent) => (agent.bridge ? parentOf(agent.bridge.path) : [])),
  ]);
  const bridges = rules
    .filter((folder) => folder && disk.obstacle(folder) === undefined)
    .flatMap((folder) => disk.list(folder, BRIDGE).map(({ name }) => `${folder}/${name}`));
  const indexes = unique(copies.map(({ home }) => `${parentOf(home)}/${INDEX_FILE}`)).filter((path) =>
    looksGenerated(path, disk.read(path) ?? Buffer.alloc(0)),
  );
  return [...bridges, ...indexes].map((path) => ({ path, bytes: null, backup: true }));
}

/** Looks only on a checkout's first sync. */
export async function findLegacy(
  session: Session,
  chosen: Chosen,
  desired: Desired,
  bases: MergeBases,
): Promise<Legacy> {
  const { disk, blobs, state, lock, layout } = session;
  const isFirst = !layout.global && (state.generated.size === 0 || lock.agents.length === 0);
  const all = isFirst ? findCopies(session, chosen, desired) : [];
  // Shared references lie where ours do, so alone they are no sign of the other tool.
  const copies = all.some(({ home }) => nameOf(home) !== 'references') ? all : [];
  const files = copies.flatMap(({ home, snapshot, sourcePath }) =>
    disk.filesBelow(home).map((path) => {
      const entry = snapshot.tree.get(joinPath(sourcePath, pathBelow(home, path)));
      return { path, snapshot, actual: disk.fileWithoutLinks(path), entry: entry?.kind === 'file' ? entry : undefined };
    }),
  );
  const entries = files.flatMap(({ entry }) => entry ?? []);
  await blobs.measure(entries);
  const small = new Set(entries.filter((entry: TreeEntry) => (entry.size ?? 0) <= LIMITS.file.max));
  await blobs.load([...small]);

  const written = new Map<string, Written>();
  const unexplained = files.flatMap(({ path, snapshot, actual, entry }) => {
    if (typeof actual === 'string') return [];
    const original = entry && small.has(entry) ? blobs.get(entry) : undefined;
    const base = original && hashContent(original);
    if (base) written.set(path, { hashes: [base], base });
    if (base && base !== actual.hash) bases.add(base, original);
    return base === actual.hash || desired.files.get(path)?.hash === actual.hash
      ? []
      : { path, snapshot, hash: actual.hash };
  });
  const past = unexplained.length > 0 ? await pastBlobs(unique(unexplained.map((file) => file.snapshot))) : new Set();
  for (const { path, hash } of unexplained) {
    if (gitBlobIds(disk.read(path) ?? Buffer.alloc(0)).some((id) => past.has(id)))
      written.set(path, { hashes: [hash], base: hash });
  }
  return {
    written,
    homes: copies.flatMap(({ home, folder, name }) => (name ? { home, folder, name } : [])),
    leftovers: isFirst ? findLeftovers(session, copies) : [],
    isLegacy: (path) => copies.some(({ home }) => isWithin(home, path)),
  };
}
