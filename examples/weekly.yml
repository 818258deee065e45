name: Learnings
on:
  schedule: [{cron: "0 9 * * 1"}]
  workflow_dispatch:
  issue_comment: {types: [created]}
permissions: {contents: read, issues: write, pull-requests: write}
jobs:
  aggregate:
    if: github.event_name != 'issue_comment' || startsWith(github.event.comment.body, '/aggregate-learnings')
    concurrency: learning-aggregator
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: org/learning-aggregator@v1
        with: {lineage: git}
