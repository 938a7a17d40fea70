import { sortBy, uniqueBy } from '../base/collections.js';
import { type Notice, resultOrError, SkillsError } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { joinPath, pathBelow, portablePath } from '../base/paths.js';
import { ownersIn } from '../installed/owners.js';
import { findCopies } from '../installed/scan.js';
import { auditFile, type Finding } from '../model/audit.js';
import type { Config } from '../project/config/types.js';
import { type LoadedProject, loadProject } from '../project/load.js';
import { findProject } from '../project/locate.js';
import { referenceArtifacts, workflowArtifacts } from '../sources/artifacts.js';
import { requireSizeLimits } from '../sources/bundle-check.js';
import type { Bundle } from '../sources/contents.js';
import { skillsCalled } from '../sources/discovery/matching.js';
import type { Snapshot } from '../sources/snapshot.js';
import type { RunOptions } from '../sync/options.js';
import { readPlugins } from './shared/offer.js';
import { originOf, parseSourceArgument } from './shared/source-argument.js';
import { nearestSourceLookup, openOrigin, type SourceLookup } from './shared/source-lookup.js';

export interface AuditFinding extends Finding {
  readonly skill: string;
  /** The level is `error` for hidden text that is not allowed, which keeps a skill from being installed. */
  readonly level: 'error' | 'warning';
}

export interface Audit {
  /** The folder on this machine that the findings' paths start from. It is absent for a source that is elsewhere. */
  readonly folder?: string;
  readonly skills: number;
  readonly findings: readonly AuditFinding[];
  /** An error for each skill that was too large to read. */
  readonly notices: readonly Notice[];
}

function withLevels(skill: string, findings: readonly Finding[], config: Config): AuditFinding[] {
  return findings.map((finding) => ({
    skill,
    level: finding.rule === 'hidden-text' && !config.allowHidden.includes(skill) ? 'error' : 'warning',
    ...finding,
  }));
}

/** Audits the skills, workflows and sub-agents on disk, the user's own skills included. Equal copies count once. */
function auditProject(loaded: LoadedProject): Audit {
  const { disk, lock, config } = loaded;
  const ownerOf = ownersIn(loaded);
  const copies = findCopies(loaded, new Map());
  const files = [
    ...copies.flatMap(({ skillsFolder, folder }) =>
      disk
        .filesBelow(folder)
        .map((path) => ({ skill: pathBelow(skillsFolder, folder), path, inner: pathBelow(skillsFolder, path) })),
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
    folder: disk.root,
    skills: new Set(copies.map(({ skillsFolder, folder }) => pathBelow(skillsFolder, folder))).size,
    findings: sortBy(findings, (finding) => finding.file),
    notices: [],
  };
}

type NamedBundle = Bundle & { readonly name: string };

/** The skills, shared references, workflows, and plugins' workflows and sub-agents that lie in a source itself. */
async function bundlesIn(snapshot: Snapshot, lookup: SourceLookup): Promise<NamedBundle[]> {
  const { contents } = snapshot;
  const localPlugins = contents.marketplace.plugins.filter(({ location }) => location.kind === 'folder');
  const plugins = await readPlugins(localPlugins, snapshot, lookup);
  const parts = plugins.flatMap((plugin) => (typeof plugin === 'string' ? [] : plugin.artifacts));
  const singleFiles = [...workflowArtifacts(contents), ...parts].filter(({ isSingleFile }) => isSingleFile);
  return [
    ...contents.skills,
    ...referenceArtifacts(contents).values(),
    ...uniqueBy(singleFiles, ({ path }) => path).map(({ name, path, files }) => ({
      name,
      path: '',
      files: new Map([...files.values()].map((entry) => [path, entry])),
    })),
  ];
}

function tooLargeNotices(bundle: NamedBundle): Notice[] {
  const refusal = resultOrError(() => requireSizeLimits(bundle));
  if (!(refusal instanceof SkillsError)) return [];
  const { code, message, hint } = refusal;
  return [{ level: 'error', code, name: bundle.name, message: `not audited, because ${message}`, hint }];
}

/** Audits everything that a source offers, whether or not it is installed, or the one skill that its address names. */
async function auditSource(target: string, lookup: SourceLookup): Promise<Audit> {
  const source = await parseSourceArgument(target, lookup, { preferFolder: true });
  const snapshot = await openOrigin(originOf(source, lookup), 'newest', lookup);
  const { contents, address, revision } = snapshot;
  const { blobs } = lookup.access;
  const { config } = lookup.loaded;
  const named = source.skill === undefined ? undefined : skillsCalled(source.skill, contents.skills);
  const bundles: readonly NamedBundle[] = named ?? (await bundlesIn(snapshot, lookup));
  await blobs.measure(bundles.flatMap((bundle) => [...bundle.files.values()]));
  const notices = bundles.flatMap(tooLargeNotices);
  const files = bundles
    .filter((bundle) => !notices.some(({ name }) => name === bundle.name))
    .flatMap(({ name, path, files }) =>
      [...files]
        .filter(([, entry]) => entry.kind === 'file')
        .map(([inner, entry]) => ({ name, path: joinPath(path, inner), entry })),
    );
  await blobs.load(files.map(({ entry }) => entry));
  const isOnDisk = address.kind === 'folder' && !revision.commit;
  const prefix = isOnDisk ? portablePath(lookup.cwd, address.location) : '';
  const findings = files.flatMap(({ name, path, entry }) =>
    withLevels(name, auditFile(joinPath(prefix, path), blobs.get(entry), entry.executable), config),
  );
  return { folder: isOnDisk ? lookup.cwd : undefined, skills: (named ?? contents.skills).length, findings, notices };
}

/** Audits the source that `target` names, or the project if there is no target. */
export async function audit(target: string | undefined, options: RunOptions): Promise<Audit> {
  if (target === undefined) return auditProject(loadProject(findProject(options)));
  return auditSource(target, await nearestSourceLookup(options));
}
