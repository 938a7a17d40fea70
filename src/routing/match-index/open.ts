import { ProbedResult } from '../../base/cache/probed-result.js';
import type { Probe } from '../../base/probe.js';
import { nearestOrNewProject, type ProjectOptions } from '../../project/locate.js';
import type { MatchIndex } from '../types.js';
import { parseIndex, parseIndexWithOrigins, sectionsAfterEdits, sectionsOf } from './stored.js';

// The hook runs on every prompt, so a stored index must open without loading a parser. Keep these imports light.

/** The files whose content has changed, or `undefined` as soon as anything else turns out to have changed too. */
function changedFiles(changes: Iterable<Probe>): string[] | undefined {
  const paths: string[] = [];
  for (const { query, path } of changes) {
    if (query !== 'file') return undefined;
    paths.push(path);
  }
  return paths;
}

/**
 * Opens the stored index, and brings it up to date first if need be. Edits to skills that it holds are taken in one by
 * one. After any other change all scopes are searched again, and only the skills whose text is new are indexed.
 */
export async function openMatchIndex(options: ProjectOptions): Promise<MatchIndex> {
  const project = nearestOrNewProject(options);
  const cache = new ProbedResult(project.root, 'match-index', [project.config]);
  const stored = cache.read();
  const edited = stored?.hasSameInputs ? changedFiles(stored.probes.changed()) : undefined;
  if (stored && edited?.length === 0) {
    cache.keepRenewals(stored);
    return parseIndex(stored.sections);
  }

  const earlier = stored && parseIndexWithOrigins(stored.sections);
  const updated = earlier && edited && (await (await import('./take-edits.js')).takeEdits(earlier, edited));
  if (stored && updated) {
    stored.probes.replace(updated.probes);
    cache.write(sectionsAfterEdits(stored.sections, updated.index, updated.origins), stored.probes);
    return updated.index;
  }
  const built = await (await import('./build.js')).buildMatchIndex(options, earlier);
  cache.write(sectionsOf(built), built.probes);
  return built.index;
}
