import * as clack from '@clack/prompts';
import { SkillsError } from '../base/errors.js';
import { printable, shorten } from '../base/text.js';

const MAX_UNSEARCHED_CHOICES = 60;
/** The columns that the prompt's frame, a checkbox and the brackets around a hint take up. */
const FRAME_WIDTH = 12;

export interface Choice {
  readonly value: string;
  readonly hint?: string;
}

function unlessCancelled<T>(answer: T | symbol): T {
  if (clack.isCancel(answer)) throw new SkillsError('cancelled', 'cancelled; nothing was written');
  return answer as T;
}

export async function confirm(message: string, initialValue = true): Promise<boolean> {
  return unlessCancelled<boolean>(await clack.confirm({ message: printable(message), initialValue }));
}

/** Asks for any number of the choices. Space toggles and Enter accepts. A very long list is searched by typing, and Tab toggles there. */
export async function selectMany(
  message: string,
  choices: readonly Choice[],
  preselected: readonly string[],
  required: boolean,
): Promise<string[]> {
  const freeWidth = (process.stdout.columns || 80) - FRAME_WIDTH;
  const options = choices.map(({ value, hint }) => ({
    value,
    label: value,
    hint: hint && shorten(printable(hint), Math.max(12, freeWidth - value.length)),
  }));
  const question = { message: printable(message), options, initialValues: [...preselected], required, maxItems: 12 };
  return unlessCancelled<string[]>(
    await (choices.length > MAX_UNSEARCHED_CHOICES
      ? clack.autocompleteMultiselect(question)
      : clack.multiselect(question)),
  );
}
