import { folderNameOf } from '../../agents/destinations.js';
import { sortBy } from '../../base/collections.js';
import { parentOf } from '../../base/paths.js';
import { describeFlaw, type Flaw } from '../../model/front-matter/flaws.js';
import { flawsOf } from '../../model/skill.js';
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
  { snapshots, skills, sharedReferences, leftOut, unpublished, plugins, reasons, followed }: Selection,
  { repaired, compromises }: Rendered,
): Remarks & Pick<SyncPlan, 'sources' | 'unpublished' | 'plugins' | 'reasons' | 'neededBy'> {
  const findingsOf = (item: SelectedArtifact): PlannedFinding[] => [
    ...item.inspection.findings.map((finding) =>
      item.artifact.isSingleFile ? { ...finding, sourceFile: item.artifact.path } : finding,
    ),
    ...(followed.get(item)?.findings ?? []),
  ];
  const flagged = [...skills, ...sharedReferences].filter((item) => findingsOf(item).length > 0);
  return {
    sources: snapshots.map(({ address, ref, revision }) => ({
      source: address.label,
      ref,
      commit: revision.commit,
      digest: revision.digest,
      follows: revision.branch ?? false,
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
