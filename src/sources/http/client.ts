import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { lazy } from '../../base/collections.js';
import { messageOf, SkillsError, systemCode } from '../../base/errors.js';
import { VERSION } from '../../base/package.js';
import { isLoopback, redact, type SourceAddress } from '../address.js';
import { failureOfStatus, fetchFailure, timeoutMs } from '../failures.js';
import { proxySettings } from './proxy.js';

const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const MAX_ATTEMPTS = 3;
const MAX_RETRY_WAIT_MS = 30_000;
const TRANSIENT_ERROR_CODES = /^(ECONNRESET|EPIPE|EAI_AGAIN|UND_ERR_(SOCKET|RES_CONTENT_LENGTH_MISMATCH))$/;

const dispatcher = lazy(
  () =>
    new EnvHttpProxyAgent({
      ...proxySettings(),
      // The time-outs notice a dead connection before TCP's probes would, and Wine cannot connect with those switched on.
      connect: { keepAlive: false },
      connectTimeout: timeoutMs(),
      headersTimeout: timeoutMs(),
      bodyTimeout: timeoutMs(),
    }),
);

export interface HttpRequest {
  readonly url: string;
  /** The source that the request is for. Errors name it. */
  readonly address: SourceAddress;
  /** These headers are dropped when a redirect leads to another origin. */
  readonly secretHeaders?: Readonly<Record<string, string>>;
  readonly etag?: string;
}

export type HttpResponse = Dispatcher.ResponseData & { readonly url: string };

async function followRedirects({ url, address, secretHeaders, etag }: HttpRequest): Promise<HttpResponse> {
  let secrets = secretHeaders;
  let currentUrl = new URL(url);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const isLocalHttp =
      currentUrl.protocol === 'http:' && isLoopback(currentUrl) && address.location.startsWith('http:');
    if (currentUrl.protocol !== 'https:' && !isLocalHttp) {
      throw new SkillsError(
        'source_refused',
        `${address.label} leads to ${redact(currentUrl.href)}, which is not HTTPS`,
        'use an address that stays on HTTPS. Plain HTTP is allowed only on this machine.',
      );
    }
    const headers = { 'user-agent': `skillsrc/${VERSION}`, ...(etag && { 'if-none-match': etag }), ...secrets };
    const response = await request(currentUrl, { dispatcher: dispatcher(), headers });
    const { location } = response.headers;
    if (!REDIRECT_STATUSES.includes(response.statusCode) || typeof location !== 'string')
      return { ...response, url: currentUrl.href };
    await response.body.dump();
    const nextUrl = new URL(location, currentUrl);
    if (nextUrl.origin !== currentUrl.origin) secrets = undefined;
    currentUrl = nextUrl;
  }
  throw fetchFailure('source_unreachable', address, `over ${MAX_REDIRECTS} redirects`);
}

/** The wait that a response asks for. Its `Retry-After` header holds either seconds or a date. */
function retryAfterMs({ headers }: HttpResponse): number | undefined {
  const value = String(headers['retry-after'] ?? '');
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** The error for a response whose status is not a success. */
function statusError(response: HttpResponse, address: SourceAddress): SkillsError {
  const { statusCode: status, headers } = response;
  const waitMs = retryAfterMs(response);
  // GitHub reports a rate limit as 403.
  const isRateLimit = status === 403 && (headers['x-ratelimit-remaining'] === '0' || waitMs !== undefined);
  const advice = waitMs ? `, and asks to wait ${Math.ceil(waitMs / 1000)} seconds` : '';
  const code = isRateLimit ? 'source_rate_limited' : failureOfStatus(status);
  return fetchFailure(code, address, `the server answered ${status}${advice}`);
}

/** The error for a request that got no complete response. */
function connectionError(error: unknown, address: SourceAddress): SkillsError {
  const code = systemCode(error) ?? '';
  if (code.endsWith('_TIMEOUT')) {
    return fetchFailure('source_timeout', address, `no answer for ${timeoutMs() / 1000} seconds`);
  }
  const cause = TRANSIENT_ERROR_CODES.test(code) ? `the connection was cut off (${code})` : messageOf(error) || code;
  return fetchFailure('source_unreachable', address, cause);
}

/** Fetches a URL, and hands a 200 or 304 response to `consume`. After a transient failure it tries again. */
export async function get<T>(target: HttpRequest, consume: (response: HttpResponse) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const isLastAttempt = attempt === MAX_ATTEMPTS;
    let waitMs = 200 * attempt ** 2;
    try {
      const response = await followRedirects(target);
      const status = response.statusCode;
      if (status === 200 || (status === 304 && target.etag)) return await consume(response);
      await response.body.dump();
      const requestedWaitMs = retryAfterMs(response);
      const isTransient = status === 429 || status >= 500 || requestedWaitMs !== undefined;
      waitMs = requestedWaitMs ?? waitMs;
      if (isLastAttempt || !isTransient || waitMs > MAX_RETRY_WAIT_MS) throw statusError(response, target.address);
    } catch (error) {
      if (error instanceof SkillsError) throw error;
      if (isLastAttempt || !TRANSIENT_ERROR_CODES.test(systemCode(error) ?? ''))
        throw connectionError(error, target.address);
    }
    await sleep(waitMs);
  }
}
