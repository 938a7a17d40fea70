import { warning } from '../../base/errors.js';
import { printable } from '../../base/text.js';
import { findProject } from '../../project/locate.js';
import { type CommandSpec, GLOBAL, OFFLINE } from '../command.js';
import type { Line } from '../output.js';

const SIDES = { yours: 'your edit', theirs: "the source's change", sync: 'what a sync would write' } as const;
const STYLES = { '+': 'green', '-': 'red', '@': 'cyan' } as const;

export const diff: CommandSpec<{ update?: boolean; patch?: boolean }> = {
  usage: 'diff [skill]',
  summary: 'show your edits, conflicts, and what a sync would write',
  flags: [
    ['--update', 'show what `skills update` would write'],
    ['--patch', "print your edits as a patch for `git apply` in the source's repository"],
    OFFLINE,
    GLOBAL,
  ],
  examples: [
    ['skills diff react-hooks', 'one skill'],
    ['skills diff --patch react-hooks > fix.patch', 'give a fix back to its source'],
    ['skills diff --update', 'read an update before you take it'],
  ],
  async run({ args, flags, out }) {
    if (flags.patch) {
      const { source, patch, notices } = await (await import('../../commands/diff/patch.js')).patch(
        findProject(flags),
        args[0],
        flags,
      );
      out.notices(
        source === null && notices.length === 0
          ? [warning('patch_incomplete', 'there are no edits, so the patch is empty')]
          : notices,
      );
      if (flags.json) out.result({ source, patch: patch.toString(), notices }, () => []);
      // A patch must keep every byte, but a source's text must not drive a terminal.
      else out.raw(process.stdout.isTTY ? printable(patch.toString()) : patch);
      return notices.length === 0;
    }
    const { diff: compare } = await import('../../commands/diff/diff.js');
    const diffs = await compare(findProject(flags), args[0], flags);
    const paint = (line: string): Line =>
      line.charAt(0) in STYLES ? [[STYLES[line.charAt(0) as keyof typeof STYLES], line]] : line;
    const lines = diffs.flatMap(({ paths, side, patch }, index): Line[] => [
      ...(index > 0 ? [''] : []),
      [['bold', paths.join(', ')], `: ${SIDES[side]}`],
      ...patch.split('\n').map(paint),
    ]);
    out.result({ diffs }, () => (lines.length > 0 ? lines : ['No differences.']));
    return true;
  },
};
