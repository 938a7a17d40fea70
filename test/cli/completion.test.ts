import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Folder } from '../support/scratch.js';
import { BIN } from '../support/shared.js';
import { environment, gitRegistry, isWindows, skills, start, synced, until } from '../support/world.js';

describe.skipIf(isWindows)('completion', () => {
  const has = (shell) => spawnSync(shell, ['-c', 'true']).status === 0;
  const cases = [
    ['skills sy', 'sync'],
    ['skills sync --loc', '--locked'],
    ['skills diff rev', 'review'],
    ['skills init --ci gith', 'github'],
  ];

  async function inShell(shell, args, input) {
    const p = await synced(gitRegistry(skills('common/review')));
    const bin = new Folder().write({ skills: { link: BIN } });
    return {
      p,
      env: { ...environment(p.home.root), PATH: bin.root + delimiter + process.env.PATH },
      run() {
        return start(shell, args, { cwd: p.root, env: this.env, input });
      },
    };
  }

  test('bash', async () => {
    const calls = cases.map(
      ([line]) => `COMP_WORDS=(${line}); COMP_CWORD=${line.split(' ').length - 1}; _skillsrc skills; echo $COMPREPLY`,
    );
    const shell = await inShell('bash', ['-c', `source <(skills completion bash); ${calls.join('; ')}`]);
    expect((await shell.run()).text).toBe(cases.map(([, word]) => `${word}\n`).join(''));
    expect((await shell.p.run('completion', 'csh')).code).toBe(2);
  });

  test.skipIf(!has('fish'))('fish', async () => {
    const shell = await inShell('fish', [
      '-c',
      `skills completion fish | source; ${cases.map(([line]) => `complete -C '${line}' | head -n 1 | cut -f 1`).join('; ')}`,
    ]);
    expect((await shell.run()).stdout).toBe(cases.map(([, word]) => `${word}\n`).join(''));
  });

  test.skipIf(!has('zsh'))('zsh', async () => {
    // zsh completes only in its line editor, so the script types into a second shell, which records each completed line.
    const setUp =
      'autoload compinit; compinit -u -D; source <(skills completion zsh); accept() { print -r -- $BUFFER >> typed; BUFFER=; }; zle -N accept; bindkey "^T" accept; : > typed';
    const script = `zmodload zsh/zpty; zpty z zsh -f -i; zpty -w z '${setUp}'; until [[ -f typed ]]; do zpty -r -t z > /dev/null; sleep 0.05; done; zpty -w -n z $'${cases.map(([line]) => `${line}\\t\\C-t`).join('')}'; while zpty -r z > /dev/null; do :; done`;
    const shell = await inShell('zsh', ['-c', script]);
    const running = shell.run();
    await until(() => shell.p.has('typed') && shell.p.read('typed').split('\n').length > cases.length).finally(() =>
      running.child.kill('SIGKILL'),
    );
    expect(
      shell.p
        .read('typed')
        .trim()
        .split(/ ?\n/)
        .map((line) => line.split(' ').at(-1)),
    ).toEqual(cases.map(([, word]) => word));
  });
});
