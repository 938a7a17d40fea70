import { type Ranked, type Ranking, rank } from '../rank.js';
import { termsOf } from '../terms.js';
import type { MatchableSkill, MatchIndex } from '../types.js';
import { ownWordsOf } from './own-words.js';

/** What is measured of a skill that may fit a prompt. No signal depends on a particular word or skill. */
export interface Signals {
  /** The logarithm of the skill's BM25F evidence. */
  readonly evidence: number;
  /** Its score as a share of the best skill's. */
  readonly shareOfBest: number;
  /** Its score less that of the skill three places below it. */
  readonly lead: number;
  /** How much the skill is about the one word of the prompt that suits it best. */
  readonly strongestWord: number;
  /** 1 if the prompt has every word of one of its keywords. */
  readonly hasKeyword: number;
  /** The largest share of its keywords that have one word of the prompt in common. */
  readonly shareOfKeywords: number;
  /** 1 if it has no keywords, so that their absence from the prompt says nothing. */
  readonly lacksKeywords: number;
  /** The number of words of its name that the prompt lacks. Each narrows the skill to something that was not asked for. */
  readonly missingNameWords: number;
  /** 1 if the prompt has its name's and keywords' words only as code or in quotation marks. */
  readonly isOnlyQuoted: number;
  /** The logarithm of the number of different words in the prompt. */
  readonly promptLength: number;
  /** The logarithm of how far the number of skills lies above the usual. The more there are, the more fit by chance. */
  readonly manySkills: number;
  /**
   * The logarithm of how far the number of skills lies below the usual. Among a few skills every word looks rare, so
   * even a poor match ranks first.
   */
  readonly fewSkills: number;
}

export interface Candidate extends Ranked {
  readonly skill: MatchableSkill;
  readonly signals: Signals;
}

const MAX_CANDIDATES = 8;
const PLACES_FOR_LEAD = 3;
/** The weights were fitted on sets of skills within this range, and are not stretched beyond it. */
const SKILL_COUNTS = { fewest: 3, usual: 40, most: 300 };
const MAX_MISSING_NAME_WORDS = 3;

interface PromptTerms {
  readonly all: ReadonlySet<string>;
  readonly inProse: ReadonlySet<string>;
}

/** A name such as `react-hooks` repeats its category, which a prompt in a React project has no need to mention. */
function nameTerms({ name, category }: MatchableSkill): string[] {
  const categoryTerms = termsOf(category);
  const own = termsOf(name).filter((term) => !categoryTerms.includes(term));
  return own.length > 0 ? own : categoryTerms;
}

/** Measures how the prompt fits the skill's name, keywords and description. */
function headerSignals(
  skill: MatchableSkill,
  prompt: PromptTerms,
): Pick<Signals, 'hasKeyword' | 'shareOfKeywords' | 'lacksKeywords' | 'missingNameWords' | 'isOnlyQuoted'> {
  const name = nameTerms(skill);
  const keywords = (skill.keywords ?? []).map(termsOf).filter((terms) => terms.length > 0);
  const triggers = new Set([...name, ...(keywords.length > 0 ? keywords.flat() : termsOf(skill.description))]);
  const mentioned = [...triggers].filter((term) => prompt.all.has(term));
  const keywordsWith = (term: string): number => keywords.filter((terms) => terms.includes(term)).length;
  return {
    hasKeyword: Number(keywords.some((terms) => terms.every((term) => prompt.all.has(term)))),
    shareOfKeywords: Math.max(0, ...mentioned.map(keywordsWith)) / (keywords.length || 1),
    lacksKeywords: Number(keywords.length === 0),
    missingNameWords: Math.min(MAX_MISSING_NAME_WORDS, name.filter((term) => !prompt.all.has(term)).length),
    isOnlyQuoted: Number(mentioned.length > 0 && !mentioned.some((term) => prompt.inProse.has(term))),
  };
}

/** Ranks the skills by the person's own words, and measures the best few. */
export function candidatesFor(
  { skills, searchIndex }: MatchIndex,
  prompt: string,
  rankText: (text: string) => Ranking = (text) => rank(searchIndex, text),
): Candidate[] {
  const { text, prose } = ownWordsOf(prompt);
  const terms = { all: new Set(termsOf(text)), inProse: new Set(termsOf(prose)) };
  const { fewest, usual, most } = SKILL_COUNTS;
  const crowding = Math.log(Math.min(most, Math.max(fewest, skills.length)) / usual);
  const ranking = rankText(text).all;
  return ranking.slice(0, MAX_CANDIDATES).map((ranked, place) => {
    const { document, score, evidence } = ranked;
    const skill = skills[document] as MatchableSkill;
    const signals = {
      evidence: Math.log(evidence.total + 0.05),
      shareOfBest: score / (ranking[0]?.score ?? score),
      lead: score - (ranking[place + PLACES_FOR_LEAD]?.score ?? 0),
      strongestWord: Math.max(0, ...evidence.words.map(({ strength }) => strength)),
      ...headerSignals(skill, terms),
      promptLength: Math.log1p(terms.all.size),
      manySkills: Math.max(0, crowding),
      fewSkills: Math.max(0, -crowding),
    };
    return { ...ranked, skill, signals };
  });
}
