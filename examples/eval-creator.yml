# Turns eval candidates into draft cases in eval-creator-ci's format, in the artifact `eval-drafts`.
# A person finishes each draft and commits it under .evals/cases/; its pattern is then no longer a candidate.
name: Draft eval cases
on:
  workflow_call:
    inputs:
      eval-candidates:
        description: The output of the same name from learning-aggregator.
        type: string
        required: true
permissions: {}
jobs:
  draft:
    runs-on: ubuntu-latest
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - name: Write the drafts
        shell: python
        env:
          # The candidates quote the logs, so they come in as data and are never part of the script.
          CANDIDATES: ${{ inputs.eval-candidates }}
        run: |
          import datetime, itertools, json, os, pathlib, textwrap

          CASE = textwrap.dedent("""\
              ---
              id: {id}
              pattern-key: {key}
              source: {sources}
              promoted-rule: {rule}
              promoted-to: AGENTS.md
              created: {today}
              last-result: skip
              evidence-level: presence
              ---

              ## What This Tests

              That the rule is in place for a problem that was logged {count} times.

              ## Precondition

              - The rule has been promoted into AGENTS.md.

              ## Verification Method

              ### rule-check

              ```
              target: AGENTS.md
              contains: {rule}
              expect: found
              ```

              This draft shows only that the rule is written down. Where a command or a search
              can catch the mistake itself, use that instead.

              ## Expected Result

              **Pass:** AGENTS.md holds the rule.
              **Fail:** The rule was removed or reworded.

              ## Recovery Action

              Put the rule back, or bring this case up to date with its wording.
              """)

          def quoted(value):
              return json.dumps(value, ensure_ascii=False)

          today = datetime.datetime.now(datetime.timezone.utc).date()
          ids = (f"eval-{today:%Y%m%d}-{number:03}" for number in itertools.count(1))
          free = (name for name in ids if not pathlib.Path(".evals/cases", name + ".md").exists())
          drafts = pathlib.Path(os.environ["RUNNER_TEMP"], "eval-drafts")
          drafts.mkdir()
          for pattern, name in zip(json.loads(os.environ["CANDIDATES"]), free):
              case = CASE.format(
                  id=name,
                  key=quoted(pattern["pattern_key"]),
                  sources=quoted([line.partition(": ")[0] for line in pattern["evidence"]]),
                  rule=quoted(pattern["recommended_action"].partition(": ")[2]),
                  count=pattern["recurrence_count"],
                  today=today,
              )
              (drafts / f"{name}.md").write_text(case, encoding="utf-8")
      - uses: actions/upload-artifact@v7
        with:
          name: eval-drafts
          path: ${{ runner.temp }}/eval-drafts
