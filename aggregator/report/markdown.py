"""The agenda as GitHub's Markdown: what needs a decision on one screen, and the rest folded."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Problem
from aggregator.model import Upkeep
from aggregator.report import escaping, words
from aggregator.report.markdown_items import Link, Writer
from aggregator.report.sections import Section, assemble
from aggregator.report.steps import Steps

_IN_VIEW = 3  # items of a list that are not folded


def render(
    agenda: Agenda,
    *,
    link: Link | None = None,
    previous: Mapping[str, Mapping[str, int]] | None = None,
    scanned: str = "",
    notice: str = "",
    footer: str = "",
    decide: Callable[[Problem], str] | None = None,
    retire: Callable[[Upkeep], str] | None = None,
    limit: int | None = None,
) -> str:
    """The page.

    `link` gives the address of a `path:line` in a commit, or as scanned, and `previous` the last run's counts by list
    and key. `scanned` (what was read), `notice` and `footer` are Markdown, and so is what `decide` and `retire` give to
    stand in place of a command. With a `limit` in bytes, long text is cut short and items are left out to fit.
    """
    steps = Steps(agenda.settings, agenda.scan)
    writer = Writer(agenda, steps, link, previous, decide, retire, brief=limit is not None)
    head = [
        f"**{agenda.headline}**",
        _scope(agenda, scanned),
        escaping.text(" ".join(words.other_logs(agenda))),
        "\n".join(map(writer.diagnostic, agenda.set_up_faults)),
        notice,
    ]
    sections = [*_findings(agenda, writer), *_the_rest(agenda, writer)]
    if hint := " ".join(filter(None, (words.missing_tasks(agenda), words.unreviewed(agenda)))):
        footer = f"<sub>{escaping.text(hint)}</sub>\n\n{footer}".rstrip()
    return assemble("\n\n".join(filter(None, head)), sections, footer, limit)


def _scope(agenda: Agenda, scanned: str) -> str:
    opening = f"Scanned {scanned}".strip()
    text = f"{opening} on {agenda.settings.scan_date}: {words.scope(agenda)}."
    unread = sum(1 for each in agenda.analysis.diagnostics if each.code == "unread-file")
    if unread:
        text += f" Files that could not be read as logs: {unread} (see Diagnostics)."
    return text


def _table(*columns: str) -> str:
    rule = ["---"] * len(columns)
    return f"{escaping.row(*columns)}\n{escaping.row(*rule)}\n"


def _findings(agenda: Agenda, writer: Writer) -> list[Section]:
    """Each kind in the agenda's order: its first few, and the others folded below them."""
    # Repeats take the room that the surer findings leave.
    repeats_in_view = max(_IN_VIEW - len(agenda.ready) - len(agenda.came_back), 1)
    titles = words.TITLES
    leading = [
        (Section(titles["ready"], agenda.ready, writer.finding, between="\n\n"), _IN_VIEW),
        (Section(titles["came_back"], agenda.came_back, writer.finding, between="\n\n"), _IN_VIEW),
        (Section(titles["repeat"], agenda.repeats, writer.finding, between="\n\n"), repeats_in_view),
        (Section(titles["approaching"], agenda.approaching, writer.approaching), _IN_VIEW),
        (Section(words.BREACHES, agenda.breaches, writer.breach), _IN_VIEW),
        (Section(words.UPKEEP, agenda.upkeep, writer.upkeep), _IN_VIEW),
    ]
    columns = _table("Repository", "Entries", *titles.values())
    sections = []
    for section, shown in leading:
        sections.append(replace(section, items=section.items[:shown]))
        more = replace(section, title=f"{section.title}: more", items=section.items[shown:])
        sections.append(replace(more, folded=True, in_place=True))
    sections.append(Section("By repository", agenda.repositories, writer.repository_row, before=columns))
    sections.append(Section(words.POSSIBLE, agenda.possible, writer.possible, folded=True))
    sections.append(Section(titles["stale"], agenda.stale, writer.stale, folded=True))
    return sections


def _the_rest(agenda: Agenda, writer: Writer) -> list[Section]:
    analysis = agenda.analysis
    keyless = sorted((each for each in analysis.occurrences if not each.entry.keys), key=lambda each: each.closed)
    watched = [each for each in agenda.patterns if each.kind == "watching"]
    closed = [each for each in agenda.patterns if each.kind == "closed" and not each.outcome]
    files = [file for file in agenda.scan.files if file.entries or file.set_aside]
    promoted_columns = _table("Pattern", "Promoted", "Seen before", "Outcome")
    sections = [
        Section("Diagnostics", analysis.diagnostics, writer.diagnostic),
        Section("Promoted", agenda.promoted, writer.promoted_row, before=promoted_columns),
        Section("Watching", watched, writer.watched_row, before=_table("Pattern", "Summary")),
        Section("Files read", files, writer.file_row, before=_table("File", "Form", "Entries", "Left out")),
        Section("Entries with no key", keyless, writer.entry_row, before=_table("Entry", "Status", "Summary")),
        Section("Closed", closed, writer.closed_row, before=_table("Pattern", "Status", "Closed")),
    ]
    return [replace(section, folded=True) for section in sections]
