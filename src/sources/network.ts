import type { OnWait } from '../base/mutex.js';
import type { Progress } from '../base/progress.js';
import type { SourceAddress } from './address.js';

/** How a run may use the network. */
export interface NetworkOptions {
  readonly offline: boolean;
  /** It is called before Git may ask for a password. Without it, as outside a terminal, Git may not ask. */
  readonly beforePrompt?: () => void;
  /** It is called when the run must wait for another process that holds a source's cache. */
  readonly onWait?: OnWait;
  readonly onFetch?: Progress['onFetch'];
}

/** Runs some work, during which a source is shown as being fetched, unless it lies on this machine. */
export async function whileFetching<T>(
  { kind, label }: SourceAddress,
  { onFetch }: NetworkOptions,
  work: () => Promise<T>,
): Promise<T> {
  const onDone = ['builtin', 'folder', 'package'].includes(kind) ? undefined : onFetch?.(label);
  try {
    return await work();
  } finally {
    onDone?.();
  }
}
