import { start } from '../../support/world.js';
import { blocksOf } from './pages.js';

// A page's `console` blocks are one terminal session. A line that starts with "$ " is a command, and the lines after it
// are its output, in which a line "..." stands for any lines. A block with `title="path"` is a file that the reader saves.

/** What differs from run to run: backups' ids, commits and dates. */
const VOLATILE = /\b\d{8}-\d{6}-\w+|\b[\da-f]{7,64}\b|\b\d{4}-\d\d-\d\d\b/g;

/** A page's steps, in order. A command's `shown` output starts at the position `shownAt` of the page. */
function stepsOf(page) {
  return blocksOf(page).flatMap(({ language, title, code, start }) => {
    if (title) return { command: `mkdir -p "$(dirname ${title})" && cat > ${title} <<'END'\n${code}END`, shown: '' };
    if (language !== 'console') return [];
    return [...code.matchAll(/^\$ (.+)\n((?:(?!\$ ).*\n)*)/gm)].map(({ 0: whole, 1: command, 2: shown, index }) => ({
      command,
      shown,
      shownAt: start + index + whole.length - shown.length,
    }));
  });
}

export function showsOutput(shown, printed) {
  const lines = (text) =>
    text
      .replace(VOLATILE, 'volatile')
      .replace(/[ \t]+$/gm, '')
      .split(/(?<=\n)/);
  const pattern = lines(shown).map((line) =>
    line.trim() === '...' ? '(?:.*\n)*' : line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
  );
  return new RegExp(`^${pattern.join('')}$`).test(lines(printed).join(''));
}

/** Runs a page's steps in one shell, and gives each with what it `printed` and its `exitCode`. */
export async function runTranscript(page, { cwd, env }) {
  const steps = stepsOf(page);
  const report = `last=$?; printf '\\0%s\\0' "$last"; (exit "$last")`;
  const script = steps.map(({ command }) => `{ ${command}\n} 2>&1\n${report}\n`).join('');
  const parts = (await start('bash', ['-o', 'pipefail', '-c', script], { cwd, env })).stdout.split('\0');
  return steps.map((step, index) => ({
    ...step,
    printed: (parts[2 * index] ?? '').replaceAll(env.HOME, '/home/you').replace(/(?<=[^\n])$/, '\n'),
    exitCode: Number(parts[2 * index + 1]),
  }));
}

/** Gives the page with each output that no longer fits replaced by what was printed. */
export function withPrintedOutput(page, steps) {
  const outdated = steps.filter(({ shownAt, shown, printed }) => shownAt && !showsOutput(shown, printed));
  return outdated.reduceRight(
    (text, { shownAt, shown, printed }) => text.slice(0, shownAt) + printed + text.slice(shownAt + shown.length),
    page,
  );
}
