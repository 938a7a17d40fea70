import { lazy } from '../../base/collections.js';
import { messageOf, SkillsError } from '../../base/errors.js';
import { firstFew } from '../../base/text.js';
import { git } from '../../sources/git/run.js';

export function refusal(message: string, hint: string): SkillsError {
  return new SkillsError('release_refused', message, hint);
}

const RELEASE_SUBJECT = 'Release ';

function pathspecsOf(folders: readonly string[]): string[] {
  return ['--', ...folders.map((folder) => folder || '.')];
}

/** The Git repository of a registry, as a release reads and changes it. Paths start at the registry's root. */
export class History {
  /** The revision that each tag stands for. */
  readonly tags = lazy(
    async () => new Map((await this.git('tag', '--list')).split('\n').map((tag) => [tag, `refs/tags/${tag}`])),
  );

  constructor(private readonly root: string) {}

  /** Refuses a checkout that lacks the history, or whose files are not the ones that a tag would hold. */
  async requireCleanAndComplete(): Promise<void> {
    const status = await this.git('status', '--porcelain').catch((error: unknown) => {
      if (!/not a git repository/.test(messageOf(error))) throw error;
      throw refusal(`${this.root} is not in a Git repository`, 'run `git init`, and commit the registry.');
    });
    if (status) {
      const changed = status.split('\n').map((line) => line.trim());
      throw refusal(`the work tree has changes: ${firstFew(changed)}`, 'commit or stash them first.');
    }
    if ((await this.git('rev-parse', '--is-shallow-repository')) === 'true') {
      const hint = 'run `git fetch --unshallow --tags`, or give the checkout step of a CI job `fetch-depth: 0`.';
      throw refusal('this is a shallow clone, so it may lack the earlier releases', hint);
    }
  }

  /**
   * Looks for the commit that released a tag which is missing, as it is when someone has pushed without tags. From then on
   * the tag counts as standing at that commit.
   */
  async recoverTag(tag: string): Promise<string | undefined> {
    const log = await this.git('log', '--no-show-signature', '--format=%H %s', '--fixed-strings', `--grep=${tag}`);
    const commit = [...log.matchAll(/^(\w+) (.*)/gm)].find(
      ([, , subject = '']) => subject.startsWith(RELEASE_SUBJECT) && subject.split(/,? /).includes(tag),
    )?.[1];
    if (commit) (await this.tags()).set(tag, commit);
    return commit;
  }

  /** Whether a tag's commit is in the history of the checkout. */
  async holds(tag: string): Promise<boolean> {
    return (await this.git('rev-list', '--count', `HEAD..${await this.revisionOf(tag)}`)) === '0';
  }

  /** The files in some folders that differ from a tag. `status` is Git's letter, such as A for added and D for deleted. */
  async changedFiles(tag: string, folders: readonly string[]): Promise<{ status: string; path: string }[]> {
    const options = ['--name-status', '--no-renames', '--relative', '-z'];
    const output = await this.git('diff', ...options, await this.revisionOf(tag), 'HEAD', ...pathspecsOf(folders));
    return [...output.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status = '', path = '']) => ({ status, path }));
  }

  /** The commits since a tag that changed one of some folders, oldest first. */
  async commits(tag: string, folders: readonly string[]): Promise<{ subject: string; paths: string[] }[]> {
    const options = [
      '--reverse',
      '--no-merges',
      '--no-show-signature',
      '--format=%x01%s',
      '--name-only',
      '--no-renames',
    ];
    const range = `${await this.revisionOf(tag)}..HEAD`;
    const output = await this.git('log', ...options, '--relative', '-z', range, ...pathspecsOf(folders));
    return output
      .split('\x01')
      .slice(1)
      .map((commit) => {
        const [subject = '', ...paths] = commit.split(/\0\n?/);
        return { subject, paths };
      });
  }

  /** Checks that Git can make the commit and these tags, so that a release fails before any file is written. */
  async requireCanTag(tags: readonly string[]): Promise<void> {
    await this.git('var', 'GIT_COMMITTER_IDENT').catch(() => {
      throw refusal('Git does not know who you are', 'set `user.name` and `user.email` with `git config`.');
    });
    for (const tag of tags) {
      await this.git('check-ref-format', `refs/tags/${tag}`).catch(() => {
        throw refusal(`"${tag}" cannot be a Git tag`, 'change `tag_prefix` in metadata.json.');
      });
    }
  }

  /** Commits every change to the registry. If Git refuses the commit, as it does when a hook fails, the changes are undone. */
  async commitRelease(tags: readonly string[]): Promise<void> {
    await this.git('add', '--all', '--', '.');
    if (!(await this.git('status', '--porcelain'))) return;
    try {
      await this.git('commit', '--message', RELEASE_SUBJECT + tags.join(', '));
    } catch (error) {
      await this.git('restore', '--staged', '--worktree', '--', '.');
      const hint = 'nothing was changed. Correct what Git reports, and run `skills release` again.';
      throw refusal(`Git did not make the commit: ${messageOf(error).trim()}`, hint);
    }
  }

  async tag(name: string, message: string, commit = 'HEAD'): Promise<void> {
    await this.git('tag', '--annotate', '--message', message, '--', name, commit).catch((error: unknown) => {
      const hint =
        'the new version is committed. Correct what Git reports, and `skills release` then adds the missing tags.';
      throw refusal(`Git did not make the tag ${name}: ${messageOf(error).trim()}`, hint);
    });
  }

  private async revisionOf(tag: string): Promise<string> {
    return (await this.tags()).get(tag) as string;
  }

  private async git(...args: string[]): Promise<string> {
    return (await git(args, { cwd: this.root })).toString().trim();
  }
}
