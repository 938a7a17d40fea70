import { stringify } from 'yaml';
import { shellQuote } from '../../base/text.js';
import type { Installer } from './ci-install.js';

// In these jobs a source's text only ever travels in a file: the report is never expanded by a shell or a template.
// Their YAML has no quoted values, since formatters disagree about quotes.

export interface CiFacts extends Pick<Installer, 'install' | 'command'> {
  /** The flag is `--check` where the skills are committed, and `--locked` where only the lock is. */
  readonly check: '--check' | '--locked';
  readonly isStrict: boolean;
  /** The name of the file, and the start of the jobs' and the branch's names. */
  readonly name: string;
  /** The project's folder in the repository. */
  readonly folder: string;
}

const NODE_VERSION = 24;
const TITLE = 'Update skills';
const STAGE_CHANGES = [
  "git add --all -- . ':(exclude,glob)**/node_modules/**'",
  'if git diff --cached --quiet; then echo "Skills are up to date."; exit "$status"; fi',
];

/** The lines that every GitHub job starts with. The checkout keeps no token, so an install script cannot read one. */
export const GITHUB_RUNNER = `    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${NODE_VERSION}
          package-manager-cache: false`;

/** A token of the user's outranks the job's own, which reads only this repository and public ones. */
const GITHUB_TOKENS = `        env:
          SKILLS_TOKEN: \${{ secrets.SKILLS_TOKEN }}
          SKILLS_TOKEN_HOST: \${{ vars.SKILLS_TOKEN_HOST || github.server_url }}
          GITHUB_TOKEN: \${{ env.GITHUB_TOKEN || github.token }}`;

function yamlValue(text: string): string {
  return stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();
}

function indented(lines: readonly string[], spaces: number): string {
  return lines.map((line) => ' '.repeat(spaces) + line).join('\n');
}

function checkLines({ command, check, isStrict }: CiFacts): string[] {
  return isStrict
    ? [`${command} sync ${check} --strict`]
    : ['# Add --strict to fail on an edited skill too.', `${command} sync ${check}`];
}

/** Exit code 1 still leaves an update worth reviewing, such as one with a conflict. The job fails once it is proposed. */
function updateLines({ command, check }: CiFacts, report: string): string[] {
  const addIgnoredFiles = [
    '# An ignore rule must not keep a new file of a skill out of the commit.',
    `{ ${command} sync --dry-run --json || true; } \\`,
    `  | node -p 'JSON.parse(fs.readFileSync(0)).notices.flatMap((notice) => notice.paths ?? []).join("\\n")' \\`,
    "  | sed '/^$/d' | git update-index --add --stdin",
  ];
  return [
    'status=0',
    `${command} update --report "${report}" || status=$?`,
    'if [ "$status" -gt 1 ]; then exit "$status"; fi',
    ...(check === '--check' ? addIgnoredFiles : []),
  ];
}

