import { createColors } from 'picocolors';
import type { Notice, SkillsError } from '../base/errors.js';
import type { Progress } from '../base/progress.js';
import { printable, shorten } from '../base/text.js';

export interface OutputOptions {
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

type Colors = ReturnType<typeof createColors>;
type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Text to print, in which only the styled parts may hold escape codes. */
export type Line = string | readonly (string | false | undefined | readonly [Style, string])[];

function isTerminal(stream: { isTTY?: boolean }): boolean {
  const { CI, TERM } = process.env;
  return stream.isTTY === true && TERM !== 'dumb' && ['', '0', 'false', undefined].includes(CI);
}

function colorsFor(stream: NodeJS.WriteStream): Colors {
  return createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

/** The one place that prints. Results go to stdout, and all else to stderr. Text from a source cannot drive the terminal. */
export class Output {
  private spinner: { text: string; stop(): unknown } | undefined;
  private pending: NodeJS.Timeout | undefined;
  private step = '';

  constructor(readonly options: OutputOptions) {}

  /** Whether questions can be asked. */
  get interactive(): boolean {
    return !this.options.json && isTerminal(process.stdin) && isTerminal(process.stdout);
  }

  /** Shows steps on a terminal's spinner, if the work takes long enough to need one. A wait is always announced. */
  get progress(): Progress {
    const onWait: Progress['onWait'] = ({ holder, folder }) => {
      if (!this.options.quiet) this.print(process.stderr, [`Waiting for ${holder}, which holds ${folder}`]);
    };
    if (!isTerminal(process.stderr) || !isTerminal(process.stdin)) return { step: () => undefined, onWait };
    return { step: (text) => this.spin(text), pause: () => this.stopSpinner(), onWait };
  }

  /** The text, cut to what is left of a terminal's line. */
  fit(text: string, used: number): string {
    return process.stdout.isTTY && process.stdout.columns > 0
      ? shorten(text, Math.max(20, process.stdout.columns - used - 1))
      : text;
  }

  /** Prints the document under `--json`, else the lines. */
  result(document: unknown, lines: () => readonly Line[]): void {
    if (this.options.json) this.raw(`${JSON.stringify(document, null, 2)}\n`);
    else this.lines(lines());
  }

  lines(lines: readonly Line[]): void {
    if (!this.options.quiet && !this.options.json) this.print(process.stdout, lines);
  }

  /** Output for another program, which `--quiet` does not silence. */
  raw(text: string): void {
    this.stopSpinner();
    process.stdout.write(text);
  }

  /** Warnings and errors. Under `--json` they are part of the document instead. */
  notices(notices: readonly Notice[]): void {
    const shown = notices.filter(({ level }) => level === 'error' || (level === 'warning' && !this.options.quiet));
    if (this.options.json) return;
    this.print(
      process.stderr,
      shown.flatMap(({ level, name, message, hint }) =>
        problemLines(level, name ? `${name}: ${message}` : message, hint),
      ),
    );
  }

  failure(error: SkillsError): void {
    const { code, message, hint } = error;
    if (this.options.json) this.raw(`${JSON.stringify({ ok: false, error: { code, message, hint } }, null, 2)}\n`);
    else this.print(process.stderr, problemLines('error', message, hint, code));
    if (this.options.verbose)
      this.print(process.stderr, [String((error.cause as Error | undefined)?.stack ?? error.stack)]);
  }

  /** Waits until the system has taken everything that was printed. */
  async flush(): Promise<void> {
    this.stopSpinner();
    for (const stream of [process.stdout, process.stderr])
      if (stream.writableLength > 0) await new Promise((done) => stream.write('', done));
  }

  stopSpinner(): void {
    clearTimeout(this.pending);
    this.spinner?.stop();
    this.spinner = this.pending = undefined;
  }

  private spin(text: string): void {
    this.step = printable(text);
    if (this.spinner) this.spinner.text = this.step;
    if (this.pending || this.options.quiet || this.options.json) return;
    const timer = setTimeout(async () => {
      const { default: ora } = await import('ora');
      if (this.pending === timer)
        this.spinner = ora({
          text: this.step,
          discardStdin: false,
          color: process.env.NO_COLOR ? false : 'cyan',
        }).start();
    }, 200);
    this.pending = timer;
  }

  private print(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
    if (lines.length === 0) return;
    this.stopSpinner();
    const colors = colorsFor(stream);
    const paint = (line: Line): string =>
      typeof line === 'string'
        ? printable(line)
        : line
            .map((part) => (typeof part === 'object' ? colors[part[0]](printable(part[1])) : printable(part || '')))
            .join('');
    stream.write(`${lines.map((line) => paint(line).replace(/ +$/, '')).join('\n')}\n`);
  }
}

function problemLines(level: Notice['level'], message: string, hint: string | undefined, code?: string): Line[] {
  const head: Line = [
    [level === 'error' ? 'red' : 'yellow', `${level}:`],
    ` ${message}`,
    code && ['dim', ` [${code}]`],
  ];
  return hint ? [head, ['  ', ['cyan', 'hint:'], ` ${hint}`]] : [head];
}

/** The width of a column of names, with its gap. */
export function widthOf(names: readonly string[]): number {
  return names.reduce((width, name) => Math.max(width, Math.min(name.length, 44)), 0) + 2;
}

export function pad(text: string, width: number): string {
  return `${text}  `.padEnd(width);
}

/** Aligned columns under a heading. */
export function columns(headings: readonly string[], rows: readonly (readonly string[])[]): Line[] {
  const widths = headings.map((heading, column) => widthOf([heading, ...rows.map((row) => row[column] ?? '')]));
  const line = (cells: readonly string[]): string =>
    cells
      .map((cell, column) => pad(cell, widths[column] ?? 0))
      .join('')
      .trimEnd();
  return [[['bold', line(headings)]], ...rows.map(line)];
}
