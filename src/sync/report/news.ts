import { shortHash } from '../../base/hash.js';
import type { Remarks } from '../plan/sync-plan.js';

/**
 * Picks out the remarks that the last sync in this checkout did not have, so that a report makes each only once.
 * `known` and `remarked` hold a short hash of each remark, for the local state.
 */
export function findNews(
  { leftOut, findings, repairs, compromises, references }: Remarks,
  known: readonly string[],
): { news: Remarks; remarked: string[] } {
  const knownKeys = new Set(known);
  const remarked = new Set<string>();
  const isNew = (...words: (string | undefined)[]): boolean => {
    const key = shortHash(words.join('\n'));
    remarked.add(key);
    return !knownKeys.has(key);
  };
  const news: Remarks = {
    leftOut: leftOut.filter(({ name }) => isNew('left out', name)),
    findings: new Map(
      Array.from(findings, ([name, all]) => [
        name,
        // The finding of an executable says nothing of its content, so each version of the file is reported.
        all.filter(({ rule, file, message }) => rule === 'executable' || isNew(rule, name, file, message)),
      ]),
    ),
    repairs: new Map([...repairs].filter(([name, flaws]) => isNew('repair', name, flaws))),
    compromises: compromises.filter(({ kind, name, what, agent }) => isNew(kind, name, what, agent)),
    references: new Map(
      Array.from(references, ([name, report]) => [
        name,
        { ...report, dead: report.dead.filter(({ file, written }) => isNew('dead reference', name, file, written)) },
      ]),
    ),
  };
  return { news, remarked: [...remarked] };
}
