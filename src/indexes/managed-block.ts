import { SkillsError } from '../base/errors.js';
import { isBinary, lineAt, lineEndOf, toLf } from '../base/text.js';

// Files are handled as Latin-1 strings, one character a byte, so that the user's text survives in any encoding.

export interface Markers {
  readonly start: string;
  readonly end: string;
}

export const MARKDOWN_MARKERS: Markers = { start: '<!-- SKILLS_INDEX_START -->', end: '<!-- SKILLS_INDEX_END -->' };
export const COMMENT_MARKERS: Markers = { start: '# SKILLSRC_START', end: '# SKILLSRC_END' };

const BOM = '\xef\xbb\xbf';
// Codex reads only the first 32 KiB of AGENTS.md, so in a longer file a new block goes first.
const LONG_FILE = 29 * 1024;

/** Blanks out code, where a marker or a link is only being talked about. Offsets stay as they are. */
export function withoutCode(text: string): string {
  return text.replace(/^ {0,12}(`{3,9}|~~~)[^\n]*\n[\s\S]*?^ {0,12}\1[`~]*[ \t\r]*$|`[^`\n]+`/gm, (code) =>
    code.replace(/[^\n]/g, '.'),
  );
}

/** After a fence that is never closed, a block would be read as code. */
function endsInCode(text: string): boolean {
  return /^ {0,12}(```|~~~)/m.test(withoutCode(text));
}

function findBlock(file: Buffer, markers: Markers, path: string): { text: string; span?: [number, number] } {
  if (isBinary(file)) {
    throw new SkillsError(
      'file_unreadable',
      `${path} is UTF-16 or holds a NUL byte, which agents and Git do not read as text`,
      'save it as UTF-8.',
    );
  }
  const text = file.toString('latin1');
  const words = [markers.start, markers.end].map((marker) => /[A-Z_]{6,}/.exec(marker)?.[0]);
  const search = (within: string): RegExpExecArray[] => [
    ...within.matchAll(new RegExp(`^.*(?:${words.join('|')}).*$`, 'gm')),
  ];
  const isPair = (lines: RegExpExecArray[]): boolean =>
    lines.map(([line]) => line.replace(BOM, '').trim()).join() === `${markers.start},${markers.end}`;
  const all = search(text);
  const outsideCode = all.length > 0 ? search(withoutCode(text)) : all;
  const [first, second] = outsideCode;
  if (!first) return { text };
  if (second && isPair(outsideCode)) {
    return {
      text,
      span: [text.indexOf(markers.start, first.index), text.indexOf(markers.end, second.index) + markers.end.length],
    };
  }
  const lines = outsideCode.map((match) => lineAt(text, match.index));
  const hint = `keep one ${markers.start} line and then one ${markers.end} line, or delete the block.`;
  throw new SkillsError(
    'markers_damaged',
    `${path}:${lines[0]}: the block's markers are damaged or doubled (on line ${lines.join(', ')})`,
    hint,
  );
}

/** What stands between the markers. */
export function readBlock(file: Buffer, markers: Markers, path: string): string | undefined {
  const { text, span } = findBlock(file, markers, path);
  return (
    span &&
    toLf(
      Buffer.from(text.slice(span[0] + markers.start.length, span[1] - markers.end.length), 'latin1').toString(),
    ).trim()
  );
}

/** Puts a block into a file, in such a way that `withoutBlock` can give back the very same bytes. */
export function withBlock(file: Buffer | undefined, body: string, markers: Markers, path: string): Buffer {
  const block = `${markers.start}\n${body}\n${markers.end}`;
  if (!file) return Buffer.from(`${block}\n`);
  const { text, span } = findBlock(file, markers, path);
  const eol = lineEndOf(span ? text.slice(span[0]) : text);
  const ours = Buffer.from(block.replaceAll('\n', eol)).toString('latin1');
  const top = text.startsWith(BOM) ? BOM.length : 0;
  let result: string;
  if (span) result = text.slice(0, span[0]) + ours + text.slice(span[1]);
  else if (
    markers === MARKDOWN_MARKERS &&
    (text.length > LONG_FILE || endsInCode(text)) &&
    !text.startsWith('---', top)
  )
    result = text.slice(0, top) + ours + eol + eol + text.slice(top);
  else result = text === '' || text.endsWith('\n') ? text + eol + ours + eol : text + eol + eol + ours;
  return Buffer.from(result, 'latin1');
}

/** `undefined` if the file was made for the block and holds nothing else. */
export function withoutBlock(file: Buffer, markers: Markers, path: string): Buffer | undefined {
  const { text, span } = findBlock(file, markers, path);
  if (!span) return file;
  const [before, after] = [text.slice(0, span[0]), text.slice(span[1])];
  if (before === '' && after.trim() === '') return undefined;
  const eol = lineEndOf(text.slice(span[0]));
  const cut = (part: string, ending: string): string => (part.endsWith(ending) ? part.slice(0, -ending.length) : part);
  let result: string;
  if (before === '' || before === BOM) result = before + after.replace(/^(\r?\n){1,2}/, '');
  else if (after === '') result = cut(before, eol + eol);
  else
    result = (before === eol || before.endsWith(`\n${eol}`) ? cut(before, eol) : before) + after.replace(/^\r?\n/, '');
  return Buffer.from(result, 'latin1');
}
