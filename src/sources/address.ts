import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { type ErrorCode, SkillsError } from '../base/errors.js';
import { shortHash } from '../base/hash.js';
import { builtInRegistryFolder } from '../base/package.js';
import { homeFolder } from '../base/user-folders.js';
import { toValidName } from '../model/names.js';
import { isPackageAddress, type PackageName, packageAddress, parsePackageAddress } from './packages/name.js';

export interface Credentials {
  readonly username: string;
  readonly password: string;
}

/** The parsed location of a source. */
export interface SourceAddress {
  /** A `folder` is any path of this machine, so it may also be an archive file. An `archive` is downloaded. */
  readonly kind: 'builtin' | 'folder' | 'git' | 'archive' | 'site' | 'package';
  /** The absolute path, the URL without its credentials, or a package's `id`. */
  readonly location: string;
  /** The lock stores this id, so it never holds a credential or an absolute path. */
  readonly id: string;
  /** The name that messages use for the source. */
  readonly label: string;
  /** A valid skill name. It stands in where a skill has no folder or category to be named after. */
  readonly name: string;
  /** The URL's query. It may hold a signature, so it is never shown or stored. */
  readonly query?: string;
  /** The URL's user name with its password, or a user name that is itself a token. */
  readonly credentials?: Credentials;
  /** Any other user name of the URL. It is never shown or stored, since it might be a token of an unknown form. */
  readonly username?: string;
  /** The dependency whose installed copy is read, if the source is a package. */
  readonly package?: PackageName;
  /** Set if an `owner/repo` is also the path of a local folder, which the user may have meant. */
  readonly similarFolder?: string;
}

const BUILT_IN = 'built-in';
const MAX_REF_LENGTH = 255;
/** GitHub's `owner/repo` form. */
export const GITHUB_SHORTHAND = /^\w[\w.-]*\/[\w.][\w.-]*$/;
export const SITE_INDEX_PATH = '/.well-known/agent-skills/index.json';
/** Git's short form of an SSH address, such as `git@example.com:owner/repo`. */
const SCP_STYLE = /^(?:\w[\w.-]*@)?[a-z\d][\w.-]+:(?!\/\/|-)[^\s:]+$/i;
const ADDRESS_FORMS_HINT =
  'write a Git URL, owner/repo, a URL of a .zip or .tar.gz, npm:name, pypi:name, or a path that starts with ./';
const ARCHIVE_EXTENSION = /\.(tar\.gz|tgz|zip)$/i;
const RELEASED_SKILL_FILE = /\/releases\/(latest\/)?download\/.+\.skill$/;
/** On these hosts, a path of two parts is a repository, even if its name ends in ".zip". */
const HOSTED_REPOSITORY = /^(github\.com|gitlab\.com|bitbucket\.org)\/[^/]+\/[^/]+$/;

/** Whether a source is written as a folder: an absolute path, or one that starts with `.`, `..` or `~`. */
export function isFolderAddress(text: string): boolean {
  return /^(\.\.?|~)([\\/]|$)/.test(text) || isAbsolute(text);
}

