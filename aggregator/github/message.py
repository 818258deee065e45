"""What is posted: a title, and a body whose first line is a hidden marker."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from aggregator.github.plan import short_hash
from aggregator.report.agenda import Agenda
from aggregator.text import shorten

BODY_LIMIT = 65_536

# What makes one finding differ from another. Locations and ages are left out: they change when nothing has happened.
_TELLING_FIELDS = (
    "pattern_key",
    "suggested_key",
    "recurrence_count",
    "distinct_tasks",
    "priority",
    "reopened",
    "recommended_action",
    "suggested_rule",
    "meets_threshold",
    "needs",
    "sightings_since",
)
_MARKER = re.compile(r"<!-- learning-aggregator report=(\S*) run=(\S+) findings=(\w+) -->\r?(?:\n|\Z)")


class Marker(NamedTuple):
    """Says which report a body is, which run wrote it, and what it found."""

    report: str
    run: str
    digest: str

    def __str__(self) -> str:
        return f"<!-- learning-aggregator report={self.report} run={self.run} findings={self.digest} -->\n"

    @classmethod
    def read(cls, body: str | None) -> "Marker | None":
        found = _MARKER.match(body or "")
        return cls(*found.groups()) if found else None


@dataclass(frozen=True, slots=True)
class Message:
    """One run's report, ready to post."""

    marker: Marker
    title: str
    text: str
    has_findings: bool

    @property
    def body(self) -> str:
        return f"{self.marker}{self.text}"


def digest(agenda: Agenda) -> str:
    """The same for two scans with the same findings."""
    lists = (agenda.ready, agenda.came_back, agenda.repeats, agenda.approaching, agenda.stale)
    findings = [
        sorted(json.dumps([*map(item.get, _TELLING_FIELDS), len(item.get("similar_since", ()))]) for item in items)
        for items in lists
    ]
    return short_hash(json.dumps(findings))


def title(agenda: Agenda, report_id: str, scan_date: str) -> str:
    """An issue's title, which holds no text from the logs."""
    subject = f" for {shorten(' '.join(report_id.split()), 80)}" if report_id else ""
    return f"Gap report{subject}, {scan_date}: {', '.join(agenda.phrases()[:2]) or 'nothing recurs'}"
