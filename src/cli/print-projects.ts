import { SkillsError } from '../base/errors.js';
import { countOf, firstFew } from '../base/text.js';
import type { ProjectResult } from '../commands/sync/recursive.js';
import type { Output } from './output.js';
import { printReport } from './print-report.js';

function exitCodeOf({ result }: ProjectResult): number {
  return result instanceof SkillsError ? result.exitCode : Number(!result.ok);
}

function documentOf({ path, result }: ProjectResult): object {
  if (!(result instanceof SkillsError)) return { path, ...result };
  return { path, ok: false, error: { code: result.code, message: result.message, hint: result.hint } };
}

/** Prints each project's report as it arrives, and gives the highest of their exit codes. */
export async function printProjects(results: AsyncIterable<ProjectResult>, out: Output): Promise<number> {
  const all: ProjectResult[] = [];
  for await (const project of results) {
    all.push(project);
    const { path, result } = project;
    if (out.options.json) continue;
    out.lines([...(all.length > 1 ? [''] : []), [['bold', path]]]);
    if (result instanceof SkillsError) out.failure(result);
    else printReport(result, out);
  }
  const failed = all.filter((project) => exitCodeOf(project) !== 0).map(({ path }) => path);
  const total = countOf(all.length, 'project');
  out.result({ ok: failed.length === 0, projects: all.map(documentOf) }, () =>
    failed.length > 0 ? [''] : ['', `${total}, and none failed.`],
  );
  if (failed.length > 0)
    out.notices([
      {
        level: 'error',
        code: 'drift',
        message: `${failed.length} of ${total} failed: ${firstFew(failed, 8)}`,
        hint: "each project's own errors, above, say what to do.",
      },
    ]);
  return Math.max(...all.map(exitCodeOf));
}
