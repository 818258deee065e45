"""Decides from the real event alone whether a comment asks for a report."""

from __future__ import annotations

from aggregator.github.runner import Runner

COMMAND = "/aggregate-learnings"


def asker(runner: Runner) -> str | None:
    """Who wrote the comment that started the run; None where no comment did."""
    if runner.event_name != "issue_comment":
        return None
    return str(((runner.event.get("comment") or {}).get("user") or {}).get("login") or "")


def reason_to_skip(runner: Runner) -> str | None:
    """Why this event gets no report, or None. Whether the asker has write access is checked later, through the API."""
    login = asker(runner)
    if login is None:
        return None
    comment = runner.event.get("comment") or {}
    if runner.event.get("action", "created") != "created":
        return "the comment is not a new one"  # someone other than its author may have edited it
    if str(comment.get("body") or "").partition("\n")[0].strip() != COMMAND:
        return f"the comment's first line is not {COMMAND}"
    if not login or login.endswith("[bot]") or comment["user"].get("type") == "Bot":
        return "the comment is not a person's"
    if login.lower() == runner.input("bot-login").lower():
        return "the comment is our own"
    return None


def skip(runner: Runner, reason: str) -> int:
    """End a run that was not asked for."""
    runner.log(f"nothing to do: {reason}")
    runner.set_outputs({"ran": False})
    return 0
