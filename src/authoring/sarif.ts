import { VERSION } from '../base/package.js';
import { AUDIT_RULES } from '../model/audit.js';
import type { Problem } from './problem.js';

/** Writes the audit's findings as SARIF 2.1.0, which code scanning services read. */
export function toSarif(findings: readonly Problem[]): object {
  const rules = Object.entries(AUDIT_RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const results = findings.map(({ rule, level, message, file, line }) => ({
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
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'skillsrc', version: VERSION, rules } }, results }],
  };
}
