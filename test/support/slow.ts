import { test } from 'vitest';

/** `npm test` leaves out the slow tests, and repeats fewer scenarios. `npm run test:all` and CI run everything. */
export const runsSlowTests = ['all', 'long'].includes(import.meta.env.MODE);

/** A test that takes more than about ten seconds. */
export const slowTest = runsSlowTests ? test : test.skip;
