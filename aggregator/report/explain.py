"""Each sighting, copy, task and closing behind the verdict on one key."""

from collections.abc import Sequence

from aggregator.analysis.agenda import Agenda
from aggregator.analysis.model import Occurrence, Outcome, Problem, Sighting, Tally
from aggregator.model import Entry, iso_day
from aggregator.report import words
from aggregator.report.console import Console
from aggregator.report.items import repeat_basis
from aggregator.report.steps import Steps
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


def render(problem: Problem, agenda: Agenda, out: Console) -> str:
    """The account of a problem: by the rules for keys, and as a repeat where that says more."""
    name = problem.key or "This choice of entries"
    if problem.verdict:
        out.heading(f"{name} is in {problem.verdict}", note=_VERDICTS[problem.verdict])
        _counts(problem.strict, agenda.settings, out)
        if problem.strict.live:
            _fact("Gap", f"{problem.remedy.gap_type}: {problem.remedy.gap_reason}", out)
        _remedy(problem, out)
        if problem.outcome:
            _outcome(problem.outcome, out)
        _occurrences(problem.keyed or problem.members, problem.strict, out)
    if problem.is_repeat and (problem.loose.recurrences != problem.strict.recurrences or not problem.verdict):
        _repeat(problem, agenda, out)
    return out.text()


def _repeat(problem: Problem, agenda: Agenda, out: Console) -> None:
    out.heading(f"{problem.key} is a repeat, by {repeat_basis(problem)}", note="resolved entries count here")
    _counts(problem.loose, agenda.settings, out)
    _fact("Shared", ", ".join(problem.shared_terms), out)
    if problem.strength:
        _fact("Likeness", f"{problem.strength}%", out)
    _remedy(problem, out)
    _occurrences(problem.members, problem.loose, out)
    out.line()
    if problem.loose.live:
        for step in Steps(agenda.settings, agenda.scan).promote(problem):
            out.line(f"$ {step}", "cyan", 2)


def _fact(label: str, text: str, out: Console, indent: int = 2) -> None:
    if text:
        out.paragraph(text, indent=indent, label=f"{label:10}")


def _counts(counted: Tally, settings: Settings, out: Console) -> None:
    threshold, window = settings.threshold, counted.window
    wanted = f"{plural(threshold.recurrences, 'sighting')} from {plural(threshold.tasks, 'task')}"
    _fact("Threshold", f"{wanted} within {plural(threshold.days, 'day')}", out)
    if boundary := counted.boundary:
        _fact("Closed", f"{boundary.status} on {iso_day(boundary.moment.day)}; only later sightings are live", out)
    if not counted.live:
        return
    _fact("Live", f"seen {words.seen(counted)}", out)
    _fact("Tasks", "; ".join(counted.tasks) or words.tasks_hint(counted, threshold, settings.lineage), out)
    if window.sightings:
        holds = plural(window.sightings, "sighting")
        if counted.tasks:
            holds += f" from {plural(window.tasks, 'task')}"
        _fact("Window", f"{iso_day(window.first)} to {iso_day(window.last)} holds {holds}", out)
    if window.misses(threshold):
        _fact("Needs", words.needs(counted, threshold), out)


def _remedy(problem: Problem, out: Console) -> None:
    remedy = problem.remedy
    if problem.members:
        proposal = remedy.proposal
        source = "a review" if proposal.part == "review" else proposal.source.place
        _fact("Rule", f"{proposal.text} (from {source})", out)
        _fact("Why", proposal.why, out)
        for wording in proposal.other_wordings:
            _fact("Or", wording, out)
        for caution in words.cautions(proposal):
            _fact("Caution", caution, out)
    if existing := remedy.existing:
        place = existing.rule.location
        if existing.since:
            place += f", since {iso_day(existing.since.day)}"
        _fact("Covered", f"{words.rule_label(remedy)} {place}: {existing.rule.text}", out)


def _outcome(outcome: Outcome, out: Console) -> None:
    counts = f"{plural(outcome.before, 'sighting')} before, {outcome.since} since"
    _fact("Promoted", f"on {iso_day(outcome.promoted_on)}: {counts}", out)
    _fact("Outcome", words.outcome_of(outcome), out)
    if outcome.verdict == "too_early":
        _fact("", words.TOO_EARLY, out)
    for hit in outcome.hits:
        _fact("Hit", f"{hit.location}: {words.hit(hit)}", out)
    for each in outcome.similar_since:
        _fact("Similar", f"{each.entry.label} at {each.entry.place}, with no key: {each.entry.summary}", out)


def _occurrences(occurrences: Sequence[Occurrence], counted: Tally, out: Console) -> None:
    live = {each.occurrence.entry.place: each.sightings for each in counted.live}
    for occurrence in occurrences:
        entry = occurrence.entry
        out.line()
        out.line(f"{out.paint(entry.label, 'bold')}  {entry.place}  {occurrence.status}", indent=2)
        out.paragraph(entry.summary, indent=4, most=3)
        _fact("Context", entry.context, out, 4)
        _fact("Handoff", entry.handoff, out, 4)
        _fact("Source", entry.source_ref, out, 4)
        for copy in occurrence.records[1:]:
            _fact("Copy", f"{copy.label} at {copy.place}, {copy.status}: {_why_a_copy(copy, entry)}", out, 4)
        for event in occurrence.events:
            _fact("Closed", f"{event.status} on {iso_day(event.moment.day)}", out, 4)
        sightings = live.get(entry.place, ())
        _not_live(occurrence, sightings, out)
        _sightings(sightings, out)


def _why_a_copy(copy: Entry, original: Entry) -> str:
    same_summary = copy.evidence == original.evidence
    same_id = bool(copy.id) and copy.id.casefold() == original.id.casefold()
    if copy.copied_from:
        return f"Copied-From names {copy.copied_from}"
    if copy.occurrence_id and copy.occurrence_id.casefold() == original.occurrence_id.casefold():
        return "same Occurrence-ID"
    if same_id and same_summary:
        return "same ID and summary"
    if same_id:
        return "same ID and time"
    if same_summary:
        return "same summary, and same task or date"
    return "it matches another copy, or a review calls them one incident"


def _not_live(occurrence: Occurrence, live: tuple[Sighting, ...], out: Console) -> None:
    entry = occurrence.entry
    count = entry.count - sum(each.times for each in live)
    if not count:
        return
    reason = "not proven to be after the key was closed"
    if occurrence.closed and not live:
        reason = "the entry is closed"
    days = sorted({iso_day(moment.day) for moment in (entry.first_seen, entry.last_seen) if moment})
    _fact("Not live", f"{plural(count, 'sighting')}, {' to '.join(days) or 'undated'}: {reason}", out, 4)


def _sightings(sightings: tuple[Sighting, ...], out: Console) -> None:
    for sighting in sightings[:_MOST_SIGHTINGS]:
        when = "undated" if sighting.day is None else iso_day(sighting.day)
        text = f"{when}, task {sighting.task or 'unknown'}"
        if sighting.times > 1:
            text += f", {sighting.times} times"
        _fact("Sighting", text, out, 4)
    if rest := sum(each.times for each in sightings[_MOST_SIGHTINGS:]):
        _fact("Sighting", f"and {rest} more, spread evenly up to Last-Seen", out, 4)
