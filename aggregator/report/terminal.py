"""The agenda for a person at a terminal: what to act on, then the rest in brief."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Occurrence, Problem, Remedy
from aggregator.model import iso_day
from aggregator.report import words
from aggregator.report.console import Console
from aggregator.report.steps import Steps
from aggregator.text import plural

T = TypeVar("T")

_MOST_ITEMS = 10
_MOST_POSSIBLE = 5
_MOST_ENTRIES = 5


def render(agenda: Agenda, out: Console) -> str:
    """The whole view."""
    steps = Steps(agenda.settings, agenda.scan)
    out.line(agenda.headline, "bold")
    out.line(f"{words.scope(agenda)}, as of {agenda.settings.scan_date}", "dim")
    for sentence in words.other_logs(agenda):
        out.paragraph(sentence, "yellow")
    for kind, problems, style, note in (
        ("ready", agenda.ready, "green", ""),
        ("came_back", agenda.came_back, "red", "closed, then seen again"),
        ("repeat", agenda.repeats, "yellow", "read the entries, and promote what is one problem"),
        ("approaching", agenda.approaching, "bold", ""),
    ):
        for problem in _section(words.TITLES[kind], problems, out, style, note):
            _finding(problem, agenda, steps, out)
    if hint := words.missing_tasks(agenda):
        out.line()
        out.paragraph(hint, "dim")
    _breaches(agenda, steps, out)
    _possible(agenda, out)
    _stale(agenda, steps, out)
    _promoted(agenda, out)
    _upkeep(agenda, steps, out)
    _repositories(agenda, out)
    _what_was_read(agenda, out)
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
    out.paragraph(proposal.text, indent=indent, label=f"{words.proposal_label(remedy)}: ", most=6)
    if proposal.why:
        out.paragraph(proposal.why, indent=indent, label="Why:  ", most=3)
    for wording in proposal.other_wordings:
        out.paragraph(wording, "dim", indent, label="Or:   ", most=2)


def _section(
    title: str, items: Sequence[T], out: Console, style: str = "bold", note: str = "", most: int = _MOST_ITEMS
) -> Sequence[T]:
    """Add the heading of a list that has items, and return those that get room."""
    if len(items) > most:
        out.heading(f"{title} (first {most} of {len(items)})", style, note)
    elif items:
        out.heading(f"{title} ({len(items)})", style, note)
    return items[:most]


def _title(problem: Problem, agenda: Agenda, out: Console) -> None:
    out.line()
    facts = ", ".join(words.facts(problem, agenda.settings.threshold))
    out.line(f"{out.paint(problem.key, 'bold')}  {facts}", indent=2)


def _finding(finding: Problem, agenda: Agenda, steps: Steps, out: Console) -> None:
    _title(finding, agenda, out)
    if finding.repositories:
        out.paragraph(", ".join(finding.repositories), indent=4, label="In:   ")
    _entries(finding.occurrences, out)
    if finding.is_reviewed:
        out.labelled([(each.entry.place, f"Reads like these: {each.entry.summary}") for each in finding.lookalikes], 4)
    if finding.outcome:
        hits = finding.outcome.hits[-_MOST_ENTRIES:]
        out.labelled([(hit.location, words.hit(hit)) for hit in hits], indent=4)
    if finding.members or finding.remedy.existing:
        _rule(finding.remedy, out, indent=4)
    for warning in words.warnings(finding, agenda):
        out.paragraph(warning, "yellow", indent=4)
    for effect in words.effects(finding):
        out.paragraph(effect, "dim", indent=4)
    for step in steps.of(finding):
        out.line(f"$ {step}", "cyan", 4)


def _entries(occurrences: Sequence[Occurrence], out: Console) -> None:
    earlier = len(occurrences) - _MOST_ENTRIES
    if earlier > 0:
        out.line(f"… {plural(earlier, 'earlier entry', 'earlier entries')}", "dim", 4)
    out.labelled([(each.entry.place, each.entry.summary) for each in occurrences[-_MOST_ENTRIES:]], indent=4)


def _breaches(agenda: Agenda, steps: Steps, out: Console) -> None:
    for breach in _section(words.BREACHES, agenda.breaches, out, "red", "logged while the rule seems to have stood"):
        entry, rule = breach.lesson.entry, breach.rule.rule
        out.line()
        out.labelled([(entry.location, entry.summary), (rule.location, rule.text)], indent=2, most=2)
        out.line(f"$ {steps.enforce(breach.rule)}", "cyan", 2)


def _possible(agenda: Agenda, out: Console) -> None:
    note = "a weak match, or perhaps one incident"
    for problem in _section(words.POSSIBLE, agenda.possible, out, note=note, most=_MOST_POSSIBLE):
        _title(problem, agenda, out)
        _entries(problem.occurrences, out)


def _stale(agenda: Agenda, steps: Steps, out: Console) -> None:
    rows = []
    for problem in _section(words.TITLES["stale"], agenda.stale, out):
        text = f"last seen on {iso_day(problem.strict.last_seen or 0)}"
        if problem.repositories:
            text += f", in {', '.join(problem.repositories)}"
        if problem.strict.recurrences > 1:
            text += f", {words.times(problem.strict.recurrences)} in all: {problem.remedy.proposal.text}"
        rows.append((problem.key, text))
    out.labelled(rows, indent=2, most=3)
    for step in steps.dismiss_stale(agenda.stale):
        out.line(f"$ {step}", "cyan", 2)


def _promoted(agenda: Agenda, out: Console) -> None:
    promoted = [(each.key, each.outcome) for each in agenda.promoted if each.outcome]
    rows = []
    for key, outcome in _section("Promoted", promoted, out):
        rows.append((key, f"on {iso_day(outcome.promoted_on)}: {words.outcome_of(outcome)}"))
    out.labelled(rows, indent=2, most=2)
    if len(promoted) > _MOST_ITEMS:
        counts = Counter(outcome.verdict for _, outcome in promoted)
        totals = [f"{text}: {counts[verdict]}" for verdict, text in words.OUTCOMES.items() if counts[verdict]]
        out.paragraph(f"In all, {'; '.join(totals)}.", "dim", 2)


def _upkeep(agenda: Agenda, steps: Steps, out: Console) -> None:
    for each in _section(words.UPKEEP, agenda.upkeep, out):
        out.paragraph(f"{each.location}: {each.message}", indent=2)
        for step in steps.retire(each):
            out.line(f"$ {step}", "cyan", 4)


def _what_was_read(agenda: Agenda, out: Console) -> None:
    """The largest logs first. A silence rests on them, so it gets the longer list."""
    files = sorted(agenda.scan.files, key=lambda file: -len(file.entries))
    shown = _section("Read", files, out, most=_MOST_ENTRIES if agenda.findings else _MOST_ITEMS)
    out.labelled([(file.path, words.what_was_read(file)) for file in shown], indent=2, most=3)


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
        if hint := words.unreviewed(agenda):
            out.paragraph(hint, "dim")
        out.paragraph("--format yaml lists everything; 'learning-aggregator explain KEY' shows why.", "dim")
