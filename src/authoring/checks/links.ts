import type { Disk } from '../../base/disk.js';
import { decode, encodeLike } from '../../base/encoding.js';
import { parentOf, relativePath } from '../../base/paths.js';
import { lineAt } from '../../base/text.js';
import { withoutCode } from '../../indexes/managed-block.js';
import { findLinks, type Link, resolveLink, rewriteLinks, SKILLS_PLACEHOLDER } from '../../model/links.js';
import type { Problem } from '../problem.js';

const LOOKS_LIKE_PATH = /^\.\.?\/|(\/|\.\w+)(\?.*)?$/;
const HAS_PLACEHOLDER = /[{}$*]|\.\.\./;

/** A file whose links are checked. */
export interface LinkingFile {
  readonly path: string;
  /** The folder of the skill that holds the file, if one does. */
  readonly skillFolder?: string;
}

interface DeadLink extends Link {
  /** The target that was meant, if the link was written from the skill's folder instead of the file's. */
  readonly mended: string | undefined;
}

function isQuoted(text: string, offset: number): boolean {
  const lineBefore = text.slice(text.lastIndexOf('\n', offset) + 1, offset);
  const quoteCount = lineBefore.split('"').length - 1;
  return quoteCount % 2 === 1;
}

/**
 * Tells whether the author means a link to be followed. A link in code or in quotes is an example, and
 * `[text](url)`, `{name}.md` and `<SKILLS>/<category>` are placeholders. `prose` is the text with its code blanked out.
 */
function isRealLink({ target, offset, isExplicit }: Link, text: string, prose: string): boolean {
  if (HAS_PLACEHOLDER.test(target)) return false;
  if (target.startsWith(SKILLS_PLACEHOLDER)) return !/[<*[]/.test(text.charAt(offset + target.length));
  return isExplicit && prose.startsWith(target, offset) && LOOKS_LIKE_PATH.test(target) && !isQuoted(prose, offset);
}

function findDeadLinks(disk: Disk, text: string, { path, skillFolder }: LinkingFile, skillsFolder: string): DeadLink[] {
  const prose = withoutCode(text);
  const destinationFrom = (folder: string, target: string): string | undefined => {
    const destination = resolveLink(folder, target.replace(/\?.*/, ''), skillsFolder);
    return disk.kind(destination) === 'missing' ? undefined : destination;
  };
  return findLinks(text)
    .filter((link) => isRealLink(link, text, prose) && destinationFrom(parentOf(path), link.target) === undefined)
    .map((link) => {
      const meant = skillFolder === undefined ? undefined : destinationFrom(skillFolder, link.target);
      return { ...link, mended: meant && (relativePath(parentOf(path), meant) || '.') };
    });
}

/** Finds the links of a Markdown file that lead nowhere. */
export function checkLinks(disk: Disk, file: LinkingFile, skillsFolder = 'skills'): Problem[] {
  const text = decode(disk.readOrEmpty(file.path));
  return findDeadLinks(disk, text, file, skillsFolder).map(({ target, offset, mended }) => ({
    level: 'error',
    rule: 'dead-link',
    file: file.path,
    line: lineAt(text, offset),
    message: `the link to ${target} leads nowhere${mended ? `; it would resolve from the skill's root, but a link starts at its own file, so write ${mended}` : ''}`,
    subject: target,
    fixable: mended ? true : undefined,
  }));
}

/** Gives a file's bytes with those dead links mended that would resolve from its skill's root. */
export function withMendedLinks(disk: Disk, file: LinkingFile, skillsFolder: string): Buffer {
  const bytes = disk.readOrEmpty(file.path);
  const text = decode(bytes);
  const mendedAt = new Map(findDeadLinks(disk, text, file, skillsFolder).map(({ offset, mended }) => [offset, mended]));
  const mendedText = rewriteLinks(text, (_, offset) => mendedAt.get(offset));
  return encodeLike(bytes, mendedText, file.path);
}