/** The folder of the project that a file of jobs is for. */
export function folderOfJobs(jobs: string): string {
  const written = /^ +working-directory: (.*)$|^ +cd ('.*')$/m.exec(jobs);
  const folder = (written?.[1] ?? written?.[2] ?? '.').replace(/^["']|["']$/g, '');
  return folder === '.' ? '' : folder;
}

export function githubWorkflow(facts: CiFacts): string {
  const { install, folder, name } = facts;
  const setUp = `${GITHUB_RUNNER}
      - name: Install skillsrc
        run: |
${indented(install, 10)}`;
  const update = [
    ...updateLines(facts, '$RUNNER_TEMP/skills-report.md'),
    'echo "$status" > "$RUNNER_TEMP/skills-status"',
  ];
  const propose = [
    'status=$(cat "$RUNNER_TEMP/skills-status")',
    ...STAGE_CHANGES,
    `git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' commit --quiet --no-verify -m '${TITLE}'`,
    'gh auth setup-git',
    `git push --force --no-verify origin HEAD:refs/heads/${name}-update`,
    `number=$(gh pr list --head ${name}-update --state open --json number,isCrossRepository --jq 'map(select(.isCrossRepository | not))[0].number // empty')`,
    'if [ -n "$number" ]; then',
    '  gh pr edit "$number" --body-file "$RUNNER_TEMP/skills-report.md"',
    'else',
    `  gh pr create --head ${name}-update --title '${TITLE}' --body-file "$RUNNER_TEMP/skills-report.md"`,
    'fi',
    'exit "$status"',
  ];
  return `# Checks the skills on every pull request, and proposes an update each week.
# For a private source, add a secret SKILLS_TOKEN that can read it. If the source is on another host, also add a
# variable SKILLS_TOKEN_HOST.
name: ${name.replace('s', 'S')}

on:
  pull_request:
  schedule:
    - cron: 17 5 * * 1
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash
    working-directory: ${yamlValue(folder || '.')}

jobs:
  check:
    if: github.event_name == 'pull_request'
    permissions:
      contents: read
${setUp}
      - name: Check the skills
${GITHUB_TOKENS}
        run: |
${indented(checkLines(facts), 10)}

  # Needs "Allow GitHub Actions to create and approve pull requests" in the repository's settings.
  update:
    if: github.event_name != 'pull_request'
    concurrency: ${name}-update
    permissions:
      contents: write
      pull-requests: write
${setUp}
      - name: Update the skills
${GITHUB_TOKENS}
        run: |
${indented(update, 10)}
      - name: Open a pull request
        env:
          GH_TOKEN: \${{ github.token }}
        run: |
${indented(propose, 10)}
`;
}

export function gitlabJobs(facts: CiFacts, stage: string): string {
  const { install, folder, name } = facts;
  const helper = `'!f() { echo username=oauth2; echo "password=$SKILLS_UPDATE_TOKEN"; }; f'`;
  const propose = [
    'report=$(mktemp)',
    ...updateLines(facts, '$report'),
    ...STAGE_CHANGES,
    `git -c user.name=skillsrc -c user.email="skillsrc@noreply.$CI_SERVER_HOST" commit --quiet --no-verify -m '${TITLE}'`,
    `git -c credential.helper= -c credential.helper=${helper} push --force --no-verify "$CI_PROJECT_URL.git" HEAD:refs/heads/${name}-update`,
    'requests="$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests"',
    `api() { printf 'PRIVATE-TOKEN: %s' "$SKILLS_UPDATE_TOKEN" | curl --silent --show-error --fail --header @- "$@"; }`,
    `iid=$(api "$requests?state=opened&source_branch=${name}-update" | node -p 'JSON.parse(fs.readFileSync(0)).find((r) => r.source_project_id === r.target_project_id)?.iid ?? ""')`,
    'if [ -n "$iid" ]; then',
    '  api --request PUT --data-urlencode "description@$report" "$requests/$iid" > /dev/null',
    'else',
    `  api --data source_branch=${name}-update --data-urlencode "target_branch=$CI_DEFAULT_BRANCH" --data-urlencode 'title=${TITLE}' --data-urlencode "description@$report" "$requests" > /dev/null`,
    'fi',
    'exit "$status"',
  ];
  return `# Checks the skills in each of the project's pipelines, and proposes an update in each scheduled one.
# For a private source, let this project's job token read it, or add a masked variable GITLAB_TOKEN.
.${name}:
  image: node:${NODE_VERSION}
  stage: ${yamlValue(stage)}
  needs: []
  inherit:
    default:
      - tags
  variables:
    # Under a global NODE_ENV=production, package managers would leave out development dependencies.
    NODE_ENV: development
  before_script:
    - |
${indented([...(folder ? [`cd ${shellQuote(folder)}`] : []), ...install], 6)}

# This job has no rules on purpose. A rule for merge requests would start a pipeline that holds only this job, and
# GitLab would then allow a merge whatever your tests say.
${name}-check:
  extends: .${name}
  script:
    - |
${indented(checkLines(facts), 6)}

# Needs a pipeline schedule, and a masked, protected variable SKILLS_UPDATE_TOKEN: a project access token with the
# Developer role and the api scope. Give a schedule the variable SKILLS_UPDATE=false to leave this job out of it.
${name}-update:
  extends: .${name}
  resource_group: ${name}-update
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $SKILLS_UPDATE != "false"
  script:
    - |
${indented(propose, 6)}
`;
}
