import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { sha256 } from '../../base/hash.js';
import { statisticsPath } from '../../loader/statistics-path.js';
import type { MatchableSkill, MatchIndex } from '../types.js';
import type { Occasion } from './event.js';

const SKILL_PATH = /([^\\/]+)[\\/]SKILL\.md$/;

/** The skills that an agent has opened. A file counts by its folder's name, since each agent reads a copy of its own. */
export function openedSkills(
  { skills }: MatchIndex,
  { skill, files }: Occasion & { kind: 'reading' },
): MatchableSkill[] {
  const names = [skill, ...files.map((file) => SKILL_PATH.exec(file)?.[1])];
  return skills.filter(({ name }) => names.includes(name));
}

/** Adds one load of each skill to the statistics. The agent read it from the disk, so it is no hit of the cache. */
export async function countLoads(root: string, skills: readonly MatchableSkill[]): Promise<void> {
  const { recordUsage } = await import('../../loader/statistics.js');
  const rows = skills.map(({ name, path }) => {
    const file = resolve(root, path);
    const bytes = readFileSync(file);
    return {
      id: name,
      path: file,
      hash: sha256(bytes),
      size: bytes.length,
      lastLoaded: new Date().toISOString(),
      loads: 1,
    };
  });
  // The hook has nobody to tell of a damaged database, which is set aside in any case.
  await recordUsage(
    statisticsPath(root),
    rows,
    { hits: 0, misses: rows.length, evictions: 0, memoryBytes: 0 },
    () => {},
  );
}
