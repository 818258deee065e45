# One living issue for each package. For one report on all of them, drop the matrix
# and set `path: packages/*/.learnings`.
name: Learnings by package
on:
  schedule: [{cron: "0 9 * * 1"}]
  workflow_dispatch:
permissions: {}
concurrency: learning-aggregator
jobs:
  aggregate:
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
          lineage: git
          report-id: ${{ matrix.package }}
          labels: learnings, ${{ matrix.package }}
          issue-mode: update
