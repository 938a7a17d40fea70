import { sortBy, unique } from '../base/collections.js';
import type { Project } from '../project/locate.js';
import { type Lock, sourceOfKey } from '../project/lock/lock.js';
import { newerReleases } from '../sources/releases.js';
import type { RunOptions } from '../sync/options.js';
import { versionOf } from '../sync/report/describe.js';
import { refsOf } from '../sync/resolve/update.js';
import { runSync } from '../sync/sync.js';

export interface OutdatedRow {
  /** A category of the registry, a source, or `workflows`. */
  readonly name: string;
  readonly current: string | null;
  /** What `update` would move to. */
  readonly wanted: string | null;
  /** What `update --major` would move to. */
  readonly latest: string | null;
  /** What `update` would add, change or remove. */
  readonly skills: readonly string[];
}

function label(lock: Lock, key: string | undefined): string | null {
  return versionOf(lock, key) ?? lock.sources.get(key ?? '')?.digest?.slice(0, 14) ?? null;
}

/** Plans an update, and writes nothing. A branch that moved without touching a category leaves that category current. */
export async function outdated(project: Project, options: RunOptions): Promise<OutdatedRow[]> {
  const { plan } = await runSync(project, { ...options, update: true, dryRun: true });
  const { session, lock: after, ownerOf } = plan;
  const before = session.lock;
  const origins = session.config.requests;
  const refs = await refsOf(
    origins.filter((origin) => origin.ref !== undefined),
    session,
  );
  const groupOf = (name: string): { group: string; from?: string; to?: string } => {
    const [was, is] = [before.skills.get(name), after.skills.get(name)];
    const skill = is ?? was;
    const source = session.config.requests.find(
      (choice) => choice.kind === 'source' && choice.address.id === sourceOfKey(skill?.source ?? '').id,
    );
    return {
      group: source?.name ?? skill?.category ?? name,
      from: was?.source,
      to: is?.source,
    };
  };
  const changed = unique([...before.files.keys(), ...after.files.keys()]).filter(
    (path) => before.files.get(path) !== after.files.get(path),
  );
  const touched = changed.flatMap((path) => ownerOf(path) ?? []).map(({ name }) => ({ name, ...groupOf(name) }));
  const members = unique([...before.skills.keys(), ...after.skills.keys()]).map((name) => groupOf(name));

  const rows = unique([...members, ...touched].map(({ group }) => group)).flatMap((name) => {
    const from = members.find((member) => member.group === name && member.from)?.from;
    const to = members.find((member) => member.group === name && member.to)?.to;
    const [current, wanted] = [label(before, from), label(after, to)];
    const origin = origins.find((candidate) => candidate.name === name);
    const known = origin && refs.get(origin.address.location);
    const latest = (known && newerReleases(origin.ref ?? '', known).latest) || wanted;
    const skills = unique(touched.filter(({ group }) => group === name).map((skill) => skill.name)).sort();
    const tagMoved = sourceOfKey(from ?? '').ref !== sourceOfKey(to ?? '').ref;
    return skills.length > 0 || tagMoved || latest !== wanted ? { name, current, wanted, latest, skills } : [];
  });
  return sortBy(rows, (row) => row.name);
}
