import semver from 'semver';
import type { RemoteRefs } from './git/output.js';

const RELEASE = /^(.*?)(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/;

/** The releases among the tags with a prefix, newest first, without pre-releases. */
export function releasesOf(prefix: string, refs: RemoteRefs): { tag: string; version: string }[] {
  return [...refs.tags.keys()]
    .filter((tag) => tag.startsWith(prefix))
    .map((tag) => ({ tag, version: tag.slice(prefix.length) }))
    .filter(({ version }) => /^\d/.test(version) && semver.valid(version) && !semver.prerelease(version))
    .sort((a, b) => semver.rcompare(a.version, b.version));
}

/** The newest release tags with the same prefix as a ref: within its major version, and of all. */
export function newerReleases(ref: string, refs: RemoteRefs): { wanted?: string; latest?: string } {
  const [, prefix = '', current = ''] = RELEASE.exec(ref) ?? [];
  if (!semver.valid(current) || !refs.tags.has(ref)) return {};
  const newer = releasesOf(prefix, refs).filter(({ version }) => semver.gt(version, current));
  return {
    wanted: newer.find(({ version }) => semver.major(version) === semver.major(current))?.tag,
    latest: newer[0]?.tag,
  };
}
