# Each week an agent reviews the lessons that are new, and its verdicts come as a pull request.
# It needs the secret ANTHROPIC_API_KEY, and the setting "Allow GitHub Actions to create and approve pull requests".
name: Review the learnings
on:
  schedule: [{cron: "37 7 * * 1"}]
  workflow_dispatch:
permissions: {}
concurrency: review-learnings
env:
  SOURCE: git+https://github.com/org/learning-aggregator@v1
  BRANCH: review-learnings
jobs:
  review: # the agent reads the logs' text, so its job may write nothing to the repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions: {contents: read, pull-requests: read}
    outputs:
      wanted: ${{ steps.worksheet.outputs.wanted }}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false}
      - id: worksheet
        name: See whether any lesson is new, and the last review has been merged
        env: {GH_TOKEN: "${{ github.token }}"}
        run: |
          pipx install "$SOURCE"
          learning-aggregator review > "$RUNNER_TEMP/worksheet"
          waiting=$(gh pr list --head "$BRANCH" --json isCrossRepository --jq 'map(select(.isCrossRepository | not)) | length')
          if [ "$waiting" = 0 ] && grep -qx '<lessons>' "$RUNNER_TEMP/worksheet"; then
            echo wanted=true >> "$GITHUB_OUTPUT"
          fi
      - if: steps.worksheet.outputs.wanted
        uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }}
          prompt: |
            Run `learning-aggregator review`, and answer the worksheet that it prints. Do so for up to ten pages.
            Write the answer to page N to /tmp/verdicts/N.yml, even if it is empty. Test it with
            `learning-aggregator review --verdicts /tmp/verdicts/N.yml --page N`, and mend it if it is refused.
            Apply no patch: a later job does. Use the same key for the same problem on every page.
          claude_args: --allowedTools "Bash(learning-aggregator review:*),Edit(//tmp/verdicts/**)"
      - if: steps.worksheet.outputs.wanted
        uses: actions/upload-artifact@v7
        with: {name: verdicts, path: /tmp/verdicts/*.yml, if-no-files-found: error, retention-days: 1}

  propose: # checks the verdicts again, and commits nothing but their record
    needs: review
    if: needs.review.outputs.wanted
    runs-on: ubuntu-latest
    permissions: {contents: write, pull-requests: write}
    steps:
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/download-artifact@v8
        with: {name: verdicts, path: /tmp/verdicts}
      - name: Record the verdicts
        shell: bash
        run: |
          pipx install "$SOURCE"
          for answer in /tmp/verdicts/*.yml; do
            learning-aggregator review --verdicts "$answer" --page "$(basename "$answer" .yml)" | git apply --index --allow-empty
          done
      - name: Open the pull request
        env: {GH_TOKEN: "${{ github.token }}"}
        run: |
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'chore: record a review of the learnings'
          gh auth setup-git
          git push --force origin "HEAD:refs/heads/$BRANCH"
          gh pr create --head "$BRANCH" --base "$GITHUB_REF_NAME" --title 'chore: record a review of the learnings' \
            --body 'An agent judged which lessons are one problem. Delete any verdict that is wrong, then merge.'
