// In these jobs a source's text only ever travels in a file: the report is never expanded by a shell or a template.

export interface CiFacts {
  /** The shell lines that install the command. */
  readonly install: readonly string[];
  /** The shell words that run the command once it is installed. */
  readonly command: string;
  /** The flag is `--check` where the skills are committed, and `--locked` where only the lock is. */
  readonly check: '--check' | '--locked';
  /** The project's folder in the repository. */
  readonly folder: string;
}

const BRANCH = 'skills-update';
const TITLE = 'Update skills';
const STAGE_CHANGES = [
  "git add --all -- . ':(exclude,glob)**/node_modules/**'",
  'if git diff --cached --quiet; then echo "Skills are up to date."; exit "$status"; fi',
];

/** The lines that every GitHub job starts with. The checkout keeps no token, so an install script cannot read one. */
export const GITHUB_RUNNER = `    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22`;

function indented(lines: readonly string[], spaces: number): string {
  return lines.map((line) => ' '.repeat(spaces) + line).join('\n');
}

/** Exit code 1 still leaves an update worth reviewing, such as one with a conflict. The job fails once it is proposed. */
function updateLines(command: string, report: string): string[] {
  return [
    'status=0',
    `${command} update --report "${report}" || status=$?`,
    'if [ "$status" -gt 1 ]; then exit "$status"; fi',
  ];
}

export function githubWorkflow({ install, command, check, folder }: CiFacts): string {
  const setUp = `${GITHUB_RUNNER}
      - name: Install skillsrc
        run: |
${indented(install, 10)}`;
  const propose = [
    ...updateLines(command, '$RUNNER_TEMP/skills-report.md'),
    ...STAGE_CHANGES,
    `git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' commit --quiet --no-verify -m '${TITLE}'`,
    'gh auth setup-git',
    `git push --force --no-verify origin HEAD:refs/heads/${BRANCH}`,
    `number=$(gh pr list --head ${BRANCH} --state open --json number,isCrossRepository --jq 'map(select(.isCrossRepository | not))[0].number // empty')`,
    'if [ -n "$number" ]; then',
    '  gh pr edit "$number" --body-file "$RUNNER_TEMP/skills-report.md"',
    'else',
    `  gh pr create --head ${BRANCH} --title '${TITLE}' --body-file "$RUNNER_TEMP/skills-report.md"`,
    'fi',
    'exit "$status"',
  ];
  return `# Checks the skills on every pull request, and proposes an update each week.
name: Skills

on:
  pull_request:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash
    working-directory: ${JSON.stringify(folder || '.')}

jobs:
  check:
    if: github.event_name == 'pull_request'
    permissions:
      contents: read
${setUp}
      - name: Check the skills
        run: ${command} sync ${check}

  # Needs "Allow GitHub Actions to create and approve pull requests" in the repository's settings.
  update:
    if: github.event_name != 'pull_request'
    concurrency: ${BRANCH}
    permissions:
      contents: write
      pull-requests: write
${setUp}
      - name: Update the skills and open a pull request
        env:
          GH_TOKEN: \${{ github.token }}
        run: |
${indented(propose, 10)}
`;
}

export function gitlabPipeline({ install, command, check, folder }: CiFacts): string {
  const helper = `'!f() { echo username=oauth2; echo "password=$SKILLS_UPDATE_TOKEN"; }; f'`;
  const propose = [
    'report=$(mktemp)',
    ...updateLines(command, '$report'),
    ...STAGE_CHANGES,
    `git -c user.name=skillsrc -c user.email="skillsrc@noreply.$CI_SERVER_HOST" commit --quiet --no-verify -m '${TITLE}'`,
    `git -c credential.helper= -c credential.helper=${helper} push --force --no-verify "$CI_PROJECT_URL.git" HEAD:refs/heads/${BRANCH}`,
    'requests="$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests"',
    `api() { printf 'PRIVATE-TOKEN: %s' "$SKILLS_UPDATE_TOKEN" | curl --silent --show-error --fail --header @- "$@"; }`,
    `iid=$(api "$requests?state=opened&source_branch=${BRANCH}" | node -p 'JSON.parse(fs.readFileSync(0)).find((r) => r.source_project_id === r.target_project_id)?.iid ?? ""')`,
    'if [ -n "$iid" ]; then',
    '  api --request PUT --data-urlencode "description@$report" "$requests/$iid" > /dev/null',
    'else',
    `  api --data source_branch=${BRANCH} --data-urlencode "target_branch=$CI_DEFAULT_BRANCH" --data-urlencode 'title=${TITLE}' --data-urlencode "description@$report" "$requests" > /dev/null`,
    'fi',
    'exit "$status"',
  ];
  return `# Checks the skills on every merge request, and proposes an update on each scheduled pipeline.
.skills:
  image: node:22
  before_script:
    - |
${indented([...(folder ? [`cd '${folder.replaceAll("'", `'\\''`)}'`] : []), ...install], 6)}

skills-check:
  extends: .skills
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - ${command} sync ${check}

# Needs a pipeline schedule, and a masked, protected variable SKILLS_UPDATE_TOKEN: a project access token with the
# Developer role and the api scope.
skills-update:
  extends: .skills
  resource_group: ${BRANCH}
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - |
${indented(propose, 6)}
`;
}
