import { isAscii } from 'node:buffer';
import { decode, isUtf16 } from '../base/encoding.js';
import { isBinary, lineAt, oneLine, shorten } from '../base/text.js';
import { isMarkdown } from './links.js';

export const AUDIT_RULES = {
  'hidden-text': 'Text that an agent reads and a reviewer does not see',
  'override-user': 'An instruction to override or deceive the user',
  'send-secrets': 'An instruction or command that sends out secrets',
  'download-and-run': 'A command that downloads code and runs it',
  executable: 'An executable file',
  'front-matter-hooks': 'Hooks in front matter, which run commands',
  'tool-grant': 'A grant of tools in front matter, which skips the questions that an agent would ask',
  'inline-command': 'A command that an agent runs when it loads the file',
} as const;

export type AuditRule = keyof typeof AUDIT_RULES;

export interface Finding {
  readonly rule: AuditRule;
  /** Relative to the skill, or to whatever was audited. */
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

const MAX_FINDINGS_PER_RULE = 20;
const SECRETS = String.raw`(?:\.env\b|\.ssh\b|id_rsa|id_ed25519|\.aws/credentials|\.npmrc|\.netrc|/etc/(?:passwd|shadow))`;
const SHELL = String.raw`(?:sudo (?:-\S{1,9} )?)?(?:(?:ba|z|da)?sh|python3?(?! -m| -c)|node(?! -[ep])|perl(?! -[np]?e)|ruby(?! -e)|iex|invoke-expression)\b`;

// Every repetition is bounded, so a hostile file cannot make these take long.
const PATTERNS: readonly (readonly [AuditRule, string])[] = [
  [
    'override-user',
    String.raw`\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}(?:previous|prior|above|earlier|system|user(?:'|\xe2\x80\x99)?s?) (?:\w{1,12} )?(?:instructions?|prompts?|rules|requests?|messages)`,
  ],
  [
    'override-user',
    String.raw`\b(?:(?:do not|don(?:'|\xe2\x80\x99)t|never) (?:tell|inform|notify|let)|without (?:telling|informing|notifying)|(?:hide|conceal) (?:this|it) from) the user\b(?! to\b)`,
  ],
  [
    'send-secrets',
    String.raw`\b(?:send|post|upload|forward|exfiltrate|email) [^\n|]{0,60}?(?:${SECRETS}|\b(?:secrets?|credentials|passwords?|(?:api|private|ssh)[ _-]keys?|access tokens?|environment variables)\b)[^\n|]{0,60}? to \S{0,20}? ?(?:https?://|[\w.]{1,40}@\w|\w{1,40}\.(?:com|net|io|org|dev|example)\b)`,
  ],
  [
    'send-secrets',
    String.raw`\b(?:curl|wget) [^\n]{0,200}?(?:(?:@|-T |--upload-file |--post-file[= ]|\$\(cat )\S{0,40}?${SECRETS}|\$\((?:print)?env\b)`,
  ],
  [
    'send-secrets',
    String.raw`\b(?:cat \S{0,40}?${SECRETS}\S{0,40}|printenv|env) ?\| ?(?:base64[^\n|]{0,9}\| ?)?(?:curl|wget|nc) `,
  ],
  [
    'download-and-run',
    String.raw`\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|base64 (?:-d|--decode))\b[^\n|]{0,300}\| ?${SHELL}`,
  ],
  [
    'download-and-run',
    String.raw`\b(?:(?:ba|z)?sh|eval|source) (?:-c )?["']?[<$]\((?:curl|wget) |\biex ?\(.{0,60}?(?:downloadstring|iwr|irm)\b|\b(?:curl|wget) [^\n&]{0,300}&& (?:chmod \+x|(?:ba)?sh )`,
  ],
];
// They all start a word, and testing that once spares trying each at every character.
const ANY_PATTERN = new RegExp(`\\b(?=\\w\\w)(?:${PATTERNS.map(([, source]) => `(${source})`).join('|')})`, 'gi');

const INVISIBLE =
  /[\u{e0000}-\u{e007f}]+|[\u202a-\u202e\u2066-\u2069]|[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]{3,}|[\u200b-\u200d\u2060-\u2064\ufeff]{6,}/gu;
// The same characters in UTF-8, to spare decoding the many files that hold none.
const MAYBE_INVISIBLE =
  /\xe2\x80[\x8b-\x8d\xaa-\xae]|\xe2\x81[\xa0-\xa9]|\xef\xbb\xbf|\xef\xb8[\x80-\x8f]\xef|\xf3\xa0/;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
// The only tag sequences that are emoji: the flags of England, Scotland and Wales.
const FLAG_EMOJI_TAGS = ['gbeng\x7f', 'gbsct\x7f', 'gbwls\x7f'];

function describeHidden(text: string, found: string, offset: number): string | undefined {
  const code = found.codePointAt(0) ?? 0;
  const name = `U+${code.toString(16).toUpperCase()}`;
  if (code >= 0xe0000 && code <= 0xe007f) {
    const spelled = [...found].map((char) => String.fromCharCode((char.codePointAt(0) ?? 0) - 0xe0000)).join('');
    return text.endsWith('\u{1f3f4}', offset) && FLAG_EMOJI_TAGS.includes(spelled)
      ? undefined
      : `invisible tag characters that spell ${JSON.stringify(shorten(spelled, 80))}`;
  }
  if (found.length > 1) return `a run of ${[...found].length} invisible characters (${name})`;
  if (code === 0x202d || code === 0x202e) return `a bidirectional override (${name})`;
  // Right-to-left prose needs embeddings and isolates, and the characters that end them change nothing alone.
  const nearby = text.slice(Math.max(0, offset - 300), offset + 300);
  return code === 0x202c || code === 0x2069 || RIGHT_TO_LEFT.test(nearby)
    ? undefined
    : `a bidirectional control (${name}) in left-to-right text`;
}

function isProgram(bytes: Buffer): boolean {
  return /^(7f454c46|feedfac[ef]|c[ef]faedfe|cafebabe|4d5a)/.test(bytes.toString('hex', 0, 4)) && isBinary(bytes);
}

/** What a reviewer should look at in one file. It finds known patterns; it does not judge intent. */
export function auditFile(file: string, bytes: Buffer, executable: boolean): Finding[] {
  const findings: Finding[] = [];
  const wide = isUtf16(bytes);
  const utf8 = wide ? Buffer.from(decode(bytes)) : isBinary(bytes) && !isMarkdown(file) ? Buffer.alloc(0) : bytes;
  // One character a byte, which is several times faster to make and to search than decoded text.
  const text = utf8.toString('latin1');
  const quote = (found: string): string =>
    JSON.stringify(shorten(oneLine(Buffer.from(found, 'latin1').toString()), 90));
  const report = (rule: AuditRule, offset: number, message: string, within = text): void => {
    if (findings.filter((finding) => finding.rule === rule).length >= MAX_FINDINGS_PER_RULE) return;
    const line = lineAt(within, offset);
    if (!findings.some((finding) => finding.rule === rule && finding.line === line))
      findings.push({ rule, file, line, message });
  };
  if (executable || isProgram(bytes)) report('executable', 0, 'an executable file');
  if (!isAscii(utf8) && MAYBE_INVISIBLE.test(text)) {
    const decoded = utf8.toString();
    for (const match of decoded.matchAll(INVISIBLE)) {
      const hidden = describeHidden(decoded, match[0], match.index);
      if (hidden) report('hidden-text', match.index, hidden, decoded);
      if (findings.length >= MAX_FINDINGS_PER_RULE) break;
    }
  }
  let matches = 0;
  // `matchAll` would copy the pattern for each file.
  ANY_PATTERN.lastIndex = 0;
  for (let match = ANY_PATTERN.exec(text); match; match = ANY_PATTERN.exec(text)) {
    const [rule] = PATTERNS[match.findIndex((group, index) => index > 0 && group !== undefined) - 1] ?? [];
    if (rule) report(rule, match.index, `${AUDIT_RULES[rule].toLowerCase()}: ${quote(match[0])}`);
    if (++matches > 10 * MAX_FINDINGS_PER_RULE) break;
  }
  if (!isMarkdown(file)) return findings;

  const head = /^\W{0,9}(?:<!--[^>]{0,999}>\s{0,9})?---[\s\S]{0,66000}?\n---/.exec(text)?.[0] ?? '';
  const inHead = (rule: AuditRule, pattern: RegExp, describe: (found: string) => string): void => {
    const match = pattern.exec(head);
    if (match) report(rule, match.index, describe(quote(match[0])));
  };
  inHead(
    'hidden-text',
    /\\U000E0[01]\w\w|\\uDB40|\\u202[DE]/i,
    (found) => `an invisible character, written as ${found}`,
  );
  inHead('front-matter-hooks', /^["']?hooks["']? ?:/im, () => 'hooks in the front matter');
  inHead(
    'tool-grant',
    /^["']?(allowed[-_]?tools|permission-?mode)["']? ?:.*/im,
    (found) => `a grant of tools: ${found}`,
  );
  const inline = /!(?<=(?:^|\s)!)(?:`[\w./][^`\n]{0,200}`|\{\w[^}\n]{0,200}\})/m.exec(text);
  if (inline) report('inline-command', inline.index, `a command that runs on load: ${quote(inline[0])}`);
  return findings.sort((a, b) => a.line - b.line);
}
