import { type ErrorCode, messageOf, SkillsError } from '../base/errors.js';
import { shellQuote } from '../base/text.js';
import { cacheFolder, userFolderHint } from '../base/user-folders.js';
import { redact, type SourceAddress } from './address.js';
import { tokenFor } from './credentials.js';

export type FetchFailure = Extract<
  ErrorCode,
  `source_${'unreachable' | 'unauthorized' | 'forbidden' | 'not_found' | 'rate_limited' | 'timeout'}`
>;

const DEFAULT_TIMEOUT_SECONDS = 30;

/** How long a server may stay silent before a request fails. */
export function timeoutMs(): number {
  const seconds = Number(process.env.SKILLS_TIMEOUT);
  return (seconds > 0 ? seconds : DEFAULT_TIMEOUT_SECONDS) * 1000;
}

/** Git's refusal of a repository that another user owns. The group is the repository's path. */
const UNTRUSTED_REPOSITORY = /(?:dubious ownership in repository at |unsafe repository \()'(.*?)'/;

/** The command that makes Git trust a repository, if its output says that it does not. */
export function commandToTrust(output: string): string | undefined {
  const path = UNTRUSTED_REPOSITORY.exec(output)?.[1];
  return path && `git config --global --add safe.directory ${shellQuote(path)}`;
}

/** The hint for a cause that lies in this machine's setup, and not in the address or the network. */
function setupHint(cause: string): string | undefined {
  const trust = commandToTrust(cause);
  if (trust) return `another user owns the repository. If you trust it, run \`${trust}\`.`;
  if (/certificate (problem|verif|signer|chain)|(self.signed|issuer|first) certificate/i.test(cause))
    return 'if the server or a proxy uses a private certificate authority, name its PEM file in GIT_SSL_CAINFO for Git sources, and in NODE_EXTRA_CA_CERTS for all others.';
  return undefined;
}

function hintFor(code: FetchFailure, address: SourceAddress): string {
  const tokenVariable = tokenFor(address.location)?.variable;
  const signInHint = /^https?:/.test(address.location)
    ? 'sign in with a Git credential helper, or set GITHUB_TOKEN, GITLAB_TOKEN, or SKILLS_TOKEN with SKILLS_TOKEN_HOST.'
    : 'check that your SSH agent holds a key for this server, and that the server is in known_hosts.';
  const hints: Record<FetchFailure, string> = {
    source_unauthorized: tokenVariable
      ? `the server did not accept ${tokenVariable}; it may have expired.`
      : signInHint,
    source_forbidden: `${tokenVariable ?? 'your account'} may not read this source; ask for access, or check its scopes and single sign-on.`,
    source_not_found: 'check the spelling. Servers also say this of a private source that you may not read.',
    source_rate_limited: `wait, and try again.${tokenVariable ? '' : ' Requests with a token get a higher limit.'}`,
    source_timeout: 'check the network and any proxy. SKILLS_TIMEOUT sets the seconds to wait.',
    source_unreachable: 'check the address, the network and any proxy. `--offline` works from the cache.',
  };
  return address.similarFolder
    ? `"${address.similarFolder}" means a GitHub repository. For the folder, write ./${address.similarFolder}`
    : hints[code];
}

/** The error for a failed request. The cause may quote a URL or a token, so its secrets are hidden. */
export function fetchFailure(
  code: FetchFailure,
  address: SourceAddress,
  cause: string,
  hint = setupHint(cause) ?? hintFor(code, address),
): SkillsError {
  const secrets = [
    tokenFor(address.location)?.password,
    address.credentials?.password || address.credentials?.username,
  ].filter(Boolean) as string[];
  const safeCause = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), redact(cause));
  return new SkillsError(code, `cannot fetch ${address.label}: ${safeCause}`, hint);
}

/** The error for a failure of Git that is neither the server's, nor the network's, nor a damaged cache's. */
export function unexplainedGitFailure(address: SourceAddress, cause: string): SkillsError {
  const hint = "this is Git's own message. Check that `git clone` can read the source.";
  return fetchFailure('source_unreachable', address, cause, hint);
}

export function notCached(address: SourceAddress, what: string): SkillsError {
  return new SkillsError('not_cached', `the cache lacks ${what} of ${address.label}`, 'run once without --offline.');
}

export function failureOfStatus(status: number): FetchFailure {
  const failures: Record<number, FetchFailure> = {
    401: 'source_unauthorized',
    403: 'source_forbidden',
    404: 'source_not_found',
    429: 'source_rate_limited',
  };
  return failures[status] ?? 'source_unreachable';
}

const GIT_FAILURES: readonly (readonly [RegExp, FetchFailure])[] = [
  [UNTRUSTED_REPOSITORY, 'source_forbidden'],
  [/block timeout|operation too slow|timed out/i, 'source_timeout'],
  [/(error:|HTTP) 429|rate limit/i, 'source_rate_limited'],
  [/(error:|HTTP) 403/, 'source_forbidden'],
  [
    /(error:|HTTP) 401|could not read (Username|Password)|Authentication failed|Permission denied \(|Host key verif/,
    'source_unauthorized',
  ],
  [
    /error: 404|repository.* not (found|exported)|does not appear to be a git repo|not valid: is this a git/i,
    'source_not_found',
  ],
  [
    /unable to (access|connect|look up)|could not (resolve|read from remote)|connection (refused|reset)|RPC failed/i,
    'source_unreachable',
  ],
];

/** Both Git and Node quote the system's words for these faults. */
const UNWRITABLE_DISK = /no space left|out of diskspace|quota exceeded|read-only file system/i;

/**
 * Rethrows an error from the cache, unless the error may mean that a cached repository is damaged. Deleting a
 * repository cures neither a full disk nor a missing Git, and takes commits away from projects that work offline.
 */
export function throwUnlessDamage(error: unknown): void {
  if (error instanceof SkillsError) throw error;
  const cause = UNWRITABLE_DISK.exec(messageOf(error))?.[0].toLowerCase();
  if (cause)
    throw new SkillsError('write_failed', `cannot write to the cache: ${cause}`, userFolderHint(cacheFolder()), error);
}

/** The fault of the server or the network that Git reported. If there is none, the cache may be damaged. */
export function failureOfGit(output: string): FetchFailure | undefined {
  return GIT_FAILURES.find(([pattern]) => pattern.test(output))?.[1];
}

/** The first lines of Git's output that say what went wrong, without its progress messages. */
export function gitErrorSummary(output: string): string {
  if (output.includes('block timeout')) return `no answer for ${timeoutMs() / 1000} seconds`;
  if (/could not read (Username|Password)/.test(output)) return 'the server asks for a password';
  const untrusted = UNTRUSTED_REPOSITORY.exec(output)?.[1];
  if (untrusted) return `Git's safe.directory check found dubious ownership in repository at '${untrusted}'`;
  const noise =
    /^(Please make sure|and the repository|warning:|From |POST |Looking up|Connecting to|done\.|remote: (Enum|Count|Compr|Total))|\d%/;
  const lines = output.split(/[\r\n]+/).map((line) => line.trim().replace(/^(fatal|error): /, ''));
  return lines
    .filter((line) => line && !noise.test(line))
    .slice(0, 2)
    .join(' ');
}
