import { type Notice, warning } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { isWithin } from '../../base/paths.js';
import { redact, type SourceAddress } from '../address.js';
import type { SourceContents } from '../contents.js';
import type { BlobLoader, Tree } from '../tree.js';
import { loadSmallFiles } from './read-contents.js';

const MAX_NAMED = 10;

interface Source {
  readonly tree: Tree;
  readonly base: string;
  readonly contents: SourceContents;
  readonly address: SourceAddress;
}

/** The URL of each submodule by its path, according to `.gitmodules`. */
async function readUrls(
  { tree, address }: Source,
  blobs: BlobLoader,
): Promise<Map<string | undefined, string | undefined>> {
  const entry = tree.get('.gitmodules');
  if (entry?.kind !== 'file') return new Map();
  await loadSmallFiles([entry], blobs, address.label);
  if ((entry.size ?? 0) > LIMITS.skillFile.max) return new Map();
  const settingOf = (key: string, section: string): string | undefined =>
    new RegExp(`^[ \\t]*${key}[ \\t]*=(.*)`, 'm').exec(section)?.[1]?.trim();
  const sections = blobs
    .get(entry)
    .toString()
    .split(/^[ \t]*\[submodule/m);
  return new Map(sections.map((section) => [settingOf('path', section), settingOf('url', section)]));
}

/**
 * Names the submodules that may hold skills. They are not followed, because a source would then choose which servers
 * we contact. One that lies inside a skill is reported with that skill.
 */
export async function submoduleNotices(source: Source, blobs: BlobLoader): Promise<Notice[]> {
  const { tree, base, contents, address } = source;
  const submodules = [...tree].filter(
    ([path, { kind }]) =>
      kind === 'submodule' && isWithin(base, path) && !contents.skills.some((skill) => isWithin(skill.path, path)),
  );
  if (submodules.length === 0) return [];
  const urls = await readUrls(source, blobs);
  const notices = submodules.slice(0, MAX_NAMED).map(([path, { id }]) => {
    const url = urls.get(path);
    const hint = url?.includes(':')
      ? `if it holds skills, \`skills add ${redact(url)}#${id}\` adds them.`
      : 'if it holds skills, add its repository as a source.';
    return warning('submodule_skipped', `${path} in ${address.label} is a submodule, and is not read`, hint);
  });
  const others = submodules.slice(MAX_NAMED).map(([path]) => path);
  if (others.length === 0) return notices;
  return [
    ...notices,
    warning('submodule_skipped', `these submodules of ${address.label} are not read either: ${others.join(', ')}`),
  ];
}
