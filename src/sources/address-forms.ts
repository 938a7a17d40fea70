import { unescape as percentDecode } from 'node:querystring';
import { parentOf } from '../base/paths.js';
import { isCommitId } from '../model/commit-id.js';
import { isArchiveName } from './address.js';

// People type and paste addresses that also name a ref, a folder or a skill. This module takes them apart, without
// asking the repository.

/** A source as `.skillsrc` holds it. */
export interface SourceEntry {
  readonly from: string;
  readonly ref?: string;
  readonly path?: string;
  /** The one skill that the address names. The config holds it under `include`. */
  readonly skill?: string;
}

/** The address of a page that runs the ref and the path together. Only the repository knows where the ref ends. */
export interface WebPage {
  readonly from: string;
  readonly refAndPath: readonly string[];
  readonly isFile: boolean;
}

/** The pages of a folder or a file on GitLab, GitHub and Bitbucket. */
const WEB_PAGES = [
  /^(https?:\/\/[^/]+\/.+?)\/-\/(tree|blob|raw)\/([^?#]+)/,
  /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/(tree|blob|raw)\/([^?#]+)/,
  /^(https:\/\/(?:[^/@]+@)?bitbucket\.org\/[^/]+\/[^/]+)\/(src)\/([^?#]+)/,
];
const AZURE_PAGE = /^(https?:\/\/[^?#]+\/_git\/[^/?#]+)\/?(\?[^#]*)(#.*)?$/;
const BITBUCKET_SERVER_PAGE = /^(https?:\/\/[^?#]+?)\/projects\/([^/]+)\/repos\/([^/]+)\/browse(\/[^?#]*)?(\?[^#]*)?/;
/** Captures a repository on GitHub, a path in it, and all that follows an "@" or a "#". An owner's name has no dot. */
const GITHUB_FORM = /^((?:github:|https:\/\/github\.com\/)?\w[\w-]*\/[\w.-]+)(\/[^@#?]*)?([@#].+)?$/;

/** Completes an address that lacks its scheme, and drops what only a browser needs. */
export function normalizeAddress(written: string): string {
  return written
    .trim()
    .replace(/^(https:\/\/)?(www\.)?(?=(github\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com)\/)/, 'https://')
    .replace(/^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\//, 'https://github.com/$1/raw/')
    .replace(/^(https:\/\/(?:[^/@]+@)?bitbucket\.org\/[^/]+\/[^/]+)\/src\/?$/, '$1')
    .replace(/(\?tab=[^#]*)?(#readme(-ov-file)?)?$/, '');
}

function isMarkdownFile(path: string): boolean {
  return /\.md$/i.test(path);
}

/** The folder that a path names, or that holds the Markdown file which it names. The root is `undefined`. */
function folderOf(written: string): string | undefined {
  const path = written.replace(/^\/+|\/+$/g, '');
  return (isMarkdownFile(path) ? parentOf(path) : path) || undefined;
}

function refInQuery(query: string | undefined): string | undefined {
  return new URLSearchParams(query).get('at')?.replace(/^refs\/(heads|tags)\//, '') || undefined;
}

export function parseWebPage(text: string): WebPage | undefined {
  const [, from, kind, written = ''] = WEB_PAGES.map((page) => page.exec(text)).find(Boolean) ?? [];
  if (!from || isArchiveName(written)) return undefined;
  const refAndPath = percentDecode(written.replace(/^refs\/(heads|tags)\/|\/+$/g, '')).split('/');
  if (kind !== 'src') return { from, refAndPath, isFile: kind !== 'tree' };
  // Bitbucket shows a branch with a slash in its name at its commit, and names the branch in the query.
  const branch = refInQuery(/\?[^#]*/.exec(text)?.[0]);
  const parts = branch && isCommitId(refAndPath[0] ?? '') ? [branch, ...refAndPath.slice(1)] : refAndPath;
  return { from, refAndPath: parts, isFile: isMarkdownFile(written) };
}

/** The entry for a page, once its ref is known. */
export function entryOfPage({ from, refAndPath, isFile }: WebPage, ref: string): SourceEntry {
  const path = refAndPath.join('/').slice(ref.length + 1);
  return { from, ref: ref === 'HEAD' ? undefined : ref, path: (isFile ? parentOf(path) : path) || undefined };
}

/** Reads a page of Azure DevOps or of a company's own Bitbucket server. Both name the ref in the query. */
function parsePageWithQuery(text: string): SourceEntry | undefined {
  const [, from, query] = AZURE_PAGE.exec(text) ?? [];
  if (from) {
    const parameters = new URLSearchParams(query);
    // The prefix says whether the version is a branch, a tag or a commit.
    const ref = parameters.get('version')?.replace(/^G[BTC]/, '') || undefined;
    return { from, ref, path: folderOf(parameters.get('path') ?? '') };
  }
  const [, server, project, repository, path = '', serverQuery] = BITBUCKET_SERVER_PAGE.exec(text) ?? [];
  if (!project) return undefined;
  const cloneUrl = `${server}/scm/${project.toLowerCase()}/${repository}.git`;
  return { from: cloneUrl, ref: refInQuery(serverQuery), path: folderOf(percentDecode(path)) };
}

/**
 * What the `#x` or `@x` after an address may mean. A ref may itself hold either sign, as the tag `kit@1.0` does, so the
 * first reading takes the whole suffix for a ref.
 */
function readingsOfSuffix(suffix: string): Pick<SourceEntry, 'ref' | 'skill'>[] {
  const ref = suffix.slice(1);
  const skillThenRef = /^@(?<skill>[^#@]+)#(?<ref>.+)$/.exec(suffix);
  const refThenSkill = /^.(?<ref>.+)@(?<skill>[^@]+)$/.exec(suffix);
  const both = (skillThenRef ?? refThenSkill)?.groups;
  if (both) return [{ ref }, { ref: both.ref, skill: both.skill }];
  return suffix.startsWith('@') ? [{ ref }, { skill: ref }] : [{ ref }];
}

/** Lists what an address may mean, with the meaning that wins first. Any but the first names a skill. */
export function readingsOf(text: string): [SourceEntry, ...SourceEntry[]] {
  const page = parsePageWithQuery(text);
  if (page) return [page];
  const [, repository, path = '', suffixOfRepository] = GITHUB_FORM.exec(text) ?? [];
  const isRepository = repository !== undefined && !isArchiveName(path);
  const [, beforeHash = text, hash] = /^(.+?)(#.+)$/.exec(text) ?? [];
  const entry = isRepository ? { from: repository, path: folderOf(percentDecode(path)) } : { from: beforeHash };
  const suffix = isRepository ? suffixOfRepository : hash;
  const [first = {}, ...others] = suffix ? readingsOfSuffix(suffix) : [];
  return [{ ...entry, ...first }, ...others.map((reading) => ({ ...entry, ...reading }))];
}

/** Removes a user name from a URL, unless it is the organisation's, which Azure's credential helper needs. */
export function withoutPersonalName(from: string): string {
  const [, scheme, name, rest, firstFolder] =
    /^((?:git\+)?https?:\/\/)([^/]*)@([^/]+(?:\/([^/]*).*)?)$/i.exec(from) ?? [];
  return name === undefined || name === firstFolder ? from : `${scheme}${rest}`;
}
