import { sum } from '../base/collections.js';
import { isWithin, pathBelow } from '../base/paths.js';
import { countOf, estimateTokens } from '../base/text.js';
import { listingTokens, SKILL_FILE, type SkillInfo } from '../model/skill.js';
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

/** Estimates the tokens of a skill's line in an agent's list. Codex writes `- name: (file: r0/name/SKILL.md)`. */
export function listingTokensForAgent(name: string, info: SkillInfo, namesOnly = false): number {
  return namesOnly ? estimateTokens(`- ${name}: (file: r0/${name}/${SKILL_FILE})\n`) : listingTokens(name, info);
}

export function listingOf({ forModel }: Catalog, skillsFolder: string, namesOnly = false): Listing {
  // Agents list only the skills that lie directly in their folder.
  const isListed = (folder: string): boolean =>
    isWithin(skillsFolder, folder) && !folder.includes('/', skillsFolder.length + 1);
  const costs = forModel.skills.flatMap(({ folders, info }) => {
    const folder = folders.find(isListed);
    return folder ? listingTokensForAgent(pathBelow(skillsFolder, folder), info, namesOnly) : [];
  });
  return { skills: costs.length, tokens: sum(costs, (tokens) => tokens) };
}

/** Many skills are harmless as long as their descriptions are short. */
function isTooLarge({ skills, tokens }: Listing): boolean {
  return tokens > MAX_TOKENS || (skills > MAX_SKILLS && tokens > MAX_TOKENS / 2);
}

/** Gives a message if the largest listing is more than agents show whole. */
export function listingProblem(catalog: Catalog, folders: readonly string[]): string | undefined {
  const [largest] = folders.map((folder) => listingOf(catalog, folder)).sort((a, b) => b.tokens - a.tokens);
  if (!largest || !isTooLarge(largest)) return undefined;
  return `agents list ${countOf(largest.skills, 'skill')} at start-up, about ${countOf(largest.tokens, 'token')}, and cut descriptions short past about ${MAX_SKILLS} skills`;
}
