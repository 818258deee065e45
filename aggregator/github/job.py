"""The main action's job: judge a pull request, check who asks, scan, keep the results, and only then post."""

import os
from pathlib import Path

from aggregator import pipeline
from aggregator.analysis.agenda import SET_UP_CODES
from aggregator.files import write_atomically
from aggregator.github import boxes, evals, gate, hits
from aggregator.github.checkout import Checkouts
from aggregator.github.client import Client
from aggregator.github.inputs import Options, read_options, read_settings
from aggregator.github.issues import Issues
from aggregator.github.pages import Pages
from aggregator.github.plan import Plan
from aggregator.github.publish import Publisher
from aggregator.github.runner import Runner
from aggregator.report import formats
from aggregator.report.items import Item

_SHOWN_ANNOTATIONS = 10  # of one level, by the runner


def run(runner: Runner, client: Client) -> int:
    """Do the job. Returns 1 for a blocking hit or where `fail-on` matched, and 0 where all is well."""
    options = read_options(runner)
    # The hits go first, since the runner shows only so many annotations.
    status = 0 if options.checks == "false" else hits.run(runner)
    if options.checks == "only":
        runner.set_outputs({"ran": False})
        return status
    return max(status, _report(runner, client, options))


def _report(runner: Runner, client: Client, options: Options) -> int:
    plan = Plan.of(runner)
    settings = read_settings(runner, runner.workspace, plan.cache_folder)
    issues = Issues(runner, client, options.bot_login)
    if runner.event_name == "issue_comment" and not issues.may_write(gate.asker(runner)):
        return gate.skip(runner, gate.no_access(runner))

    covered = evals.covered_keys(runner.workspace, options.evals_path)
    checkouts = Checkouts(runner)
    result = pipeline.run(
        settings,
        run_id=runner.run_id,
        trigger=options.trigger,
        origin=checkouts.holding(".").origin,
        log=runner.log,
        evals_path=options.evals_path,
    )
    pages = Pages(runner, plan, result, checkouts)
    files = _write_files(runner, plan, result, pages)
    runner.add_summary(pages.summary())
    _set_outputs(runner, plan, result.report, covered, files)
    _annotate(runner, options, result.report["diagnostics"])

    url = ""
    if options.post:
        publisher = Publisher(runner, options, issues, plan.slug)
        if publisher.posts_an_issue:
            with_boxes = _boxes(runner, options, result, checkouts)
            url = publisher.publish(pages.issue(with_boxes, publisher.last_report(), publisher.open_pull_request()))
        else:
            url = publisher.publish(pages.comment())
    # Until the report is delivered the cache keeps the older state, so that what is new stays marked as new.
    runner.set_outputs({"comment-url": url, "delivered": True})
    if result.fails:
        cause = "the job summary says what needs attention" if result.found_logs else "`path` leads to no log"
        runner.annotate("error", f"`fail-on: {settings.fail_on}` matched; {cause}")
    return int(result.fails)


def _boxes(runner: Runner, options: Options, result: pipeline.Result, checkouts: Checkouts) -> boxes.Boxes:
    """A pull request here can change only this repository, so a report on any other has no boxes."""
    if result.settings.from_state or not all(map(checkouts.is_own, result.sources)):
        return boxes.Boxes.NONE
    return boxes.choose(options.boxes, runner.workspace, options.report_id)


def _write_files(runner: Runner, plan: Plan, result: pipeline.Result, pages: Pages) -> list[Path]:
    patch = pipeline.keys_patch(result)
    for reason in patch.skipped:
        runner.log(reason)
    contents = {
        plan.report_file: formats.to_yaml(result.document).encode(),
        plan.report_file.with_suffix(".json"): formats.to_json(result.document).encode(),
        plan.report_file.with_suffix(".md"): pages.whole().encode(),
    }
    if patch.data:
        contents[plan.report_file.with_name("keys.patch")] = patch.data
    for path, data in contents.items():
        write_atomically(path, data)
    runner.log(f"wrote {', '.join(path.name for path in contents)} in {plan.report_file.parent}")
    return list(contents)


def _set_outputs(runner: Runner, plan: Plan, report: Item, covered: frozenset[str], files: list[Path]) -> None:
    wanted = evals.candidates(report, covered)
    listed, count = evals.as_json(wanted)
    if count < len(wanted):
        runner.annotate("notice", f"eval-candidates has room for {count} of {len(wanted)}; the report lists them all")
    runner.set_outputs(
        {
            "ran": True,
            "report-path": plan.report_file,
            "artifact-name": plan.artifact_name,
            "promotion-ready-total": report["summary"]["promotion_ready_total"],
            "followup-required": report["summary"]["followup_required"],
            "has-eval-candidates": count > 0,
            "eval-candidates": listed,
            # For the steps that follow in action.yml.
            "artifact-files": "\n".join(map(str, files)),
            "state-artifact": plan.state_artifact,
        }
    )


def _annotate(runner: Runner, options: Options, diagnostics: list[Item]) -> None:
    """Warn of trouble in the logs. A run that posts has it in the comment, and warns only of a wrong set-up."""
    shown = [item for item in diagnostics if item["code"] in SET_UP_CODES]
    if options.trigger not in ("schedule", "workflow_dispatch", "issue_comment"):
        shown += (item for item in diagnostics if item["code"] not in SET_UP_CODES)
    for item in shown[:_SHOWN_ANNOTATIONS]:
        path, _, line = item["location"].rpartition(":")
        if item["code"] != "no-logs" and os.path.lexists(runner.workspace / path):
            runner.annotate("warning", item["message"], file=path, line=line, title=item["code"])
        else:
            runner.annotate("warning", f"{item['location']}: {item['message']}", title=item["code"])
    if len(shown) > _SHOWN_ANNOTATIONS:
        runner.annotate("notice", f"{len(shown) - _SHOWN_ANNOTATIONS} more diagnostics are in the job summary")
