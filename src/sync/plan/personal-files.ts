import { formatFoldersOf } from '../../agents/layout.js';
import type { Notice } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { pathBelow } from '../../base/paths.js';
import { isIndexName } from '../../indexes/category-index.js';
import { filesOfOwnSkill } from '../../installed/own-skills.js';
import { ownersIn } from '../../installed/owners.js';
import { type Written, writtenInLock } from '../../installed/ownership.js';
import type { Records } from '../../installed/records.js';
import { carryEdit } from '../../model/carry-edit.js';
import type { LoadedProject } from '../../project/load.js';
import { readPersonalLock } from '../../project/personal.js';
import { type DesiredFile, loadDesired } from '../../sources/desired-file.js';
import type { BlobLoader } from '../../sources/tree.js';
import type { Desired } from '../render/render.js';

// A personal layer is rendered together with the team's sources, so that names and links come out as in one project.
// It then installs only what the team's own sync does not.

/** What the personal layer has written at paths that the team now wants. The team's sync takes those files over. */
export function personalRecordsAt(
  { files }: Desired,
  { tracked }: Records,
  { project, disk }: Pick<LoadedProject, 'project' | 'disk'>,
): [string, Written][] {
  const lock = project.personal ? undefined : readPersonalLock(project, disk);
  return [...(lock?.files.keys() ?? [])]
    .filter((path) => files.has(path) && !tracked?.has(path))
    .flatMap((path) => (lock ? [[path, writtenInLock(lock, path) as Written]] : []));
}

/** Under `mirror`, gives the folders of a person's further agents the edits that the team has made in its copies. */
export async function withTeamEdits(
  desired: Desired,
  team: LoadedProject,
  loaded: LoadedProject,
  blobs: BlobLoader,
): Promise<Desired> {
  const { disk, layout } = loaded;
  const furtherFolders = layout.roots
    .map(({ path }) => path)
    .filter((path) => !team.layout.roots.some((root) => root.path === path));
  if (!team.config.mirror || furtherFolders.length === 0) return desired;
  const files = new Map(desired.files);
  for (const [name, { folders }] of team.lock.skills) {
    const targets = furtherFolders.filter((folder) => desired.skills.get(name)?.folders.includes(folder));
    const teamCopy = `${folders[0]}/${name}`;
    for (const path of folders[0] && targets.length > 0 ? filesOfOwnSkill(teamCopy, loaded) : []) {
      const [actual, source, innerPath] = [
        disk.fileWithoutLinks(path),
        desired.files.get(path),
        pathBelow(teamCopy, path),
      ];
      const isUnedited = typeof actual === 'string' || [source?.hash, team.lock.files.get(path)].includes(actual.hash);
      if (isUnedited || isIndexName(innerPath)) continue;
      for (const target of targets.map((folder) => `${folder}/${name}/${innerPath}`)) {
        const own = desired.files.get(target);
        const bytesOf = await loadDesired([source ?? [], own ?? []].flat(), blobs);
        const edited = disk.readOrEmpty(path);
        const content = source && own ? carryEdit(bytesOf(source), edited, bytesOf(own)) : edited;
        files.set(target, {
          path: target,
          content,
          hash: hashContent(content),
          executable: actual.executable,
          mergeable: true,
        });
      }
    }
  }
  return { ...desired, files };
}

/** Keeps what is in the folders of further agents, and the artifacts with the `personalNames` wherever they go. */
export function onlyPersonalFiles(
  desired: Desired,
  personalNames: ReadonlySet<string>,
  { team, tracked }: { readonly team: LoadedProject } & Pick<Records, 'tracked'>,
  loaded: LoadedProject,
): { desired: Desired; notices: Notice[] } {
  const { disk } = loaded;
  const ownerOf = ownersIn(loaded);
  const teamFolders = new Set([
    team.layout.deferredFolder,
    ...team.layout.roots.map(({ path }) => path),
    ...team.layout.agents
      .flatMap((agent) => formatFoldersOf(agent, disk, false))
      .map(({ folder }) => disk.realPath(folder)),
  ]);
  const nameAt = ({ path }: DesiredFile): string => ownerOf(path)?.name ?? '';
  const wanted = [...desired.files.values()].filter(
    (file) =>
      !team.lock.files.has(file.path) &&
      (personalNames.has(nameAt(file)) || !teamFolders.has(ownerOf(file.path)?.folder ?? '')),
  );
  const blocked = new Map(wanted.filter(({ path }) => tracked?.has(path)).map((file) => [nameAt(file), file.path]));
  const files = wanted.filter((file) => !blocked.has(nameAt(file)));

  const places = new Set(files.flatMap((file) => [nameAt(file), `${ownerOf(file.path)?.folder}/${nameAt(file)}`]));
  const skills = [...desired.skills]
    .filter(([name]) => places.has(name))
    .map(
      ([name, skill]) =>
        [name, { ...skill, folders: skill.folders.filter((folder) => places.has(`${folder}/${name}`)) }] as const,
    );
  const originals = [...desired.originals].filter(([name]) => places.has(name.split('/')[0] ?? ''));
  const notices = Array.from(blocked, ([name, path]): Notice => {
    const message = `not installed for you, since Git tracks ${path}`;
    const isLeaving = disk.kind(path) === 'missing';
    const hint = isLeaving
      ? 'commit its removal, then sync again.'
      : `give yours another name with \`rename\` in ${loaded.project.config}.`;
    return { level: isLeaving ? 'warning' : 'error', code: 'folder_taken', name, path, message, hint };
  });
  return {
    desired: {
      ...desired,
      skills: new Map(skills),
      originals: new Map(originals),
      files: new Map(files.map((file) => [file.path, file])),
    },
    notices,
  };
}
