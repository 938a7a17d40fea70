import { FOLDERS } from '../../base/disk.js';
import { nameOf, parentOf } from '../../base/paths.js';
import { REFUSED_LINK } from '../../installed/copies.js';
import { readSkillInfo, type ScanContext, type SkillCopy, skillsFoldersOf } from '../../installed/scan.js';
import { describeFlaw, type Flaw } from '../../model/front-matter/flaws.js';
import { isValidName, toValidName } from '../../model/names.js';
import { flawsOf, SKILL_FILE } from '../../model/skill.js';
import type { Diagnosis, DiagnosisCode, FlawCode } from './diagnosis.js';

interface FlawAdvice {
  readonly code: FlawCode;
  /** Which agents skip a skill with the flaw, worded so that "it" can follow. */
  readonly effect: string;
  readonly fix: string;
}

const ENCODING_ADVICE: FlawAdvice = {
  code: 'encoding',
  effect: 'Codex and Gemini skip',
  fix: 'save it as UTF-8 without a byte order mark',
};
const FRONT_MATTER_ADVICE: FlawAdvice = {
  code: 'front_matter',
  effect: 'agents may skip',
  fix: 'start the file with ---, name, description and ---',
};
const TEXT_ADVICE: FlawAdvice = { code: 'front_matter', effect: 'Copilot skips', fix: 'put quotes around the value' };
const FLAG_ADVICE: FlawAdvice = { ...TEXT_ADVICE, fix: 'write true or false, without quotes' };
const FLAW_ADVICE: Record<Flaw, FlawAdvice> = {
  'byte-order-mark': ENCODING_ADVICE,
  'utf-16le': ENCODING_ADVICE,
  'utf-16be': ENCODING_ADVICE,
  'windows-1252': ENCODING_ADVICE,
  'invalid-yaml': {
    code: 'invalid_yaml',
    effect: 'Copilot and Cline skip',
    fix: 'put quotes around values that hold ": " or start with a symbol',
  },
  'long-description': { code: 'long_description', effect: 'Copilot and Roo skip', fix: 'shorten the description' },
  'name-mismatch': { code: 'name_mismatch', effect: 'Roo skips', fix: "set `name` to the folder's name" },
  'name-type': { ...TEXT_ADVICE, code: 'name_mismatch', effect: 'agents may skip' },
  'description-type': { ...TEXT_ADVICE, effect: 'agents may skip' },
  'argument-hint-type': TEXT_ADVICE,
  'short-description-type': { ...TEXT_ADVICE, effect: 'Codex skips' },
  'allowed-tools-type': { ...TEXT_ADVICE, fix: 'list each tool in quotes, or remove the key' },
  'disable-model-invocation-type': FLAG_ADVICE,
  'user-invocable-type': FLAG_ADVICE,
  'metadata-type': { ...TEXT_ADVICE, effect: 'Codex skips', fix: 'write it as keys with values' },
  'no-front-matter': FRONT_MATTER_ADVICE,
  'text-before-front-matter': FRONT_MATTER_ADVICE,
  'irregular-fence': FRONT_MATTER_ADVICE,
  'no-description': FRONT_MATTER_ADVICE,
};

export function checkCopy(copy: SkillCopy, name: string, context: ScanContext): Diagnosis[] {
  const { skillsFolder, folder } = copy;
  const skill = nameOf(folder);
  const path = `${folder}/${SKILL_FILE}`;
  const info = readSkillInfo(copy, context, new Map());
  const found: Diagnosis[] = [];
  const report = (code: DiagnosisCode, message: string, fix: string): void => {
    found.push({ code, skill: name, path, message, fix });
  };
  if (parentOf(folder) !== skillsFolder) {
    const message = 'it is nested, so Claude Code, Gemini and Cline do not see it';
    report('nested', message, `move its folder to ${skillsFolder}/${name}`);
  }
  if (context.disk.file(path) === 'link') {
    const message = copy.isRefusedLink ? REFUSED_LINK : 'it is a symlink, which Codex skips';
    report('symlink', message, 'replace the link with a copy');
  }
  if (!isValidName(skill)) {
    report('invalid_name', "its folder's name is not a valid skill name", `rename the folder to ${toValidName(skill)}`);
  }
  if (typeof info === 'string') {
    if (!copy.isRefusedLink) report('unreadable', info, 'correct the front matter between two --- lines');
  } else if (info.innerDashes) {
    const message = 'its description holds "---", so Claude Code does not read the description';
    report('inner_dashes', message, 'write the dashes another way');
  }
  for (const flaw of typeof info === 'string' ? [] : flawsOf(info, skill)) {
    const { code, effect, fix } = FLAW_ADVICE[flaw];
    report(code, `it has ${describeFlaw(flaw)}, so ${effect} it`, `${fix}, or run \`skills validate --fix ${folder}\``);
  }
  return found;
}

/** Finds files such as `skill.md`, which the scan passes over just as agents do. */
export function checkFileNames(context: ScanContext, isReadable: (folder: string) => boolean): Diagnosis[] {
  const { disk } = context;
  const message = `agents look for ${SKILL_FILE}, with exactly this spelling`;
  const folders = skillsFoldersOf(context)
    .filter(isReadable)
    .flatMap((root) => disk.list(root, FOLDERS).map(({ name }) => `${root}/${name}`));
  return folders.filter(isReadable).flatMap((folder): Diagnosis[] => {
    const names = disk.list(folder, { kinds: ['file'], name: /^skills?\.md$/i }).map(({ name }) => name);
    if (names.length === 0 || names.includes(SKILL_FILE)) return [];
    return [
      { code: 'file_name', skill: nameOf(folder), path: `${folder}/${names[0]}`, message, fix: 'rename the file' },
    ];
  });
}
