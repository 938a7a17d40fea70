import { SkillsError } from '../base/errors.js';
import { isBinary, lineAt, lineEndOf, toLf } from '../base/text.js';

// A managed block is our part of a file that is otherwise the user's. Files are handled here as Latin-1 strings, with
// one character for each byte, so that the user's text survives whatever its encoding is.

export interface Markers {
  readonly start: string;
  readonly end: string;
}

export const MARKDOWN_MARKERS: Markers = { start: '<!-- SKILLS_INDEX_START -->', end: '<!-- SKILLS_INDEX_END -->' };
export const COMMENT_MARKERS: Markers = { start: '# SKILLSRC_START', end: '# SKILLSRC_END' };

const UTF8_BOM = '\xef\xbb\xbf';
// Codex reads only the first 32 KiB of AGENTS.md, so in a longer file a new block goes first.
const LONG_FILE_BYTES = 29 * 1024;

/** The offsets of a block, from the start of its first marker to the end of its second. */
interface Span {
  readonly start: number;
  readonly end: number;
}

/** Blanks out Markdown code, where a marker or a link is only an example. Offsets and line numbers do not change. */
export function withoutCode(text: string): string {
  return text.replace(/^ {0,12}(`{3,9}|~~~)[^\n]*\n[\s\S]*?^ {0,12}\1[`~]*[ \t\r]*$|`[^`\n]+`/gm, (code) =>
    code.replace(/[^\n]/g, '.'),
  );
}

/** A block that follows an unclosed fence would be read as code. */
function hasUnclosedFence(text: string): boolean {
  return /^ {0,12}(```|~~~)/m.test(withoutCode(text));
}

/** Finds every line outside code that holds a marker's word, so that a damaged marker is found too. */
function markerLines(text: string, markers: Markers): RegExpExecArray[] {
  const words = [markers.start, markers.end].map((marker) => /[A-Z_]{6,}/.exec(marker)?.[0] ?? marker);
  if (!words.some((word) => text.includes(word))) return [];
  return [...withoutCode(text).matchAll(new RegExp(`^.*(?:${words.join('|')}).*$`, 'gm'))];
}

function findBlock(file: Buffer, markers: Markers, path: string): { text: string; span?: Span } {
  if (isBinary(file)) {
    const message = `${path} is UTF-16 or holds a NUL byte, so agents and Git do not read it as text`;
    throw new SkillsError('file_unreadable', message, 'save it as UTF-8.');
  }
  const text = file.toString('latin1');
  const lines = markerLines(text, markers);
  const [first, second] = lines;
  if (!first) return { text };
  const found = lines.map(([line]) => line.replace(UTF8_BOM, '').trim());
  if (second && found.length === 2 && found[0] === markers.start && found[1] === markers.end) {
    const start = text.indexOf(markers.start, first.index);
    return { text, span: { start, end: text.indexOf(markers.end, second.index) + markers.end.length } };
  }
  const numbers = lines.map((line) => lineAt(text, line.index));
  throw new SkillsError(
    'markers_damaged',
    `${path}:${numbers[0]}: the block's markers are damaged or doubled (on line ${numbers.join(', ')})`,
    `keep one ${markers.start} line and then one ${markers.end} line, or delete the block.`,
  );
}

function bodyOf(text: string, span: Span, markers: Markers): string {
  return text.slice(span.start + markers.start.length, span.end - markers.end.length);
}

/** Gives the text between the markers, or `undefined` if the file has no block. */
export function readBlock(file: Buffer, markers: Markers, path: string): string | undefined {
  const { text, span } = findBlock(file, markers, path);
  return span && toLf(Buffer.from(bodyOf(text, span, markers), 'latin1').toString()).trim();
}

function insertBlock(text: string, block: string, markers: Markers, eol: string): string {
  const top = text.startsWith(UTF8_BOM) ? UTF8_BOM.length : 0;
  const hasFrontMatter = text.startsWith('---', top);
  const goesFirst =
    markers === MARKDOWN_MARKERS && !hasFrontMatter && (text.length > LONG_FILE_BYTES || hasUnclosedFence(text));
  if (goesFirst) return text.slice(0, top) + block + eol + eol + text.slice(top);
  // A file that lacks a final line end still lacks one afterwards, which tells `withoutBlock` not to leave one.
  return text === '' || text.endsWith('\n') ? text + eol + block + eol : text + eol + eol + block;
}

/** Adds or replaces the block, in such a way that `withoutBlock` can give back the very same bytes. */
export function withBlock(file: Buffer | undefined, body: string, markers: Markers, path: string): Buffer {
  const lines = `${markers.start}\n${body}\n${markers.end}`;
  if (!file) return Buffer.from(`${lines}\n`);
  const { text, span } = findBlock(file, markers, path);
  const eol = lineEndOf(text.slice(span?.start));
  const block = Buffer.from(lines.replaceAll('\n', eol)).toString('latin1');
  const result = span
    ? text.slice(0, span.start) + block + text.slice(span.end)
    : insertBlock(text, block, markers, eol);
  return Buffer.from(result, 'latin1');
}

/** Joins the text on both sides of a block, without the line ends that `insertBlock` added. */
function closeGap(before: string, after: string, eol: string): string {
  if (before === '' || before === UTF8_BOM) return before + after.replace(/^(\r?\n){1,2}/, '');
  if (after === '') return before.endsWith(eol + eol) ? before.slice(0, -2 * eol.length) : before;
  const endsInBlankLine = before === eol || before.endsWith(`\n${eol}`);
  return (endsInBlankLine ? before.slice(0, -eol.length) : before) + after.replace(/^\r?\n/, '');
}

/** Removes the block. It gives `undefined` if the file was made for the block and holds nothing else. */
export function withoutBlock(file: Buffer, markers: Markers, path: string): Buffer | undefined {
  const { text, span } = findBlock(file, markers, path);
  if (!span) return file;
  const [before, after] = [text.slice(0, span.start), text.slice(span.end)];
  if (before === '' && after.trim() === '') return undefined;
  return Buffer.from(closeGap(before, after, lineEndOf(text.slice(span.start))), 'latin1');
}

/** Removes the two marker lines and keeps what stands between them. An empty block is removed whole. */
export function withoutMarkers(file: Buffer, markers: Markers, path: string): Buffer | undefined {
  const { text, span } = findBlock(file, markers, path);
  const body = span ? bodyOf(text, span, markers) : '';
  if (!span || body.trim() === '') return withoutBlock(file, markers, path);
  const parts = [body, text.slice(span.end)].map((part) => part.replace(/^[ \t]*\r?\n/, ''));
  return Buffer.from(text.slice(0, span.start) + parts.join(''), 'latin1');
}