export function isArchiveName(path: string): boolean {
  return ARCHIVE_EXTENSION.test(path) || RELEASED_SKILL_FILE.test(path);
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

/** Hides the credentials and queries of any URLs in a text. */
export function redact(text: string): string {
  return text
    .replace(/(https?:\/\/)[^\s/]*@|(:\/\/)[^\s/:]*:[^\s/]*@/gi, '$1$2')
    .replace(/(https?:\/\/[^\s?'"]*)\?[^\s'"]*/gi, '$1');
}

/**
 * Like `isArchiveName`, for a local path, where any `.skill` file is a zipped skill. In a URL that ending counts only
 * for a release's download, because many repositories' names end in `.skill` too.
 */
export function isLocalArchiveName(path: string): boolean {
  return isArchiveName(path) || path.endsWith('.skill');
}

/** A Git repository is named without its `.git`, and any other source without the extension of an archive. */
function nameFromPath(path: string, kind: SourceAddress['kind']): string {
  const parts = path.replace(/[\\/]+(\.git)?$/, '').split(/[\\/:]/);
  const lastPart = parts.at(-1) ?? '';
  const extension = kind !== 'git' && isArchiveName(lastPart) ? ARCHIVE_EXTENSION : /\.(git|tar\.gz|tgz)$/;
  return toValidName(lastPart.replace(extension, ''), 'skills');
}

function kindOfWebUrl({ host, pathname }: URL): SourceAddress['kind'] {
  if (/\/\.well-known\/[\w-]+\/index\.json$/.test(pathname)) return 'site';
  return isArchiveName(pathname) && !HOSTED_REPOSITORY.test(host + pathname) ? 'archive' : 'git';
}

/** Whether a user name has the prefix of a well-known token, or a run of characters too long for a name. */
function looksLikeToken(username: string): boolean {
  return /^(gh[pousr]_|github_pat_|gl[a-z]{2,5}-[\w-]{20}|AT(BB|ATT|CTT))|(?=[a-z]*\d)[a-z\d]{20}|[a-z]{32}/i.test(
    username,
  );
}

function accountOf(url: URL): Pick<SourceAddress, 'credentials' | 'username'> {
  const [username, password] = [percentDecode(url.username), percentDecode(url.password)];
  const isOrganisation = url.pathname.startsWith(`/${url.username}/`);
  if (password !== '' || (looksLikeToken(username) && !isOrganisation)) return { credentials: { username, password } };
  return username === '' ? {} : { username };
}

function parseUrl(text: string, invalid: (reason: string) => SkillsError): SourceAddress {
  const href = text.replace(/^git\+/, '');
  if (!URL.canParse(href)) throw invalid('is not a valid URL');
  const url = new URL(href);
  if (!['https:', 'http:', 'ssh:', 'git:', 'file:'].includes(url.protocol))
    throw invalid('uses an unsupported protocol');
  if (url.protocol === 'http:' && !isLoopback(url)) throw invalid('is plain HTTP, which is allowed only on loopback');
  if (/^(-|%2d)/i.test(url.hostname) || url.username.startsWith('-')) throw invalid('could be taken for an option');

  const isWeb = url.protocol.startsWith('http');
  const account = isWeb ? accountOf(url) : {};
  if (/\p{Cc}/u.test(account.username ?? '')) throw invalid('holds a control character');
  const query = url.search;
  Object.assign(url, { password: '', search: '', hash: '' });
  // An SSH user name, such as `git`, is part of the address and no secret.
  if (isWeb) url.username = '';
  if (isWeb && url.pathname === '/') url.pathname = SITE_INDEX_PATH;
  if (isWeb) url.pathname = url.pathname.replace(/(\/\.well-known\/(?:agent-)?skills)\/?$/, '$1/index.json');

  const kind = isWeb ? kindOfWebUrl(url) : 'git';
  const location = url.href.replace(/\/+$/, '');
  const id = url.protocol === 'file:' ? `file:${shortHash(location)}` : location.replace(/\.git$/, '');
  const name = nameFromPath(kind === 'site' ? url.hostname : percentDecode(url.pathname), kind);
  if (url.protocol === 'file:' && url.host === '' && isArchiveName(url.pathname))
    return {
      kind: 'folder',
      location: fileURLToPath(url),
      id,
      label: location,
      name: nameFromPath(url.pathname, 'folder'),
    };
  return { kind, location, id, label: location, name, query, ...account };
}

/** Parses a source as `.skillsrc` names it. `where` is the position in the config, with which any error starts. */
export function parseAddress(written: string | undefined, configFolder: string, where: string): SourceAddress {
  const text = written?.trim() ?? BUILT_IN;
  const invalid = (reason: string): SkillsError =>
    new SkillsError('source_invalid', `${where}: the source "${redact(text)}" ${reason}`, `${ADDRESS_FORMS_HINT}.`);
  if (text === BUILT_IN) {
    return {
      kind: 'builtin',
      location: builtInRegistryFolder(),
      id: BUILT_IN,
      label: 'the built-in registry',
      name: BUILT_IN,
    };
  }
  if (/\p{Cc}/u.test(text)) throw invalid('holds a control character');
  if (isPackageAddress(text)) {
    const named = parsePackageAddress(redact(text), where);
    const id = packageAddress(named);
    return { kind: 'package', location: id, id, label: id, name: toValidName(named.name), package: named };
  }
  if (isFolderAddress(text)) {
    const portable = text.replaceAll('\\', '/');
    const location = text.startsWith('~') ? join(homeFolder(text), portable.slice(1)) : resolve(configFolder, portable);
    const id = isAbsolute(text) ? `folder:${shortHash(text)}` : portable.replace(/(?<=.)\/+$/, '');
    // The project's own folder may have another name on another machine, so its name must not reach the lock.
    const name = /^[./]+$/.test(portable) ? 'project' : nameFromPath(basename(location), 'folder');
    return { kind: 'folder', location, id, label: text, name };
  }
  if (text.startsWith('-')) throw invalid('could be taken for an option');
  if (/^[\w+.-]*::/.test(text)) throw invalid('names a Git transport helper, which could run a command');
  if (text.includes('://')) return parseUrl(text, invalid);
  if (/^(github\.com|gitlab\.com|bitbucket\.org)\/./.test(text)) return parseUrl(`https://${text}`, invalid);
  const shorthand = text.replace(/^github:/, '');
  if (GITHUB_SHORTHAND.test(shorthand)) {
    const similarFolder = existsSync(resolve(configFolder, shorthand)) ? shorthand : undefined;
    return { ...parseUrl(`https://github.com/${shorthand}`, invalid), label: shorthand, similarFolder };
  }
  if (SCP_STYLE.test(text))
    return {
      kind: 'git',
      location: text,
      id: text.replace(/\.git$/, ''),
      label: text,
      name: nameFromPath(text, 'git'),
    };
  throw invalid(
    existsSync(resolve(configFolder, text)) ? `is a local path, so write ./${text}` : 'is not in a known form',
  );
}

/** Applies Git's rules for the name of a ref. They also keep Git from reading it as an option or a refspec. */
export function isSafeRef(ref: string): boolean {
  const forbidden = /^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|[./]$|\.lock$/u;
  return ref.length > 0 && ref.length <= MAX_REF_LENGTH && !forbidden.test(ref);
}

/** The error for a ref that `isSafeRef` refuses. `where` is its place in the config, if it is written there. */
export function invalidRefError(code: ErrorCode, ref: string, where?: string): SkillsError {
  const message = `"${ref}" is not a valid name for a branch, tag or commit`;
  const hint = 'check its spelling. A ref cannot start with "-", or hold a space or any of ~ ^ : ? * [.';
  return new SkillsError(code, where ? `${where}: ${message}` : message, hint);
}
