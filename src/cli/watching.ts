import { SkillsError } from '../base/errors.js';
import { watchPaths } from '../base/watch.js';
import type { SyncReport } from '../model/report.js';
import type { Output } from './output.js';
import { printReport } from './print-report.js';

/** Prints a run's report only if it is news, since our own writes come back as changes. */
export function reporting(run: () => Promise<SyncReport>, out: Output): () => Promise<void> {
  let last = '';
  return async () => {
    const report = await run();
    const notices = JSON.stringify(report.notices.filter(({ level }) => level !== 'info'));
    if (report.files.length > 0 || notices !== last) printReport(report, out);
    out.stopSpinner();
    last = notices;
  };
}

/** Runs now and after each change, until the process is interrupted. A failure is shown, and the watch goes on. */
export async function keepRunning(paths: () => string[], run: () => Promise<void>, out: Output): Promise<never> {
  if (out.options.json) throw new SkillsError('usage', '--watch does not go with --json, which prints one document');
  const fail = (error: unknown): void =>
    out.failure(error instanceof SkillsError ? error : new SkillsError('io_failure', String(error)));
  const again = async (): Promise<void> => {
    await run();
    watch.add(paths());
  };
  const watch = await watchPaths(paths(), again, fail);
  await again().catch(fail);
  out.lines([[['dim', 'Watching for changes; Ctrl-C stops.']]]);
  return new Promise(() => undefined);
}
