// What can be told of a glob without loading the matcher.

const MOST_WILDCARDS = 6;
const MOST_GROUPS = 4;

export function isGlob(text: string): boolean {
  return /[*?{[]/.test(text);
}

/** Why a glob is refused. Matching time grows as a power of the number of wildcards and groups. */
export function globProblem(glob: string): string | undefined {
  if (glob.length > 512) return 'is over 512 characters long';
  if ((glob.match(/\*+/g)?.length ?? 0) > MOST_WILDCARDS) return `has over ${MOST_WILDCARDS} wildcards`;
  if ((glob.match(/\{/g)?.length ?? 0) > MOST_GROUPS) return `has over ${MOST_GROUPS} {} groups`;
  return undefined;
}
