import { sortBy, uniqueBy } from '../base/collections.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { joinPath, pathBelow, portablePath } from '../base/paths.js';
import { ownersIn } from '../installed/owners.js';
import { findCopies } from '../installed/scan.js';
import { auditFile, type Finding } from '../model/audit.js';
import { checkSizes } from '../sources/bundle-check.js';
import type { Bundle } from '../sources/discover.js';
import type { Snapshot } from '../sync/resolve/resolve.js';
import type { Session } from '../sync/session.js';

export interface AuditFinding extends Finding {
  readonly skill: string;
  /** `error` for hidden text that is not allowed, which keeps a skill from being installed. */
  readonly level: 'error' | 'warning';
}

export interface Audit {
  readonly skills: number;
  readonly findings: readonly AuditFinding[];
}

function graded(skill: string, findings: readonly Finding[], { config }: Session): AuditFinding[] {
  return findings.map((finding) => ({
    skill,
    level: finding.rule === 'hidden-text' && !config.allowHidden.includes(skill) ? 'error' : 'warning',
    ...finding,
  }));
}

/** The skills, commands and sub-agents on disk, the user's own skills included. Equal copies count once. */
export function auditProject(session: Session): Audit {
  const { disk, lock } = session;
  const ownerOf = ownersIn(session);
  const copies = findCopies(session, new Map());
  const files = [
    ...copies.flatMap(({ root, home }) =>
      disk.filesBelow(home).map((path) => ({ skill: pathBelow(root, home), path, inner: pathBelow(root, path) })),
    ),
    ...[...lock.files.keys()].flatMap((path) => {
      const owner = ownerOf(path);
      return owner ? { skill: owner.name, path, inner: pathBelow(owner.folder, path) } : [];
    }),
  ].filter(({ path }) => disk.size(path) <= LIMITS.file.max);
  const findings = uniqueBy(files, ({ path, inner }) => inner + JSON.stringify(disk.file(path))).flatMap(
    ({ skill, path }) => {
      const [bytes, state] = [disk.read(path), disk.file(path)];
      return bytes ? graded(skill, auditFile(path, bytes, typeof state !== 'string' && state.executable), session) : [];
    },
  );
  return {
    skills: new Set(copies.map(({ root, home }) => pathBelow(root, home))).size,
    findings: sortBy(findings, (finding) => finding.file),
  };
}

/** Everything that a source offers, installed or not. */
export async function auditSource(
  { contents: offer, origin, pin }: Snapshot,
  session: Session,
  from: string,
): Promise<Audit> {
  const { blobs } = session;
  const bundles: (Bundle & { name: string })[] = [
    ...offer.skills,
    ...[...offer.references].map(([name, bundle]) => ({ ...bundle, name })),
    ...[...offer.workflows].map(([name, { path, entry }]) => ({ name, path: '', files: new Map([[path, entry]]) })),
  ];
  await blobs.measure(bundles.flatMap((bundle) => [...bundle.files.values()]));
  const files = bundles
    .filter((bundle) => !(resultOrError(() => checkSizes(bundle)) instanceof SkillsError))
    .flatMap(({ name, path, files }) =>
      [...files]
        .filter(([, entry]) => entry.kind === 'file')
        .map(([inner, entry]) => ({ name, path: joinPath(path, inner), entry })),
    );
  await blobs.load(files.map(({ entry }) => entry));
  const prefix = origin.address.kind === 'folder' && !pin.commit ? portablePath(from, origin.address.location) : '';
  const findings = files.flatMap(({ name, path, entry }) =>
    graded(name, auditFile(joinPath(prefix, path), blobs.get(entry), entry.executable), session),
  );
  return { skills: offer.skills.length, findings };
}
