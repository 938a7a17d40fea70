import { uniqueBy } from '../../base/collections.js';
import { isGlob } from '../../base/glob-syntax.js';
import { isExclusion } from '../../model/file-scope.js';
import type { LoadedProject } from '../../project/load.js';
import type { Diagnosis } from './diagnosis.js';

/** The folders at the start of a glob, up to its first wildcard. A glob without a slash fits in any folder. */
function fixedStartOf(glob: string): string {
  const parts = glob.replace(/^\//, '').split('/');
  const wildcard = parts.findIndex(isGlob);
  return glob.includes('/') ? parts.slice(0, wildcard === -1 ? undefined : wildcard).join('/') : '';
}

/** A misspelt folder under `files` would hide skills without a word. */
export function checkFileGlobs({ config, disk, project, layout }: LoadedProject): Diagnosis[] {
  if (layout.global) return [];
  const missing = config.requests.flatMap(({ name, files = [] }) =>
    files
      .filter((glob) => !isExclusion(glob) && fixedStartOf(glob) && disk.kind(fixedStartOf(glob)) === 'missing')
      .map(
        (glob): Diagnosis => ({
          code: 'files_unmatched',
          path: project.config,
          message: `the skills of ${name} are for ${glob}, and there is no ${fixedStartOf(glob)}`,
          fix: "correct `files`, whose globs start at the project's root",
        }),
      ),
  );
  return uniqueBy(missing, ({ message }) => message);
}
