import { groupBy } from '../base/collections.js';
import { columnWidth, pad } from './columns.js';
import type { Line, Output } from './output.js';

export interface SkillRow {
  readonly name: string;
  readonly category: string;
  readonly text: string;
  /** A single character that is shown before the name. */
  readonly mark?: string;
  /** A remark that is highlighted in brackets before the text. */
  readonly note?: string;
}

/** Lists skills under their categories, one to a line. */
export function skillTable(rows: readonly SkillRow[], out: Output): Line[] {
  const width = columnWidth(rows.map((row) => row.name));
  return [...groupBy(rows, (row) => row.category)].flatMap(([category, members]): Line[] => [
    [['bold', category]],
    ...members.map(({ name, text, mark, note }): Line => {
      const notePrefix = note ? `(${note}) ` : '';
      const usedColumns = 4 + Math.max(width, name.length + 2) + notePrefix.length;
      return [
        '  ',
        mark !== undefined && ['green', `${mark} `],
        pad(name, width),
        notePrefix && ['yellow', notePrefix],
        ['dim', out.fit(text, usedColumns)],
      ];
    }),
  ]);
}
