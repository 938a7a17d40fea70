import { memoized, sortedRecord, unique } from '../../base/collections.js';
import { isWithin, pathBelow } from '../../base/paths.js';
import { LOCK_VERSION, type Lock } from './lock.js';

interface GroupedFiles {
  /** The hashes of the files that are equal in every copy of a skill, by the skill's name and the path inside it. */
  readonly bySkill: ReadonlyMap<string, ReadonlyMap<string, string>>;
  readonly others: ReadonlyMap<string, string>;
}

function groupFiles({ skills, files }: Lock): GroupedFiles {
  const bySkill = new Map<string, Map<string, string>>();
  const others = new Map(files);
  const foldersOf = memoized((name: string) => skills.get(name)?.folders.toSorted() ?? []);
  // The order is reversed so that, of two nested folders, the inner one is found first.
  const firstFolders = unique([...skills.keys()].flatMap((name) => foldersOf(name)[0] ?? []))
    .sort()
    .reverse();
  for (const [path, hash] of files) {
    const firstFolder = firstFolders.find((folder) => isWithin(folder, path));
    if (firstFolder === undefined) continue;
    const rest = pathBelow(firstFolder, path);
    const slash = rest.indexOf('/');
    const name = rest.slice(0, slash);
    if (slash === -1 || foldersOf(name)[0] !== firstFolder) continue;
    const copies = foldersOf(name).map((folder) => `${folder}/${rest}`);
    if (!copies.every((copy) => files.get(copy) === hash)) continue;
    bySkill.set(name, (bySkill.get(name) ?? new Map<string, string>()).set(rest.slice(slash + 1), hash));
    for (const copy of copies) others.delete(copy);
  }
  return { bySkill, others };
}

function sortedObject<T>(map: ReadonlyMap<string, T>, describe: (value: T, key: string) => object): object {
  return sortedRecord(new Map(Array.from(map, ([key, value]) => [key, describe(value, key)])));
}

/** A section that most projects never use is left out, so that their locks stay as an earlier release wrote them. */
function unlessEmpty(section: object): object | undefined {
  return Object.keys(section).length > 0 ? section : undefined;
}

/** Writes sorted JSON with one fact on each line, which Git merges well. A skill's files are listed once for all copies. */
export function formatLock(lock: Lock): string {
  const { bySkill, others } = groupFiles(lock);
  const document = {
    version: LOCK_VERSION,
    agents: lock.agents,
    registered: lock.registered.length > 0 ? lock.registered.toSorted() : undefined,
    presets: unlessEmpty(
      sortedObject(lock.presets, ({ commit, date, branch, settings }) => ({ commit, date, branch, settings })),
    ),
    sources: sortedObject(lock.sources, (revision) => ({
      commit: revision.commit,
      digest: revision.digest,
      date: revision.date,
      branch: revision.branch,
      package: revision.package,
    })),
    categories: sortedRecord(lock.categories),
    skills: sortedObject(lock.skills, (skill, name) => ({
      source: skill.source,
      path: skill.path,
      category: skill.category,
      renamed: skill.renamed,
      workflow: skill.workflow,
      subagent: skill.subagent,
      plugin: skill.plugin,
      unpublished: skill.unpublished,
      preset: skill.preset,
      paths: skill.paths,
      foundations: skill.foundations,
      folders: skill.folders.toSorted(),
      files: sortedRecord(bySkill.get(name) ?? new Map()),
    })),
    bases: unlessEmpty(sortedObject(lock.bases, ({ hash, commit, digest }) => ({ hash, commit, digest }))),
    originals: unlessEmpty(sortedRecord(lock.originals)),
    mirrored: unlessEmpty(sortedRecord(lock.mirrored)),
    files: sortedRecord(others),
  };
  const onOneLine = memoized((list: string) => list.replace(/,\n +/g, ', ').replace(/\n +/g, ''));
  const json = JSON.stringify(document, null, 2);
  return `${json.replace(/\[\n(?: +".*\n)+ +\]/g, onOneLine)}\n`;
}
