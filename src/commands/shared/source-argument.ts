import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { SkillsError } from '../../base/errors.js';
import { leavesRoot, pathProblem, portablePath } from '../../base/paths.js';
import { didYouMean } from '../../base/suggest.js';
import { isCommitId } from '../../model/commit-id.js';
import { SKILL_FILE } from '../../model/skill.js';
import { configFolderOf } from '../../project/config/config.js';
import type { Origin, SourceRequest } from '../../project/config/types.js';
import { splitFolderAndRef } from '../../project/config/written-address.js';
import { checkSource } from '../../project/policy.js';
import {
  GITHUB_SHORTHAND,
  invalidRefError,
  isArchiveName,
  isFolderAddress,
  isLocalArchiveName,
  isSafeRef,
  parseAddress,
  redact,
  type SourceAddress,
} from '../../sources/address.js';
import {
  entryOfPage,
  normalizeAddress,
  parseWebPage,
  readingsOf,
  type SourceEntry,
  type WebPage,
  withoutPersonalName,
} from '../../sources/address-forms.js';
import { skillsCalled } from '../../sources/discovery/matching.js';
import { listRefs } from '../../sources/open.js';
import { isPackageAddress } from '../../sources/packages/name.js';
import type { Snapshot } from '../../sources/snapshot.js';
import { openOrigin, type SourceLookup } from './source-lookup.js';

// These functions read a source as people type or paste it on the command line, and open it.

const WHERE = 'the command line';

/** Splits a page's URL into a ref and a path. A ref may hold slashes, so only the repository's refs can tell where. */
async function fromWebPage(page: WebPage, { loaded, access }: SourceLookup): Promise<SourceEntry> {
  const { from, refAndPath } = page;
  const address = parseAddress(from, '', WHERE);
  checkSource(address, loaded.config.policy);
  const refs = await listRefs(address, loaded.disk, access.network);
  const prefixes = refAndPath.map((_, index) => refAndPath.slice(0, index + 1).join('/'));
  const ref =
    prefixes.findLast((prefix) => refs?.branches.has(prefix) || refs?.tags.has(prefix)) ??
    prefixes.slice(0, 1).find((first) => isCommitId(first) || first === 'HEAD');
  if (ref !== undefined) return entryOfPage(page, ref);
  const message = `no branch or tag of ${redact(from)} starts "${refAndPath.join('/')}"`;
  throw new SkillsError('ref_not_found', message, 'check the address in a browser.');
}

/** Gives the error that opening an entry's ref ends in, if the repository has no such ref. */
async function missingRefOf(entry: SourceEntry, lookup: SourceLookup): Promise<SkillsError | undefined> {
  if (!isSafeRef(entry.ref ?? '')) return invalidRefError('source_invalid', entry.ref ?? '');
  try {
    await openOrigin(originOf({ ...entry, path: undefined }, lookup), 'locked', lookup);
    return undefined;
  } catch (error) {
    if (error instanceof SkillsError && ['ref_not_found', 'not_cached'].includes(error.code)) return error;
    throw error;
  }
}

/** Decides whether the end of an address names a ref or a skill. A ref wins. */
async function refOrSkill(asRef: SourceEntry, asSkill: SourceEntry, lookup: SourceLookup): Promise<SourceEntry> {
  const missingRef = await missingRefOf(asRef, lookup);
  if (!missingRef) return asRef;
  const { skill = '' } = asSkill;
  const { skills, marketplace } = (await openAsConfigured(asSkill, lookup)).snapshot.contents;
  if (skillsCalled(skill, skills).length > 0) return asSkill;

  const isPlugin = marketplace.plugins.some(({ name }) => name === skill);
  const similarSkill = didYouMean(
    skill,
    skills.map(({ name }) => name),
  ).trim();
  const hint = isPlugin
    ? `"${skill}" is a plugin, which \`--plugin ${skill}\` installs.`
    : similarSkill || missingRef.hint;
  throw new SkillsError(missingRef.code, `${missingRef.message}, and there is no skill "${skill}"`, hint);
}

