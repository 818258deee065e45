"""The agenda for a person at a terminal: what to act on, then the rest in brief."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from aggregator.analysis.agenda import Agenda, Finding
from aggregator.analysis.model import Occurrence, Remedy
from aggregator.model import iso_day
from aggregator.report import words
from aggregator.report.console import Console
from aggregator.report.steps import Steps
from aggregator.text import plural

T = TypeVar("T")

_MOST_ITEMS = 10
_MOST_ENTRIES = 5


def render(agenda: Agenda, out: Console) -> str:
    """The whole view."""
    steps = Steps(agenda.settings, agenda.scan)
    out.line(agenda.headline, "bold")
    out.line(f"{words.scope(agenda)}, as of {agenda.settings.scan_date}", "dim")
    if other_logs := words.other_logs(agenda):
        out.line(other_logs, "yellow")
    for kind, findings, style, note in (
        ("ready", agenda.ready, "green", ""),
        ("came_back", agenda.came_back, "red", "closed, then seen again"),
        ("repeat", agenda.repeats, "yellow", "short of the threshold, but you may promote them"),
    ):
        for finding in _section(words.TITLES[kind], findings, out, style, note):
            _finding(finding, steps, out)
    _approaching(agenda, out)
    if hint := words.missing_tasks(agenda):
        out.line()
        out.paragraph(hint, "dim")
    _stale(agenda, steps, out)
    _promoted(agenda, out)
    _repositories(agenda, out)
    for each in _section("Diagnostics", agenda.analysis.diagnostics, out):
        out.paragraph(f"{each.location}: {each.code} {each.message}", indent=2)
    _closing(agenda, out)
    return out.text()


def _rule(remedy: Remedy, out: Console, indent: int) -> None:
    """Add the rule that exists or, failing that, the one that we propose."""
    if existing := remedy.existing:
        label = f"{words.rule_label(remedy)} {existing.rule.location}"
        out.paragraph(f"{label}: {existing.rule.text}", indent=indent, most=4)
        return
    proposal = remedy.proposal
    out.paragraph(proposal.text, indent=indent, label="Rule: ", most=6)
    if proposal.why:
        out.paragraph(proposal.why, indent=indent, label="Why:  ", most=3)
    for wording in proposal.other_wordings:
        out.paragraph(wording, "dim", indent, label="Or:   ", most=2)


def _section(title: str, items: Sequence[T], out: Console, style: str = "bold", note: str = "") -> Sequence[T]:
    """Add the heading of a list that has items, and return those that get room."""
    if len(items) > _MOST_ITEMS:
        out.heading(f"{title} (first {_MOST_ITEMS} of {len(items)})", style, note)
    elif items:
        out.heading(f"{title} ({len(items)})", style, note)
    return items[:_MOST_ITEMS]


def _finding(finding: Finding, steps: Steps, out: Console) -> None:
    out.line()
    out.line(f"{out.paint(finding.key, 'bold')}  {', '.join(words.facts(finding))}", indent=2)
    if finding.repositories:
        out.paragraph(", ".join(finding.repositories), indent=4, label="In:   ")
    _entries(finding.occurrences, out)
    _rule(finding.remedy, out, indent=4)
    for warning in words.warnings(finding):
        out.paragraph(warning, "yellow", indent=4)
    for effect in words.effects(finding):
        out.paragraph(effect, "dim", indent=4)
    for step in steps.of(finding):
        out.line(f"$ {step}", "cyan", 4)


def _entries(occurrences: Sequence[Occurrence], out: Console) -> None:
    earlier = len(occurrences) - _MOST_ENTRIES
    if earlier > 0:
        out.line(f"… {plural(earlier, 'earlier entry', 'earlier entries')}", "dim", 4)
    out.labelled([(each.entry.location, each.entry.summary) for each in occurrences[-_MOST_ENTRIES:]], indent=4)


def _approaching(agenda: Agenda, out: Console) -> None:
    rows = []
    for finding in _section(words.TITLES["approaching"], agenda.approaching, out):
        needs = words.needs(finding.tally, agenda.settings.threshold)
        rows.append((finding.key, f"seen {words.seen(finding.tally)}{_where(finding)}; needs {needs}"))
    out.labelled(rows, indent=2, most=2)


def _stale(agenda: Agenda, steps: Steps, out: Console) -> None:
    rows = []
    for finding in _section(words.TITLES["stale"], agenda.stale, out):
        rows.append((finding.key, f"last seen on {iso_day(finding.tally.last_seen or 0)}{_where(finding)}"))
    out.labelled(rows, indent=2)
    for step in steps.dismiss_stale(agenda.stale):
        out.line(f"$ {step}", "cyan", 2)


def _where(finding: Finding) -> str:
    return f", in {', '.join(finding.repositories)}" if finding.repositories else ""


def _promoted(agenda: Agenda, out: Console) -> None:
    promoted = words.promoted(agenda)
    rows = []
    for pattern, outcome in _section("Promoted", promoted, out):
        rows.append((pattern.key, f"on {iso_day(outcome.promoted_on)}: {words.OUTCOMES[outcome.verdict]}"))
    out.labelled(rows, indent=2)
    if len(promoted) > _MOST_ITEMS:
        counts = Counter(outcome.verdict for _, outcome in promoted)
        totals = [f"{text}: {counts[verdict]}" for verdict, text in words.OUTCOMES.items() if counts[verdict]]
        out.paragraph(f"In all, {'; '.join(totals)}.", "dim", 2)


def _repositories(agenda: Agenda, out: Console) -> None:
    repositories = agenda.repositories
    if repositories:
        out.heading("By repository")
    rows = []
    for each in repositories:
        counts = [
            f"{title.lower()}: {each.findings[kind]}" for kind, title in words.TITLES.items() if kind in each.findings
        ]
        rows.append((each.name, ", ".join([plural(each.entries, "entry", "entries"), *counts])))
    out.labelled(rows, indent=2, most=2)


def _closing(agenda: Agenda, out: Console) -> None:
    if agenda.analysis.occurrences:
        out.line()
        out.paragraph("--format yaml lists everything; 'learning-aggregator explain KEY' shows why.", "dim")
