import { printable } from '../../base/text.js';

/** A log gets a line only for a wait that is long enough to make its reader wonder. */
const LOG_EVERY_MS = 5000;

/** The fetches that have begun and have not ended. A source may have several. */
export class Fetches {
  private readonly running = new Set<{ readonly source: string }>();

  /** Adds a fetch, until the function that this returns is called. */
  add(source: string): () => void {
    const fetch = { source };
    this.running.add(fetch);
    return () => this.running.delete(fetch);
  }

  /** Names the source that has been waited for longest, if there is any. */
  describe(): string | undefined {
    const [first, ...others] = new Set(Array.from(this.running, ({ source }) => source));
    if (first === undefined) return undefined;
    return `Fetching ${printable(first)}${others.length > 0 ? ` (${others.length + 1} sources left)` : ''}`;
  }
}

/** Where there is no terminal, as in a CI job, this prints a plain line for each source that keeps the run waiting. */
export function logSlowFetches(print: (line: string) => void): (source: string) => () => void {
  const fetches = new Fetches();
  let timer: NodeJS.Timeout | undefined;
  let lastLine: string | undefined;
  const printIfNew = (): void => {
    const line = fetches.describe();
    if (line && line !== lastLine) print(line);
    lastLine = line;
  };
  return (source) => {
    const end = fetches.add(source);
    timer ??= setInterval(printIfNew, LOG_EVERY_MS);
    return () => {
      end();
      if (fetches.describe()) return;
      clearInterval(timer);
      timer = undefined;
    };
  };
}
