import { LIMITS } from '../../base/limits.js';
import { joinPath } from '../../base/paths.js';
import { auditFile, type Finding } from '../../model/audit.js';
import { isMarkdown } from '../../model/links.js';
import { describeBrokenLink } from '../../sources/bundle-check.js';
import type { Bundle } from '../../sources/contents.js';
import type { TreeEntry } from '../../sources/tree.js';
import type { AuthoredFolder } from '../authored-folder.js';
import type { Problem } from '../problem.js';
import { checkLinks, type LinkingFile } from './links.js';

type InstallableFile = LinkingFile & { readonly entry: TreeEntry };

/** Every file that a sync could install. */
export function installableFiles({ contents, skills }: AuthoredFolder): InstallableFile[] {
  const filesOf = ({ path, files }: Bundle, skillFolder?: string): InstallableFile[] =>
    [...files].map(([name, entry]) => ({ path: joinPath(path, name), entry, skillFolder }));
  return [
    ...skills.flatMap((skill) => filesOf(skill, skill.path)),
    ...[...contents.references.values()].flatMap((references) => filesOf(references)),
    ...contents.workflows.values(),
  ];
}

/** The text that the audit quotes is the finding's subject, so a baseline does not excuse another command in its place. */
function problemOfFinding(finding: Finding): Problem {
  const level = finding.rule === 'hidden-text' ? 'error' : 'warning';
  return { ...finding, level, subject: /"(.*)"/.exec(finding.message)?.[1] };
}

/** Looks for dead links, and runs the audit, in every file that a sync would install. */
export function checkFiles(authoredFolder: AuthoredFolder): Problem[] {
  const { disk, contents, skills } = authoredFolder;
  return installableFiles(authoredFolder).flatMap((installable): Problem[] => {
    const { path, entry } = installable;
    // A skill whose own SKILL.md is such a link has been reported as a whole.
    if (entry.kind === 'link' && !skills.some(({ file }) => file === path))
      return [{ level: 'error', rule: 'symlink-refused', file: path, line: 1, message: describeBrokenLink('it') }];
    const isReadable = entry.kind === 'file' && (entry.size ?? 0) <= LIMITS.file.max;
    const bytes = isReadable ? disk.read(path) : undefined;
    if (!bytes) return [];
    const findings = auditFile(path, bytes, entry.executable).map(problemOfFinding);
    return isMarkdown(path) ? [...checkLinks(disk, installable, contents.skillsFolder), ...findings] : findings;
  });
}
