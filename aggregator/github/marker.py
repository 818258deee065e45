"""The hidden lines by which the action knows what it has posted, whatever a person has typed around them."""

from __future__ import annotations

import re
from typing import NamedTuple

_REPORT = re.compile(r"<!-- learning-aggregator report=(\S*) run=(\S+) findings=(\w+) -->")
_REPORT_OR_PULL_REQUEST = re.compile(r"<!-- learning-aggregator(?:-decisions)? report=(\S*) ")
_REPLY = "<!-- learning-aggregator-reply "
SUPERSEDED = "superseded"  # in place of the digest, once the action has closed the issue


class Marker(NamedTuple):
    """Says which report a body is, which run wrote it, and what it found."""

    report: str
    run: str
    digest: str

    def __str__(self) -> str:
        return f"<!-- learning-aggregator report={self.report} run={self.run} findings={self.digest} -->"

    @classmethod
    def read(cls, body: str) -> Marker | None:
        """A report's marker, or None for any other text. It stands before all that the report quotes from the logs."""
        found = _REPORT.search(body)
        if not found or _REPLY in body[: found.start()]:
            return None
        return cls(*found.groups())


def reply_marker(report: str, run: str) -> str:
    """The first line of a run's reply to a decision."""
    return f"{_REPLY}report={report} run={run} -->"


def pull_request_marker(report: str) -> str:
    """The line with which our part of a pull request's description starts."""
    return f"<!-- learning-aggregator-decisions report={report} -->"


def report_of(body: str) -> str | None:
    """The report that an issue or a pull request of ours belongs to, or None for any other."""
    found = _REPORT_OR_PULL_REQUEST.search(body)
    if not found:
        return None
    return found[1]
