// These checks are apart from glob.ts so that a command can use them without loading picomatch.

const MAX_LENGTH = 512;
const MAX_WILDCARDS = 6;
const MAX_GROUPS = 4;

export function isGlob(text: string): boolean {
  return /[*?{[]/.test(text);
}

/** Says why a glob is refused, if it is. The limits exist because matching time grows as a power of the number of wildcards and groups. */
export function globProblem(glob: string): string | undefined {
  if (glob.length > MAX_LENGTH) return `is over ${MAX_LENGTH} characters long`;
  if ((glob.match(/\*+/g)?.length ?? 0) > MAX_WILDCARDS) return `has over ${MAX_WILDCARDS} wildcards`;
  if ((glob.match(/\{/g)?.length ?? 0) > MAX_GROUPS) return `has over ${MAX_GROUPS} {} groups`;
  return undefined;
}
