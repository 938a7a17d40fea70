# The package bundles its libraries, so its users can neither audit nor update them. This workflow audits them, and
# .github/dependabot.yml proposes their updates.
name: Libraries

on:
  pull_request:
    paths: [package.json, package-lock.json]
  schedule:
    - cron: 43 4 * * *
  workflow_dispatch:

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      # The bundled libraries are development dependencies, so the audit must include those.
      - run: npm audit --include=dev
