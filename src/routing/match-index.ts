import { ProbedResult } from '../base/cache.js';
import { nearestProject, type ProjectOptions, projectInWorkingFolder } from '../project/locate.js';
import type { MatchIndex } from './types.js';

// The hook runs on every prompt, so a stored index must open without loading a parser. Keep these imports light.

/** Opens the stored index, or builds it again if anything that it was built from has changed. */
export async function openMatchIndex(options: ProjectOptions): Promise<MatchIndex> {
  const project = nearestProject(options) ?? projectInWorkingFolder(options);
  const cache = new ProbedResult<MatchIndex>(project.root, 'match-index', [project.config]);
  const stored = cache.get();
  if (stored) return stored;
  const { buildMatchIndex } = await import('./build-match-index.js');
  const { index, probes } = await buildMatchIndex(options);
  cache.set(index, probes);
  return index;
}
