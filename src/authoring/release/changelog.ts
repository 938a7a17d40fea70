import type { Disk } from '../../base/disk.js';
import { decode, encodeLike } from '../../base/encoding.js';
import { joinPath } from '../../base/paths.js';
import { lineEndOf, printable } from '../../base/text.js';
import type { FileChange } from '../../model/transaction.js';
import type { Release, ReleaseChange } from './plan.js';

const VERBS: Readonly<Record<ReleaseChange['kind'], string>> = {
  added: 'Added',
  changed: 'Changed',
  removed: 'Removed',
};

/** A heading such as `## 1.2.0`, `## [1.2.0] - 2026-01-31` or `### v1.2.0`. The group is the version. */
const VERSION_HEADING = /^#{1,3} +\W?(?:[\w-]+[ -])?v?(\d+\.\d+\.\d+(?:-[\w.]+)?)/gm;

function linesOf({ kind, name, commits }: ReleaseChange): string[] {
  const details = kind === 'changed' ? commits.map((subject) => `  - ${printable(subject)}`) : [];
  return [`- ${VERBS[kind]} \`${name}\`${details.length > 0 ? ':' : '.'}`, ...details];
}

/** Puts a release above the earlier ones. A section that the maintainer has written for this version is left as it is. */
export function withRelease(changelog: string, { category, version, changes }: Release, date: string): string {
  const headings = [...changelog.matchAll(VERSION_HEADING)];
  if (headings.some(([, written]) => written === version)) return changelog;
  const lineEnd = lineEndOf(changelog);
  const offset = headings[0]?.index ?? changelog.length;
  const preface = changelog.slice(0, offset).trimEnd() || `# Changelog of ${category}`;
  const entries = changes.length > 0 ? changes.flatMap(linesOf) : ['No skill has changed.'];
  const earlier = changelog.slice(offset);
  return [preface, '', `## ${version} - ${date}`, '', ...entries, '', ...(earlier ? [earlier] : [])].join(lineEnd);
}

export function changelogChange(disk: Disk, release: Release, date: string): FileChange[] {
  const [existing] = disk.list(release.folder, { kinds: ['file'], name: /^changelog\.md$/i });
  const path = joinPath(release.folder, existing?.name ?? 'CHANGELOG.md');
  const original = disk.read(path);
  const before = decode(original ?? Buffer.alloc(0));
  const after = withRelease(before, release, date);
  return after === before ? [] : [{ path, bytes: encodeLike(original, after, path) }];
}
