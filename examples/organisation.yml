# Scans each repository in a job of its own, then merges the states into one report and one issue.
# The issue quotes every log, so run this where only people who may read them all can see it.
name: Learnings across the organisation
on:
  schedule: [{cron: "37 9 * * 1"}]
  workflow_dispatch:
permissions: {}
concurrency: learnings-organisation
jobs:
  scan:
    strategy:
      matrix:
        repository: [org/api, org/web]
    runs-on: ubuntu-latest
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ matrix.repository }}
          # For private repositories: a token that may read their contents.
          token: ${{ secrets.LEARNINGS_READ_TOKEN || github.token }}
          fetch-depth: 0
          persist-credentials: false
      - uses: org/learning-aggregator@v1
        with:
          report-id: ${{ matrix.repository }}
          state-artifact: learning-state
          artifact-name: none
          post: false

  merge:
    needs: scan
    runs-on: ubuntu-latest
    permissions: {issues: write}
    steps:
      - uses: actions/download-artifact@v8
        with: {pattern: learning-state-*, path: states}
      - uses: org/learning-aggregator@v1
        with:
          from-state: states
          report-id: organisation
