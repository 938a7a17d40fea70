import type { Disk } from '../../../base/disk.js';
import { parentOf } from '../../../base/paths.js';
import { lineEndOf, toLf } from '../../../base/text.js';
import type { FileChange } from '../../../model/transaction.js';
import { locateExcludeFile } from '../../../project/git-queries.js';
import { ignoreRuleFor } from '../formatters/protected-paths.js';

// Git's `info/exclude` is an ignore file that is never committed. All worktrees and nested projects of a repository share
// it, so each has a block of its own there.

export interface ExcludeBlock {
  /** The paths that the block lists now, from the project's root. A folder's ends in a slash. */
  readonly paths: readonly string[];
  /** The change after which it lists these paths. */
  changeTo(paths: readonly string[]): FileChange[];
}

const ANY_BLOCK = /^# Start of the (personal files of skillsrc in ([^/\n]+)\/.*)\n(?:\/.*\n)*# End of the \1\n/gm;

const NO_REPOSITORY: ExcludeBlock = { paths: [], changeTo: () => [] };

// Git reads the exclude file as bytes. The file is edited as one character for each byte, so that no byte of the
// user's own rules changes, whatever their encoding.
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

export async function readExcludeBlock(disk: Disk): Promise<ExcludeBlock> {
  const place = await locateExcludeFile(disk.root);
  if (!place) return NO_REPOSITORY;
  const path = disk.realPath(place.file);
  const title = asBytes(`personal files of skillsrc in ${place.worktree}/${place.prefix}`);
  const [start, end] = [`# Start of the ${title}\n`, `# End of the ${title}\n`];
  const written = disk.read(path)?.toString('latin1') ?? '';
  const onDisk = toLf(written);
  const isGone = (worktree: string): boolean =>
    worktree !== '.' && disk.kind(`${parentOf(parentOf(path))}/worktrees/${asText(worktree)}`) === 'missing';
  const text = onDisk.replace(ANY_BLOCK, (block, _title, worktree) => (isGone(worktree) ? '' : block));
  const [from, to] = [text.indexOf(start), text.indexOf(end)];
  const hasBlock = from !== -1 && to > from;
  const [before, after] = hasBlock ? [text.slice(0, from), text.slice(to + end.length)] : [text, ''];
  const rules = hasBlock
    ? text
        .slice(from + start.length, to)
        .split('\n')
        .filter(Boolean)
    : [];
  return {
    paths: rules.map((rule) =>
      asText(rule)
        .replace(/\\(.)/g, '$1')
        .slice(place.prefix.length + 1),
    ),
    changeTo(paths) {
      const lines = paths.toSorted().map((ignored) => `${asBytes(ignoreRuleFor(place.prefix + ignored))}\n`);
      const gap = before === '' || before.endsWith('\n') ? '' : '\n';
      const next = before + (lines.length > 0 ? gap + start + lines.join('') + end : '') + after;
      return next === onDisk ? [] : [{ path, bytes: Buffer.from(next.replaceAll('\n', lineEndOf(written)), 'latin1') }];
    },
  };
}
