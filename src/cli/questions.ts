import * as clack from '@clack/prompts';
import { SkillsError } from '../base/errors.js';
import { printable, shorten } from '../base/text.js';

const VISIBLE_ROWS = 12;
/** The columns that the prompt's frame, a checkbox and the brackets around a hint take up. */
const FRAME_WIDTH = 12;

export interface Option {
  readonly value: string;
  /** The default is the value. */
  readonly label?: string;
  readonly hint?: string;
}

function unlessCancelled<T>(answer: T | symbol): T {
  if (clack.isCancel(answer))
    throw new SkillsError(
      'cancelled',
      'cancelled; nothing was written',
      'run the command again, with --yes if you want no questions.',
    );
  return answer as T;
}

export async function confirm(message: string, initialValue = true): Promise<boolean> {
  return unlessCancelled<boolean>(await clack.confirm({ message: printable(message), initialValue }));
}

/** Asks for any number of the options. Space toggles and Enter accepts. Where a long list is searched by typing, Tab toggles. */
export async function selectMany(
  message: string,
  options: readonly Option[],
  {
    preselected = [],
    isRequired = false,
    isSearchable = false,
  }: { preselected?: readonly string[]; isRequired?: boolean; isSearchable?: boolean },
): Promise<string[]> {
  const freeWidth = (process.stdout.columns || 80) - FRAME_WIDTH;
  const question = {
    message: printable(message),
    options: options.map(({ value, label = value, hint }) => ({
      value,
      label,
      hint: hint && shorten(printable(hint), Math.max(12, freeWidth - label.length)),
    })),
    initialValues: [...preselected],
    required: isRequired,
    maxItems: VISIBLE_ROWS,
  };
  if (!isSearchable || options.length <= VISIBLE_ROWS)
    return unlessCancelled<string[]>(await clack.multiselect(question));

  // The search reads the whole hint, of which a row shows only the start.
  const texts = new Map(
    options.map(({ value, label = value, hint = '' }) => [value, `${label} ${hint}`.toLowerCase()]),
  );
  const filter = (search: string, { value }: { value: string }): boolean =>
    search
      .toLowerCase()
      .split(/\s+/)
      .every((word) => texts.get(value)?.includes(word));
  return unlessCancelled<string[]>(await clack.autocompleteMultiselect({ ...question, filter }));
}
