import { sum } from '../base/collections.js';
import { isWithin, pathBelow } from '../base/paths.js';
import { countOf } from '../base/text.js';
import { listingTokens } from '../model/skill.js';
import type { Catalog } from './catalog.js';

/** What an agent lists at start-up from one skills folder, with estimated tokens. */
export interface Listing {
  readonly skills: number;
  readonly tokens: number;
}

// Codex showed 60 descriptions whole, and cut them all to a few words at 240. Claude Code drops them past about 100.
const MAX_SKILLS = 60;
const MAX_TOKENS = 4000;

export const LISTING_FIX =
  'add `context: {budget: 2000}` to .skillsrc. The skills past the budget stay within reach of the router.';

export function listingOf({ skills }: Catalog, folder: string): Listing {
  const listed = skills.map(({ folders, info }) => {
    const home = folders.find((home) => isWithin(folder, home) && !home.includes('/', folder.length + 1));
    return home ? listingTokens(pathBelow(folder, home), info) : 0;
  });
  return { skills: listed.filter(Boolean).length, tokens: sum(listed, (tokens) => tokens) };
}

/** What is wrong, if the largest listing is more than agents show whole. */
export function listingProblem(catalog: Catalog, folders: readonly string[]): string | undefined {
  const [largest] = folders.map((folder) => listingOf(catalog, folder)).sort((a, b) => b.tokens - a.tokens);
  if (!largest || (largest.tokens <= MAX_TOKENS && (largest.skills <= MAX_SKILLS || largest.tokens <= MAX_TOKENS / 2)))
    return undefined;
  return `agents list ${countOf(largest.skills, 'skill')} at start-up, about ${countOf(largest.tokens, 'token')}, and cut descriptions short past about ${MAX_SKILLS}`;
}
