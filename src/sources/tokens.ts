import type { Credentials } from './address.js';

export type Forge = 'github' | 'gitlab';

function hostIn(variable: string): string | undefined {
  const value = process.env[variable];
  const url = value?.includes('://') ? value : `https://${value}`;
  return value && URL.canParse(url) ? new URL(url).host : undefined;
}

/** Which kind of server a host is. Self-hosted ones are named by the variables that their CI and tools set. */
export function forgeOf(host: string): Forge | undefined {
  if (['github.com', hostIn('GITHUB_SERVER_URL'), hostIn('GH_HOST')].includes(host)) return 'github';
  return ['gitlab.com', hostIn('CI_SERVER_URL'), hostIn('GITLAB_HOST')].includes(host) ? 'gitlab' : undefined;
}

export interface Token extends Credentials {
  /** The environment variable that it came from. */
  readonly variable: string;
}

/** The token in the environment that is meant for this host and port, if there is one. */
export function tokenFor(url: string): Token | undefined {
  if (!/^https?:/.test(url)) return undefined;
  const github = hostIn('GITHUB_SERVER_URL') ?? 'github.com';
  const gitlab = hostIn('GITLAB_HOST') ?? hostIn('CI_SERVER_URL') ?? 'gitlab.com';
  const offered = [
    {
      variable: 'SKILLS_TOKEN',
      host: hostIn('SKILLS_TOKEN_HOST'),
      username: process.env.SKILLS_TOKEN_USER || 'x-access-token',
    },
    { variable: 'GH_ENTERPRISE_TOKEN', host: hostIn('GH_HOST'), username: 'x-access-token' },
    { variable: 'GH_TOKEN', host: github, username: 'x-access-token' },
    { variable: 'GITHUB_TOKEN', host: github, username: 'x-access-token' },
    { variable: 'GITLAB_TOKEN', host: gitlab, username: 'oauth2' },
    { variable: 'CI_JOB_TOKEN', host: hostIn('CI_SERVER_URL'), username: 'gitlab-ci-token' },
  ];
  const token = offered.find(({ variable, host }) => host === new URL(url).host && process.env[variable]?.trim());
  return (
    token && { variable: token.variable, username: token.username, password: process.env[token.variable]?.trim() ?? '' }
  );
}
