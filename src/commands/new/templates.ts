import { yamlString } from '../../base/yaml.js';
import type { Installer } from '../init/ci-install.js';
import { GITHUB_RUNNER } from '../init/ci-templates.js';

function jsonFile(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Only a project's own skill needs `category`. In a registry, the skill's parent folder gives it. */
export function skillTemplate(name: string, description: string | undefined, category?: string): string {
  const topic = name.replaceAll('-', ' ');
  return `---
name: ${name}
description: ${yamlString(description ?? `Our rules for ${topic}. Use when a task is about ${topic}.`)}
metadata:
${category ? `  category: ${yamlString(category)}\n` : ''}  triggers:
    files: []
    keywords: [${yamlString(topic)}]
---
# ${topic.replace(/^./, (letter) => letter.toUpperCase())}

## Priority: P1

<!-- Say what you would tell a capable newcomer: the decisions, the traps, and one short wrong-and-right example.
     Stay under 100 lines, and put longer material in references/. -->
`;
}

export function evalsTemplate(name: string): string {
  return jsonFile({
    skill: name,
    should_trigger: [`Help me with ${name.replaceAll('-', ' ')}`],
    should_not_trigger: [],
  });
}

export function categoryTemplate(category: string): Record<string, string> {
  return { version: '1.0.0', tag_prefix: `${category}-v` };
}

function registryWorkflow({ install, command }: Installer): string {
  const commands = [...install, `${command} validate --strict --format github`, `${command} eval`];
  const steps = commands.map((line) => `      - run: |\n          ${line}\n`).join('');
  return `name: Registry

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  validate:
${GITHUB_RUNNER}
${steps}`;
}

/** The files of a new registry. Without a way to install this tool, it gets no CI. */
export function registryTemplate(name: string, installer: Installer | undefined): Record<string, string> {
  return {
    'skills/metadata.json': jsonFile({
      foundational_composite_rules: {},
      dependency_rules: {},
      categories: { common: categoryTemplate('common') },
    }),
    'skills/common/team-conventions/SKILL.md': skillTemplate('team-conventions', undefined),
    'skills/common/team-conventions/evals/evals.json': evalsTemplate('team-conventions'),
    '.gitattributes': '* text=auto eol=lf\n',
    'README.md': `# ${name}

Skills for coding agents. A project takes them with \`skillsrc init --registry <this repository>\`.

| To | Run |
| --- | --- |
| Add a skill | \`skillsrc new <category>/<name>\` |
| Check everything, and refresh what is generated | \`skillsrc validate --strict --fix\` |
| See whether requests find their skills | \`skillsrc eval\` |
| Release a category | Raise its \`version\` in \`skills/metadata.json\`, commit, and tag \`<tag_prefix><version>\` |
`,
    ...(installer && { '.github/workflows/registry.yml': registryWorkflow(installer) }),
  };
}
