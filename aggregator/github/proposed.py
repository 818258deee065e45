"""Finds the two ends of the change that a pull request or a merge queue proposes."""

from __future__ import annotations

from typing import NamedTuple

from aggregator.checks import FOLDER
from aggregator.github.clone import Clone
from aggregator.github.runner import Runner

EVENTS = ("pull_request", "pull_request_target", "merge_group")


class Ends(NamedTuple):
    """Two commits. One that the checkout lacks is empty."""

    base: str
    head: str


def ends(runner: Runner) -> Ends:
    """The commit whose checks judge the change, and the commit that makes it."""
    clone = Clone(runner.workspace)
    if runner.event_name == "merge_group":
        return Ends(*(clone.commit(runner.event_text("merge_group", f"{end}_sha")) for end in Ends._fields))
    base, head = (runner.event_text("pull_request", end, "sha") for end in Ends._fields)

    # The event's base may be old. What the branch has since merged from the base branch would then count as its own.
    parents = clone.parents("HEAD")
    if parents[1:] == [head]:  # GitHub's trial merge is checked out
        # Annotations go by the head's lines, but a clone of depth 2 can compare only the merge.
        return Ends(clone.commit(parents[0]), head if clone.merge_base(parents[0], head) else clone.commit("HEAD"))
    if clone.repository(runner.server_url).lower() in ("", runner.repository.lower()):  # a fork's branch is no judge
        base = clone.commit(f"refs/remotes/origin/{runner.event_text('pull_request', 'base', 'ref')}") or base
    return Ends(clone.commit(base), clone.commit(head))


def reason_not_to_judge(runner: Runner) -> str | None:
    """Why there is surely nothing for the checks to judge, or None."""
    if runner.event_name not in EVENTS:
        return "checks run only on a pull request or in a merge queue"
    base = ends(runner).base
    if base and not Clone(runner.workspace).ask("ls-tree", base, "--", FOLDER):
        return f"the base branch has no checks under {FOLDER}"
    return None
