import type { OnWait } from './mutex.js';

/** How a run tells the user what it is doing. */
export interface Progress {
  /** Names the current step, for a spinner. */
  step(text: string): void;
  /** Announces that a source is being fetched, until the function that it returns is called. */
  readonly onFetch?: (source: string) => () => void;
  /** Announces that a source has so many files that the run is going to need much memory. */
  readonly onLargeSource?: () => Promise<void>;
  /** Announces a wait for another process. Pass it to `untilFree` and `withMutex`. */
  readonly onWait: OnWait;
  /** Clears the spinner before Git asks for a password. It is absent without a terminal, where Git may not ask. */
  readonly pause?: () => void;
}
