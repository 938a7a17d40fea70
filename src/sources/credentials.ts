import type { Credentials, SourceAddress } from './address.js';

export type Forge = 'github' | 'gitlab';

/** The host that an environment variable names, either as a URL or by itself. */
function hostFromVariable(variable: string): string | undefined {
  const value = process.env[variable];
  const url = value?.includes('://') ? value : `https://${value}`;
  return value && URL.canParse(url) ? new URL(url).host : undefined;
}

/**
 * Whether a host runs GitHub or GitLab. A self-hosted server is recognised by the variables that its CI and tools set.
 */
export function forgeOf(host: string): Forge | undefined {
  if (['github.com', hostFromVariable('GITHUB_SERVER_URL'), hostFromVariable('GH_HOST')].includes(host))
    return 'github';
  return ['gitlab.com', hostFromVariable('CI_SERVER_URL'), hostFromVariable('GITLAB_HOST')].includes(host)
    ? 'gitlab'
    : undefined;
}

export interface Token extends Credentials {
  /** The environment variable that the token came from. */
  readonly variable: string;
}

/** Some servers take a token in place of the user name, so a lone user name is the last thing to try. */
export function usernameAsToken({ username }: SourceAddress): Credentials | undefined {
  return username === undefined ? undefined : { username, password: '' };
}

/** The token in the environment that is meant for this host and port, if there is one. */
export function tokenFor(url: string): Token | undefined {
  if (!/^https?:/.test(url)) return undefined;
  const githubHost = hostFromVariable('GITHUB_SERVER_URL') ?? 'github.com';
  const gitlabHost = hostFromVariable('GITLAB_HOST') ?? hostFromVariable('CI_SERVER_URL') ?? 'gitlab.com';
  const candidates = [
    {
      variable: 'SKILLS_TOKEN',
      host: hostFromVariable('SKILLS_TOKEN_HOST'),
      username: process.env.SKILLS_TOKEN_USER || 'x-access-token',
    },
    { variable: 'GH_ENTERPRISE_TOKEN', host: hostFromVariable('GH_HOST'), username: 'x-access-token' },
    { variable: 'GH_TOKEN', host: githubHost, username: 'x-access-token' },
    { variable: 'GITHUB_TOKEN', host: githubHost, username: 'x-access-token' },
    { variable: 'GITLAB_TOKEN', host: gitlabHost, username: 'oauth2' },
    { variable: 'CI_JOB_TOKEN', host: hostFromVariable('CI_SERVER_URL'), username: 'gitlab-ci-token' },
  ];
  for (const { variable, host, username } of candidates) {
    const password = process.env[variable]?.trim();
    if (password && host === new URL(url).host) return { variable, username, password };
  }
  return undefined;
}
