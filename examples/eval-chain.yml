# Hands the report, by the name of its artifact, to a workflow that makes eval cases. It posts nothing, so it can run
# beside weekly.yml. For eval-creator-ci, name its compiled workflow in `uses`, with the permissions and secrets that
# it asks for. eval-creator.yml takes the same input, and needs no model.
name: Learnings to evals
on:
  schedule: [{cron: "7 10 * * 1"}]
  workflow_dispatch:
permissions: {}
concurrency: learnings-to-evals
jobs:
  aggregate:
    runs-on: ubuntu-latest
    permissions: {contents: read}
    outputs:
      has-eval-candidates: ${{ steps.learnings.outputs.has-eval-candidates }}
      artifact-name: ${{ steps.learnings.outputs.artifact-name }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false}
      - id: learnings
        uses: org/learning-aggregator@v1
        with: {post: false, cache: false}

  evals:
    needs: aggregate
    if: needs.aggregate.outputs.has-eval-candidates == 'true'
    permissions: {contents: read}
    uses: ./.github/workflows/eval-creator.yml
    with:
      gap_report_artifact: ${{ needs.aggregate.outputs.artifact-name }}
