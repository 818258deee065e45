"""Each sighting, copy, task and boundary behind the verdict on one key."""

from aggregator.model import Entry, Evidence, Occurrence, Outcome, Pattern, Repeat, Tally, iso_day
from aggregator.report import advice
from aggregator.report.console import Console
from aggregator.settings import Settings
from aggregator.text import plural

_MOST_SIGHTINGS = 60
_VERDICTS = {
    "promotion_ready": "a window meets the threshold",
    "approaching": "it recurs, was reopened, or has a high priority, but no window meets the threshold",
    "watching": "it was seen once",
    "stale": "no window meets the threshold, and it has not been seen for long",
    "history": "nothing is live",
}


def render(
    pattern: Pattern | None, repeat: Repeat | None, outcome: Outcome | None, settings: Settings, out: Console
) -> str:
    """The account of a pattern, of a repeat, or of both where the repeat says more."""
    if pattern:
        out.heading(f"{pattern.key} is in {pattern.verdict}", note=_VERDICTS[pattern.verdict])
        _counts(pattern.tally, settings, out)
        if pattern.tally.live:
            _fact("Gap", f"{pattern.gap_type}: {pattern.gap_reason}", out)
            _fact("Action", f"{advice.ACTIONS[pattern.gap_type]} {pattern.rule}", out)
        if outcome:
            _outcome(outcome, out)
        _occurrences(pattern.occurrences, pattern.tally, out)
    if repeat and not (pattern and repeat.basis == "key" and repeat.tally.recurrences == pattern.tally.recurrences):
        out.heading(f"{repeat.key} is a repeat, by {repeat.basis}", note="advice: resolved entries count here")
        _counts(repeat.tally, settings, out)
        _fact("Shared", ", ".join(repeat.shared_terms), out)
        _fact("Rule", repeat.rule, out)
        _occurrences(repeat.occurrences, repeat.tally, out)
        out.line()
        for step in advice.Steps(settings).follow_up(repeat, bool(pattern and pattern.verdict == "promotion_ready")):
            out.line(f"$ {step}", "cyan", 2)
    return out.text()


def _fact(label: str, text: str, out: Console, indent: int = 2) -> None:
    out.paragraph(text, indent=indent, label=f"{label:10}")


def _counts(counted: Tally, settings: Settings, out: Console) -> None:
    threshold, window, boundary = settings.threshold, counted.window, counted.boundary
    wanted = f"{plural(threshold.recurrences, 'sighting')} from {plural(threshold.tasks, 'task')}"
    _fact("Threshold", f"{wanted} within {plural(threshold.days, 'day')}", out)
    closed = boundary and f"{boundary.status} on {iso_day(boundary.moment.day)}; only later sightings are live"
    _fact("Boundary", closed or "none: it was never closed on a known day", out)
    if not counted.live:
        return
    _fact("Live", plural(counted.recurrences, "sighting") + (", so it is reopened" if counted.reopened else ""), out)
    _fact("Tasks", "; ".join(counted.tasks) or advice.NO_TASKS_HINT, out)
    if window.sightings:
        holds = f"{plural(window.sightings, 'sighting')} from {plural(window.tasks, 'task')}"
        _fact("Window", f"{iso_day(window.first)} to {iso_day(window.last)} holds {holds}", out)
    if window.misses(threshold):
        _fact("Needs", advice.needs(counted, threshold), out)


def _outcome(outcome: Outcome, out: Console) -> None:
    counts = f"{plural(outcome.before, 'sighting')} before, {outcome.since} since"
    _fact("Promoted", f"on {iso_day(outcome.promoted_on)}: {counts}", out)
    for each in outcome.similar_since:
        _fact("Similar", f"{each.entry.label} at {each.entry.location}, with no key: {each.entry.summary}", out)


def _occurrences(occurrences: tuple[Occurrence, ...], counted: Tally, out: Console) -> None:
    live = {id(evidence.occurrence.entry): evidence for evidence in counted.live}
    for occurrence in occurrences:
        entry = occurrence.entry
        out.line()
        out.line(f"{out.paint(entry.label, 'bold')}  {entry.location}  {occurrence.status}", indent=2)
        out.paragraph(entry.summary, indent=4, most=3)
        for label, text in (("Context", entry.context), ("Handoff", entry.handoff), ("Source", entry.source_ref)):
            if text:
                _fact(label, text, out, 4)
        for copy in occurrence.records[1:]:
            _fact("Copy", f"{copy.label} at {copy.location}, {copy.status}: {_why_a_copy(copy, entry)}", out, 4)
        for event in occurrence.events:
            _fact("Event", f"{event.status} on {iso_day(event.moment.day)}", out, 4)
        _sightings(occurrence, live.get(id(entry)), out)


def _why_a_copy(copy: Entry, original: Entry) -> str:
    if copy.copied_from:
        return f"Copied-From names {copy.copied_from}"
    if copy.occurrence_id and copy.occurrence_id.casefold() == original.occurrence_id.casefold():
        return "same Occurrence-ID"
    if copy.id and copy.id.casefold() == original.id.casefold():
        return "same ID and " + ("evidence" if copy.evidence == original.evidence else "time")
    return "same evidence and lineage" if copy.evidence == original.evidence else "it matches another copy"


def _sightings(occurrence: Occurrence, evidence: Evidence | None, out: Console) -> None:
    entry = occurrence.entry
    sightings = evidence.sightings if evidence else ()
    if lost := entry.count - sum(each.times for each in sightings):
        reason = "the entry is closed" if occurrence.closed and not evidence else "not proven to be after the boundary"
        days = sorted({iso_day(moment.day) for moment in (entry.first_seen, entry.last_seen) if moment})
        _fact("Not live", f"{plural(lost, 'sighting')}, {' to '.join(days) or 'undated'}: {reason}", out, 4)
    for day, task, times in sightings[:_MOST_SIGHTINGS]:
        when = "undated" if day is None else iso_day(day)
        _fact("Sighting", f"{when}, task {task or 'unknown'}" + (f", {times} times" if times > 1 else ""), out, 4)
    if rest := sum(each.times for each in sightings[_MOST_SIGHTINGS:]):
        _fact("Sighting", f"and {rest} more, spread evenly up to Last-Seen", out, 4)
