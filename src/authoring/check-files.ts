import type { Disk } from '../base/disk.js';
import { decode } from '../base/encoding.js';
import { LIMITS } from '../base/limits.js';
import { joinPath, parentOf } from '../base/paths.js';
import { lineAt } from '../base/text.js';
import { withoutCode } from '../indexes/managed-block.js';
import { auditFile } from '../model/audit.js';
import { findLinks, isMarkdown, resolveLink, SKILLS_PLACEHOLDER } from '../model/links.js';
import type { Problem } from './problem.js';
import type { Workspace } from './workspace.js';

function isQuoted(text: string, offset: number): boolean {
  return text.slice(text.lastIndexOf('\n', offset) + 1, offset).split('"').length % 2 === 0;
}

/** Links that lead nowhere. Links in code or in quotes are examples, and `[text](url)` or `{name}.md` are placeholders. */
export function deadLinks(disk: Disk, file: string, skillsFolder = 'skills'): Problem[] {
  const text = decode(disk.read(file) ?? Buffer.alloc(0));
  const prose = withoutCode(text);
  return findLinks(text).flatMap(({ target, offset, isExplicit }): Problem[] => {
    const placed = target.startsWith(SKILLS_PLACEHOLDER);
    const isMeant = placed
      ? !/[<*[]/.test(text.charAt(offset + target.length))
      : isExplicit &&
        prose.startsWith(target, offset) &&
        /^\.\.?\/|(\/|\.\w+)(\?.*)?$/.test(target) &&
        !isQuoted(prose, offset);
    if (!isMeant || /[{}$*]|\.\.\./.test(target)) return [];
    const dead = disk.kind(resolveLink(parentOf(file), target.replace(/\?.*/, ''), skillsFolder)) === 'missing';
    return dead
      ? [
          {
            level: 'error',
            rule: 'dead-link',
            file,
            line: lineAt(text, offset),
            message: `the link to ${target} leads nowhere`,
          },
        ]
      : [];
  });
}

/** Dead links, and the audit's findings, in every file that would be installed. */
export function checkFiles({ disk, offer, skills }: Workspace): Problem[] {
  const files = [
    ...[...skills, ...offer.references.values()].flatMap(({ path, files }) =>
      [...files].map(([inner, entry]) => ({ path: joinPath(path, inner), entry })),
    ),
    ...offer.workflows.values(),
  ];
  return files.flatMap(({ path, entry }) => {
    const bytes = entry.kind === 'file' && (entry.size ?? 0) <= LIMITS.file.max ? disk.read(path) : undefined;
    const findings = bytes ? auditFile(path, bytes, entry.executable) : [];
    return [
      ...(bytes && isMarkdown(path) ? deadLinks(disk, path, offer.skillsFolder) : []),
      ...findings.map(
        (finding): Problem => ({ ...finding, level: finding.rule === 'hidden-text' ? 'error' : 'warning' }),
      ),
    ];
  });
}
