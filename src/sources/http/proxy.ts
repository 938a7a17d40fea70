import { SkillsError } from '../../base/errors.js';

/** Reads the first of these variables that is set. Like curl and Git, it takes `host:port` for an HTTP proxy. */
function proxyFrom(...names: string[]): string | undefined {
  const name = names.flatMap((upper) => [upper.toLowerCase(), upper]).find((each) => process.env[each]?.trim());
  const value = name && process.env[name]?.trim();
  if (!value) return undefined;
  const url = value.includes('://') ? value : `http://${value}`;
  if (URL.canParse(url)) return url;
  // The value is not shown, because it may hold a password.
  const hint = 'write it as host:port, or as http://user:password@host:port.';
  throw new SkillsError('source_unreachable', `${name} is not the address of a proxy`, hint);
}

/** The proxies that the environment names, as undici's `EnvHttpProxyAgent` takes them. */
export function proxySettings(): { httpProxy: string; httpsProxy: string } {
  return { httpProxy: proxyFrom('HTTP_PROXY') ?? '', httpsProxy: proxyFrom('HTTPS_PROXY') ?? '' };
}
