import { Fetches } from './fetches.js';

/** Work that ends sooner than this shows no spinner at all. */
const DELAY_MS = 200;

/** The line on a terminal that says what a run is doing. While sources are being fetched, it names those. */
export class Spinner {
  private shown: { text: string; stop(): unknown } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private stepText = 'Reading the sources';
  private readonly fetches = new Fetches();
  private isPaused = false;

  step(text: string): void {
    this.stepText = text;
    this.isPaused = false;
    this.update();
  }

  /** Shows a source as being fetched, until the function that this returns is called. */
  fetching(source: string): () => void {
    const end = this.fetches.add(source);
    this.update();
    return () => {
      end();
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
    return this.fetches.describe() ?? this.stepText;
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
