"""Decides from the real event whether there is anything to do. Write access is checked later, through the API."""

from __future__ import annotations

from aggregator.github import decisions, marker, proposed
from aggregator.github.decisions import COMMAND, Decision
from aggregator.github.plan import slug
from aggregator.github.runner import Runner


def asker(runner: Runner) -> str:
    """Who wrote the comment, or edited the issue, that started the run."""
    return runner.event_text(*_person(runner), "login")


def no_access(runner: Runner) -> str:
    """The reason for turning down someone who may not ask."""
    return f"{asker(runner)} has no write access to {runner.repository}"


def reason_not_to_report(runner: Runner) -> str | None:
    """Why the main action has nothing to do on this event, or None."""
    if runner.input("checks") == "only":
        return proposed.reason_not_to_judge(runner)
    if runner.event_name != "issue_comment":
        return None
    first_line = runner.event_text("comment", "body").partition("\n")[0]
    if first_line.strip() != COMMAND:
        return f"the comment's first line is not {COMMAND}"
    return _reason_not_to_listen(runner)


def reason_not_to_promote(runner: Runner) -> str | None:
    """Why this event changes no pull request, or None."""
    if not decisions_in(runner):
        return f"no box was ticked, and no comment starts with {COMMAND} and one of {', '.join(decisions.VERBS)}"
    report = marker.report_of(runner.event_text("issue", "body"))
    if report is not None and report != slug(runner.input("report-id")):
        return "the issue belongs to another `report-id`"
    return _reason_not_to_listen(runner)


def decisions_in(runner: Runner) -> list[Decision]:
    """What the event asks to promote, dismiss or retire."""
    if runner.event_name == "issue_comment":
        decision = decisions.in_comment(runner.event_text("comment", "body"))
        if decision:
            return [decision]
    if runner.event_name == "issues" and runner.event_text("action") == "edited":
        before = runner.event_text("changes", "body", "from")
        return decisions.newly_ticked(before, runner.event_text("issue", "body"))
    return []


def skip(runner: Runner, reason: str) -> int:
    """End a run that was not asked for. Returns its exit status."""
    runner.log(f"nothing to do: {reason}")
    runner.set_outputs({"ran": False})
    return 0


def _reason_not_to_listen(runner: Runner) -> str | None:
    if runner.event_name == "issue_comment" and runner.event_text("action") not in ("", "created"):
        return "the comment is not a new one"  # someone other than its author may have edited it
    login = asker(runner)
    if not login or login.endswith("[bot]") or runner.event_text(*_person(runner), "type") == "Bot":
        return "it was not a person who asked"
    if login.lower() == runner.input("bot-login").lower():
        return "it was this action that asked"
    return None


def _person(runner: Runner) -> tuple[str, ...]:
    """Where the event names the one who acted."""
    if runner.event_name == "issue_comment":
        return ("comment", "user")
    return ("sender",)
