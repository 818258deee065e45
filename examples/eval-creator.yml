# Drafts a case for each eval candidate in the report, and its row in the index, in eval-creator's format.
# Where a rule has a check, its case runs that check.
# The artifact `eval-drafts` is laid out like .evals/. A person finishes the drafts and commits them there.
name: Draft eval cases
on:
  workflow_call:
    inputs:
      gap_report_artifact:
        description: The name of learning-aggregator's artifact.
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
      - uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.gap_report_artifact }}
          path: ${{ runner.temp }}/gap-report
      - name: Write the drafts
        shell: python
        run: |
          import datetime, itertools, json, os, pathlib, shlex, textwrap

          NEW_INDEX = textwrap.dedent("""\
              # Eval Index

              | ID | Pattern-Key | Rule Summary | Last Run | Result | Created |
              |---|---|---|---|---|---|
              """)
          CASE = textwrap.dedent("""\
              ---
              id: {id}
              pattern-key: {key}
              source: {sources}
              promoted-rule: {rule}
              promoted-to: {target}
              created: {today}
              last-run: {today}
              last-result: skip
              evidence-level: {level}
              ---

              ## What This Tests

              That the rule is in place for a problem that was logged {count} times.

              ## Precondition

              - The rule has been promoted into {target}.

              ## Verification Method

              ### rule-check

              ```
              target: {target}
              contains: {rule}
              expect: found
              ```

              {behind_the_rule}

              ## Expected Result

              **Pass:** Each check above gives what it expects.
              **Fail:** The rule was removed or reworded, or a command found the mistake.

              ## Recovery Action

              Put the rule back, or bring this case up to date with its wording. Mend each place that a command names.
              """)
          NO_CHECK = "This shows only that the rule is written down. `learning-aggregator enforce` adds a check."
          CHECK = textwrap.dedent("""\
              ### command-check

              ```
              command: {command}
              expect_exit: 0
              ```

              This runs the rule's check. It needs `learning-aggregator`, and the whole history.""")

          def quoted(value):
              return json.dumps(value, ensure_ascii=False)

          def cell(text):
              return " ".join(text.split())[:200].replace("|", "\\|")

          def rule_and_file(pattern):
              if existing := pattern.get("existing_rule"):
                  return existing["text"], existing["location"].rpartition(":")[0]
              return pattern["recommended_action"].partition(": ")[2], "AGENTS.md"

          def level_and_check(pattern):
              if pattern.get("check", {}).get("kind") not in ("line", "code", "together", "file"):
                  return "presence", NO_CHECK  # no command can run the other kinds
              command = "learning-aggregator check --rule=" + shlex.quote(pattern["pattern_key"])
              return "structural", CHECK.format(command=quoted(command))

          temp = pathlib.Path(os.environ["RUNNER_TEMP"])
          report = json.loads((temp / "gap-report/gap-report.json").read_bytes())["learning_aggregator_ci"]
          lists = ("promotion_ready", "approaching", "watching", "stale", "history")
          candidates = [pattern for name in lists for pattern in report[name] if pattern.get("eval_candidate")]

          index_file = pathlib.Path(".evals/EVAL_INDEX.md")
          index = index_file.read_text(encoding="utf-8-sig") if index_file.exists() else NEW_INDEX
          lines = index.splitlines()
          end_of_table = 1 + max(place for place, line in enumerate(lines) if line.startswith("|"))
          indexed = {each.strip(" `") for line in lines for each in line.split("|")[2:3]}

          today = datetime.datetime.now(datetime.timezone.utc).date()
          ids = (f"eval-{today:%Y%m%d}-{number:03}" for number in itertools.count(1))
          free = (name for name in ids if name not in index and not pathlib.Path(f".evals/cases/{name}.md").exists())
          drafts = temp / "eval-drafts"
          (drafts / "cases").mkdir(parents=True)
          rows = []
          for pattern in candidates:
              key = pattern["pattern_key"]
              if key in indexed and not pattern["reopened"]:
                  continue
              name = next(free)
              rule, target = rule_and_file(pattern)
              level, behind_the_rule = level_and_check(pattern)
              case = CASE.format(
                  id=name,
                  key=quoted(key),
                  sources=quoted([line.partition(": ")[0] for line in pattern["evidence"]]),
                  rule=quoted(rule),
                  target=quoted(target),
                  count=pattern["recurrence_count"],
                  today=today,
                  level=level,
                  behind_the_rule=behind_the_rule,
              )
              (drafts / f"cases/{name}.md").write_text(case, encoding="utf-8")
              rows.append(f"| {name} | {cell(key)} | {cell(rule)} | {today} | skip | {today} |")
          lines[end_of_table:end_of_table] = rows
          (drafts / "EVAL_INDEX.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
      - uses: actions/upload-artifact@v7
        with:
          name: eval-drafts
          path: ${{ runner.temp }}/eval-drafts
