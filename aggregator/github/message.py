"""What is posted: a title, and a body whose first line is a hidden marker."""

import json
from dataclasses import dataclass

from aggregator.analysis.agenda import Agenda, Finding
from aggregator.github.marker import Marker
from aggregator.github.plan import short_hash
from aggregator.text import shorten

BODY_LIMIT = 65_536


@dataclass(frozen=True, slots=True)
class Message:
    """One run's report, ready to post."""

    marker: Marker
    title: str
    text: str
    has_findings: bool
    has_logs: bool

    @property
    def body(self) -> str:
        return f"{self.marker}{self.text}"


def digest(agenda: Agenda, boxes: str) -> str:
    """A hash that is the same for two reports with the same findings and the same way to decide on them."""
    findings = sorted(json.dumps(_substance(finding)) for finding in agenda.findings)
    return short_hash(json.dumps([findings, boxes]))


def title(agenda: Agenda, report_id: str) -> str:
    """An issue's title, which holds no text from the logs."""
    name = "Gap report"
    if report_id:
        name += f" for {shorten(' '.join(report_id.split()), 80)}"
    return f"{agenda.headline} {name}, {agenda.settings.scan_date}"


def _substance(finding: Finding) -> list[object]:
    """What makes one finding differ from another. Locations and ages change when nothing has happened."""
    counted, remedy = finding.tally, finding.remedy
    return [
        [finding.kind, finding.key, finding.priority, len(finding.occurrences), len(finding.lookalikes)],
        [counted.recurrences, counted.distinct_tasks, counted.window.sightings, counted.window.tasks],
        [finding.outcome and finding.outcome.since],
        [remedy.gap_type, remedy.proposal.text, remedy.existing and remedy.existing.rule.text],
    ]
