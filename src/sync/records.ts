import { realProjectPath } from '../agents/layout.js';
import { AGENTS } from '../agents/table.js';
import { unique } from '../base/collections.js';
import { encodeLike } from '../base/encoding.js';
import { hashContent } from '../base/hash.js';
import { ancestorsOf, isWithin } from '../base/paths.js';
import { homeOf, type OwnerOf } from '../installed/owners.js';
import type { FileChange } from '../model/transaction.js';
import { formatLock } from '../project/lock/format.js';
import type { Lock } from '../project/lock/lock.js';
import { formatState, type LocalState, statePath } from '../project/state.js';
import { wantedRegistrations } from './generate/settings.js';
import type { Verdict } from './plan/resolve-actions.js';
import type { Desired } from './render/render.js';
import type { Session } from './session.js';

/** A change to one of our own files, or none if it already has this content. Links to it stay. */
function rewrite(path: string, content: Buffer | string, { disk, project }: Session): FileChange[] {
  const bytes = Buffer.from(content);
  const hash = hashContent(bytes);
  const real = isWithin(project.local, path) ? path : realProjectPath(disk, path, project.global);
  const actual = disk.file(real);
  return typeof actual !== 'string' && actual.hash === hash ? [] : [{ path: real, bytes, hash }];
}

export function configChange(session: Session): FileChange[] {
  if (!session.configEdited) return [];
  const path = session.project.config;
  return rewrite(path, encodeLike(session.disk.read(path), session.configText, path), session);
}

/** The lock never depends on edits. It does go on listing what stays without being wanted, so that a later sync can prune it. */
export function nextLock(
  desired: Desired,
  verdicts: readonly Verdict[],
  isRetained: (path: string) => boolean,
  ownerOf: OwnerOf,
  session: Session,
): Lock {
  const { lock, layout } = session;
  const registrations = wantedRegistrations(layout, session.config);
  session.notices.push(...registrations.notices);
  const files = new Map<string, string>();
  for (const { path, hash } of desired.files.values()) files.set(path, hash);
  // Listing a file of the user's would make it look like an edit of ours.
  for (const { path, outcome, base } of verdicts) if (outcome === 'not-ours' && base === undefined) files.delete(path);
  const skills = new Map(desired.skills);
  const categories = new Map(desired.categories);
  for (const path of lock.files.keys()) {
    if (files.has(path) || !isRetained(path)) continue;
    files.set(path, lock.files.get(path) as string);
    const owner = ownerOf(path);
    const skill = owner?.type === 'skill' ? (skills.get(owner.name) ?? lock.skills.get(owner.name)) : undefined;
    if (!owner || !skill || !lock.files.has(`${homeOf(owner)}/SKILL.md`)) continue;
    skills.set(owner.name, { ...skill, folders: unique([...skill.folders, owner.folder]) });
    const routing = categories.get(skill.category) ?? lock.categories.get(skill.category);
    if (routing) categories.set(skill.category, routing);
  }
  return {
    agents: layout.agents.map((agent) => agent.id),
    registered: registrations.keys,
    sources: desired.sources,
    categories,
    skills,
    files,
  };
}

export function lockChange(lock: Lock, session: Session): FileChange[] {
  return rewrite(session.project.lock, formatLock(lock), session);
}

/** The agents' folders that exist and are empty now, which `uninstall` must leave. */
function emptyFolders({ layout, disk }: Session): string[] {
  const places = [
    ...layout.roots.map((root) => root.path),
    ...layout.agents.flatMap((agent) => [agent.bridge?.path, agent.workflows?.folder, agent.subagents?.folder]),
  ];
  const folders = unique(places.flatMap((path) => (path ? [path, ...ancestorsOf(path)] : [])));
  return folders.filter((folder) => disk.kind(folder) === 'folder' && disk.list(folder).length === 0);
}

export function nextState(
  verdicts: readonly Verdict[],
  desired: Desired,
  generated: ReadonlyMap<string, string>,
  ownerOf: OwnerOf,
  session: Session,
): LocalState {
  const { layout, state } = session;
  const files = new Map<string, string>();
  const executable: string[] = [];
  const roots = layout.roots.map((root) => root.path);
  const folders = new Set(roots);
  for (const { path, base } of verdicts) {
    if (base === undefined) continue;
    const wanted = desired.files.get(path);
    const folder = (wanted && roots.find((root) => isWithin(root, path))) ?? ownerOf(path)?.folder;
    if (folder === undefined) continue;
    files.set(path, base);
    folders.add(folder);
    if (wanted?.executable) executable.push(path);
  }
  return {
    files,
    pending: new Map(),
    generated,
    conflicts: verdicts.filter((verdict) => verdict.outcome === 'conflict').map((verdict) => verdict.path),
    executable,
    folders: [...folders],
    bridges: layout.agents.flatMap((agent) => (AGENTS.includes(agent) ? [] : (agent.bridge?.path ?? []))),
    foundEmpty: unique([...state.foundEmpty, ...(state.folders.length === 0 ? emptyFolders(session) : [])]),
  };
}

/** The state to hold while the files change: the old one, with what is about to happen. */
export function journalOf(verdicts: readonly Verdict[], next: LocalState, { state }: Session): LocalState {
  const [files, pending] = [new Map(state.files), new Map(state.pending)];
  for (const { path, base, intent } of verdicts) {
    if (intent) pending.set(path, intent);
    // What an earlier run left half done is known by now, and must not be forgotten if this one is cut short too.
    else if (base !== undefined && state.pending.has(path)) files.set(path, base);
  }
  return {
    ...state,
    files,
    pending,
    conflicts: unique([...state.conflicts, ...next.conflicts]),
    folders: unique([...state.folders, ...next.folders]),
    bridges: unique([...state.bridges, ...next.bridges]),
    foundEmpty: next.foundEmpty,
  };
}

/** `always` is for when a journal has replaced the state on disk in between. */
export function stateChange(state: LocalState, session: Session, always = false): FileChange[] {
  const path = statePath(session.project);
  return always ? [{ path, bytes: Buffer.from(formatState(state)) }] : rewrite(path, formatState(state), session);
}

export function selfIgnore(session: Session): FileChange[] {
  return rewrite(`${session.project.local}/.gitignore`, '*\n', session);
}

/** Generated files that are no longer wanted and already gone: a run cut short may have left their folders. */
export function vanished(wanted: ReadonlyMap<string, string>, { state, disk }: Session): string[] {
  return [...state.generated.keys()].filter((path) => !wanted.has(path) && disk.kind(path) === 'missing');
}
