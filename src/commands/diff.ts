import { structuredPatch } from 'diff';
import { groupBy, sortBy } from '../base/collections.js';
import { decode } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { pathBelow } from '../base/paths.js';
import { didYouMean } from '../base/suggest.js';
import { isBinary, toLf } from '../base/text.js';
import type { Verdict } from '../sync/plan/resolve-actions.js';
import type { Plan } from '../sync/plan.js';
import { loadDesired } from '../sync/render/files.js';
import { addedFiles } from './status.js';

export interface FileDiff {
  readonly name: string;
  /** Every copy that differs in this way. */
  readonly paths: readonly string[];
  /** `yours`: what you changed. `theirs`: what the source changed, in a conflict. `sync`: what a sync would write. */
  readonly side: 'yours' | 'theirs' | 'sync';
  /** Unified hunks, or one line that says why there are none. */
  readonly patch: string;
}

type Comparison = {
  readonly path: string;
  readonly side: FileDiff['side'];
  readonly before?: Buffer;
  readonly after?: Buffer;
};

function patchOf({ before, after }: Comparison): string {
  if ([before, after].some((bytes) => bytes && isBinary(bytes))) return 'Binary files differ';
  const [from = '', to = ''] = [before, after].map((bytes) => (bytes ? toLf(decode(bytes)) : ''));
  const hunks = structuredPatch('', '', from, to, '', '', { context: 3, timeout: 2000 })?.hunks;
  const lines = hunks?.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return lines?.join('\n') ?? 'The files differ too much to compare';
}

async function compare(
  { path, outcome, base, change }: Verdict,
  { session, desired, bases }: Plan,
): Promise<Comparison[]> {
  const mine = session.disk.read(path) ?? (outcome === 'written' ? undefined : (change?.bytes ?? undefined));
  const file = desired.files.get(path);
  if (outcome === 'written' || outcome === 'deleted' || outcome === 'merged')
    return [{ path, side: 'sync', before: mine, after: change?.bytes ?? undefined }];
  const theirs = file && (await loadDesired([file], session.blobs))(file);
  const original = outcome === 'conflict' || !theirs ? await bases.get(base ?? '') : undefined;
  const yours: Comparison = { path, side: 'yours', before: original ?? theirs, after: mine };
  return original && theirs ? [yours, { path, side: 'theirs', before: original, after: theirs }] : [yours];
}

/** The user's edits, both sides of each conflict, and what a sync would write. */
export async function diffPlan(plan: Plan, only: string | undefined): Promise<FileDiff[]> {
  const { ownerOf, verdicts, session } = plan;
  const nameAt = (path: string): string => ownerOf(path)?.name ?? path;
  const names = new Set([
    ...verdicts.map(({ path }) => nameAt(path)),
    ...plan.catalog.skills.map((skill) => skill.name),
  ]);
  if (only !== undefined && !names.has(only)) {
    throw new SkillsError(
      'skill_not_found',
      `no installed skill is called "${only}"`,
      `${didYouMean(only, names)}\`skills list\` shows them all.`,
    );
  }
  const isAsked = ({ path }: { path: string }): boolean => only === undefined || nameAt(path) === only;
  const planned = new Set(verdicts.map(({ path }) => path));
  const added = addedFiles(session, (path) => planned.has(path)).filter(isAsked);
  const comparisons = added.map(({ path }): Comparison => ({ path, side: 'yours', after: session.disk.read(path) }));
  for (const verdict of verdicts
    .filter(({ outcome }) => !['unchanged', 'forgotten', 'retained'].includes(outcome))
    .filter(isAsked)) {
    comparisons.push(...(await compare(verdict, plan)));
  }
  const patches = comparisons
    .map((comparison) => ({ ...comparison, patch: patchOf(comparison) }))
    .filter(({ patch }) => patch !== '');
  const same = groupBy(patches, ({ path, side, patch }) =>
    [pathBelow(ownerOf(path)?.folder ?? '', path), side === 'yours' ? 0 : 1, patch].join('\0'),
  );
  return sortBy(same, ([key]) => key).map(([, group]) => ({
    name: nameAt(group[0].path),
    paths: group.map(({ path }) => path),
    side: group[0].side,
    patch: group[0].patch,
  }));
}
