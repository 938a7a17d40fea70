import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SkillsError } from '../../base/errors.js';
import { isValidName } from '../../model/names.js';
import { isArchiveName, isFolderAddress, parseAddress, redact } from '../../sources/address.js';
import {
  entryOfPage,
  normalizeAddress,
  parseWebPage,
  readingsOf,
  type SourceEntry,
} from '../../sources/address-forms.js';

/** On any other host, what looks like a page may be the path of a repository. */
const CERTAIN_PAGE = /^https:\/\/([^/@]+@)?(github\.com|bitbucket\.org)\/|\/-\//;
/** The fragment of these addresses is no ref. */
const SITE = /^https?:\/\/[^/]+\/?$|\/\.well-known\//;

/** Reads `../kit#v2` as a ref of the repository in `../kit`, unless a folder has that whole name. */
export function splitFolderAndRef(written: string, startFolder: string): SourceEntry {
  const [, from, ref] = /^(.+)#(.+)$/.exec(written.trim()) ?? [];
  const exists = (path: string): boolean => existsSync(parseAddress(path, startFolder, '').location);
  return from !== undefined && isFolderAddress(from) && exists(from) && !exists(written)
    ? { from, ref }
    : { from: written };
}

/**
 * Takes apart a `from` that also names a ref or a folder. A config must mean the same whatever the repository holds,
 * so `@x` is always a ref here, and a page's ref ends at its first slash.
 */
export function readWrittenAddress(written: string, configFolder: string, where: string): SourceEntry {
  if (isFolderAddress(written.trim())) return splitFolderAndRef(written, configFolder);
  const text = normalizeAddress(written);
  const page = CERTAIN_PAGE.test(text) ? parseWebPage(text) : undefined;
  if (page) return entryOfPage(page, page.refAndPath[0] ?? '');

  const [entry, withSkill] = readingsOf(text);
  const isPlain = (entry.ref === undefined && entry.path === undefined) || SITE.test(entry.from);
  const isDownload = entry.from.includes('://') && isArchiveName(entry.from.replace(/\?.*/, ''));
  if (isDownload || (!isPlain && existsSync(resolve(configFolder, text)))) return { from: written };
  // The lock knows a source by its address, so a host keeps the "www." that it is written with.
  if (isPlain) return { from: written.includes('://www.') ? written : entry.from };
  if (withSkill?.ref && isValidName(withSkill.skill ?? '')) {
    const hint = `write \`from: ${redact(entry.from)}\`, \`ref: ${withSkill.ref}\` and \`include: [${withSkill.skill}]\`.`;
    throw new SkillsError('config_invalid', `${where}: an address in the config cannot name a skill`, hint);
  }
  return entry;
}
