/** Whether a ref looks like a commit's id, which may be shortened. */
export function isCommitId(ref: string): boolean {
  return /^[\da-f]{7,64}$/.test(ref);
}

/** Whether a ref is a commit's whole id, in a repository that uses SHA-1 or SHA-256. */
export function isFullCommitId(ref: string): boolean {
  return isCommitId(ref) && (ref.length === 40 || ref.length === 64);
}

/** A commit's id as messages show it. */
export function shortCommit(id: string): string {
  return id.slice(0, 7);
}
