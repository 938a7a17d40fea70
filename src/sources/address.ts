import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { unescape as unescaped } from 'node:querystring';
import { SkillsError } from '../base/errors.js';
import { keyOf } from '../base/hash.js';
import { packageRoot } from '../base/package.js';
import { homeFolder } from '../base/user-folders.js';
import { toValidName } from '../model/names.js';

export interface Credentials {
  readonly username: string;
  readonly password: string;
}

/** Where a source lives. */
export interface Address {
  readonly kind: 'builtin' | 'folder' | 'git' | 'archive' | 'site';
  /** An absolute path, or a URL without credentials. */
  readonly location: string;
  /** How the lock knows it: never a credential or an absolute path. */
  readonly id: string;
  /** How messages name it. */
  readonly label: string;
  /** A valid name, for skills that have no folder or category to be named by. */
  readonly name: string;
  /** A URL's query, which may hold a signature and so is never shown or stored. */
  readonly query?: string;
  readonly credentials?: Credentials;
  /** A folder of the same name as an `owner/repo`. */
  readonly lookalike?: string;
}

const BUILT_IN = 'built-in';
export const SHORTHAND = /^\w[\w.-]*\/[\w.][\w.-]*$/;
const SITE_INDEX = '/.well-known/agent-skills/index.json';
const SCP_STYLE = /^(?:\w[\w.-]*@)?[a-z\d][\w.-]+:(?!\/\/|-)[^\s:]+$/i;
const FORMS = 'write a Git URL, owner/repo, an https URL of a .tar.gz, or a folder that starts with ./';

export function isFolderText(text: string): boolean {
  return /^(\.\.?|~)([\\/]|$)/.test(text) || isAbsolute(text);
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

function nameIn(path: string): string {
  const last =
    path
      .replace(/[\\/]+(\.git)?$/, '')
      .split(/[\\/:]/)
      .at(-1) ?? '';
  return toValidName(last.replace(/\.(git|tar\.gz|tgz)$/, ''), 'skills');
}

function parseUrl(text: string, refuse: (why: string) => SkillsError): Address {
  if (!URL.canParse(text.replace(/^git\+/, ''))) throw refuse('is not a valid URL');
  const url = new URL(text.replace(/^git\+/, ''));
  if (!['https:', 'http:', 'ssh:', 'git:', 'file:'].includes(url.protocol))
    throw refuse('uses an unsupported protocol');
  if (url.protocol === 'http:' && !isLoopback(url)) throw refuse('is plain HTTP, which is allowed only on loopback');
  if (/^(-|%2d)/i.test(url.hostname) || url.username.startsWith('-')) throw refuse('could be taken for an option');
  const web = url.protocol.startsWith('http');
  const credentials =
    web && url.username + url.password
      ? { username: unescaped(url.username), password: unescaped(url.password) }
      : undefined;
  const query = url.search;
  Object.assign(url, { password: '', search: '', hash: '' }, web && { username: '' });
  if (web && /^\/(\.well-known\/agent-skills\/?)?$/.test(url.pathname)) url.pathname = SITE_INDEX;
  const isSite = web && /\/\.well-known\/[\w-]+\/index\.json$/.test(url.pathname);
  const kind = isSite ? 'site' : web && /\.(tar\.gz|tgz)$/.test(url.pathname) ? 'archive' : 'git';
  const location = url.href.replace(/\/+$/, '');
  const id = url.protocol === 'file:' ? `file:${keyOf(location)}` : location.replace(/\.git$/, '');
  return {
    kind,
    location,
    id,
    label: location,
    name: nameIn(isSite ? url.hostname : unescaped(url.pathname)),
    query,
    credentials,
  };
}

/** Reads a source as `.skillsrc` names it. `where` starts any error. */
export function parseAddress(written: string | undefined, configFolder: string, where: string): Address {
  const text = written?.trim() ?? BUILT_IN;
  const refuse = (why: string): SkillsError =>
    new SkillsError('source_invalid', `${where}: the source "${redact(text)}" ${why}`, `${FORMS}.`);
  if (text === BUILT_IN) {
    return { kind: 'builtin', location: packageRoot(), id: BUILT_IN, label: 'the built-in registry', name: BUILT_IN };
  }
  if (/\p{Cc}/u.test(text)) throw refuse('holds a control character');
  if (isFolderText(text)) {
    const portable = text.replaceAll('\\', '/');
    const location = text.startsWith('~') ? join(homeFolder(text), portable.slice(1)) : resolve(configFolder, portable);
    const id = isAbsolute(text) ? `folder:${keyOf(text)}` : portable.replace(/(?<=.)\/+$/, '');
    // The project's own folder may be called anything on another machine.
    const name = /^[./]+$/.test(portable) ? 'project' : nameIn(basename(location));
    return { kind: 'folder', location, id, label: text, name };
  }
  if (text.startsWith('-')) throw refuse('could be taken for an option');
  if (/^[\w+.-]*::/.test(text)) throw refuse('names a Git transport helper, which could run a command');
  if (text.includes('://')) return parseUrl(text, refuse);
  if (/^(github\.com|gitlab\.com|bitbucket\.org)\/./.test(text)) return parseUrl(`https://${text}`, refuse);
  const shorthand = text.replace(/^github:/, '');
  if (SHORTHAND.test(shorthand)) {
    const lookalike = existsSync(resolve(configFolder, shorthand)) ? shorthand : undefined;
    return { ...parseUrl(`https://github.com/${shorthand}`, refuse), label: shorthand, lookalike };
  }
  if (SCP_STYLE.test(text))
    return { kind: 'git', location: text, id: text.replace(/\.git$/, ''), label: text, name: nameIn(text) };
  throw refuse(existsSync(resolve(configFolder, text)) ? `is a folder, so write ./${text}` : 'is not in a known form');
}

/** Git's rules for a ref's name, which also keep it from being read as an option or a refspec. */
export function isSafeRef(ref: string): boolean {
  return (
    ref.length > 0 && ref.length < 256 && !/^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|[./]$|\.lock$/u.test(ref)
  );
}
