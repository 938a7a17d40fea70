import { resolve } from 'node:path';
import { SkillsError } from '../../base/errors.js';
import { readIfPresent } from '../../base/files.js';
import { findProject } from '../../project/locate.js';
import type { CommandSpec } from '../command.js';

export const completion: CommandSpec<{ skills?: boolean }> = {
  usage: 'completion [shell]',
  summary: 'print a completion script for bash, zsh or fish',
  flags: [['--skills', 'print the names of the installed skills, for the completion scripts to offer']],
  examples: [
    ['source <(skills completion bash)', 'in ~/.bashrc'],
    ['source <(skills completion zsh)', 'in ~/.zshrc, after compinit'],
    ['skills completion fish | source', 'in ~/.config/fish/config.fish'],
  ],
  async run({ args: [shell = ''], flags, out, program }) {
    if (flags.skills) {
      // A shell expands the words that it completes, so only the lock's names, which are validated, are printed.
      const project = findProject(flags);
      const { skills } = (await import('../../project/lock/parse.js')).parseLock(
        readIfPresent(resolve(project.root, project.lock)),
        project.lock,
      );
      out.raw([...skills.keys()].map((name) => `${name}\n`).join(''));
      return true;
    }
    const script = (await import('../completions.js')).completionScript(shell, await program());
    if (!script) {
      const named = shell ? `"${shell}"` : 'an unnamed shell';
      throw new SkillsError('usage', `there is no completion for ${named}`, 'name bash, zsh or fish.');
    }
    out.raw(script);
    return true;
  },
};
