import { spawnSync } from 'node:child_process';
import { simpleGit } from 'simple-git';
import { messageOf, resultOrError, SkillsError } from '../../base/errors.js';
import { shellQuote } from '../../base/text.js';
import type { Credentials } from '../address.js';
import { timeoutMs } from '../failures.js';

export type GitConfig = readonly (readonly [key: string, value: string])[];

export interface GitCall {
  readonly cwd: string;
  /** Set this if `cwd` is one of the cache's bare repositories. */
  readonly bare?: boolean;
  readonly input?: string;
  /** It is called with each piece of output, and may stop Git by throwing a `SkillsError`. */
  readonly watch?: (chunk: Buffer) => void;
  /** These settings travel in the environment, so that they are neither saved nor shown in a list of processes. */
  readonly config?: GitConfig;
  /** Set this if the command talks to a server. `prompt` lets Git ask for a password. */
  readonly remote?: { readonly url?: string; readonly credentials?: Credentials; readonly prompt: boolean };
}

// Git sets these variables for hooks. If our commands inherited them, they would act on the user's repository.
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|COMMON_DIR|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES))$/;

// Git asks a credential helper only about the URL that it is set for, so a redirect to another origin gets no token.
const CREDENTIAL_HELPER =
  '!f() { printf "username=%s\\npassword=%s\\n" "$SKILLSRC_USERNAME" "$SKILLSRC_PASSWORD"; }; f';

function environmentFor({ cwd, bare, config = [], remote }: GitCall): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const env = Object.fromEntries(inherited) as Record<string, string>;
  // Failures are recognised by Git's messages, so these must be in English.
  env.LC_ALL = 'C';
  if (bare) env.GIT_DIR = cwd;
  const settings = [...config];
  if (remote && !remote.prompt) {
    Object.assign(env, { GIT_TERMINAL_PROMPT: '0', GCM_INTERACTIVE: 'never', SSH_ASKPASS_REQUIRE: 'force' });
    // This makes ssh fail instead of asking, without replacing the user's own ssh command.
    env.SSH_ASKPASS ??= 'false';
  }
  if (remote?.url && remote.credentials) {
    const key = `credential.${new URL(remote.url).origin}.helper`;
    // The empty value drops the user's helpers, which would save the token.
    settings.push([key, ''], [key, CREDENTIAL_HELPER]);
    Object.assign(env, {
      SKILLSRC_USERNAME: remote.credentials.username,
      SKILLSRC_PASSWORD: remote.credentials.password,
    });
  }
  // This is the variable in which `git -c` hands settings on. Git 2.30 does not know the documented GIT_CONFIG_COUNT.
  const parameters = [env.GIT_CONFIG_PARAMETERS, ...settings.map(([key, value]) => shellQuote(`${key}=${value}`))];
  return { ...env, GIT_CONFIG_PARAMETERS: parameters.filter(Boolean).join(' ') };
}

/** Runs Git, and gives its standard output. A failure's message is Git's standard error. */
export async function git(args: readonly string[], call: GitCall): Promise<Buffer> {
  const env = environmentFor(call);
  const streams: NodeJS.ReadableStream[] = [];
  const controller = new AbortController();
  const watch = (chunk: Buffer): void => {
    const failure = resultOrError(() => call.watch?.(chunk));
    if (failure instanceof SkillsError) controller.abort(failure);
  };
  const client = simpleGit({
    abort: controller.signal,
    baseDir: call.cwd,
    // The environment is the user's own, and their Git setup has to keep working. Arguments are checked by our callers.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    unsafe: { allowUnsafeConfigEnvCount: true },
    input: () => call.input,
    timeout: call.remote && !call.remote.prompt ? { block: timeoutMs() } : undefined,
    // A transport may outlive Git and keep the pipes open, so a remote command counts as done 50 ms after Git exits.
    completion: { onClose: true, onExit: call.remote ? 50 : false },
    errors: (error, { exitCode, stdErr }) => {
      // A time-out or an abort comes from one of simple-git's plugins, and says more than Git's output does.
      if (error instanceof Error && 'plugin' in error) return error;
      if (exitCode === 0) return undefined;
      // simple-git takes a failure for a success if it printed nothing.
      return stdErr.length > 0 ? Buffer.concat(stdErr) : Buffer.from(`git exited with ${exitCode}`);
    },
  })
    .env(env)
    .outputHandler((_, stdout, stderr) => streams.push(stdout.on('data', watch), stderr));
  try {
    // `raw` decodes the output as text, which would corrupt a blob.
    return args[0] === 'cat-file'
      ? ((await client.binaryCatFile(args.slice(1))) as Buffer)
      : Buffer.from(await client.raw([...args]));
  } catch (error) {
    if (controller.signal.aborted) throw controller.signal.reason;
    if (!/spawn git.* ENOENT/.test(messageOf(error))) throw error;
    // The system gives the same error if the folder was gone at that moment, as when another process prunes the cache.
    if (!spawnSync('git', ['--version']).error) throw error;
    throw new SkillsError(
      'git_missing',
      'Git is not installed, or not on the PATH',
      'install Git 2.30 or later. Without it, only GitHub, GitLab, archives, sites and folders can be read.',
    );
  } finally {
    for (const stream of streams) (stream as unknown as { destroy(): void }).destroy();
  }
}
