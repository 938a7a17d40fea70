import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { lazy } from '../../base/collections.js';
import { messageOf, SkillsError, systemCode } from '../../base/errors.js';
import { VERSION } from '../../base/package.js';
import { type Address, isLoopback, redact } from '../address.js';
import { failureOfStatus, fetchFailure, timeoutMs } from '../failures.js';

const MOST_REDIRECTS = 5;
const MOST_TRIES = 3;
const LONGEST_WAIT_MS = 30_000;
const PASSING_FAULTS = /^(ECONNRESET|EPIPE|EAI_AGAIN|UND_ERR_(SOCKET|RES_CONTENT_LENGTH_MISMATCH))$/;

const dispatcher = lazy(
  () => new EnvHttpProxyAgent({ connectTimeout: timeoutMs(), headersTimeout: timeoutMs(), bodyTimeout: timeoutMs() }),
);

export interface Get {
  readonly url: string;
  /** The source that it is for, which errors name. */
  readonly address: Address;
  /** Sent to the URL's own origin only. */
  readonly secretHeaders?: Readonly<Record<string, string>>;
  readonly etag?: string;
}

export type Response = Dispatcher.ResponseData & { readonly url: string };

async function followRedirects({ url, address, secretHeaders, etag }: Get): Promise<Response> {
  let secrets = secretHeaders;
  let at = new URL(url);
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    if (
      at.protocol !== 'https:' &&
      !(at.protocol === 'http:' && isLoopback(at) && address.location.startsWith('http:'))
    ) {
      throw new SkillsError(
        'source_refused',
        `${address.label} leads to ${redact(at.href)}, which is not HTTPS`,
        'plain HTTP is allowed only on loopback.',
      );
    }
    const headers = { 'user-agent': `skillsrc/${VERSION}`, ...(etag && { 'if-none-match': etag }), ...secrets };
    const response = await request(at, { dispatcher: dispatcher(), headers });
    const { location } = response.headers;
    if (![301, 302, 303, 307, 308].includes(response.statusCode) || typeof location !== 'string')
      return { ...response, url: at.href };
    await response.body.dump();
    const next = new URL(location, at);
    if (next.origin !== at.origin) secrets = undefined;
    at = next;
  }
  throw fetchFailure('source_unreachable', address, `over ${MOST_REDIRECTS} redirects`);
}

function retryAfterMs({ headers }: Response): number | undefined {
  const value = String(headers['retry-after'] ?? '');
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Fetches a URL, and hands a 200 or 304 answer to `consume`. Faults that tend to pass are tried again, a few times. */
export async function get<T>(target: Get, consume: (response: Response) => Promise<T>): Promise<T> {
  const { address } = target;
  for (let tries = 1; ; tries++) {
    let wait = 200 * tries ** 2;
    try {
      const response = await followRedirects(target);
      const { statusCode: status, headers } = response;
      if (status === 200 || (status === 304 && target.etag)) return await consume(response);
      await response.body.dump();
      const asked = retryAfterMs(response);
      // GitHub reports a rate limit as 403.
      const limited =
        status === 429 || (status === 403 && (headers['x-ratelimit-remaining'] === '0' || asked !== undefined));
      wait = asked ?? wait;
      if (tries === MOST_TRIES || wait > LONGEST_WAIT_MS || !(status === 429 || status >= 500 || asked !== undefined)) {
        const advice = asked ? `, and asks to wait ${Math.ceil(asked / 1000)} seconds` : '';
        throw fetchFailure(
          limited ? 'source_rate_limited' : failureOfStatus(status),
          address,
          `the server answered ${status}${advice}`,
        );
      }
    } catch (error) {
      if (error instanceof SkillsError) throw error;
      const code = systemCode(error) ?? '';
      if (code.endsWith('_TIMEOUT'))
        throw fetchFailure('source_timeout', address, `no answer for ${timeoutMs() / 1000} seconds`);
      const cutOff = PASSING_FAULTS.test(code);
      if (tries === MOST_TRIES || !cutOff)
        throw fetchFailure(
          'source_unreachable',
          address,
          cutOff ? `the connection was cut off (${code})` : messageOf(error) || code,
        );
    }
    await sleep(wait);
  }
}
