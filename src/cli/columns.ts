import type { Line } from './output.js';

const MAX_COLUMN_WIDTH = 44;

export function pad(text: string, width: number): string {
  return `${text}  `.padEnd(width);
}

/** The width of a column that holds these names, including the gap after it. */
export function columnWidth(names: readonly string[]): number {
  return names.reduce((width, name) => Math.max(width, Math.min(name.length, MAX_COLUMN_WIDTH)), 0) + 2;
}

/** Lays out rows as aligned columns under their headings. */
export function columns(headings: readonly string[], rows: readonly (readonly string[])[]): Line[] {
  const widths = headings.map((heading, column) => columnWidth([heading, ...rows.map((row) => row[column] ?? '')]));
  const formatRow = (cells: readonly string[]): string =>
    cells
      .map((cell, column) => pad(cell, widths[column] ?? 0))
      .join('')
      .trimEnd();
  return [[['bold', formatRow(headings)]], ...rows.map(formatRow)];
}