function fromFolder(text: string, { loaded, cwd }: SourceLookup): SourceEntry {
  if (text.startsWith('~')) return { from: text };
  const named = resolve(cwd, text);
  const isFileOfSkill = !isLocalArchiveName(named) && existsSync(named) && statSync(named).isFile();
  const isPartOfSource =
    /^(skill\.md|metadata\.json)$/i.test(basename(named)) || existsSync(resolve(named, '..', SKILL_FILE));
  if (isFileOfSkill && !isPartOfSource) {
    const hint = 'name a folder, a SKILL.md, or an archive that ends in .zip, .skill or .tar.gz.';
    throw new SkillsError('source_invalid', `${text} is a file that skillsrc cannot read as a source`, hint);
  }
  const folder = isFileOfSkill ? dirname(named) : named;
  const relative = portablePath(configFolderOf(loaded.project), folder);
  const isOutside = leavesRoot(relative);
  if (loaded.project.global || isAbsolute(relative) || (isAbsolute(text) && isOutside)) return { from: folder };
  return { from: isOutside ? relative : `./${relative}` };
}

interface ArgumentOptions {
  /** A bare `a/b` that exists on disk is that folder, and not a repository. */
  readonly preferFolder?: boolean;
  /** `false` takes `@x` for a ref, without asking the repository whether it is a skill. */
  readonly findsSkill?: boolean;
}

/** Reads a source argument. */
export async function parseSourceArgument(
  argument: string,
  lookup: SourceLookup,
  { preferFolder = false, findsSkill = true }: ArgumentOptions = {},
): Promise<SourceEntry> {
  const text = normalizeAddress(argument);
  if (isPackageAddress(text)) return { from: parseAddress(text, '', WHERE).id };
  const isOnDisk = !text.includes(':') && existsSync(resolve(lookup.cwd, text));
  if (isFolderAddress(text)) {
    const { from, ref } = splitFolderAndRef(text, lookup.cwd);
    return { ...fromFolder(from, lookup), ref };
  }
  if (
    isOnDisk &&
    (preferFolder || isArchiveName(text) || text.startsWith('node_modules') || !GITHUB_SHORTHAND.test(text))
  )
    return fromFolder(text, lookup);
  const page = parseWebPage(text);
  if (page) return fromWebPage(page, lookup);
  const [entry, asSkill] = readingsOf(text);
  return asSkill && findsSkill ? refOrSkill(entry, asSkill, lookup) : entry;
}

/** The keys with which an entry goes into the config. A user name is one person's, so it stays out of it. */
export function savedKeysOf({ from, ref, path }: SourceEntry): SourceEntry {
  return { from: withoutPersonalName(from), ref, path };
}

export function originOf({ from, ref, path = '' }: SourceEntry, { loaded }: SourceLookup): Origin {
  const address = parseAddress(from, configFolderOf(loaded.project), WHERE);
  if (ref !== undefined && !isSafeRef(ref)) throw invalidRefError('source_invalid', ref);
  if (path && pathProblem(path))
    throw new SkillsError(
      'source_invalid',
      `the path "${path}" ${pathProblem(path)}`,
      'name a folder inside the source, without "..".',
    );
  return { address, ref, base: path, refPath: [], refWhere: WHERE };
}

/** Refuses an address that would put a secret into the config. */
export function refuseCredentials({ credentials }: SourceAddress): void {
  if (!credentials) return;
  throw new SkillsError(
    'source_invalid',
    'the URL holds a password or token, which would be saved in .skillsrc',
    'leave it out, and set SKILLS_TOKEN and SKILLS_TOKEN_HOST.',
  );
}

interface OpenedEntry {
  readonly entry: SourceEntry;
  /** The request for the same source and path, if the config has one. */
  readonly existing: SourceRequest | undefined;
  readonly origin: Origin;
  readonly snapshot: Snapshot;
}

/** Opens an entry. If the config has its source, and it names no other ref, it is opened as it is locked. */
async function openAsConfigured(entry: SourceEntry, lookup: SourceLookup): Promise<OpenedEntry> {
  const given = originOf(entry, lookup);
  const existing = lookup.loaded.config.requests.find(
    ({ kind, address, base }) => kind === 'source' && address.id === given.address.id && base === given.base,
  );
  const origin = existing && given.ref === undefined ? existing : given;
  return { entry, existing, origin, snapshot: await openOrigin(origin, 'locked', lookup) };
}

/** Opens the source that an argument names. `check` may refuse its address. */
export async function openSourceArgument(
  argument: string,
  lookup: SourceLookup,
  check?: (address: SourceAddress) => void,
): Promise<OpenedEntry> {
  const entry = await parseSourceArgument(argument, lookup);
  check?.(originOf(entry, lookup).address);
  return openAsConfigured(entry, lookup);
}
