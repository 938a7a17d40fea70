import { folderNameOf } from '../../agents/destinations.js';
import type { Layout } from '../../agents/layout.js';
import { sortBy } from '../../base/collections.js';
import { type Notice, warning } from '../../base/errors.js';
import { parentOf } from '../../base/paths.js';
import type { Catalog } from '../../indexes/catalog.js';
import { LISTING_FIX, listingProblem } from '../../indexes/listing.js';
import { describeFlaw, type Flaw } from '../../model/front-matter/flaws.js';
import { flawsOf } from '../../model/skill.js';
import type { Config } from '../../project/config/types.js';
import type { Lock } from '../../project/lock/lock.js';
import type { PlannedFinding, Remarks, SyncPlan } from '../plan/sync-plan.js';
import type { Rendered } from '../render/render.js';
import type { SelectedArtifact, Selection } from '../select/select.js';

// The selection holds open sources, which a plan must not. These functions take from it what a report needs.

/** Words the flaws of each repaired `SKILL.md`, by its skill's name or, for a nested one, by its folder. */
function describeRepairs(repaired: Rendered['repaired'], skills: Selection['skills']): Map<string, string> {
  const repairs = new Map<string, readonly Flaw[]>(repaired.map(({ name, info }) => [name, flawsOf(info, name)]));
  for (const { name, inspection } of skills) {
    for (const { path, flaws } of inspection.files) if (flaws) repairs.set(`${name}/${parentOf(path)}`, flaws);
  }
  return new Map([...repairs].map(([name, flaws]) => [name, flaws.map(describeFlaw).join(', ')]));
}

export function summarizeSelection(
  { snapshots, skills, references, leftOut, unpublished, plugins, reasons, followed }: Selection,
  { repaired, compromises }: Rendered,
): Remarks & Pick<SyncPlan, 'sources' | 'unpublished' | 'plugins' | 'reasons' | 'neededBy'> {
  const findingsOf = (item: SelectedArtifact): PlannedFinding[] => [
    ...item.inspection.findings.map((finding) =>
      item.artifact.isSingleFile ? { ...finding, sourceFile: item.artifact.path } : finding,
    ),
    ...(followed.get(item)?.findings ?? []),
  ];
  const flagged = [...skills, ...references].filter((item) => findingsOf(item).length > 0);
  return {
    sources: snapshots.map(({ address, ref, pin }) => ({
      source: address.label,
      ref,
      commit: pin.commit,
      digest: pin.digest,
      follows: pin.branch ?? false,
    })),
    leftOut: sortBy(leftOut, ({ name }) => name),
    unpublished,
    plugins,
    reasons,
    compromises,
    neededBy: new Map(skills.flatMap(({ name, neededBy }) => (neededBy ? [[name, neededBy]] : []))),
    findings: new Map(flagged.map((item) => [folderNameOf(item.artifact.kind, item.name), findingsOf(item)])),
    references: new Map(
      [...followed].map(([{ name }, { dead, repointed, renamedParts }]) => [name, { dead, repointed, renamedParts }]),
    ),
    repairs: describeRepairs(repaired, skills),
  };
}

/** A source without commits, such as a folder, cannot be held at its locked content, so the lock follows it. */
export function followedSourceNotices({ snapshots }: Selection, lock: Lock): Notice[] {
  return snapshots.flatMap(({ key, pin, address }): Notice[] => {
    const locked = lock.sources.get(key);
    if (pin.commit || !locked || (locked.digest === pin.digest && locked.package === pin.package)) return [];
    const isUpgraded = address.package && locked.package && pin.package && locked.package !== pin.package;
    const message = isUpgraded
      ? `${address.label} went from ${locked.package} to ${pin.package}, and the lock follows it.`
      : `The content of ${address.label} has changed, and the lock follows it.`;
    return [{ level: 'info', code: 'source_followed', message }];
  });
}

export function listingNotices(catalog: Catalog, config: Config, layout: Layout): Notice[] {
  if (config.context.budget !== undefined || layout.global) return [];
  const roots = layout.roots.map((root) => root.path);
  const problem = listingProblem(catalog, roots);
  return problem ? [warning('listing_too_large', problem, LISTING_FIX)] : [];
}
