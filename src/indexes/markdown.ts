import { oneLine, printable } from '../base/text.js';

/** Text that stays text in a table cell: it ends no row, opens no comment, link or tag, and imports no file. */
export function cell(text: string): string {
  if (/^\w[\w,.-]*( [\w,.-]+)*$/.test(text)) return text;
  return printable(oneLine(text))
    .replace(/[\\|`[\]]/g, '\\$&')
    .replaceAll('<', '&lt;')
    .replace(/(?<=^|\s)@(?=\S*[./~])/g, '\\@');
}

export function code(text: string): string {
  if (/^[\w*./{},@-]+$/.test(text)) return `\`${text}\``;
  return `\`${printable(oneLine(text)).replaceAll('`', "'").replaceAll('|', '\\|').replaceAll('<!--', '<!-')}\``;
}

export function link(text: string, path: string): string {
  return `[${cell(text)}](${path.replace(/[\s()<>|#%?]/g, (char) => (/[()]/.test(char) ? `%${char.charCodeAt(0).toString(16)}` : encodeURIComponent(char)))})`;
}

/** A column that is empty in every row is left out. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const shown = headings.map((_, column) => column).filter((column) => rows.some((row) => row[column]));
  const line = (cells: readonly string[]): string => `| ${shown.map((column) => cells[column]).join(' | ')} |`;
  return rows.length === 0 ? [] : [line(headings), line(headings.map(() => '---')), ...rows.map(line)];
}
