import { lineEndOf, shorten } from '../base/text.js';
import { parseYaml, yamlString } from '../base/yaml.js';
import { splitEntries } from './lenient-yaml.js';
import { flawsOf, fullDescriptionOf, LONGEST_DESCRIPTION, parseSkill } from './skill.js';
import { splitDescription } from './triggers.js';

/** Replaces one top-level entry, whatever the case of its key, or adds it. */
function setEntry(yaml: string, key: string, value: string): string {
  const entries = splitEntries(yaml);
  const isTarget = (entry: { key: string | undefined }): boolean => entry.key?.toLowerCase() === key;
  const line = `${key}: ${yamlString(value)}\n`;
  const target = entries.find(isTarget);
  if (!target) return key === 'name' ? line + yaml : yaml + line;
  const comments = (text: string): string => text.match(/^#.*\n/gm)?.join('') ?? '';
  return entries
    .map((entry) => (isTarget(entry) ? (entry === target ? line : '') + comments(entry.text) : entry.text))
    .join('');
}

function fitDescription(description: string): string {
  if (description.length <= LONGEST_DESCRIPTION) return description;
  const { prose, suffix } = splitDescription(description);
  if (!suffix || suffix.length > LONGEST_DESCRIPTION / 2) return shorten(description, LONGEST_DESCRIPTION, '');
  return `${shorten(prose, LONGEST_DESCRIPTION - suffix.length - 1, '')} ${suffix}`;
}

/** The smallest change after which every agent loads the skill under this name. A sound file comes back as it is. */
export function repairSkill(bytes: Buffer, name: string): Buffer {
  const { info, frontMatter, text, body } = parseSkill(bytes);
  if (flawsOf(info, name).length === 0) return bytes;
  const { data, lead, bodyStart } = frontMatter;
  const description = fitDescription(fullDescriptionOf(data, body));
  const described =
    typeof data.description === 'string' && data.description.trim() && data.description.length <= LONGEST_DESCRIPTION;

  let yaml = frontMatter.yaml;
  if (data.name !== name) yaml = setEntry(yaml, 'name', name);
  if (!described) yaml = setEntry(yaml, 'description', description);
  if (!parseYaml(yaml).ok) {
    // Flow style, indented keys and anchors cannot be edited line by line.
    const entries = Object.entries({ ...data, name, description });
    yaml = entries.map(([key, value]) => `${yamlString(key)}: ${JSON.stringify(value)}\n`).join('');
  }
  const head = `---\n${yaml}---\n${bodyStart === 0 ? '\n' : ''}`;
  const lineEnd = lineEndOf(text);
  return Buffer.from(head.replaceAll('\n', lineEnd) + (lead && lead + lineEnd) + body);
}
