name: Learnings
on:
  schedule:
    - cron: "7 9 * * 1"
  workflow_dispatch:
  issue_comment:
    types: [created]
  issues:
    types: [edited]
  pull_request:
  merge_group:
permissions: {}
jobs:
  aggregate: # posts the report
    if: >-
      github.event_name == 'schedule'
      || github.event_name == 'workflow_dispatch'
      || startsWith(github.event.comment.body, '/aggregate-learnings')
    concurrency: learnings-${{ github.event.comment.id || 'issue' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: org/learning-aggregator@v1

  promote: # turns a ticked box into a pull request
    if: >-
      contains(github.event.changes.body.from, '<!-- learning-aggregator ')
      || startsWith(github.event.comment.body, '/aggregate-learnings ')
    runs-on: ubuntu-latest
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: org/learning-aggregator/promote@v1

  checks: # marks the lines of a pull request that break a check
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: org/learning-aggregator@v1
        with:
          checks: only
