# Hands the ready patterns that have no eval case to eval-creator.yml, which goes in the same folder.
name: Learnings to evals
on:
  schedule: [{cron: "0 9 * * 1"}]
  workflow_dispatch:
permissions: {}
concurrency: learning-aggregator
jobs:
  aggregate:
    runs-on: ubuntu-latest
    permissions: {contents: read, issues: write}
    outputs:
      has-eval-candidates: ${{ steps.learnings.outputs.has-eval-candidates }}
      eval-candidates: ${{ steps.learnings.outputs.eval-candidates }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false}
      - id: learnings
        uses: org/learning-aggregator@v1
        with: {lineage: git}

  evals:
    needs: aggregate
    if: needs.aggregate.outputs.has-eval-candidates == 'true'
    permissions: {contents: read}
    uses: ./.github/workflows/eval-creator.yml
    with:
      eval-candidates: ${{ needs.aggregate.outputs.eval-candidates }}
