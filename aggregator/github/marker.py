"""The hidden first line by which the action knows what it has posted."""

from __future__ import annotations

import re
from typing import NamedTuple

_MARKER = re.compile(r"<!-- learning-aggregator report=(\S*) run=(\S+) findings=(\w+) -->\r?(?:\n|\Z)")


class Marker(NamedTuple):
    """Says which report a body is, which run wrote it, and what it found."""

    report: str
    run: str
    digest: str

    def __str__(self) -> str:
        return f"<!-- learning-aggregator report={self.report} run={self.run} findings={self.digest} -->\n"

    @classmethod
    def read(cls, body: str | None) -> Marker | None:
        """The marker with which a report starts, or None for any other text."""
        found = _MARKER.match(body or "")
        if not found:
            return None
        return cls(*found.groups())


def reply_marker(report: str, run: str) -> str:
    """The first line of a run's reply to a decision."""
    return f"<!-- learning-aggregator-reply report={report} run={run} -->"


def pull_request_marker(report: str) -> str:
    """The line with which our part of a pull request's description starts."""
    return f"<!-- learning-aggregator-decisions report={report} -->"


def report_of(body: str) -> str | None:
    """The report that an issue or a pull request of ours belongs to, or None for any other."""
    found = re.match(r"<!-- learning-aggregator(?:-decisions)? report=(\S*) ", body)
    if not found:
        return None
    return found[1]
