import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { unescape as unescaped } from 'node:querystring';
import { SkillsError } from '../base/errors.js';
import { parentOf, pathProblem, portablePath } from '../base/paths.js';
import type { Origin } from '../project/config/config.js';
import { workingFolder } from '../project/locate.js';
import { type Address, isFolderText, isSafeRef, parseAddress, redact, SHORTHAND } from '../sources/address.js';
import { isCommitId } from '../sources/git/source.js';
import { listRefs } from '../sources/open.js';
import type { Session } from '../sync/session.js';

/** A source as `.skillsrc` holds it. */
export interface SourceEntry {
  readonly from: string;
  readonly ref?: string;
  readonly path?: string;
}

const WHERE = 'the command line';
const WEB_PAGES = [
  /^(https?:\/\/[^/]+\/.+?)\/-\/(tree|blob|raw)\/([^?#]+)/,
  /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/(tree|blob|raw)\/([^?#]+)/,
];

function configFolderOf({ disk, project }: Session): string {
  return dirname(disk.absolute(project.config));
}

/** A page's address runs the ref and the path together. Only the repository knows where the ref ends. */
async function fromWebPage(from: string, kind: string, rest: string, session: Session): Promise<SourceEntry> {
  const parts = rest
    .replace(/^refs\/(heads|tags)\/|\/+$/g, '')
    .split('/')
    .flatMap((part) => unescaped(part).split('/'));
  const refs = await listRefs(parseAddress(from, '', WHERE), session.disk, session.network);
  const isRef = (length: number): boolean =>
    [refs?.branches, refs?.tags].some((names) => names?.has(parts.slice(0, length).join('/')));
  const length =
    parts.map((_, index) => index + 1).findLast(isRef) ?? (isCommitId(parts[0] ?? '') || parts[0] === 'HEAD' ? 1 : 0);
  if (length === 0)
    throw new SkillsError(
      'ref_not_found',
      `no branch or tag of ${redact(from)} starts "${rest}"`,
      'check the address in a browser.',
    );
  const [ref, path] = [parts.slice(0, length).join('/'), parts.slice(length).join('/')];
  return { from, ref: ref === 'HEAD' ? undefined : ref, path: (kind === 'tree' ? path : parentOf(path)) || undefined };
}

function fromFolder(text: string, session: Session): SourceEntry {
  if (text.startsWith('~')) return { from: text };
  const named = resolve(workingFolder(session.options), text);
  const folder = existsSync(named) && statSync(named).isFile() ? dirname(named) : named;
  const relative = portablePath(configFolderOf(session), folder);
  const keepsAbsolute =
    session.project.global || isAbsolute(relative) || (isAbsolute(text) && relative.startsWith('..'));
  return { from: keepsAbsolute ? folder : relative.startsWith('..') ? relative : `./${relative}` };
}

/** Reads what people paste. With `preferFolder`, a bare `a/b` that exists on disk is that folder. */
export async function readPasted(pasted: string, session: Session, preferFolder = false): Promise<SourceEntry> {
  const text = pasted
    .trim()
    .replace(/^(https:\/\/)?(www\.)?(?=(github|gitlab)\.com\/)/, 'https://')
    .replace(/^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\//, 'https://github.com/$1/raw/');
  const onDisk = !text.includes(':') && existsSync(resolve(workingFolder(session.options), text));
  if (isFolderText(text) || (onDisk && (preferFolder || text.startsWith('node_modules') || !SHORTHAND.test(text))))
    return fromFolder(text, session);
  const [, repository, kind = '', rest = ''] = WEB_PAGES.map((page) => page.exec(text)).find(Boolean) ?? [];
  if (repository && !/\.(tar\.gz|tgz)$/.test(rest)) return fromWebPage(repository, kind, rest, session);
  const [, from = text, ref] = /^([\w.-]+\/[\w.-]+)@(.+)$/.exec(text) ?? /^(.+?)#(?!readme)(.+)$/.exec(text) ?? [];
  return { from: ref === undefined ? from.replace(/(\?tab=[^#]*)?(#readme)?$/, '') : from, ref };
}

export function originOf({ from, ref, path = '' }: SourceEntry, session: Session): Origin {
  const address = parseAddress(from, configFolderOf(session), WHERE);
  if (ref !== undefined && !isSafeRef(ref))
    throw new SkillsError('source_invalid', `"${ref}" is not a valid name for a branch, tag or commit`);
  if (path && pathProblem(path)) throw new SkillsError('source_invalid', `the path "${path}" ${pathProblem(path)}`);
  return { address, ref, base: path, refPath: [], refWhere: WHERE };
}

/** For an address that is about to be written into the config. */
export function refuseCredentials({ credentials }: Address): void {
  if (!credentials) return;
  throw new SkillsError(
    'source_invalid',
    'the URL holds a password or token, which would be saved in .skillsrc',
    'leave it out, and set SKILLS_TOKEN and SKILLS_TOKEN_HOST.',
  );
}
