"""The action's job: check who asks, scan, keep the results, and only then post."""

import contextlib
import os
from pathlib import Path

from aggregator import pipeline
from aggregator.errors import UserError
from aggregator.files import write_atomically
from aggregator.github import evals, gate
from aggregator.github.checkout import Checkouts
from aggregator.github.inputs import Options, read_options, read_settings
from aggregator.github.pages import Pages
from aggregator.github.plan import Plan
from aggregator.github.publish import Publisher
from aggregator.github.runner import Runner
from aggregator.report import formats
from aggregator.report.agenda import SET_UP_CODES, Item

_SHOWN_ANNOTATIONS = 10  # of one level, by the runner


def run(runner: Runner) -> int:
    """Do the job. Returns 1 where `fail-on` matched, and otherwise 0."""
    if not runner.workspace.is_dir():
        raise UserError(f"{runner.workspace} is no folder: set GITHUB_WORKSPACE to the checkout")
    plan = Plan.of(runner)
    options, settings = read_options(runner), read_settings(runner, plan)
    publisher = Publisher(runner, options)
    asker = gate.asker(runner)
    if asker is not None and not publisher.may_write(asker):
        return gate.skip(runner, f"{asker} has no write access to {runner.repository}")

    covered = evals.covered_keys(runner.workspace / options.evals_path)
    with contextlib.chdir(runner.workspace):
        checkouts = Checkouts(runner)
        origin = checkouts.holding(".").origin
        result = pipeline.run(settings, run_id=runner.run_id, trigger=options.trigger, origin=origin, log=runner.log)
        pages = Pages(runner, plan, settings, result, checkouts)
        files = _write_files(runner, plan, result, pages)
        runner.add_summary(pages.summary())
        _set_outputs(runner, plan, result.report, covered, files)

    _annotate(runner, options, result.report["diagnostics"])
    url = publisher.publish(pages.message(options.report_id)) if options.post else ""
    # Until the report is delivered the cache keeps the older state, so that what is new stays marked as new.
    runner.set_outputs({"comment-url": url, "delivered": True})
    if result.fails:
        runner.annotate("error", f"`fail-on: {settings.fail_on}` matched; the job summary says what needs attention")
    return int(result.fails)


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


def _set_outputs(runner: Runner, plan: Plan, report: Item, covered: set[str], files: list[Path]) -> None:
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
