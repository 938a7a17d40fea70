import { groupBy, unique } from '../../../base/collections.js';
import type { Notice } from '../../../base/errors.js';
import { pathBelow } from '../../../base/paths.js';
import { firstFew, listOf } from '../../../base/text.js';
import type { SkillCopy } from '../../../installed/scan.js';
import type { PlannedFile } from '../planned-file.js';

/** Says that the copies of a file cannot be merged. `isStartKnown` is false if nothing tells which of them changed. */
export function clashNotice(name: string, paths: readonly string[], isStartKnown: boolean): Notice {
  const cause = isStartKnown ? 'change the same lines' : 'differ, and the text that they last shared is unknown';
  return {
    level: 'error',
    code: 'copies_clash',
    name,
    path: paths[0],
    message: `${listOf(paths)} ${cause}, so the skill is left as it is`,
    hint: 'copy the version that you want over the other, then sync again.',
  };
}

/** Tells a project that does not mirror its skills about `mirror`, if some copies differ. */
export function mirrorSuggestion(
  files: readonly PlannedFile[],
  ownCopies: readonly SkillCopy[],
  hashAt: (path: string) => string | undefined,
): Notice[] {
  const editedNames = new Set(
    files.filter(({ outcome }) => outcome === 'edited' || outcome === 'merged').map(({ owner }) => owner?.name),
  );
  const installed = files.flatMap(({ path, owner, isWanted, outcome, base, change }) => {
    if (!owner || owner.singleFileOf || !isWanted || outcome === 'overridden' || !editedNames.has(owner.name))
      return [];
    const hash = change?.hash ?? hashAt(path);
    return { name: owner.name, file: pathBelow(owner.folder, path), edit: hash === base ? undefined : hash };
  });
  const own = ownCopies.map(({ skillsFolder, folder, hash }) => {
    const name = pathBelow(skillsFolder, folder);
    return { name, file: name, edit: hash };
  });
  const differing = [...groupBy([...installed, ...own], ({ file }) => file).values()].filter(
    (copies) => unique(copies.map(({ edit }) => edit)).length > 1,
  );
  if (differing.length === 0) return [];
  const names = firstFew(unique(differing.map(([{ name }]) => name)).sort());
  const message = `Your agents have different copies of ${names}. With \`mirror: true\` in the config, an edit reaches them all.`;
  return [{ level: 'info', code: 'copies_differ', message }];
}
