import { describe, test } from 'vitest';

/** `npm test` leaves out the slow tests, and repeats fewer scenarios. `npm run test:all` and CI run everything. */
export const runsSlowTests = ['all', 'long', 'no-cache', 'docs-output'].includes(import.meta.env.MODE);

/** A test that takes about two seconds or more. */
export const slowTest = runsSlowTests ? test : test.skip;

/**
 * A group of tests that together take more than about ten seconds. Do not chain `.skipIf` on `slowSuite`: Vitest then
 * forgets the first skip. For a second condition, write `describe.skipIf(condition || !runsSlowTests)`.
 */
export const slowSuite = runsSlowTests ? describe : describe.skip;
