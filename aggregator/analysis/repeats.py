"""Turns groups of entries that read alike, and keys that were resolved again and again, into repeats."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from aggregator.analysis.closings import Closings
from aggregator.analysis.lookalikes import Lookalikes, labels_of
from aggregator.analysis.model import Occurrence, Pattern, Repeat, spans_repositories
from aggregator.analysis.occurrences import close
from aggregator.analysis.patterns import Criteria
from aggregator.analysis.remedies import Remedies
from aggregator.analysis.windows import tally

_MOST_TERMS = 6


def find_repeats(
    lookalikes: Mapping[str, Lookalikes], patterns: Iterable[Pattern], criteria: Criteria, remedies: Remedies
) -> list[Repeat]:
    """Every repeat, most pressing first."""
    repeats = []
    for key, alike in lookalikes.items():
        repeat = _repeat(key, alike, criteria, remedies)
        if repeat.basis == "similarity" or repeat.tally.live:
            repeats.append(repeat)
    for pattern in patterns:
        if pattern.key not in lookalikes and _hides_sightings(pattern):
            repeat = _repeat(pattern.key, Lookalikes(pattern.occurrences, ()), criteria, remedies)
            if repeat.tally.recurrences > pattern.tally.recurrences:
                repeats.append(repeat)
    return sorted(repeats, key=_rank)


def not_silenced(repeats: Iterable[Repeat], names: Collection[str]) -> list[Repeat]:
    """The repeats that neither go by one of these names nor hold an entry that does."""
    silenced = {name.casefold() for name in names}
    kept = []
    for repeat in repeats:
        labels = [label for occurrence in repeat.occurrences for label in labels_of(occurrence)]
        if silenced.isdisjoint([repeat.key.casefold(), *labels]):
            kept.append(repeat)
    return kept


def _hides_sightings(pattern: Pattern) -> bool:
    """Whether the key was logged several times, and resolved at least once."""
    statuses = {record.status for each in pattern.occurrences for record in each.records}
    return len(pattern.occurrences) > 1 and "resolved" in statuses


def _repeat(key: str, alike: Lookalikes, criteria: Criteria, remedies: Remedies) -> Repeat:
    members = _with_resolved_open(alike.occurrences, criteria)
    closings = Closings(members)
    counted = tally(members, closings, criteria.tasks, criteria.threshold)
    all_have_the_key = all(key in each.entry.keys for each in members)
    return Repeat(
        key=key,
        basis="key" if all_have_the_key else "similarity",
        shared_terms=alike.shared_terms[:_MOST_TERMS] or (key,),
        occurrences=alike.occurrences,
        tally=counted,
        meets_threshold=not counted.window.misses(criteria.threshold),
        remedy=remedies.find(key, counted, closings),
    )


def _with_resolved_open(occurrences: Sequence[Occurrence], criteria: Criteria) -> list[Occurrence]:
    """Resolving one instance does not end a mistake: only a promotion or a dismissal does."""
    terminal = [status for status in criteria.terminal if status != "resolved"]
    return [close(each.entry, each.records, terminal, criteria.today) for each in occurrences]


def _rank(repeat: Repeat) -> tuple[bool, bool, int, int, int, str]:
    counted = repeat.tally
    return (
        not spans_repositories(counted.occurrences),
        not repeat.meets_threshold,
        -counted.recurrences,
        -len(counted.tasks),
        -(counted.last_seen or 0),
        repeat.key,
    )
