import { type ErrorCode, SkillsError } from './errors.js';

const KIB = 1024;
const MIB = 1024 * KIB;

/** The size limits on what a source or a project may hold. Each `text` completes "is over the limit of". */
export const LIMITS = {
  frontMatter: { max: 64 * KIB, text: '64 KiB of front matter' },
  skillFile: { max: 2 * MIB, text: '2 MiB for a SKILL.md' },
  file: { max: 50 * MIB, text: '50 MiB for a file' },
  skillFiles: { max: 10_000, text: '10,000 files in a skill' },
  skillBytes: { max: 250 * MIB, text: '250 MiB for a skill' },
  sourceSkills: { max: 20_000, text: '20,000 skills in a source' },
  sourceDepth: { max: 12, text: '12 folders deep' },
  sourceBytes: { max: 1024 * MIB, text: '1 GiB for an unpacked source' },
  sourceFiles: { max: 500_000, text: '500,000 files in a source' },
  settings: { max: 2 * MIB, text: '2 MiB for a settings file' },
} as const;

export type Limit = keyof typeof LIMITS;

export function enforceLimit(limit: Limit, amount: number, subject: string, code: ErrorCode = 'limit_exceeded'): void {
  if (amount <= LIMITS[limit].max) return;
  const hint = 'no setting raises the limit. Reduce what exceeds it, or ask its maintainers to do so.';
  throw new SkillsError(code, `${subject} is over the limit of ${LIMITS[limit].text}`, hint);
}
