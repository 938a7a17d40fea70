import { createColors } from 'picocolors';
import type { Notice, SkillsError } from '../base/errors.js';
import type { Progress } from '../base/progress.js';
import { printable, shorten } from '../base/text.js';
import { collectGarbageSooner } from './memory.js';
import { logSlowFetches } from './progress/fetches.js';
import { Spinner } from './progress/spinner.js';

export interface OutputOptions {
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
  /** Whether `--global` was given. The suggested `restore` command then needs that flag too. */
  readonly global?: boolean;
}

type Colors = ReturnType<typeof createColors>;
type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** A piece of a line: plain text, styled text, or nothing. */
type Part = string | readonly [Style, string] | false | undefined;

/** A line to print. Escape codes in its text are dropped, so colour comes only from the styles of its parts. */
export type Line = string | readonly Part[];

const MIN_FITTED_WIDTH = 20;
function isTerminal(stream: { isTTY?: boolean }): boolean {
  const { CI, TERM } = process.env;
  return stream.isTTY === true && TERM !== 'dumb' && ['', '0', 'false', undefined].includes(CI);
}

function colorsFor(stream: NodeJS.WriteStream): Colors {
  return createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

function render(line: Line, colors: Colors): string {
  const parts = typeof line === 'string' ? [line] : line;
  const texts = parts.map((part) => {
    if (typeof part !== 'object') return printable(part || '');
    const [style, text] = part;
    return colors[style](printable(text));
  });
  return texts.join('').replace(/ +$/, '');
}

/**
 * The only code that prints. Results go to stdout, and everything else to stderr. Control characters are removed, so
 * that text from a source cannot drive the terminal.
 */
export class Output {
  private readonly spinner = new Spinner();

  constructor(readonly options: OutputOptions) {}

  /** Whether questions can be asked. */
  get interactive(): boolean {
    return !this.options.json && isTerminal(process.stdin) && isTerminal(process.stdout);
  }

  /** Shows slow steps on a terminal's spinner. A wait for another run's mutex is printed unless `--quiet` is given. */
  get progress(): Progress {
    const { spinner, options } = this;
    const log = (line: string): void => {
      if (!options.quiet) this.print(process.stderr, [line]);
    };
    const hasTerminal = isTerminal(process.stderr) && isTerminal(process.stdin);
    const silent: Progress = {
      step: () => undefined,
      onWait: ({ holder, folder }) => log(`Waiting for ${holder}, which holds ${folder}`),
      onLargeSource: collectGarbageSooner,
      pause: hasTerminal ? () => spinner.pause() : undefined,
    };
    if (options.quiet || options.json) return silent;
    if (!hasTerminal) return { ...silent, onFetch: logSlowFetches(log) };
    return { ...silent, step: (text) => spinner.step(text), onFetch: (source) => spinner.fetching(source) };
  }

  /** Shortens a text to fit a terminal's line, of which `usedColumns` are already taken. */
  fit(text: string, usedColumns: number): string {
    return process.stdout.isTTY && process.stdout.columns > 0
      ? shorten(text, Math.max(MIN_FITTED_WIDTH, process.stdout.columns - usedColumns - 1))
      : text;
  }

  /** Prints the document under `--json`, and otherwise the lines. */
  result(document: unknown, lines: () => readonly Line[]): void {
    if (this.options.json) this.raw(`${JSON.stringify(document, null, 2)}\n`);
    else this.lines(lines());
  }

  lines(lines: readonly Line[]): void {
    if (!this.options.quiet && !this.options.json) this.print(process.stdout, lines);
  }

  /** Prints text for another program to read, which `--quiet` does not silence. */
  raw(text: string | Buffer): void {
    this.stopSpinner();
    process.stdout.write(text);
  }

  /** Prints warnings and errors. Under `--json` they are part of the document instead. */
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
    this.spinner.stop();
  }

  private print(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
    if (lines.length === 0) return;
    this.stopSpinner();
    const colors = colorsFor(stream);
    stream.write(`${lines.map((line) => render(line, colors)).join('\n')}\n`);
  }
}

function problemLines(level: Notice['level'], message: string, hint: string | undefined, code?: string): Line[] {
  const firstLine: Line = [
    [level === 'error' ? 'red' : 'yellow', `${level}:`],
    ` ${message}`,
    code && ['dim', ` [${code}]`],
  ];
  return hint ? [firstLine, ['  ', ['cyan', 'hint:'], ` ${hint}`]] : [firstLine];
}
