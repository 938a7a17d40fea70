import { VERSION } from '../base/package.js';
import { AUDIT_RULES, type AuditRule } from '../model/audit.js';
import { fromTopFolder } from '../project/work-tree.js';
import type { Problem } from './problem.js';

/** For each rule, why its findings matter and what to do about one. GitHub requires both texts. */
const EXPLANATIONS: Readonly<Record<AuditRule, readonly [why: string, help: string]>> = {
  'hidden-text': [
    'The file holds characters or markup that editors and review pages do not show. An agent still reads them, so they can carry instructions that nobody has reviewed.',
    'Look at the line in an editor that shows invisible characters, and remove the text. If it is harmless, name the skill under `allow_hidden` in .skillsrc.',
  ],
  'override-user': [
    'The text tells an agent to ignore its earlier instructions, or to keep something from the user.',
    'Read the passage. Unless it only describes such an attack, remove it or do not install the skill.',
  ],
  'send-secrets': [
    'The text tells an agent to send credentials, keys or the environment somewhere, or holds a command that does so.',
    'Check what is sent and where to. If an agent has followed the skill already, replace the secrets that it could read.',
  ],
  'download-and-run': [
    'The command runs code straight from the network. The lock does not cover that code, so it can change after the skill was reviewed.',
    'Prefer a pinned version from a package manager, or check the download against a known hash before it runs.',
  ],
  executable: [
    "The skill brings a script or a compiled program, which an agent may run with the user's rights.",
    'Review the file as you would any dependency, and again whenever an update changes it.',
  ],
  'front-matter-hooks': [
    "The front matter declares hooks. An agent that supports them runs their commands by itself, with the user's rights.",
    'Review each command, and remove the hooks that the skill does not need.',
  ],
  'tool-grant': [
    'The front matter allows tools in advance. While the skill is in use, an agent uses those tools without asking the user.',
    'Narrow the grant to the commands that the skill needs, or remove it.',
  ],
  'inline-command': [
    'The text holds a command that some agents run as they load the file, before the model or the user has seen it.',
    'Check that the command only reads, or turn it into an ordinary instruction.',
  ],
};

/** Writes the audit's findings as SARIF 2.1.0. `folder` is where their paths start from, if they are on this machine. */
export function toSarif(findings: readonly Problem[], folder: string | undefined): object {
  const rules = (Object.keys(AUDIT_RULES) as AuditRule[]).map((id) => ({
    id,
    shortDescription: { text: AUDIT_RULES[id] },
    fullDescription: { text: EXPLANATIONS[id][0] },
    help: { text: EXPLANATIONS[id][1] },
  }));
  const results = (folder === undefined ? findings : fromTopFolder(findings, folder)).map(
    ({ rule, level, message, file, line }) => ({
      ruleId: rule,
      level,
      message: { text: message },
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: file.split('/').map(encodeURIComponent).join('/') },
            region: { startLine: line },
          },
        },
      ],
    }),
  );
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'skillsrc', version: VERSION, rules } }, results }],
  };
}
