import { Document, isMap } from 'yaml';
import { isRecord, valueAt } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { LIMITS } from '../../base/limits.js';
import { lineEndOf, toLf } from '../../base/text.js';
import { parseYaml } from '../../base/yaml.js';
import { repairYaml } from '../front-matter/lenient-yaml.js';
import { readSwitch } from './keys.js';

// A manual-only skill is one that only the user may start. An author says so in one of two forms: with a key in the
// front matter, or with a policy in a file that only Codex reads.

export const MANUAL_ONLY_KEY = 'disable-model-invocation';
/** The path of Codex's file inside a skill's folder. */
export const POLICY_FILE = 'agents/openai.yaml';

/** `hide-from-slash-command-tool` is an older key of Claude Code's with the same meaning. */
const MANUAL_ONLY_SPELLINGS = /^(disable[-_ ]?model[-_ ]?invocation|hide-from-slash-command-tool)$/i;
const POLICY_KEY = 'allow_implicit_invocation';
const POLICY = `policy:\n  ${POLICY_KEY}: false\n`;

export const NEW_POLICY_FILE = Buffer.from(POLICY);

export function isManualOnlyKey(key: string): boolean {
  return MANUAL_ONLY_SPELLINGS.test(key);
}

export function hasManualOnlyKey(frontMatter: Readonly<Record<string, unknown>>): boolean {
  // `infer` is Copilot's former key for the same, with the opposite value.
  if ('infer' in frontMatter && readSwitch(frontMatter.infer) === false) return true;
  return Object.keys(frontMatter).some((key) => isManualOnlyKey(key) && readSwitch(frontMatter[key]));
}

/** Whether the bytes of a policy file keep the model from starting the skill. */
export function hasManualOnlyPolicy(bytes: Buffer | undefined): boolean {
  if (!bytes || bytes.length > LIMITS.settings.max) return false;
  const text = decode(bytes);
  // Most such files only describe the skill's look, and need not be parsed.
  if (!text.includes(POLICY_KEY)) return false;
  const parsed = parseYaml(text);
  // A mistake elsewhere in the file does not change what its author meant.
  const value = parsed.ok
    ? valueAt(parsed.value, 'policy', POLICY_KEY)
    : new RegExp(`^[ \\t]+${POLICY_KEY}: *["']?(\\w+)`, 'm').exec(text)?.[1];
  return readSwitch(value) === false;
}

interface PolicyFile {
  readonly value: Readonly<Record<string, unknown>>;
  readonly document: Document;
  readonly wasRepaired: boolean;
}

/** Parses a policy file, and forgives the same mistakes as in front matter. */
function parsePolicyFile(bytes: Buffer): PolicyFile | undefined {
  if (bytes.length > LIMITS.settings.max) return undefined;
  const text = toLf(decode(bytes));
  const asWritten = parseYaml(text);
  const wasRepaired = !asWritten.ok && !asWritten.unsafe && bytes.length <= LIMITS.frontMatter.max;
  const parsed = wasRepaired ? parseYaml(repairYaml(text)) : asWritten;
  return parsed.ok && isRecord(parsed.value)
    ? { value: parsed.value, document: parsed.document, wasRepaired }
    : undefined;
}

/** Whether a policy file has settings that no repair can save, so that they are kept only as comments. */
export function isBeyondRepair(bytes: Buffer): boolean {
  return !parsePolicyFile(bytes) && /^[ \t]*(?!---)[^#\s]/m.test(decode(bytes));
}

/** Sets the policy in a policy file, and keeps its other keys and its comments. A sound file that has it keeps its bytes. */
export function withManualOnlyPolicy(bytes: Buffer): Buffer {
  const text = decode(bytes);
  const withLineEnds = (yaml: string): Buffer => Buffer.from(yaml.replaceAll('\n', lineEndOf(text)));
  const parsed = parsePolicyFile(bytes);
  if (!parsed) {
    // Codex ignores a file that it cannot read, so the old text can stay only as a comment.
    const lines = text.split(/\r\n?|\n/).filter((line) => line.trim() !== '');
    return withLineEnds(lines.map((line) => (line.startsWith('#') ? `${line}\n` : `# ${line}\n`)).join('') + POLICY);
  }
  const { policy } = parsed.value;
  if (valueAt(policy, POLICY_KEY) === false && !parsed.wasRepaired) return bytes;
  // An anchor cannot be replaced without breaking its aliases, so such a file is written from its values.
  const document =
    policy === undefined || isMap(parsed.document.get('policy')) || !/[&*]/.test(text)
      ? parsed.document
      : new Document(parsed.value, { aliasDuplicateObjects: false });
  if (!isMap(document.get('policy'))) document.set('policy', document.createNode({}));
  document.setIn(['policy', POLICY_KEY], false);
  return withLineEnds(document.toString({ lineWidth: 0, flowCollectionPadding: false }));
}
