import { expect } from 'vitest';
import { LOCAL } from '../../support/world.js';

// Each text that a user writes holds a new mark, `USER-<n>.`, and each line that the source changes a `SOURCE-<n>.`.
// The checks can follow every change by its mark.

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

/** For each of the user's marks, the files that hold it. */
export function placesOfMarks(files) {
  const places = new Map();
  for (const [path, text] of Object.entries(files).filter(([path]) => !RECORD.test(path)))
    for (const mark of marksOf('USER', text)) places.set(mark, [...(places.get(mark) ?? []), path]);
  return places;
}

/**
 * `mirrored` holds the places of each mark that a sync has brought into all copies. If such a mark is taken out of one
 * copy, as by a deletion or by Git, that too is an edit which reaches the others.
 */
export function expectNothingLost(before, after, mirrored = new Map()) {
  const text = visibleText(after);
  const wasTakenBack = (mark) => mirrored.get(mark)?.some((path) => !before[path]?.includes(mark));
  const lost = marksOf('USER', visibleText(before)).filter((mark) => !text.includes(mark) && !wasTakenBack(mark));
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
