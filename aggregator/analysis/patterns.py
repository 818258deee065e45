"""Groups occurrences by exact key, gives each pattern its verdict, and ranks them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from aggregator.analysis.closings import Closings
from aggregator.analysis.model import Occurrence, Pattern, Tally, Threshold, spans_repositories
from aggregator.analysis.remedies import Remedies
from aggregator.analysis.tasks import Tasks
from aggregator.analysis.windows import tally
from aggregator.model import PRIORITIES


class Criteria(NamedTuple):
    """What every verdict of one scan goes by."""

    tasks: Tasks
    threshold: Threshold
    terminal: tuple[str, ...]
    today: int
    stale_days: int


def by_key(occurrences: Iterable[Occurrence]) -> dict[str, list[Occurrence]]:
    """The occurrences of each key, in the order given."""
    groups = defaultdict(list)
    for occurrence in occurrences:
        for key in occurrence.entry.keys:
            groups[key].append(occurrence)
    return dict(groups)


def find_patterns(
    chosen: Sequence[Occurrence], every: Mapping[str, Sequence[Occurrence]], criteria: Criteria, remedies: Remedies
) -> list[Pattern]:
    """The patterns among `chosen`, ranked. Closings come from `every` occurrence, so that a filter reopens nothing."""
    patterns = [_pattern(key, group, Closings(every[key]), criteria, remedies) for key, group in by_key(chosen).items()]
    return sorted(patterns, key=_rank)


def as_if_open(pattern: Pattern, criteria: Criteria, remedies: Remedies) -> Pattern:
    """A closed pattern as it would stand had none of its entries been closed."""
    opened = [each._replace(closed=False, events=()) for each in pattern.occurrences]
    return _pattern(pattern.key, opened, Closings(opened), criteria, remedies)


def highest_priority(occurrences: Iterable[Occurrence]) -> str:
    """The highest priority of these occurrences, or "low" where there are none."""
    return min((each.entry.priority for each in occurrences), key=PRIORITIES.index, default="low")


def _rank(pattern: Pattern) -> tuple[bool, int, int, int, str]:
    counted = pattern.tally
    is_local = not spans_repositories(counted.occurrences)
    return is_local, PRIORITIES.index(pattern.priority), -counted.recurrences, -counted.distinct_tasks, pattern.key


def _pattern(key: str, group: list[Occurrence], closings: Closings, criteria: Criteria, remedies: Remedies) -> Pattern:
    counted = tally(group, closings, criteria.tasks, criteria.threshold)
    priority = highest_priority(counted.occurrences)
    areas = Counter(each.entry.area for each in counted.occurrences if each.entry.area)
    return Pattern(
        key=key,
        verdict=_verdict(counted, priority, criteria),
        occurrences=tuple(group),
        tally=counted,
        remedy=remedies.find(key, counted, closings),
        priority=priority,
        area=max(areas, key=areas.__getitem__, default="unknown"),
    )


def _verdict(counted: Tally, priority: str, criteria: Criteria) -> str:
    if not counted.live:
        return "history"
    if not counted.window.misses(criteria.threshold):
        return "promotion_ready"
    if _is_stale(counted, criteria):
        return "stale"
    if counted.recurrences >= 2 or counted.reopened or priority in ("critical", "high"):
        return "approaching"
    return "watching"


def _is_stale(counted: Tally, criteria: Criteria) -> bool:
    """Whether the pattern has been neither seen nor validated for long."""
    if counted.last_seen is None:
        return False
    last_heard_of = counted.last_seen
    for occurrence in counted.occurrences:
        for record in occurrence.records:
            if record.validated and record.validated.day <= criteria.today:
                last_heard_of = max(last_heard_of, record.validated.day)
    return criteria.today - last_heard_of >= criteria.stale_days
