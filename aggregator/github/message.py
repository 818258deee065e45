"""What is posted: a title, and a report between two hidden lines."""

from collections.abc import Callable
from dataclasses import dataclass

from aggregator.analysis.agenda import Agenda
from aggregator.github import baseline
from aggregator.github.marker import Marker
from aggregator.report.sections import size
from aggregator.text import shorten

BODY_LIMIT = 65_536


@dataclass(frozen=True, slots=True)
class Message:
    """One run's report, ready to post."""

    marker: Marker
    title: str
    render: Callable[[int], str]  # the report in at most so many bytes
    counts: baseline.Baseline
    has_findings: bool
    has_logs: bool

    def body(self, replacing: str = "") -> str:
        """The body. One that takes the place of another keeps what a person typed above and below that report."""
        above, below = _notes(replacing)
        start, end = f"{above}{self.marker}\n", f"\n{baseline.line(self.counts)}{below}"
        return start + self.render(BODY_LIMIT - size(start + end)) + end


def _notes(body: str) -> tuple[str, str]:
    marker, end = Marker.read(body), baseline.LINE.search(body)
    above = body.partition(str(marker))[0].rstrip() if marker else ""
    below = body[end.end() :].strip() if end else ""
    return above and f"{above}\n\n", below and f"\n\n{below}"


def title(agenda: Agenda, report_id: str) -> str:
    """An issue's title, which holds no text from the logs."""
    name = "Gap report"
    if report_id:
        name += f" for {shorten(' '.join(report_id.split()), 80)}"
    return f"{agenda.headline} {name}, {agenda.settings.scan_date}"
