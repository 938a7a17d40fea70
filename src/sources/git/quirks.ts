/**
 * The ways in which a server may differ from the usual one, each with the failure that reveals it.
 * - `sha256`: its repository names objects by SHA-256, and so must the cache.
 * - `dumb`: it serves plain files over HTTP, and cannot leave out history or blobs.
 * - `no-single-blobs`: it leaves blobs out of a fetch, and then refuses to hand them out by their ids.
 */
const SYMPTOMS = {
  sha256: /mismatched algorithms|does not support algorithm|object format|bad revision '[\da-f]{40}/,
  dumb: /dumb http transport does not support/,
  'no-single-blobs': /unadvertised object|not our ref|want \w+ not valid/,
} as const;

export type Quirk = keyof typeof SYMPTOMS;

/** The quirk that Git's output reveals, among those that the failed command can meet. */
export function quirkShownBy(output: string, candidates: readonly Quirk[]): Quirk | undefined {
  return candidates.find((quirk) => SYMPTOMS[quirk].test(output));
}

/** A fetch has failed because of a quirk. It can succeed in a new cache that allows for the quirk. */
export class QuirkFound extends Error {
  constructor(readonly quirk: Quirk) {
    super(`the server has the quirk ${quirk}`);
  }
}
