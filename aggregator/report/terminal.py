"""The report for a person at a terminal: the verdict, what to act on, then the rest in brief."""

from collections.abc import Iterator

from aggregator.report.agenda import Item, open_repeats, rule_failed
from aggregator.report.console import Console
from aggregator.report.document import LIVE_LISTS
from aggregator.text import plural, shorten

_MOST_ITEMS = 10
_MOST_ENTRIES = 5


def render(report: Item, out: Console) -> str:
    """The whole view."""
    repeats = open_repeats(report)
    reopened = [each for name in LIVE_LISTS[1:] for each in report[name] if each["reopened"]]
    _opening(report, repeats, reopened, out)
    for pattern in _section("Ready to promote", report["promotion_ready"], out, "green"):
        _pattern(pattern, out)
    for pattern in _section("Reopened", reopened, out, "red", "closed, then seen again"):
        _pattern(pattern, out)
    for repeat in _section(
        "Repeats", repeats, out, "yellow", "entries that read alike: advice, so check before keying"
    ):
        _repeat(repeat, out)
    _promoted(report, out)
    if rows := list(_section("Approaching", [each for each in report["approaching"] if not each["reopened"]], out)):
        out.table(("key", "seen", "tasks", "priority", "needs"), [_approaching(each, out.width) for each in rows])
        if hint := next((each["hint"] for each in rows if "hint" in each), ""):
            out.paragraph(f"{hint}.", "dim", 2)
    if rows := list(_section("Stale", report["stale"], out, note="close one with: learning-aggregator dismiss KEY")):
        out.table(("key", "last seen"), [(each["pattern_key"], each["last_seen"]) for each in rows])
    for each in _section("Diagnostics", report["diagnostics"], out):
        out.paragraph(f"{each['location']}: {each['code']} {each['message']}", indent=2)
    _closing(report, out)
    return out.text()


def _opening(report: Item, repeats: list[Item], reopened: list[Item], out: Console) -> None:
    scan = report["scan"]
    approaching = sum(not each["reopened"] for each in report["approaching"])
    parts = (
        (len(report["promotion_ready"]), f"{plural(len(report['promotion_ready']), 'pattern')} ready to promote"),
        (len(reopened), f"{len(reopened)} reopened"),
        (len(repeats), plural(len(repeats), "likely repeat")),
        (approaching, f"{approaching} approaching"),
        (len(report["stale"]), f"{len(report['stale'])} stale"),
    )
    quiet = "Nothing recurs" if scan["entries_total"] else "No entries were found"
    out.line((", ".join(text for count, text in parts if count) or quiet) + ".", "bold")
    read = f"{plural(scan['entries_total'], 'entry', 'entries')}, {scan['entries_with_pattern_key']} with a key"
    copies = f", {plural(scan['copies_collapsed'], 'copy', 'copies')} collapsed" if scan["copies_collapsed"] else ""
    out.line(f"{read}{copies}, as of {report['source']['scan_date']}", "dim")


def _section(title: str, items: list[Item], out: Console, style: str = "bold", note: str = "") -> list[Item]:
    """Write the heading of a list that has items, and return those that get room."""
    if items:
        count = f"first {_MOST_ITEMS} of {len(items)}" if len(items) > _MOST_ITEMS else len(items)
        out.heading(f"{title} ({count})", style, note)
    return items[:_MOST_ITEMS]


def _title(key: str, item: Item, remarks: list[str], out: Console) -> None:
    seen = f"seen {plural(item['recurrence_count'], 'time')} in {plural(item['distinct_tasks'], 'task')}"
    out.line()
    out.line(f"{out.paint(key, 'bold')}  {', '.join([seen, *remarks])}", indent=2)


def _entries(entries: list[tuple[str, str]], out: Console) -> None:
    """The newest few of (location, text)."""
    if (hidden := len(entries) - _MOST_ENTRIES) > 0:
        out.line(f"… {plural(hidden, 'earlier entry', 'earlier entries')}", "dim", 4)
    shown = entries[-_MOST_ENTRIES:]
    width = max(len(location) for location, _ in shown)
    for location, text in shown:
        out.paragraph(text, indent=4, label=f"{location:{width}}  ", most=1)


def _steps(item: Item, out: Console) -> None:
    for step in item.get("next_steps", ()):
        out.line(f"$ {step}", "cyan", 4)


def _pattern(pattern: Item, out: Console) -> None:
    _title(pattern["pattern_key"], pattern, [f"{pattern['priority']} priority", pattern["gap_type"]], out)
    out.paragraph(pattern["recommended_action"], indent=4, most=4)
    summaries = (evidence.partition(": ")[2] for evidence in pattern["evidence"])
    _entries(list(zip(pattern["locations"], summaries, strict=True)), out)
    if "needs" in pattern:
        out.line(f"Needs {pattern['needs']}.", "dim", 4)
    _steps(pattern, out)


def _repeat(repeat: Item, out: Console) -> None:
    _title(repeat["suggested_key"], repeat, ["meets the threshold"] * repeat["meets_threshold"], out)
    out.paragraph(repeat["suggested_rule"], indent=4, label="Rule: ", most=3)
    out.paragraph(", ".join(repeat["shared_terms"]), indent=4, label="Shared: ", most=1)
    _entries([(each["location"], each["summary"]) for each in repeat["entries"]], out)
    _steps(repeat, out)


def _approaching(pattern: Item, width: int) -> tuple[object, ...]:
    key = shorten(pattern["pattern_key"], max(width - 60, 30))
    return key, pattern["recurrence_count"], pattern["distinct_tasks"], pattern["priority"], pattern["needs"]


def _promoted(report: Item, out: Console) -> None:
    promoted = [each for name in (*LIVE_LISTS, "history") for each in report[name] if "promoted_on" in each]
    failing = [each for each in promoted if rule_failed(each)]
    if not promoted:
        return
    out.heading("Did the rules work?")
    if held := len(promoted) - len(failing):
        out.line(
            f"{held} of {plural(len(promoted), 'promoted rule')} held: nothing like them was logged since.", indent=2
        )
    for each in failing[:_MOST_ITEMS]:
        since = f"{each['sightings_since']} since, {len(each['similar_since'])} similar with no key"
        ago = plural(each["days_since_promotion"], "day")
        out.line(
            f"{out.paint(each['pattern_key'], 'red')}  {each['sightings_before']} before, {since}, in {ago}", indent=2
        )
        if each["similar_since"]:
            _entries([(entry["location"], entry["summary"]) for entry in each["similar_since"]], out)


def _closing(report: Item, out: Console) -> None:
    def rest() -> Iterator[str]:
        for name, words in (("watching", "watched"), ("history", "closed"), ("ungrouped", "with no key")):
            if report[name]:
                yield f"{len(report[name])} {words}"

    if report["scan"]["entries_total"]:
        out.line()
        also = f"Also {text}. " if (text := ", ".join(rest())) else ""
        out.paragraph(f"{also}--format yaml lists everything; 'learning-aggregator explain KEY' shows why.", "dim")
