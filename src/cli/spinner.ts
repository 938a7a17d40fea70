import { printable } from '../base/text.js';

/** Work that ends sooner than this shows no spinner at all. */
const DELAY_MS = 200;

/** The line on a terminal that says what a run is doing. While sources are being fetched, it names those. */
export class Spinner {
  private shown: { text: string; stop(): unknown } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private stepText = 'Reading the sources';
  /** Each fetch that has begun and has not ended, oldest first. A source may have several. */
  private readonly fetches = new Set<{ readonly source: string }>();
  private isPaused = false;

  step(text: string): void {
    this.stepText = text;
    this.isPaused = false;
    this.update();
  }

  /** Shows a source as being fetched, until the function that this returns is called. */
  fetching(source: string): () => void {
    const fetch = { source };
    this.fetches.add(fetch);
    this.update();
    return () => {
      this.fetches.delete(fetch);
      // The end of a fetch starts no spinner, since the command may be about to print or to ask.
      if (this.shown) this.shown.text = this.text();
    };
  }

  /** Clears the line and keeps it clear until the next step, so that no other fetch draws over Git's prompt. */
  pause(): void {
    this.isPaused = true;
    this.stop();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.shown?.stop();
    this.shown = this.timer = undefined;
  }

  private text(): string {
    const [first, ...others] = new Set(Array.from(this.fetches, ({ source }) => source));
    if (first === undefined) return this.stepText;
    return `Fetching ${printable(first)}${others.length > 0 ? ` (${others.length + 1} sources left)` : ''}`;
  }

  private update(): void {
    if (this.shown) this.shown.text = this.text();
    if (this.timer || this.isPaused) return;
    const timer = setTimeout(async () => {
      const { default: ora } = await import('ora');
      const color = process.env.NO_COLOR ? false : 'cyan';
      if (this.timer === timer) this.shown = ora({ text: this.text(), discardStdin: false, color }).start();
    }, DELAY_MS);
    this.timer = timer;
  }
}
