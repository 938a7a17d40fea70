import { SkillsError } from '../base/errors.js';
import { watchPaths } from '../base/os/watch.js';
import { explainError } from '../commands/shared/explain-error.js';
import type { SyncReport } from '../model/report.js';
import type { Output } from './output.js';
import { printReport } from './print-report.js';

/** Wraps a run so that its report is printed only if it says something new. Our own writes trigger the watch too. */
export function printingNewReports(run: () => Promise<SyncReport>, out: Output): () => Promise<void> {
  let lastNotices = '';
  return async () => {
    const report = await run();
    const notices = JSON.stringify(report.notices.filter(({ level }) => level !== 'info'));
    if (report.files.length > 0 || notices !== lastNotices) printReport(report, out);
    out.stopSpinner();
    lastNotices = notices;
  };
}

/** Runs now and after each change, until the process is interrupted. A failure is shown, and the watch goes on. */
export async function runAndWatch(paths: () => string[], run: () => Promise<void>, out: Output): Promise<never> {
  if (out.options.json)
    throw new SkillsError(
      'usage',
      '--watch does not go with --json, which prints one document',
      'leave out one of them.',
    );
  const showFailure = (error: unknown): void => out.failure(explainError(error));
  const runAndWatchNewPaths = async (): Promise<void> => {
    await run();
    watch.add(paths());
  };
  const watch = await watchPaths(paths(), runAndWatchNewPaths, showFailure);
  await runAndWatchNewPaths().catch(showFailure);
  out.lines([[['dim', 'Watching for changes. Press Ctrl-C to stop.']]]);
  return new Promise(() => undefined);
}
