/**
 * The ways in which we install a source differently from release 0.1.0, each with the cause that a message gives.
 * With all of them switched off, a sync gives that release's files byte for byte. This is how `sync --locked` honours a
 * lock that the release wrote, and how an edit's base is found in such a lock.
 */
export const CORRECTION_CAUSES = {
  restrictions: "it now keeps the author's limits on tools, the model and who may start it",
  gemini: 'it now avoids a fault in Gemini CLI',
  references: 'its references now lead to installed files',
  repairs: 'faults in its source are now repaired more exactly',
  listing: '`context` now ranks skills differently when it decides what agents list',
  routing: 'the lock now says what each category is about, and which workspaces use a framework',
  hooks: 'the hook is now registered with Copilot too',
  dependencies: 'another skill declares that it needs it',
} as const;

export type Correction = keyof typeof CORRECTION_CAUSES;
export type Corrections = ReadonlySet<Correction>;

export const ALL_CORRECTIONS: Corrections = new Set(Object.keys(CORRECTION_CAUSES) as Correction[]);
export const NO_CORRECTIONS: Corrections = new Set();
