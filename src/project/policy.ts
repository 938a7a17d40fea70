import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { SkillsError } from '../base/errors.js';
import { matchesGlob } from '../base/glob.js';
import { ancestorsOf } from '../base/paths.js';
import { GITHUB_SHORTHAND, type SourceAddress } from '../sources/address.js';
import type { Pattern, Policy, PolicyRule } from './config/types.js';

// A policy guards against mistakes. Whoever can edit a project's config can also delete its `extends`.

/** Writes an address or a glob as `host/path`, so that all spellings of one repository are the same text. */
function canonical(written: string): string {
  const text = percentDecode(written.trim())
    .toLowerCase()
    .replaceAll('\\', '/')
    .replace(/^(git\+|github:)|(?<=[^/:])\/+$/g, '');
  if (/^(npm|pypi):/.test(text)) return text;
  if (/^(\.|~|\/|[a-z]:\/|file:)/.test(text)) {
    const path = posix.normalize(text.replace(/^file:(\/\/)?/, '')).replace(/(\.git)?\/*$/, '');
    // Glob libraries treat a leading "./" or "../" specially, so a local path gets plain words in their place.
    return `local:/${path
      .replace(/^\//, 'root/')
      .replace(/^(?!root\/|~|\.\.)/, 'here/')
      .replaceAll('..', 'up')}`.replace(/\/\.?$/, '');
  }
  const isShorthand = GITHUB_SHORTHAND.test(text.replace(/[*?{},]/g, 'x')) && /^[\w*{},-]+\//.test(text);
  const withHost = isShorthand && !text.startsWith('localhost/') ? `github.com/${text}` : text;
  const withoutScheme = withHost
    .replace(/^(?:ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?/, '$1')
    .replace(/^https?:\/\/(?:[^/]*@)?/, '')
    .replace(/^(?:[^/:]*@)?([^/:]+):(?!\d+(\/|$))/, '$1/');
  return posix.normalize(withoutScheme.replace(/^(www|ssh)\.(?=git(hub|lab)\.com)/, '')).replace(/(\.git)?\/*$/, '');
}

/** Refuses a glob that can match no address, since a `deny` rule with it would silently do nothing. */
export function checkAddressGlob({ text, where }: Pattern): void {
  const refusal = (problem: string, hint: string): SkillsError =>
    new SkillsError('config_invalid', `${where}: "${text}" ${problem}`, hint);
  if (text.includes('#')) throw refusal('names a ref, and a policy is about whole sources', 'leave the ref out.');
  if (/^(?!localhost\/)[\w-]+\/[^/]+\/(?!\**$)/.test(text))
    throw refusal('names a folder, and a policy is about whole sources', 'write owner/repo, or a URL with its scheme.');
}

/** Reads `acme` as `acme/*` on GitHub. It drops wildcards after a repository, which covers all below it anyway. */
function canonicalGlob(glob: string): string {
  return canonical(glob.replace(/^(?!localhost$)([\w-]+)\/?$/, '$1/*').replace(/^([\w-]+\/[^/]+)\/\*+$/, '$1'));
}

/** Whether a glob of a policy means a source. It also means whatever lies below an address that it matches. */
function matchesAddress(glob: string, { kind, id, label, location }: SourceAddress): boolean {
  if (/^\*+$/.test(glob)) return true;
  if (kind === 'builtin') return glob === id;
  if (glob === 'built-in') return false;
  const address = canonical(kind === 'folder' ? label : location);
  // The prefix gives every glob a slash, without which it would match the last part of any address.
  return [address, ...ancestorsOf(address)].some((part) => matchesGlob(`any/${canonicalGlob(glob)}`, `any/${part}`));
}

/** Names a rule's place and its preset, for a message. */
export function describeRule(key: keyof Policy, { preset, where }: Omit<PolicyRule, 'text'>): string {
  return `\`policy.${key}\` of ${preset ? `the preset ${preset}` : 'this project'} (${where})`;
}

function whomToAsk({ preset }: Pick<PolicyRule, 'preset'>): string {
  return preset ? `ask the maintainers of ${preset} to change the policy` : 'change the policy';
}

/** The error for a source that a policy forbids, if it does. */
export function sourceRefusal(address: SourceAddress, { allow, deny }: Policy): SkillsError | undefined {
  const refusal = (reason: string, rule: Pick<PolicyRule, 'preset'>): SkillsError =>
    new SkillsError('policy_refused', `${address.label} ${reason}`, `use another source, or ${whomToAsk(rule)}.`);
  const denial = deny.find(({ text }) => matchesAddress(text, address));
  if (denial) return refusal(`is denied by "${denial.text}" under ${describeRule('deny', denial)}`, denial);
  const list = allow.find(
    ({ globs, ownSources }) => !ownSources.includes(address.id) && !globs.some((glob) => matchesAddress(glob, address)),
  );
  const allowed = list?.globs.join(', ') || 'no other source';
  return (
    list &&
    refusal(
      `is not allowed: ${describeRule('allow', list)} allows ${list.globs.length > 0 ? 'only ' : ''}${allowed}`,
      list,
    )
  );
}

export function checkSource(address: SourceAddress, policy: Policy): void {
  const refusal = sourceRefusal(address, policy);
  if (refusal) throw refusal;
}

/** The error for a required skill. `problem` completes the sentence "..., but". */
export function requirementRefusal(rule: PolicyRule, problem: string, remedy: string): SkillsError {
  const message = `${rule.text} is required by ${describeRule('require', rule)}, but ${problem}`;
  return new SkillsError('policy_refused', message, `${remedy}, or ${whomToAsk(rule)}.`);
}

/** Refuses a command that would take a required skill away. `verb` says how, as in "removed". */
export function refuseIfRequired(name: string, { require }: Policy, verb: string): void {
  const rule = require.find(({ text }) => text === name);
  if (!rule) return;
  const message = `${name} cannot be ${verb}, since ${describeRule('require', rule)} requires it`;
  throw new SkillsError('policy_refused', message, `keep it, or ${whomToAsk(rule)}.`);
}
