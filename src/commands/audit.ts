import { sortBy, uniqueBy } from '../base/collections.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { joinPath, pathBelow, portablePath } from '../base/paths.js';
import { ownersIn } from '../installed/owners.js';
import { findCopies } from '../installed/scan.js';
import { auditFile, type Finding } from '../model/audit.js';
import type { Config } from '../project/config/config.js';
import { type LoadedProject, loadNearestOrEmpty, loadProject } from '../project/load.js';
import { findProject } from '../project/locate.js';
import { requireSizeLimits } from '../sources/bundle-check.js';
import type { Bundle } from '../sources/discover.js';
import type { RunOptions } from '../sync/options.js';
import { openOrigin, originOf, parseSourceArgument, type SourceLookup, sourceLookupFor } from './source-argument.js';

export interface AuditFinding extends Finding {
  readonly skill: string;
  /** The level is `error` for hidden text that is not allowed, which keeps a skill from being installed. */
  readonly level: 'error' | 'warning';
}

export interface Audit {
  readonly skills: number;
  readonly findings: readonly AuditFinding[];
}

function withLevels(skill: string, findings: readonly Finding[], config: Config): AuditFinding[] {
  return findings.map((finding) => ({
    skill,
    level: finding.rule === 'hidden-text' && !config.allowHidden.includes(skill) ? 'error' : 'warning',
    ...finding,
  }));
}

/** Audits the skills, commands and sub-agents on disk, the user's own skills included. Equal copies count once. */
function auditProject(loaded: LoadedProject): Audit {
  const { disk, lock, config } = loaded;
  const ownerOf = ownersIn(loaded);
  const copies = findCopies(loaded, new Map());
  const files = [
    ...copies.flatMap(({ skillsFolder: root, folder }) =>
      disk.filesBelow(folder).map((path) => ({ skill: pathBelow(root, folder), path, inner: pathBelow(root, path) })),
    ),
    ...[...lock.files.keys()].flatMap((path) => {
      const owner = ownerOf(path);
      return owner ? { skill: owner.name, path, inner: pathBelow(owner.folder, path) } : [];
    }),
  ].filter(({ path }) => disk.size(path) <= LIMITS.file.max);
  const findings = uniqueBy(files, ({ path, inner }) => inner + JSON.stringify(disk.file(path))).flatMap(
    ({ skill, path }) => {
      const [bytes, state] = [disk.read(path), disk.file(path)];
      return bytes
        ? withLevels(skill, auditFile(path, bytes, typeof state !== 'string' && state.executable), config)
        : [];
    },
  );
  return {
    skills: new Set(copies.map(({ skillsFolder: root, folder }) => pathBelow(root, folder))).size,
    findings: sortBy(findings, (finding) => finding.file),
  };
}

/** Audits everything that a source offers, whether or not it is installed. */
async function auditSource(target: string, lookup: SourceLookup): Promise<Audit> {
  const origin = originOf(await parseSourceArgument(target, lookup, true), lookup);
  const { contents, address, pin } = await openOrigin(origin, 'newest', lookup);
  const { blobs } = lookup.access;
  const { config } = lookup.loaded;
  const bundles: (Bundle & { name: string })[] = [
    ...contents.skills,
    ...[...contents.references].map(([name, bundle]) => ({ ...bundle, name })),
    ...[...contents.workflows].map(([name, { path, entry }]) => ({ name, path: '', files: new Map([[path, entry]]) })),
  ];
  await blobs.measure(bundles.flatMap((bundle) => [...bundle.files.values()]));
  const files = bundles
    .filter((bundle) => !(resultOrError(() => requireSizeLimits(bundle)) instanceof SkillsError))
    .flatMap(({ name, path, files }) =>
      [...files]
        .filter(([, entry]) => entry.kind === 'file')
        .map(([inner, entry]) => ({ name, path: joinPath(path, inner), entry })),
    );
  await blobs.load(files.map(({ entry }) => entry));
  const prefix = address.kind === 'folder' && !pin.commit ? portablePath(lookup.cwd, address.location) : '';
  const findings = files.flatMap(({ name, path, entry }) =>
    withLevels(name, auditFile(joinPath(prefix, path), blobs.get(entry), entry.executable), config),
  );
  return { skills: contents.skills.length, findings };
}

/** Audits the source that `target` names, or the project if there is no target. */
export async function audit(target: string | undefined, options: RunOptions): Promise<Audit> {
  if (target === undefined) return auditProject(loadProject(findProject(options)));
  return auditSource(target, sourceLookupFor(loadNearestOrEmpty(options), options));
}
