import { posix } from 'node:path';
import { unescape as unescaped } from 'node:querystring';

export const SKILLS_PLACEHOLDER = '<SKILLS>/';

export interface Link {
  /** As written, without any #fragment. */
  readonly target: string;
  readonly offset: number;
  /** A Markdown link, as opposed to a path mentioned in the text. */
  readonly explicit: boolean;
}

const LINK = new RegExp(
  [
    /\]\(<(?!SKILLS>)([^<>\n#]{1,500})(?=[>#])/,
    /(?:\]\( ?|^ {0,3}\[[^\]\n^]{1,200}\]: {1,4}|\b(?:href|src)=["'])((?:[^\s()<>"'#]|\([^\s()]{0,100}\)){1,500})/,
    /(?:<SKILLS>\/|\.(?<![\w./-]\.)(?:\/\.)?\.\/)[^\s()<>[\]"'`*#|]{0,500}(?<![.,;:!?])/,
  ]
    .map((part) => part.source)
    .join('|'),
  'gm',
);

const OUTWARD_SIGNS = [Buffer.from('../'), Buffer.from(SKILLS_PLACEHOLDER)];

/** A quick test, which spares decoding the many files that link only within their own folder. */
function mayLinkOutward(bytes: Buffer): boolean {
  return OUTWARD_SIGNS.some((sign) => bytes.includes(sign));
}

export function isMarkdown(path: string): boolean {
  return /\.(md|mdx|markdown)$/i.test(path);
}

/** Relative links, `../` paths and `<SKILLS>/` paths. */
export function findLinks(text: string): Link[] {
  return [...text.matchAll(LINK)].flatMap(({ 0: whole, 1: bracketed, 2: plain, index }) => {
    const target = bracketed ?? plain ?? whole;
    return /^([a-z][a-z\d+.-]*:|\/)/i.test(target)
      ? []
      : { target, offset: index + whole.length - target.length, explicit: target !== whole };
  });
}

/** The path that a link leads to from a folder. */
export function resolveLink(folder: string, target: string, skillsFolder: string): string {
  const path = unescaped(target);
  const placed = path.startsWith(SKILLS_PLACEHOLDER);
  return posix
    .join(placed ? skillsFolder : folder, placed ? path.slice(SKILLS_PLACEHOLDER.length) : path)
    .replace(/\/$/, '');
}

/** Whether a link leads out of a bundle, from a folder within it. */
export function leadsOutward(folder: string, target: string): boolean {
  return (
    target.startsWith(SKILLS_PLACEHOLDER) || (target.includes('..') && resolveLink(folder, target, '').startsWith('..'))
  );
}

/** The targets of a file's links that leave its bundle, without repeats. `folder` is where it lies in the bundle. */
export function outwardLinks(bytes: Buffer, folder: string): string[] {
  if (!mayLinkOutward(bytes)) return [];
  const targets = new Set(findLinks(bytes.toString('latin1')).map(({ target }) => target));
  return [...targets]
    .filter((target) => leadsOutward(folder, target))
    .map((target) => Buffer.from(target, 'latin1').toString());
}

/** Replaces the targets for which `relink` gives a new one. */
export function rewriteLinks(text: string, relink: (target: string) => string | undefined): string {
  let result = '';
  let copied = 0;
  for (const { target, offset } of findLinks(text)) {
    const replacement = relink(target);
    if (replacement === undefined) continue;
    const spaced = text[offset - 1] === '<' ? replacement : replacement.replaceAll(' ', '%20');
    result += text.slice(copied, offset) + spaced + (target.endsWith('/') ? '/' : '');
    copied = offset + target.length;
  }
  return result + text.slice(copied);
}
