"""Runs the base's checks on a proposed change, and shows each hit at its line. That needs no permission."""

from aggregator.checks.model import Hit, Judgement
from aggregator.checks.reading import read_folder
from aggregator.checks.running import NoMergeBase, judge_branch
from aggregator.checks.views import place, total
from aggregator.github import proposed
from aggregator.github.checkout import Checkouts
from aggregator.github.runner import Runner
from aggregator.masking import mask
from aggregator.report import escaping
from aggregator.report.sections import Section, assemble
from aggregator.text import plural, printable

SUMMARY_LIMIT = 64 * 1024


def run(runner: Runner) -> int:
    """Returns 1 for a blocking hit, 2 where a blocking check could not see the change, and otherwise 0."""
    if proposed.reason_not_to_judge(runner):
        return 0
    base, head = proposed.ends(runner)
    if not (head or Checkouts(runner).is_own(".")):
        return 0  # the job checked out some other repository
    if not (base and head):
        return _not_judged(runner, lacks_head=not head)
    try:
        judgement = judge_branch(runner.workspace, base, head)
    except NoMergeBase:
        return _not_judged(runner, lacks_head=False)

    for check in judgement.unreadable:
        runner.annotate("warning", f"this check was not run: {check.reason}", file=check.source, title=check.key)
    for hit in judgement.hits:
        where = {"file": mask(hit.path), "line": str(hit.line)} if hit.line else {"file": mask(hit.path)}
        level = "error" if hit.check.blocking else "warning"
        runner.annotate(level, _advice(hit), **where, title=printable(hit.check.key))
    runner.add_summary(_summary(judgement))
    runner.set_outputs({"check-hits": len(judgement.hits)})
    return int(any(hit.check.blocking for hit in judgement.hits))


def _not_judged(runner: Runner, lacks_head: bool) -> int:
    """Say how to mend the checkout, if it has checks. A change must not get past a blocking one unseen."""
    checks = [check for check in read_folder(runner.workspace).checks if check.judges_files]
    if not checks:
        return 0
    cause = "the checkout lacks the history of this change; give actions/checkout `fetch-depth: 0`"
    if lacks_head and runner.event_name == "pull_request_target":
        cause = "the checkout lacks the pull request's commits; run the checks on `pull_request`, which suits forks too"
    blocks = any(check.blocking for check in checks)
    runner.annotate("error" if blocks else "warning", f"no check was run: {cause}, or set `checks: false` in this job")
    return 2 if blocks else 0


def _advice(hit: Hit) -> str:
    where = "on this line or above it" if hit.line else "in a commit's message"
    return f"{hit.check.message} (If it is right as it is, write 'allow {printable(hit.check.key)}: reason' {where}.)"


def _summary(judgement: Judgement) -> str:
    """GitHub shows only the first annotations of a step, so the summary lists the hits too."""
    hits = sorted(judgement.hits, key=lambda hit: not hit.check.blocking)
    head = f"**{total(judgement)}**"
    if judgement.unreadable:
        head += f" {plural(len(judgement.unreadable), 'check')} could not be read."
    return assemble(head, [Section("Hits", hits, _summary_line)], "", SUMMARY_LIMIT - 1) + "\n"


def _summary_line(hit: Hit) -> str:
    key = escaping.code(printable(hit.check.key)) + (" (**blocking**)" if hit.check.blocking else "")
    return f"- {escaping.code(place(hit))} {key}: {escaping.text(hit.check.message)}"
