import { expect } from 'vitest';
import { LOCAL } from '../../support/world.js';

// Each text that a user writes holds a new mark, `USER-<n>.`, and each line that the source changes a `SOURCE-<n>.`.
// Nobody deletes a mark by hand, so the checks can follow every change by its mark.

/** The paths of our own records. A mark that is only in one of those is lost to the user. */
const RECORD = /(^|\/)\.skillsrc/;

/** The text of every file but those of the checkout's local state. */
export function filesOf(checkout) {
  const paths = checkout.files().filter((path) => !LOCAL.test(path));
  return Object.fromEntries(paths.map((path) => [path, checkout.read(path)]));
}

export const marksOf = (author, text = '') => text.match(new RegExp(`${author}-\\d+\\.`, 'g')) ?? [];

function visibleText(files) {
  return Object.keys(files)
    .filter((path) => !RECORD.test(path))
    .map((path) => files[path])
    .join('\n');
}

export function expectNothingLost(before, after) {
  const text = visibleText(after);
  const lost = marksOf('USER', visibleText(before)).filter((mark) => !text.includes(mark));
  expect(lost, "the user's text is kept").toEqual([]);
  expect(text, 'no conflict marker is written').not.toContain('<<<<<<<');
}

/** Whether a file that the user had edited has gained a change of the source's. */
export function hasMerge(before, after) {
  return Object.entries(before).some(
    ([path, text]) =>
      !RECORD.test(path) &&
      marksOf('USER', text).length > 0 &&
      marksOf('SOURCE', after[path]).some((mark) => !text.includes(mark)),
  );
}
