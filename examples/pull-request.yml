# Annotates broken entries in a pull request, keeps one comment on it up to date,
# and fails while a problem is ready for a rule.
name: Learnings check
on:
  pull_request:
    paths: [".learnings/**"]
permissions: {}
concurrency:
  group: learnings-check-${{ github.ref }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-latest
    permissions: {contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: org/learning-aggregator@v1
        with:
          issue-number: ${{ github.event.pull_request.number }}
          issue-mode: update
          # A fork's pull request has a token that cannot write. It still gets annotations and the job summary.
          post: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
          fail-on: ready
          checks: false # weekly.yml runs them, on every pull request
