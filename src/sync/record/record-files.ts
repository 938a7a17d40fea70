import { realProjectPath } from '../../agents/layout.js';
import { type Content, hashOfContent } from '../../base/content.js';
import type { Disk } from '../../base/disk.js';
import { isWithin } from '../../base/paths.js';
import { isReceiptPath } from '../../installed/receipts.js';
import type { FileChange } from '../../model/transaction.js';
import { localGitignorePath } from '../../project/local-folder.js';
import type { Project } from '../../project/locate.js';
import type { LocalState } from '../../project/state.js';

/** The change that gives one of our own files this content, unless it has it already. A link to the file stays. */
export function writeIfChanged(path: string, bytes: Content, project: Project, disk: Disk): FileChange[] {
  const hash = hashOfContent(bytes);
  const isLocalRecord = isWithin(project.local, path) || isReceiptPath(path);
  const target = isLocalRecord ? path : realProjectPath(disk, path, project.global);
  const actual = disk.file(target);
  return typeof actual !== 'string' && actual.hash === hash ? [] : [{ path: target, bytes, hash }];
}

export function ignoreLocalFolder(project: Project, disk: Disk): FileChange[] {
  return writeIfChanged(localGitignorePath(project), Buffer.from('*\n'), project, disk);
}

/** Generated files that are no longer wanted and are gone already. A run that was cut short may have left their folders. */
export function vanishedFiles(state: LocalState, wanted: ReadonlyMap<string, string>, disk: Disk): string[] {
  return [...state.generated.keys()].filter((path) => !wanted.has(path) && disk.kind(path) === 'missing');
}
