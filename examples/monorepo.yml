# One living issue, and one pull request, for each package. For one report on all of them, start from weekly.yml
# and set `path: packages/*/.learnings`.
name: Learnings by package
on:
  schedule: [{cron: "22 9 * * 1"}]
  workflow_dispatch:
  issue_comment: {types: [created]}
  issues: {types: [edited]}
permissions: {}
jobs:
  aggregate:
    if: github.event.issue == null
    concurrency: learnings-package-${{ matrix.package }}
    strategy:
      fail-fast: false
      matrix:
        package: [api, web]
    runs-on: ubuntu-latest
    permissions: {contents: read, issues: write}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: org/learning-aggregator@v1
        with:
          path: packages/${{ matrix.package }}/.learnings
          report-id: ${{ matrix.package }}
          labels: learnings, ${{ matrix.package }}
          issue-mode: update

  promote: # the job whose report-id is the issue's does the work, and the others stop at once
    if: >-
      contains(github.event.changes.body.from, '<!-- learning-aggregator ')
      || startsWith(github.event.comment.body, '/aggregate-learnings ')
    strategy:
      fail-fast: false
      matrix:
        package: [api, web]
    runs-on: ubuntu-latest
    permissions: {contents: write, issues: write, pull-requests: write}
    steps:
      - uses: actions/checkout@v7
        with: {ref: "${{ github.event.repository.default_branch }}", fetch-depth: 0, persist-credentials: false}
      - uses: org/learning-aggregator/promote@v1
        with:
          path: packages/${{ matrix.package }}/.learnings
          report-id: ${{ matrix.package }}
