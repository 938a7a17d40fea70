import { memoized, sortedRecord, unique } from '../../base/collections.js';
import { isWithin, pathBelow } from '../../base/paths.js';
import { LOCK_VERSION, type Lock } from './lock.js';

/** Parts the files into those that are equal in every copy of a skill, by skill and inner path, and the others. */
function sortFiles({ skills, files }: Lock): { shared: Map<string, Map<string, string>>; others: Map<string, string> } {
  const shared = new Map<string, Map<string, string>>();
  const listed = new Set<string>();
  const foldersOf = memoized((name: string) => skills.get(name)?.folders.toSorted() ?? []);
  // Sorted so that of two nested folders, the inner one is found.
  const firsts = unique([...skills.keys()].flatMap((name) => foldersOf(name)[0] ?? []))
    .sort()
    .reverse();
  files.forEach((hash, path) => {
    const first = firsts.find((folder) => isWithin(folder, path));
    if (first === undefined) return;
    const rest = pathBelow(first, path);
    const slash = rest.indexOf('/');
    const name = rest.slice(0, slash);
    if (slash === -1 || foldersOf(name)[0] !== first) return;
    const copies = foldersOf(name).map((folder) => (folder === first ? path : `${folder}/${rest}`));
    if (!copies.every((copy) => files.get(copy) === hash)) return;
    shared.set(name, (shared.get(name) ?? new Map<string, string>()).set(rest.slice(slash + 1), hash));
    for (const copy of copies) listed.add(copy);
  });
  return { shared, others: new Map(listed.size < files.size ? [...files].filter(([path]) => !listed.has(path)) : []) };
}

/** Sorted JSON, one fact a line. A skill's files are listed once for all its copies. */
export function formatLock(lock: Lock): string {
  const { shared, others } = sortFiles(lock);
  const skills = new Map<string, object>();
  lock.skills.forEach(({ source, path, category, renamed, workflow, foundations, folders }, name) => {
    const files = sortedRecord(shared.get(name) ?? new Map());
    skills.set(name, { source, path, category, renamed, workflow, foundations, folders: folders.toSorted(), files });
  });
  const sources = [...lock.sources].map(
    ([key, pin]) =>
      [
        key,
        { commit: pin.commit, digest: pin.digest, date: pin.date, branch: pin.branch, package: pin.package },
      ] as const,
  );
  const document = {
    version: LOCK_VERSION,
    agents: lock.agents,
    registered: lock.registered.length > 0 ? lock.registered.toSorted() : undefined,
    sources: sortedRecord(new Map(sources)),
    categories: sortedRecord(lock.categories),
    skills: sortedRecord(skills),
    files: sortedRecord(others),
  };
  const onOneLine = memoized((list: string) => list.replace(/,\n +/g, ', ').replace(/\n +/g, ''));
  const json = JSON.stringify(document, null, 2);
  return `${json.replace(/\[\n(?: +".*\n)+ +\]/g, onOneLine)}\n`;
}
