"""The report as GitHub's Markdown: what needs a decision on one screen, and the rest folded."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from aggregator.report import escaping
from aggregator.report.agenda import SET_UP_CODES, Agenda, Item, rule_failed
from aggregator.report.markdown_items import Writer
from aggregator.report.sections import Section, assemble
from aggregator.text import plural

_REPEATS = "Likely repeats (a guess: check before you act)"
_IN_VIEW = 3  # items of a list that are not folded


def render(
    report: Item,
    *,
    link: Callable[[str], str | None] | None = None,
    previous: Mapping[str, Mapping[str, int]] | None = None,
    scanned: str = "",
    footer: str = "",
    limit: int | None = None,
) -> str:
    """Write the mapping under `learning_aggregator_ci`.

    `link` gives the address of a `path:line`, and `previous` the last run's counts by list and key. `scanned` (what
    was read) and `footer` are Markdown. With a `limit` in bytes, long text is cut short and items are left out to fit.
    """
    agenda = Agenda.of(report)
    writer = Writer(link, previous, brief=limit is not None)
    head = [_verdict(agenda), _scope(report, scanned)]
    set_up = {item["code"]: item for item in reversed(report["diagnostics"]) if item["code"] in SET_UP_CODES}
    if set_up:
        head.append("\n".join(writer.diagnostic(item) for item in set_up.values()))
    return assemble("\n\n".join(head), _sections(report, agenda, writer), footer, limit)


def _verdict(agenda: Agenda) -> str:
    phrases = agenda.phrases()
    if not phrases:
        return "**Nothing recurs, and nothing needs follow-up.**"
    lead = "" if agenda.ready else "Nothing is ready for a rule yet; "
    return f"**{lead}{', '.join(phrases[:3])}.**"


def _scope(report: Item, scanned: str) -> str:
    scan = report["scan"]
    facts = [plural(scan["entries_total"], "entry", "entries"), plural(scan["patterns_found"], "pattern")]
    if report["stale"]:
        facts[-1] += f" ({len(report['stale'])} stale)"
    if scan["copies_collapsed"]:
        facts.append(f"{plural(scan['copies_collapsed'], 'copy', 'copies')} not counted")
    if report["diagnostics"]:
        facts.append(plural(len(report["diagnostics"]), "diagnostic"))
    return f"Scanned {scanned + ' ' if scanned else ''}on {report['source']['scan_date']}: {', '.join(facts)}."


def _table(*columns: str) -> str:
    return f"{escaping.row(*columns)}\n{escaping.row(*['---'] * len(columns))}\n"


def _sections(report: Item, agenda: Agenda, writer: Writer) -> list[Section]:
    patterns = _table("Pattern", "Priority", "Seen", "Needs")
    # What changed comes first, or it would be lost in the fold of a long list.
    approaching = sorted(agenda.approaching, key=lambda pattern: not writer.change("approaching", pattern))
    hint = next((f"\n\n<sub>{escaping.text(p['hint'])}</sub>" for p in approaching if "hint" in p), "")
    # Repeats take the room that the surer findings leave.
    repeats_in_view = max(_IN_VIEW - len(agenda.ready) - bool(agenda.came_back or approaching), 1)
    row = partial(writer.pattern_row, "approaching")
    leading = [  # each with the number of items that stay in view, and the title of the rest
        (Section("Ready for a rule", agenda.ready, writer.ready, between="\n\n"), _IN_VIEW, "More that are ready"),
        (Section("Came back", agenda.came_back, writer.came_back), _IN_VIEW, "More that came back"),
        (Section(_REPEATS, agenda.repeats, writer.repeat, between="\n\n"), repeats_in_view, "More likely repeats"),
        (Section("Approaching", approaching, row, before=patterns, after=hint), _IN_VIEW, "More that are approaching"),
    ]
    quiet = [pattern for pattern in report["history"] if not rule_failed(pattern)]
    folded = [
        *(replace(section, title=title, items=section.items[shown:], after="") for section, shown, title in leading),
        Section("Stale", agenda.stale, writer.stale_row, before=_table("Pattern", "Last seen", "To dismiss it")),
        Section("Diagnostics", report["diagnostics"], writer.diagnostic),
        Section(
            "Rules that held",
            [pattern for pattern in quiet if "promoted_on" in pattern],
            writer.held_row,
            before=_table("Pattern", "Promoted", "Seen before", "Quiet for"),
        ),
        Section("Watching", report["watching"], partial(writer.pattern_row, "watching"), before=patterns),
        Section(
            "Entries with no key", report["ungrouped"], writer.entry_row, before=_table("Entry", "Status", "Summary")
        ),
        Section(
            "Closed",
            [pattern for pattern in quiet if "promoted_on" not in pattern],
            writer.closed_row,
            before=_table("Pattern", "Status", "Closed"),
        ),
    ]
    return [
        *(replace(section, items=section.items[:shown]) for section, shown, _ in leading),
        *(replace(section, folded=True) for section in folded),
    ]
