import { oneLine, printable } from '../base/text.js';

/** Escapes a source's text for a table cell, so that it ends no row, opens no comment, link or tag, and imports no file. */
export function cell(text: string): string {
  const needsNoEscapes = /^\w[\w,.-]*( [\w,.-]+)*$/.test(text);
  if (needsNoEscapes) return text;
  return (
    printable(oneLine(text))
      .replace(/[\\|`[\]]/g, '\\$&')
      .replaceAll('<', '&lt;')
      // Claude Code and Gemini read @path as an instruction to include that file.
      .replace(/(?<=^|\s)@(?=\S*[./~])/g, '\\@')
  );
}

/** Writes inline code that can end neither its span, nor its table cell, nor a managed block. */
export function code(text: string): string {
  const needsNoEscapes = /^[\w*./{},@-]+$/.test(text);
  if (needsNoEscapes) return `\`${text}\``;
  const escaped = printable(oneLine(text)).replaceAll('`', "'").replaceAll('|', '\\|').replaceAll('<!--', '<!-');
  return `\`${escaped}\``;
}

/** Writes each text as inline code, with spaces between them. */
export function codeList(texts: readonly string[]): string {
  return texts.map(code).join(' ');
}

export function link(text: string, path: string): string {
  // `encodeURIComponent` leaves parentheses, which would end the link.
  const target = path
    .replace(/[\s<>|#%?]/g, encodeURIComponent)
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `[${cell(text)}](${target})`;
}

/** Gives the lines of a table, or none if it has no rows. A column that is empty in every row is left out. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  const usedColumns = [...headings.keys()].filter((column) => rows.some((row) => row[column]));
  const line = (cells: readonly string[]): string => `| ${usedColumns.map((column) => cells[column]).join(' | ')} |`;
  return [line(headings), line(headings.map(() => '---')), ...rows.map(line)];
}
